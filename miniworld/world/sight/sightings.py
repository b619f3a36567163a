"""What a character sees at one instant, as data, and the short form in which a memory keeps it.

`4 north>5 down>6:locked 12@4 9@4:open 11@9:count=3` reads: room 4, with an exit north to room 5 and a
locked one down; 12 and the open container 9 lie in it, and there are three of 11 in that.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from miniworld.world.components.item import LOCKED, Item
from miniworld.world.components.location import Location
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exits_of, is_dark, things_in

LIGHT, COUNT = "light", "count"
#: A room with no light, and one that would have none but for something that is burning there.
DARK, DIM = "dark", "dim"
#: Marks a container or a person whose contents follow.
INSIDE = "inside"
#: Only so much of a crowded room is remembered, and only so many properties of one thing.
_MOST_SIGHTINGS, _MOST_PROPERTIES, _LONGEST_VALUE = 200, 12, 40
_TOKEN = re.compile(r"(?:([^\s>]+)>)?(\d{1,18})(?:@(\d{1,18}))?((?::\S*)?)")


class Sighting(NamedTuple):
    """A thing or a person in `place`; or with no place a room, or a `way` out of the last room."""

    id: int
    place: int | None = None
    #: Plain words such as `locked`, and values by name: its `count`, and its properties after a dot.
    marks: tuple[tuple[str, Any], ...] = ()
    way: str = ""


def _marks(obj: WorldObject) -> Iterator[tuple[str, Any]]:
    if item := Item.of(obj):
        if item.container:
            yield item.container, True
        if item.light:
            yield LIGHT, True
        if item.count > 1:
            yield COUNT, item.count
    if "props" in obj.fields or "prototype" in obj.fields:
        plain = [(f".{key}", value) for key, value in obj.props.items() if value and _is_plain(value)]
        yield from plain[:_MOST_PROPERTIES]


def _is_plain(value: object) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and len(value) <= _LONGEST_VALUE)


def look_at(obj: WorldObject) -> Sighting:
    return Sighting(obj.id, obj.fields.get("location"), tuple(_marks(obj)))


def _within(holder: WorldObject) -> list[Sighting]:
    found = things_in(holder)
    for thing in found:
        if Item(thing).is_open and not thing.has(Location):
            found += [inner for inner in things_in(thing) if inner is not holder]
    return [look_at(thing) for thing in found]


def look_into(holder: WorldObject) -> list[Sighting]:
    """Give what someone carries or a container holds, whatever its lid."""
    return [Sighting(holder.id, None, ((INSIDE, True),)), *_within(holder)]


def look_around(viewer: WorldObject) -> list[Sighting]:
    """Give the viewer's room, its exits, who else is there, and what lies there if there is light."""
    room = viewer.room
    if room is None:
        return []
    dark = is_dark(room)
    state = [mark for mark in _marks(room) if mark[0].startswith(".")]
    shade = [(DARK if dark else DIM, True)] if Location(room).dark else []
    seen = [Sighting(room.id, None, (*shade, *state))]
    for name, way in exits_of(room).items():
        seen.append(Sighting(way["to"], None, ((LOCKED, True),) if way.get("locked") else (), name))
    people = (other for other in room.occupants if other not in (viewer, room) and not other.has(Item))
    return [*seen, *map(look_at, people), *([] if dark else _within(room))]


def written(sightings: Iterable[Sighting]) -> str:
    tokens = []
    for sighting in list(sightings)[:_MOST_SIGHTINGS]:
        token = f"{_escaped(sighting.way)}>" if sighting.way else ""
        token += f"{sighting.id}" if sighting.place is None else f"{sighting.id}@{sighting.place}"
        for name, value in sighting.marks:
            token += f":{_escaped(name)}" + ("" if value is True else f"={_escaped(json.dumps(value))}")
        tokens.append(token)
    return " ".join(tokens)


def _escaped(text: str) -> str:
    return quote(text, safe="", errors="replace").replace("~", "%7E")


@lru_cache(maxsize=1024)
def read(text: str) -> tuple[Sighting, ...]:
    """Read what `written` gave. Files can be edited, so whatever makes no sense is passed over."""
    found = []
    for token in filter(None, map(_TOKEN.fullmatch, text.split())):
        way, id, place, marked = token.groups()
        marks = []
        for name, stated, spelt in (mark.partition("=") for mark in marked.split(":")[1:]):
            with suppress(ValueError, RecursionError):
                if _is_plain(value := json.loads(unquote(spelt)) if stated else True):
                    marks.append((unquote(name), value))
        found.append(Sighting(int(id), int(place) if place else None, tuple(marks), unquote(way or "")))
    return tuple(found)
