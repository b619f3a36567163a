"""What a character can see from where they stand."""

from typing import Any

from miniworld.world.components import GIVEN
from miniworld.world.components.item import CLOSED, LOCKED, Item
from miniworld.world.components.location import Location, spell_out
from miniworld.world.objects import WorldObject

_EXITS, _DARK = Location.exits, Location.dark


def ways_from(room: WorldObject) -> dict[str, dict[str, Any]]:
    """The exits that it states, one into each place that stands in it, and `out` if it stands in one."""
    ways = room.get(_EXITS)
    if not room.world.having(GIVEN):
        return ways
    ways = dict(ways)
    for inner in room.contents:
        if inner.has(Location) and not Item(inner).hidden:
            shut = {"locked": True} if Item(inner).container in (CLOSED, LOCKED) else {}
            ways[inner.label if inner.name in ways else inner.name] = {"to": inner.id, **shut}
    if (outside := room.room) and outside is not room:
        ways[outside.name if "out" in ways else "out"] = {"to": outside.id}
    return ways


def exits_of(room: WorldObject) -> dict[str, dict[str, Any]]:
    """The ways from it that are not hidden and lead to somewhere that exists."""
    objects, ways = room.world.objects, ways_from(room)
    return {name: way for name, way in ways.items() if way.get("to") in objects and not way.get("hidden")}


def visible_exits(actor: WorldObject) -> dict[str, dict[str, Any]]:
    """Exits can be felt for, so darkness hides none."""
    room = actor.room
    return exits_of(room) if room else {}


def exit_named(room: WorldObject, name: str) -> str | None:
    """The exit with this name or alias, even if it is hidden."""
    for known, way in Location(room).exits.items():
        if spell_out(name) in map(spell_out, (known, *way.get("aliases", ()))):
            return known
    return None


def things_in(holder: WorldObject) -> list[WorldObject]:
    """The items directly in a room, a container or somebody's hands, other than hidden ones."""
    return [obj for obj in holder.contents if Item in obj.components and not obj.fields.get("hidden")]


def exposed_in(holder: WorldObject) -> list[WorldObject]:
    """Those items, and whatever lies in the open containers among them."""
    found = things_in(holder)
    for thing in found:
        if Item(thing).is_open:
            found += [inner for inner in things_in(thing) if inner is not holder]
    return found


def is_dark(room: WorldObject) -> bool:
    if not room.get(_DARK):
        return False
    return not any(Item(thing).light for holder in (room, *room.occupants) for thing in exposed_in(holder))


def lying_about(actor: WorldObject) -> list[WorldObject]:
    """The items that the actor can see in the room."""
    room = actor.room
    return [obj for obj in exposed_in(room) if obj is not actor] if room and not is_dark(room) else []


def in_reach(actor: WorldObject) -> list[WorldObject]:
    """What the actor holds, who else is in the room, and what can be seen there."""
    room = actor.room
    others = [other for other in room.occupants if other is not actor] if room else []
    return list(dict.fromkeys([*exposed_in(actor), *others, *lying_about(actor)]))
