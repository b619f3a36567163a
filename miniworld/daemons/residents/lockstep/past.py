"""Shows the world as it was a few turns ago, so that a half-decided turn can be worked out again."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from miniworld.commands.engine.inputs import Outcome
from miniworld.world.events import Memory
from miniworld.world.world import World


class Instant(NamedTuple):
    clock: float
    next_event: int
    next_id: int
    #: How many changes had been noted, and the newest key of each table of verdicts.
    changes: int
    verdicts: tuple[object, ...]


class Past:
    def __init__(
        self,
        world: World,
        readings: dict[Any, Any],
        saved_memories: Callable[[int, int], Awaitable[list[Memory]]],
    ) -> None:
        self._world, self._readings, self._saved_memories = world, readings, saved_memories
        #: The id, key and earlier value of each change since the first that any turn may need.
        self.undoings: list[tuple[int, str, Any]] = []
        self.forgotten = 0
        self._older: dict[int, list[Memory]] = {}

    @property
    def verdicts(self) -> list[dict[Any, Any]]:
        """The tables, oldest entry first, of what a model has judged once for everybody."""
        return [self._world.caches.setdefault("tempers", {}), self._readings]

    def note(self, outcome: Outcome) -> None:
        self.undoings += [change[:3] for change in outcome.tx.changes]

    def now(self) -> Instant:
        world, newest = self._world, tuple(next(reversed(table), None) for table in self.verdicts)
        return Instant(
            world.clock, world.next_event, world.next_id, self.forgotten + len(self.undoings), newest
        )

    def forget_before(self, changes: int) -> None:
        del self.undoings[: changes - self.forgotten]
        self.forgotten = changes

    async def fetch_memories(self, since: int) -> None:
        """Read back the memories that those from this event on have pushed out of RAM."""
        self._older.clear()
        for owner, recent in list(self._world.recent.items()):
            later = sum((memory.id or 0) >= since for memory in recent)
            if later and len(recent) == recent.maxlen:
                self._older[owner] = (await self._saved_memories(owner, len(recent) + later))[: -len(recent)]

    def viewer(self, instant: Instant, beliefs: dict[int, Any]) -> Callable[[], ExitStack]:
        """Give a way to look back. Await nothing while looking, or others would see that world too."""
        world = self._world
        recent = defaultdict(world.recent.default_factory, world.recent)
        for owner, held in world.recent.items():
            if held and (held[-1].id or 0) >= instant.next_event:
                known = (*self._older.get(owner, ()), *held)
                recent[owner] = deque((m for m in known if (m.id or 0) < instant.next_event), held.maxlen)

        def look() -> ExitStack:
            with ExitStack() as back:
                for name in ("clock", "next_event", "next_id", "recent", "caches", "is_past"):
                    back.callback(setattr, world, name, getattr(world, name))
                for id, key, before in reversed(self.undoings[instant.changes - self.forgotten :]):
                    back.callback(world.put, id, key, world.put(id, key, before))
                for table, newest in zip(self.verdicts, instant.verdicts, strict=True):
                    back.enter_context(_ending_at(table, newest))
                world.clock, world.next_event, world.next_id = instant[:3]
                world.recent, world.is_past = recent, True
                world.caches = world.caches | {"beliefs": beliefs}
                return back.pop_all()

        return look


@contextmanager
def _ending_at(table: dict[Any, Any], newest: object) -> Iterator[None]:
    whole = dict(table)
    while table and next(reversed(table)) != newest:
        table.popitem()
    try:
        yield
    finally:
        table.clear()
        table.update(whole)
