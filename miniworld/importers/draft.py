"""What a source holds, in the world's own terms, before any of it is added."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from miniworld.commands.building.making import MAX_NAME
from miniworld.errors import UserError
from miniworld.storage.markdown.document import decode
from miniworld.world.text import clean

MAX_SOURCE_BYTES = 64_000_000
MAX_OBJECTS = 20_000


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
        self.name = as_name(self.name) or f"Unnamed {self.type}"
        self.fields = {key: value for key, value in self.fields.items() if value not in (None, "", [], {})}


@dataclass
class LoreEntry:
    book: str
    title: str
    text: str
    keys: list[str]
    secondary_keys: list[str]
    always: bool
    enabled: bool
    order: float | None
    # The key of the one character who knows it, if it is not for everyone.
    holder: str | None = None


@dataclass
class Draft:
    format: str
    things: list[Thing] = field(default_factory=list)
    lore: list[LoreEntry] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def add(self, thing: Thing) -> Thing:
        if len(self.things) >= MAX_OBJECTS:
            raise UserError(f"That is more than {MAX_OBJECTS:,} rooms and things. Import a part of it.")
        self.things.append(thing)
        return thing

    def leave_out(self, what: object, why: str) -> None:
        self.left_out.append(f"{what}: {why}")


def fingerprint(format: str, *parts: object) -> str:
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
    return f"{format}-{digest[:16]}"


def as_text(value: object) -> str:
    """Text out of whatever a format's writers put where text belongs."""
    if isinstance(value, dict):
        return "\n\n".join(filter(None, map(as_text, value.values())))
    if isinstance(value, list):
        return "\n".join(filter(None, map(as_text, value)))
    return "" if value is None else clean(str(value)).strip()


def as_name(value: object) -> str:
    return " ".join(as_text(value).split())[:MAX_NAME].strip()


def as_names(value: object) -> list[str]:
    items = value if isinstance(value, list) else as_text(value).split(",")
    return list(dict.fromkeys(filter(None, map(as_name, items))))


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise UserError(f"{path} is not an ordinary file.")
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise UserError(f"{path} is larger than {MAX_SOURCE_BYTES // 1_000_000} MB, the most that is read.")
    return path.read_bytes()


def text_of(data: bytes) -> str:
    return clean(decode(data)[0].removeprefix("\ufeff"))


def read_text(path: Path) -> str:
    return text_of(read_bytes(path))


def inside(root: Path, path: Path) -> bool:
    """False for what a link would fetch from elsewhere on this machine."""
    return path.resolve().is_relative_to(root.resolve())
