// Who is about and what each is doing, the things in sight, and the ways out.

import { $, button, disc, element, emphasised, keyed, redraw, speaker } from "./elements.js";
import { spoken } from "./story.js";

const thingName = (thing) => (thing.plural ? `${thing.count.toLocaleString()} ${thing.plural}` : thing.name);

export class Panel {
  #on;
  // For each character, the last thing that this viewer saw them do, and where.
  #lately = new Map();

  // `on` has walk(way), address(person) and examine(thing); each is also given the click.
  constructor(on) {
    this.#on = on;
  }

  clear() {
    this.#lately.clear();
    for (const id of ["panel", "exits"]) redraw($(id), null, () => []);
  }

  note(event) {
    const { actor, actor_id, text, room } = event;
    if (!actor || event.own || !text.startsWith(`${actor} `) || event.kind === "leave") return;
    this.#lately.set(actor_id, { room, text: spoken(event)?.words ?? text.slice(actor.length + 1).replace(/\.$/, "") });
  }

  // `room` is the one that a spectator has chosen on the map, with its description.
  show(place, { playing, room, footnote }) {
    const everywhere = place.id === null;
    const people = place.people.filter((one) => !one.you && (!room || one.room === room.name))
      .map((one) => ({ ...one, doing: this.#doing(one) }));
    const about = room ?? (everywhere && { name: "", description: place.description, emphasis: place.emphasis });
    const holdings = [["Things", place.things], ["You carry", place.inventory ?? []]].filter(([, things]) => things.length);
    redraw($("panel"), [people, place.more, everywhere, about, holdings, playing, place.score, footnote], () => [
      element("h2", "", room ? room.name : everywhere ? "Who is where" : "Who is here"),
      ...(room?.description ? [element("p", "about", ...emphasised(room.description, room.emphasis))] : []),
      people.length
        ? element("ul", "people", ...people.map((one) => element("li", "", this.#person(one, everywhere && !room, playing))))
        : element("p", "faint", playing && !everywhere ? "Nobody but you." : "Nobody."),
      ...(place.more && !room ? [element("p", "faint", `and ${place.more.toLocaleString()} more`)] : []),
      ...holdings.map(([title, things]) => element("div", "holding", element("h2", "", title),
        element("div", "chips", ...things.map((thing) =>
          keyed(button("chip", (click) => this.#on.examine(thing, click), thingName(thing)), thing.id))))),
      ...(place.score ? [element("p", "faint", `Score: ${place.score.toLocaleString()}`)] : []),
      ...(!room && about?.description ? [element("p", "about", ...emphasised(about.description, about.emphasis))] : []),
      ...(footnote ? [element("p", "faint footnote", footnote)] : []),
    ]);
    redraw($("exits"), place.exits, () => place.exits.map((way) => keyed(
      button("chip", (click) => this.#on.walk(way, click), element("span", "way", way.name),
        element("span", way.locked ? "faint" : "faint beyond", way.locked ? " locked" : ` ${way.to ?? ""}`)),
      way.name)));
  }

  #doing({ id, away, steered, busy, room }) {
    const lately = this.#lately.get(id);
    return away ? "offline" : steered ? "steered by you" : busy || (lately?.room === room ? lately.text : "");
  }

  #person(one, withRoom, playing) {
    const mark = disc(one);
    mark.ariaHidden = "true";
    const aside = [withRoom ? one.room : "", one.thinking ? "thinking…" : ""].filter(Boolean).join(" · ");
    const words = element("span", "words",
      element("span", "", speaker(one.name, one.id), " ", element("span", "faint", aside)),
      element("span", "doing", one.doing));
    const made = playing ? button("person", (click) => this.#on.address(one, click), mark, words) : element("div", "person", mark, words);
    made.classList.toggle("away", one.away);
    made.classList.toggle("thinking", one.thinking);
    return keyed(made, one.id);
  }
}
