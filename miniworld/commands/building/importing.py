"""Adds a draft from `miniworld import` to the world. It only ever adds."""

from collections.abc import Mapping
from typing import Any

from miniworld.commands.engine.registry import job
from miniworld.errors import Refusal
from miniworld.world.components.imported import Imported
from miniworld.world.components.location import OPPOSITES, Location
from miniworld.world.fields import CHARACTER, PLAYER, ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction

IMPORT = "import"


def _add_exit(tx: Transaction, room: WorldObject, name: str, way: dict[str, Any]) -> str:
    taken = {known.casefold() for known in Location(room).exits}
    numbered = (f"{name} {number}" for number in range(2, len(taken) + 3))
    free = next(option for option in (name, *numbered) if option.casefold() not in taken)
    tx.set_entry(room, Location.exits, free, way)
    return free


def _join(tx: Transaction, outer: WorldObject, inner: WorldObject) -> None:
    _add_exit(tx, outer, inner.name, {"to": inner.id})
    if not any(way.get("to") == outer.id for way in Location(inner).exits.values()):
        _add_exit(tx, inner, outer.name, {"to": outer.id})


def _spread(room: WorldObject, reached: set[int]) -> None:
    waiting = [room]
    reached.add(room.id)
    while waiting:
        for way in Location(waiting.pop()).exits.values():
            beyond = room.world.get(way.get("to"))
            if beyond and beyond.id not in reached:
                reached.add(beyond.id)
                waiting.append(beyond)


def _lay_exits(tx: Transaction, drafts: list[Any], placed: dict[str, WorldObject], new: set[str]) -> None:
    wanted = [
        (placed[draft["key"]], placed[way["to"]], name, way)
        for draft in drafts
        for name, way in draft["exits"]
        if {draft["key"], way["to"]} & new
    ]
    for room, beyond, name, way in wanted:
        kept = {key: value for key, value in way.items() if key != "both_ways"}
        _add_exit(tx, room, name, {**kept, "to": beyond.id})
    for room, beyond, name, way in wanted:
        returns = any(back.get("to") == room.id for back in Location(beyond).exits.values())
        if way.get("both_ways") and not returns:
            opposite = OPPOSITES.get(name.casefold(), room.name)
            _add_exit(
                tx, beyond, room.name if opposite in Location(beyond).exits else opposite, {"to": room.id}
            )


@job(IMPORT)
def add_draft(tx: Transaction, data: Mapping[str, Any]) -> None:
    """`objects` are as `importers.draft.Thing` gives them; `room` is where those with no place go."""
    world, drafts = tx.world, data["objects"]
    start, landing = world.start, world.get(data["room"])
    if start is None or landing is None:
        raise Refusal("This world has no start room to join the import to.")
    placed = {Imported(obj).imported: obj for obj in world.objects.values() if Imported(obj).imported}
    fresh = [draft for draft in drafts if draft["key"] not in placed]
    for draft in fresh:
        role = {"role": PLAYER} if draft["type"] == CHARACTER else {}
        fields = {**draft["fields"], **role, "imported": draft["key"]}
        placed[draft["key"]] = obj = tx.create(draft["type"], draft["name"], fields)
        for at, text in draft["memories"]:
            tx.remember(obj, text, "", at=at)
    _lay_exits(tx, drafts, placed, {draft["key"] for draft in fresh})

    reached: set[int] = set()
    _spread(landing, reached)
    joined = []
    for draft in fresh:
        obj = placed[draft["key"]]
        home = placed.get(draft["location"])
        if obj.type != ROOM:
            tx.move(obj, None if draft["nowhere"] else home or landing)
        elif obj.id not in reached:
            outer = home if home and home.id in reached else landing
            _join(tx, outer, obj)
            _spread(obj, reached)
            joined.append([outer.id, obj.id])
    tx.data["added"] = [placed[draft["key"]].id for draft in fresh]
    tx.data["joined"] = joined
