"""Which of the journal's entries still stand after `undo`, `load` and `restart`, and what a move changed."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

from miniworld.commands.building.edits import EDIT, REWIND
from miniworld.storage.disk.files import Folder
from miniworld.storage.past import lines
from miniworld.storage.past.lines import Position
from miniworld.storage.past.shapes import changes_from, memories_from
from miniworld.world.events import Remembered
from miniworld.world.transaction import Change

# Heads the journal file in which a restore happens: what was done before it is no longer there to undo.
UNDO_STOPS = "stops"


class Move(NamedTuple):
    """A line that a person typed, as the first of its entries records it."""

    line: str
    # The clock just before it.
    clock: float


class Past(NamedTuple):
    """The last move, and all that has happened from its beginning on, oldest first."""

    move: Move
    actor: int
    entry: int
    changes: list[Change]
    memories: list[Remembered]


class TakenBack:
    """The numbers of the entries that no longer stand."""

    def __init__(self, rewinds: list[tuple[int, int]]) -> None:
        """Each rewind is its own number and that of the entry which it went back to, newest first."""
        spans: list[tuple[int, int]] = []
        for number, to in rewinds:
            # A rewind that was itself gone back past has no effect: loading a save brings its past back.
            if not spans or number <= spans[-1][1]:
                spans.append((number, to))
        self._spans = spans[::-1]

    def __contains__(self, entry: int) -> bool:
        place = bisect_left(self._spans, (entry,))
        return place < len(self._spans) and self._spans[place][1] < entry


def newest_first(folder: Folder, only: bytes) -> Iterator[tuple[int, dict[str, Any]]]:
    """Give the sound lines that hold these bytes, each with the number of its file."""
    for file in reversed(lines.files_in(folder)):
        for line in reversed(list(lines.read(folder, Position(file), only=only))):
            if line.content:
                yield file, line.content


def taken_back(folder: Folder) -> TakenBack:
    entries = (entry for _, entry in newest_first(folder, b'"input":["%s"' % REWIND.encode()))
    return TakenBack([(int(entry["n"]), int(entry["input"][5]["rewind"]["to"])) for entry in entries])


def latest_move(folder: Folder) -> tuple[int, dict[str, Any]] | None:
    gone = taken_back(folder)
    moves = ((file, entry) for file, entry in newest_first(folder, b'"move":') if "move" in entry)
    return next(((file, entry) for file, entry in moves if entry["n"] not in gone), None)


def _replaces_the_files(entry: dict[str, Any]) -> bool:
    """After a load or a restore, the trash no longer holds what an earlier move destroyed."""
    if "input" not in entry:
        return entry.get("undo") == UNDO_STOPS
    return bool(entry["input"][0] == REWIND and entry["input"][5]["rewind"]["by"] != "undo")


def since_last_move(folder: Folder) -> Past | None:
    """Give None if no move follows the last load, or the journal no longer holds all that came after it."""
    if (found := latest_move(folder)) is None:
        return None
    (file, first), gone = found, taken_back(folder)
    line, clock = first["move"]
    past = Past(Move(str(line), float(clock)), int(first["input"][3]), int(first["n"]), [], [])
    expected = past.entry
    for later in (each for each in lines.files_in(folder) if each >= file):
        for entry in (line.content for line in lines.read(folder, Position(later)) if line.content):
            if entry["n"] >= past.entry and _replaces_the_files(entry):
                return None
            if "input" not in entry or entry["n"] < past.entry:
                continue
            if entry["n"] != expected:
                return None
            expected += 1
            # What was typed into the files is no part of play, and stays.
            if entry["n"] not in gone and entry["input"][0] != EDIT:
                past.changes.extend(changes_from(entry.get("changes", ())))
                past.memories.extend(memories_from(entry.get("memories", ())))
    return past
