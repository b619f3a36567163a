"""What an agent's turn costs with 100 and with 1,000 verbs in reach, on an instant scripted server.

    python -m benchmarks.rules_verbs [CHECKOUT]

With the folder of another checkout, the first shape is also run on that, as a baseline.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.fakes import FakeServer
from tests.support import ROOT, write_files

TURNS = 7
ROOM = {
    "world.md": "---\nformat: 1\nstart: Hall\nplayer: Pat\nsettings: {recall: off, prompt_form: chat}\n---\n",
    "rooms/Hall.md": "A hall.",
    "characters/Pat.md": "A visitor.",
    "characters/Ada.md": "---\nlocation: Hall\n---\nYou tinker.",
}


def item(phrases):
    rules = "".join(f'- When someone types "{phrase}"\n  - Add 1 to it.uses\n' for phrase in phrases)
    return f"---\nlocation: Hall\nfixed: true\n---\nBrass.\n\n## Rules\n{rules}"


SHAPES = {
    "a verb to each thing": lambda n: {f"items/Lever {k}.md": item([f"pull{k} it"]) for k in range(n)},
    "one verb on every thing": lambda n: {f"items/Lever {k}.md": item(["pull it"]) for k in range(n)},
    "ten verbs to each thing": lambda n: {
        f"items/Lever {k}.md": item(f"pull{k}x{j} it" for j in range(10)) for k in range(n // 10)
    },
    "verbs with a blank": lambda n: {
        f"items/Lever {k}.md": item([f"prod{k} something with it"]) for k in range(n)
    },
}


def seconds(checkout, files, turns=TURNS):
    with tempfile.TemporaryDirectory() as folder, FakeServer() as server:
        vault = write_files(Path(folder, "world"), ROOM | files)
        flags = ["--vault", vault, "--llm", "ollama", "--host", server.url, "--seed", "1", "--json"]
        own = {"PYTHONPATH": str(checkout), "MINIWORLD_CONFIG_DIR": folder, "MINIWORLD_EMBEDDER": "off"}
        command = [sys.executable, "-m", "miniworld", "run", "--turns", str(turns), *flags]
        done = subprocess.run(command, env=os.environ | own, cwd=folder, capture_output=True, check=True)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert all(record["ok"] or not record["command"] for record in records), records
    return statistics.median(record["seconds"] for record in records[1:])


def main(baseline=None):
    for number, (name, shape) in enumerate(SHAPES.items()):
        few, many = seconds(ROOT, shape(100)), seconds(ROOT, shape(1000))
        print(f"{name:26}{few:7.3f} s at 100 {many:7.3f} s at 1,000 {many / few:5.1f}x", flush=True)
        if baseline and not number:
            before = seconds(Path(baseline).resolve(), shape(1000), 4)
            print(f"{'  the other checkout':42}{before:7.3f} s at 1,000; ours is {many / before:.3f} of it")


if __name__ == "__main__":
    main(*sys.argv[1:])
