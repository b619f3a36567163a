"""What a source holds, in the world's own terms, before any of it is added."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unicodedata import normalize

from miniworld.commands.building.making import MAX_NAME
from miniworld.importers.limits import (
    MAX_OBJECTS,
    MAX_SOURCE_BYTES,
    at_most,
    fits_a_file,
    no_larger,
    no_long_line,
)
from miniworld.world.text import clean

# Unicode keeps these for a program's own use, and the reader of front matter uses them.
_NONCHARACTERS = re.compile("[\ufdd0-\ufdef]")


@dataclass
class Thing:
    """A room, character or item. `key` is the same each time the same source is read."""

    key: str
    type: str
    name: str
    fields: dict[str, Any] = field(default_factory=dict)
    # The key of what holds it, or for a room of the room to join it to if nothing else leads there.
    location: str | None = None
    nowhere: bool = False
    # As in a room's file, but `to` is a key. `both_ways` asks for a way back where there is none.
    exits: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    memories: list[tuple[float | None, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.fields = {key: value for key, value in self.fields.items() if value not in (None, "", [], {})}


@dataclass
class LoreEntry:
    key: str
    book: str
    title: str
    text: str
    # The note's front matter, by the keys of `world.lore`.
    settings: dict[str, Any]
    # The key of the imported character whose card held it.
    holder: str | None = None


@dataclass
class Part:
    """One mapping in the source, such as a lore entry, with the keys that no reader has used."""

    kind: str
    title: str
    unread: dict[str, Any]


class Remark(NamedTuple):
    what: str
    why: str

    def __str__(self) -> str:
        return f"{self.what}: {self.why}"


@dataclass
class Draft:
    format: str
    things: list[Thing] = field(default_factory=list)
    lore: list[LoreEntry] = field(default_factory=list)
    left_out: list[Remark] = field(default_factory=list)
    changed: list[Remark] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    _keys: Counter[str] = field(default_factory=Counter)
    _characters: int = 0

    def add(self, thing: Thing) -> Thing:
        at_most(MAX_OBJECTS, len(self.things) + 1, "it has more than {} rooms and things.")
        thing.key = self.distinct(thing.key)
        thing.name = self.name(normalize("NFC", thing.name)) or f"Unnamed {thing.type}"
        self.things.append(thing)
        return thing

    def distinct(self, key: str) -> str:
        """Number a key that has been used, so that the second of two twins is not taken for a repeat."""
        self._keys[key] += 1
        return key if self._keys[key] == 1 else f"{key}-{self._keys[key]}"

    def text(self, text: str, what: object) -> str:
        """Admit text into the import: within the limits, and without what a terminal would obey."""
        fits_a_file(len(text), str(what))
        cleaned = _NONCHARACTERS.sub("", clean(text))
        no_long_line(cleaned, str(what))
        if len(cleaned) < len(text) - text.count("\r\n"):
            self.change(what, "control characters were taken out")
        return cleaned

    def count(self, characters: int) -> None:
        """Count text against the whole, where a macro or an alias can make much of it from little."""
        self._characters += characters
        no_larger(MAX_SOURCE_BYTES, self._characters, "its text, all told,")

    def name(self, text: str) -> str:
        name = " ".join(self.text(text, "a name").split())
        if len(name) > MAX_NAME:
            self.change(f'the name "{name[:40]}…"', f"cut to {MAX_NAME} characters")
        return name[:MAX_NAME].strip()

    def leave_out(self, what: object, why: str) -> None:
        self.left_out.append(Remark(str(what), why))

    def change(self, what: object, how: str) -> None:
        self.changed.append(Remark(str(what), how))


def fingerprint(format: str, *parts: object) -> str:
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
    return f"{format}-{digest[:16]}"
