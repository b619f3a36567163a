"""Removing an object without leaving anything stranded or pointing at it."""

from miniworld.world.components.identity import Identity
from miniworld.world.components.location import Location
from miniworld.world.fields import CHARACTER, ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction


def destroy(tx: Transaction, obj: WorldObject) -> None:
    """What it held falls to where it stood, or for a room to the start room; exits into it close."""
    world = tx.world
    refuge = world.start if obj.type == ROOM else obj.location
    if refuge is obj:
        refuge = None
    for held in obj.contents:
        tx.move(held, refuge)
        if held.type == CHARACTER and refuge:
            tx.narrate("displaced", held, {"from": obj.name, "room": refuge.name})
    if obj.type == ROOM:
        for room in world.of_type(ROOM):
            for name, way in Location(room).exits.items():
                if way.get("to") == obj.id and room is not obj:
                    tx.set_entry(room, Location.exits, name, None)
    for owned in world.owned_by(obj.id):
        tx.set(owned, Identity.owner, None)
    tx.erase(obj)
