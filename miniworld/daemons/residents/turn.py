"""One agent's turn, from end to end: observe, await a policy, commit.

Live play, `run`, `eval`, `@step` and `@try` all come through `Turns.take`.
"""

from __future__ import annotations

import secrets
import time
from dataclasses import replace

from miniworld.commands.dialogue.parts import Part
from miniworld.commands.engine.inputs import LINE, Outcome
from miniworld.commands.engine.matching import company
from miniworld.commands.goals import goals_listed
from miniworld.commands.requests import ListGoals
from miniworld.daemons.event_weaver import EventWeaver
from miniworld.daemons.hub import Answer, Viewer
from miniworld.daemons.residents.log import TurnRecord
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.daemons.shoggoth.lane import Lane
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import UserError
from miniworld.minds.discretion import Discretion
from miniworld.minds.hearing import from_person, unanswered
from miniworld.minds.intentions import forget_closed_goals
from miniworld.minds.mind import Exchange, Mind
from miniworld.minds.observation import Observation, observe
from miniworld.minds.policies import standard_policies
from miniworld.minds.policies.favours.errands import owes_words
from miniworld.minds.policies.favours.taking_in import taken_in
from miniworld.minds.policy import Decision, Means, Preview
from miniworld.minds.society.taking import taken_to_heart
from miniworld.models.protocol import Model, ModelError, Priority, Seat
from miniworld.models.stations import Station
from miniworld.world.components.rules import Contestant
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.text import clean, listing

OUTRUN = "The world moved on before the reply came."
_LOOKING = ("reason", "examine", "read", "recall")

_Decided = tuple[Observation, Decision] | None


class Turns:
    def __init__(self, keeper: WorldKeeper, weaver: EventWeaver, shoggoth: Shoggoth, means: Means) -> None:
        self._keeper, self._weaver, self._shoggoth = keeper, weaver, shoggoth
        self._config = keeper.hub.config
        self._seed = secrets.randbits(31) if self._config.seed is None else self._config.seed
        self.means = replace(means, model_for=self._model_for)
        self._surveyed: list[Station] | None = None
        self.policies = standard_policies()
        self.opened_at = 0
        self.minds: dict[int, Mind] = {}
        #: Agents who have a model's attention, and whether a person is waiting for each.
        self.composing: dict[int, bool] = {}
        self._struggling: dict[int, str] = {}
        keeper.hub.serve(ListGoals, self._list_goals)

    async def take(
        self, agent: WorldObject, *, can_think: bool = True, rehearsal: bool = False, lane: Lane | None = None
    ) -> TurnRecord | None:
        """Give None if the agent had nothing to do. Raise `ModelError` only if no model could be reached."""
        started, mind, record = time.monotonic(), self.mind_of(agent), TurnRecord(agent.name, agent.id)
        if agent.room:
            mind.arrive(agent.room.id)
            record.origin = agent.room.name
        if Contestant(agent).ending or agent.is_shut_away:
            return None

        lane = lane or Lane(self._shoggoth)
        means = replace(self.means, attempts=record.attempts, apart=lane.apart)
        # A user's policy makes what it likes of words, and must need no embedder.
        if not (rehearsal or lane.is_retracing or agent.id in means.own):
            for taken in await taken_to_heart(agent, mind, means.understanding):
                self._keeper.apply(taken.job, actor=agent.id, data=taken.data)
            await self.take_in(agent)
        decided = await self._decide(agent, means, record)
        if not decided:
            if not rehearsal:
                mind.destination = None  # Whatever it was walking to has been given up.
            has_cause = Thinker(agent).mind == AGENT or unanswered(agent, mind) or owes_words(agent)
            if rehearsal or (can_think and has_cause):
                decided = await self._decide_with_model(agent, means, record, rehearsal, lane)
        if not decided:
            return None

        # Live, nothing waits between letting the model go and the commit, so the next prompt includes it.
        await lane.decided()
        observed, decision = decided
        record.error = decision.error
        if rehearsal:
            record.ok = record.read(decision.line)
        else:
            await self._commit(observed, decision, record)
        record.at, record.seconds = agent.world.clock, time.monotonic() - started
        if room := agent.room:
            record.room, record.room_id = room.name, room.id
        return record

    # Observing

    async def take_in(self, agent: WorldObject) -> None:
        """Have it understand its new goals, and what it has been told of where things are."""
        async for resolve in taken_in(agent, self.mind_of(agent), self.means.understanding):
            self._keeper.apply(resolve.job, actor=agent.id, data=resolve.data)

    async def _list_goals(self, request: ListGoals, viewer: Viewer | None) -> Answer:
        if (character := self._keeper.hub.world.get(request.character)) is None:
            raise UserError("That character is no longer in the world.")
        await self.take_in(character)
        return Answer(goals_listed(character, own=False))

    def mind_of(self, agent: WorldObject) -> Mind:
        if agent.id not in self.minds:
            self.minds[agent.id] = Mind(self.opened_at)
        return self.minds[agent.id]

    def observe(self, agent: WorldObject) -> Observation:
        return observe(agent, self.mind_of(agent), self._seed, self._weaver.is_attended)

    def person_waits_for(self, agent: WorldObject) -> bool:
        return from_person(agent, unanswered(agent, self.mind_of(agent)))

    # Deciding

    async def _model_for(self, agent: WorldObject) -> Model | None:
        pool = self._shoggoth.pool
        if self._surveyed is None and not pool.stations:
            self._surveyed = await self._shoggoth.stations()
        stations = pool.stations or self._surveyed or []
        return next(
            filter(None, (station.foreseen(Thinker(agent).model or None) for station in stations)), None
        )

    async def _decide(self, agent: WorldObject, means: Means, record: TurnRecord) -> _Decided:
        """Ask each policy that these means serve, until one decides."""
        observed = self.observe(agent)
        sayable = Discretion.of(agent, company(agent)).open if means.seat else ()
        for policy in self.policies:
            if policy.uses_model == bool(means.seat) and (decision := await policy.decide(observed, means)):
                record.source = policy.source
                if sayable and not {*sayable} <= {*Discretion.of(agent, company(agent)).open}:
                    # Someone has come in meanwhile, from whom a secret in its prompt is kept.
                    decision = replace(decision, still_fits=lambda: False)
                return observed, decision
        return None

    async def _decide_with_model(
        self, agent: WorldObject, means: Means, record: TurnRecord, rehearsal: bool, lane: Lane
    ) -> _Decided:
        """Queue for a model, and observe only once it is free, so that the prompt is not stale."""

        async def work(seat: Seat) -> _Decided:
            if not agent.exists:
                return None
            self.composing[agent.id] = self.person_waits_for(agent)
            self._weaver.views_changed()
            draft = _GrowingAnswer(self._weaver, agent, self.mind_of(agent))
            try:
                show = draft.show if self.composing[agent.id] and not rehearsal else None
                return await self._decide(agent, replace(means, seat=seat, show_draft=show), record)
            finally:
                draft.show("")
                del self.composing[agent.id]
                self._weaver.views_changed()

        priority = Priority.PERSON if rehearsal or self.person_waits_for(agent) else Priority.TURN
        try:
            return await lane.submit(
                str(agent.id), work, priority=priority, model=Thinker(agent).model or None
            )
        except ModelError as error:
            if error.fault != "request" or rehearsal:
                raise
            # It counts as a turn, or the same failing prompt would be sent for ever.
            return self.observe(agent), Decision(error=str(error))

    async def preview(self, agent: WorldObject, model: Model) -> Preview:
        """Give the prompt that the agent's next turn would send, without calling the model."""
        for policy in self.policies:
            if policy.preview and (found := await policy.preview(self.observe(agent), self.means, model)):
                return found
        raise LookupError("The guided policy always has a preview.")

    # Committing

    async def _commit(self, observed: Observation, decision: Decision, record: TurnRecord) -> None:
        """Send the line to the WorldKeeper like a typed one, and have the mind take note of it."""
        agent, mind = observed.agent, observed.mind
        mind.turns += 1
        mind.bookmark = decision.bookmark or mind.bookmark
        if record.attempts:
            self._watch_for_struggles(agent, mind, decision, record)
        in_place = agent.exists and agent.room is observed.room and Thinker(agent).uses_model
        if decision.line and not (in_place and decision.still_fits()):
            record.error = OUTRUN
            return
        heard_before = mind.heard_up_to
        if decision.heeds:
            # Another person may have spoken after the one who is answered.
            answered = observed.addressed if observed.person_waits else None
            mind.heard_up_to = (answered.id if answered else None) or observed.last_event
        if not decision.line:
            decision.on_outcome(True)
            self._resolve(agent, decision)
            forget_closed_goals(agent, mind)
            return

        before = agent.world.next_event - 1
        outcome = self._send(agent, mind, decision.line, by_a_model=bool(record.attempts))
        decision.on_outcome(outcome.ok)
        if outcome.ok:
            self._resolve(agent, decision)

        events = outcome.tx.events if outcome.ok else []
        record.read(decision.line)
        record.urge = decision.urge
        record.seen = "\n".join(event.others_text for event in events if event.others_text)
        spoke = any(event.kind in ("say", "whisper") and event.actor == agent.id for event in events)
        mind.note(record.command, spoke=spoke)
        if spoke and decision.purpose and (listener := decision.listener):
            mind.conversations.spoke(listener, mind.turns, decision.purpose, decision.subject)
        if decision.subject:
            mind.subjects.append(decision.subject)
        if room := agent.room:
            mind.arrive(room.id)
            mind.destination = (
                decision.destination if outcome.ok and room.id != decision.destination else None
            )

        reply = await self._keeper.finish(outcome)
        record.ok, record.output = reply.ok, reply.output
        remembered = any(agent.id in owners and m.kind != "reason" for m, owners in outcome.tx.memories)
        shown = "" if remembered and reply.output == outcome.output else reply.output
        only_looked = not outcome.tx.changes and all(event.kind in _LOOKING for event in events)
        asked = observed.addressed.id if observed.addressed and observed.person_waits else None
        if (only_looked or not reply.ok) and asked and asked != mind.second_try:
            # The person still has no answer, so it gets one more turn for that.
            mind.heard_up_to, mind.second_try = heard_before, asked
        forget_closed_goals(agent, mind)
        mind.keep(Exchange(decision.line, reply.ok, before, events[-1].number if events else before, shown))

    def _send(self, agent: WorldObject, mind: Mind, line: str, *, by_a_model: bool) -> Outcome:
        """Read a model's line as a person's, a command to a turn. The engine's own are plain already."""
        parts, mind.unfinished = mind.unfinished, ()
        if by_a_model:
            parts = (Part(line),)
        elif not parts or parts[0].line != line:
            return self._keeper.apply(LINE, actor=agent.id, line=line)
        outcome, mind.unfinished = self._keeper.understand(mind.dialogue, agent.id, parts)
        return outcome

    def _resolve(self, agent: WorldObject, decision: Decision) -> None:
        for resolve in decision.resolves:
            self._keeper.apply(resolve.job, actor=agent.id, data=resolve.data)

    def _watch_for_struggles(
        self, agent: WorldObject, mind: Mind, decision: Decision, record: TurnRecord
    ) -> None:
        """Report a model that keeps typing no command. Unless its policy was stated, it is now helped."""
        if mind.is_struggling(decision.fumbled):
            self._struggling[agent.id] = f"{agent.name} ({record.attempts[-1].reply.model})"
        elif mind.turns < mind.helped_until or not self._struggling.pop(agent.id, None):
            return
        names = listing(list(self._struggling.values())[:3])
        warning = f"{names} kept replying with no command, and may be guided for a while (@llm-status)"
        self._keeper.hub.report("policy", warning if names else "", "warning")


class _GrowingAnswer:
    """Shows whoever is waiting for an agent its answer as it grows."""

    def __init__(self, weaver: EventWeaver, agent: WorldObject, mind: Mind) -> None:
        self._weaver, self._agent, self._shown = weaver, agent, ""
        self._asked = unanswered(agent, mind)

    def show(self, text: str) -> None:
        if text != self._shown and self._asked and self._asked.source is not None:
            self._shown = text
            who = {"actor": self._agent.name, "actor_id": self._agent.id}
            self._weaver.tell(self._asked.source, {"type": "draft", **who, "text": clean(text)})
