"""Scripted stand-ins for a language model: in process, and as a server on loopback. They take no time."""

import asyncio
import contextlib
import json
import random
import re._parser
import socket
import threading
from collections import deque
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from miniworld.models.drafts import StreamedText
from miniworld.models.protocol import Completion, Installed, Model

WORDS = """
amber anchor apple arch autumn barley basket bell bird boat book bread bridge brook candle cellar chalk
clock cloud copper door dusk ember fern field flint fog gate glass harbour hearth hill honey ink ivy
kettle ladder lamp leaf letter linen map meadow mill moon needle oak orchard path pebble pond rain reed
river rope salt seed shadow snow stair stone thyme tide tower wheel willow window winter wool
"""


def sentence(dice):
    return " ".join(dice.sample(WORDS.split(), 6)).capitalize() + "."


def matching(pattern, dice):
    """A random text that matches a plain regular expression, with words where any text would do."""

    def allows(kind, value, char):
        if kind == "IN":
            negated = str(value[0][0]) == "NEGATE"
            return any(allows(str(k), v, char) for k, v in value) != negated
        if kind == "RANGE":
            return value[0] <= ord(char) <= value[1]
        return {"LITERAL": value == ord(char), "NOT_LITERAL": value != ord(char), "ANY": True}.get(
            kind, False
        )

    def write(parts):
        return "".join(part(str(kind), value) for kind, value in parts)

    def part(kind, value):
        if kind == "LITERAL":
            return chr(value)
        if kind == "SUBPATTERN":
            return write(value[-1])
        if kind == "BRANCH":
            return write(dice.choice(value[1]))
        if kind in ("MAX_REPEAT", "MIN_REPEAT"):
            least, most, inner = value
            if most > 8 and len(inner) == 1 and all(allows(str(inner[0][0]), inner[0][1], c) for c in "a z"):
                return sentence(dice).lower()[:-1].ljust(least, "a")[:most]
            return "".join(write(inner) for _ in range(dice.randint(least, min(most, least + 2))))
        options = [c for c in "ABCDEabcde12345.!?, " if allows(kind, value, c)]
        options = options or [chr(n) for n in range(0x2FFF) if kind != "AT" and allows(kind, value, chr(n))]
        return dice.choice(options) if options else ""

    return write(re._parser.parse(pattern))


def instance(schema, dice):
    """A random value that fits a plain JSON schema."""
    if "const" in schema or "enum" in schema:
        return dice.choice(schema.get("enum") or [schema["const"]])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return instance(dice.choice(options), dice)
    if "properties" in schema:
        return {key: instance(inner, dice) for key, inner in schema["properties"].items()}
    if "pattern" in schema:
        return matching(schema["pattern"], dice)
    if schema.get("type") == "array":
        return [instance(schema.get("items", {}), dice) for _ in range(schema.get("minItems", 1))]
    plain = {"integer": schema.get("minimum", 1), "number": schema.get("minimum", 1), "boolean": True}
    return plain.get(schema.get("type"), sentence(dice)[: schema.get("maxLength")])


class Script:
    """Gives `replies` in order, and after them random replies that obey the request's constraint.

    A reply is a text, an exception to raise, or a function of the request that returns one of those.
    `answer` is a reply that is given for ever.
    """

    def __init__(self, replies, answer):
        self.replies = deque(replies)
        self.answer = answer
        #: The latest requests.
        self.requests = deque(maxlen=1000)
        self._dice = random.Random(0)

    def next_reply(self, request, regex, schema, seed):
        self.requests.append(request)
        reply = self.replies.popleft() if self.replies else self.answer
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        if reply is not None:
            return reply
        dice = self._dice if seed is None else random.Random(seed)
        if regex:
            return matching(regex, dice)
        if schema and "pattern" in schema:  # Ollama writes a pattern's text between quotes, unescaped.
            return f'"{matching(schema["pattern"], dice)}"'
        return json.dumps(instance(schema, dice)) if schema else sentence(dice)


class ScriptedModel(Script):
    """A back end in process: `await shoggoth.reconnect([ScriptedModel("a reply")])`.

    Clear `gate` to make calls wait until it is set. Further keywords are fields of `Model`.
    """

    kind = "ollama"

    def __init__(self, *replies, answer=None, models=("scripted",), label="The scripted model", **abilities):
        super().__init__(replies, answer)
        self.label = label
        self.models = list(models)
        self.abilities = {"regex": True, "billions": 0.4} | abilities
        self.owners = deque(maxlen=1000)
        #: An error for every call to raise, the health check included.
        self.down = None
        self.gate = asyncio.Event()
        self.gate.set()

    async def installed(self):
        if self.down:
            raise self.down.again()
        return [Installed(name) for name in self.models]

    async def prepare(self, name):
        return replace(Model(self.kind, name), **self.abilities)

    async def complete(self, name, request, owner, on_text=None):
        self.owners.append(owner)
        await asyncio.sleep(0)
        await self.gate.wait()
        await self.installed()
        draft = StreamedText(request, on_text)
        draft.add(self.next_reply(request, request.regex, request.schema, request.seed))
        size = sum(len(message.content) for message in request.messages) + len(request.prefill)
        return Completion(draft.finish(False), name, size // 4, len(draft.text) // 4 + 1)

    def keeps_prompt(self, name, owner):
        return self.abilities.get("keeps_prompts", True)

    def cache_note(self, name):
        return ""

    async def close(self):
        pass


class Refuse(Exception):
    """As a reply of `FakeServer`: answer with this HTTP error."""

    def __init__(self, status, message):
        self.status, self.message = status, message


class FakeServer(Script):
    """Speaks both the Ollama and the OpenAI protocol: `with FakeServer() as server: ... --host server.url`.

    Its `requests` are JSON bodies, without the probes that a back end sends while it loads or keeps a slot
    busy. A reply may also be a dict of `pieces` (texts to stream), `thinking`, `cut_off`, and `unfinished`.
    """

    def __init__(self, *replies, answer=None, models=("scripted:latest",), continues=True):
        super().__init__(replies, answer)
        self.models = list(models)
        #: Whether its template leaves a last assistant message open.
        self.continues = continues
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


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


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

    def send(self, status, body, kind="application/json"):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        head = f"HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nContent-Length: {len(data)}\r\n\r\n"
        self.wfile.write(head.encode() + data)

    def do_GET(self):
        self.fake.headers = self.headers
        if self.path == "/api/tags":
            entries = [
                {"model": n, "size": 10**8, "details": {"parameter_size": n}} for n in self.fake.models
            ]
            self.send(200, {"models": entries})
        elif self.path == "/v1/models":
            self.send(200, {"data": [{"id": name} for name in self.fake.models]})
        else:
            self.send(404, "404 page not found", "text/plain")

    def do_POST(self):
        self.fake.headers = self.headers
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            if body["model"] not in self.fake.models:
                raise Refuse(404, f"model '{body['model']}' not found")
            if self.path == "/api/show":
                details = {"parameter_size": body["model"]}
                shown = {"model_info": {}, "details": details, "capabilities": ["completion"]}
                self.send(200, shown | {"parameters": 'stop    "<|end|>"'})
            elif self.path == "/v1/chat/completions":
                self.openai(body)
            elif self.path in ("/api/chat", "/api/generate"):
                self.ollama(body)
            else:
                raise Refuse(404, "no such page")
        except Refuse as refusal:
            self.send(refusal.status, {"error": refusal.message})

    def reply(self, body, schema, seed, cap):
        messages = body.get("messages") or [{"role": "user", "content": body.get("prompt", "")}]
        tokens = sum(4 + len(message["content"].split()) for message in messages)
        tokens -= 4 * (self.fake.continues and messages[-1]["role"] == "assistant")
        is_probe = (cap == 1 and messages[0]["content"] == "Hi") or "~{9}" in str(schema)
        reply = "." if is_probe else self.fake.next_reply(body, None, schema, seed)
        return reply if isinstance(reply, dict) else {"pieces": [reply]}, tokens

    def ollama(self, body):
        def chunk(text, thinking=None):
            if self.path == "/api/generate":
                return {"response": text, "thinking": thinking}
            return {"message": {"role": "assistant", "content": text, "thinking": thinking}}

        options = body.get("options", {})
        reply, tokens = self.reply(body, body.get("format"), options.get("seed"), options.get("num_predict"))
        reason = "length" if reply.get("cut_off") else "stop"
        end = {"done": True, "done_reason": reason, "prompt_eval_count": tokens, "eval_count": 7}
        if not body.get("stream", True):
            return self.send(200, chunk("".join(reply["pieces"])) | end)
        chunks = [chunk("", reply["thinking"])] if "thinking" in reply else []
        chunks += [*map(chunk, reply["pieces"]), *([] if reply.get("unfinished") else [chunk("") | end])]
        self.send(200, "".join(json.dumps(each) + "\n" for each in chunks), "application/x-ndjson")

    def openai(self, body):
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        cap = body.get("max_tokens", body.get("max_completion_tokens"))
        reply, tokens = self.reply(body, schema, body.get("seed"), cap)
        deltas = [{"reasoning_content": reply["thinking"]}] if "thinking" in reply else []
        events = [{"choices": [{"delta": d}]} for d in (*deltas, *({"content": p} for p in reply["pieces"]))]
        if not reply.get("unfinished"):
            reason = "length" if reply.get("cut_off") else "stop"
            events.append({"choices": [{"delta": {}, "finish_reason": reason}]})
            events.append({"choices": [], "usage": {"prompt_tokens": tokens, "completion_tokens": 7}})
        lines = [f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events]
        self.send(200, "".join(lines) + "data: [DONE]\n\n", "text/event-stream")
