"""Takes a run's turns, many at once, so that the order in which replies arrive changes nothing.

Only one turn runs at a time, and only as far as its next model call. It then joins the back of a queue while
the call is out. The driver starts the turns that are due until the queue is full, and otherwise waits for
the reply of the turn at its head, whatever other replies have come. That turn commits, or calls again and
goes to the back. So each part of each turn sees a world that follows from the seed, width and replies.
"""

from __future__ import annotations

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from typing import Any, NamedTuple

from miniworld.commands.engine.matching import company
from miniworld.config import Config
from miniworld.daemons.dreamer import Dreamer
from miniworld.daemons.residents.lockstep.past import Past
from miniworld.daemons.residents.lockstep.stepping import TURN, SteppedLane, Trail
from miniworld.daemons.residents.log import TurnRecord
from miniworld.daemons.residents.schedule import Schedule
from miniworld.daemons.residents.turn import Turns
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.daemons.shoggoth.lane import Lane
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import UserError
from miniworld.minds.hearing import unanswered
from miniworld.models.protocol import Model, ModelError, Priority, Seat
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.components.vector_store import DREAM, SUMMARY
from miniworld.world.objects import WorldObject

#: A run ends once this many world seconds have passed with nobody able to act.
_DEAD_CALM = 3600.0
#: Turns in the queue for each slot. The spare ones fill the slots whose replies wait behind a slower one.
_TURNS_TO_A_SLOT = 1.5
_UNDOINGS_SPARED = 512


def usual_width(config: Config) -> int:
    servers = max(len(config.host), 1)
    return 1 if config.parallel == 1 else math.ceil(config.parallel * servers * _TURNS_TO_A_SLOT)


class Pace(NamedTuple):
    """The first four are part of a run. The rest only say where to stop."""

    width: int = 1
    together: bool = False
    can_think: bool = True
    dreams: bool = True
    until: float = math.inf
    move_clock: bool = True
    #: How many more turns are wanted; None for no limit.
    wanted: int | None = None


@dataclass
class Progress:
    #: The queue, and whether the first has left it and is running.
    trails: list[Trail] = field(default_factory=list)
    is_running: bool = False
    #: Each turn is preceded by one look for somebody who would dream.
    may_dream: bool = True


class Hands(NamedTuple):
    """What the driver has its owner do."""

    take: Callable[[WorldObject, Lane], Coroutine[Any, Any, TurnRecord | None]]
    #: It is given the world seconds that have passed since the agent last looked about.
    conclude: Callable[[WorldObject, TurnRecord | None, float], None]
    before_thinking: Callable[[], Awaitable[None]]
    spawn: Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]


class Driver:
    def __init__(
        self,
        keeper: WorldKeeper,
        shoggoth: Shoggoth,
        dreamer: Dreamer,
        schedule: Schedule,
        turns: Turns,
        past: Past,
        hands: Hands,
    ) -> None:
        self._keeper, self._shoggoth, self._dreamer = keeper, shoggoth, dreamer
        self._schedule, self._turns, self._past, self._hands = schedule, turns, past, hands
        self._world = keeper.hub.world
        self._queue: deque[SteppedLane] = deque()
        self._running: SteppedLane | None = None
        self._may_dream = True
        self._pace = Pace()
        self._models: dict[str | None, Model] = {}
        self._is_driven = False

    @property
    def _lanes(self) -> list[SteppedLane]:
        return [self._running, *self._queue] if self._running else [*self._queue]

    @property
    def is_waiting(self) -> bool:
        """Whether some turn may have to be worked out again, on the world as it is now or was."""
        return bool(self._queue or (self._running and self._running.trail.stops))

    @property
    def has_turns_begun(self) -> bool:
        return any(lane.trail.kind == TURN and lane.agent.exists for lane in self._lanes)

    @property
    def progress(self) -> Progress:
        return Progress([lane.trail for lane in self._lanes], self._running is not None, self._may_dream)

    def take_up(self, progress: Progress) -> None:
        self._may_dream = progress.may_dream
        for trail in progress.trails:
            agent = self._world.get(trail.agent) or WorldObject(self._world, trail.agent)
            self._queue.append(self._lane(trail, agent))
        if progress.is_running:
            self._running = self._queue.popleft()

    def reconsider(self) -> None:
        for lane in self._lanes:
            lane.start_afresh()

    def abandon(self, agent: WorldObject) -> bool:
        """Drop its half-decided turn, so that it can be given another. Tell whether it had one to drop."""
        for lane in () if self._is_driven else self._lanes:
            if lane.agent is agent and lane.trail.kind == TURN:
                self._drop(lane, 0)
                return True
        return False

    def abandon_all(self) -> None:
        for lane in () if self._is_driven else self._lanes:
            self._drop(lane, 0)

    def stop(self) -> None:
        for lane in self._lanes:
            lane.let_go()

    async def next_turn(self, pace: Pace) -> TurnRecord | None:
        """Go on until a turn is committed. After a `ModelError` or a cancellation, it can be called again."""
        if self._is_driven:
            raise UserError("Turns are being played already, by a run or another @step.")
        self._pace, self._is_driven = pace, True
        try:
            await self._retrace()
            calm_ends = self._world.clock + _DEAD_CALM if pace.until == math.inf else math.inf
            while lane := self._running or await self._next_lane():
                self._running = lane
                if record := await self._advance(lane):
                    return record
                if self._world.clock > calm_ends and not self._queue:
                    break
            return None
        finally:
            self._is_driven = False

    async def _retrace(self) -> None:
        if lost := [lane for lane in self._lanes if lane.is_lost]:
            await self._past.fetch_memories(min(lane.trail.stops[0].instant.next_event for lane in lost))
            with self._schedule.roster_kept():
                for lane in lost:
                    if not (lane.agent.exists and (self._pace.can_think or not lane.trail.model)):
                        lane.start_afresh()
                        continue
                    if lane.trail.model:
                        await self._hands.before_thinking()
                    await lane.retrace()

    # Choosing what runs next

    async def _next_lane(self) -> SteppedLane | None:
        pace, queue = self._pace, self._queue
        self._ask()
        while True:
            await asyncio.sleep(0)  # It lets calls go out and the vault save, where turns never wait.
            if not queue if pace.together else len(queue) < pace.width:
                if self._may_dream and pace.dreams:
                    self._may_dream = False
                    if dreamer := self._dreamer.next_to_sleep():
                        return self._lane(Trail(DREAM, dreamer.id), dreamer)
                agent, due = self._schedule.first()
                now = self._keeper.clock.now()
                if due <= now or due < self._horizon() or not queue:
                    if agent is None or due > pace.until:
                        if pace.move_clock and pace.until < math.inf:
                            self._keeper.pass_time(pace.until - now)
                        return None
                    if due > now:
                        self._keeper.pass_time(due - now)
                    elif lane := self._start(agent):
                        return lane
                    continue
            return await self._answered_head()

    def _horizon(self) -> float:
        """Give how far the clock may go. Nobody loses a turn for having been slow to get a reply."""
        ends = (
            self._looked_at(lane) + Thinker(lane.agent).think_interval if lane.trail.stops else -math.inf
            for lane in self._queue
        )
        return min(ends, default=math.inf)

    def _looked_at(self, lane: SteppedLane) -> float:
        return lane.trail.stops[-1].instant.clock if lane.trail.stops else self._world.clock

    def _start(self, agent: WorldObject) -> SteppedLane | None:
        if self._pace.together:
            for each in self._schedule.booked():
                self._schedule.begin(each)
                self._queue.append(self._lane(Trail(TURN, each.id), each))
            return None
        self._schedule.begin(agent)
        room = agent.room
        for lane in self._queue:
            if lane.trail.kind == TURN and lane.agent.room is room and self._is_talking_to(agent, lane.agent):
                # Otherwise the two would each answer the other's last line but one, for ever.
                lane.trail.followers.append(agent.id)
                return None
        return self._lane(Trail(TURN, agent.id), agent)

    def _is_talking_to(self, speaker: WorldObject, hearer: WorldObject) -> bool:
        """Tell whether it has said something that the hearer has had no turn to answer."""
        mind = self._turns.mind_of(hearer)
        if aimed := unanswered(hearer, mind):
            return aimed.source == speaker.id
        if any(Thinker(other).uses_model for other in company(hearer) if other is not speaker):
            return False
        new = takewhile(lambda memory: (memory.id or 0) > mind.heard_up_to, reversed(Memories(hearer).recent))
        return any(memory.kind == "heard" and memory.source == speaker.id for memory in new)

    async def _answered_head(self) -> SteppedLane:
        queue = self._queue
        lane = queue[0]
        if self._pace.together:
            undecided = next((each for each in queue if not each.has_decided), None)
            lane = undecided or min(queue, key=lambda each: each.agent.id)
        lane.ask(self._hands.spawn)
        try:
            await lane.answered()
        except Exception:
            self._models.clear()
            for each in queue:
                each.forget_failure()
            raise
        queue.remove(lane)
        return lane

    def _ask(self) -> None:
        for lane in islice(self._queue, None if self._pace.together else self._pace.wanted):
            lane.ask(self._hands.spawn)

    # Running it

    async def _advance(self, lane: SteppedLane) -> TurnRecord | None:
        trail, agent = lane.trail, lane.agent
        waited = self._world.clock - self._looked_at(lane)
        if not agent.exists:
            self._drop(lane, 0)
            return None
        try:
            finished = await lane.advance(hold=self._pace.together and trail.kind == TURN)
        except BaseException as error:
            if lane.is_committing or not isinstance(error, ModelError | asyncio.CancelledError):
                self._drop(lane, Thinker(agent).think_interval)
            raise
        self._running = None
        if finished is None:
            self._queue.append(lane)
            return None
        if trail.model and trail.kind == TURN and _has_stood_in(finished.result, trail.model):
            self._models.clear()
        if len(self._past.undoings) > _UNDOINGS_SPARED or not self._queue:
            stopped = (each.trail.stops[0].instant for each in self._queue if each.trail.stops)
            self._past.forget_before(min(instant.changes for instant in (*stopped, self._past.now())))
        if trail.kind != TURN:
            if trail.kind == DREAM and finished.result:
                self._running = self._lane(Trail(SUMMARY, agent.id), agent)
            return None
        record: TurnRecord | None = finished.result
        self._may_dream |= record is not None
        self._release_followers(trail)
        self._hands.conclude(agent, record, waited)
        return record

    def _drop(self, lane: SteppedLane, rest: float) -> None:
        lane.let_go()
        if lane is self._running:
            self._running = None
        else:
            self._queue.remove(lane)
        if lane.trail.kind == TURN:
            self._release_followers(lane.trail)
            self._schedule.end(lane.agent, rest, hurry=False)

    def _release_followers(self, trail: Trail) -> None:
        for id in trail.followers:
            self._schedule.end(self._world.get(id) or WorldObject(self._world, id), 0)

    def _lane(self, trail: Trail, agent: WorldObject) -> SteppedLane:
        def begin(lane: Lane) -> Coroutine[Any, Any, Any]:
            if trail.kind == TURN:
                return self._hands.take(agent, lane)
            return self._dreamer.doze(agent, trail.kind, lane)

        return SteppedLane(trail, agent, self._shoggoth, self._past, begin, self._model_for)

    async def _model_for(self, owner: str, priority: Priority, preferred: str | None) -> Model:
        """Give the model that a prompt is built for."""

        async def look(seat: Seat) -> Model:
            return seat.model

        is_wide = self._pace.width > 1
        if not (is_wide and preferred in self._models):
            model = await self._shoggoth.submit(
                owner, look, priority=min(priority, Priority.TURN), model=preferred
            )
            await self._hands.before_thinking()
            if not is_wide:
                return model
            # What a server has cached depends on which calls happened to overlap, so it must shape no prompt.
            self._models[preferred] = replace(model, keeps_prompts=True)
        return self._models[preferred]


def _has_stood_in(record: TurnRecord | None, model: Model) -> bool:
    """Tell whether another model answered, such as the fallback, for which later prompts must be built."""
    return record is not None and any(attempt.reply.model != model.name for attempt in record.attempts)
