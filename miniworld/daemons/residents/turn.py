"""Takes one agent's turn: a reflex, a step of a route, or a decision by a model."""

from __future__ import annotations

import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from miniworld.commands.engine.inputs import LINE, Outcome
from miniworld.commands.engine.parser import parse
from miniworld.daemons.event_weaver import EventWeaver
from miniworld.daemons.hub import Hub
from miniworld.daemons.librarian import Librarian
from miniworld.daemons.residents.log import TurnRecord
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import Refusal
from miniworld.minds.hearing import from_person, unanswered
from miniworld.minds.mind import Mind
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.deciding import Deliberation, decide
from miniworld.minds.policies.guided.menu import legal_moves
from miniworld.minds.policies.guided.prompt import Decision
from miniworld.minds.routes import first_step
from miniworld.minds.turn import Influence
from miniworld.minds.words import novelty
from miniworld.minds.words.meaning import Meanings
from miniworld.models.embedders.backends import Embedder
from miniworld.models.protocol import Model, ModelError, Priority, Seat
from miniworld.world.components.rules import Contestant
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.text import clean

Reflex = Callable[[WorldObject], str | None]

_FLAWS = {
    "empty": "The model gave an empty reply.",
    "unreadable": "The model's reply held no move.",
    "repeat": "The model only repeated what had been said.",
}
OUTRUN = "The world moved on before the reply came."


class TurnTaker:
    def __init__(self, hub: Hub, keeper: WorldKeeper, weaver: EventWeaver, shoggoth: Shoggoth) -> None:
        self._hub = hub
        self._keeper = keeper
        self._weaver = weaver
        self._shoggoth = shoggoth
        self._seed = secrets.randbits(31) if hub.config.seed is None else hub.config.seed
        self.influences: list[Influence] = []
        self.reflexes: list[Reflex] = []
        self._meanings = Meanings(self._loaded_embedder)
        self.opened_at = 0
        self.minds: dict[int, Mind] = {}
        #: Agents whose prompt is with the model, and whether a person is waiting for each.
        self.composing: dict[int, bool] = {}

    def _loaded_embedder(self) -> Embedder | None:
        recall = self._hub.get(Librarian).recall
        return recall.embedder if recall.space else None

    def mind_of(self, agent: WorldObject) -> Mind:
        if agent.id not in self.minds:
            self.minds[agent.id] = Mind(opened_at=self.opened_at)
        return self.minds[agent.id]

    async def moment(self, agent: WorldObject, model: Model) -> Moment:
        moment = Moment.of(agent, self.mind_of(agent), model, self._seed, self._weaver.is_attended)
        return await moment.influenced(self.influences)

    def person_waits_for(self, agent: WorldObject) -> bool:
        return from_person(agent, unanswered(agent, self.mind_of(agent)))

    async def take(self, agent: WorldObject, *, think: bool = True) -> TurnRecord | None:
        """None if the agent had nothing to do. Raises `ModelError` only if no model could be reached."""
        started, mind = time.monotonic(), self.mind_of(agent)
        record = TurnRecord(agent.name, agent.id)
        if agent.room:
            mind.arrive(agent.room.id)
            record.origin = agent.room.name
        if Contestant(agent).ending:
            return None
        if line := self._unthinking(agent, mind, record):
            outcome: Outcome | None = self._apply(agent, line, record)
        elif think and (Thinker(agent).mind == AGENT or unanswered(agent, mind)):
            outcome = await self._ask(agent, record, act=True)
            if not (outcome or record.error):
                return None
        else:
            return None
        mind.turns += 1
        if outcome:
            reply = await self._keeper.finish(outcome)
            record.ok, record.output = reply.ok, reply.output
            remembered = any(agent.id in owners and m.kind != "reason" for m, owners in outcome.tx.memories)
            mind.glimpse = "" if remembered and reply.output == outcome.output else reply.output
        return self._stamped(agent, record, started)

    async def rehearse(self, agent: WorldObject) -> TurnRecord:
        started, record = time.monotonic(), TurnRecord(agent.name, agent.id)
        await self._ask(agent, record, act=False)
        return self._stamped(agent, record, started)

    def _stamped(self, agent: WorldObject, record: TurnRecord, started: float) -> TurnRecord:
        record.at, record.seconds = self._hub.world.clock, time.monotonic() - started
        if room := agent.room:
            record.room, record.room_id = room.name, room.id
        return record

    def _unthinking(self, agent: WorldObject, mind: Mind, record: TurnRecord) -> str | None:
        for reflex in self.reflexes:
            if line := reflex(agent):
                record.source = "rule"
                return line
        line = None if mind.destination is None else first_step(agent, mind.destination)
        if line and not self.person_waits_for(agent):
            record.source = "route"
            return line
        mind.destination = None
        return None

    async def _ask(self, agent: WorldObject, record: TurnRecord, *, act: bool) -> Outcome | None:
        deliberation = Deliberation(record.attempts)

        async def work(seat: Seat) -> Outcome | None:
            if not agent.exists:
                return None
            moment = await self.moment(agent, seat.model)
            await self._deliberate(seat, moment, deliberation, drafts=act)
            if not act:
                if decision := deliberation.decision:
                    record.command, record.reason, record.ok = decision.command, decision.reason, True
                record.error = "" if decision or not record.attempts else _FLAWS[record.attempts[-1].flaw]
                return None
            # Applied while the model is still held, so that the next agent's prompt has this in it.
            return self._act(moment, deliberation, record)

        urgent = not act or self.person_waits_for(agent)
        try:
            return await self._shoggoth.submit(
                str(agent.id),
                work,
                priority=Priority.PERSON if urgent else Priority.TURN,
                model=Thinker(agent).model or None,
            )
        except ModelError as error:
            if error.fault != "request" or not act:
                raise
            record.error = str(error)
            # Whoever asked gets no answer, or the same failing prompt would be sent for ever.
            self.mind_of(agent).heard_up_to = self._hub.world.next_event - 1
            return None

    async def _deliberate(self, seat: Seat, moment: Moment, into: Deliberation, *, drafts: bool) -> None:
        agent, shown = moment.agent, ""

        def show(text: str) -> None:
            nonlocal shown
            if text != shown and moment.asker:
                shown = text
                draft = {"type": "draft", "actor": agent.name, "actor_id": agent.id, "text": clean(text)}
                self._weaver.tell(moment.asker.id, draft)

        self.composing[agent.id] = moment.person_waits
        self._weaver.views_changed()
        try:
            await decide(
                seat,
                moment,
                self._hub.registry,
                self._meanings,
                into,
                show if drafts and moment.person_waits else None,
            )
        finally:
            show("")
            del self.composing[agent.id]
            self._weaver.views_changed()

    def _act(self, moment: Moment, deliberation: Deliberation, record: TurnRecord) -> Outcome | None:
        agent, mind, decision = moment.agent, moment.mind, deliberation.decision
        # After a prompt without its history the server has none cached, so it starts short again.
        cached = not record.attempts or "history" in record.attempts[-1].prompt.sections
        mind.history_start = moment.turn.history[0] if moment.turn.history and cached else None
        mind.history_room = moment.room.id if moment.room else None
        if decision and self._outrun(moment, decision):
            record.error = OUTRUN
            return None
        # Another person may have spoken after the one who is answered.
        answered = moment.turn.addressed if moment.person_waits else None
        mind.heard_up_to = (answered.id if answered else None) or moment.last_event
        if decision is None:
            record.error = _FLAWS[record.attempts[-1].flaw] if record.attempts else ""
            return None
        if raised := record.attempts[-1].prompt.subject:
            mind.subjects.append(raised)
        if option := decision.option:
            mind.destination = option.destination
            record.urge = option.urge.source if option.urge else ""
        return self._apply(agent, decision.line, record)

    def _outrun(self, moment: Moment, decision: Decision) -> bool:
        """Whether the move no longer exists, or someone else has said it in the meantime."""
        agent, option = moment.agent, decision.option
        if not agent.exists or agent.room is not moment.room or not Thinker(agent).uses_model:
            return True
        if option is None:
            return False
        if option.listener:
            news = [m for m in self._hub.world.recent[agent.id] if (m.id or 0) > moment.last_event]
            repeated = novelty.repeats(decision.words, novelty.spoken_lines(news))
            return option.listener.room is not agent.room or (repeated and not moment.person_waits)
        legal = legal_moves(agent, self._hub.registry)
        return not option.is_speech and all(each.move.line != option.move.line for each in legal)

    def _apply(self, agent: WorldObject, line: str, record: TurnRecord) -> Outcome:
        mind = self.mind_of(agent)
        outcome = self._keeper.apply(LINE, actor=agent.id, line=line)
        with suppress(Refusal):
            verb, args, record.reason = parse(line)
            record.command = f"{verb} {args}".strip()
        events = outcome.tx.events if outcome.ok else []
        record.seen = "\n".join(event.others_text for event in events if event.others_text)
        spoke = any(event.kind in ("say", "whisper") and event.actor == agent.id for event in events)
        mind.lines.append(record.command)
        mind.turns_here += 1
        mind.spoken_here = mind.spoken_here + 1 if spoke else max(mind.spoken_here - 1, 0)
        if agent.room:
            mind.arrive(agent.room.id)
            if agent.room.id == mind.destination or not outcome.ok:
                mind.destination = None
        return outcome
