"""`miniworld run` on a crowd of agents, two to a room, and a test server. No real model is involved.

    python -m benchmarks.runs.crowd slots                    # 32 slots, replies of 0.4 to 0.6 s; twice over
    python -m benchmarks.runs.crowd speed --release DIR      # no delay, beside a checkout of a release
    python -m benchmarks.runs.crowd endurance                # no delay, 1,000 agents, 100,000 turns

The server is another process, and its replies follow from the request alone. `--model` is a size, which
decides the policy. CPU time and memory are those of `miniworld` and its workers. The first tenth is left out.
"""

import argparse
import hashlib
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.fakes import FakeServer
from tests.release.scripted_mind import ScriptedMind
from tests.support import ROOT, write_files

MIND = ScriptedMind(("Room 0", "Room 1"), ("Agent 0", "Agent 1"), ("five", "six"))


class Mark(NamedTuple):
    """How things stood after a tenth of the turns."""

    turns: int
    wall: float
    cpu: float
    own_mib: int
    all_mib: int
    #: The seconds for which slots have been busy, added up, and the calls answered.
    busy: float
    calls: int


class Run(NamedTuple):
    marks: list[Mark]
    with_a_call: float
    outrun: float
    digest: str

    def rate(self, of, per):
        first, last = self.marks[0], self.marks[-1]
        return (getattr(last, of) - getattr(first, of)) / (getattr(last, per) - getattr(first, per))

    def __str__(self):
        return (
            f"{self.rate('turns', 'wall'):.1f} turns a second, {self.rate('turns', 'cpu'):.1f} a CPU-second; "
            f"{self.with_a_call:.0%} called the model, {self.rate('calls', 'turns'):.2f} calls a turn, "
            f"{self.outrun:.1%} outrun"
        )


def serve(pipe, model, slots, delay, busy, calls):
    free = threading.Semaphore(slots)

    def answer(body):
        with free:
            seconds = random.uniform(*delay)  # Unseeded, so that replies arrive in another order each time.
            if seconds:
                time.sleep(seconds)
        with busy.get_lock():
            busy.value += seconds
            calls.value += 1
        return MIND(body)

    with FakeServer(answer=answer, models=[model]) as server:
        server.version = "0.30.0"
        pipe.send(server.url)
        pipe.recv()


@contextmanager
def server_apart(model, slots, delay):
    ours, theirs = multiprocessing.Pipe()
    busy, calls = multiprocessing.Value("d"), multiprocessing.Value("q")
    server = multiprocessing.Process(
        target=serve, args=(theirs, model, slots, delay, busy, calls), daemon=True
    )
    server.start()
    try:
        yield ours.recv(), busy, calls
    finally:
        ours.send("stop")
        server.join()


def make_world(folder, agents):
    rooms = agents // 2
    files = {"world.md": "---\nformat: 1\nstart: Room 0\n---\n"}
    for room in range(rooms):
        exits = f"east: Room {(room + 1) % rooms}, west: Room {(room - 1) % rooms}"
        files[f"rooms/Room {room}.md"] = f"---\nexits: {{{exits}}}\n---\nA bare room with one window.\n"
    for agent in range(agents):
        files[f"characters/Agent {agent}.md"] = f"---\nlocation: Room {agent // 2}\n---\nYou like maps.\n"
    return write_files(folder, files)


def usage(process):
    cpu = size = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            cpu, size = cpu + sum(each.cpu_times()[:2]), size + each.memory_info().rss
    return cpu, process.memory_info().rss // 2**20, size // 2**20


def play(arguments, parallel, delay=(0, 0), source=ROOT, on_mark=lambda marks: None):
    marks, digest, called, outrun = [], hashlib.sha256(), 0, 0
    with (
        tempfile.TemporaryDirectory() as folder,
        server_apart(arguments.model, 32, delay) as (url, busy, calls),
    ):
        vault = make_world(Path(folder, "world"), arguments.agents)
        settings = {"PARALLEL": str(parallel), "EMBEDDER": arguments.embedder, "CONFIG_DIR": folder}
        env = os.environ | {f"MINIWORLD_{name}": value for name, value in settings.items()}
        flags = ["--llm", arguments.llm, "--host", url, "--model", arguments.model, "--seed", "1", "--json"]
        # It runs on a little, since the last turns of a run no longer fill the server.
        turns = ["--turns", str(arguments.turns + 2 * parallel)]
        command = [sys.executable, "-m", "miniworld", "run", "--vault", vault, *flags, *turns]
        with psutil.Popen(
            command, cwd=source, env=env | {"PYTHONPATH": str(source)}, stdout=subprocess.PIPE
        ) as run:
            for count, line in enumerate(run.stdout, 1):
                turn = json.loads(line)
                digest.update(json.dumps(turn | {"seconds": 0}).encode())
                called, outrun = called + bool(turn["calls"]), outrun + ("moved on" in turn.get("error", ""))
                if count % (arguments.turns // 10) == 0 and len(marks) < 10:
                    marks.append(Mark(count, time.monotonic(), *usage(run), busy.value, calls.value))
                    on_mark(marks)
        assert run.returncode == 0 and len(marks) == 10, "The run ended early."
    return Run(marks, called / count, outrun / count, digest.hexdigest()[:12])


def slots(arguments):
    runs = []
    for _ in range(2):
        runs.append(run := play(arguments, 32, (0.4, 0.6)))
        print(f"{run.rate('busy', 'wall') / 32:.0%} of 32 slots busy; {run}; story {run.digest}", flush=True)
    print("The two runs", "match." if runs[0].digest == runs[1].digest else "DIFFER.")


def speed(arguments):
    before = arguments.release and play(arguments, 32, source=arguments.release.resolve())
    if before:
        print(f"Release: {before}", flush=True)
    for parallel in (32, 1):
        run = play(arguments, parallel)
        print(f"parallel {parallel}: {run}", flush=True)
        if before:
            wall, cpu = (run.rate("turns", per) / before.rate("turns", per) for per in ("wall", "cpu"))
            print(f"  {wall:.1f} times the release by the wall clock, and {cpu:.1f} times by CPU time")


def endurance(arguments):
    def show(marks):
        for before, mark in list(pairwise(marks))[-1:]:
            print(
                f"Tenth {len(marks)}: {mark.cpu - before.cpu:.1f} CPU-s, {mark.wall - before.wall:.0f} s, "
                f"{mark.calls - before.calls:,} calls; {mark.own_mib} MiB, {mark.all_mib} MiB with workers",
                flush=True,
            )

    run = play(arguments, 32, on_mark=show)
    cpu = [mark.cpu for mark in run.marks]
    print(
        f"{run}\nThe last tenth took {(cpu[9] - cpu[8]) / (cpu[1] - cpu[0]):.2f} times the second's CPU time"
    )


def main():
    measures = {
        "slots": (slots, 64, 2000),
        "speed": (speed, 64, 3000),
        "endurance": (endurance, 1000, 100_000),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--agents", type=int)
    parser.add_argument("--turns", type=int)
    parser.add_argument("--model", default="360M")
    parser.add_argument("--llm", default="ollama", choices=("ollama", "openai"))
    parser.add_argument("--embedder", default="off", help="by default recall is by words alone")
    parser.add_argument("--release", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    measure, agents, turns = measures[arguments.measure]
    arguments.agents, arguments.turns = arguments.agents or agents, arguments.turns or turns
    measure(arguments)


if __name__ == "__main__":
    main()
