"""Everything that one decision rests on, gathered just before the model is asked."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile
from random import Random
from typing import Any, Literal

from miniworld.commands.engine.matching import company
from miniworld.commands.looking.scenes import scene
from miniworld.minds.aids import aid_on
from miniworld.minds.hearing import from_person, unanswered
from miniworld.minds.mind import Mind
from miniworld.minds.turn import Influence, Turn
from miniworld.minds.window import Budget, window
from miniworld.minds.words import novelty
from miniworld.minds.words.wording import quoted_words
from miniworld.models.protocol import Model
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill

Form = Literal["script", "chat", "free"]

#: Below this many billions of parameters, a model acts a part better than it follows instructions.
_SMALL = 3.0
_TEMPERATURE = 0.7


def is_small(model: Model) -> bool:
    return model.billions is not None and model.billions < _SMALL


def form_for(agent: WorldObject, model: Model) -> Form:
    if not aid_on(agent.world, "menu"):
        return "free"
    # With no pattern to hold it, a script would give neither a legal move nor a reason.
    wanted = agent.world.setting("prompt_form", "script" if is_small(model) and model.regex else "chat")
    return "script" if wanted == "script" and model.prefill else "chat"


@dataclass
class Moment:
    turn: Turn
    mind: Mind
    model: Model
    form: Form
    budget: Budget
    room: WorldObject | None
    #: The room as the agent perceives it.
    seen: dict[str, Any]
    #: The number of the last event before it.
    last_event: int
    #: Whether anyone is playing a character.
    attended: Callable[[int], bool]

    @classmethod
    def of(
        cls, agent: WorldObject, mind: Mind, model: Model, seed: int, attended: Callable[[int], bool]
    ) -> Moment:
        form, small, room = form_for(agent, model), is_small(model), agent.room
        budget = Budget.of(model, small)
        # A script opens with its setting, so a new room has it read afresh. It begins at the walk there.
        moved = form == "script" and room is not None and mind.history_room not in (None, room.id)
        addressed = unanswered(agent, mind)
        start = _last_deed(agent, before=addressed) if moved else mind.history_start
        history = window(Memories(agent).recent, start, agent.name if form == "script" else "", budget)
        lines = [addressed.text] if addressed else novelty.spoken_lines(history[-4:])[-2:]
        seen = scene(agent)
        query = " ".join(map(quoted_words, lines)) or f"{seen['name']}. {seen['description']}"
        idle = {other.id for other in company(agent) if Thinker(other).is_person and not attended(other.id)}
        absent = frozenset(idle - {addressed.source if addressed else None})
        random = Random(f"{seed} {agent.id} {mind.turns} {mind.opened_at}")
        turn = Turn(agent, random, small, history, addressed, query[:400], absent)
        return cls(turn, mind, model, form, budget, room, seen, agent.world.next_event - 1, attended)

    def lively(self, room: WorldObject) -> bool:
        """Whether a room holds anyone to talk to."""
        return any(not Thinker(other).is_person or self.attended(other.id) for other in room.occupants)

    async def influenced(self, influences: Sequence[Influence]) -> Moment:
        for influence in influences:
            await influence(self.turn)
        return self

    @property
    def agent(self) -> WorldObject:
        return self.turn.agent

    @cached_property
    def asker(self) -> WorldObject | None:
        return self.agent.world.get(self.turn.addressed.source) if self.turn.addressed else None

    @cached_property
    def person_waits(self) -> bool:
        return from_person(self.agent, self.turn.addressed)

    @cached_property
    def question(self) -> str:
        """What the agent has just been asked, if it was a question."""
        words = quoted_words(self.turn.addressed.text) if self.turn.addressed else ""
        opening = r"(?i)(?:^|[,.!] )(?:who|what|when|where|why|which|how|(?:tell|remind) me)\b"
        return words if re.search("[?？]", words) or (self.person_waits and re.search(opening, words)) else ""

    @property
    def spoken(self) -> list[str]:
        """The last lines that the agent heard or said, up to this instant."""
        return novelty.spoken_lines(list(Memories(self.agent).recent)[-5 * novelty.EARSHOT :])

    @cached_property
    def staleness(self) -> float:
        if not self.turn.uses("novelty"):
            return 0.0
        return novelty.staleness(self.spoken, [self.agent.name, *(other.name for other in self.turn.company)])

    @property
    def in_english(self) -> bool:
        return bool(self.agent.world.setting("language", "English").casefold() == "english")

    @property
    def temperature(self) -> float:
        preferred = Thinker(self.agent).temperature
        wanted = self.agent.world.setting("temperature", _TEMPERATURE) if preferred is None else preferred
        return min(max(wanted, 0.0), 2.0)

    def words(self, key: str, **values: object) -> str:
        """A prompt or a cue, filled in."""
        return fill(self.agent.world.text(key), {"name": self.agent.name, **values})


def _last_deed(agent: WorldObject, before: Memory | None) -> Memory | None:
    earlier = dropwhile(lambda memory: before not in (None, memory), reversed(Memories(agent).recent))
    return next((memory for memory in earlier if memory.kind == "did"), None)
