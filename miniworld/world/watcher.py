"""The stand-in through which a wizard with no body sends commands."""

from miniworld.world.components import components_of
from miniworld.world.fields import CHARACTER, WIZARD
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Input
from miniworld.world.world import World

# No object has this id, so the watcher is in no room's contents and nobody can see or address it.
WATCHER_ID = -1


def watcher(world: World, room: int | None) -> WorldObject:
    stand_in = WorldObject(world, WATCHER_ID)
    stand_in.name = "The Watcher"
    stand_in.fields.update(type=CHARACTER, name=stand_in.name, role=WIZARD, mind="player")
    stand_in.components = components_of(CHARACTER)
    if room is not None:
        stand_in.fields["location"] = room
    return stand_in


def actor_of(world: World, input: Input) -> WorldObject | None:
    """Who sent a line. A watcher's input carries the room that it looks on."""
    if input.actor == WATCHER_ID:
        return watcher(world, (input.data or {}).get("room"))
    return world.get(input.actor)
