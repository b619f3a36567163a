"""A thousand live agents against a zero-delay test server. No real model is involved.

    python -m benchmarks.minds_crowd [--agents 1000] [--seconds 90] [--interval 12]

A person types `look` twenty times a second. Its time is counted from when it was due, so any stall of the
event loop is in it. What is kept for each agent takes hundreds of turns to reach its limits; to see memory
level off, give a few agents a short interval.
"""

import argparse
import asyncio
import gc
import multiprocessing
import statistics
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import psutil

from miniworld.latency import settle_in
from tests.fakes import FakeServer
from tests.support import open_world, write_files

PER_ROOM = 5


def serve(pipe):
    with FakeServer() as server:
        pipe.send(server.url)
        pipe.recv()


def make_world(folder, agents, interval):
    rooms = max(agents // PER_ROOM, 2)
    files = {"world.md": "---\nformat: 1\nstart: Room 0\nsettings: {prompt_form: script}\n---\n"}
    for room in range(rooms):
        exits = f"east: Room {(room + 1) % rooms}, west: Room {(room - 1) % rooms}"
        files[f"rooms/Room {room}.md"] = f"---\nexits: {{{exits}}}\n---\nA bare room with one window.\n"
    for agent in range(agents):
        facts = f"location: Room {agent % rooms}\nthink_interval: {interval}"
        files[f"characters/Agent {agent}.md"] = f"---\n{facts}\n---\nYou like maps.\n"
    return write_files(folder, files)


async def measure(folder, url, arguments):
    turns, waits, sizes = defaultdict(list), [], []
    settings = {"llm": "ollama", "host": url, "embedder": arguments.embedder}
    async with open_world(folder, live=True, **settings) as stage:
        stage.runtime.residents.observers.append(
            lambda record: turns[record.actor_id].append(time.monotonic())
        )
        gc.collect()
        settle_in()  # As `serve` and the TUI do, once the world is loaded.
        await stage.runtime.shoggoth.warm_up()
        session, started = stage.session(), time.monotonic()
        for look in range(20 * arguments.seconds):
            due = started + look / 20
            await asyncio.sleep(due - time.monotonic())
            assert (await session.send("look")).ok
            waits.append(time.monotonic() - due)
            session.drain()
            if look % (2 * arguments.seconds) == 0:
                sizes.append(psutil.Process().memory_info().rss // 2**20)
        ended = time.monotonic()
    counts = sorted(map(len, turns.values()))
    gaps = [
        after - before for times in turns.values() for before, after in pairwise([started, *times, ended])
    ]
    print(f"Zero-delay test server: {sum(counts):,} turns in {ended - started:.0f} s")
    print(f"{len(turns)} of {arguments.agents} agents took turns, each {counts[0]} to {counts[-1]} of them")
    print(f"Longest time without a turn, resting included: {max(gaps):.0f} s")
    centiles = [1000 * seconds for seconds in statistics.quantiles(waits, n=100)]
    print(f"look: p50 {centiles[49]:.1f} ms, p99 {centiles[98]:.1f} ms, most {1000 * max(waits):.0f} ms")
    print("Resident MiB at each tenth of the run:", *sizes)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--agents", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=90)
    parser.add_argument("--interval", type=float, default=12, help="seconds between an agent's turns")
    parser.add_argument("--embedder", default="off", help="by default recall is by words alone")
    arguments = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(theirs,), daemon=True)
    server.start()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(
            measure(make_world(Path(folder), arguments.agents, arguments.interval), ours.recv(), arguments)
        )
    ours.send("stop")
    server.join()


if __name__ == "__main__":
    main()
