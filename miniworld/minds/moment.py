"""An observation made ready for a model: the history that fits its prompt, and what comes to mind."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile

from miniworld.commands.engine.matching import company
from miniworld.language.meaning import understand
from miniworld.language.words import gist
from miniworld.minds.aids import aid_on
from miniworld.minds.discretion import Discretion
from miniworld.minds.observation import Observation
from miniworld.minds.window import Budget, window
from miniworld.minds.words import novelty
from miniworld.models.protocol import Model
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.components.vector_store import Passage
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill

_TEMPERATURE = 0.7


@dataclass(frozen=True)
class Knowledge:
    name: str
    text: str
    stable: bool
    score: float | None
    #: What was recalled, cut down as `text` is.
    origin: Memory | Passage | None


@dataclass(frozen=True)
class Urge:
    """Something on an agent's mind: news to pass on, or with `line` a reason to make that move.

    All ordinary deeds together have a `weight` of about 1.
    """

    text: str
    to: WorldObject | None = None
    line: str = ""
    weight: float = 1.0
    source: str = ""


@dataclass
class Moment(Observation):
    model: Model
    #: Whether the prompt is a scene in the third person, for the model to continue.
    scripted: bool
    budget: Budget
    #: The memories that the prompt holds anyway, oldest first.
    history: list[Memory]
    #: What the moment is about, as text to search with.
    query: str
    discretion: Discretion
    knowledge: list[Knowledge] = field(default_factory=list)
    urges: list[Urge] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, observed: Observation, model: Model, *, scripted: bool = False, reserved: int = 0) -> Moment:
        agent, room, addressed, seen = observed.agent, observed.room, observed.addressed, observed.seen
        budget, (start, set_in) = Budget.of(model, reserved), observed.mind.bookmark
        # A script opens with its setting, so a new room has it read afresh. It begins at the walk there.
        if scripted and room is not None and set_in not in (None, room.id):
            start = _last_deed(agent, before=addressed)
        history = window(Memories(agent).recent, start, agent.name if scripted else "", budget)
        discretion = Discretion.of(agent, company(agent))
        history = [
            memory for memory in history if memory == addressed or not discretion.would_tell(memory.text)
        ]
        lines = [addressed.words] if addressed else novelty.spoken_lines(history[-4:])[-2:]
        query = " ".join(lines) or f"{seen['name']}. {seen['description']}"
        return cls(
            **vars(observed),
            model=model,
            scripted=scripted,
            budget=budget,
            history=history,
            query=query[:400],
            discretion=discretion,
        )

    @property
    def small(self) -> bool:
        return self.model.is_small

    def uses(self, aid: str) -> bool:
        return aid_on(self.world, aid)

    def know(
        self,
        name: str,
        text: str,
        *,
        stable: bool = False,
        score: float | None = None,
        origin: Memory | Passage | None = None,
    ) -> None:
        """Add to the prompt's section `name`, best first: what the budget cannot hold is left out.

        Stable text goes in the cached prefix, so each change to it has the whole prompt read again.
        """
        if text.strip():
            self.knowledge.append(Knowledge(name, text.strip(), stable, score, origin))

    def keep_secrets(self) -> None:
        """Put out of mind what would give a secret away, and bring in what may be said of each."""
        tells = self.discretion.would_tell
        self.knowledge = [item for item in self.knowledge if not tells(item.text)]
        self.urges = [urge for urge in self.urges if not tells(urge.text)]
        sayable = [text for _, text in self.discretion.sayable(self.agent)]
        for text in sorted(sayable, key=lambda text: -len(gist(text) & gist(self.query))):
            if not self.small or gist(text) & gist(self.query) - gist(self.agent.name):
                self.know("known", text)

    def weigh(self, verb_or_line: str, factor: float) -> None:
        """Make moves likelier or less likely to be on a menu; 0 removes them."""
        key = verb_or_line.casefold().rstrip(" ->")
        self.weights[key] = self.weights.get(key, 1.0) * factor

    @cached_property
    def question(self) -> str:
        """What the agent has just been asked, if it was a question."""
        words = self.addressed.words if self.addressed else ""
        asks = understand(words).sounds_like_a_question if self.person_waits else re.search("[?？]", words)
        return words if asks else ""

    @property
    def spoken(self) -> list[str]:
        """The last lines that the agent heard or said, up to this instant."""
        return novelty.spoken_lines(list(Memories(self.agent).recent)[-5 * novelty.EARSHOT :])

    @cached_property
    def staleness(self) -> float:
        if not self.uses("novelty"):
            return 0.0
        return novelty.staleness(self.spoken, [self.agent.name, *(other.name for other in self.company)])

    @property
    def in_english(self) -> bool:
        return bool(self.world.setting("language", "English").casefold() == "english")

    @property
    def temperature(self) -> float:
        preferred = Thinker(self.agent).temperature
        wanted = self.world.setting("temperature", _TEMPERATURE) if preferred is None else preferred
        return min(max(wanted, 0.0), 2.0)

    def words(self, key: str, **values: object) -> str:
        """Fill in a prompt or a cue."""
        return fill(self.world.text(key), {"name": self.agent.name, **values})


#: Adds to a moment before its prompt is built. It also runs for previews, so it changes nothing else.
Influence = Callable[[Moment], Awaitable[None]]


def _last_deed(agent: WorldObject, before: Memory | None) -> Memory | None:
    earlier = dropwhile(lambda memory: before not in (None, memory), reversed(Memories(agent).recent))
    return next((memory for memory in earlier if memory.kind == "did"), None)
