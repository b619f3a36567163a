"""Puts rooms on a grid: by compass direction where an exit has one, else wherever there is space."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count

from miniworld.commands.looking.shapes import MappedRoom
from miniworld.world.components.location import spell_out

Cell = tuple[int, int]

COMPASS: dict[str, Cell] = {
    "north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0),
    "northeast": (1, -1), "northwest": (-1, -1), "southeast": (1, 1), "southwest": (-1, 1),
}  # fmt: skip
# Above and below come first, since an upright line has room for the exit's name beside it.
_DOWNWARDS = ((0, 1), (0, -1), (1, 1), (-1, 1), (1, 0), (-1, 0), (1, -1), (-1, -1))
_UPWARDS = ((0, -1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (1, 1), (-1, 1))


def heading(exit_name: str) -> Cell | None:
    return COMPASS.get(spell_out(exit_name).replace("-", "").replace(" ", ""))


def _candidates(origin: Cell, exit_name: str) -> Iterator[Cell]:
    x, y = origin
    if step := heading(exit_name):
        yield x + step[0], y + step[1]
    nearby: Sequence[Cell] = _UPWARDS if spell_out(exit_name).startswith("up") else _DOWNWARDS
    if step:
        nearby = tuple(sorted(nearby, key=lambda other: -(other[0] * step[0] + other[1] * step[1])))
    yield from ((x + dx, y + dy) for dx, dy in nearby)
    for reach in count(2):
        span = range(-reach, reach + 1)
        yield from ((x + dx, y + dy) for dy in span for dx in span if reach in (abs(dx), abs(dy)))


def lay_out(rooms: Sequence[MappedRoom]) -> dict[int, Cell]:
    """A cell for each room that can be reached from the first, which is at (0, 0)."""
    if not rooms:
        return {}
    by_id = {room["id"]: room for room in rooms}
    cells: dict[int, Cell] = {}
    taken: set[Cell] = set()
    # Compass exits all go first, so that a named exit never takes the cell that a direction needs.
    by_compass: deque[tuple[Cell, str, int]] = deque()
    by_name: deque[tuple[Cell, str, int]] = deque()

    def place(id: int, cell: Cell) -> None:
        cells[id] = cell
        taken.add(cell)
        for way in by_id[id]["exits"]:
            if way["to_id"] and way["to_id"] in by_id:
                (by_compass if heading(way["name"]) else by_name).append((cell, way["name"], way["to_id"]))

    def suits(id: int, cell: Cell) -> bool:
        """Whether the room's own compass exits could be drawn truly from this cell."""
        for way in by_id[id]["exits"]:
            if step := heading(way["name"]):
                beyond = (cell[0] + step[0], cell[1] + step[1])
                if beyond in taken and cells.get(way["to_id"] or 0) != beyond:
                    return False
        return True

    place(rooms[0]["id"], (0, 0))
    while by_compass or by_name:
        origin, name, id = (by_compass or by_name).popleft()
        if id in cells:
            continue
        free = (cell for cell in _candidates(origin, name) if cell not in taken)
        choices = [next(free)]
        if not heading(name):
            others = [next(free) for _ in _UPWARDS]
            choices += [(x, y) for x, y in others if max(abs(x - origin[0]), abs(y - origin[1])) == 1]
        place(id, next((cell for cell in choices if suits(id, cell)), choices[0]))
    return cells
