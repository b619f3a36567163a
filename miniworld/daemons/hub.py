"""What the daemons of one world share, and the life cycle that they all follow."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, TypedDict, TypeVar

from miniworld.commands.engine.inputs import Outcome
from miniworld.commands.engine.registry import Registry
from miniworld.config import Config
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Request
from miniworld.world.world import World

R = TypeVar("R", bound=Request)
Message = dict[str, Any]
Level = Literal["ok", "busy", "warning", "error"]


class Viewer(Protocol):
    """A session, as daemons see it."""

    @property
    def character(self) -> WorldObject | None: ...
    @property
    def characters(self) -> set[int]:
        """Its own, and any that it steers."""

    @property
    def is_wizard(self) -> bool: ...
    def push(self, message: Message) -> None: ...
    def answering(self, actor: int) -> AbstractContextManager[None]:
        """Marks what the actor perceives meanwhile as `own`, since it will be in the reply. Await nothing."""


@dataclass(frozen=True, slots=True)
class Answer:
    """What a daemon made of a request. To refuse one, raise `UserError` instead."""

    text: str = ""
    data: dict[str, Any] = field(default_factory=dict)


class Report(TypedDict):
    """One part of the status line. `text` may name servers and paths, so only wizards see it."""

    text: str
    level: Level
    public: str | None


# The viewer is None when an agent asked.
Handler = Callable[[R, Viewer | None], Awaitable[Answer]]


class Hub:
    def __init__(self, path: Path, config: Config, world: World, registry: Registry, *, live: bool) -> None:
        self.path = path
        self.config = config
        self.world = world
        self.registry = registry
        # Live, the clock runs and agents take turns by themselves. Otherwise time moves only when told to.
        self.live = live
        self._handlers: dict[type[Request], Handler[Any]] = {}
        # Called in order after each input that left a mark. They must be quick, and apply no input.
        self.listeners: list[Callable[[Outcome], None]] = []
        self.status: dict[str, Report] = {}
        self.status_listeners: list[Callable[[], None]] = []
        # Not from `getLogger`, so that two worlds in one process keep separate logs.
        self.log = logging.Logger("miniworld", logging.INFO)
        self.log.addHandler(logging.NullHandler())

    def serve(self, kind: type[R], handler: Handler[R]) -> None:
        if self._handlers.setdefault(kind, handler) is not handler:
            raise TypeError(f"The request {kind.__name__} is served twice.")

    def require_handlers(self) -> None:
        if unserved := [kind.__name__ for kind in Request.__subclasses__() if kind not in self._handlers]:
            raise TypeError(f"Nothing serves these requests: {', '.join(unserved)}.")

    async def answer(self, request: Request, viewer: Viewer | None = None) -> Answer:
        return await self._handlers[type(request)](request, viewer)

    def report(self, part: str, text: str, level: Level = "ok", *, public: str | None = None) -> None:
        """Sets one part of the status line, or clears it with empty text."""
        entry = Report(text=text, level=level, public=public) if text else None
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
