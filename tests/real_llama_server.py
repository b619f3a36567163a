"""A real llama-server on loopback, with the smallest model and that model's own chat template.

Its GGUF is the one that `tests.real_ollama` has Ollama convert, since llama.cpp's converter is not packaged.
"""

import contextlib
import json
import shutil
import subprocess
import tempfile
import time

import httpx

from tests import real_ollama

NAME = "smollm2"
CONTEXT = 2048


def weights():
    """The model's GGUF, if it has been built."""
    folder = real_ollama.models_folder()
    for manifest in folder.glob(f"manifests/*/library/{real_ollama.SMALLEST.replace(':', '/')}"):
        for layer in json.loads(manifest.read_text())["layers"]:
            if layer["mediaType"].endswith(".model"):
                return folder / "blobs" / layer["digest"].replace(":", "-")
    return None


def lack():
    """Why it cannot be started; empty if it can."""
    if not shutil.which("llama-server"):
        return "there is no `llama-server` program on the PATH; .ci/llama.sh installs one"
    return "" if weights() or real_ollama.program() else real_ollama.NO_PROGRAM


@contextlib.contextmanager
def serving():
    """Starts one, and gives its address."""
    if not weights():
        real_ollama.RealOllama().start().kill()
    port = real_ollama.free_port()
    url = f"http://127.0.0.1:{port}"
    command = ["llama-server", "--model", weights(), "--alias", NAME, "--jinja", "--no-warmup"]
    command += ["--ctx-size", CONTEXT, "--parallel", 1, "--host", "127.0.0.1", "--port", port]
    with tempfile.TemporaryFile() as log, httpx.Client(trust_env=False) as client:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 120
            while not is_ready(client, url):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(
                        f"llama-server did not start:\n{log.read().decode(errors='replace')[-2000:]}"
                    )
                time.sleep(0.05)
            yield url
        finally:
            process.kill()
            process.wait()


def is_ready(client, url):
    try:
        return client.get(f"{url}/health").is_success
    except httpx.TransportError:
        return False
