"""A scripted server on which nothing depends on how fast the machine is.

Miniworld shortens prompts when Ollama seems to forget them, and judges that by timing: how long a prompt took
to read, and whether a request that keeps a slot busy ended first. On a plain `FakeServer` both are races.
"""

import json
import os
from collections import deque

from tests.fakes.server import FakeServer, _Handler


class SteadyServer(FakeServer):
    """Has a slot for everybody, or with `one_slot` only one."""

    def __init__(self, *, one_slot=False, **options):
        super().__init__(**options)
        self.one_slot = one_slot
        self.cached = deque(maxlen=1 if one_slot else 64)

    def __enter__(self):
        self.start()._server.RequestHandlerClass = _SteadyHandler
        return self


class _SteadyHandler(_Handler):
    nanoseconds = 0

    def ollama(self, body):
        if "~{9}" in str(body.get("format")):
            return self.hold()
        text = body.get("prompt") or "\n".join(message["content"] for message in body["messages"])
        known = max((len(os.path.commonprefix([text, old])) for old in self.fake.cached), default=0)
        self.fake.cached.append(text)
        self.nanoseconds = (1 + len(text) - known) * 1000
        super().ollama(body)

    def hold(self):
        """Answers a request that is to keep a slot busy: it is over at once, or lasts until it is dropped."""
        if self.fake.one_slot:
            return self.send(200, "", "application/x-ndjson")
        chunk = json.dumps({"message": {"role": "assistant", "content": "a"}, "response": "a"})
        self.wfile.write(f"HTTP/1.1 200 -\r\nConnection: close\r\n\r\n{chunk}\n".encode())
        self.close_connection = True
        self.rfile.read()

    def send(self, status, body, kind="application/json", headers=None):
        if kind == "application/x-ndjson":
            body = body.replace('"done": true', f'"done": true, "prompt_eval_duration": {self.nanoseconds}')
        super().send(status, body, kind, headers)
