"""Removing an object without leaving anything stranded or pointing at it."""

from miniworld.world.components.actor import Walker
from miniworld.world.components.identity import Identity
from miniworld.world.components.location import Location
from miniworld.world.fields import ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction


def put_ashore(tx: Transaction, place: WorldObject) -> None:
    """Moves those who stand in a place that is ending to the room around it, else to the start room."""
    shore = next((room for room in (place.room, tx.world.start) if room and room is not place), None)
    for walker in place.contents:
        if shore and walker.has(Walker) and walker is not shore:
            tx.move(walker, shore)
            tx.narrate("displaced", walker, {"from": place.name, "room": shore.name})


def destroy(tx: Transaction, obj: WorldObject) -> None:
    """What it held falls to where it stood, or for a room to the start room; exits into it close."""
    world = tx.world
    put_ashore(tx, obj)
    refuge = world.start if obj.type == ROOM else obj.location
    for held in obj.contents:
        tx.move(held, None if refuge is obj else refuge)
    if obj.type == ROOM:
        for room in world.all_with(Location):
            for name, way in Location(room).exits.items():
                if way.get("to") == obj.id and room is not obj:
                    tx.set_entry(room, Location.exits, name, None)
    for owned in world.owned_by(obj.id):
        tx.set(owned, Identity.owner, None)
    tx.erase(obj)
