"""Opens worlds for tests, and plays transcripts on them."""

import os
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from textwrap import dedent

from miniworld.authoring.playing import play_moves
from miniworld.authoring.walkthrough import read_moves
from miniworld.bundled import install_world
from miniworld.config import Config
from miniworld.minds.mind import Mind
from miniworld.minds.moment import Moment
from miniworld.minds.observation import observe
from miniworld.models.protocol import Model
from miniworld.runtime import Runtime

ROOT = Path(__file__).resolve().parent.parent


def copy_world(name, folder):
    install_world(name, folder)
    return folder


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
    return folder


class Stage:
    def __init__(self, runtime):
        self.runtime = runtime
        self.hub, self.world, self.path = runtime.hub, runtime.world, runtime.hub.path
        self._sessions = {}

    def session(self, name=None):
        id = self.runtime.character(name).id
        if id not in self._sessions:
            self._sessions[id] = self.runtime.seat(id)
        return self._sessions[id]

    def __getitem__(self, name):
        (obj,) = self.world.named(name)
        return obj

    async def do(self, line, by=None):
        """Runs a line that must succeed, and returns its output."""
        reply = await self.session(by).send(line)
        assert reply.ok, f"{line!r} was refused: {reply.output}"
        return reply.output

    async def refused(self, line, by=None):
        reply = await self.session(by).send(line)
        assert not reply.ok, f"{line!r} was accepted: {reply.output}"
        return reply.output

    def heard(self, name=None):
        """The texts of the events that this character's session has received since last asked."""
        return [message["text"] for message in self.session(name).drain() if message["type"] == "event"]

    async def play(self, transcript):
        """Plays the rows of a walkthrough's `play` block."""
        moves = read_moves(enumerate(transcript.splitlines(), 1))
        result = await play_moves(moves, lambda line, by: self.session(by).send(line), self.world)
        assert result.failure is None, "row {}: {}\n{}".format(*result.failure)


def moment_of(agent, *, small=False, **parts):
    """What an influence is handed, with nothing addressed to the agent and no history unless given."""
    observed = observe(agent, Mind(), 0, lambda id: True)
    moment = Moment.of(observed, Model("embedded", "", billions=0.4 if small else 27))
    return replace(moment, **{"addressed": None, "history": [], "query": "", **parts})


@asynccontextmanager
async def open_world(path, *, live=False, **settings):
    """Seeded unless told otherwise, so that a test does not pass or fail by what an agent draws."""
    async with Runtime(Path(path), Config.load({"seed": 1, **settings}), live=live) as runtime:
        yield Stage(runtime)


def cli(*args, input=None, cwd=None, timeout=300):
    """Runs `miniworld` in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "miniworld", *map(str, args)],
        input=input or "",
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )
