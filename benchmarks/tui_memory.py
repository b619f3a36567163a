"""Resident memory of the whole process while the TUI's chronicle shows 100,000 events of a real world.

python -m benchmarks.tui_memory

The world is saved before each reading, since at this rate thousands of memories wait for the next save.
"""

import argparse
import asyncio
import gc
import os
import random
import sys
import tempfile
from pathlib import Path

import psutil

from miniworld.commands.engine.inputs import LINE
from miniworld.tui.app import MiniworldApp
from miniworld.tui.preferences import Preferences
from miniworld.world.fields import CHARACTER
from tests.fakes import sentence
from tests.support import copy_world, open_world

READINGS, BATCH = 10, 100


async def measure(vault, events):
    dice, readings = random.Random(0), []
    async with open_world(vault, live=True, llm="off", embedder="off") as stage:
        speakers = stage.world.of_type(CHARACTER)
        app = MiniworldApp(stage.runtime.seat(None, wizard=True), Preferences())
        async with app.run_test(size=(140, 45)) as pilot:
            for count in range(1, events + 1):
                line = f"say {sentence(dice)} {count}"
                assert stage.runtime.keeper.apply(LINE, actor=dice.choice(speakers).id, line=line).ok
                if count % BATCH == 0:
                    await pilot.pause(0.01)
                if count % (events // READINGS) == 0:
                    await pilot.pause(0.1)
                    assert f'{count}"' in app.home.story.text
                    await stage.runtime.vault.save()
                    gc.collect()
                    resident = psutil.Process().memory_info().rss / 1e6
                    readings.append((count, resident, sys.getallocatedblocks()))
    return readings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MINIWORLD_CONFIG_DIR"] = scratch
        vault = copy_world("household", Path(scratch) / "world")
        readings = asyncio.run(measure(vault, parser.parse_args().events))
    for count, megabytes, blocks in readings:
        print(f"{count:>9,} events  {megabytes:6.1f} MB  {blocks:,} live blocks")
    # By then what has a fixed size is full: the last 20,000 events, and a cache of 16,384 names.
    early, last = readings[3], readings[-1]
    growth = f"{last[1] / early[1] - 1:+.1%} resident, {last[2] / early[2] - 1:+.1%} in live blocks"
    print(f"growth after {early[0]:,} events: {growth} (target: flat)")


if __name__ == "__main__":
    main()
