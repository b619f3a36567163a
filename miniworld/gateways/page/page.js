// The page. The world's text only ever becomes text nodes, never markup.

import { Line } from "./line.js";

const MOST_PARAGRAPHS = 2000;
const REFRESH_MS = 400;
const SPOKEN = ["say", "whisper", "emote"];
const SAVED_KEY = `miniworld:${location.pathname}`;

const $ = (id) => document.getElementById(id);
const story = $("story"), input = $("line");
const drafts = new Map();
const typed = [];
let line, recalled = 0, lastRoomId = null, refreshing = false, stale = false, following = true;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function speaker(name, id) {
  const made = element("span", "speaker", name);
  // The golden angle keeps neighbouring ids far apart in colour.
  made.style.setProperty("--hue", (id * 137.5) % 360);
  return made;
}

const atEnd = () => story.scrollHeight - story.scrollTop - story.clientHeight < 60;

function show(...paragraphs) {
  following = atEnd();
  story.append(...paragraphs);
  if (!following) return;
  while (story.childElementCount > MOST_PARAGRAPHS) story.firstChild.remove();
  story.scrollTop = story.scrollHeight;
}

function showEvent(event) {
  if (event.own) return;
  const { text, actor } = event;
  if (event.room && event.room_id !== lastRoomId && (lastRoomId !== null || $("prompt").hidden)) {
    show(element("p", "place", event.room));
  }
  lastRoomId = event.room_id;
  const style = event.to_me ? "to-me" : SPOKEN.includes(event.kind) ? "" : "deed";
  const named = actor && text.startsWith(actor);
  show(element("p", style, ...(named ? [speaker(actor, event.actor_id), text.slice(actor.length)] : [text])));
  if (event.reason) show(element("p", "deed", `↳ ${event.reason}`));
}

function showDraft({ actor, actor_id, text }) {
  drafts.get(actor_id)?.remove();
  drafts.delete(actor_id);
  if (!text) return;
  const draft = element("p", "draft", speaker(actor, actor_id), ` is saying, "${text}…`);
  draft.ariaHidden = "true";
  drafts.set(actor_id, draft);
  show(draft);
}

function showReply({ ok, output, data, room_id }) {
  lastRoomId = room_id;
  if (!output) return;
  if (!ok) return show(element("p", "refused", output));
  // Indented replies are lists and maps, whose columns need a fixed width.
  if (!data.scene) return show(element("p", /^ {2}/m.test(output) ? "table" : "", output));
  const rows = output.split("\n").filter(Boolean);
  show(...rows.map((row) => element(row === data.scene.name ? "h2" : "p", row.startsWith("Exits:") ? "deed" : "", row)));
}

function take(message) {
  if (message.type === "event") showEvent(message);
  else if (message.type === "draft") showDraft(message);
  else if (message.type === "notice") show(element("p", "notice", message.text));
  else if (message.type === "changed") refresh();
}

async function send(text, { echo = true } = {}) {
  story.scrollTop = story.scrollHeight;
  if (echo) show(element("p", "typed", text));
  try {
    const reply = await line.send(text);
    showReply(reply);
    if (reply.data.quit) leave("");
    else refresh();
  } catch (error) {
    show(element("p", "refused", error.message));
  }
}

function row(label, note, action) {
  const playing = action && !$("prompt").hidden;
  const made = element(playing ? "button" : "div", "row", label, element("span", "faint", note));
  if (playing) made.onclick = () => (action(), matchMedia("(hover)").matches && input.focus());
  return made;
}

function section(title, rows) {
  return rows.length ? [element("h3", "", title), ...rows] : [];
}

function drawPanel(place) {
  const plain = (text) => element("span", "", text);
  const address = (name) => () => ((input.value = `say ${name}, `), input.focus());
  const person = (one) =>
    row(speaker(one.name, one.id), one.you ? "you" : one.thinking ? "thinking…" : "", !one.you && address(one.name));
  const rooms = [...new Set(place.people.map((one) => one.room))];
  $("panel").replaceChildren(
    element("h2", "", place.id === null ? "Who is where" : place.name),
    ...section("Exits", place.exits.map((way) => row(plain(way.name), way.to ?? "", () => send(`go ${way.name.replaceAll("|", "\\|")}`)))),
    ...rooms.flatMap((room) =>
      section(place.id === null ? room : "Here", place.people.filter((one) => one.room === room).map(person))),
    ...(place.more ? [row(plain(`and ${place.more} more`), "")] : []),
    ...section("Things", place.things.map((thing) => row(plain(thing.name), "", () => send(`examine #${thing.id}`)))),
  );
}

async function refresh() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  while (stale && line) {
    stale = false;
    try {
      const [status, place] = await Promise.all([line.view("status"), line.view("surroundings")]);
      $("name").textContent = document.title = status.world || "Miniworld";
      const parts = Object.values(status.parts).map((part) => part.text);
      $("status").textContent = [status.me ?? "Watching", status.clock.slice(11, 16), ...parts].join(" · ");
      // Redrawing what has not changed would swallow a click and drop the keyboard's focus.
      const drawn = JSON.stringify(place);
      if (drawn !== $("panel").dataset.drawn) drawPanel(place);
      $("panel").dataset.drawn = drawn;
    } catch {
      // The line is down, and its welcome will refresh everything.
    }
    await new Promise((done) => setTimeout(done, REFRESH_MS));
  }
  refreshing = false;
}

function enter(key) {
  line?.close();
  $("refusal").textContent = "";
  line = new Line(key, { message: take, end: leave, welcome: (again) => welcome(key, again) });
}

async function welcome(key, again) {
  if (again) {
    show(element("p", "notice", "Connected again."));
    return refresh();
  }
  // Kept for this tab alone, so that a reload does not ask for it again.
  sessionStorage.setItem(SAVED_KEY, JSON.stringify(key));
  $("key").value = "";
  $("door").hidden = true;
  $("world").hidden = false;
  $("prompt").hidden = key === null;
  refresh();
  if (key === null) return show(element("p", "notice", "You are watching. What happens in public will appear here."));
  input.focus();
  const recap = await line.view("recap").catch(() => ({}));
  if (recap.text) show(element("p", "notice", recap.text));
  send("look", { echo: false });
}

function leave(reason) {
  line?.close();
  line = lastRoomId = null;
  sessionStorage.removeItem(SAVED_KEY);
  story.replaceChildren();
  $("panel").replaceChildren();
  delete $("panel").dataset.drawn;
  typed.length = recalled = 0;
  $("world").hidden = true;
  $("door").hidden = false;
  $("refusal").textContent = reason;
}

async function complete() {
  const text = input.value;
  const { start, options } = await line.view("completions", { line: text }).catch(() => ({ options: [] }));
  if (input.value !== text || !options.length) return;
  if (options.length === 1) input.value = [...text].slice(0, start).join("") + options[0];
  else show(element("p", "notice", options.join(", ")));
}

// A phone's keyboard shrinks the story, whose end must stay in sight.
new ResizeObserver(() => following && (story.scrollTop = story.scrollHeight)).observe(story);
story.onscroll = () => (following = atEnd());

$("door").onsubmit = (event) => (event.preventDefault(), enter($("key").value.trim()));
$("watch").onclick = () => enter(null);
$("leave").onclick = () => leave("");

$("prompt").onsubmit = (event) => {
  event.preventDefault();
  const text = input.value.trim();
  input.value = "";
  if (!text) return;
  if (typed.at(-1) !== text) typed.push(text);
  recalled = typed.length;
  send(text);
};

input.onkeydown = (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.isComposing) return;
  if (step) {
    recalled = Math.max(0, Math.min(typed.length, recalled + step));
    input.value = typed[recalled] ?? "";
    event.preventDefault();
  } else if (event.key === "Tab" && !event.shiftKey && input.value) {
    complete();
    event.preventDefault();
  }
};

const about = await (await fetch("about")).json();
$("title").textContent = $("account").value = document.title = about.name;
$("watch").hidden = !about.spectators;
const saved = sessionStorage.getItem(SAVED_KEY);
if (saved) enter(JSON.parse(saved));
