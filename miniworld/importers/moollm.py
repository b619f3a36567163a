"""MOOLLM adventures: a tree of folders, in which each room has a `ROOM.yml`."""

import posixpath
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from miniworld.errors import UserError
from miniworld.importers.draft import Draft, Thing, fingerprint
from miniworld.importers.files import Tree
from miniworld.importers.limits import MAX_OBJECTS, at_most, levels, no_larger
from miniworld.importers.stated import Stated, as_mapping, as_text
from miniworld.storage.disk.faults import MAX_FILE_BYTES, PastLimit, Unreadable
from miniworld.storage.disk.files import fold
from miniworld.storage.markdown.yaml.read import plain, read_yaml
from miniworld.world.fields import ITEM, ROOM

ROOM_FILES = ("room.yml", "room.yaml")
_SUFFIXES = (".yml", ".yaml")
_MOST_BAD_LINES = 30
_ITEM_LISTS = ("objects", "contents", "items", "fixtures")


def _as_typed(value: Any) -> Any:
    """Keep each scalar as its text, so that `1.10` stays whole, but make `null` nothing."""
    if isinstance(value, dict):
        return {key: _as_typed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_as_typed, value))
    return None if plain(value) is None else str(value)


def _named(listed: list[Any] | dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Give the members of a mapping with their names, or those of a list without."""
    return iter(listed.items()) if isinstance(listed, dict) else (("", member) for member in listed)


class _Reader:
    def __init__(self, root: Path) -> None:
        self.draft = Draft("a MOOLLM adventure")
        self.tree = Tree(root, self.draft, _SUFFIXES)
        self.rooms: dict[str, Thing] = {}
        # An exit may spell a folder in any way that macOS or Windows would find.
        self._by_folded_path: dict[str, Thing] = {}
        self.yaml_in: dict[str, list[str]] = {}
        for path in self.tree.files:
            if path.lower().endswith(_SUFFIXES):
                self.yaml_in.setdefault(posixpath.dirname(path) or ".", []).append(path)

    def _parse(self, path: str) -> dict[str, Any]:
        lines = self.tree.read(path).replace("\xa0", " ").expandtabs(2).split("\n")
        rules = {number for number, line in enumerate(lines) if line.rstrip() == "---"}
        filled = [number for number, line in enumerate(lines) if line.strip()[:1] not in ("", "#", "-")]
        end = min((number for number in rules if filled and number > filled[0]), default=len(lines))
        if filled and filled[-1] > end:
            self.draft.leave_out(path, f"from line {end + 1} on: a second YAML document")
        lines = ["" if number in rules else line for number, line in enumerate(lines[:end])]
        skipped: list[Unreadable] = []
        # These files are written for language models, which read past a line that is not quite YAML.
        while True:
            try:
                data, repeated = read_yaml("\n".join(lines))
                break
            except PastLimit as error:
                cause = error.cause.replace("The front matter", path)
                raise PastLimit(cause, error.remedy) from None
            except Unreadable as error:
                skipped.append(error)
                if len(skipped) > _MOST_BAD_LINES or not "".join(lines[error.line - 1 : error.line]).strip():
                    raise skipped[0] from None
                lines[error.line - 1] = ""
        size = sum(len(value) for level in levels(data) for value in level if isinstance(value, str))
        no_larger(MAX_FILE_BYTES, size, f"{path}, with its aliases written out,")
        self.draft.count(size)
        for bad_line in skipped:
            self.draft.leave_out(path, f"line {bad_line.line}: {bad_line.cause}")
        for key, line in repeated:
            self.draft.leave_out(path, f"an earlier `{key}`, which line {line} gives again")
        return dict(_as_typed(data))

    def _load(self, path: str) -> dict[str, Any] | None:
        """Give a file's fields, or report why it has none."""
        try:
            return self._parse(path)
        except PastLimit:
            raise
        except Unreadable as error:
            self.draft.leave_out(path, f"line {error.line}: {error.cause}")
        except (UserError, OSError) as error:
            self.draft.leave_out(path, str(error))
        return None

    def _add_room(self, folder: str, data: dict[str, Any]) -> Stated:
        stated = Stated(self.draft, "room", posixpath.normpath(f"{folder}/ROOM.yml"), data)
        stated.unfold("room", merged=True)
        name = stated.name("name") or (self.tree.root / folder).name
        stated.part.title = name
        description, emoji = stated.text("description"), stated.text("emoji")
        parents = (self.rooms.get(str(parent)) for parent in PurePosixPath(folder).parents)
        outer = next(filter(None, parents), next(iter(self.rooms.values()), None))
        fields = {"description": description, "props": {"emoji": emoji} if emoji else {}}
        key = fingerprint("moollm", folder, name, description)
        self.rooms[folder] = self.draft.add(Thing(key, ROOM, name, fields, outer.key if outer else None))
        self._by_folded_path.setdefault(fold(folder), self.rooms[folder])
        return stated

    def _room_at(self, folder: str, destination: str) -> Thing | None:
        # Resolved from above the root, since an exit may lead out of it and back in.
        root = self.tree.root.as_posix()
        target = posixpath.normpath(posixpath.join(root, folder, destination.replace("\\", "/")))
        if posixpath.basename(target).lower() in ROOM_FILES:
            target = posixpath.dirname(target)
        inner = "." if target == root else target.removeprefix(root + "/")
        return self.rooms.get(inner) or self._by_folded_path.get(fold(inner))

    def _add_exit(self, folder: str, name: str, number: int, typed: Any) -> None:
        room, values = self.rooms[folder], as_mapping(typed) or {"to": typed}
        way = Stated(self.draft, "exit", f"an exit of {room.name}", values)
        name = self.draft.name(name) or way.name("name", "direction") or f"exit {number}"
        way.part.title = f'the exit "{name}" of {room.name}'
        destination = way.text("to", "destination")
        if not (beyond := destination and self._room_at(folder, destination)):
            self.draft.parts.pop()
            why = f'"{destination}" is no room' if destination else "it leads nowhere"
            self.draft.leave_out(way.part.title, why)
            return
        extras = {
            "aliases": way.names("aliases"),
            "description": way.text("description"),
            "locked": way.flag("locked"),
            "hidden": way.flag("hidden"),
        }
        room.exits.append((name, {"to": beyond.key} | {key: value for key, value in extras.items() if value}))

    def _described(self, folder: str, room: Stated) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield what a room's lists describe in place, then the objects in the files beside its own."""
        files = [path for path in self.yaml_in[folder] if PurePosixPath(path).name.lower() not in ROOM_FILES]
        in_files = {name.casefold() for file in map(PurePosixPath, files) for name in (file.name, file.stem)}
        for name, entry in (member for listed in room.every(*_ITEM_LISTS) for member in _named(listed)):
            values = as_mapping(entry) or {"description": entry}
            if name or values.get("name"):
                yield name, values
            elif (text := as_text(entry)).casefold().removeprefix("./") not in in_files:
                what = f'"{" ".join(text.split())[:60]}" in {room.part.title}'
                self.draft.leave_out(what, "it is listed, but has neither a file nor a `name`")
        for path in files:
            if (data := self._load(path)) is None:
                continue
            if as_mapping(data.get("object")) or (data.get("name") and data.get("description")):
                yield PurePosixPath(path).stem, data
            else:
                self.draft.leave_out(path, "it describes no object")

    def _add_items(self, folder: str, stated_room: Stated) -> None:
        room, items = self.rooms[folder], dict[str, Thing]()
        for fallback_name, values in self._described(folder, stated_room):
            stated = Stated(self.draft, "object", f"an object in {room.name}", values)
            stated.unfold("object", merged=True)
            stated.part.title = name = stated.name("name") or self.draft.name(fallback_name)
            fields = {
                "description": stated.text("description", "examine"),
                "aliases": stated.names("aliases"),
                "fixed": stated.flag("portable", "takeable") is False or None,
            }
            item = Thing(fingerprint("moollm", room.key, name.casefold()), ITEM, name, fields, room.key)
            earlier = items.get(item.key)
            if earlier and not earlier.fields.items() <= item.fields.items():
                self.draft.leave_out(f"an earlier {name} in {room.name}", "described twice; the later counts")
            items[item.key] = item
        for item in items.values():
            self.draft.add(item)

    def read(self) -> Draft | None:
        paths = [path for path in self.tree.files if posixpath.basename(path).lower() in ROOM_FILES]
        if not paths:
            return None
        at_most(MAX_OBJECTS, len(paths), "it has more than {} rooms and things.")
        # Outer rooms first. Where a game begins, by the format's convention, is where we join it.
        paths.sort(key=lambda path: (posixpath.dirname(path) not in ("", "start"), path.count("/")))
        stated: dict[str, Stated] = {}
        for path in paths:
            folder = posixpath.dirname(path) or "."
            if folder not in stated and (data := self._load(path)) is not None:
                stated[folder] = self._add_room(folder, data)
        if not stated:
            raise UserError("no room could be read. " + "; ".join(map(str, self.draft.left_out[-3:])))
        for folder, room in stated.items():
            exits = (member for listed in room.every("exits") for member in _named(listed))
            for number, (name, typed) in enumerate(exits, 1):
                self._add_exit(folder, name, number, typed)
            self._add_items(folder, room)
        self.tree.report_unread("neither a room nor an object in one")
        return self.draft


def read_moollm(root: Path) -> Draft | None:
    """Give None for a folder that has no `ROOM.yml` anywhere."""
    return _Reader(root).read()
