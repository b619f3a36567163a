// The live map: the rooms that the viewer knows, figures that walk between them, and what they say.

import { $, button, disc, element, keyed, redraw, shortName, tinted } from "./elements.js";

// The least and the most pixels for a room with its share of the corridors.
const CELL_WIDTH = [86, 210], CELL_HEIGHT = [64, 140];
const MARGIN = 6;
// Rooms at least this high have large figures, with names.
const ROOMY = 76;
// A lower map than this would be lost behind a bubble.
const LEAST_FOR_BUBBLES = 240;
const BUBBLE_MS = 6000, BUBBLE_MS_PER_LETTER = 70, LONGEST_BUBBLE = 240;
// After the viewer has moved the map, it does not move by itself for this long.
const HANDS_OFF_MS = 20000;

const clamp = (value, [least, most]) => Math.max(least, Math.min(most, value));

function overlap(one, other) {
  const along = (start, length) =>
    Math.max(0, Math.min(one[start] + one[length], other[start] + other[length]) - Math.max(one[start], other[start]));
  return along("left", "width") * along("top", "height");
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function pixels(made, lengths) {
  for (const [name, length] of Object.entries(lengths)) made.style[name] = `${length}px`;
  return made;
}

// Where each room falls, with the rooms as large as the frame allows.
class Grid {
  constructor(rooms, frame) {
    const xs = rooms.map(({ cell }) => cell[0]), ys = rooms.map(({ cell }) => cell[1]);
    const columns = Math.max(...xs) - Math.min(...xs) + 1, rows = Math.max(...ys) - Math.min(...ys) + 1;
    const across = clamp(Math.floor((frame.offsetWidth - 2 * MARGIN) / columns), CELL_WIDTH);
    const down = clamp(Math.floor((frame.offsetHeight - 2 * MARGIN) / rows), CELL_HEIGHT);
    this.gap = Math.round(clamp(down / 4.2, [14, 32]));
    [this.roomWidth, this.roomHeight] = [across - this.gap, down - this.gap];
    this.width = Math.max(columns * across + 2 * MARGIN, frame.clientWidth);
    this.height = Math.max(rows * down + 2 * MARGIN, frame.clientHeight);
    const left = (this.width - (columns - 1) * across) / 2 - Math.min(...xs) * across;
    const top = (this.height - (rows - 1) * down) / 2 - Math.min(...ys) * down;
    this.centres = new Map(rooms.map(({ id, cell }) => [id, [left + cell[0] * across, top + cell[1] * down]]));
  }
}

export class WorldMap {
  #frame = $("map");
  #floor = element("div", "floor");
  #crowd = element("div", "crowd");
  #plan = element("div", "plan", this.#floor, this.#crowd);
  #figures = new Map();
  #bubbles = new Map();
  #shown = null;
  #grid = null;
  #centred = null;
  #touchedAt = -Infinity;
  #choose;

  // `choose` is given a room and the click on it.
  constructor(choose) {
    this.#choose = choose;
    this.#crowd.ariaHidden = "true"; // The story and the panel tell all that it shows.
    this.#frame.append(this.#plan);
    new ResizeObserver(() => ((this.#centred = null), this.#draw())).observe(this.#frame);
    this.#frame.addEventListener("scrollend", () => this.#placeBubbles());
    for (const type of ["wheel", "touchmove"]) {
      this.#frame.addEventListener(type, () => (this.#touchedAt = performance.now()), { passive: true });
    }
  }

  clear() {
    for (const id of this.#bubbles.keys()) this.hush(id);
    this.#figures.clear();
    this.#crowd.replaceChildren();
    redraw(this.#floor, null, () => []);
    this.#shown = this.#grid = this.#centred = null;
  }

  // `marked` is the room that the viewer is in or has chosen, and `thinking` a set of characters' ids.
  show(rooms, marked, thinking) {
    this.#shown = { rooms, marked, thinking };
    this.#draw();
  }

  say(id, room, words) {
    const most = this.#frame.offsetWidth < 500 || this.#frame.offsetHeight < 360 ? 1 : 3;
    for (const [other, bubble] of this.#bubbles) {
      if (other !== id && (bubble.room === room || this.#bubbles.size >= most + this.#bubbles.has(id))) this.hush(other);
    }
    const bubble = this.#bubbles.get(id) ?? { element: tinted(element("div", "bubble"), id) };
    const text = [...words].slice(0, LONGEST_BUBBLE).join("");
    clearTimeout(bubble.timer);
    bubble.element.replaceChildren(element("span", "", text));
    bubble.timer = setTimeout(() => this.hush(id), BUBBLE_MS + BUBBLE_MS_PER_LETTER * text.length);
    this.#bubbles.set(id, Object.assign(bubble, { room }));
    if (!bubble.element.isConnected) this.#crowd.append(bubble.element);
    this.#placeBubbles();
    if (this.#shown?.marked === null && performance.now() - this.#touchedAt > HANDS_OFF_MS) this.#bringIntoSight(room);
  }

  hush(id) {
    const bubble = this.#bubbles.get(id);
    clearTimeout(bubble?.timer);
    bubble?.element.remove();
    this.#bubbles.delete(id);
  }

  #draw() {
    if (!this.#shown?.rooms.length || !this.#frame.offsetWidth) return;
    const { rooms, marked } = this.#shown;
    const grid = (this.#grid = new Grid(rooms, this.#frame));
    pixels(this.#plan, { width: grid.width, height: grid.height });
    this.#plan.classList.toggle("roomy", grid.roomHeight >= ROOMY);
    // In reading order, which is then the keyboard's.
    const ordered = [...rooms].sort((one, other) => one.cell[1] - other.cell[1] || one.cell[0] - other.cell[0]);
    redraw(this.#floor, [ordered.map(({ id, name, cell, exits }) => [id, name, cell, exits]), grid],
      () => [this.#corridors(rooms), ...ordered.map((room) => this.#room(room))]);
    this.#floor.querySelectorAll(".room").forEach((made, at) => this.#light(made, ordered[at]));
    this.#placeFigures();
    this.#placeBubbles();
    const busiest = rooms.reduce((best, room) => (room.people.length > best.people.length ? room : best));
    if (this.#centred === null || (marked ?? this.#centred) !== this.#centred) {
      const loudest = [...this.#bubbles.values()].at(-1)?.room;
      this.#bringIntoSight(marked ?? loudest ?? busiest.id, this.#centred === null ? "instant" : "auto");
      this.#centred = marked ?? busiest.id;
    }
  }

  #room(room) {
    const { centres, roomWidth: width, roomHeight: height } = this.#grid, [x, y] = centres.get(room.id);
    const name = width < 140 ? room.name.replace(/^The /, "") : room.name;
    const made = button("room", (click) => this.#choose(room, click), element("span", "name", name), element("span", "more"));
    made.title = room.name;
    return keyed(pixels(made, { left: x - width / 2, top: y - height / 2, width, height }), room.id);
  }

  #light(made, { id, name, people, more }) {
    const present = people.filter((one) => !one.away).map((one) => (one.you ? "you" : one.name));
    made.classList.toggle("lit", present.length > 0);
    made.ariaCurrent = id === this.#shown.marked ? "location" : null;
    made.ariaLabel = [name, ...present, ...(more ? [`+${more}`] : [])].join(", ");
    made.lastChild.textContent = more ? `+${more}` : "";
  }

  #corridors(rooms) {
    const { centres, roomWidth, roomHeight, gap, width, height } = this.#grid;
    const byId = new Map(rooms.map((room) => [room.id, room])), joined = new Set(), shapes = [];
    for (const room of rooms) {
      const [x, y] = centres.get(room.id);
      for (const { to_id, heading } of room.exits) {
        const beyond = byId.get(to_id), pair = [room.id, to_id].sort().join();
        if (!beyond && heading) {
          const end = [x + heading[0] * (roomWidth / 2 + gap * 0.45), y + heading[1] * (roomHeight / 2 + gap * 0.45)];
          shapes.push(shape("path", { d: `M${x},${y} L${end}`, class: "unexplored" }));
        } else if (beyond && beyond !== room && !joined.has(pair)) {
          joined.add(pair);
          const [toX, toY] = centres.get(to_id), steps = [0, 1].map((axis) => beyond.cell[axis] - room.cell[axis]);
          const isNear = steps.every((step) => Math.abs(step) <= 1);
          // A long way bows, or it would hide behind the rooms between.
          const bow = isNear ? 0 : roomHeight * 1.3 / Math.hypot(toX - x, toY - y);
          const middle = [(x + toX) / 2 + (toY - y) * bow, (y + toY) / 2 - (toX - x) * bow];
          const isTrue = isNear && String(heading) === String(steps);
          shapes.push(shape("path", { d: `M${x},${y} Q${middle} ${toX},${toY}`, class: isTrue ? "" : "winding" }));
          if (isNear && !beyond.exits.some((way) => way.to_id === room.id)) {
            const turn = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
            shapes.push(shape("path", { d: "M-5,-7 L6,0 L-5,7z", class: "arrow", transform: `translate(${middle}) rotate(${turn})` }));
          }
        }
      }
    }
    return shape("svg", { width, height, "aria-hidden": "true" }, ...shapes);
  }

  #placeFigures() {
    const { centres, roomWidth, roomHeight } = this.#grid, isRoomy = roomHeight >= ROOMY;
    const gone = new Set(this.#figures.keys());
    for (const room of this.#shown.rooms) {
      const [x, y] = centres.get(room.id), count = room.people.length;
      const spacing = (abreast, size) => Math.min(isRoomy ? 54 : 25, (roomWidth - size - 12) / Math.max(abreast - 1, 1));
      // A crowd that would overlap is drawn smaller, in two rows if the room is high enough.
      const isPacked = spacing(count, isRoomy ? 30 : 22) < (isRoomy ? 31 : 16);
      const abreast = isPacked && isRoomy ? Math.ceil(count / 2) : count;
      const step = isPacked ? Math.min(25, spacing(abreast, isRoomy ? 22 : 12)) : spacing(count, isRoomy ? 30 : 22);
      // By id, so that nobody changes places without having moved.
      [...room.people].sort((one, other) => one.id - other.id).forEach((one, at) => {
        const figure = this.#figures.get(one.id) ?? { element: tinted(element("div", "figure"), one.id) };
        const made = figure.element;
        redraw(made, [one.name, one.you], () => [disc(one), element("span", "name", one.you ? "you" : shortName(one.name))]);
        Object.assign(figure, { room: room.id, name: shortName(one.name) });
        const isBehind = at >= abreast, inRow = isBehind ? count - abreast : abreast;
        const drop = !isRoomy ? 9 : !isPacked ? 4 : isBehind ? 23 : -1;
        figure.at = [x + ((at % abreast) - (inRow - 1) / 2) * step, y + drop];
        made.style.translate = `${figure.at[0]}px ${figure.at[1]}px`;
        Object.assign(made.dataset, { id: one.id, room: room.id });
        const thinking = this.#shown.thinking.has(one.id);
        const states = { you: one.you, away: one.away, thinking, nameless: step < 44, packed: isPacked };
        for (const [state, holds] of Object.entries(states)) made.classList.toggle(state, holds);
        if (!made.isConnected) this.#crowd.append(made);
        this.#figures.set(one.id, figure);
        gone.delete(one.id);
      });
    }
    for (const id of gone) {
      this.#figures.get(id).element.remove();
      this.#figures.delete(id);
    }
  }

  // Each goes below, above or beside its speaker's room, wherever it hides the least.
  #placeBubbles() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.#frame;
    const sight = { left: scrollLeft, top: scrollTop, width: clientWidth, height: clientHeight };
    const taken = [...this.#figures.values()].map(({ at: [x, y] }) => ({ left: x - 20, top: y - 24, width: 40, height: 48 }));
    for (const [id, { element: made }] of this.#bubbles) {
      const figure = this.#figures.get(id);
      made.hidden = !figure || clientHeight < LEAST_FOR_BUBBLES;
      if (made.hidden) continue;
      made.firstChild.dataset.name = figure.name;
      const { roomWidth, roomHeight, centres } = this.#grid, [x] = figure.at, [roomX, y] = centres.get(figure.room);
      const { offsetWidth: width, offsetHeight: height } = made;
      const left = clamp(x - width / 2, [4, this.#grid.width - width - 4]);
      const top = clamp(y - height / 2, [4, this.#grid.height - height - 4]);
      const spots = [
        { side: "below", left, top: y + roomHeight / 2 + 3, tail: x - left },
        { side: "above", left, top: y - roomHeight / 2 - 3 - height, tail: x - left },
        { side: "right", left: roomX + roomWidth / 2 + 4, top, tail: y - top },
        { side: "left", left: roomX - roomWidth / 2 - 4 - width, top, tail: y - top },
      ].map((spot) => ({ ...spot, width, height }));
      const cost = (spot) => taken.reduce((sum, box) => sum + overlap(spot, box), 0) + 2 * (width * height - overlap(spot, sight));
      const best = spots.reduce((best, spot) => (cost(spot) < cost(best) - 1 ? spot : best));
      made.dataset.side = best.side;
      made.style.setProperty("--tail", `${best.tail}px`);
      pixels(made, { left: best.left, top: best.top });
      taken.push(best);
    }
  }

  #bringIntoSight(room, behavior = "auto") {
    const centre = this.#grid?.centres.get(room), frame = this.#frame;
    if (centre) frame.scrollTo({ left: centre[0] - frame.clientWidth / 2, top: centre[1] - frame.clientHeight / 2, behavior });
  }
}
