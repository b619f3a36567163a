"""Dustwood's `world.ini`."""

import configparser
import re

from miniworld.errors import UserError
from miniworld.importers.draft import Draft, Thing, as_text, fingerprint
from miniworld.world.fields import ITEM, ROOM
from miniworld.world.values import read_number

_SECTION = re.compile(r"\s*(room|item)\s*(\d{1,9})\s*", re.IGNORECASE)
_QUOTED = re.compile(r'^"([^"]*)"$')
_DIRECTIONS = ("north", "south", "east", "west")
_CARRIED, _NOWHERE = -1, 0


def is_dustwood(text: str) -> bool:
    return bool(re.search(r"^\s*\[\s*room\s*\d+\s*\]\s*$", text, re.IGNORECASE | re.MULTILINE))


def _sections(text: str, draft: Draft) -> dict[str, dict[int, dict[str, str]]]:
    parser = configparser.ConfigParser(interpolation=None, delimiters=("=",))
    try:
        # An indented line would be read as more of the value above it.
        parser.read_file(line.strip() for line in text.split("\n"))
    except configparser.Error as error:
        raise UserError(" ".join(str(error).replace("'<???>'", "the file").split())) from None
    found: dict[str, dict[int, dict[str, str]]] = {ROOM: {}, ITEM: {}}
    for title in parser.sections():
        if not (match := _SECTION.fullmatch(title)):
            draft.leave_out(f"[{title}]", "neither a room nor an item")
        elif int(match[2]) in found[match[1].lower()]:
            raise UserError(f"there are two sections for [{title}].")
        else:
            found[match[1].lower()][int(match[2])] = {
                key: _QUOTED.sub(r"\1", value) for key, value in parser[title].items()
            }
    return found


def read_dustwood(text: str) -> Draft:
    draft = Draft("a Dustwood world")
    sections = _sections(text, draft)

    def key_of(type: str, number: int) -> str:
        values = sections[type][number]
        return fingerprint("dustwood", type, number, values.get("name"), values.get("description"))

    rooms: dict[float | None, Thing] = {}
    for number, values in sorted(sections[ROOM].items()):
        name, description = values.get("name") or f"Room {number}", as_text(values.get("description"))
        rooms[number] = draft.add(Thing(key_of(ROOM, number), ROOM, name, {"description": description}))
        rooms[number].location = next(iter(rooms.values())).key
    for number, values in sections[ROOM].items():
        for direction in _DIRECTIONS:
            stated = values.get(direction) or "0"
            if read_number(stated) == _NOWHERE:
                continue
            if beyond := rooms.get(read_number(stated)):
                rooms[number].exits.append((direction, {"to": beyond.key}))
            else:
                draft.leave_out(f"the exit {direction} of [Room{number}]", f"there is no room {stated}")

    for number, values in sorted(sections[ITEM].items()):
        name = values.get("name") or f"Item {number}"
        description = "\n".join(
            filter(None, (as_text(values.get(key)) for key in ("description", "details")))
        )
        takeable = values.get("istakeable", "").lower() in ("1", "-1", "true", "yes")
        fields = {"description": description, "fixed": None if takeable else True}
        item = draft.add(Thing(key_of(ITEM, number), ITEM, name, fields))
        stated = values.get("location") or "0"
        # What the game's player starts with waits in its first room: nobody's hands are filled unasked.
        home = (
            next(iter(rooms.values()), None)
            if read_number(stated) == _CARRIED
            else rooms.get(read_number(stated))
        )
        item.location, item.nowhere = (home.key, False) if home else (None, True)
        if not home and read_number(stated) != _NOWHERE:
            draft.leave_out(f"the place of [Item{number}]", f"there is no room {stated}")
    return draft
