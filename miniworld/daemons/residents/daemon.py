"""Residents: decides whose turn it is, in live play and in runs."""

from __future__ import annotations

import asyncio
import math
import time
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from miniworld.commands.engine.inputs import Outcome
from miniworld.commands.engine.matching import company
from miniworld.daemons.event_weaver import EventWeaver
from miniworld.daemons.hub import Daemon, Hub
from miniworld.daemons.residents.agenda import Agenda
from miniworld.daemons.residents.log import TurnLog, TurnRecord
from miniworld.daemons.residents.turn import OUTRUN, TurnTaker
from miniworld.daemons.residents.views import install_mind_view
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import UserError
from miniworld.minds.hearing import unanswered
from miniworld.models.protocol import ModelError
from miniworld.world.components.thinker import AGENT, NPC, PERSON, Thinker
from miniworld.world.fields import CHARACTER
from miniworld.world.objects import WorldObject

#: World seconds between the steps of a route, and before an npc answers an agent.
_STRIDE = 3.0
#: A lone agent's interval doubles with each turn in which nothing happened, up to this many times its own.
_MOST_BACK_OFF = 8
_QUIET_SLOWDOWN = 10
#: A run ends once this many world seconds have passed with nobody able to act.
_DEAD_CALM = 3600.0
_PAST_TURNS = 20
_ROSTER_KEYS = ("type", "mind", "prototype", "player", "think_interval")


class Residents(Daemon):
    def __init__(self, hub: Hub, keeper: WorldKeeper, weaver: EventWeaver, shoggoth: Shoggoth) -> None:
        super().__init__(hub)
        self._keeper = keeper
        self._weaver = weaver
        self._shoggoth = shoggoth
        self._taker = TurnTaker(hub, keeper, weaver, shoggoth)
        self.influences = self._taker.influences
        #: Each gives a line that is taken as the turn, with no model asked, or None.
        self.reflexes = self._taker.reflexes
        self.observers: list[Callable[[TurnRecord], None]] = []
        #: Awaited before each turn of `turns`, while the world stands still.
        self.between_turns: list[Callable[[], Awaitable[None]]] = []
        #: Each gives a world time that an agent must not sleep through, or None.
        self.alarms: list[Callable[[WorldObject], float | None]] = []
        self.suspended: set[int] = set()
        self.paused = False
        self._speed = 1.0
        self._agenda = Agenda()
        self._in_turn: dict[int, asyncio.Task[Any] | None] = {}
        self._idle_turns: dict[int, int] = {}
        self._to_rouse: set[int] = set()
        self._past: defaultdict[int, deque[dict[str, Any]]] = defaultdict(lambda: deque(maxlen=_PAST_TURNS))
        self._log = TurnLog(hub)
        self._turns = 0
        self._roster: tuple[int, ...] = ()
        self._stirred = asyncio.Event()
        self._last_presence = time.monotonic()
        self._quiet = False

    async def start(self) -> None:
        self._taker.opened_at = self.hub.world.next_event
        self.hub.listeners.append(self._notice)
        install_mind_view(self.hub, self._taker, self._shoggoth, lambda id: list(self._past.get(id, ())))
        if self.hub.live:
            self.spawn(self._live())

    async def stop(self) -> None:
        await super().stop()
        self._log.close()

    # Controls

    @property
    def thinking(self) -> set[int]:
        return set(self._taker.composing)

    @property
    def speed(self) -> float:
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._speed = speed
        self._controls_changed()

    def pause(self) -> None:
        """Stops the clock and every turn, including those under way."""
        self.paused = True
        for agent in list(self._in_turn):
            self._interrupt(agent)
        self._controls_changed()

    def resume(self) -> None:
        self.paused = False
        self._controls_changed()

    def suspend(self, agent: WorldObject) -> None:
        self.suspended.add(agent.id)
        self._agenda.cancel(agent.id)
        self._interrupt(agent.id)
        self._controls_changed()

    def release(self, agent: WorldObject) -> None:
        self.suspended.discard(agent.id)
        self._book(agent, Thinker(agent).think_interval)
        self._controls_changed()

    def note_presence(self) -> None:
        """Someone is there, so the world keeps its full pace."""
        self._last_presence = time.monotonic()
        if self._quiet:
            self._quiet = False
            self.hub.report("pace", "")
            self._roster = ()
            self._stirred.set()

    async def step(self, agent: WorldObject | None = None) -> TurnRecord | None:
        """Has this agent, or whoever is next, take one turn now. None if nobody had anything to do."""
        try:
            if agent is None:
                return await self._next_turn(math.inf)
            if agent.id in self._in_turn:
                raise UserError(f"{agent.name} is in the middle of a turn.")
            return await self._turn(agent) if Thinker(agent).uses_model else None
        except ModelError as error:
            raise UserError(str(error)) from None

    async def rehearse(self, agent: WorldObject) -> TurnRecord:
        """Asks the model what the agent would do, and does none of it."""
        try:
            return await self._taker.rehearse(agent)
        except ModelError as error:
            raise UserError(str(error)) from None

    def _controls_changed(self) -> None:
        if self.hub.live:
            self._keeper.clock.speed = 0.0 if self.paused else self._speed
        self._stirred.set()
        self._weaver.views_changed()

    def _interrupt(self, agent: int) -> None:
        if task := self._in_turn.get(agent):
            task.cancel()

    # Runs

    async def turns(self, until: float = math.inf) -> AsyncGenerator[TurnRecord, None]:
        """Takes turns one by one, moving the clock on to each, so that their length changes nothing.

        It waits for as long as no model can be reached, and ends at `until` or when nobody can act.
        """
        while True:
            for hook in self.between_turns:
                await hook()
            try:
                record = await self._next_turn(until)
            except ModelError:
                await self._model_back()
                continue
            if record is None:
                return
            yield record

    async def _next_turn(self, until: float) -> TurnRecord | None:
        world, clock = self.hub.world, self._keeper.clock
        calm_ends = clock.now() + _DEAD_CALM
        while True:
            self._call_the_roll()
            self._rouse()
            id, due = self._agenda.first() or (None, math.inf)
            if due > until:
                self._keeper.pass_time(until - clock.now())
                return None
            if id is None:
                return None
            if due > clock.now():
                self._keeper.pass_time(due - clock.now())
                continue  # What the time brought may have changed who is next.
            self._agenda.cancel(id)
            if (agent := world.get(id)) and (record := await self._turn(agent)):
                return record
            if clock.now() > calm_ends and until == math.inf:
                return None
            await asyncio.sleep(0)

    async def _model_back(self) -> None:
        await asyncio.sleep(0.1)  # A model that fails at once, yet seems well, must not spin the loop.
        await self._shoggoth.ready()

    # Live play

    async def _live(self) -> None:
        while True:
            self._stirred.clear()
            self._call_the_roll()
            self._rouse()
            wait = None
            while not self.paused and (first := self._agenda.first()):
                id, due = first
                if (ahead := due - self._keeper.clock.now()) > 0:
                    # The clock stops while the machine sleeps, so a long wait is checked along the way.
                    wait = min(ahead / self._speed, 5.0)
                    break
                self._agenda.cancel(id)
                if agent := self.hub.world.get(id):
                    task = self._in_turn[id] = self.spawn(self._live_turn(agent))
                    task.add_done_callback(partial(self._ended, agent))
                    await asyncio.sleep(0)
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self._stirred.wait()

    async def _live_turn(self, agent: WorldObject) -> None:
        try:
            await self._turn(agent)
        except ModelError:
            # It stays due, so it is back as soon as the model is. Until then its reflexes still work.
            self._agenda.cancel(agent.id)
            self._in_turn[agent.id] = asyncio.current_task()
            with suppress(TimeoutError):
                async with asyncio.timeout(max(Thinker(agent).think_interval, 1)):
                    await self._model_back()

    def _ended(self, agent: WorldObject, task: asyncio.Task[None]) -> None:
        """However a live turn ended, the agent gets another."""
        if self._in_turn.get(agent.id, task) is task:
            self._in_turn.pop(agent.id, None)
            if agent.id not in self._agenda:
                failed = not task.cancelled() and task.exception()
                self._book(agent, Thinker(agent).think_interval if failed else 0)

    # Turns

    async def _turn(self, agent: WorldObject) -> TurnRecord | None:
        self._in_turn.setdefault(agent.id, None)
        self._agenda.cancel(agent.id)
        try:
            record = await self._taker.take(agent, think=self.hub.live or self._can_think())
        except BaseException as error:
            del self._in_turn[agent.id]
            if isinstance(error, ModelError | asyncio.CancelledError):
                self._book(agent, 0)
            raise
        del self._in_turn[agent.id]
        # Only a model's turn answers anyone, so to hurry after any other could go on for ever.
        hurry = record is not None and record.source != "rule"
        self._book(agent, 0 if record and record.error == OUTRUN else self._rest(agent), hurry=hurry)
        if record:
            self._turns += 1
            record.turn = self._turns
            self._log.write(record)
            extras = {"raw": record.raw[:600], "model_seconds": round(record.model_seconds, 3)}
            self._past[agent.id].append(record.summary() | extras)
            for observer in self.observers:
                observer(record)
            self._weaver.views_changed()
        return record

    def _can_think(self) -> bool:
        """With models switched off, a run is left to reflexes."""
        return self.hub.config.llm != "off" or self._shoggoth.problem is None

    def _rest(self, agent: WorldObject) -> float:
        """World seconds until the agent's next turn."""
        if self._taker.mind_of(agent).destination is not None:
            return min(_STRIDE, Thinker(agent).think_interval)
        alone = not any(
            not Thinker(other).is_person or self._weaver.is_attended(other.id) for other in company(agent)
        )
        if alone and Thinker(agent).mind == AGENT:
            self._idle_turns[agent.id] = min(self._idle_turns.get(agent.id, -1) + 1, _MOST_BACK_OFF)
        else:
            self._idle_turns.pop(agent.id, None)
        back_off: int = min(2 ** self._idle_turns.get(agent.id, 0), _MOST_BACK_OFF)
        interval = Thinker(agent).think_interval * (_QUIET_SLOWDOWN if self._is_quiet() else 1)
        alarms = [at - self.hub.world.clock for alarm in self.alarms if (at := alarm(agent)) is not None]
        return max(interval, min([interval * back_off, *alarms]))

    def _is_quiet(self) -> bool:
        limit = self.hub.config.quiet_after * 60
        if self.hub.live and limit and not self._quiet and time.monotonic() - self._last_presence > limit:
            self._quiet = True
            self.hub.report("pace", "quiet pace", public="quiet pace")
        return self._quiet

    def _book(self, agent: WorldObject, wait: float, *, hurry: bool = True) -> None:
        if agent.id in self._in_turn or agent.id in self.suspended:
            return
        if agent.exists and Thinker(agent).uses_model:
            # Whoever a person is waiting for goes before those who are merely due.
            due = self._keeper.clock.now() + wait
            if hurry and self._taker.person_waits_for(agent):
                due = -math.inf
            self._agenda.book(agent.id, due)
            self._stirred.set()

    def _call_the_roll(self) -> None:
        """Takes up characters who have come, gone, or changed their kind of mind or their interval."""
        world = self.hub.world
        roster = tuple(world.revisions[key] for key in _ROSTER_KEYS)
        if roster == self._roster:
            return
        self._roster = roster
        agents = {each.id: each for each in world.of_type(CHARACTER) if Thinker(each).uses_model}
        for id in [id for id in (*self._agenda, *self._taker.minds) if id not in agents]:
            self._agenda.cancel(id)
            for kept in (self._taker.minds, self._past, self._idle_turns):
                kept.pop(id, None)
        for index, agent in enumerate(agents.values()):
            # First turns are spread over each one's interval, so that a world does not open with a stampede.
            share = 1 if agent.id in self._agenda else (index + 1) / (len(agents) + 1)
            self._book(agent, Thinker(agent).think_interval * share)

    def _notice(self, outcome: Outcome) -> None:
        """Runs for every input, so it only notes who should be looked at before the next turn."""
        tx = outcome.tx
        if tx.input.actor is not None and self.hub.live and self._is_typed(tx.input.actor):
            self.note_presence()
        for event in tx.events:
            witnesses = (event.target, *event.onlookers) if event.target else event.onlookers
            if event.kind in ("say", "whisper", "approach"):
                self._to_rouse.update(filter(self._may_think, witnesses))
            elif self._idle_turns:
                self._to_rouse.update(self._idle_turns.keys() & witnesses)
            if event.kind == "approach" and (agent := self.hub.world.get(event.target)):
                self._taker.mind_of(agent).beckoned = event.number
        if self._to_rouse or any(change.key in _ROSTER_KEYS for change in tx.changes):
            self._stirred.set()

    def _may_think(self, id: int | None) -> bool:
        """A quick look, so that talk among guests wakes nothing."""
        character = self.hub.world.get(id)
        return character is not None and character.fields.get("mind") != PERSON

    def _is_typed(self, actor: int) -> bool:
        return actor not in self._in_turn and self._weaver.is_attended(actor)

    def _rouse(self) -> None:
        witnesses, self._to_rouse = sorted(self._to_rouse), set()
        for agent in filter(None, map(self.hub.world.get, witnesses)):
            thinker = Thinker(agent)
            if agent.type != CHARACTER or not thinker.uses_model:
                continue
            backed_off = self._idle_turns.pop(agent.id, 0)
            if self._taker.person_waits_for(agent):
                self._shoggoth.hurry(str(agent.id))
                if self._taker.composing.get(agent.id) is False:
                    self._interrupt(agent.id)  # What it was about to do can wait.
                self._book(agent, 0)
            elif thinker.mind == NPC and unanswered(agent, self._taker.mind_of(agent)):
                self._book(agent, _STRIDE)
            elif backed_off:
                self._book(agent, thinker.think_interval / 2)
