"""One agent's turn while it is being prepared: what others may read of it and add to it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from random import Random

from miniworld.commands.engine.matching import company
from miniworld.minds.aids import aid_on
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.world import World


@dataclass(frozen=True)
class Knowledge:
    name: str
    text: str
    stable: bool
    score: float | None


@dataclass(frozen=True)
class Urge:
    """Something on an agent's mind: news to pass on, or with `line` a reason to make that move."""

    text: str
    to: WorldObject | None = None
    line: str = ""
    weight: float = 1.0
    source: str = ""


@dataclass
class Turn:
    agent: WorldObject
    random: Random
    #: Whether the model is a small one, which is helped by little text and slowed by every word.
    small: bool = False
    #: The memories that the prompt holds anyway, oldest first.
    history: list[Memory] = field(default_factory=list)
    #: A line that was aimed at the agent and has had no answer.
    addressed: Memory | None = None
    #: What the moment is about, as text to search with.
    query: str = ""
    #: People's characters whom nobody is playing. They are no company.
    absent: frozenset[int] = frozenset()
    knowledge: list[Knowledge] = field(default_factory=list)
    urges: list[Urge] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)

    @property
    def world(self) -> World:
        return self.agent.world

    @property
    def company(self) -> list[WorldObject]:
        return [other for other in company(self.agent) if other.id not in self.absent]

    def uses(self, aid: str) -> bool:
        return aid_on(self.world, aid)

    def know(self, name: str, text: str, *, stable: bool = False, score: float | None = None) -> None:
        """Adds to the prompt's section `name`, best first: what the budget cannot hold is left out.

        Stable text goes in the cached prefix, so each change to it has the whole prompt read again.
        """
        if text.strip():
            self.knowledge.append(Knowledge(name, text.strip(), stable, score))

    def urge(
        self,
        text: str,
        *,
        to: WorldObject | None = None,
        line: str = "",
        weight: float = 1.0,
        source: str = "",
    ) -> None:
        """Puts something on the agent's mind. All ordinary deeds together weigh about 1."""
        self.urges.append(Urge(text, to, line, weight, source))

    def weigh(self, verb_or_line: str, factor: float) -> None:
        """Makes moves likelier or less likely to be on the menu; 0 removes them."""
        key = verb_or_line.casefold().rstrip(" ->")
        self.weights[key] = self.weights.get(key, 1.0) * factor


#: Runs before each prompt is built, also for dry runs, so it changes nothing but the turn.
Influence = Callable[[Turn], Awaitable[None]]
