"""What a round of `vault_speed commands` costs in other checkouts, as a ratio of CPU time to the first.

python -m benchmarks.version_speed RELEASE_CHECKOUT .

The checkouts play each round at the same time on one core, so that a busy machine slows them alike.
"""

import argparse
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

COMMANDS = 2000
# Runs in each checkout, with that checkout's own `vault_speed`.
PLAYER = f"""
import asyncio, os, pathlib, sys, tempfile, time
from benchmarks.vault_speed import build, play, runtime

async def play_round(folder):
    os.environ["MINIWORLD_CONFIG_DIR"] = str(folder / "config")
    async with runtime(build(folder / "world")) as world:
        session, began = world.session(), time.process_time()
        await play(session, {COMMANDS})
        await world.vault.save()
        return time.process_time() - began

for _ in sys.stdin:
    with tempfile.TemporaryDirectory() as folder:
        print(asyncio.run(play_round(pathlib.Path(folder))), flush=True)
"""


def measure(checkouts: list[Path], rounds: int) -> list[list[float]]:
    """Give the seconds of each checkout in each round, after one round to warm up."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with ExitStack() as stack:
        command, pipes = [sys.executable, "-c", PLAYER], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        players = [
            stack.enter_context(subprocess.Popen(command, cwd=checkout, text=True, **pipes))
            for checkout in checkouts
        ]
        rows = []
        for _ in range(rounds + 1):
            for player in players:
                print(file=player.stdin, flush=True)
            rows.append([float(player.stdout.readline()) for player in players])
    return rows[1:]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=20)
    arguments = parser.parse_args()
    if arguments.rounds < 2:
        parser.error("a spread takes at least 2 rounds")
    for checkout in arguments.checkouts:
        if not (checkout / "benchmarks/vault_speed.py").is_file():
            parser.error(f"{checkout} is not a checkout of Miniworld")
    rows = measure(arguments.checkouts, arguments.rounds)
    for arm, checkout in enumerate(arguments.checkouts):
        low, middle, high = quantiles((row[arm] / row[0] for row in rows), method="inclusive")
        cost = median(row[arm] for row in rows) / COMMANDS * 1e6
        print(f"{checkout}: {cost:.0f} µs a command, ratio {middle:.3f} (quartiles {low:.3f} and {high:.3f})")
