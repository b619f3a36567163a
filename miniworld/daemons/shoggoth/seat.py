"""A running job's hold on a model: seeds, time limits, retries and failover."""

from __future__ import annotations

import asyncio
import time
import zlib
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from miniworld.config import Config
from miniworld.daemons.shoggoth.queue import Job
from miniworld.models.pool import Pool
from miniworld.models.protocol import Completion, Model, ModelCall, ModelError, OnText, Priority
from miniworld.models.rewording import as_plain_text
from miniworld.models.stations import Station
from miniworld.models.usage import Usage

#: Seconds that a job may spend between calls, recall included, before it counts as stuck.
STUCK_SECONDS = 300.0
#: A server gets one second chance for each call, after this pause. A timeout gets none.
_RETRY_PAUSES = {"server": 0.1, "busy": 1.0}
_MOST_ATTEMPTS = 6
#: A call sits out a `Retry-After` up to this long. A longer one has agents rest until it is over.
_LONGEST_WAIT = 60.0

#: Is given each request and the way to send it, and may answer from a record instead.
Relay = Callable[[ModelCall, Callable[[], Awaitable[Completion]]], Awaitable[Completion]]


@dataclass
class Shared:
    """What all seats have in common."""

    config: Config
    pool: Pool
    usage: Usage
    #: Moves a running job to another station.
    move: Callable[[Job, Station], None]
    calls_by_owner: Counter[str] = field(default_factory=Counter)
    #: What went wrong with the latest call, if anything did.
    mishap: ModelError | None = None
    relay: Relay = lambda request, call: call()

    def next_seed(self, owner: str, *, one_off: bool) -> int | None:
        """Count calls for each owner, so that the order in which jobs happen to run changes nothing."""
        if self.config.seed is None:
            return None
        key = f"{owner} {'' if one_off else owner}"
        self.calls_by_owner[key] += 1
        return zlib.crc32(f"{self.config.seed} {key} {self.calls_by_owner[key]}".encode()) >> 1


class JobSeat:
    def __init__(self, shared: Shared, job: Job, preferred: str | None, deadline: asyncio.Timeout) -> None:
        self._shared = shared
        self._job = job
        self._preferred = preferred
        self._deadline = deadline
        self._waited = time.monotonic() - job.submitted
        self._cache_owner = "" if job.one_off else job.owner
        self._model: Model | None = None

    @property
    def model(self) -> Model:
        assert self._model, "a seat is settled before its job sees it"
        return self._model

    async def settle(self) -> Station:
        """Finds a station with a working model, and loads that if need be."""
        error = ModelError("The model is being changed.", fault="busy")
        self._deadline.reschedule(None)  # Loading has limits of its own.
        for _ in range(_MOST_ATTEMPTS):
            station, name = self._find()
            if station is None or name is None:
                break
            try:
                model = await station.prepare(name)
            except ModelError as failure:
                error = failure
                station.failed(name, error if error.fault != "request" else error.again("model"))
                continue
            self._shared.move(self._job, station)
            self._model = replace(model, keeps_prompts=station.backend.keeps_prompt(name, self._job.owner))
            self._watch()
            return station
        raise (self._shared.pool.problem or error).again()

    async def complete(self, request: ModelCall, on_text: OnText | None = None) -> Completion:
        shared, started = self._shared, time.monotonic()
        self._deadline.reschedule(None)
        request = self._adjusted(as_plain_text(request))
        try:
            reply = await shared.relay(request, lambda: self._persist(request, on_text))
        except ModelError as error:
            # A server's return shows in its health check; the end of anything else, only in a good reply.
            shared.mishap = None if error.fault == "server" or shared.usage.problem else error
            raise
        finally:
            self._watch()
        empty = not reply.text.strip() and not reply.first_tokens
        shared.usage.empty += empty
        shared.mishap = ModelError(f"{reply.model} gave an empty reply.") if empty else None
        waited, self._waited = self._waited, 0.0
        return replace(reply, seconds=time.monotonic() - started, queue_seconds=waited)

    async def _persist(self, request: ModelCall, on_text: OnText | None) -> Completion:
        usage = self._shared.usage
        retried: set[Station] = set()
        attempts = 0
        while True:
            if capped := usage.problem:
                raise capped
            station = await self.settle()
            attempts += 1
            try:
                return replace(await self._attempt(station, request, on_text), calls=attempts)
            except ModelError as error:
                usage.failures += 1
                if error.fault == "request":
                    raise
                if 0 < error.wait <= _LONGEST_WAIT and attempts < _MOST_ATTEMPTS:
                    self._shared.mishap = error
                    station.rest(error.wait)
                    continue
                second_chance = error.fault in _RETRY_PAUSES and not error.wait and station not in retried
                if second_chance and attempts < _MOST_ATTEMPTS:
                    retried.add(station)
                    await asyncio.sleep(_RETRY_PAUSES[error.fault])
                    continue
                station.failed(self.model.name, error)
                if attempts >= _MOST_ATTEMPTS or not self._shared.pool.working:
                    raise

    async def _attempt(self, station: Station, request: ModelCall, on_text: OnText | None) -> Completion:
        self._deadline.reschedule(None)
        while rest := station.seconds_to_rest:
            await asyncio.sleep(rest)
        name, limit, started = self.model.name, self._shared.config.timeout, time.monotonic()
        request = replace(request, wasted=[], urgent=self._job.priority == Priority.PERSON)
        self._shared.usage.begin()
        try:
            async with asyncio.timeout(limit):
                reply = await station.backend.complete(name, request, self._cache_owner, on_text)
        except TimeoutError:
            remedy = "Choose a smaller model, or wait longer: miniworld config timeout SECONDS"
            raise ModelError(f"{name} gave no reply within {limit:g} s.", remedy, "model") from None
        finally:
            for attempt in request.wasted:
                self._shared.usage.spend(attempt)
        station.succeeded()
        self._shared.usage.end(reply, time.monotonic() - started)
        return reply

    def _find(self) -> tuple[Station | None, str | None]:
        """The job's own station while that works and need not rest, else the least busy of the others."""
        own, working = self._job.station, self._shared.pool.working
        for station in sorted(working, key=lambda s: (s.seconds_to_rest, s is not own, s.busy, s.owners)):
            if name := station.model(self._preferred):
                return station, name
        return None, None

    def _adjusted(self, request: ModelCall) -> ModelCall:
        config, job = self._shared.config, self._job
        if config.temperature is not None and request.temperature > 0:
            request = replace(request, temperature=config.temperature)
        if config.seed is not None and request.seed is None:
            request = replace(request, seed=self._shared.next_seed(job.owner, one_off=job.one_off))
        return request

    def _watch(self) -> None:
        if not self._deadline.expired():
            self._deadline.reschedule(asyncio.get_running_loop().time() + STUCK_SECONDS)
