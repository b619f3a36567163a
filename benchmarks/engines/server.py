"""A real llama-server on loopback, and the work that its own log says it has done."""

import contextlib
import re
import subprocess
import time
from collections import Counter
from typing import NamedTuple

import httpx
import psutil

from tests.real_llama_server import is_ready

_COUNTS = {
    "prompt": re.compile(r"new prompt, .* task\.n_tokens = (\d+)"),
    "read": re.compile(r"prompt eval time = .*? ms / +(\d+) tokens"),
    "written": re.compile(r"^ +eval time = .*? ms / +(\d+) tokens", re.MULTILINE),
}


def add_arguments(parser, *, required):
    parser.add_argument("--gguf", required=required, help="the model for llama-server")
    parser.add_argument("--llama-server", default="llama-server", help="the program")
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--threads", type=int, default=psutil.cpu_count())
    parser.add_argument("--flags", default="", help="more for the server: --flags='--kv-unified'")


class Server(NamedTuple):
    url: str
    process: psutil.Process
    log: object

    def work(self):
        """So far: calls; tokens in prompts, read (not cached) and written; CPU seconds."""
        text = self.log.read_text("utf-8", errors="replace")
        found = {name: list(map(int, pattern.findall(text))) for name, pattern in _COUNTS.items()}
        totals = {name: sum(numbers) for name, numbers in found.items()}
        return Counter(totals, calls=len(found["prompt"]), cpu=sum(self.process.cpu_times()[:2]))


@contextlib.contextmanager
def serving(options, log, *, slots, context):
    """`context` is that of each slot."""
    url = f"http://127.0.0.1:{options.port}"
    command = [options.llama_server, "--model", options.gguf, "--jinja", "--parallel", slots]
    command += ["--ctx-size", slots * context, "--threads", options.threads, "--port", options.port]
    command += options.flags.split()
    with log.open("wb") as output, httpx.Client(trust_env=False) as client:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT)
        try:
            while not is_ready(client, url):
                if process.poll() is not None:
                    raise SystemExit(f"llama-server did not start. See {log}")
                time.sleep(0.2)
            yield Server(url, process, log)
        finally:
            process.kill()
            process.wait()
