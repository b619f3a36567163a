"""What world.md says about the vault itself: its format, its counters, and which files are what."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from miniworld.errors import UserError
from miniworld.storage.disk.faults import MAX_ID, Fault
from miniworld.storage.disk.files import fold
from miniworld.storage.markdown.codec import lookup, typed_key
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.prose import TAG
from miniworld.storage.markdown.yaml.read import is_blank
from miniworld.world.clock import from_datetime, later
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.values import read_number
from miniworld.world.world import World

FORMAT = 1
WORLD_FILE = "world.md"
CONFLICTS_FILE = "miniworld-conflicts.md"
HOME_OF = {ROOM: "rooms", CHARACTER: "characters", ITEM: "items"}
NOTES, MEMORIES = "notes", "memories"
TEXT_FOLDERS = ("text", "prompts", "lore")
# What a file can be besides an object.
NOTE_FILE, MEMORY_FILE, TEXT_FILE = "note", "memory", "text"

_BY_TOP_FOLDER = {
    **{folder: type for type, folder in HOME_OF.items()},
    NOTES: NOTE_FILE,
    MEMORIES: MEMORY_FILE,
    **dict.fromkeys(TEXT_FOLDERS, TEXT_FILE),
}
_INLINE_TAG = re.compile(rf"(?<!\S){TAG}")


class NewerFormat(UserError):
    pass


class Counters(NamedTuple):
    clock: float = 0.0
    next_id: int = 1
    next_event: int = 1

    @classmethod
    def of(cls, world: World) -> "Counters":
        return cls(world.clock, world.next_id, world.next_event)

    def highest_with(self, other: "Counters") -> "Counters":
        return Counters(
            later(self.clock, other.clock),
            max(self.next_id, other.next_id),
            max(self.next_event, other.next_event),
        )

    def raise_in(self, world: World) -> None:
        world.clock = later(world.clock, self.clock)
        world.next_id = max(world.next_id, self.next_id)
        world.next_event = max(world.next_event, self.next_event)


@dataclass
class Layout:
    folders: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)

    def type_by_path(self, path: str) -> str | None:
        if self.folders:
            folded = fold(path)
            if mapped := [folder for folder in self.folders if folded.startswith(folder)]:
                return self.folders[max(mapped, key=len)]
        top, inside, _ = path.partition("/")
        return _BY_TOP_FOLDER.get(top.lower()) if inside else None

    def type_by_tag(self, document: Document) -> str | None:
        listed = lookup(document.data, "tags") or lookup(document.data, "tag") or []
        words = " ".join(map(str, listed)) if isinstance(listed, list) else str(listed)
        for tag in [*re.split(r"[\s,]+", words), *_INLINE_TAG.findall(document.body)]:
            nested = fold(tag).lstrip("#") + "/"
            for mapped, type in self.tags.items():
                if nested.startswith(mapped + "/"):
                    return type
        return None


def is_mapped(path: str) -> bool:
    """Whether an object's file is one only because world.md says so."""
    return path.partition("/")[0].lower() not in HOME_OF.values()


def refuse_newer(document: Document) -> None:
    stated = lookup(document.data, "format")
    number = FORMAT if stated is None else read_number(stated)
    if number is None or number > FORMAT:
        raise NewerFormat(
            f"{WORLD_FILE} says `format: {stated}`, but this Miniworld reads format {FORMAT}. "
            "Upgrade Miniworld to open this newer world. Nothing was changed."
        )


def read_layout(document: Document, faults: list[Fault]) -> Layout:
    """`types:` maps either way round: `NPCs/: character`, or `character: [NPCs/, "#npc"]`."""
    layout = Layout()
    types = lookup(document.data, "types")
    for key, value in (types if isinstance(types, dict) else {"": types} if types else {}).items():
        sources = value if isinstance(value, list) else [value]
        type = _type_named(value)
        if type and not _type_named(key):
            sources = [key]
        else:
            type = _type_named(key)
        for source in sources:
            if (
                not key
                or not type
                or not isinstance(source, str)
                or is_blank(source)
                or not source.strip("/.#")
            ):
                remedy = 'Write `character: [NPCs/, "#npc"]`, with a tag in quotes; likewise room and item.'
                line = document.line_of(typed_key(document.data, "types"), key)
                faults.append(Fault(WORLD_FILE, line, "This entry of `types` is not understood.", remedy))
            elif source.startswith(("#", "tag:")):
                layout.tags[fold(source.removeprefix("tag:").strip("# "))] = type
            else:
                layout.folders[fold(source.replace("\\", "/").removeprefix("./").strip("/ ")) + "/"] = type
    return layout


def _type_named(word: object) -> str | None:
    singular = str(word).strip().lower().removesuffix("s")
    return singular if singular in HOME_OF else None


def read_counters(document: Document, faults: list[Fault]) -> Counters:
    def ignore(key: str, expected: str) -> None:
        line = document.line_of(typed_key(document.data, key))
        faults.append(Fault(WORLD_FILE, line, f"`{key}` is ignored.", f"It takes {expected}.", True))

    def count(key: str, limit: int) -> int:
        number = read_number(lookup(document.data, key) or 1)
        if isinstance(number, int) and 0 < number < limit:
            return number
        ignore(key, "a whole number")
        return 1

    clock = 0.0
    if (stated := lookup(document.data, "clock")) is not None:
        try:
            year, dash, rest = str(stated).strip().partition("-")
            clock = from_datetime(datetime.fromisoformat(year.zfill(4) + dash + rest))
        except ValueError:
            ignore("clock", "a time in the years 1 to 9999, such as 1926-12-25T14:00:00")
    return Counters(clock, count("next_id", 2 * MAX_ID), count("next_event", 10**17))
