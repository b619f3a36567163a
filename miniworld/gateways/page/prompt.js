// The line to type on: earlier lines, completion, and a draft that nothing else may lose.

import { $ } from "./elements.js";

export class Prompt {
  #input = $("line");
  #typed = [];
  #recalled = 0;
  #draft = "";
  #on;

  // `on` has send(line), complete(line), which gives the `completions` view, and offer(options).
  constructor(on) {
    this.#on = on;
    $("prompt").onsubmit = (event) => (event.preventDefault(), this.#submit());
    this.#input.onkeydown = (event) => this.#key(event);
  }

  clear() {
    this.#input.value = this.#draft = "";
    this.#typed.length = this.#recalled = 0;
  }

  // Not on a touch screen, where it would bring up the keyboard.
  refocus() {
    if (matchMedia("(hover)").matches) this.#input.focus();
  }

  // Begins a line to somebody, or puts their name into the one that is half typed.
  address(name) {
    const input = this.#input;
    const gap = /\S$/.test(input.value.slice(0, input.selectionEnd)) ? " " : "";
    if (/^\s*(say [^,]*, )?$/.test(input.value)) input.value = `say ${name}, `;
    else input.setRangeText(`${gap}${name} `, input.selectionEnd, input.selectionEnd, "end");
    input.focus();
  }

  // Takes back a line that could not be sent.
  restore(line) {
    this.#input.value ||= line;
  }

  #submit() {
    const line = this.#input.value.trim();
    this.#input.value = this.#draft = "";
    if (!line) return;
    if (this.#typed.at(-1) !== line) this.#typed.push(line);
    this.#recalled = this.#typed.length;
    this.#on.send(line);
  }

  #key(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key], input = this.#input;
    if (event.isComposing) return;
    if (step) {
      if (this.#recalled === this.#typed.length) this.#draft = input.value;
      this.#recalled = Math.max(0, Math.min(this.#typed.length, this.#recalled + step));
      input.value = this.#typed[this.#recalled] ?? this.#draft;
      event.preventDefault();
    } else if (event.key === "Tab" && !event.shiftKey && /\S$/.test(input.value)) {
      // After a space Tab moves on as usual, so that the keyboard is never trapped here.
      this.#complete();
      event.preventDefault();
    }
  }

  async #complete() {
    const text = this.#input.value;
    const { start, options } = await this.#on.complete(text).catch(() => ({ options: [] }));
    if (this.#input.value !== text || !options.length) return;
    if (options.length === 1) this.#input.value = [...text].slice(0, start).join("") + options[0];
    else this.#on.offer(options);
  }
}
