"""The daemon through which a world's jobs reach a language model."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from miniworld.commands import requests
from miniworld.commands.building.edits import REWIND
from miniworld.commands.engine.inputs import Outcome
from miniworld.config import Config, show
from miniworld.daemons.hub import Answer, Daemon, Hub, Viewer
from miniworld.daemons.ram_limits import measure
from miniworld.daemons.shoggoth import reports
from miniworld.daemons.shoggoth.scheduler import Scheduler
from miniworld.errors import UserError
from miniworld.models import choice
from miniworld.models.embedded import larger
from miniworld.models.embedded.backend import EmbeddedModel, embedded_name
from miniworld.models.pool import survey
from miniworld.models.protocol import ModelError, Priority, Seat
from miniworld.models.stations import Station

__all__ = ["Priority", "Seat", "Shoggoth"]

T = TypeVar("T")

#: A change to one of these needs new connections, or the model loaded again.
_RECONNECTING = (
    "llm",
    "model",
    "host",
    "fallback_model",
    "embedded_model",
    "device",
    "context_tokens",
    "think",
    "think_tokens",
    "reasoning_effort",
)
_SETTINGS = (
    *_RECONNECTING,
    *("seed", "temperature", "timeout", "parallel", "calls_per_hour", "tokens_per_hour", "quiet_after"),
    "keep_alive",
)
#: The queue changes far more often than anyone can read.
_STATUS_SECONDS = 0.1


class Shoggoth(Scheduler, Daemon):
    def __init__(self, hub: Hub) -> None:
        Daemon.__init__(self, hub)
        Scheduler.__init__(self, hub.config, self._publish_soon)
        self._publishing: asyncio.TimerHandle | None = None
        self._configuring = asyncio.Lock()
        self._published_problem = ""
        self._measured = False
        self._rewinds = 0
        #: Gives the lines of `@llm-status` on how the world uses these stations.
        self.describe_use: Callable[[list[Station]], list[str]] = lambda stations: []

    async def start(self) -> None:
        self.hub.serve(requests.ModelStatus, self._status)
        self.hub.serve(requests.ConfigureModel, self._configure)
        self.hub.listeners.append(self._notice)
        self._publish()

    def _notice(self, outcome: Outcome) -> None:
        self._rewinds += outcome.tx.input.kind == REWIND

    async def submit(self, owner: str, work: Callable[[Seat], Awaitable[T]], **how: Any) -> T:
        """A result is dropped if a game has gone back meanwhile: no dream may tell of what was undone."""
        rewinds = self._rewinds
        result = await self._queued(owner, work, **how)
        if self._rewinds != rewinds:
            raise ModelError("The game went back before the model had answered.", fault="request")
        return result

    async def _queued(self, owner: str, work: Callable[[Seat], Awaitable[T]], **how: Any) -> T:
        return await super().submit(owner, work, **how)

    async def stop(self) -> None:
        await self.close()
        if self._publishing:
            self._publishing.cancel()
        await super().stop()

    @property
    def cache_bytes(self) -> int:
        return self.pool.embedded.cache_bytes if self.pool.embedded else 0

    def set_cache_budget(self, size: int) -> None:
        """Bounds the embedded model's prompt caches, from its next call."""
        self.cache_budget = size

    def _publish_soon(self) -> None:
        if self._closed:
            return
        if str(self.problem or "") != self._published_problem:
            self._publish()
        elif self._publishing is None:
            self._publishing = asyncio.get_running_loop().call_later(_STATUS_SECONDS, self._publish)

    def _publish(self) -> None:
        if self._publishing:
            self._publishing.cancel()
        self._publishing = None
        self._published_problem = str(self.problem or "")
        text, level, public = reports.status_line(self)
        self.hub.report("model", text, level, public=public)
        queue = f"queue {self.waiting + self.running}" if self.pool.working else ""
        self.hub.report("queue", queue, "busy" if self.running else "ok", public=queue)
        embedded = self.pool.embedded
        if (
            embedded
            and self.hub.live
            and not self._measured
            and len(embedded.timed) >= larger.REPLIES_MEASURED
        ):
            self._measured = True
            self.spawn(self._offer_once(embedded))

    async def _offer_once(self, embedded: EmbeddedModel) -> None:
        """Keep the speed, and mention a larger model only in the session that first measured it."""
        saved, speed = await asyncio.to_thread(larger.saved_speed), embedded.speed
        if speed and not (saved and saved.running_on == speed.running_on):
            await asyncio.to_thread(larger.save_speed, speed)
            if await self.larger_model(self.pool.stations):
                self.hub.report("offer", "A larger model would run well here: @llm-status")

    async def larger_model(self, stations: list[Station]) -> larger.Offer | None:
        if not any(station.backend.kind == "embedded" for station in stations):
            return None
        speed = await asyncio.to_thread(larger.saved_speed)
        return larger.offer(self.config, embedded_name(self.config), speed, measure().total)

    async def stations(self) -> list[Station]:
        """Those in use or, before the first job, those that would be. Nothing is loaded for this."""
        return [*self.pool.stations, *self.pool.passed_over] or await survey(self.config)

    async def _status(self, request: requests.ModelStatus, viewer: Viewer | None) -> Answer:
        if viewer is None:
            raise UserError("Only people can see the model's status.")
        stations = await self.stations()
        lines = [reports.full_status(self, stations), *self.describe_use(stations)]
        if offer := await self.larger_model(stations):
            lines.append(f"{offer.text} To take it: `@llm-config embedded_model {larger.LARGER}`")
        self.hub.report("offer", "")
        return Answer("\n".join(lines))

    async def _configure(self, request: requests.ConfigureModel, viewer: Viewer | None) -> Answer:
        if viewer is None or not viewer.is_wizard:
            raise UserError("Settings change only when a wizard types the command.")
        if not request.setting:
            return Answer(f"{self.config.table(_SETTINGS)}\nChange one: @llm-config <setting> <value>")
        name, value = Config.setting(request.setting).name, request.value
        if not value:
            return Answer(f"{self.config.table([name])}\n{Config.setting(name).help}")
        if name not in _SETTINGS:
            raise UserError(
                f"{name} is read when the world opens. Set it in a shell: miniworld config {name} ..."
            )
        async with self._configuring:
            before = self.config.get(name)
            lines = [await asyncio.to_thread(self.config.change, name, value)]
            self.hub.report("offer", "")
            if name == "model":
                lines += self._lacking(show(self.config.model))
            if name in _RECONNECTING and (self.config.get(name) != before or self.problem):
                await self.reconnect()
            self.reconsider()
            self._publish()
        return Answer("\n".join(lines))

    def _lacking(self, name: str) -> list[str]:
        if name and self.pool.embedded and self.config.llm == "auto":
            return ["That names a server's model. For the embedded one: @llm-config embedded_model <name>"]
        return [
            str(choice.missing("ollama", station.backend.label, name))
            for station in self.pool.working
            if name and station.backend.kind == "ollama" and not choice.find(name, station.installed)
        ]
