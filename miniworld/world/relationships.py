"""Reads and edits the `## Relationships` section: an item to a person, with remarks and deeds under it."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from miniworld.language.meaning import understand
from miniworld.language.words import plain_words
from miniworld.typography import BULLETS
from miniworld.world.clock import to_datetime
from miniworld.world.components.society import Society
from miniworld.world.objects import WorldObject

#: Dated remarks kept for each person. What they came from stays in the memories.
REMARKS_KEPT = 3

_BULLET = re.compile(rf"\s*(?:(?:[-*+]|[0-9]{{1,3}}[.)]|#{{3,6}})\s+|[{BULLETS}]\s*|-(?=[^\W\d]))")
_AFTER_NAME = re.compile(r"[*_]*\s*(?:[:：(,]|\s[-–—]\s|—|$)[*_]*\s*")
_REMARK = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}: ")
_MERIT = re.compile(r"\(([a-z-]{1,30}):: *([-+−–]?) *([0-9]{1,2}) *\)$")


class Merit(NamedTuple):
    """A deed that counts for or against someone: `2026-06-05: Vi gave you the Kite. (gift:: +2)`."""

    line: int
    text: str
    kind: str
    worth: int


@dataclass(frozen=True)
class Relationship:
    name: str
    text: str
    #: Its first line in the section, and the line after its last.
    start: int
    end: int
    #: Line number and words of each dated remark, the oldest first.
    remarks: tuple[tuple[int, str], ...] = ()
    merits: tuple[Merit, ...] = ()

    @property
    def latest(self) -> str:
        return self.remarks[-1][1] if self.remarks else ""

    @property
    def opinion(self) -> str:
        """The latest words that name a feeling, or else what was first written."""
        remarks = (words for _, words in reversed(self.remarks) if understand(words).feeling is not None)
        return next(remarks, self.text)

    @property
    def tone(self) -> int:
        """1, 0 or -1, by its words alone."""
        return understand(self.opinion).feeling or 0


@lru_cache(maxsize=2048)
def relationships_in(section: str) -> tuple[Relationship, ...]:
    found: list[Relationship] = []
    under_heading = False
    for number, line in enumerate(section.split("\n")):
        bullet = _BULLET.match(line)
        words = line[bullet.end() if bullet else 0 :].strip()
        if not words:
            continue
        if found and (line[0].isspace() or (under_heading and line[0] != "#")):
            found[-1] = _continued(found[-1], number, words)
        else:
            under_heading = line[0] == "#"
            cut = _AFTER_NAME.search(words, 1)
            assert cut
            text = words[cut.start() :].strip("*_ ") if "(" in cut[0] else words[cut.end() :]
            found.append(Relationship(words[: cut.start()].strip("*_ "), text, number, number + 1))
    return tuple(found)


def _continued(entry: Relationship, number: int, words: str) -> Relationship:
    entry, dated = replace(entry, end=number + 1), _REMARK.match(words)
    words = words[dated.end() if dated else 0 :]
    if counted := _MERIT.search(words):
        worth = int(counted[3]) * (1 if counted[2] in ("", "+") else -1)
        merit = Merit(number, words[: counted.start()].strip(), counted[1], worth)
        return replace(entry, merits=(*entry.merits, merit))
    if dated:
        return replace(entry, remarks=(*entry.remarks, (number, words)))
    return replace(entry, text=f"{entry.text} {words}".strip())


@lru_cache(maxsize=8192)
def _entry_for(section: str, names: tuple[str, ...]) -> Relationship | None:
    entries, called = relationships_in(section), [plain_words(name) for name in names]
    for entry in entries:
        if plain_words(entry.name) in called or f"{entry.name}: {entry.text}".startswith(f"{names[0]}: "):
            return entry
    # A plain sentence, such as `Tom is your oldest friend.`
    sentences = (entry for entry in entries if not entry.text and entry.name[-1:] in ".!。")
    for entry in sentences:
        if called[0] and f" {' '.join(called[0])} " in f" {' '.join(plain_words(entry.name))} ":
            return replace(entry, name=names[0], text=entry.name)
    return None


def relationship(character: WorldObject, other: WorldObject) -> Relationship | None:
    section = Society(character).relationships
    return _entry_for(section, (other.name, *other.aliases)) if section else None


def with_remark(character: WorldObject, other: WorldObject, words: str) -> str:
    """The character's section with these words about the other. What a person wrote there stays."""
    section, known = Society(character).relationships, relationship(character, other)
    if known is None:
        return f"{section}\n- {other.name}: {words}".lstrip("\n")
    if words in (known.text, known.latest):
        return section
    return _added(character, known, words, {number for number, _ in known.remarks[: 1 - REMARKS_KEPT]})


def with_merit(
    character: WorldObject, other: WorldObject, words: str, kind: str, worth: int, replaced: Merit | None
) -> str:
    """The character's section with this deed of the other's, in place of an earlier one if given."""
    known, line = relationship(character, other), f"{words} ({kind}:: {worth:+})"
    if known is None:
        return f"{Society(character).relationships}\n- {other.name}:\n{_dated(character, line)}".lstrip("\n")
    return _added(character, known, line, {replaced.line} if replaced else set())


def _dated(character: WorldObject, words: str) -> str:
    return f"  - {to_datetime(character.world.clock).date().isoformat()}: {words}"


def _added(character: WorldObject, known: Relationship, words: str, stale: set[int]) -> str:
    lines = Society(character).relationships.split("\n")
    lines.insert(known.end, _dated(character, words))
    return "\n".join(line for number, line in enumerate(lines) if number not in stale)
