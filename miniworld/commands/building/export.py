"""The world's objects as plain data."""

from typing import Any

from miniworld.world.components.location import Location
from miniworld.world.fields import WORLD
from miniworld.world.objects import WorldObject
from miniworld.world.world import World

EXPORT_FORMAT = 1


def _exported(obj: WorldObject) -> dict[str, Any]:
    exits = Location(obj).exits
    return {
        "id": obj.id,
        "type": obj.type,
        "name": obj.name,
        "description": obj.description,
        "aliases": obj.aliases,
        "location": obj.location.id if obj.location else None,
        "exits": {name: way["to"] for name, way in exits.items() if obj.world.get(way.get("to"))},
    }


def export_objects(world: World) -> dict[str, Any]:
    objects = [_exported(obj) for _, obj in sorted(world.objects.items()) if obj.type != WORLD]
    return {"format": EXPORT_FORMAT, "objects": objects}
