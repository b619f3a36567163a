"""Ways to rooms that are more than one exit off."""

from collections import deque
from collections.abc import Iterator

from miniworld.commands.movement import passable_exits
from miniworld.world.objects import WorldObject


def reachable(walker: WorldObject) -> Iterator[tuple[WorldObject, str, int]]:
    """Each room that the walker could get to, nearest first, with the first exit and the distance."""
    start = walker.room
    if start is None:
        return
    seen = {start.id}
    frontier = deque([(start, "", 0)])
    while frontier:
        room, first, steps = frontier.popleft()
        for name, beyond in passable_exits(walker, room).items():
            if beyond.id not in seen:
                seen.add(beyond.id)
                frontier.append((beyond, first or name, steps + 1))
                yield frontier[-1]


def first_step(walker: WorldObject, destination: int) -> str | None:
    """The line that starts the shortest way there, if there is a way."""
    return next((f"go {way}" for room, way, _ in reachable(walker) if room.id == destination), None)
