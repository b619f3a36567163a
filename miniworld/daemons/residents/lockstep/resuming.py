"""Keeps what a seeded run depends on besides the world, so that it goes on as if it had never stopped."""

from __future__ import annotations

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from miniworld.daemons.hub import Hub
from miniworld.daemons.residents.lockstep.driver import Progress
from miniworld.daemons.residents.lockstep.freezing import freeze, thaw
from miniworld.daemons.residents.schedule import Bookings
from miniworld.errors import UserError
from miniworld.minds.mind import Mind
from miniworld.storage.disk import records
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder
from miniworld.storage.past import lines
from miniworld.storage.past.shapes import MALFORMED
from miniworld.world.beliefs.recollection import Summed

RUN_FILE = f"{PRIVATE}/run.json"


@dataclass
class RunState:
    #: How far the world had got.
    clock: float
    next_event: int
    #: What the dice are drawn from, and the calls' seeds.
    opened_at: int
    lines_applied: int
    calls_by_owner: Counter[str]
    minds: dict[int, Mind]
    beliefs: dict[int, Summed]
    bookings: Bookings
    slept_at: dict[int, int]
    sought: dict[int, str]
    verdicts: list[dict[Any, Any]]
    #: The turns in flight, and what has changed since they began.
    progress: Progress
    undoings: list[tuple[int, str, Any]]
    forgotten: int


class RunFile:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._folder = hub, Folder(hub.path)
        self._may_exist = True

    def read(self) -> RunState | None:
        """Give None if there is none, or the world has been put back to before it."""
        world = self._hub.world
        try:
            if (raw := records.whole(self._folder, RUN_FILE)) is None:
                return None
            if lines.is_altered(raw):
                raise ValueError("It has been altered.")
            state = thaw(json.loads(raw), world)
            if not isinstance(state, RunState):
                raise TypeError("It holds something else.")
            return state if state.clock <= world.clock and state.next_event <= world.next_event else None
        except (*MALFORMED, UserError) as error:
            self._warn(f"{RUN_FILE} is damaged or from another version, so minds start afresh", error)
            return None

    def write(self, state: RunState) -> None:
        try:
            data = json.dumps(freeze(state), separators=(",", ":")).encode()
            self._folder.write(RUN_FILE, lines.sealed(data)[0])
        except (OSError, Unreadable, TypeError) as error:
            self._warn(f"{RUN_FILE} was not written, so the next run will not go on exactly", error)

    def outdate(self) -> None:
        """Call it once a turn is taken. After a crash, fresh minds are better than those of long ago."""
        if self._may_exist:
            self._may_exist = False
            with suppress(OSError, Unreadable):
                self._folder.remove(RUN_FILE)

    def _warn(self, problem: str, error: Exception) -> None:
        self._hub.report("run", f"{problem} ({str(error).rstrip('.')}).", "warning")
