"""Reads and edits the `## Relationships` section: one item to a person, with dated remarks under it."""

import re
from dataclasses import dataclass
from functools import lru_cache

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


@dataclass(frozen=True)
class Relationship:
    name: str
    text: str
    #: Its first line in the section, and the line after its last.
    start: int
    end: int
    #: Line number and words of each dated remark, the oldest first.
    remarks: tuple[tuple[int, str], ...] = ()

    @property
    def latest(self) -> str:
        return self.remarks[-1][1] if self.remarks else ""

    @property
    def warmth(self) -> int:
        """1, 0 or -1, by the latest words that name a feeling."""
        for words in (*(words for _, words in reversed(self.remarks)), self.text):
            if (feeling := understand(words).feeling) is not None:
                return feeling
        return 0


@lru_cache(maxsize=2048)
def _parsed(section: str) -> tuple[Relationship, ...]:
    found: list[Relationship] = []
    under_heading = False
    for number, line in enumerate(section.split("\n")):
        bullet = _BULLET.match(line)
        words = line[bullet.end() if bullet else 0 :].strip()
        if not words:
            continue
        if found and (line[0].isspace() or (under_heading and line[0] != "#")):
            last = found[-1]
            if remark := _REMARK.match(words):
                text, remarks = last.text, (*last.remarks, (number, words[remark.end() :]))
            else:
                text, remarks = f"{last.text} {words}".strip(), last.remarks
            found[-1] = Relationship(last.name, text, last.start, number + 1, remarks)
        else:
            under_heading = line[0] == "#"
            cut = _AFTER_NAME.search(words, 1)
            assert cut
            text = words[cut.start() :].strip("*_ ") if "(" in cut[0] else words[cut.end() :]
            found.append(Relationship(words[: cut.start()].strip("*_ "), text, number, number + 1))
    return tuple(found)


@lru_cache(maxsize=8192)
def _entry_for(section: str, names: tuple[str, ...]) -> Relationship | None:
    entries, called = _parsed(section), [plain_words(name) for name in names]
    for entry in entries:
        if plain_words(entry.name) in called or f"{entry.name}: {entry.text}".startswith(f"{names[0]}: "):
            return entry
    # A plain sentence, such as `Tom is your oldest friend.`
    sentences = (entry for entry in entries if not entry.text and entry.name[-1:] in ".!。")
    for entry in sentences:
        if called[0] and f" {' '.join(called[0])} " in f" {' '.join(plain_words(entry.name))} ":
            return Relationship(names[0], entry.name, entry.start, entry.end, entry.remarks)
    return None


def relationship(character: WorldObject, other: WorldObject) -> Relationship | None:
    section = Society(character).relationships
    return _entry_for(section, (other.name, *other.aliases)) if section else None


def warmth(character: WorldObject, other: WorldObject) -> int:
    known = relationship(character, other)
    return known.warmth if known else 0


def with_remark(character: WorldObject, other: WorldObject, words: str) -> str:
    """The character's section with these words about the other. What a person wrote there stays."""
    section, known = Society(character).relationships, relationship(character, other)
    if known is None:
        return f"{section}\n- {other.name}: {words}".lstrip("\n")
    if words in (known.text, known.latest):
        return section
    lines = section.split("\n")
    lines.insert(known.end, f"  - {to_datetime(character.world.clock).date().isoformat()}: {words}")
    stale = {number for number, _ in known.remarks[: 1 - REMARKS_KEPT]}
    return "\n".join(line for number, line in enumerate(lines) if number not in stale)
