"""A world in RAM on which lines are tried by the real engine, and which can go back to any earlier state."""

from __future__ import annotations

import time
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

from miniworld.commands import requests
from miniworld.commands.engine.inputs import LINE, Outcome
from miniworld.config import Config
from miniworld.daemons.hub import Hub
from miniworld.daemons.world_keeper.daemon import WorldKeeper, standard_registry
from miniworld.rules.wiring.beginning import BEGIN, awaits_opening
from miniworld.sessions.session import DEFAULT_STEP
from miniworld.world.components.rules import Contestant
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Change, Transaction
from miniworld.world.world import World


class OutOfTime(Exception):
    pass


class Counters(NamedTuple):
    clock: float
    next_id: int
    next_event: int


@dataclass(frozen=True, eq=False, slots=True)
class State:
    """The world after a line, kept as what that line changed."""

    parent: State | None
    line: str
    changes: list[Change]
    counters: Counters
    depth: int = 0
    room: int | None = None
    ending: str = ""
    #: Whether the line threw dice.
    rolled: bool = False

    def history(self) -> list[State]:
        states, state = [], self
        while state.parent:
            states.append(state)
            state = state.parent
        return states[::-1]


def _has_rolled(tx: Transaction) -> bool:
    """A generator's state ends with its position, which is the same for all that were only seeded."""
    return "random" in vars(tx) and tx.random.getstate()[1][-1] != Random(0).getstate()[1][-1]


class Sandbox(WorldKeeper):
    """It counts lines and moves the clock as a session does, so that a walkthrough gets the same dice."""

    def __init__(self, world: World, player: WorldObject, seed: int) -> None:
        super().__init__(Hub(Path(), Config().but(seed=seed), world, standard_registry(), live=False))
        self.world, self.player, self.registry = world, player, self.hub.registry
        self.journal = self._note
        #: By `time.process_time`.
        self.deadline = 0.0
        self.tried = 0
        self._changes: list[Change] = []
        self._rolled = False
        self.beginning = self.state = State(None, "", [], self._counters())

    async def start(self) -> None:
        await super().start()
        self.beginning = self.state = State(None, "", [], self._counters())

    def _counters(self) -> Counters:
        return Counters(self.world.clock, self.world.next_id, self.world.next_event)

    def _note(self, outcome: Outcome) -> None:
        # Memories cannot be taken back, and no rule reads them.
        outcome.tx.memories.clear()
        self._changes += outcome.tx.changes
        self._rolled |= _has_rolled(outcome.tx)

    def go_to(self, target: State) -> None:
        here, there, forwards = self.state, target, []
        while here is not there:
            if here.depth >= there.depth and here.parent:
                self._take_back(here.changes)
                here = here.parent
            elif there.parent:
                forwards.append(there)
                there = there.parent
        for state in reversed(forwards):
            for change in state.changes:
                self.world.put(change.id, change.key, change.after)
        self.world.clock, self.world.next_id, self.world.next_event = target.counters
        self.state, self.lines_applied = target, target.depth

    def _take_back(self, changes: list[Change]) -> None:
        for change in reversed(changes):
            self.world.put(change.id, change.key, change.before)

    def require_time(self) -> None:
        if time.process_time() > self.deadline:
            raise OutOfTime

    def after(self, before: State, line: str) -> State | None:
        """Give the state that the line leads to, and be in it. Give None if the line is refused."""
        self.require_time()
        self.go_to(before)
        self.tried += 1
        player, self._changes, self._rolled = self.player, [], False
        self.clock.advance(self.world.setting("step", DEFAULT_STEP))
        if awaits_opening(player):
            self.apply(BEGIN, actor=player.id)
        outcome = self.apply(LINE, actor=player.id, line=line)
        for request in outcome.tx.requests:
            if isinstance(request, requests.PassTime):
                self.sit_out(request.seconds, player)
        if not (outcome.ok and player.room):
            self._take_back(self._changes)
            self.go_to(before)
            return None
        where, ending = player.room.id, Contestant(player).ending
        self.state = State(
            before, line, self._changes, self._counters(), before.depth + 1, where, ending, self._rolled
        )
        return self.state
