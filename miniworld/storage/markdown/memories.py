"""Memory files: one list item per memory, one file per character and day."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Fault, Unreadable
from miniworld.storage.disk.files import Folder, is_markdown, stem_of
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.document import decode
from miniworld.storage.markdown.titles import is_gm, label_in
from miniworld.typography import BULLETS, SPACES
from miniworld.world.clock import from_datetime, to_datetime
from miniworld.world.events import Act, Memory

_DAY = 86400
_BULLET = rf"(?:[-*+]|\d{{1,3}}[.)])(?:[ \t{SPACES}]+|$)|[{BULLETS}][ \t{SPACES}]*|[-+](?=\w)"
_ITEM = re.compile(rf" ?(?:{_BULLET})(?:(\d\d?):([0-5]\d)(?::([0-5]\d))?(?:[ {SPACES}]|$))?")
# The later fields match only in the shape that we write, since people use such names in fields of their own.
_METADATA = (
    r"(?:kind|from|to):: *[^()]{0,100}|did:: *\w{1,40}|(?:room|thing|other|amount):: *#?\d{1,18}"
    r"|margins:: *\d{1,9} \d{1,9}|valence:: *[-+]?[0-3]"
)
_TRAILER = re.compile(rf"(?: +\((?:{_METADATA})\)){{0,12}}(?: +\^m(\d{{1,18}}))?[ \t]*$")
# It may be far longer than the other fields together, so it stands last and is taken off first.
_SEEN = re.compile(r" \(seen:: (\d[\w%@:=>. -]*)\)(?= +\^m\d{1,18}[ \t]*$)")
_TRAILER_START = re.compile(r" +(?:\(\w+::|\^m\d)")
_FIELD = re.compile(r"\((\w+):: *#?([^()]*?) *\)")
_AS_WRITTEN = re.compile(
    r"- (\d\d):([0-5]\d):([0-5]\d) ([^\s\\%<`~\[#(](?:[^\\%<`~\[#(]*[^\s\\%<`~\[#(])?) \(kind:: (\w+)\)"
    r"(?: \(from:: (\d{1,18})\))?(?: \(to:: (\d{1,18})\))?"
    r"(?: \(did:: (\w+)\)(?: \(thing:: (\d{1,18})\))?(?: \(other:: (\d{1,18})\))? \(room:: (\d{1,18})\))?"
    r" \^m(\d{1,18})"
)
_LIKE_METADATA = re.compile(r"\((?=\w+::)|\^(?=m\d)")
_PREAMBLE = re.compile(r"\A\s*---[ \t]*\n[\s\S]*?^---[ \t]*$", re.MULTILINE)
_COMMENT = re.compile(r"^%%[\s\S]*?(?:%%|\Z)", re.MULTILINE)
_HEADING = re.compile(r"(#{1,6})\s+(.*)")


class MemoryFile(NamedTuple):
    memories: list[Memory]
    # Lines that are neither a memory, a heading nor a comment, or the reason why none could be read.
    faults: list[Fault]


@lru_cache(maxsize=64)
def _date(day: int) -> str:
    return to_datetime(day * _DAY).date().isoformat()


def day_of(memory: Memory) -> str:
    """The name, less `.md`, of the file that a memory belongs in."""
    return _date(int((memory.at or 0) // _DAY))


@lru_cache(maxsize=1024)
def _format_act(act: Act) -> str:
    amount = None if act.amount == 1 else act.amount
    about = {"did": act.verb, "thing": act.thing, "other": act.other, "amount": amount, "room": act.room}
    return "".join(f" ({name}:: {value})" for name, value in about.items() if value is not None)


@lru_cache(maxsize=8)  # Each memory of an input has the same time.
def _format_time(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def format_memory(memory: Memory) -> str:
    text = prose.escape(memory.text)
    if "::" in text or "^" in text:
        text = _LIKE_METADATA.sub(r"\\\g<0>", text)
    first, more, rest = text.partition("\n")
    if more and first[-1:].isspace():
        first = f"{first[:-1]}&#{ord(first[-1])};"
    line = f"- {_format_time(int((memory.at or 0) % _DAY))} {first}"
    if memory.kind:
        line += f" (kind:: {memory.kind})"
    if memory.source is not None:
        line += f" (from:: {memory.source})"
    if memory.to is not None:
        line += f" (to:: {memory.to})"
    if act := memory.act:
        line += _format_act(act)
    if memory.margins:
        line += " (margins:: {} {})".format(*memory.margins)
    if memory.valence:
        line += f" (valence:: {memory.valence:+})"
    if memory.seen:
        line += f" (seen:: {memory.seen})"
    if memory.id is not None:
        line += f" ^m{memory.id}"
    return line + (more + rest).replace("\n", "\n  ") + "\n"


def midnight_of(path: str) -> float | None:
    """The start of the day that a memory file is named for, if it is."""
    try:
        return from_datetime(datetime.strptime(stem_of(path)[:10], "%Y-%m-%d"))
    except ValueError:
        return None


def _take_trailer(line: str, found: dict[str, str]) -> str:
    for start in _TRAILER_START.finditer(line, max(0, len(line) - 700)):
        if trailer := _TRAILER.match(line, start.start()):
            fields = dict(_FIELD.findall(trailer[0]))
            if "did" not in fields and fields.keys() & {"room", "thing", "other", "amount"}:
                continue  # Without a deed, these are the writer's own, and part of the text.
            found.update(fields)
            if trailer[1]:
                found["id"] = trailer[1]
            return line[: start.start()]
    return line


def _id(digits: str | None) -> int | None:
    return int(digits) if digits and digits.isdecimal() and len(digits) <= 18 else None


def _parse_item(lines: list[str], midnight: float | None) -> Memory:
    if "(seen::" in lines[0] and "(kind::" in lines[0] and (seen := _SEEN.search(lines[0])):
        bare = lines[0][: seen.start()] + lines[0][seen.end() :]
        return _parse_without_sightings([bare, *lines[1:]], midnight)._replace(seen=seen[1])
    return _parse_without_sightings(lines, midnight)


def _parse_without_sightings(lines: list[str], midnight: float | None) -> Memory:
    if len(lines) == 1 and midnight is not None and (usual := _AS_WRITTEN.fullmatch(lines[0])):
        hour, minute, second, text, kind, source, to, verb, thing, other, room, id = usual.groups()
        if text.isprintable():
            moment = midnight + int(hour) * 3600 + int(minute) * 60 + int(second)
            act = Act(verb, int(room), _id(thing), _id(other)) if verb else None
            return Memory(int(id), moment, text, kind, _id(source), _id(to), act)
    item = _ITEM.match(lines[0])
    assert item
    at, start = None, item.end()
    if item[1] and midnight is not None and int(item[1]) < 24:
        at = midnight + int(item[1]) * 3600 + int(item[2]) * 60 + int(item[3] or 0)
    elif item[1]:
        start = item.start(1)
    found: dict[str, str] = {}
    parts = [_take_trailer(" " + lines[0][start:], found)[1:]]
    parts += [re.sub(r"^(?:  ?|\t)", "", line) for line in lines[1:]]
    if not found:
        parts[-1] = _take_trailer(parts[-1], found)
    ids = {name: _id(value) for name, value in found.items()}.get
    act = Act(found.get("did", ""), ids("room"), ids("thing"), ids("other"), ids("amount") or 1)
    before, _, after = found.get("margins", "").partition(" ")
    return Memory(
        ids("id"),
        at,
        prose.display("\n".join(parts)),
        found.get("kind", ""),
        ids("from"),
        ids("to"),
        act if act.verb else None,
        (int(before), int(after)) if after else None,
        int(found.get("valence", 0)),
    )


def parse_memories(text: str, path: str, last: int | None = None) -> MemoryFile:
    """The memories in a file's text, or only the `last` of them. The file's name gives their date."""
    text = text.replace("\r\n", "\n")
    for unread in (_PREAMBLE, _COMMENT):
        text = unread.sub(lambda match: "\n" * match[0].count("\n"), text)
    items: list[list[str]] = []
    faults: list[Fault] = []
    current: list[str] | None = None
    blanks = secret_depth = 0
    for number, line in enumerate(text.split("\n"), 1):
        if not line:
            blanks += 1
            continue
        if line[0] == "#" and (heading := _HEADING.match(line)):
            if not secret_depth or len(heading[1]) <= secret_depth:
                secret_depth = len(heading[1]) if is_gm(heading[2]) else 0
            current = None
        elif line[0] not in "- \t" and (label := label_in(line)) and label.alone and is_gm(label.title):
            secret_depth, current = secret_depth or 2, None
        elif secret_depth:
            pass
        elif line.startswith("- ") or _ITEM.match(line):
            items.append(current := [line])
        elif current is not None and line[0] in " \t":
            current += [""] * blanks + [line]
        elif re.match(r"[<=>]{7}", line):
            faults.append(
                Fault(path, number, "Git conflict marker.", "Delete it; both sides are remembered.")
            )
        elif line.strip():
            faults.append(Fault(path, number, "This line is not a memory.", "Start it with `- `.", True))
            current = None
        blanks = 0
    midnight = midnight_of(path)
    memories = (_parse_item(lines, midnight) for lines in (items[-last:] if last else items))
    return MemoryFile([memory for memory in memories if memory.text], faults)


def read_memories(folder: Folder, path: str, last: int | None = None) -> MemoryFile:
    """Never raises: a missing file holds nothing and an unreadable one is a fault. Safe in any thread."""
    try:
        return parse_memories(decode(folder.content(path, MAX_MEMORY_FILE_BYTES) or b"")[0], path, last)
    except Unreadable as error:
        return MemoryFile([], [error.at(path)])


def in_order(paths: Iterable[str]) -> list[str]:
    """Oldest first. Files that are not named for a day, such as `Childhood.md`, come before the rest."""
    return sorted(
        filter(is_markdown, paths), key=lambda path: (midnight_of(path) or float("-inf"), path[:-3])
    )


def read_recent(folder: Folder, paths: list[str], limit: int) -> MemoryFile:
    recent = MemoryFile([], [])
    for path in reversed(paths):
        if len(recent.memories) >= limit:
            break
        memories, faults = read_memories(folder, path, limit - len(recent.memories))
        recent = MemoryFile(memories + recent.memories, faults + recent.faults)
    return recent
