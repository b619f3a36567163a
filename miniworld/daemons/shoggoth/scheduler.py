"""Gives waiting jobs a model, and sees that every job ends. It knows nothing of worlds."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from miniworld.config import Config
from miniworld.daemons.shoggoth.queue import Job, JobQueue
from miniworld.daemons.shoggoth.seat import JobSeat, Relay, Shared
from miniworld.models.embedded.backend import DEFAULT_CACHE_BYTES, EmbeddedModel
from miniworld.models.pool import Pool
from miniworld.models.protocol import LanguageModel, Model, ModelError, Priority, Seat
from miniworld.models.stations import Station
from miniworld.models.usage import Usage

T = TypeVar("T")

#: With this many jobs held up by busy servers, an idle server's time is worth more than a cached prompt.
_MOST_HELD_UP = 4


class Scheduler:
    """Nothing loads, and no server is contacted, until a job comes or someone waits for a model."""

    def __init__(
        self,
        config: Config,
        on_change: Callable[[], None] = lambda: None,
        backends: Sequence[LanguageModel] = (),
    ) -> None:
        self.config = config
        self._on_change = on_change
        self._shared = Shared(config, Pool(config, self._changed, backends), Usage(config), self._move)
        self._queue = JobQueue()
        self._running: dict[str, Job] = {}
        self._homes: dict[str, Station] = {}
        self._news = asyncio.Event()
        self._awaited = 0
        self._closed = False
        self.cache_budget = DEFAULT_CACHE_BYTES
        self.next_seed, self.calls_by_owner = self._shared.next_seed, self._shared.calls_by_owner

    def pass_calls_through(self, relay: Relay) -> None:
        self._shared.relay = relay

    @property
    def pool(self) -> Pool:
        return self._shared.pool

    @property
    def usage(self) -> Usage:
        return self._shared.usage

    @property
    def mishap(self) -> ModelError | None:
        return self._shared.mishap

    @property
    def problem(self) -> ModelError | None:
        """Why no job can run."""
        if self._closed:
            return ModelError("The world is closing.", fault="server")
        return self.pool.problem or self.usage.problem

    @property
    def waiting(self) -> int:
        return len(self._queue)

    @property
    def running(self) -> int:
        return len(self._running)

    async def submit(
        self,
        owner: str,
        work: Callable[[Seat], Awaitable[T]],
        *,
        priority: Priority = Priority.TURN,
        model: str | None = None,
        one_off: bool = False,
    ) -> T:
        """Runs `work` once a model is free, and returns its result or raises `ModelError`."""
        self._start()
        while True:
            granted, is_idle = asyncio.get_running_loop().create_future(), priority == Priority.IDLE
            job = Job(owner, priority, granted, yields=is_idle, one_off=one_off or is_idle)
            self._queue.add(job)
            try:
                self._dispatch()
                await job.granted
                job.task = task = asyncio.create_task(self._perform(job, work, model), name=f"job of {owner}")
                self._dispatch()
                return await task
            except asyncio.CancelledError:
                caller = asyncio.current_task()
                if not job.displaced or (caller and caller.cancelling()):
                    raise
            finally:
                self._release(job)

    def hurry(self, owner: str) -> None:
        """A person now waits for this owner's turn, whether that is in line or in a batch."""
        job = self._running.get(owner)
        if job and job.priority == Priority.TURN and (embedded := self.pool.embedded):
            job.priority = Priority.PERSON
            embedded.hurry(owner)
        self._queue.hurry(owner)
        self._dispatch()

    async def ready(self) -> None:
        """Waits until a job could run, however long that takes."""
        self._start()
        while self.problem or not self.pool.working:
            await self._next_news()

    async def warm_up(self) -> None:
        """Waits for a model to load, and raises `ModelError` if there is none."""
        self._start()
        while self.problem or not self.pool.working:
            if problem := self.problem:
                raise problem.again()
            await self._next_news()

    def model_for(self, owner: str, preferred: str | None = None) -> Model | None:
        for station in sorted(self.pool.working, key=lambda each: each is not self._homes.get(owner)):
            if model := station.prepared(station.model(preferred)) or station.prepared(station.model()):
                return replace(model, keeps_prompts=station.backend.keeps_prompt(model.name, owner))
        return None

    async def reconnect(self, backends: Sequence[LanguageModel] = ()) -> None:
        """Starts afresh from the settings, or on `backends`. Running jobs begin again."""
        old, self._shared.pool = self.pool, Pool(self.config, self._changed, backends)
        self._shared.mishap = None
        self._homes.clear()
        await self._displace_all()
        await old.close()
        if old.started or self._queue.all() or self._awaited:
            self._start()
        self._changed()

    def reconsider(self) -> None:
        """Takes up a change of caps or of `parallel`."""
        self._changed()

    async def close(self) -> None:
        self._closed = True
        self._dispatch()
        await self._displace_all()
        await self.pool.close()

    def _start(self) -> None:
        if not self._closed:
            self.pool.start()

    async def _next_news(self) -> None:
        self._awaited += 1
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self.usage.seconds_until_relief if self.usage.problem else None):
                    await self._news.wait()
        finally:
            self._awaited -= 1

    async def _displace_all(self) -> None:
        tasks = [job.task for job in self._running.values() if job.task]
        for job in self._running.values():
            _displace(job)
        if tasks:
            await asyncio.wait(tasks)

    async def _perform(self, job: Job, work: Callable[[Seat], Awaitable[T]], preferred: str | None) -> T:
        if embedded := self.pool.embedded:
            embedded.cache_budget = self.cache_budget
        try:
            async with asyncio.timeout(None) as deadline:
                seat = JobSeat(self._shared, job, preferred, deadline)
                await seat.settle()
                return await work(seat)
        except TimeoutError:
            if deadline.expired():
                raise ModelError("A job was stuck between calls, and was ended.") from None
            raise

    def _changed(self) -> None:
        self._news.set()
        self._news = asyncio.Event()
        self._dispatch()

    def _dispatch(self) -> None:
        if problem := self.problem:
            for job in self._queue.all():
                self._queue.remove(job)
                if not job.granted.done():
                    job.granted.set_exception(problem.again())
        while match := self._match():
            job, station = match
            self._queue.take(job)
            self._running[job.owner] = job
            self._move(job, station)
            job.granted.set_result(station)
        if self._queue.people_waiting:
            self._make_way()
        self._on_change()

    def _make_way(self) -> None:
        idle = [job for job in self._running.values() if job.yields and job.task]
        if idle and not any(job.displaced for job in idle):
            _displace(idle[0])

    def _match(self) -> tuple[Job, Station] | None:
        """The next job that can start, and where. An owner stays where its prompt is cached."""
        free = [station for station in self.pool.working if station.busy < self._places(station)]
        if not free:
            return self._match_beyond_places()
        emptiest = min(free, key=lambda station: (station.owners, station.busy))
        held_up: list[Job] = []
        for job in self._queue:
            if job.owner in self._running or job.granted.done():
                continue
            home = self._homes.get(job.owner)
            if home is None or not home.up or home.owners > emptiest.owners + 1:
                return job, emptiest
            if home in free:
                return job, home
            held_up.append(job)
            if job.priority == Priority.PERSON or len(held_up) >= _MOST_HELD_UP:
                return job, emptiest
        return None

    def _match_beyond_places(self) -> tuple[Job, Station] | None:
        """The embedded model can set its batch aside, so it keeps one more place for a person."""
        for station in self.pool.working:
            if station.backend is self.pool.embedded and station.busy == self._places(station):
                job = next((job for job in self._queue if job.owner not in self._running), None)
                if job and job.priority == Priority.PERSON and not job.granted.done():
                    return job, station
        return None

    def _places(self, station: Station) -> int:
        backend, wanted = station.backend, self.config.parallel
        return min(wanted, backend.most_together) if isinstance(backend, EmbeddedModel) else wanted

    def _move(self, job: Job, station: Station) -> None:
        if job.station:
            job.station.busy -= 1
        job.station = station
        station.busy += 1
        if home := self._homes.get(job.owner):
            home.owners -= 1
        self._homes[job.owner] = station
        station.owners += 1

    def _release(self, job: Job) -> None:
        self._queue.remove(job)
        if job.station:
            job.station.busy -= 1
            del self._running[job.owner]
        self._dispatch()


def _displace(job: Job) -> None:
    if job.task:
        job.displaced = True
        job.task.cancel()
