"""Live play with `parallel` above 1, against a server that holds each call until it is let go."""

import json
import re
import threading
from collections import Counter
from contextlib import asynccontextmanager

import pytest

import miniworld
from tests.fakes import FakeServer
from tests.support import write_files

AGENTS = ("Ada", "Bo", "Cy", "Di")


class HeldCalls:
    def __init__(self):
        self.changed = threading.Condition()
        #: Whose calls the server has not answered yet, and whose it may answer.
        self.held, self.let_go = [], []
        self.is_open = False
        self.asked = Counter()
        self.most = self.most_of_one = 0

    def __call__(self, body):
        name = re.match(r"You are (\w+)", body["messages"][0]["content"])[1]
        with self.changed:
            self.held.append(name)
            self.asked[name] += 1
            self.most = max(self.most, len(self.held))
            self.most_of_one = max(self.most_of_one, self.held.count(name))
            self.changed.wait_for(lambda: self.is_open or name in self.let_go)
            self.held.remove(name)
            if name in self.let_go:
                self.let_go.remove(name)
            return f"think {name} had idea{self.asked[name]}. | to be {name}"

    def answer(self, name=None):
        """Answers this agent's call, or else every call from now on."""
        with self.changed:
            self.let_go.append(name)
            self.is_open = name is None
            self.changed.notify_all()


@pytest.fixture
def crowd(tmp_path, monkeypatch):
    """Four agents who are always due, each alone so that no reply is overtaken by another's deed."""
    vault = tmp_path / "crowd"
    settings = "{menu: off, novelty: off, recall: off, dreaming: off}"
    files = {"world.md": f"---\nformat: 1\nsettings: {settings}\n---\n"}
    for name in AGENTS:
        files[f"rooms/Cell of {name}.md"] = "Bare walls."
        files[f"characters/{name}.md"] = f"---\nlocation: Cell of {name}\nthink_interval: 0.1\n---\nA monk."
    write_files(vault, files)

    def turns():
        log = vault / ".miniworld/logs/turns.jsonl"
        return [*map(json.loads, log.read_text("utf-8").splitlines())] if log.exists() else []

    @asynccontextmanager
    async def opened(parallel):
        monkeypatch.setenv("MINIWORLD_PARALLEL", str(parallel))
        calls = HeldCalls()
        with FakeServer(answer=calls, models=["8B"]) as server:
            try:
                async with miniworld.open(vault, llm="openai", host=server.url, model="8B") as world:
                    assert (await world.session().send("@speed 16")).ok
                    yield calls, turns
            finally:
                calls.answer()

    return opened


async def test_replies_that_come_back_in_another_order_go_to_their_own_agents(crowd, until):
    async with crowd(parallel=4) as (calls, turns):
        await until(lambda: len(calls.held) == 4)
        order = calls.held[::-1]
        assert sorted(order) == list(AGENTS) and not turns()
        for count, name in enumerate(order, 1):
            calls.answer(name)
            await until(lambda count=count: len(turns()) == count)
        assert [(turn["actor"], turn["command"], turn["reason"], turn["ok"]) for turn in turns()] == [
            (name, f"think {name} had idea1.", f"to be {name}", True) for name in order
        ]


async def test_a_slow_agent_gets_no_second_turn_and_holds_nobody_up(crowd, until):
    async with crowd(parallel=8) as (calls, turns):
        await until(lambda: len(calls.held) == 4)
        for count in range(1, 4):
            for name in AGENTS[1:]:
                calls.answer(name)
            await until(lambda count=count: len(turns()) == 3 * count and len(calls.held) == 4)
        assert calls.asked == {"Ada": 1, "Bo": 4, "Cy": 4, "Di": 4}
        assert calls.most_of_one == 1


async def test_no_more_calls_are_in_flight_than_parallel_allows(crowd, until):
    async with crowd(parallel=2) as (calls, turns):
        for count in range(8):
            await until(lambda count=count: len(turns()) == count and len(calls.held) == 2)
            calls.answer(calls.held[0])
        assert (calls.most, calls.most_of_one) == (2, 1)
        assert set(calls.asked) == set(AGENTS)
        assert all(turn["command"].startswith(f"think {turn['actor']} had") for turn in turns())
