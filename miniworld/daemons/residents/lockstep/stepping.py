"""A turn or a dream that runs only when it is told to, from one wait to the next, and keeps a trail."""

from __future__ import annotations

import asyncio
import types
import zlib
from collections.abc import Awaitable, Callable, Coroutine, Generator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from miniworld.daemons.residents.lockstep.past import Instant, Past
from miniworld.daemons.shoggoth.lane import Lane
from miniworld.daemons.shoggoth.scheduler import Scheduler
from miniworld.models.protocol import Completion, Model, ModelCall, ModelError, OnText, Priority, Seat
from miniworld.storage.past.shapes import MALFORMED
from miniworld.world.beliefs.recollection import Summed, put_back, summed_up
from miniworld.world.objects import WorldObject

T = TypeVar("T")

TURN = "turn"
CALL, APART, DECIDED = "call", "apart", "decided"


class Answer(NamedTuple):
    value: Any = None
    #: Why the model would not take the request.
    refusal: str = ""


@dataclass
class Stop:
    """One wait: the world as it was, what for, and what came of it."""

    instant: Instant
    kind: str
    digest: int = 0
    seed: int | None = None
    answer: Answer | None = None


@dataclass
class Trail:
    """All that it takes to bring the work back to where it waits. It is stored when the world closes."""

    #: `TURN`, or the kind of note that is being dreamt.
    kind: str
    agent: int
    stops: list[Stop] = field(default_factory=list)
    model: Model | None = None
    beliefs: Summed | None = None
    #: Those who have spoken to the agent and are due again. They go once it has had its turn.
    followers: list[int] = field(default_factory=list)


@dataclass
class _Wait:
    kind: str
    #: It is given the seed of the call.
    start: Callable[[int | None], Awaitable[Any]] | None = None
    digest: int = 0
    next_seed: Callable[[], int | None] = lambda: None

    def __await__(self) -> Generator[_Wait, Answer, Any]:
        answer = yield self
        if answer.refusal:
            raise ModelError(answer.refusal)
        return answer.value


class Finished(NamedTuple):
    result: Any


class SteppedLane(Lane):
    def __init__(
        self,
        trail: Trail,
        agent: WorldObject,
        scheduler: Scheduler,
        past: Past,
        begin: Callable[[SteppedLane], Coroutine[Any, Any, Any]],
        model_for: Callable[[str, Priority, str | None], Awaitable[Model]],
    ) -> None:
        super().__init__(scheduler)
        self.trail, self.agent = trail, agent
        self._past, self._begin, self._model_for = past, begin, model_for
        self._work: Coroutine[Any, Any, Any] | None = None
        self._wait = _Wait("")
        self._asking: asyncio.Task[None] | None = None
        self._failure: Exception | None = None
        #: Whether it has begun to change the world, so that it cannot be done again.
        self.is_committing = False

    # For the work

    async def submit(
        self, owner: str, work: Callable[[Seat], Awaitable[T]], *, priority: Priority, model: str | None
    ) -> T:
        self.trail.model = self.trail.model or await self._model_for(owner, priority, model)
        return await work(_SteppedSeat(self._scheduler, self.trail.model, owner, priority, model))

    async def apart(self, work: Callable[[], Awaitable[T]]) -> T:
        result: T = await _Wait(APART, lambda seed: work())
        return result

    async def decided(self) -> None:
        await _Wait(DECIDED)

    # For the driver

    @property
    def is_lost(self) -> bool:
        """Whether only its trail is left, as when the world has been closed or the run was cancelled."""
        return self._work is None and bool(self.trail.stops)

    @property
    def has_decided(self) -> bool:
        return bool(self.trail.stops) and self.trail.stops[-1].kind == DECIDED

    async def advance(self, *, hold: bool) -> Finished | None:
        """Run to the next wait, or to the end. With `hold`, a decision waits too before it is committed."""
        trail, self.is_committing = self.trail, self.has_decided
        self._work, self._asking = self._work or self._begin(self), None
        try:
            reached = await _until_it_waits(self._work, trail.stops[-1].answer if trail.stops else None)
            if isinstance(reached, _Wait) and reached.kind == DECIDED and not hold:
                self.is_committing = True
                reached = await _until_it_waits(self._work, Answer())
        except BaseException:
            self._work = None
            raise
        if isinstance(reached, Finished):
            return reached
        if not trail.stops:
            trail.beliefs = summed_up(self.agent)
        self._wait, answer = reached, None if reached.start else Answer()
        trail.stops.append(Stop(self._past.now(), reached.kind, reached.digest, reached.next_seed(), answer))
        return None

    async def retrace(self) -> None:
        """Do again what the trail tells of, each part on the world as it then was.

        If that leads elsewhere, because a file or a setting has been changed, it will start afresh.
        """
        work, answer, beliefs = self._begin(self), None, dict[int, Any]()
        self.is_retracing = True
        try:
            for stop in self.trail.stops:
                look = self._past.viewer(stop.instant, beliefs)
                if answer is None and self.trail.beliefs:
                    with look():
                        put_back(self.agent, self.trail.beliefs)
                reached = await _until_it_waits(work, answer, look)
                if isinstance(reached, Finished) or (reached.kind, reached.digest) != (
                    stop.kind,
                    stop.digest,
                ):
                    work.close()
                    self.start_afresh()
                    return
                self._wait, answer = reached, stop.answer
            self._work = work
        except MALFORMED:  # The trail came from a file.
            self.start_afresh()
        finally:
            self.is_retracing = False

    def start_afresh(self) -> None:
        self.let_go()
        self.trail.stops, self.trail.model = [], None

    def let_go(self) -> None:
        """Leave nothing but the trail."""
        if self._asking:
            self._asking.cancel()
        if self._work:
            self._work.close()
        self._work = self._asking = self._failure = None

    def ask(self, spawn: Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]) -> None:
        """Set going what it waits for, unless that is done or under way."""
        if self._work and not self._asking and self.trail.stops[-1].answer is None:
            self._asking = spawn(self._get_answer(self.trail.stops[-1], self._wait))

    async def answered(self) -> None:
        """Wait for what was asked. After an error it can be asked again, and comes to the same."""
        if asking := self._asking:
            if not asking.done():
                await asyncio.wait([asking])
            if error := self._failure:
                raise error

    def forget_failure(self) -> None:
        if self._failure:
            self._asking = self._failure = None

    async def _get_answer(self, stop: Stop, wait: _Wait) -> None:
        assert wait.start
        try:
            stop.answer = Answer(await wait.start(stop.seed))
        except Exception as error:  # noqa: BLE001 - `answered` raises it when this lane's moment comes
            if wait.kind == CALL and isinstance(error, ModelError) and error.fault == "request":
                stop.answer = Answer(refusal=str(error))
            else:
                self._failure = error


@dataclass
class _SteppedSeat:
    """Holds no place on a server between calls, since the turn may not go on until its moment comes."""

    scheduler: Scheduler
    model: Model
    owner: str
    priority: Priority
    preferred: str | None

    async def complete(self, request: ModelCall, on_text: OnText | None = None) -> Completion:
        scheduler, one_off = self.scheduler, self.priority == Priority.IDLE

        def next_seed() -> int | None:
            return scheduler.next_seed(self.owner, one_off=one_off) if request.seed is None else request.seed

        async def start(seed: int | None) -> Completion:
            # An idle job would be passed over, and every later turn waits for this one.
            return await scheduler.submit(
                self.owner,
                lambda seat: seat.complete(replace(request, seed=seed), on_text),
                priority=min(self.priority, Priority.TURN),
                model=self.preferred,
                one_off=one_off,
            )

        digest = zlib.crc32(f"{scheduler.config.seed} {request}".encode(errors="replace"))
        reply: Completion = await _Wait(CALL, start, digest, next_seed)
        return reply


@types.coroutine
def _until_it_waits(
    work: Coroutine[Any, Any, Any],
    answer: Answer | None,
    setting: Callable[[], AbstractContextManager[Any]] = nullcontext,
) -> Generator[Any, Any, _Wait | Finished]:
    """Await the work as far as its next `_Wait`. Whatever else it awaits is passed on to the event loop."""
    resume: Callable[[Any], Any] = work.send
    given: Any = answer
    while True:
        try:
            with setting():
                awaited = resume(given)
        except StopIteration as end:
            return Finished(end.value)
        if isinstance(awaited, _Wait):
            return awaited
        try:
            resume, given = work.send, (yield awaited)
        except BaseException as error:  # noqa: BLE001 - a cancellation, which the work must see
            resume, given = work.throw, error
