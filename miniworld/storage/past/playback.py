"""Reads the journal back: for undo, for replay, and as a story."""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from itertools import product
from typing import Any, NamedTuple

from miniworld.errors import UserError
from miniworld.storage.disk.files import Folder
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.yaml.edit import inline
from miniworld.storage.past import journal, lines, state
from miniworld.storage.past.checkpoint import Checkpoint
from miniworld.storage.past.lines import Position
from miniworld.storage.past.shapes import MALFORMED, changes_from, counters_from, require_shape
from miniworld.storage.past.timeline import UNDO_STOPS, Past, latest_move, since_last_move, taken_back
from miniworld.world.clock import to_datetime
from miniworld.world.fields import CHARACTER, ITEM, ROLES, ROOM, WORLD
from miniworld.world.text import clean, one_line
from miniworld.world.transaction import Input, Transaction
from miniworld.world.world import ROOT_ID, World


class Diverged(UserError):
    """A replay did not reach the recorded state."""


class Scene(NamedTuple):
    """One line of the story: what any onlooker would have seen."""

    at: float
    room: str
    text: str


@contextmanager
def _making_sense() -> Iterator[None]:
    try:
        yield
    except MALFORMED as error:
        raise UserError(
            "The journal has an entry that makes no sense. `miniworld replay` names it."
        ) from error


@_making_sense()
def last_undoable(folder: Folder, actor: int | None) -> dict[str, Any] | None:
    """The data of an `undo` input for this character's latest building that has not been taken back."""
    undone, gone = set(), taken_back(folder)
    for file in reversed(lines.files_in(folder)):
        for line in reversed(list(lines.read(folder, Position(file), only=b'"undo"'))):
            entry = line.content
            if entry and entry.get("undo") == UNDO_STOPS:
                return None
            if not entry or "input" not in entry or entry["n"] in gone:
                continue
            input = Input(*entry["input"])
            if input.kind == "undo" and input.data:
                undone.add(input.data["entry"])
            elif input.actor == actor and "undo" in entry and entry["n"] not in undone:
                _require_undoable(entry)
                return {
                    "entry": entry["n"],
                    "line": str(input.line),
                    "role": entry["undo"],
                    "changes": entry["changes"],
                }
    return None


@_making_sense()
def last_move(folder: Folder) -> Past | None:
    return since_last_move(folder)


@_making_sense()
def has_moves(folder: Folder) -> bool:
    return latest_move(folder) is not None


def _require_undoable(entry: dict[str, Any]) -> None:
    if entry["undo"] not in ROLES or changes_from(entry["changes"]) != [*map(tuple, entry["changes"])]:
        raise ValueError(entry["undo"])
    for _, key, *values in entry["changes"]:
        for value, type in product(values, (ROOM, CHARACTER, ITEM, WORLD)):
            require_shape(type, key, value)


def story(folder: Folder, hidden: Set[int] | None) -> Iterator[Scene]:
    """What onlookers saw, as far as the journal holds it. It runs no input, so it outlives an upgrade.

    Unless `hidden` is None, those rooms are left out, and so is any other for as long as it was private.
    """
    gone = taken_back(folder)
    for file in lines.files_in(folder):
        names: dict[int, str] = {}
        private: set[int] = set()
        for line in lines.read(folder, Position(file)):
            entry = line.content or {}
            if "state" in entry:
                names = {id: fields.get("name", "") for id, fields in entry["state"]["objects"]}
                private = {id for id, fields in entry["state"]["objects"] if fields.get("private")}
            changes = entry.get("changes", ())
            names.update((id, name) for id, key, _, name in changes if key == "name" and name)
            flags = {id: after for id, key, _, after in changes if key == "private"}
            private.update(id for id, flag in flags.items() if flag)
            for room, text in entry.get("story", ()) if entry.get("n", 0) not in gone else ():
                # Without its name, the journal has lost what it knew of the room, private or not.
                if hidden is None or (room in names and room not in private and room not in hidden):
                    yield Scene(counters_from(entry["counters"]).clock, names.get(room, "Elsewhere"), text)
            private -= {id for id, flag in flags.items() if not flag}


@_making_sense()
def chronicle(folder: Folder, title: str, hidden: Set[int] | None) -> str:
    """The story as markdown: a heading for each day, and one for each change of scene."""
    parts = [f"# {prose.escape(one_line(title))}"]
    day = room = None
    for scene in story(folder, hidden):
        moment = to_datetime(scene.at)
        if moment.date() != day:
            day, room = moment.date(), None
            parts.append(f"## {day:%A} {day.day} {day:%B %Y}")
        if scene.room != room:
            room = scene.room
            parts.append(f"### {moment:%H:%M}, {prose.escape(one_line(clean(room)))}")
        parts.append(prose.escape(clean(scene.text)).replace("<", "&lt;").replace("\n", "  \n"))
    return "\n\n".join(parts if day else [*parts, "Nothing has happened yet."]) + "\n"


class Replay:
    """Runs the journal's inputs again, and stops at the first whose outcome is not the recorded one."""

    def __init__(
        self, folder: Folder, new_world: Callable[[], World], apply: Callable[[World, Input], Transaction]
    ) -> None:
        self._folder, self._new_world, self._apply = folder, new_world, apply
        self.world = new_world()
        self.inputs = 0

    def run(self, first_file: int = 0) -> Iterator[Scene]:
        checkpoint = Checkpoint.read(self._folder)
        files = [file for file in lines.files_in(self._folder) if file >= first_file]
        end = None
        for file in files:
            if end and file != end.file + 1:
                raise Diverged(f"{lines.path_of(end.file + 1)} is missing.")
            for number, line in enumerate(lines.read(self._folder, Position(file)), 1):
                if line.torn:
                    break
                try:
                    if line.content is None or not line.follows:
                        raise Diverged("This entry has been changed, or the one before it removed.")
                    if number == 1 and end and line.content["n"] != end.entries:
                        raise Diverged("Entries are missing from the end of the file before this one.")
                    yield from self._take(line.content, number == 1)
                except Diverged as error:
                    raise Diverged(f"{lines.path_of(file)}:{number}: {error}") from None
                except MALFORMED as error:
                    raise Diverged(f"{lines.path_of(file)}:{number}: This entry makes no sense.") from error
                end = line.after
        if checkpoint and (end or Position())[:2] < checkpoint.position[:2]:
            raise Diverged(f"{lines.path_of(checkpoint.position.file)} ends before the last save.")

    def _take(self, entry: dict[str, Any], opens_file: bool) -> Iterator[Scene]:
        if opens_file:
            self.world = self._new_world()
            state.load(self.world, entry["state"])
        elif "reached" in entry:
            if entry["reached"] != state.fingerprint(self.world):
                raise Diverged("The world is not in the state that was recorded here.")
        else:
            tx = self._apply(self.world, input := Input.recorded(entry["input"]))
            self.inputs += 1
            again = journal.entry_of(tx)
            if recorded := entry.get("memories"):
                # An older journal has fewer parts to a memory, and only those can be compared.
                parts = len(recorded[0][0])
                for each, rows in ((entry, recorded), (again, tx.memories)):
                    # Witnesses whose memories differed only in the later parts once shared one.
                    owned = [(owner, memory[:parts]) for memory, owners in rows for owner in owners]
                    each["memories"] = sorted(owned, key=lambda pair: pair[0])
            for each in (entry, again):
                # An object's fields have no order, so neither have the changes to them.
                each["changes"] = sorted(each.get("changes", ()), key=lambda change: tuple(change[:2]))
            for part in ("changes", "memories", "story", "counters"):
                if lines.encode(again.get(part)) != lines.encode(entry.get(part)):
                    raise Diverged(
                        f"`{input.line or input.kind}` no longer gives the same {part}.\n"
                        f"  recorded: {inline(entry.get(part))[:300]}\n"
                        f"  now:      {inline(again.get(part))[:300]}"
                    )
            for room, text in entry.get("story", ()):
                place = self.world.get(room)
                yield Scene(self.world.clock, place.name if place and room != ROOT_ID else "Elsewhere", text)
