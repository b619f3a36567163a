// The chronicle: a day's stories, whose sentences open onto their events, and two drawings.

import { $, button, element, shortName, speaker, tinted } from "./elements.js";

const MOST_STORIES = 40;
const SIZE = 440, DISC = 15;

const time = (at) => at.slice(11, 16);
const signed = (regard) => (regard > 0 ? `+${regard}` : `−${-regard}`);

function hours({ start, end }, dated) {
  const day = (at) => (dated ? `${at.slice(0, 10)} ` : "");
  const last = (start.slice(0, 10) === end.slice(0, 10) ? "" : day(end)) + time(end);
  return day(start) + time(start) + (start.slice(0, 16) === end.slice(0, 16) ? "" : `–${last}`);
}

function sources({ events, more }) {
  const rows = events.map(({ at, room, text }) =>
    element("li", "", element("span", "faint", `${at.slice(11)} ${room}`), " ", text));
  if (more) rows.splice(-1, 0, element("li", "faint", `… ${more} more`));
  return element("ul", "", ...rows);
}

// A real button cannot wrap with the text around it.
function opener(sentence, panel, isTitle) {
  const words = sentence.parts.map(({ text, id, type }) =>
    (type === "character" && !isTitle ? speaker(text, id) : text));
  const made = element("span", "sentence", ...words);
  Object.assign(made, { role: "button", tabIndex: 0, ariaExpanded: "false" });
  made.setAttribute("aria-controls", panel.id);
  made.onclick = () => {
    const opens = made.ariaExpanded === "false";
    for (const other of panel.parentElement.querySelectorAll(".sentence")) other.ariaExpanded = "false";
    made.ariaExpanded = String(opens);
    panel.replaceChildren(...(opens ? [sources(sentence)] : []));
    if (opens) panel.scrollIntoView({ block: "nearest" });
  };
  made.onkeydown = (event) => {
    if (event.key === "Enter" || event.key === " ") event.preventDefault(), made.click();
  };
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Each arrow bends to its right, so that the two between a pair do not overlap.
function arrow([x1, y1], [x2, y2], regard, disc) {
  const length = Math.hypot(x2 - x1, y2 - y1);
  const [bendX, bendY] = [(x1 + x2) / 2 - ((y2 - y1) / length) * 18, (y1 + y2) / 2 + ((x2 - x1) / length) * 18];
  const short = (x, y, by) => {
    const reach = Math.hypot(bendX - x, bendY - y);
    return `${x + ((bendX - x) / reach) * by} ${y + ((bendY - y) / reach) * by}`;
  };
  const side = regard > 0 ? "warm" : "cold";
  return shape("path", {
    class: side,
    d: `M${short(x1, y1, disc + 2)} Q${bendX} ${bendY} ${short(x2, y2, disc + 8)}`,
    "stroke-width": 1 + Math.abs(regard) * 0.35,
    "marker-end": `url(#${side}-head)`,
  });
}

function ring(regards) {
  const people = [...new Map(regards.flatMap(({ who, whom }) => [who, whom]).map((one) => [one.id, one])).values()];
  const isCrowd = people.length > 10;
  const angle = (index) => (2 * Math.PI * index) / people.length - Math.PI / 2;
  const at = (index, radius) => [SIZE / 2 + radius * Math.cos(angle(index)), SIZE / 2 + radius * Math.sin(angle(index))];
  const [radius, disc] = isCrowd ? [145, 8] : [150, DISC];
  const places = new Map(people.map(({ id }, index) => [id, at(index, radius)]));
  const heads = ["warm", "cold"].map((side) => shape("marker", {
    id: `${side}-head`, class: side, viewBox: "0 0 10 10", refX: 3, refY: 5, orient: "auto",
    markerUnits: "userSpaceOnUse", markerWidth: 10, markerHeight: 10,
  }, shape("polygon", { points: "0,0 10,5 0,10" })));
  const discs = people.map(({ id, name }, index) => {
    const [cx, cy] = places.get(id);
    const [x, y] = isCrowd ? at(index, radius + DISC + 3) : [cx + (cx - SIZE / 2) * 0.15, cy + (cy > SIZE / 2 ? 29 : -27)];
    const isLeft = x < SIZE / 2 - 1;
    const turned = { "text-anchor": isLeft ? "end" : "start", transform: `rotate(${(angle(index) * 180) / Math.PI + isLeft * 180} ${x} ${y})` };
    const label = shape("text", { x, y, ...(isCrowd ? turned : { "text-anchor": "middle" }) }, [...shortName(name)].slice(0, 9).join(""));
    return tinted(shape("g", {}, shape("circle", { cx, cy, r: disc }), label), id);
  });
  const arrows = regards.map(({ who, whom, regard }) => arrow(places.get(who.id), places.get(whom.id), regard, disc));
  const about = { viewBox: `0 0 ${SIZE} ${SIZE}`, class: isCrowd ? "many" : "", role: "img", "aria-label": "Who likes whom. It follows in words." };
  return shape("svg", about, ...heads, ...arrows, ...discs);
}

function likings(regards) {
  if (!regards.length) return [];
  const rows = regards.map(({ who, whom, regard }) =>
    element("li", "", `${who.name} ${regard > 0 ? "likes" : "dislikes"} ${whom.name} (${signed(regard)})`));
  return [
    element("h3", "", "Who likes whom"),
    element("p", "faint", "As things stand now. A solid arrow is a liking, and a dashed one a dislike."),
    ring(regards),
    element("details", "", element("summary", "", "In words"), element("ul", "", ...rows)),
  ];
}

function tree({ words, path }) {
  const lists = [element("ul", "tree")];
  for (const { id, name, depth, at } of path) {
    lists[depth + 1] = element("ul", "");
    lists[depth].append(element("li", "", speaker(name, id), " ", element("span", "faint", time(at)), lists[depth + 1]));
  }
  for (const empty of lists[0].querySelectorAll("ul:empty")) empty.remove();
  return element("figure", "", element("figcaption", "", `“${words}”`), lists[0]);
}

export class Chronicle {
  #line = null;
  #mayAsk = false;
  #asked = 0;

  constructor() {
    $("chronicle-close").onclick = () => $("chronicle").close();
    $("chronicle-day").onchange = () => this.#fetch($("chronicle-day").value);
  }

  // A spectator sends no lines, so cannot ask for a retelling.
  open(line, mayAsk) {
    [this.#line, this.#mayAsk] = [line, mayAsk];
    $("tales").replaceChildren(element("p", "faint", "Reading the journal…"));
    $("chronicle").showModal();
    this.#fetch("");
  }

  clear() {
    this.#asked++;
    $("chronicle").close();
    for (const id of ["tales", "drawings", "chronicle-day"]) $(id).replaceChildren();
  }

  async #fetch(span, most = 0) {
    const mine = ++this.#asked;
    const account = await this.#line.view("chronicle", { span, most }).catch((error) => error);
    if (mine !== this.#asked) return;
    if (account instanceof Error) return $("tales").replaceChildren(element("p", "refused", account.message));
    const { title, days, stories, untold, regards, rumours, remark } = account;
    const spans = [...new Set([...days, account.span, "all"])];
    $("chronicle-day").replaceChildren(...spans.map((day) => new Option(day === "all" ? "All days" : day, day, false, day === account.span)));
    const dated = new Set(stories.flatMap(({ start, end }) => [start.slice(0, 10), end.slice(0, 10)])).size > 1;
    const more = async () => {
      await this.#fetch(account.span, MOST_STORIES);
      $("tales").querySelectorAll("h4 .sentence")[stories.length]?.focus();
    };
    $("tales").replaceChildren(
      element("h3", "", title),
      element("p", "faint", remark || "Choose any sentence to see the events behind it."),
      ...stories.map((story, index) => this.#story(story, index + 1, dated)),
      ...(untold && !most ? [button("chip", more, `${untold} more`)] : []),
    );
    $("drawings").replaceChildren(...likings(regards), ...(rumours.length ? [element("h3", "", "Who told whom")] : []), ...rumours.map(tree));
  }

  #story(story, number, dated) {
    const panel = Object.assign(element("div", "sources"), { id: `sources-${number}`, ariaLive: "polite" });
    const retold = Object.assign(element("p", "retold"), { ariaLive: "polite" });
    const retell = button("retell", async () => {
      retold.textContent = "One moment…";
      const reply = await this.#line.send(`chronicle retell ${number}`).catch((error) => ({ output: error.message }));
      retold.textContent = reply.output;
    }, "Retell");
    retell.ariaLabel = `Retell: ${story.title.text}`;
    return element("article", "",
      element("div", "head",
        element("div", "", element("h4", "", opener(story.title, panel, true)), " ", element("span", "faint", hours(story, dated))),
        ...(this.#mayAsk ? [retell] : [])),
      element("p", "", ...story.sentences.flatMap((sentence) => [opener(sentence, panel, false), " "])),
      panel, retold);
  }
}
