"""The files of miniworld-changes/. Each holds what one branch changed between two commits."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, MAX_YAML_DEPTH, Fault, Unreadable
from miniworld.storage.disk.files import Folder, Stamp, stem_of
from miniworld.storage.markdown.document import Document, decode
from miniworld.storage.markdown.layout import Counters, read_counters
from miniworld.storage.markdown.merge import merges_by_entry
from miniworld.storage.markdown.yaml.read import plain
from miniworld.storage.sharing.checkout import MARK
from miniworld.storage.sharing.overlay import Entry, kind_of
from miniworld.world.clock import timestamp
from miniworld.world.components import possible_field
from miniworld.world.components.location import EXIT_KEYS
from miniworld.world.components.memory import NOTE
from miniworld.world.fields import Kind
from miniworld.world.values import read_number

CHANGES = "miniworld-changes"
SHEET = re.compile(rf"{CHANGES}/([0-9]{{4,9}}) {MARK}\.md")
# A link gives both path and id, since a file may have been renamed, or state no id.
LINK = re.compile(r"\[\[(.+)\|#([0-9]{1,10})\]\]")
REMEDY = "Take the file back from git, or delete the line."


class Row(NamedTuple):
    """An entry, its links still text, and the link to the object that it is about."""

    of: str
    entry: Entry


@dataclass(eq=False)
class Sheet:
    path: str
    counters: Counters = Counters()
    # What world.md's clock said. If it says less now, a person has set it back.
    world_clock: int = 0
    # The sheet that was last when this one was begun.
    follows: str = ""
    rows: list[Row] = field(default_factory=list)
    raw: bytes | None = None
    stamp: Stamp | None = None
    faults: list[Fault] = field(default_factory=list)
    lines: dict[int, int] = field(default_factory=dict)

    @property
    def order(self) -> tuple[int, float, str]:
        """Its number is above that of every sheet that its branch could see."""
        return int(stem_of(self.path).partition(" ")[0]), self.counters.clock, self.path

    def encoded(self) -> bytes:
        clock, next_id, next_event = self.counters
        lines = ["---", f"clock: {timestamp(clock)}", f"next_id: {next_id}", f"next_event: {next_event}"]
        lines += [f"world_clock: {self.world_clock}", f'follows: "{self.follows}"', "---"]
        for of, (where, *values) in self.rows:
            parts = zip(("of", "key", "was", "now", "over"), (of, where, *values), strict=True)
            row = {name: value for name, value in parts if value is not None}
            lines.append("- " + json.dumps(row, ensure_ascii=False))
        return "\n".join([*lines, ""]).encode(errors="replace")


def read_sheet(folder: Folder, path: str) -> Sheet:
    sheet = Sheet(path)
    try:
        sheet.raw, sheet.stamp = folder.read(path, MAX_MEMORY_FILE_BYTES)
        front, _, body = decode(sheet.raw)[0].replace("\r\n", "\n").partition("\n---\n")
        document = Document(f"{front}\n---\n".encode())
        if "clock" not in document.data:
            raise Unreadable("This is not a file of changes.", "Take it back from git, or delete it.")
    except FileNotFoundError:
        return sheet
    except Unreadable as error:
        sheet.faults.append(error.at(path))
        return sheet
    sheet.counters = read_counters(document, [])
    sheet.world_clock = int(read_number(document.data.get("world_clock")) or 0)
    sheet.follows = str(document.data.get("follows", ""))
    for number, line in enumerate(body.split("\n"), front.count("\n") + 3):
        if row := _row(line):
            sheet.lines[len(sheet.rows)] = number
            sheet.rows.append(row)
        elif line.strip() and len(sheet.faults) < 20:
            sheet.faults.append(Fault(path, number, "This change cannot be read.", REMEDY))
    return sheet


def _row(line: str) -> Row | None:
    try:
        row = plain(json.loads(line.removeprefix("- "), parse_constant=int))
        of, where = row["of"], row["key"]
        if LINK.fullmatch(of) and _all(where, str) and len(where) in (1, 2) and _is_shallow(row):
            return Row(of, Entry(tuple(where), row.get("was"), row.get("now"), row.get("over")))
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    return None


def _is_shallow(value: Any, room: int = MAX_YAML_DEPTH) -> bool:
    inner: Iterable[Any] = value.values() if isinstance(value, dict) else value if _all(value, object) else ()
    return room > 0 and all(_is_shallow(each, room - 1) for each in inner)


def _all(values: Any, wanted: type) -> bool:
    return isinstance(values, list) and all(isinstance(value, wanted) for value in values)


def fits(type: str, entry: Entry) -> bool:
    """Tell whether an entry holds only what the file of an object of this type could."""
    key, values = entry.where[0], [value for value in entry[1:] if value is not None]
    kind, field = kind_of(type, key), possible_field(type, key)
    if kind in (None, Kind.SECTIONS) or bool(entry.where[1:]) != merges_by_entry(type, key):
        return False
    if key.startswith(NOTE):
        return all(map(_is_note, values))
    if key == "type":
        return all(value == type for value in values)
    if field is None or not all(_is_of(field.kind, value, field.choices) for value in values):
        return False
    return field.kind not in (Kind.NUMBER, Kind.SECONDS) or not any(map(field.range_missed_by, values))


def _is_note(note: Any) -> bool:
    if not isinstance(note, dict):
        return False
    return _all([note.get("text"), note.get("kind", "")], str) and _all(note.get("sources", []), int)


def _is_of(kind: Kind | None, value: Any, choices: tuple[str, ...] = ()) -> bool:
    match kind:
        case Kind.MAP | Kind.DATA:
            return True
        case Kind.FLAG:
            return isinstance(value, bool)
        case Kind.NUMBER | Kind.SECONDS:
            number = None if isinstance(value, str) else read_number(value)
            return number is not None and (kind is Kind.NUMBER or number > 0)
        case Kind.LINKS | Kind.NAMES | Kind.COMPONENTS:
            return _all(value, str)
        case Kind.EXITS:
            return isinstance(value, dict) and all(_is_of(EXIT_KEYS.get(k), v) for k, v in value.items())
    return kind is not None and isinstance(value, str) and (not choices or value in choices)
