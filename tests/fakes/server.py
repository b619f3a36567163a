"""A scripted server on loopback.

No Ollama after 0.24 can be had for the tests, so `_Handler.ollama` keeps the rules that its later source
shows (`server/routes.go`, `llm/llama_server.go`). `openai` keeps those of OpenAI's strict mode.
"""

import contextlib
import json
import random
import socket
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.fakes.scripted import Script, unscripted

_TURN = "<|im_start|>"
JINJA_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
GO_TEMPLATE = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)


class Refuse(Exception):
    """As a reply of `FakeServer`: answer with this HTTP error. The message may be a dict."""

    def __init__(self, status, message, headers=None):
        self.status, self.message, self.headers = status, message, headers or {}


class FakeServer(Script):
    """Speaks both the Ollama and the OpenAI protocol: `with FakeServer() as server: ... --host server.url`.

    Its `requests` are JSON bodies, without the `trials` that a back end sends while it loads or keeps a slot
    busy. A reply may also be a dict of `pieces` (texts to stream), `thinking` (a text or several), `cut_off`,
    `unfinished`, `error` (sent last) and, for the OpenAI protocol, `deltas`, `finish` and `usage`.
    Each piece is a token, and the reply ends at the request's cap.
    """

    def __init__(self, *replies, answer=None, models=("scripted:latest",), continues=True, enforces=True):
        super().__init__(replies, answer)
        self.models = list(models)
        #: Whether its template leaves a last assistant message open.
        self.continues = continues
        #: Whether it keeps to a schema where nothing is scripted.
        self.enforces = enforces
        self.version = "0.24.0"
        #: By a model's name, more fields for its entry in a listing and for `/api/show`.
        self.listed, self.shown = {}, {}
        #: More pages to GET, by path.
        self.pages = {}
        #: Gives `/api/ps`'s fields for a model that is loaded with so much context.
        self.footprint = lambda context: {"size": 10**8, "size_vram": 0}
        self.usual_context = 4096
        #: The contexts that it has loaded a model with, in order.
        self.loads = []
        self.trials = deque(maxlen=100)
        self.headers = None
        self.port = 0
        self._connections = set()
        self._server = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        """After `stop`, it comes back on the same port."""
        self._server = _Server(("127.0.0.1", self.port), _Handler)
        self._server.fake = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self):
        server, self._server = self._server, None
        if server:
            server.shutdown()
            server.server_close()
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    def show(self, name):
        abilities = ["embedding" if "embed" in name else "completion"]
        usual = {"model_info": {}, "details": {"parameter_size": name}, "capabilities": abilities}
        return usual | {"parameters": 'stop    "<|end|>"'} | self.shown.get(name, {})


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


def _is_strict(schema):
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    closed = schema.get("additionalProperties") is False and schema.get("required") == [*schema["properties"]]
    return (closed or "properties" not in schema) and all(map(_is_strict, inner))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.fake = self.server.fake
        self.fake._connections.add(self.connection)
        with contextlib.suppress(OSError):
            super().handle()
        self.fake._connections.discard(self.connection)

    def log_message(self, *_):
        pass

    def send(self, status, body, kind="application/json", headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        fields = {"Content-Type": kind, "Content-Length": len(data)} | (headers or {})
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        self.wfile.write(f"HTTP/1.1 {status} -\r\n{head}\r\n".encode() + data)

    def do_GET(self):
        fake, path = self.fake, self.path.partition("?")[0]
        fake.headers = self.headers
        tags = [{"model": n, "size": 10**8, "details": fake.show(n)["details"]} for n in fake.models]
        loaded = [{"context_length": n} | fake.footprint(n) for n in fake.loads[-1:]]
        pages = {
            "/api/tags": {"models": [tag | fake.listed.get(tag["model"], {}) for tag in tags]},
            "/api/version": {"version": fake.version},
            "/api/ps": {"models": [{"model": name} | each for name in fake.models for each in loaded]},
            "/v1/models": {"data": [{"id": name} | fake.listed.get(name, {}) for name in fake.models]},
        }
        if page := (pages | fake.pages).get(path):
            self.send(200, page)
        else:
            self.send(404, "404 page not found", "text/plain")

    def do_POST(self):
        self.fake.headers = self.headers
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            if body["model"] not in self.fake.models:
                raise Refuse(404, f"model '{body['model']}' not found")
            if self.path == "/api/show":
                self.send(200, self.fake.show(body["model"]))
            elif self.path == "/v1/chat/completions":
                self.openai(body)
            elif self.path in ("/api/chat", "/api/generate"):
                self.ollama(body)
            else:
                raise Refuse(404, "no such page")
        except Refuse as refusal:
            self.send(refusal.status, {"error": refusal.message}, headers=refusal.headers)

    def reply(self, body, schema, seed, cap):
        if messages := body.get("messages"):
            is_open = self.fake.continues and messages[-1]["role"] == "assistant"
            texts, turns = [message["content"] for message in messages], len(messages) + (not is_open)
        else:
            texts = [turn.partition("\n")[2].split("<|")[0] for turn in body["prompt"].split(_TURN)[1:]]
            turns = len(texts)
        tokens = 4 * turns + len(" ".join(texts).split())
        is_trial = (texts[:1] == ["Hi"] and cap <= 20) or "~{9}" in str(schema)
        schema = schema if self.fake.enforces else None
        if is_trial:
            self.fake.trials.append(body)
            reply = unscripted(None, schema, random.Random(0))
        else:
            reply = self.fake.next_reply(body, None, schema, seed)
        reply = reply if isinstance(reply, dict) else {"pieces": [reply]}
        thinking = reply.get("thinking", [])
        thinking = [thinking] if isinstance(thinking, str) else thinking
        pieces = reply.get("pieces", [])
        written = len(thinking) + len(pieces)
        ending = "length" if reply.get("cut_off") or written > cap else reply.get("finish", "stop")
        capped = {"thinking": thinking[:cap], "pieces": pieces[: max(0, cap - len(thinking))]}
        return reply | capped | {"finish": ending, "read": tokens, "written": max(7, min(written, cap))}

    def ollama(self, body):
        def chunk(text, thinking=None):
            if self.path == "/api/generate":
                return {"response": text, "thinking": thinking}
            return {"message": {"role": "assistant", "content": text, "thinking": thinking}}

        fake, options, schema = self.fake, body.get("options", {}), body.get("format")
        shown, last = fake.show(body["model"]), (body.get("messages") or [{}])[-1]
        if private := [key for key in body if key.startswith("_")]:
            raise Refuse(400, f"{private[0]} is no part of the API")
        if body.get("think") and "thinking" not in shown["capabilities"]:
            raise Refuse(400, f"{body['model']} does not support thinking")
        if "{%" in shown.get("template", "") and schema and last.get("role") == "assistant":
            raise Refuse(400, "Failed to initialize samplers: std::exception")
        if fake.loads[-1:] != [context := options.get("num_ctx", fake.usual_context)]:
            fake.footprint(context)  # It may refuse.
            fake.loads.append(context)
        obeyed = shown["details"].get("format") != "safetensors" and "remote_host" not in shown
        reply = self.reply(
            body, schema if obeyed else None, options.get("seed"), options.get("num_predict", 999)
        )
        if shown["details"].get("family") == "gptoss" and schema and body.get("think") is False:
            reply["pieces"] = []
        counts = {"prompt_eval_count": reply["read"], "eval_count": reply["written"]}
        end = {"done": True, "done_reason": reply["finish"]} | counts
        if not body.get("stream", True):
            return self.send(200, chunk("".join(reply["pieces"])) | end)
        chunks = [*(chunk("", piece) for piece in reply["thinking"]), *map(chunk, reply["pieces"])]
        if "error" in reply:
            chunks.append({"error": reply["error"]["message"], "status": reply["error"].get("code")})
        elif not reply.get("unfinished"):
            chunks.append(chunk("") | end)
        self.send(200, "".join(json.dumps(each) + "\n" for each in chunks), "application/x-ndjson")

    def openai(self, body):
        asked = body.get("response_format", {}).get("json_schema", {})
        if asked.get("strict") and not _is_strict(asked["schema"]):
            raise Refuse(400, "Invalid schema for response_format: every property must be required")
        cap = body.get("max_tokens", body.get("max_completion_tokens", 999))
        reply = self.reply(body, asked["schema"] if asked.get("strict") else None, body.get("seed"), cap)
        deltas = [{"reasoning_content": piece} for piece in reply["thinking"]]
        deltas += [*({"content": piece} for piece in reply["pieces"]), *reply.get("deltas", ())]
        events = [{"choices": [{"delta": delta}]} for delta in deltas]
        if "error" in reply:
            events.append({"error": reply["error"], "choices": [{"delta": {}, "finish_reason": "error"}]})
        elif not reply.get("unfinished"):
            usage = {"prompt_tokens": reply["read"], "completion_tokens": reply["written"]}
            events.append({"choices": [{"delta": {}, "finish_reason": reply["finish"]}]})
            events.append({"choices": [], "usage": usage | reply.get("usage", {})})
        lines = [f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events]
        self.send(200, "".join(lines) + "data: [DONE]\n\n", "text/event-stream")
