"""Ways to rooms that are more than one exit off."""

from collections.abc import Iterator

from miniworld.commands.movement import passable_exits
from miniworld.world.graph import breadth_first
from miniworld.world.objects import WorldObject


def reachable(walker: WorldObject) -> Iterator[tuple[WorldObject, str, int]]:
    """Each room that the walker could get to, nearest first, with the first exit and the distance."""
    starts = [walker.room] if walker.room else []
    for room, way, steps in breadth_first(starts, lambda room: passable_exits(walker, room).items()):
        if way is not None:
            yield room, way, steps


def first_step(walker: WorldObject, destination: int) -> str | None:
    """The line that starts the shortest way there, if there is a way."""
    return next((f"go {way}" for room, way, _ in reachable(walker) if room.id == destination), None)
