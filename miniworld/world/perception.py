"""What a character can see from where they stand."""

from typing import Any

from miniworld.world.components.location import Location
from miniworld.world.objects import WorldObject


def exits_of(room: WorldObject) -> dict[str, dict[str, Any]]:
    """The exits that are not hidden and lead to somewhere that exists."""
    objects = room.world.objects
    exits = Location(room).exits
    return {name: way for name, way in exits.items() if way.get("to") in objects and not way.get("hidden")}


def visible_exits(actor: WorldObject) -> dict[str, dict[str, Any]]:
    room = actor.room
    return exits_of(room) if room else {}


def in_reach(actor: WorldObject) -> list[WorldObject]:
    """What the actor holds, and everything else in the room."""
    room = actor.room
    return [*actor.contents, *(obj for obj in (room.contents if room else ()) if obj is not actor)]
