"""Dustwood's `world.ini`."""

import configparser
import re
from collections.abc import Iterator

from miniworld.errors import UserError
from miniworld.importers.draft import Draft, Thing, fingerprint
from miniworld.importers.limits import MAX_INI_LINES, MAX_OBJECTS, at_most, no_long_line
from miniworld.importers.stated import Stated, as_flag
from miniworld.world.components.location import ABBREVIATIONS
from miniworld.world.fields import ITEM, ROOM
from miniworld.world.values import read_number

_ROOM_HEADING = re.compile(r"^[^\S\n]*\[[^\S\n]*room[^\S\n]*\d+[^\S\n]*\]", re.IGNORECASE | re.MULTILINE)
_HEADING = re.compile(r"^[^\S\n]*\[", re.MULTILINE)
_SECTION = re.compile(r"\s*((?a:room|item))\s*(\d{1,9})\s*", re.IGNORECASE)
_QUOTED = re.compile(r'"([^"]*)"')
_CARRIED, _NOWHERE = -1, 0


def is_dustwood(text: str) -> bool:
    return bool(_ROOM_HEADING.search(text))


def _lines(text: str) -> Iterator[str]:
    """Give the lines unindented, since configparser would read an indented one as more of the value above."""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        key, equals, value = line.partition("=")
        if not line or line[0] in ";#":
            yield ""
        elif line[0] == "[" and "]" in line[2:]:
            yield line[: line.index("]", 2) + 1]
        elif equals and key:
            yield f"{' '.join(key.split())}={value}"
        else:
            # configparser would go on, and gather every such line into one message.
            raise UserError(f"line {number} is neither `[Section]` nor `Key=value`: {line[:60]}")


def _unquoted(value: str) -> str:
    return quoted[1] if (quoted := _QUOTED.fullmatch(value)) else value


def _bare(value: str) -> str:
    """A number or a flag, less any remark after it. Text may hold a `;`, and is never cut there."""
    return re.split(r"[;#]|//", value, maxsplit=1)[0].strip().strip("\"'“”‘’")


def _number(value: str) -> float | None:
    return read_number(_bare(value).replace("−", "-"))


def _sections(text: str, draft: Draft) -> dict[str, dict[int, Stated]]:
    at_most(MAX_INI_LINES, text.count("\n"), "it has more than {} lines.")
    no_long_line(text, "it")
    at_most(MAX_OBJECTS, len(_HEADING.findall(text)), "it has more than {} rooms and things.")
    # No heading can be a line break, so `[DEFAULT]` is a section like any other.
    parser = configparser.ConfigParser(interpolation=None, delimiters=("=",), default_section="\n")
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    try:
        parser.read_file(_lines(text), "the file")
    except configparser.Error as error:
        raise UserError(" ".join(str(error).replace("'the file'", "the file").split())[:300]) from None
    found: dict[str, dict[int, Stated]] = {ROOM: {}, ITEM: {}}
    for title in parser.sections():
        if not (match := _SECTION.fullmatch(title)):
            draft.leave_out(f"[{title}]", "neither a room nor an item")
        elif int(match[2]) in found[type := match[1].lower()]:
            raise UserError(f"there are two sections for [{title}].")
        else:
            values = {key: _unquoted(value) for key, value in parser.items(title, raw=True)}
            found[type][int(match[2])] = Stated(draft, type, f"[{type.title()}{int(match[2])}]", values)
    return found


def _thing(stated: Stated, type: str, number: int) -> Thing:
    name, description = stated.text("name"), stated.text("description")
    if re.search(r"\s[;#]", name):
        stated.draft.change(f'the name "{name}"', "taken whole, since text has no remarks in this format")
    key = fingerprint("dustwood", type, number, name or None, description or None)
    return Thing(key, type, name or f"{type.title()} {number}", {"description": description})


def _add_item(draft: Draft, stated: Stated, number: int, rooms: dict[float | None, Thing]) -> None:
    item = draft.add(_thing(stated, ITEM, number))
    if details := stated.text("details"):
        item.fields["description"] = f"{item.fields.get('description', '')}\n{details}".strip()
    takeable = stated.take(lambda value: as_flag(_bare(value)), "IsTakeable")
    if not takeable:
        item.fields["fixed"] = True
    place = stated.text("location") or "0"
    home = rooms.get(_number(place))
    if _number(place) == _CARRIED and (home := next(iter(rooms.values()), None)):
        # Nobody's hands are filled unasked.
        draft.change(item.name, f"the game's player starts with it; here it lies in {home.name}")
    item.location, item.nowhere = (home.key, False) if home else (None, True)
    if not home and _number(place) != _NOWHERE:
        draft.leave_out(f"the place of {stated.part.title}", f"there is no room {place}")


def read_dustwood(text: str) -> Draft:
    draft = Draft("a Dustwood world")
    sections = _sections(text, draft)
    rooms: dict[float | None, Thing] = {}
    for number, stated in sorted(sections[ROOM].items()):
        rooms[number] = draft.add(_thing(stated, ROOM, number))
        rooms[number].location = next(iter(rooms.values())).key
    for number, stated in sections[ROOM].items():
        for direction in ABBREVIATIONS.values():
            leads_to = stated.text(direction) or "0"
            if _number(leads_to) == _NOWHERE:
                continue
            if beyond := rooms.get(_number(leads_to)):
                rooms[number].exits.append((direction, {"to": beyond.key}))
            else:
                draft.leave_out(f"the exit {direction} of [Room{number}]", f"there is no room {leads_to}")
    for number, stated in sorted(sections[ITEM].items()):
        _add_item(draft, stated, number, rooms)
    return draft
