"""Kills real Ollama servers under `miniworld run`, and shows what the agents and the user see.

python -m benchmarks.failover
"""

import argparse
import asyncio
import contextlib
import json
import os
import sys
import tempfile
import time

from tests.real_ollama import SOURCES, RealOllama

AGENTS = {"Eliza", "Moss"}


class Run:
    def __init__(self, process):
        self.process = process
        self.began = time.monotonic()
        self.failed_turns = 0

    def note(self, text):
        print(f"{time.monotonic() - self.began:6.1f} s  {text}", flush=True)

    async def next(self):
        """A turn as a dict, or a line of stderr."""
        line = (await asyncio.wait_for(self.process.stdout.readline(), 180)).decode().strip()
        if not line and self.process.stdout.at_eof():
            raise SystemExit("The run ended.")
        if not line.startswith("{"):
            self.note(f"stderr: {line}")
            return line
        turn = json.loads(line)
        self.failed_turns += not turn["ok"]
        self.note(f"{turn['actor']}: {turn['command'][:60]}")
        return turn

    async def until_all_have_thought(self):
        """Returns the seconds until the first model turn."""
        started, first, waiting = time.monotonic(), None, set(AGENTS)
        while waiting:
            turn = await self.next()
            if isinstance(turn, dict) and turn["source"] == "model":
                first = first or time.monotonic() - started
                waiting.discard(turn["actor"])
        return first


@contextlib.asynccontextmanager
async def running(model, servers):
    with tempfile.TemporaryDirectory() as folder:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "miniworld", "run", "--json", "--vault", f"{folder}/world"),
            *("--llm", "ollama", "--model", model, *(f"--host={server.url}" for server in servers)),
            env=os.environ | {"MINIWORLD_CONFIG_DIR": folder, "MINIWORLD_EMBEDDER": "off"},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        try:
            run = Run(process)
            await run.until_all_have_thought()
            yield run
        finally:
            process.kill()
            await process.wait()


async def one_server(model, server):
    async with running(model, [server]) as run:
        await asyncio.sleep(0.5)  # Into the middle of a call.
        server.kill()
        killed = time.monotonic()
        run.note("KILLED")
        while "ollama serve" not in str(await run.next()):
            pass
        shown = time.monotonic() - killed
        await asyncio.sleep(5)
        await asyncio.to_thread(server.start)
        run.note("RESTARTED")
        resumed = await run.until_all_have_thought()
    print(f"Cause shown after {shown:.1f} s; first turn {resumed:.1f} s after the restart.")
    print(f"Failed turns: {run.failed_turns}\n")


async def two_servers(model, doomed, other):
    async with running(model, [doomed, other]) as run:
        await run.until_all_have_thought()
        await asyncio.sleep(0.5)
        doomed.kill()
        run.note("KILLED ONE OF TWO")
        for _ in range(3):
            await run.until_all_have_thought()
    print(f"Every agent took three more turns. Failed turns: {run.failed_turns}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=SOURCES, default="smollm2:135m")
    model = parser.parse_args().model
    with RealOllama([model]) as one, RealOllama([model]) as other:
        asyncio.run(one_server(model, one))
        asyncio.run(two_servers(model, one, other))


if __name__ == "__main__":
    main()
