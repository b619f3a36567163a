"""What a served game costs: each way back beside a move, and each further guest beside the first.

python -m benchmarks.playthroughs [--guests 16]

It plays the bundled adventure with no language model, and with the embedder of your settings.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from miniworld.bundled import install_world
from miniworld.config import Config
from miniworld.gateways.admission.keys import Key
from miniworld.gateways.admission.limits import Limits
from miniworld.gateways.venue import Venue

_ROUND = ("north", "down", "search", "save", "up", "undo", "load", "restart")


def _memory() -> tuple[float, int]:
    """Give the megabytes and the number of this process and its workers."""
    processes = [me := psutil.Process(), *me.children(recursive=True)]
    return sum(each.memory_info().rss for each in processes) / 2**20, len(processes)


async def main(guests: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        install_world("adventure", game := Path(folder))
        spent: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        async with Venue(game, Config.load({"llm": "off"})) as venue:
            assert venue.playthroughs
            for number in range(1, guests + 1):
                key = Key("", 0, f"Guest {number}", "", f"guest {number}", "player")
                began = time.process_time(), time.perf_counter()
                runtime, character = await venue.playthroughs.seat(key, Limits(playthroughs=guests))
                session = runtime.seat(character)
                for line in ("", *_ROUND):
                    assert not line or (await session.send(line)).ok, line
                    now = time.process_time(), time.perf_counter()
                    spent[line or "a first arrival"].append((now[0] - began[0], now[1] - began[1]))
                    began = now
                await session.send("north")
                await runtime.librarian.recall.catch_up(runtime.librarian.holdings(runtime.character()))
                recalled = await session.send("recall the quay")
                if number in (1, guests):
                    megabytes, processes = _memory()
                    search = "words" if "words only" in recalled.output else "meaning"
                    print(f"{number} open: {megabytes:,.0f} MB in {processes} processes, recall by {search}")
        for line, times in spent.items():
            cpu, wall = (statistics.median(each) * 1000 for each in zip(*times, strict=True))
            print(f"{line:16} {cpu:5.1f} ms of processor, {wall:6.1f} ms in all")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--guests", type=int, default=Limits().playthroughs)
    asyncio.run(main(parser.parse_args().guests))
