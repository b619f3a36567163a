"""Milliseconds from a key press to its echo on a terminal, while the embedded model and the index both work.

python -m benchmarks.tui_typing

The residents are given a backlog of memories to embed and index. The status line is read through a
second session between bursts of typing, and decides which phase each burst belongs to.
"""

import argparse
import asyncio
import os
import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from miniworld.config import Config
from miniworld.gateways.attach import join
from tests.fakes import sentence
from tests.real_terminal import Terminal
from tests.support import copy_world, write_files

# Letters that nothing else on the screen holds, so that seeing one means that it was echoed.
KEYS = "бгджзилпфцчшщыэюя"
BUSY = "model generating, index writing"


def burst(terminal, dice):
    waits = []
    for key in KEYS:
        pressed = time.perf_counter()
        terminal.type(key)
        terminal.expect(key)
        waits.append((time.perf_counter() - pressed) * 1000)
        pause = time.monotonic() + dice.uniform(0.02, 0.06)
        while (left := pause - time.monotonic()) > 0:
            terminal.read(left)
    terminal.type("\x15")
    terminal.expect("say Hello")
    return waits


async def phase(session):
    parts = (await session.view("status"))["parts"]
    people = (await session.view("surroundings"))["people"]
    generating = parts.get("model", {}).get("level") == "ok" and any(one["thinking"] for one in people)
    return BUSY if generating and "indexing" in parts["memory"]["text"] else "loading, or one at rest"


async def measure(terminal, vault, keys, patience):
    dice, waits = random.Random(0), defaultdict(list)
    async with join(vault, Config.load({"llm": "off"}), bodiless=True, live=False) as session:
        await session.send("@speed 16")
        deadline = time.monotonic() + patience
        while len(waits[BUSY]) < keys and time.monotonic() < deadline:
            before = await phase(session)
            taken = burst(terminal, dice)
            waits[before if before != BUSY else await phase(session)] += taken
    return waits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=600, help="key presses to time while both are at work")
    parser.add_argument("--patience", type=float, default=150, help="seconds after which to stop anyway")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MINIWORLD_CONFIG_DIR"] = scratch
        vault, dice = copy_world("household", Path(scratch) / "world"), random.Random(0)
        for resident in (vault / "characters").iterdir():
            diary = "".join(f"- {sentence(dice)}\n" for _ in range(8_000))
            write_files(vault, {f"memories/{resident.stem}/2026-10-01.md": diary})
        with Terminal("-m", "miniworld", "--vault", vault, "--llm", "embedded") as terminal:
            terminal.expect("say Hello")
            terminal.type("@watch all\r")
            terminal.expect("chronicle")
            waits = asyncio.run(measure(terminal, vault, arguments.keys, arguments.patience))
    for name, times in waits.items():
        if len(times) < 2:
            print(f"{name}: never seen")
            continue
        p99 = statistics.quantiles(times, n=100, method="inclusive")[-1]
        print(f"{name}: {len(times)} keys, median {statistics.median(times):.1f} ms, ", end="")
        print(f"p99 {p99:.1f} ms, worst {max(times):.1f} ms")
    print("target: p99 under 50 ms")


if __name__ == "__main__":
    main()
