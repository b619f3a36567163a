"""A world's use of another world's models, so that a server's playthroughs share one queue and one model."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from miniworld.daemons.hub import Hub
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.models.pool import Pool
from miniworld.models.protocol import LanguageModel, Model, ModelError, Seat
from miniworld.models.usage import Usage

T = TypeVar("T")


class Borrowed(Shoggoth):
    """Its own queue and pool stay empty. The lender must outlast it."""

    def __init__(self, hub: Hub, lender: Shoggoth) -> None:
        self._lender = lender
        super().__init__(hub)
        # Each playthrough has a resident of the same id, who must not wait for the others or share a cache.
        self._prefix = f"{hub.path.name}/"
        self._measured = True

    async def start(self) -> None:
        await super().start()
        self._lender.hub.status_listeners.append(self._publish_soon)

    async def stop(self) -> None:
        if self._publish_soon in (listeners := self._lender.hub.status_listeners):
            listeners.remove(self._publish_soon)
        await super().stop()

    async def close(self) -> None:
        self._closed = True

    @property
    def pool(self) -> Pool:
        return self._lender.pool

    @property
    def usage(self) -> Usage:
        return self._lender.usage

    @property
    def mishap(self) -> ModelError | None:
        return self._lender.mishap

    @property
    def problem(self) -> ModelError | None:
        return self._lender.problem

    @property
    def waiting(self) -> int:
        return self._lender.waiting

    @property
    def running(self) -> int:
        return self._lender.running

    async def _queued(self, owner: str, work: Callable[[Seat], Awaitable[T]], **how: Any) -> T:
        return await self._lender.submit(self._prefix + owner, work, **how)

    def hurry(self, owner: str) -> None:
        self._lender.hurry(self._prefix + owner)

    def model_for(self, owner: str, preferred: str | None = None) -> Model | None:
        return self._lender.model_for(self._prefix + owner, preferred)

    async def ready(self) -> None:
        await self._lender.ready()

    async def warm_up(self) -> None:
        await self._lender.warm_up()

    async def reconnect(self, backends: Sequence[LanguageModel] = ()) -> None:
        await self._lender.reconnect(backends)

    def reconsider(self) -> None:
        self._lender.reconsider()
