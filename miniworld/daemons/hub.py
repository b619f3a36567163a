"""What the daemons of one world share, and the life cycle that they all follow."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

from miniworld.commands.engine.inputs import Outcome
from miniworld.commands.engine.registry import Registry
from miniworld.config import Config
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Request
from miniworld.world.world import World

D = TypeVar("D", bound="Daemon")
Message = dict[str, Any]
Level = Literal["ok", "busy", "warning", "error"]


class Viewer(Protocol):
    """A session, as daemons see it."""

    @property
    def character(self) -> WorldObject | None: ...
    @property
    def is_wizard(self) -> bool: ...
    def push(self, message: Message) -> None: ...


@dataclass(frozen=True, slots=True)
class Answer:
    """What a daemon made of a request. To refuse one, raise `UserError` instead."""

    text: str = ""
    data: dict[str, Any] = field(default_factory=dict)


# The viewer is None when an agent asked.
Handler = Callable[[Request, Viewer | None], Awaitable[Answer]]
# Must return only what that viewer may know, and raise `UserError` to refuse.
View = Callable[[Viewer, dict[str, Any]], Awaitable[Message]]


class Hub:
    def __init__(self, path: Path, config: Config, world: World, registry: Registry, *, live: bool) -> None:
        self.path = path
        self.config = config
        self.world = world
        self.registry = registry
        # Live, the clock runs and agents take turns by themselves. Otherwise time moves only when told to.
        self.live = live
        self.daemons: list[Daemon] = []
        self.handlers: dict[str, Handler] = {}
        self.views: dict[str, View] = {}
        # Called in order after each input that left a mark. They must be quick, and apply no input.
        self.listeners: list[Callable[[Outcome], None]] = []
        self.status: dict[str, Message] = {}
        self.status_listeners: list[Callable[[], None]] = []
        # Not from `getLogger`, so that two worlds in one process keep separate logs.
        self.log = logging.Logger("miniworld", logging.INFO)
        self.log.addHandler(logging.NullHandler())

    def get(self, kind: type[D]) -> D:
        """This world's daemon of that class."""
        return next(daemon for daemon in self.daemons if isinstance(daemon, kind))

    def report(self, part: str, text: str, level: Level = "ok", *, public: str | None = None) -> None:
        """Sets one part of the status line, or clears it with empty text.

        `text` may name servers and paths, so it is for wizards; everyone else sees `public`, if any.
        """
        entry = {"text": text, "level": level, "public": public} if text else None
        if self.status.get(part) == entry:
            return
        if entry is None:
            del self.status[part]
        else:
            self.status[part] = entry
            if level in ("warning", "error"):
                self.log.warning("%s: %s", part, text)
        for listener in self.status_listeners:
            listener()


class Daemon:
    """A service. The runtime starts them in dependency order and stops them in reverse."""

    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        hub.daemons.append(self)
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        """Must not wait for a model or an index."""

    async def stop(self) -> None:
        """Ends every task from `spawn`. Also called after a start that failed."""
        tasks = list(self._tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            name = type(self).__name__
            self.hub.log.error("A task of %s failed", name, exc_info=error)
            self.hub.report("fault", f"{name} failed ({error}); see .miniworld/logs/", "error")
