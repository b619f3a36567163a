"""What a line is found to mean, before and after its words are matched to the world."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from miniworld.world.wishes import Wish

#: Put before the words of a goal, which is read otherwise than speech.
GOAL_MARK = ("goal", ":")


class Kind(StrEnum):
    REMARK = auto()
    REQUEST = auto()
    NEVER_MIND = auto()
    PROHIBITION = auto()
    QUESTION = auto()  # Of fact.
    SMALL_TALK = auto()  # A question of opinion, or how someone is.
    WHEREABOUTS = auto()  # It says where something or someone is.
    OFFER = auto()
    GREETING = auto()
    FAREWELL = auto()
    YES = auto()
    NO = auto()


class Tone(StrEnum):
    """Toward the hearer."""

    PLAIN = auto()
    THANKS = auto()
    APOLOGY = auto()
    INSULT = auto()
    COMPLIMENT = auto()


class Errand(StrEnum):
    """What is asked for or forbidden."""

    BRING = auto()  # To the speaker, or to someone else.
    TAKE = auto()
    PUT = auto()
    USE = auto()  # Any other verb.
    FOLLOW = auto()
    UNFOLLOW = auto()
    GO = auto()
    WAIT = auto()
    TELL = auto()
    FIND_OUT = auto()


class Role(StrEnum):
    NONE = auto()
    THING = auto()
    TO = auto()  # A person, a container or a room.
    FROM = auto()  # Where the thing is.
    TOOL = auto()
    VERB = auto()
    WORDS = auto()  # A message, or what is to be found out.


class Span(NamedTuple):
    role: Role
    text: str


@dataclass(frozen=True)
class Reading:
    """What can be told from the words alone."""

    kind: Kind = Kind.REMARK
    tone: Tone = Tone.PLAIN
    errand: Errand = Errand.USE
    spans: tuple[Span, ...] = ()
    #: False if there was nothing to read it with.
    is_read: bool = True

    def all(self, role: Role) -> list[str]:
        return [span.text for span in self.spans if span.role == role]

    def first(self, role: Role) -> str:
        return next(iter(self.all(role)), "")


UNREAD = Reading(is_read=False)


class Doubt(NamedTuple):
    """A request that waits for the answer to "which one?"."""

    reading: Reading
    #: The words that are unclear, and the ids that other unclear words have been settled as.
    words: str
    settled: tuple[tuple[str, int], ...] = ()


@dataclass(frozen=True)
class Understood:
    """What a line means in this world, to this hearer."""

    kind: Kind = Kind.REMARK
    tone: Tone = Tone.PLAIN
    #: What is asked for, or for a prohibition what is not to be done.
    wishes: tuple[Wish, ...] = ()
    #: The ids of what might be meant, where that is unclear. The hearer knows of them all.
    candidates: tuple[int, ...] = ()
    #: The words of a request that fit nothing in the world.
    missing: str = ""
    #: The ids of a thing or person, and of where it is said to be.
    sighting: tuple[int, int] | None = None
    is_read: bool = True
    doubt: Doubt | None = None
    #: Whether `missing` is a deed that cannot be done, and not the name of a thing.
    is_puzzling: bool = False

    @property
    def wish(self) -> Wish | None:
        return next(iter(self.wishes), None)
