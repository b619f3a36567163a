"""Kills a busy world again and again, and checks that no acknowledged command is lost or applied twice.

    python -m benchmarks.vault_crashes --kills 200 --seed 1

A second world that is never killed runs the same lines in memory. After each kill the vault must
equal it at some line between the last acknowledged and the last sent, in every field and memory.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from miniworld.commands.engine.inputs import LINE, apply_input
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.storage.disk.files import Folder
from miniworld.storage.markdown.memories import in_order, read_memories
from miniworld.storage.past.checkpoint import Checkpoint
from miniworld.storage.reading.check import faults_of
from miniworld.world.transaction import Input

WORLD = {
    "world.md": "---\nformat: 1\nstart: Hall\nplayer: Ada\n---\n",
    "rooms/Hall.md": "A hall.",
    "characters/Ada.md": "A builder.",
    "characters/Bo.md": "A witness.",
}


@dataclass
class Tally:
    acknowledged: int = 0
    kills_in_a_save: int = 0
    kills_while_starting: int = 0


def script(chance: random.Random, numbers: Iterator[int]) -> Iterator[str]:
    for n in numbers:
        yield from chance.choice(
            [
                [f"say Line {n}"],
                [f"note Log {n % 7} -> entry {n}"],
                [f"@dig Room {n}", f"@exit way{n} to Room {n}", f"way{n}", f"@describe here -> Text {n}"],
                [f"@rename here -> Place {n}", "@save"],
                [f"@rename #1 -> Ada {n}"],
                [f"@dig Doomed {n}", f"@exit gone{n} to Doomed {n}", "@save", f"@destroy Doomed {n}"],
                [f"@spawn Guest {n} -> A guest", f"say Welcome {n}", "@save", f"@destroy Guest {n}"],
                ["@tp Bo"],
                ["@save"],
            ]
        )


def play_and_kill(folder: Path, lines: list[str], chance: random.Random, tally: Tally) -> tuple[int, int]:
    """Returns how many lines were acknowledged, and how many sent."""
    command = [sys.executable, "-m", "miniworld", "exec", "--json", "--llm", "off", "--vault", str(folder)]
    settings = {"MINIWORLD_EMBEDDER": "off", "MINIWORLD_CONFIG_DIR": str(folder.parent / "config")}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | settings
    ) as child:
        try:
            awaited = 0 if chance.random() < 0.1 else chance.randrange(1, len(lines) - 8)
            sent = awaited + chance.randint(1, 8)
            child.stdin.write("".join(line + "\n" for line in lines[:awaited]).encode())
            child.stdin.flush()
            for _ in range(awaited):
                json.loads(child.stdout.readline())
            child.stdin.write("".join(line + "\n" for line in lines[awaited:sent]).encode())
            child.stdin.flush()
            tally.kills_while_starting += not awaited
            time.sleep(chance.uniform(0, 0.015 if awaited else 0.6))
        finally:
            child.kill()
        return awaited + child.stdout.read().count(b"\n"), sent


def survive_kills(scratch: Path, kills: int, seed: int) -> Tally:
    folder = scratch / "world"
    for path, text in WORLD.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    chance, numbers, tally = random.Random(seed), count(), Tally()
    twin, registry = read_vault(folder).world, standard_registry()
    twin.keep_recent(10**9)

    def run_on_twin(line: str) -> None:
        apply_input(twin, registry, Input(LINE, twin.clock, 0, twin.player.id, line))

    def is_as_twin(fields: dict, memories: dict) -> bool:
        same_memories = all(
            [memory.text for memory in twin.recent[id]] == texts for id, texts in memories.items()
        )
        return same_memories and fields == {id: obj.fields for id, obj in twin.objects.items()}

    for kill in range(kills):
        lines = list(islice(script(chance, numbers), 40))
        acknowledged, sent = play_and_kill(folder, lines, chance, tally)
        tally.acknowledged += acknowledged
        checkpoint = Checkpoint.read(Folder(folder))
        tally.kills_in_a_save += bool(checkpoint and checkpoint.steps)
        vault = read_vault(folder)
        errors = [str(fault) for fault in faults_of(vault.catalog, registry) if not fault.warning]
        assert not errors and not (folder / "miniworld-conflicts.md").exists(), f"kill {kill}: {errors}"
        fields = {id: obj.fields for id, obj in vault.world.objects.items()}
        memories = {}
        for id in (character.id for character in vault.world.of_type("character")):
            home = vault.diary.folder_of(id)
            paths = in_order(vault.folder.walk(home)) if home else []
            saved = [memory for path in paths for memory in read_memories(vault.folder, path).memories]
            memories[id] = [memory.text for memory in (*saved, *vault.diary.unsaved_of(id))]
        for line in lines[:acknowledged]:
            run_on_twin(line)
        in_flight = lines[acknowledged:sent]
        while not is_as_twin(fields, memories):
            assert in_flight, f"kill {kill}: the vault differs after {lines[:acknowledged]}"
            run_on_twin(in_flight.pop(0))
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        result = survive_kills(Path(scratch), arguments.kills, arguments.seed)
    print(f"{arguments.kills} kills, nothing lost or doubled, no faults: {result}")
