// Makes elements. The world's text only ever becomes text nodes, never markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.onclick = action;
  return made;
}

// Gives an element a character's colour. The golden angle keeps neighbouring ids far apart.
export function tinted(made, id) {
  made.classList.add("tinted");
  made.style.setProperty("--hue", (id * 137.5) % 360);
  return made;
}

export const speaker = (name, id) => tinted(element("span", "speaker", name), id);

export const shortName = (name) => name.replace(/^(the|old|mrs?|ms|dr)\.? (?=\S)/i, "").split(" ")[0];

export const disc = ({ id, name }) => tinted(element("span", "disc", [...shortName(name)][0] ?? ""), id);

// Nodes for a text. `emphasis` gives the runs to show for each passage that its author marked.
export function emphasised(text, emphasis = {}) {
  const passages = Object.keys(emphasis).sort((one, other) => other.length - one.length);
  if (!passages.length) return [text];
  const pattern = passages.map((passage) => passage.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const weighed = ([words, weight]) => {
    const inner = weight.includes("italic") ? element("em", "", words) : words;
    return weight.includes("bold") ? element("strong", "", inner) : inner;
  };
  return text.split(new RegExp(`(${pattern})`)).flatMap((piece, at) => (at % 2 ? emphasis[piece].map(weighed) : piece));
}

// Replaces an element's children only if `shown` differs from last time, since a redraw swallows a click.
// The keyboard stays on the button with the same `data-key`.
const drawn = new WeakMap();
export function redraw(parent, shown, children) {
  const summary = JSON.stringify(shown);
  if (drawn.get(parent) === summary) return;
  drawn.set(parent, summary);
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children());
  if (key) [...parent.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key)?.focus({ preventScroll: true });
}

export function keyed(made, key) {
  made.dataset.key = key;
  return made;
}
