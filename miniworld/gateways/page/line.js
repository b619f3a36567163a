// The browser's end of the wire protocol (see wire/protocol.py): it dials again when cut off, and catches up.

const PROTOCOL = 1;
const FIRST_RETRY_MS = 250, LAST_RETRY_MS = 15000;
// Views are fetched at least this often, which keeps the clock going and tries the line.
const FRESH_MS = 2500;
// A line that is silent for so long after a view was asked for has been cut. A browser may not say so for minutes.
const PATIENCE_MS = 5500;
const DIAL_PATIENCE_MS = 15000;
const TICK_MS = 500;

export class Line {
  #hello;
  #on;
  #socket = null;
  #waiting = new Map();
  #nextId = 1;
  #pause = FIRST_RETRY_MS;
  #viewedAt = 0;
  #deadline = Infinity;
  #ticker = setInterval(() => this.#tick(), TICK_MS);
  #closed = false;
  wasWelcomed = false;
  isOpen = false;

  // `on` has welcome({again, refusals}), message(message), lost(reason) and end(reason).
  // `standing` is that of an earlier line, if this one is to take its place.
  constructor(key, standing, on) {
    this.#hello = { ...standing, type: "hello", protocol: PROTOCOL, key, lately: true };
    this.#on = on;
    this.#dial();
  }

  // Whom this session steers and what it watches.
  get standing() {
    return { stance: this.#hello.stance, ticket: this.#hello.ticket };
  }

  send(line) {
    return this.#ask({ type: "line", line });
  }

  view(name, args = {}) {
    this.#viewedAt = performance.now();
    // Only for views, since a line may take a model minutes to answer.
    if (this.isOpen) this.#deadline = Math.min(this.#deadline, this.#viewedAt + PATIENCE_MS);
    return this.#ask({ type: "view", name, args });
  }

  close() {
    this.#closed = true;
    clearInterval(this.#ticker);
    this.#lost(null);
  }

  #ask(request) {
    if (!this.isOpen) return Promise.reject(new Error("The world cannot be reached just now."));
    const id = this.#nextId++;
    this.#socket.send(JSON.stringify({ ...request, id }));
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  #tick() {
    const now = performance.now();
    if (now > this.#deadline) this.#lost(null);
    else if (this.isOpen && now - this.#viewedAt > FRESH_MS) this.#on.message({ type: "changed" });
  }

  #dial() {
    if (this.#closed) return;
    const url = new URL("socket", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(url));
    this.#deadline = performance.now() + DIAL_PATIENCE_MS;
    socket.onopen = () => socket.send(JSON.stringify(this.#hello));
    socket.onmessage = ({ data }) => {
      this.#deadline = Infinity;
      for (const message of JSON.parse(data)) if (socket === this.#socket) this.#take(message);
    };
    socket.onclose = () => this.#lost(null);
  }

  #take(message) {
    if (message.type === "welcome") {
      const again = this.wasWelcomed;
      Object.assign(this.#hello, message.resume);
      this.isOpen = this.wasWelcomed = true;
      this.#pause = FIRST_RETRY_MS;
      this.#on.welcome({ again, refusals: message.refusals });
    } else if (message.type === "answer") {
      const { resolve, reject } = this.#waiting.get(message.id);
      this.#waiting.delete(message.id);
      this.#hello.stance = message.stance ?? this.#hello.stance;
      if ("error" in message) reject(new Error(message.error));
      else resolve(message.result);
    } else if (message.type === "bye") {
      this.#lost(message);
    } else {
      if (message.type === "event") this.#hello.after = message.number;
      this.#on.message(message);
    }
  }

  #lost(bye) {
    const socket = this.#socket, wasOpen = this.isOpen;
    if (!socket) return;
    // A closing handshake never ends on a line that is cut, so nothing waits for it.
    socket.onopen = socket.onmessage = socket.onclose = this.#socket = null;
    socket.close();
    this.isOpen = false;
    this.#deadline = Infinity;
    const fate = bye ? "That was not done." : "The connection was lost, so that may or may not have happened.";
    for (const { reject } of this.#waiting.values()) reject(new Error(fate));
    this.#waiting.clear();
    if (this.#closed) return;
    if (!this.wasWelcomed || (bye && !bye.retry)) {
      this.#on.end(bye?.text ?? `The world does not answer. If it is running, its host may need --origin ${location.origin}`);
      return;
    }
    if (wasOpen) this.#on.lost(bye?.text ?? "The connection was lost.");
    setTimeout(() => this.#dial(), this.#pause * (0.5 + Math.random() / 2));
    this.#pause = Math.min(this.#pause * 2, LAST_RETRY_MS);
  }
}
