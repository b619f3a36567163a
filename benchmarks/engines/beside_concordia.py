"""What does an action cost here, and in Concordia? Both play `household`'s cast on one llama-server.

    python -m venv concordia-env && concordia-env/bin/pip install gdm-concordia
    python -m benchmarks.engines.beside_concordia FOLDER --gguf MODEL --concordia concordia-env/bin/python
    python -m benchmarks.engines.beside_concordia FOLDER --gguf MODEL --turns 100

Each command plays one side, on a fresh server with one slot, and reports every side that FOLDER holds.
All figures are from the server's log and its CPU time. Ours include dreams, second tries, and the calls that
test the server.

Concordia's residents get their profile, goals, relationships and room, and its game master the premise, the
time and who is where. It is spared the things, the other rooms, the routines and its costly invention of
childhoods. `concordia_side.py` has the rest of its set-up. Both sides recall with the same embedder.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import frontmatter

from benchmarks.engines import server as llama
from miniworld.bundled import install_world
from miniworld.config import Config

COLUMNS = ("calls", "prompt", "written", "read", "cpu", "wall")


def scene_of(vault):
    def plain(text):
        return re.sub(r"\[\[|]]", "", text).strip()

    def section(note, title):
        text = note.content.partition(f"## {title}\n")[2].partition("\n## ")[0]
        return [plain(line.removeprefix("- ")) for line in text.splitlines() if line.strip()]

    world, cast, places = frontmatter.load(vault / "world.md"), {}, []
    premise = f"It is {world['clock']:%H:%M}. " + world.content.partition("\n")[0]
    for path in sorted(vault.glob("characters/*.md")):
        if (note := frontmatter.load(path)).get("mind") == "agent":
            room = plain(note["location"])
            places.append(f"{path.stem} is in {room}.")
            around = plain(frontmatter.load(vault / "rooms" / f"{room}.md").content.partition("\n")[0])
            memories = [premise, *section(note, "Profile"), *section(note, "Relationships")]
            memories.append(f"{places[-1]} {around}")
            cast[path.stem] = {"goal": " ".join(section(note, "Goals")), "memories": memories}
    return {"premise": " ".join([premise, *places]), "cast": cast}


def play_concordia(options, server, vault, note):
    from sentence_transformers import SentenceTransformer

    embedder = SentenceTransformer(Config.embedder.default)
    command = [options.concordia, "-u", "-P", Path(__file__).with_name("concordia_side.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        (options.folder / "concordia.txt").open("w") as transcript,
        subprocess.Popen(command, stderr=transcript, **pipes) as child,
    ):
        scene = scene_of(vault) | {"url": server.url, "actions": options.actions}
        print(json.dumps(scene), file=child.stdin, flush=True)
        for question in map(json.loads, child.stdout):
            vector = embedder.encode(question["embed"]).tolist() if "embed" in question else None
            if "ended" in question:
                note(question)
            print(json.dumps(vector), file=child.stdin, flush=True)
    if child.returncode:
        print(f"Concordia failed. See {transcript.name}", file=sys.stderr)


def play_ours(options, server, vault, note):
    command = [sys.executable, "-u", "-m", "miniworld", "run", "--vault", vault, "--seed", "1", "--json"]
    command += ["--llm", "openai", "--host", server.url, "--turns", str(options.turns)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        for turn in map(json.loads, run.stdout):
            note({"turn": turn} | ({"action": turn["command"]} if turn["ok"] else {}))
    if run.returncode:
        print("The run failed.", file=sys.stderr)


def play(options, side, player):
    vault = options.folder / f"{side}-world"
    install_world("household", vault)
    with (
        llama.serving(options, options.folder / f"{side}.log", slots=1, context=8192) as server,
        (options.folder / f"{side}.jsonl").open("w", encoding="utf-8") as rows,
    ):
        before, started = server.work(), time.monotonic()

        def note(row):
            work = server.work() - before
            print(
                json.dumps(row | {"work": {**work, "wall": time.monotonic() - started}}),
                file=rows,
                flush=True,
            )

        player(options, server, vault, note)


def shares(rows):
    """Yields a label, a number of actions and the work done for them."""
    while rows and "action" not in rows[-1]:
        rows.pop()
    actions = [row for row in rows if "action" in row]
    if not actions:
        return
    yield "each action", len(actions), rows[-1]["work"]
    if "turn" in rows[0]:
        yield (
            "each that called the model",
            sum(bool(row["turn"]["calls"]) for row in actions),
            rows[-1]["work"],
        )
    else:
        acting = Counter()
        for before, row in pairwise(rows):
            if row["ended"] == "actor":
                acting += Counter(row["work"]) - Counter(before["work"])
        yield "the actor's part alone", len(actions), acting


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--concordia", help="play its side, with this Python")
    parser.add_argument("--actions", type=int, default=5, help="of Concordia's")
    parser.add_argument("--turns", type=int, help="play our side for this many")
    llama.add_arguments(parser, required=False)
    options = parser.parse_args()
    if (options.concordia or options.turns) and not options.gguf:
        parser.error("Playing needs --gguf.")
    options.folder.mkdir(parents=True, exist_ok=True)
    if options.concordia:
        play(options, "concordia", play_concordia)
    if options.turns:
        play(options, "miniworld", play_ours)
    print(f"{'':40} actions", *(f"{name:>9}" for name in COLUMNS))
    for path in sorted(options.folder.glob("*.jsonl")):
        rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        for label, count, work in shares(rows):
            print(
                f"{path.stem + ', ' + label:40} {count:7}",
                *(f"{work[name] / count:9.2f}" for name in COLUMNS),
            )


if __name__ == "__main__":
    main()
