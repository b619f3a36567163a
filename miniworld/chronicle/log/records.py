"""The facts that stories are made of, and who may know each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

# Kinds of record that no event has. The others are named as their events are.
USE, NEWS = "use", "happening"
MADE, ENDED = "made", "ended"
AIMED, ACHIEVED, GAVE_UP, ATTENDED = "aimed", "achieved", "gave_up", "attended"
FELT, VEXED = "felt", "vexed"
SPEECH = ("say", "whisper")
MOVES = ("take", "drop", "put", "give")


class Ref(NamedTuple):
    """An object, as it was called at the time."""

    id: int
    name: str
    type: str = ""
    #: What it is a copy of, or else itself.
    original: int = 0
    #: A stack has no history of its own, since its parts split and join.
    is_stack: bool = False


NOBODY = Ref(-1, "")


class Audience(Enum):
    """Who may know a record, besides its witnesses."""

    #: Spectators and wizards.
    ANYONE = auto()
    WIZARDS = auto()
    #: A wizard who has asked for private words.
    PRYING = auto()
    #: It repeats, in the second person, what wizards have in another record.
    NONE = auto()


@dataclass(slots=True, eq=False)
class Record:
    """One fact. Whoever may know it may know all of it, so what is more private is another record."""

    #: The journal's entry, which records of one input share.
    entry: int
    at: float
    kind: str
    audience: Audience
    witnesses: tuple[int, ...]
    actor: Ref = NOBODY
    target: Ref = NOBODY
    room: Ref = NOBODY
    #: What it reads as, where an event stands behind it. It is shown, and never read for its meaning.
    text: str = ""
    #: That event's number. Of a feeling or a making, the number of the event that caused it.
    event: int = 0
    thing: Ref = NOBODY
    #: The container that the thing left or entered.
    other: Ref = NOBODY
    amount: int = 1
    #: What was said, a goal, a promised task, a refused verb, or the cause of a feeling.
    words: str = ""
    #: Why a goal was given up, the kind of deed behind a feeling, or the kind of wish that was refused.
    detail: str = ""
    #: How far regard moved. Of a goal, 1 if it was its owner's from the start, and 0 if picked in passing.
    worth: int = 0


@dataclass(frozen=True)
class Reader:
    """With no character and no rights it is a spectator."""

    character: int | None = None
    wizard: bool = False
    prying: bool = False
    #: The rooms that are private now.
    hidden: frozenset[int] = frozenset()

    def known(self, records: Iterable[Record]) -> list[Record]:
        """Keep what this reader may know. Stories are found in these alone, so they can leak nothing."""
        me = self.character
        if self.wizard:
            open_to = (Audience.ANYONE, Audience.WIZARDS, *[Audience.PRYING] * self.prying)
            return [
                each
                for each in records
                if each.audience in open_to or (each.audience is Audience.PRYING and me in each.witnesses)
            ]
        if me is not None:
            return [each for each in records if me in each.witnesses]
        return [
            each for each in records if each.audience is Audience.ANYONE and each.room.id not in self.hidden
        ]
