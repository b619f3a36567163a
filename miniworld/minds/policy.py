"""The second step of a turn: what a policy is, what it may use, and what it hands back."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from miniworld.commands.engine.registry import Registry
from miniworld.commands.resolves import Resolve
from miniworld.minds.conversation import Purpose
from miniworld.minds.mind import Bookmark
from miniworld.minds.moment import Influence, Moment
from miniworld.minds.observation import Observation
from miniworld.minds.prompt import Prompt
from miniworld.minds.understanding.service import Understanding
from miniworld.minds.words.meaning import Meanings
from miniworld.models.protocol import Completion, Model, OnText, Seat
from miniworld.world.objects import WorldObject

if TYPE_CHECKING:
    from miniworld.minds.knowing.finding import Finder
    from miniworld.minds.policies.own.playing import Player


@dataclass(frozen=True)
class Decision:
    """A `command args | reason` line, or why the turn comes to none."""

    line: str = ""
    error: str = ""
    #: Checks, just before the commit, that the world has not moved on in a way that spoils it.
    still_fits: Callable[[], bool] = lambda: True
    #: Whether it was made with what was said to the agent in mind, which then needs no other answer.
    heeds: bool = True
    #: Whether the model failed to type a command at all.
    fumbled: bool = False
    #: The room to walk on to in the next turns.
    destination: int | None = None
    #: The source of the urge that it acts on, and the subject that it raises.
    urge: str = ""
    subject: str = ""
    #: Why it speaks and to whom, if the line is part of a guided conversation.
    purpose: Purpose | None = None
    listener: int | None = None
    #: Where the next prompt's history begins; None leaves that as it is.
    bookmark: Bookmark | None = None
    #: What the agent has made up its mind to, such as a promise. Each is applied as an input, after the line.
    resolves: tuple[Resolve, ...] = ()
    #: Is told at the commit whether the line was accepted, so that a plan can go on or be made again.
    on_outcome: Callable[[bool], None] = lambda accepted: None


@dataclass
class Attempt:
    prompt: Prompt
    reply: Completion
    #: Why the reply was not used.
    flaw: str = ""
    #: The line by which it looked something up, in place of acting.
    looked_up: str = ""


async def _no_model(agent: WorldObject) -> None:
    return None


async def _at_once(work: Callable[[], Awaitable[Any]]) -> Any:
    return await work()


@dataclass
class Means:
    """What a policy may use. Only one that `uses_model` is given a seat."""

    registry: Registry
    influences: Sequence[Influence]
    meanings: Meanings
    #: Searches an agent's memories, and gives what a player would read.
    recall: Callable[[WorldObject, str], Awaitable[str]]
    finder: Finder
    understanding: Understanding = field(default_factory=Understanding)
    seat: Seat | None = None
    #: Gives the model that an agent would get, without loading it; None if there is none to be had.
    model_for: Callable[[WorldObject], Awaitable[Model | None]] = _no_model
    #: Shows a waiting person the answer as it is written.
    show_draft: OnText | None = None
    #: Awaits slow work that reads nothing of the world and gives plain data. A run goes on meanwhile.
    apart: Callable[[Callable[[], Awaitable[Any]]], Awaitable[Any]] = _at_once
    #: Every call so far, so that each is accounted for even if a later one fails.
    attempts: list[Attempt] = field(default_factory=list)
    #: The user's own policies, by the id of the character that each plays.
    own: dict[int, Player] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        assert self.seat, "declare the policy with uses_model=True"
        return self.seat.model

    async def bring_to_mind(self, moment: Moment) -> Moment:
        """Add the memories, lore, goals and news that fit the moment."""
        for influence in self.influences:
            await influence(moment)
        moment.keep_secrets()
        return moment

    async def ask(self, prompt: Prompt) -> Attempt:
        assert self.seat, "declare the policy with uses_model=True"
        show = self.show_draft
        reply = await self.seat.complete(prompt.request, show and (lambda text: show(prompt.draft(text))))
        self.attempts.append(Attempt(prompt, reply))
        return self.attempts[-1]


class Preview(NamedTuple):
    """What a policy would put to the model now, for the inspector."""

    moment: Moment
    prompt: Prompt | None
    #: Every move that is open to the agent.
    legal: list[str]


Decide = Callable[[Observation, Means], Awaitable[Decision | None]]
Foresee = Callable[[Observation, Means, Model], Awaitable[Preview | None]]


@dataclass(frozen=True, eq=False)
class Policy:
    decide: Decide
    source: str
    order: int
    uses_model: bool
    preview: Foresee | None


def policy(
    source: str, *, order: int, uses_model: bool = False, preview: Foresee | None = None
) -> Callable[[Decide], Policy]:
    """Declare a way to decide, in any module of `minds.policies`. It must change nothing.

    Those that use no model are asked first, and then by `order`, until one gives a decision instead of None.
    `source` is what the records of its turns say.
    """
    return lambda decide: Policy(decide, source, order, uses_model, preview)
