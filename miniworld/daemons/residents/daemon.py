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
from miniworld.daemons.residents.lockstep.driver import Driver, Hands, Pace, usual_width
from miniworld.daemons.residents.lockstep.past import Past
from miniworld.daemons.residents.lockstep.resuming import RUN_FILE, RunFile, RunState
from miniworld.daemons.residents.log import TurnLog, TurnRecord
from miniworld.daemons.residents.schedule import Schedule
from miniworld.daemons.residents.turn import Turns
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.daemons.shoggoth.lane import Lane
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
from miniworld.storage.past.shapes import MALFORMED
from miniworld.world.beliefs.recollection import lacks_older_memories, put_back, recollect, sums_kept
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.text import counted, listing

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
        self._vault, self._librarian = vault, librarian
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
        #: Whether a run goes in rounds, in which everybody decides before anybody acts.
        self.together = False
        #: Whether the minds are those that an earlier run left.
        self.resumed = False
        self._past = Past(hub.world, self.understanding.asked, vault.saved_memories)
        hands = Hands(self._take, self._conclude, librarian.load_embedder, self.spawn)
        self._driver = Driver(keeper, shoggoth, dreamer, self._schedule, self.taker, self._past, hands)
        self._run_file = RunFile(hub)

    async def start(self) -> None:
        self.taker.opened_at = self.hub.world.next_event
        self.hub.listeners.append(self._schedule.notice)
        self.hub.listeners.append(self._notice_rewind)
        self._shoggoth.describe_use = self._policies_in_use
        if self.hub.live:
            self.spawn(self._live())
            return
        self.hub.listeners.append(self._note_changes)
        if self.hub.config.seed is not None and (state := self._run_file.read()):
            try:
                self._take_up(state)
            except MALFORMED as error:
                self.resumed = False
                raise UserError(
                    f"{self.hub.path / RUN_FILE} makes no sense. Delete it; the world is whole."
                ) from error

    async def stop(self) -> None:
        self._driver.stop()
        await super().stop()
        if (
            not self.hub.live
            and self.hub.config.seed is not None
            and (self.resumed or self._schedule.has_begun)
        ):
            self._run_file.write(self._run_state())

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
                return await self._step_next()
            if agent.id in self._schedule.busy and not self._driver.abandon(agent):
                raise UserError(f"{agent.name} is in the middle of a turn.")
            return await self._turn(agent) if Thinker(agent).uses_model else None
        except ModelError as error:
            raise UserError(str(error)) from None

    def reconsider(self) -> None:
        """Have a run's half-decided turns start again, on the world as it now is."""
        self._driver.reconsider()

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
            self._driver.abandon_all()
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

    async def turns(
        self,
        until: float = math.inf,
        *,
        count: int | None = None,
        width: int | None = None,
        move_clock: bool = True,
    ) -> AsyncGenerator[TurnRecord, None]:
        """Take turns until that time, for `count` turns, or until nobody can act. Wait out a lost model.

        `width` turns are decided at once, by default enough to keep `parallel` slots busy. To stop after a
        turn and call this again changes nothing, and nor does a stop at `until` without `move_clock`.
        """
        while count is None or count > 0:
            try:
                pace = self._pace(count, width)._replace(until=until, move_clock=move_clock)
                record = await self._driver.next_turn(pace)
            except ModelError:
                await self._model_back()
                continue
            if record is None:
                return
            count = count and count - 1
            yield record

    @property
    def is_mid_round(self) -> bool:
        """Whether a run that goes in rounds has begun one in which somebody has yet to act."""
        return self.together and self._driver.has_turns_begun

    def _pace(self, wanted: int | None, width: int | None = None) -> Pace:
        width, can_think = width or usual_width(self.hub.config), self._can_think
        return Pace(width, self.together, can_think, dreams=can_think, wanted=wanted)

    async def _step_next(self) -> TurnRecord | None:
        if not self.hub.live:
            return await self._driver.next_turn(self._pace(1))
        try:
            return await self._driver.next_turn(Pace(dreams=False))
        finally:
            self._driver.abandon_all()  # Live play would never come back for a turn that was cut short.

    def _note_changes(self, outcome: Outcome) -> None:
        if self._driver.is_waiting:
            self._past.note(outcome)

    def _run_state(self) -> RunState:
        world = self.hub.world
        return RunState(
            world.clock,
            world.next_event,
            self.taker.opened_at,
            self._keeper.lines_applied,
            self._shoggoth.calls_by_owner,
            self.taker.minds,
            sums_kept(world),
            self._schedule.bookings,
            self._dreamer.slept_at,
            self._librarian.sought,
            self._past.verdicts,
            self._driver.progress,
            self._past.undoings,
            self._past.forgotten,
        )

    def _take_up(self, state: RunState) -> None:
        world, self.resumed = self.hub.world, True
        self.taker.opened_at, self._keeper.lines_applied = state.opened_at, state.lines_applied
        self._shoggoth.calls_by_owner.update(state.calls_by_owner)
        self.taker.minds.update(state.minds)
        for id, summed in state.beliefs.items():
            if character := world.get(id):
                put_back(character, summed)
        self._dreamer.slept_at, self._librarian.sought = state.slept_at, state.sought
        for table, kept in zip(self._past.verdicts, state.verdicts, strict=True):
            table.update(kept)
        self._past.undoings, self._past.forgotten = state.undoings, state.forgotten
        self._driver.take_up(state.progress)
        self._schedule.take_up(state.bookings, has_moved=world.next_event != state.next_event)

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

    @property
    def _can_think(self) -> bool:
        """With models switched off, a run is left to reflexes."""
        return self.hub.live or self.hub.config.llm != "off" or self._shoggoth.problem is None

    async def _turn(self, agent: WorldObject) -> TurnRecord | None:
        self._schedule.begin(agent)
        try:
            record = await self._take(agent, Lane(self._shoggoth))
        except BaseException as error:
            was_stopped = isinstance(error, ModelError | asyncio.CancelledError)
            self._schedule.end(agent, 0 if was_stopped else Thinker(agent).think_interval, hurry=was_stopped)
            raise
        self._conclude(agent, record, 0)
        return record

    async def _take(self, agent: WorldObject, lane: Lane) -> TurnRecord | None:
        if not lane.is_retracing and lacks_older_memories(agent):
            recollect(agent, await self._vault.saved_memories(agent.id, _BELIEFS_REACH))
        return await self.taker.take(agent, can_think=self._can_think, lane=lane)

    def _conclude(self, agent: WorldObject, record: TurnRecord | None, rested: float) -> None:
        # A reflex answers nobody, so to hurry after one could go on for ever.
        hurry = record is not None and record.source != "rule"
        self._schedule.end(agent, max(self._schedule.rest_after(agent, record) - rested, 0), hurry=hurry)
        if record:
            self._run_file.outdate()
            self.log.write(record)
            for observer in self.observers:
                observer(record)
            self._weaver.views_changed()

    async def _model_back(self) -> None:
        await asyncio.sleep(0.1)  # A model that fails at once, yet seems well, must not spin the loop.
        await self._shoggoth.ready()
