"""Residents: gives agents their turns, in live play and in runs, and takes the controls that steer them."""

from __future__ import annotations

import asyncio
import math
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from functools import partial

from miniworld.commands.building.edits import REWIND
from miniworld.commands.engine.inputs import Outcome
from miniworld.daemons.dreamer import Dreamer
from miniworld.daemons.event_weaver import EventWeaver
from miniworld.daemons.hub import Daemon, Hub
from miniworld.daemons.librarian import Librarian
from miniworld.daemons.markdown_vault.daemon import MarkdownVault
from miniworld.daemons.residents.log import TurnLog, TurnRecord
from miniworld.daemons.residents.schedule import Schedule
from miniworld.daemons.residents.turn import Turns
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import UserError
from miniworld.minds.policies.choosing import policy_for
from miniworld.minds.policy import Means
from miniworld.minds.recall.lore import add_lore
from miniworld.minds.recall.voice import add_voice
from miniworld.minds.society.influences import INFLUENCES
from miniworld.minds.wants.influence import mind_own_business
from miniworld.models.protocol import ModelError
from miniworld.models.stations import Station
from miniworld.world.beliefs.recollection import lacks_older_memories, recollect
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.text import counted, listing

#: A run ends once this many world seconds have passed with nobody able to act.
_DEAD_CALM = 3600.0
#: When a world opens, beliefs are worked out from so many of an agent's latest memories.
_BELIEFS_REACH = 5000
# In a live world, the seconds that a line waits to be understood while the embedder loads.
_EMBEDDER_PATIENCE = 45.0


class Residents(Daemon):
    def __init__(
        self,
        hub: Hub,
        keeper: WorldKeeper,
        weaver: EventWeaver,
        shoggoth: Shoggoth,
        librarian: Librarian,
        dreamer: Dreamer,
        vault: MarkdownVault,
    ) -> None:
        super().__init__(hub)
        self._vault = vault
        self._keeper, self._weaver, self._shoggoth, self._dreamer = keeper, weaver, shoggoth, dreamer
        self.influences = [librarian.add_recalled, add_lore, *INFLUENCES, mind_own_business, add_voice]
        self.taker = Turns(
            keeper,
            weaver,
            shoggoth,
            Means(hub.registry, self.influences, librarian.meanings, librarian.recalled, librarian.finder),
        )
        self.understanding = self.taker.means.understanding = librarian.understanding
        self._schedule = Schedule(hub, keeper.clock, weaver, self.taker, self._attend_to_caller)
        self.suspended = self._schedule.suspended
        self.note_presence = self._schedule.note_presence
        self.log = TurnLog(hub)
        self.observers: list[Callable[[TurnRecord], None]] = []
        self.paused = False
        self._speed = 1.0
        self._live_turns: dict[int, asyncio.Task[None]] = {}

    async def start(self) -> None:
        self.taker.opened_at = self.hub.world.next_event
        self.hub.listeners.append(self._schedule.notice)
        self.hub.listeners.append(self._notice_rewind)
        self._shoggoth.describe_use = self._policies_in_use
        if self.hub.live:
            self.spawn(self._live())

    # Controls

    @property
    def thinking(self) -> set[int]:
        return set(self.taker.composing)

    @property
    def speed(self) -> float:
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._speed = speed
        self._controls_changed()

    def pause(self) -> None:
        """Stop the clock and every turn, including those under way."""
        self.paused = True
        for task in self._live_turns.values():
            task.cancel()
        self._controls_changed()

    def resume(self) -> None:
        self.paused = False
        self._controls_changed()

    def suspend(self, agent: WorldObject) -> None:
        self._schedule.suspend(agent)
        self._interrupt(agent)
        self._controls_changed()

    def release(self, agent: WorldObject) -> None:
        self._schedule.release(agent)
        self._controls_changed()

    async def step(self, agent: WorldObject | None = None) -> TurnRecord | None:
        """Have this agent, or whoever is next, take one turn now. Give None if nobody had anything to do."""
        try:
            if agent is None:
                return await self._next_turn(math.inf)
            if agent.id in self._schedule.busy:
                raise UserError(f"{agent.name} is in the middle of a turn.")
            return await self._turn(agent) if Thinker(agent).uses_model else None
        except ModelError as error:
            raise UserError(str(error)) from None

    async def rehearse(self, agent: WorldObject) -> TurnRecord:
        """Find out what the agent would do, and do none of it."""
        try:
            record = await self.taker.take(agent, rehearsal=True)
        except ModelError as error:
            raise UserError(str(error)) from None
        if record is None:
            raise UserError(f"{agent.name} has nothing to do.")
        return record

    def _policies_in_use(self, stations: list[Station]) -> list[str]:
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for agent in self.hub.world.all_with(Thinker):
            models = (station.foreseen(Thinker(agent).model or None) for station in stations)
            if Thinker(agent).uses_model and (model := next(filter(None, models), None)):
                groups[str(policy_for(agent, self.taker.mind_of(agent), model))].append(agent.name)
        return [
            f"Policy: {chosen} ({listing(names) if len(names) < 6 else counted(len(names), 'agent')})"
            for chosen, names in groups.items()
        ]

    def _controls_changed(self) -> None:
        if self.hub.live:
            self._keeper.clock.speed = 0.0 if self.paused else self._speed
        self._schedule.stirred.set()
        self._weaver.views_changed()

    def _notice_rewind(self, outcome: Outcome) -> None:
        """When a game goes back, its residents drop what they were about, as if it had just been opened."""
        if outcome.tx.input.kind == REWIND:
            for task in self._live_turns.values():
                task.cancel()
            self.taker.opened_at = self.hub.world.next_event
            self.taker.minds.clear()
            self._schedule.clear()

    def _attend_to_caller(self, agent: WorldObject) -> None:
        self._shoggoth.hurry(str(agent.id))
        if self.taker.composing.get(agent.id) is False:
            self._interrupt(agent)  # What it was about to do can wait.

    def _interrupt(self, agent: WorldObject) -> None:
        if task := self._live_turns.get(agent.id):
            task.cancel()

    # Runs: the clock jumps to each turn, so that how long a model takes changes nothing.

    async def turns(self, until: float = math.inf) -> AsyncGenerator[TurnRecord, None]:
        """Take turns one by one until that time, or until nobody can act. Wait out a lost model."""
        while True:
            await self._dreamer.dream_if_due()
            try:
                record = await self._next_turn(until)
            except ModelError:
                await self._model_back()
                continue
            if record is None:
                return
            yield record

    async def _next_turn(self, until: float) -> TurnRecord | None:
        clock = self._keeper.clock
        calm_ends = clock.now() + _DEAD_CALM if until == math.inf else math.inf

        async def jump_to(due: float) -> bool:
            if min(due, until) < math.inf:
                self._keeper.pass_time(min(due, until) - clock.now())
            return due < math.inf

        while agent := await self._schedule.next(jump_to, lambda due: due <= until):
            if (record := await self._turn(agent)) or clock.now() > calm_ends:
                return record
            await asyncio.sleep(0)
        return None

    # Live play: the clock runs by itself, and turns overlap.

    async def _live(self) -> None:
        while agent := await self._schedule.next(self._sleep_towards, lambda due: not self.paused):
            self._schedule.begin(agent)
            task = self._live_turns[agent.id] = self.spawn(self._live_turn(agent))
            task.add_done_callback(partial(self._ended, agent))
            await asyncio.sleep(0)

    async def _sleep_towards(self, due: float) -> bool:
        # The clock stops while the machine sleeps, so a long wait is checked along the way.
        with suppress(TimeoutError):
            async with asyncio.timeout(min((due - self._keeper.clock.now()) / self._speed, 5.0)):
                await self._schedule.stirred.wait()
        return True

    async def _live_turn(self, agent: WorldObject) -> None:
        try:
            await self._turn(agent)
        except ModelError:
            # It is tried again as soon as the model is back, and meanwhile now and then for its reflexes.
            self._schedule.begin(agent)
            with suppress(TimeoutError):
                async with asyncio.timeout(max(Thinker(agent).think_interval, 1)):
                    await self._model_back()

    def _ended(self, agent: WorldObject, task: asyncio.Task[None]) -> None:
        """Book another turn for an agent whose task ended without doing so."""
        if self._live_turns.get(agent.id) is task:
            del self._live_turns[agent.id]
            if agent.id in self._schedule.busy:
                self._schedule.end(agent, 0)

    # Both

    async def _turn(self, agent: WorldObject) -> TurnRecord | None:
        # With models switched off, a run is left to reflexes.
        can_think = self.hub.live or self.hub.config.llm != "off" or self._shoggoth.problem is None
        self._schedule.begin(agent)
        try:
            if lacks_older_memories(agent):
                recollect(agent, await self._vault.saved_memories(agent.id, _BELIEFS_REACH))
            record = await self.taker.take(agent, can_think=can_think)
        except BaseException as error:
            was_stopped = isinstance(error, ModelError | asyncio.CancelledError)
            self._schedule.end(agent, 0 if was_stopped else Thinker(agent).think_interval, hurry=was_stopped)
            raise
        # A reflex answers nobody, so to hurry after one could go on for ever.
        hurry = record is not None and record.source != "rule"
        self._schedule.end(agent, self._schedule.rest_after(agent, record), hurry=hurry)
        if record:
            self.log.write(record)
            for observer in self.observers:
                observer(record)
            self._weaver.views_changed()
        return record

    async def _model_back(self) -> None:
        await asyncio.sleep(0.1)  # A model that fails at once, yet seems well, must not spin the loop.
        await self._shoggoth.ready()
