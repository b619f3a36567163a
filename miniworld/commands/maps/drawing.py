"""Draws rooms that have been laid out, as characters that a front end may colour."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from miniworld.commands.looking.shapes import MappedRoom, Occupant, Way
from miniworld.commands.maps.layout import Cell, heading, lay_out
from miniworld.world.text import clean

_STROKES = {(1, 0): "─┄", (0, 1): "│┆", (1, 1): "╲·", (1, -1): "╱·"}
_ARROWS = {
    (1, 0): "→", (-1, 0): "←", (0, 1): "↓", (0, -1): "↑",
    (1, 1): "↘", (-1, -1): "↖", (1, -1): "↗", (-1, 1): "↙",
}  # fmt: skip


class Scale(NamedTuple):
    width: int
    across: int
    down: int
    # Under 3 a room has no walls, and is a tile for a front end to shade.
    height: int = 3


FULL = Scale(width=20, across=4, down=2)
SMALL = Scale(width=13, across=1, down=1)
TINY = Scale(width=9, across=1, down=1, height=2)


class Ink(NamedTuple):
    """What a character is part of: a `wall`, `name`, `person`, `way` or `label`, and of which room."""

    part: str = ""
    room: int | None = None
    person: int | None = None


def shorten(text: str, width: int) -> str:
    text = " ".join(clean(text).split())
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)).rstrip() + "…"


def _short_name(name: str, width: int) -> str:
    return shorten(name if cell_len(name) <= width else name.removeprefix("The "), width)


class Drawing:
    def __init__(
        self, rooms: Sequence[MappedRoom], scale: Scale = FULL, *, marked: int | None = None
    ) -> None:
        self.cells = lay_out(rooms)
        self.scale = scale
        # Exits between rooms on the map that no straight line could show, as (room, exit).
        self.undrawn: list[tuple[MappedRoom, Way]] = []
        self._canvas: dict[Cell, tuple[str, Ink]] = {}
        self._rooms = {room["id"]: room for room in rooms if room["id"] in self.cells}
        self._joined: set[frozenset[int]] = set()
        for room in self._rooms.values():
            if scale.height < 3:
                self._tile(room)
            else:
                self._box(room, "┏━┓┃┗┛" if room["id"] == marked else "╭─╮│╰╯")
        for truly in (True, False):
            for room in self._rooms.values():
                self._ways(room, truly)

    def centre_of(self, id: int) -> Cell:
        x, y = self._corner(self.cells[id])
        return x + self.scale.width // 2, y + self.scale.height // 2

    def bounds(self) -> tuple[int, int, int, int]:
        """Left, top, width and height."""
        xs, ys = zip(*self._canvas, strict=True) if self._canvas else ((0,), (0,))
        return min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1

    def row(self, y: int, left: int, width: int) -> Iterator[tuple[str, Ink]]:
        blank = (" ", Ink())
        marks = [self._canvas.get((x, y), blank) for x in range(left, left + width)]
        # The edge of the window may cut a wide character in two.
        if marks and not marks[0][0]:
            marks[0] = blank
        if marks and cell_len(marks[-1][0]) > 1:
            marks[-1] = blank
        for ink, run in groupby(marks, key=lambda mark: mark[1]):
            yield "".join(character for character, _ in run), ink

    def text(self) -> str:
        left, top, width, height = self.bounds()
        rows = ("".join(text for text, _ in self.row(y, left, width)) for y in range(top, top + height))
        return "\n".join(row.rstrip() for row in rows)

    def _corner(self, cell: Cell) -> Cell:
        width, across, down, height = self.scale
        return cell[0] * (width + across), cell[1] * (height + down)

    def _write(self, x: int, y: int, text: str, ink: Ink) -> int:
        glyphs: list[str] = []
        for character in text:
            if glyphs and (not cell_len(character) or glyphs[-1].endswith("\u200d")):
                glyphs[-1] += character
            else:
                glyphs.append(character)
        for glyph in glyphs:
            for part in (glyph, "")[: cell_len(glyph)]:
                self._canvas[x, y] = (part, ink)
                x += 1
        return x

    def _box(self, room: MappedRoom, strokes: str) -> None:
        top_left, across, top_right, side, bottom_left, bottom_right = list(strokes)
        x, y = self._corner(self.cells[room["id"]])
        inside, wall = self.scale.width - 2, Ink("wall", room["id"])
        self._write(x, y, top_left + across * inside + top_right, wall)
        self._write(x, y + 1, side + " " * inside + side, wall)
        self._write(x, y + 2, bottom_left + across * inside + bottom_right, wall)
        name = _short_name(room["name"], inside - 2)
        self._write(x + 1, y, f" {name} ", Ink("name", room["id"]))
        at = x + 2
        for text, person in self._occupants(room["people"], inside - 2):
            at = self._write(at, y + 1, text, Ink("person", room["id"], person)) + 1

    def _tile(self, room: MappedRoom) -> None:
        (x, y), width = self._corner(self.cells[room["id"]]), self.scale.width
        for row in range(self.scale.height):
            self._write(x, y + row, " " * width, Ink("wall", room["id"]))
        name = _short_name(room["name"].removeprefix("The "), width)
        self._write(x + (width - cell_len(name)) // 2, y, name, Ink("name", room["id"]))
        occupants = self._occupants(room["people"], width)
        at = x + (width - cell_len(" ".join(text for text, _ in occupants))) // 2
        for text, person in occupants:
            at = self._write(at, y + 1, text, Ink("person", room["id"], person)) + 1

    @staticmethod
    def _occupants(people: Sequence[Occupant], width: int) -> list[tuple[str, int | None]]:
        """First names if they fit, else initials, and then a count of the rest."""
        names = ["you" if one["you"] else shorten(one["name"].removeprefix("The "), 99) for one in people]
        first = [shorten(name.partition(" ")[0], width) for name in names]
        initials = ["@" if one["you"] else name[:1] for one, name in zip(people, names, strict=True)]
        ids = [one["id"] for one in people]
        for words in (names, first, initials):
            if cell_len(" ".join(words)) <= width:
                return list(zip(words, ids, strict=True))
        shown = max((width - 4) // 3, 1)
        return [*zip(initials[:shown], ids, strict=False), (f"+{len(people) - shown}", None)]

    def _ways(self, room: MappedRoom, truly: bool) -> None:
        """Draws either the exits that run in their own compass direction, or all the others."""
        x, y = self.cells[room["id"]]
        for way in room["exits"]:
            to = way["to_id"]
            if to is None or (beyond := self.cells.get(to)) is None:
                if not truly:
                    self._stub(room, way["name"], unknown=to is None)
                continue
            dx, dy = beyond[0] - x, beyond[1] - y
            reach = max(abs(dx), abs(dy))
            step = (dx // reach, dy // reach) if reach and not (dx % reach or dy % reach) else None
            pair = frozenset((room["id"], to))
            if (step is not None and step == heading(way["name"])) != truly or pair in self._joined:
                continue
            if step is None or reach > 1:
                self.undrawn.append((room, way))
                continue
            self._joined.add(pair)
            back = any(other["to_id"] == room["id"] for other in self._rooms[to]["exits"])
            path = self._gap((x, y), step)
            stroke = (_STROKES.get(step) or _STROKES[-step[0], -step[1]])[0 if truly else 1]
            for at in path:
                self._write(*at, stroke if back or at != path[-1] else _ARROWS[step], Ink("way"))
            if not truly:
                self._label(path, step, way["name"])

    def _gap(self, cell: Cell, step: Cell) -> list[Cell]:
        """The places between a box and its neighbour, leading away from the box."""
        x, y = self._corner(cell)
        width, across, down, height = self.scale
        columns = {
            0: [x + width // 2],
            1: range(x + width, x + width + across),
            -1: range(x - 1, x - 1 - across, -1),
        }
        rows = {
            0: [y + (height - 1) // 2],
            1: range(y + height, y + height + down),
            -1: range(y - 1, y - 1 - down, -1),
        }
        xs, ys = list(columns[step[0]]), list(rows[step[1]])
        if all(step):
            return list(zip(xs[(across - down) // 2 :], ys, strict=False))
        return [(column, row) for column in xs for row in ys]

    def _label(self, path: list[Cell], step: Cell, name: str) -> None:
        x, y = path[0]
        if self.scale is TINY:
            return
        if step[1]:
            label = shorten(name, self.scale.width // 2 - 2)
            x = x - 1 - cell_len(label) if step[0] > 0 else x + 2
        else:
            label, x, y = shorten(name, len(path)), min(path)[0], y - 1
        if cell_len(label) > 1 and not any((x + at, y) in self._canvas for at in range(cell_len(label))):
            self._write(x, y, label, Ink("label"))

    def _stub(self, room: MappedRoom, name: str, *, unknown: bool) -> None:
        """Marks a compass exit that leads off the map, with a ? where nobody has been."""
        if step := heading(name):
            path = self._gap(self.cells[room["id"]], step)[:2]
            stroke = (_STROKES.get(step) or _STROKES[-step[0], -step[1]])[0]
            for at in path:
                if at not in self._canvas:
                    self._write(*at, "?" if unknown and at == path[-1] else stroke, Ink("way"))
