"""Events, and the memories that they leave."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

_QUOTED = re.compile(r'["“](.*)["”]', re.DOTALL)
_USE, _LONGEST_VERB = "use_", 40
MOST_VALENCE = 3
#: The act of a question that a rule has answered.
ANSWERED = "answered"


class Act(NamedTuple):
    """What a deed was about, by ids: only what every witness of it could tell."""

    verb: str
    room: int | None = None
    thing: int | None = None
    # The container that the thing left or entered, or the room on the far side of an exit.
    other: int | None = None
    amount: int = 1

    @classmethod
    def of_verb(cls, phrase: str, room: int | None, holder: int) -> Act:
        """The use of a markdown verb such as `water it`, which a memory file spells `use_water_it`."""
        words = re.findall(r"[^\W_]+", phrase)
        while len(_USE + "_".join(words)) > _LONGEST_VERB:
            words.pop()
        return cls(_USE + "_".join(words), room, holder)

    @property
    def phrase(self) -> str:
        """The markdown verb that was used, if one was. Then `thing` is what has that verb."""
        return self.verb.removeprefix(_USE).replace("_", " ") if self.verb.startswith(_USE) else ""


class Memory(NamedTuple):
    """One line that a character witnessed. Witnesses of one event share its number as their id.

    Kinds: `said` and `heard` (speech), `confided` (a whisper, given or received), `did` and `saw`,
    `thought`, `reason`, `felt` and `learnt`. A line typed into a memory file by hand may have text alone.
    """

    id: int | None
    at: float | None
    text: str
    kind: str = ""
    source: int | None = None
    to: int | None = None
    act: Act | None = None
    # How many characters of the text come before and after the spoken words, where quotes do not show it.
    margins: tuple[int, int] | None = None
    # How it felt to its owner, from -3 for the most painful to 3 for the happiest.
    valence: int = 0
    # What its owner could see then, as `sight/sightings.py` writes it.
    seen: str = ""

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> Memory:
        """Reads one back from JSON, in which older journals have only the first six parts."""
        memory = cls(*row)
        act, margins = memory.act, memory.margins
        if act or margins:
            return memory._replace(act=act and Act(*act), margins=margins and (margins[0], margins[1]))
        return memory

    @property
    def words(self) -> str:
        """What was said, whispered or thought. Of any other line, what it quotes, or else all of it."""
        if self.margins and sum(self.margins) < len(self.text):
            return self.text[self.margins[0] : len(self.text) - self.margins[1]]
        quoted = _QUOTED.search(self.text)
        return quoted[1] if quoted else self.text

    def quoting(self, words: str) -> Memory:
        """The same memory, sure to give these as its `words` if its text holds them."""
        if self.words == words or (start := self.text.rfind(words)) < 0:
            return self
        return self._replace(margins=(start, len(self.text) - start - len(words)))


class Remembered(NamedTuple):
    memory: Memory
    owners: tuple[int, ...]


@dataclass(slots=True)
class Event:
    """Something that happened. It holds private text, so only `text_for` may be shown to anyone."""

    number: int
    at: float
    kind: str
    actor: int | None = None
    room: int | None = None
    target: int | None = None
    actor_text: str = ""
    target_text: str = ""
    others_text: str = ""
    # Those in the room at the time, other than the actor.
    onlookers: tuple[int, ...] = ()
    # Whether its room was private at the time.
    private: bool = False
    act: Act | None = None
    # What was said or acted out for all to perceive, and what was kept from onlookers.
    words: str = ""
    secret: str = ""
    # The exit that was used, and what the act's thing was called then: a rule may since have removed it.
    exit: str = ""
    thing_name: str = ""

    def text_for(self, viewer: int | None) -> str:
        """What this character perceived; empty if nothing."""
        if viewer is None:
            return ""
        if viewer == self.actor:
            return self.actor_text
        if viewer == self.target and self.target_text:
            return self.target_text
        return self.others_text if viewer in self.onlookers else ""

    @property
    def witnesses(self) -> list[int]:
        involved = dict.fromkeys((self.actor, self.target, *self.onlookers))
        return [viewer for viewer in involved if viewer is not None and self.text_for(viewer)]
