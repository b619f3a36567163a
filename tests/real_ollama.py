"""A real Ollama server on loopback, for tests and benchmarks.

`python -m tests.real_ollama [MODEL ...]` builds models ahead of time. They come from the Hugging Face hub and
are kept apart from the user's own, in `$MINIWORLD_TEST_OLLAMA_MODELS` or else the user's cache folder.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import platformdirs
import psutil

from miniworld.models.download import fetch

SMALLEST = "smollm2:135m"
SOURCES = {
    f"smollm2:{size.lower()}": f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M", "1.7B")
}
NO_PROGRAM = "there is no `ollama` program on the PATH; .ci/ollama.sh installs one"

_MODELFILE = '''FROM {folder}
TEMPLATE """{{{{- range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
'''


def program():
    return shutil.which("ollama")


def models_folder():
    default = platformdirs.user_cache_path("miniworld-tests", False) / "ollama-models"
    return Path(os.environ.get("MINIWORLD_TEST_OLLAMA_MODELS") or default)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class RealOllama:
    """`with RealOllama() as server:` starts one that has `models`. `kill` and `start` keep its port."""

    def __init__(self, models=(SMALLEST,), slots=1):
        self.models = models
        self.url = f"http://127.0.0.1:{free_port()}"
        self._environment = os.environ | {
            "OLLAMA_HOST": self.url,
            "OLLAMA_MODELS": str(models_folder()),
            "OLLAMA_NUM_PARALLEL": str(slots),
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_NOPRUNE": "1",  # Servers share the folder, and one would prune what another is writing.
        }
        self._process = None

    def start(self):
        if not program():
            raise RuntimeError(NO_PROGRAM)
        models_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                [program(), "serve"], env=self._environment, stdout=log, stderr=log
            )
            try:
                installed = self._listing(log)
                for name in set(self.models) - installed:
                    self._build(name)
            except BaseException:
                self.kill()
                raise
        return self

    def kill(self):
        """Ends the server and its runners without warning, as a crash would."""
        process, self._process = self._process, None
        if process:
            runners = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
            process.kill()
            for runner in runners:
                with contextlib.suppress(psutil.NoSuchProcess):
                    runner.kill()
            process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()

    def _listing(self, log):
        deadline = time.monotonic() + 120
        with httpx.Client(trust_env=False, timeout=120) as client:
            while self._process.poll() is None and time.monotonic() < deadline:
                with contextlib.suppress(httpx.TransportError):
                    return {entry["model"] for entry in client.get(f"{self.url}/api/tags").json()["models"]}
                time.sleep(0.05)
        log.seek(0)
        raise RuntimeError(f"Ollama did not start:\n{log.read().decode(errors='replace')[-2000:]}")

    def _build(self, name):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "weights")
            folder.mkdir()
            for file in fetch(SOURCES[name], lambda progress: None).glob("*.*"):
                shutil.copyfile(
                    file, folder / file.name
                )  # Ollama refuses the links that the hub's cache holds.
            recipe = Path(scratch, "Modelfile")
            # Tests run two servers at once, whose threads would spin waiting for each other's cores.
            threads = "PARAMETER num_thread 1\n" if name == SMALLEST else ""
            recipe.write_text(_MODELFILE.format(folder=folder) + threads)
            command = [program(), "create", name, "-q", "q8_0", "-f", recipe]
            built = subprocess.run(
                command, env=self._environment, capture_output=True, text=True, errors="replace"
            )
        if built.returncode:
            raise RuntimeError(f"Ollama could not build {name}:\n{built.stderr[-2000:]}")


if __name__ == "__main__":
    with RealOllama(sys.argv[1:] or [SMALLEST]) as ready:
        print(f"{', '.join(ready.models)} ready in {models_folder()}")
