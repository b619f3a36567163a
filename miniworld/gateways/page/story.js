// The story: what has been seen and heard, and the answers to typed lines.

import { $, element, emphasised, speaker, tinted } from "./elements.js";

const MOST_PARAGRAPHS = 2000;
// In pixels: what a printed map needs at its full size, and how near the end counts as being there.
const WIDE_MAP = 560, NEAR_END = 40;

// Splits a line of speech at its opening quote; null if it has none.
export function spoken({ kind, text }) {
  const at = kind === "say" || kind === "whisper" ? text.search(/["“]/) : -1;
  return at < 0 ? null : { lead: text.slice(0, at), words: text.slice(at) };
}

// Sets the commands that our hints put in backticks. Those in quotes, or just typed, are somebody's own words.
function hinted(text, typed = "") {
  return text.split(/("[^"\n]*"|`[^`\n]+`)/).map((piece, at) =>
    at % 2 && piece[0] === "`" && !typed.includes(piece) ? element("code", "", piece.slice(1, -1)) : piece);
}

function named(text, { actor, actor_id }) {
  return actor && text.startsWith(actor) ? [speaker(actor, actor_id), text.slice(actor.length)] : [text];
}

const refined = (nodes, refine) => nodes.flatMap((node) => (typeof node === "string" ? refine(node) : node));

export class Story {
  #log = $("story");
  #drafts = new Map();
  // Speech that the coming reply will hold, by its text.
  #ownSpeech = new Map();
  #following = true;
  #room = null;
  #leaver = null;
  #only = null;
  isChronicle = false;

  constructor() {
    // A phone's keyboard shrinks the story, whose end must stay in sight.
    new ResizeObserver(() => this.#following && this.follow()).observe(this.#log);
    let top = 0;
    this.#log.onscroll = () => {
      const { scrollHeight, scrollTop, clientHeight } = this.#log;
      const atEnd = scrollHeight - scrollTop - clientHeight < NEAR_END;
      if (atEnd || scrollTop < top) this.#following = atEnd;
      if (atEnd) $("latest").hidden = true;
      top = scrollTop;
    };
    $("latest").onclick = () => this.follow();
  }

  follow() {
    this.#following = true;
    $("latest").hidden = true;
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  clear() {
    this.#log.replaceChildren();
    this.#drafts.clear();
    this.#ownSpeech.clear();
    this.#room = this.#leaver = this.#only = null;
    this.follow();
  }

  // Shows what happened in one room, or with null in all.
  keepTo(room) {
    this.#only = room;
    for (const paragraph of this.#log.children) this.#sift(paragraph);
    this.follow();
  }

  typed(line) {
    this.follow();
    this.#show(element("p", "typed", line));
  }

  notice(text) {
    this.#show(...this.#answer(text, "notice", hinted));
  }

  refusal(text) {
    this.#show(element("p", "refused", text));
  }

  event(event) {
    const { text, kind, actor_id } = event;
    if (event.own) return void (spoken(event) && this.#ownSpeech.set(text, event));
    const left = this.#leaver;
    this.#leaver = kind === "leave" ? actor_id : null;
    const paragraph = spoken(event) ? this.#speech(event) : element("p", kind === "happening" ? kind : "deed",
      ...refined(emphasised(text, event.emphasis), (piece) =>
        kind === "emote" ? named(piece, event) : refined(named(piece, event), hinted)));
    paragraph.classList.toggle("to-me", event.to_me);
    const paragraphs = [paragraph, ...(event.reason ? [element("p", "reason", event.reason)] : [])];
    if (this.isChronicle && kind === "arrive" && actor_id === left) {
      paragraph.classList.add("implied"); // The line before has said where they went.
    } else if (event.room && event.room_id !== this.#room) {
      if (this.#room !== null || this.isChronicle) {
        paragraphs.unshift(element("p", "place", element("span", "", event.room), element("time", "", event.at.slice(11, 16))));
      }
      this.#room = event.room_id;
    }
    for (const each of event.room_id === null ? [] : paragraphs) each.dataset.room = event.room_id;
    this.#show(...paragraphs);
  }

  draft({ actor, actor_id, text }) {
    this.#drafts.get(actor_id)?.remove();
    this.#drafts.delete(actor_id);
    if (!text) return;
    const draft = tinted(element("p", "speech draft", speaker(actor, actor_id), ` is saying, "${text}…`), actor_id);
    draft.ariaHidden = "true";
    this.#drafts.set(actor_id, draft);
    this.#show(draft);
  }

  reply({ ok, output, data, room_id }, typed) {
    this.#room = room_id;
    const prose = (text) => refined(emphasised(text, data.emphasis), (piece) => hinted(piece, typed));
    const special = data.scene?.text ?? data.map?.text;
    // Whole lines only: a room's bare name is also in the line that says you walk there.
    const [before, ...after] = special ? `\n${output}\n`.split(`\n${special}\n`) : [output];
    const plain = (text) => this.#answer(text.replace(/^\n+|\n+$/g, ""), ok ? "" : "refused", prose);
    const middle = !after.length ? [] : data.scene ? this.#scene(data.scene, prose) : [this.#picture(data.map)];
    const paragraphs = [...plain(before), ...middle, ...plain(after.join("\n"))];
    this.#show(...paragraphs);
    if (!data.scene && paragraphs.length) this.#readFrom(paragraphs[0]);
    this.#ownSpeech.clear();
  }

  // A room that the player has come to by no line of their own.
  arrival({ id, name, description, emphasis }) {
    this.#room = id;
    this.#show(element("h2", "", name), element("p", "", ...emphasised(description, emphasis)));
  }

  // An answer that is longer than the story is high, such as the help, is shown from its beginning.
  #readFrom(first) {
    const above = this.#log.getBoundingClientRect().top - first.getBoundingClientRect().top;
    if (!this.#following || above < NEAR_END) return;
    this.#following = $("latest").hidden = false;
    this.#log.scrollTop -= above + 8;
  }

  #speech(event) {
    const { lead, words } = spoken(event);
    return tinted(element("p", "speech", element("span", "lead", ...named(lead, event)), words), event.actor_id);
  }

  #answer(text, className, prose) {
    if (!text) return [];
    // An indented answer is a list, whose rows hang when they wrap.
    if (/^ {2}/m.test(text)) {
      return [element("div", `listing ${className}`, ...text.split("\n").map((row) =>
        element("p", row.startsWith(" ") ? "entry" : row ? "" : "gap", ...prose(row.replace(/^ {2}/, "")))))];
    }
    return text.split("\n").filter(Boolean).map((row) =>
      this.#ownSpeech.has(row) ? this.#speech(this.#ownSpeech.get(row)) : element("p", className, ...prose(row)));
  }

  #scene({ text, description }, prose) {
    const [title] = text.split("\n", 1), rest = text.slice(title.length + 1);
    const described = description && rest.startsWith(description) ? description : "";
    return [
      element("h2", "", title),
      ...described.split(/\n\s*\n/).filter(Boolean).map((paragraph) => element("p", "", ...prose(paragraph))),
      ...rest.slice(described.length).split("\n").filter(Boolean).map((row) => element("p", "deed", ...prose(row))),
    ];
  }

  #picture({ text, narrow }) {
    const picture = element("pre", "", this.#log.clientWidth < WIDE_MAP ? narrow : text);
    picture.tabIndex = 0;
    return picture;
  }

  #sift(paragraph) {
    const { room } = paragraph.dataset;
    paragraph.hidden = this.#only === null
      ? paragraph.classList.contains("implied")
      : room !== undefined && room !== String(this.#only);
  }

  #show(...paragraphs) {
    for (const paragraph of paragraphs) this.#sift(paragraph);
    this.#log.append(...paragraphs);
    // More is kept while the reader has scrolled back, so that what they are reading does not vanish.
    const most = MOST_PARAGRAPHS * (this.#following ? 1 : 5);
    while (this.#log.childElementCount > most) this.#log.firstChild.remove();
    if (this.#following) this.follow();
    else if (paragraphs.some((paragraph) => !paragraph.hidden)) $("latest").hidden = false;
  }
}
