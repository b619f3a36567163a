// The browser's end of the wire protocol (see wire.py): it dials again when cut off, and catches up.

const PROTOCOL = 1;
const FIRST_RETRY_MS = 250, LAST_RETRY_MS = 15000;

export class Line {
  #hello;
  #on;
  #socket;
  #waiting = new Map();
  #nextId = 1;
  #pause = FIRST_RETRY_MS;
  #welcomed = false;
  #open = false;
  #closed = false;

  // `on` has welcome(again), message(message) and end(reason).
  constructor(key, on) {
    this.#hello = { type: "hello", protocol: PROTOCOL, key };
    this.#on = on;
    this.#dial();
  }

  send(line) {
    return this.#ask({ type: "line", line });
  }

  view(name, args = {}) {
    return this.#ask({ type: "view", name, args });
  }

  close() {
    this.#closed = true;
    this.#socket.close();
  }

  #ask(request) {
    if (!this.#open) return Promise.reject(new Error("The world cannot be reached just now, so that was not sent."));
    const id = this.#nextId++;
    this.#socket.send(JSON.stringify({ ...request, id }));
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  #dial() {
    if (this.#closed) return;
    const url = new URL("socket", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(url));
    let bye = null;
    socket.onopen = () => socket.send(JSON.stringify(this.#hello));
    socket.onmessage = ({ data }) => {
      for (const message of JSON.parse(data)) {
        if (message.type === "bye") {
          bye = message;
          socket.close();
        } else {
          this.#take(message);
        }
      }
    };
    socket.onclose = () => this.#lost(bye);
  }

  #take(message) {
    if (message.type === "welcome") {
      Object.assign(this.#hello, message.resume);
      this.#open = true;
      this.#pause = FIRST_RETRY_MS;
      this.#on.welcome(this.#welcomed);
      this.#welcomed = true;
    } else if (message.type === "answer") {
      const { resolve, reject } = this.#waiting.get(message.id);
      this.#waiting.delete(message.id);
      if ("error" in message) reject(new Error(message.error));
      else resolve(message.result);
    } else {
      if (message.type === "event") this.#hello.after = message.number;
      this.#on.message(message);
    }
  }

  #lost(bye) {
    const wasOpen = this.#open;
    this.#open = false;
    const fate = bye ? "That was not done." : "The connection was lost, so that may or may not have happened.";
    for (const { reject } of this.#waiting.values()) reject(new Error(fate));
    this.#waiting.clear();
    if (this.#closed) return;
    if (!this.#welcomed || (bye && !bye.retry)) {
      this.#on.end(bye?.text ?? `The world does not answer. If it is running, its host may need --origin ${location.origin}`);
      return;
    }
    if (wasOpen) this.#on.message({ type: "notice", text: `${bye?.text ?? "The connection was lost."} Reconnecting…` });
    setTimeout(() => this.#dial(), this.#pause * (0.5 + Math.random() / 2));
    this.#pause = Math.min(this.#pause * 2, LAST_RETRY_MS);
  }
}
