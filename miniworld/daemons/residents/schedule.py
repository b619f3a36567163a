"""Who takes the next turn, and when, by the world clock. Live play and runs differ only in how they wait."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from miniworld.commands.engine.inputs import Outcome
from miniworld.commands.engine.matching import company
from miniworld.daemons.event_weaver import EventWeaver
from miniworld.daemons.hub import Hub
from miniworld.daemons.residents.agenda import Agenda
from miniworld.daemons.residents.log import TurnRecord
from miniworld.daemons.residents.turn import OUTRUN, Turns
from miniworld.daemons.world_keeper.clock import WorldClock
from miniworld.minds.hearing import unanswered
from miniworld.minds.policies.planning import PLAN
from miniworld.minds.policies.wanting import WANT
from miniworld.minds.society.influences import next_alarm
from miniworld.minds.wants.duties import next_duty
from miniworld.world.components.thinker import AGENT, NPC, PERSON, Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.pursuits import has_just_promised, pursuits_of

#: World seconds between the steps of a route, and before an npc answers an agent.
_STRIDE = 3.0
#: A lone agent's interval doubles with each turn in which nothing happened, up to this many times its own.
_MOST_BACK_OFF = 8
_QUIET_SLOWDOWN = 10
_ROSTER_KEYS = ("type", "components", "mind", "prototype", "player", "think_interval")


class Bookings(NamedTuple):
    """A schedule as plain data."""

    agenda: list[tuple[int, float]]
    busy: set[int]
    idle_turns: dict[int, int]
    to_rouse: set[int]
    #: Whether the roll had been called since anybody last came, went or changed.
    is_current: bool


class Schedule:
    def __init__(
        self,
        hub: Hub,
        clock: WorldClock,
        weaver: EventWeaver,
        turns: Turns,
        on_called: Callable[[WorldObject], None],
    ) -> None:
        """`on_called` is told of each agent for whom a person has begun to wait."""
        self._hub, self._clock, self._weaver, self._turns = hub, clock, weaver, turns
        self._on_called = on_called
        self.suspended: set[int] = set()
        #: Those in the middle of a turn, who are not booked for another until it ends.
        self.busy: set[int] = set()
        #: Set whenever who is next may have changed.
        self.stirred = asyncio.Event()
        self._agenda = Agenda()
        self._idle_turns: dict[int, int] = {}
        self._to_rouse: set[int] = set()
        self._roster: tuple[int, ...] = ()
        self._last_presence = time.monotonic()
        self._quiet = False
        #: Whether anybody has been given a turn since the world opened.
        self.has_begun = False

    async def next(
        self, wait_for: Callable[[float], Awaitable[bool]], accepts: Callable[[float], bool]
    ) -> WorldObject | None:
        """Give the next agent once its turn is due, if the caller `accepts` a turn that was due then.

        `wait_for` lets time pass towards a moment, which may be infinitely far, and gives False to give up.
        """
        while True:
            agent, due = self.first()
            if agent is None or not accepts(due):
                due = math.inf
            elif due <= self._clock.now():
                return agent
            if not await wait_for(due):
                return None

    def first(self) -> tuple[WorldObject | None, float]:
        """Give who is next, and when."""
        self.stirred.clear()
        self._call_the_roll()
        self._rouse()
        id, due = self._agenda.first() or (None, math.inf)
        return self._hub.world.get(id), due

    def booked(self) -> list[WorldObject]:
        return [self._hub.world.objects[id] for id in sorted(self._agenda)]

    @property
    def bookings(self) -> Bookings:
        is_current = self._roster == self._present_roster()
        return Bookings(self._agenda.in_order(), self.busy, self._idle_turns, self._to_rouse, is_current)

    def take_up(self, bookings: Bookings, *, has_moved: bool) -> None:
        """Go on from an earlier run. `has_moved` says that things have happened since, unnoticed."""
        agents = self._agents()
        for id, due in bookings.agenda:
            self._agenda.book(id, due)
        self.busy, self._idle_turns, self._to_rouse = bookings.busy, bookings.idle_turns, bookings.to_rouse
        if bookings.is_current and agents.keys() == {*self._agenda, *self.busy} and not has_moved:
            self._roster = self._present_roster()

    @contextmanager
    def roster_kept(self) -> Iterator[None]:
        """Take no notice of what is changed and changed back meanwhile."""
        was_current = self._roster == self._present_roster()
        try:
            yield
        finally:
            if was_current:
                self._roster = self._present_roster()

    def begin(self, agent: WorldObject) -> None:
        self.has_begun = True
        self.busy.add(agent.id)
        self._agenda.cancel(agent.id)

    def end(self, agent: WorldObject, wait: float, *, hurry: bool = True) -> None:
        self.busy.discard(agent.id)
        self._book(agent, wait, hurry=hurry)

    def rest_after(self, agent: WorldObject, record: TurnRecord | None) -> float:
        """Give the world seconds until the agent's next turn."""
        thinker = Thinker(agent)
        if record and record.error == OUTRUN:
            return 0
        if agent.id in self._turns.means.own:
            return thinker.think_interval
        mind = self._turns.mind_of(agent)
        if mind.destination is not None or mind.unfinished or has_just_promised(agent):
            return min(_STRIDE, thinker.think_interval)
        if record and (record.source == PLAN or record.urge == WANT):
            # An errand is run at a walking pace, and a wish of its own at two steps to a thought.
            promised = any(pursuit.asker for pursuit in pursuits_of(agent))
            stride = min(_STRIDE, thinker.think_interval)
            return stride if promised else max(stride, thinker.think_interval / 2) * self._slowdown()
        alone = not any(
            not Thinker(other).is_person or self._weaver.is_attended(other.id) for other in company(agent)
        )
        if alone and thinker.mind == AGENT:
            self._idle_turns[agent.id] = min(self._idle_turns.get(agent.id, -1) + 1, _MOST_BACK_OFF)
        else:
            self._idle_turns.pop(agent.id, None)
        back_off: int = min(2 ** self._idle_turns.get(agent.id, 0), _MOST_BACK_OFF)
        interval = thinker.think_interval * self._slowdown()
        alarm = min(filter(None, (next_alarm(agent), next_duty(agent))), default=None)
        longest = math.inf if alarm is None else alarm - agent.world.clock
        return max(interval, min(interval * back_off, longest))

    def suspend(self, agent: WorldObject) -> None:
        self.suspended.add(agent.id)
        self._agenda.cancel(agent.id)

    def release(self, agent: WorldObject) -> None:
        self.suspended.discard(agent.id)
        self._book(agent, Thinker(agent).think_interval)

    def clear(self) -> None:
        """Book everyone anew, since the clock has gone back."""
        self._agenda, self._roster = Agenda(), ()
        self._idle_turns.clear()
        self.stirred.set()

    def note_presence(self) -> None:
        """Keep the world at its full pace, since someone is there."""
        self._last_presence = time.monotonic()
        if self._quiet:
            self._quiet = False
            self._hub.report("pace", "")
            self._roster = ()  # Everyone is booked again, at the usual interval.
            self.stirred.set()

    def notice(self, outcome: Outcome) -> None:
        """Note whom to look at before the next turn. This runs for every input, so it does no more."""
        tx, actor = outcome.tx, outcome.tx.input.actor
        if (
            self._hub.live
            and actor is not None
            and actor not in self.busy
            and self._weaver.is_attended(actor)
        ):
            self.note_presence()
        for event in tx.events:
            witnesses = (event.target, *event.onlookers) if event.target else event.onlookers
            if event.kind in ("say", "whisper", "approach"):
                self._to_rouse.update(filter(self._may_think, witnesses))
            elif self._idle_turns:
                self._to_rouse.update(self._idle_turns.keys() & witnesses)
            if event.kind == "approach" and (agent := tx.world.get(event.target)):
                self._turns.mind_of(agent).beckoned = event.number
        if self._to_rouse or (tx.changes and any(change.key in _ROSTER_KEYS for change in tx.changes)):
            self.stirred.set()

    def _may_think(self, id: int | None) -> bool:
        """Tell cheaply, so that talk among guests wakes nothing."""
        character = self._hub.world.get(id)
        return character is not None and character.fields.get("mind") != PERSON

    def _slowdown(self) -> float:
        return _QUIET_SLOWDOWN if self._is_quiet() else 1

    def _is_quiet(self) -> bool:
        limit = self._hub.config.quiet_after * 60
        if self._hub.live and limit and not self._quiet and time.monotonic() - self._last_presence > limit:
            self._quiet = True
            self._hub.report("pace", "quiet pace", public="quiet pace")
        return self._quiet

    def _book(self, agent: WorldObject, wait: float, *, hurry: bool = True) -> None:
        if agent.id in self.busy or agent.id in self.suspended:
            return
        if agent.exists and Thinker(agent).uses_model:
            # Whoever a person is waiting for goes before those who are merely due.
            first = hurry and self._turns.person_waits_for(agent)
            self._agenda.book(agent.id, -math.inf if first else self._clock.now() + wait)
            self.stirred.set()

    def _present_roster(self) -> tuple[int, ...]:
        return tuple(self._hub.world.revisions[key] for key in _ROSTER_KEYS)

    def _agents(self) -> dict[int, WorldObject]:
        return {each.id: each for each in self._hub.world.all_with(Thinker) if Thinker(each).uses_model}

    def _call_the_roll(self) -> None:
        """Take up characters who have come, gone, or changed their kind of mind or their interval."""
        minds, roster = self._turns.minds, self._present_roster()
        if roster == self._roster:
            return
        self._roster = roster
        agents = self._agents()
        for id in [id for id in (*self._agenda, *minds) if id not in agents]:
            self._agenda.cancel(id)
            minds.pop(id, None)
            self._idle_turns.pop(id, None)
        for index, agent in enumerate(agents.values()):
            # First turns are spread over each one's interval, so that a world does not open with a stampede.
            share = 1 if agent.id in self._agenda else (index + 1) / (len(agents) + 1)
            self._book(agent, Thinker(agent).think_interval * share)

    def _rouse(self) -> None:
        """Bring forward the turns of those who were spoken to, or who had dozed off alone."""
        witnesses, self._to_rouse = sorted(self._to_rouse), set()
        for agent in filter(None, map(self._hub.world.get, witnesses)):
            thinker = Thinker(agent)
            if not thinker.uses_model:
                continue
            backed_off = self._idle_turns.pop(agent.id, 0)
            if self._turns.person_waits_for(agent):
                self._on_called(agent)
                self._book(agent, 0)
            elif thinker.mind == NPC and unanswered(agent, self._turns.mind_of(agent)):
                self._book(agent, _STRIDE)
            elif backed_off:
                self._book(agent, thinker.think_interval / 2)
