"""Adds a draft from `miniworld import` to the world. It only ever adds."""

from collections.abc import Mapping
from typing import Any

from miniworld.commands.engine.registry import job
from miniworld.errors import Refusal
from miniworld.world.components.imported import Imported
from miniworld.world.components.location import OPPOSITES, Location
from miniworld.world.fields import CHARACTER, PLAYER, ROOM
from miniworld.world.graph import breadth_first
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction

IMPORT = "import"


class _Exits:
    """Gathers each room's exits and writes them once. One change for each would copy all the others."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._ways: dict[int, dict[str, Any]] = {}
        self._folded_names: dict[int, set[str]] = {}
        self._destinations: dict[int, set[int]] = {}
        self._numbers: dict[tuple[int, str], int] = {}
        self._changed: dict[int, None] = {}

    def of(self, room: WorldObject) -> dict[str, Any]:
        if room.id not in self._ways:
            ways = self._ways[room.id] = dict(room.fields.get(Location.exits.key, {}))
            self._folded_names[room.id] = set(map(str.casefold, ways))
            self._destinations[room.id] = {way.get("to") for way in ways.values()}
        return self._ways[room.id]

    def leads(self, room: WorldObject, beyond: WorldObject) -> bool:
        self.of(room)
        return beyond.id in self._destinations[room.id]

    def add(self, room: WorldObject, name: str, way: dict[str, Any]) -> str:
        """Give the name that the exit got, which is numbered if its own was taken."""
        ways, free = self.of(room), name
        while free.casefold() in self._folded_names[room.id]:
            number = self._numbers[room.id, name] = self._numbers.get((room.id, name), 1) + 1
            free = f"{name} {number}"
        ways[free] = way
        self._folded_names[room.id].add(free.casefold())
        self._destinations[room.id].add(way["to"])
        self._changed[room.id] = None
        return free

    def join(self, outer: WorldObject, inner: WorldObject) -> None:
        self.add(outer, inner.name, {"to": inner.id})
        if not self.leads(inner, outer):
            self.add(inner, outer.name, {"to": outer.id})

    def spread(self, room: WorldObject, reached: set[int]) -> None:
        """Add to `reached` whatever this room leads to."""

        def onward(id: int) -> list[tuple[None, int]]:
            ids = (way.get("to") for way in self.of(room.world.objects[id]).values())
            return [(None, beyond) for beyond in ids if beyond not in reached and room.world.get(beyond)]

        reached.update([id for id, _, _ in breadth_first([room.id], onward)])

    def write(self) -> None:
        for id in self._changed:
            self._tx.put(id, Location.exits.key, self._ways[id])


def _lay_exits(exits: _Exits, drafts: list[Any], placed: dict[str, WorldObject], new: set[str]) -> list[Any]:
    """Give the room, the stated name and the given name of each exit that could not have its own."""
    wanted = [
        (placed[draft["key"]], placed[way["to"]], name, way)
        for draft in drafts
        for name, way in draft["exits"]
        if {draft["key"], way["to"]} & new
    ]
    renamed = []
    for room, beyond, name, way in wanted:
        kept = {key: value for key, value in way.items() if key != "both_ways"}
        if (given := exits.add(room, name, {**kept, "to": beyond.id})) != name:
            renamed.append([room.name, name, given])
    for room, beyond, name, way in wanted:
        if way.get("both_ways") and not exits.leads(beyond, room):
            opposite = OPPOSITES.get(name.casefold(), room.name)
            exits.add(beyond, room.name if opposite in exits.of(beyond) else opposite, {"to": room.id})
    return renamed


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
    exits = _Exits(tx)
    tx.data["renamed"] = _lay_exits(exits, drafts, placed, {draft["key"] for draft in fresh})

    reached: set[int] = set()
    exits.spread(landing, reached)
    joined = []
    for draft in fresh:
        obj = placed[draft["key"]]
        home = placed.get(draft["location"])
        if obj.type != ROOM:
            tx.move(obj, None if draft["nowhere"] else home or landing)
        elif obj.id not in reached:
            outer = home if home and home.id in reached else landing
            exits.join(outer, obj)
            exits.spread(obj, reached)
            joined.append([outer.id, obj.id])
    exits.write()
    tx.data["added"] = [placed[draft["key"]].id for draft in fresh]
    tx.data["joined"] = joined
