"""MOOLLM adventures: a tree of folders, in which each room has a `ROOM.yml`."""

import os
from pathlib import Path
from typing import Any

from miniworld.errors import UserError
from miniworld.importers.draft import Draft, Thing, as_name, as_names, as_text, fingerprint, inside, read_text
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.markdown.yaml.read import read_yaml
from miniworld.world.fields import ITEM, ROOM
from miniworld.world.values import convert_like

ROOM_FILE = "room.yml"
_MOST_BAD_LINES = 30
_ITEM_LISTS = ("objects", "contents", "items", "fixtures")


def room_files(root: Path) -> list[Path]:
    """Outer rooms first."""
    found = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += [Path(folder, name) for name in names if name.lower() in (ROOM_FILE, "room.yaml")]
    return sorted((path for path in found if inside(root, path)), key=lambda path: (len(path.parts), path))


def _read(draft: Draft, root: Path, path: Path, wrapper: str) -> dict[str, Any]:
    """A file's fields, whether they stand under `wrapper:`, beside it, or both."""
    lines = read_text(path).replace("\xa0", " ").expandtabs(2).split("\n")
    rules = [number for number, line in enumerate(lines) if line.rstrip() == "---"]
    begun = next((number for number, line in enumerate(lines) if line.strip()[:1] not in ("", "#", "-")), 0)
    end = next((number for number in rules if number > begun), len(lines))
    lines = ["" if number in rules else line for number, line in enumerate(lines[:end])]
    skipped: list[Unreadable] = []
    # These files are written for language models, which read past a line that is not quite YAML.
    while True:
        try:
            data = read_yaml("\n".join(lines))[0]
            break
        except Unreadable as error:
            skipped.append(error)
            if len(skipped) > _MOST_BAD_LINES or not "".join(lines[error.line - 1 : error.line]).strip():
                raise skipped[0] from None
            lines[error.line - 1] = ""
    for bad_line in skipped:
        draft.leave_out(path.relative_to(root), _why(bad_line))
    inner = data.get(wrapper)
    return data | inner if isinstance(inner, dict) else data


def _why(error: Exception) -> str:
    return f"line {error.line}: {error.cause}" if isinstance(error, Unreadable) else str(error)


def _add_exits(draft: Draft, room: Thing, folder: Path, exits: object, rooms: dict[Path, Thing]) -> None:
    if isinstance(exits, list):
        exits = {
            as_name(way.get("name") or way.get("direction")) or f"exit {number}": way
            for number, way in enumerate(exits, 1)
            if isinstance(way, dict)
        }
    for name, stated in exits.items() if isinstance(exits, dict) else ():
        way = stated if isinstance(stated, dict) else {"to": stated}
        destination = as_text(way.get("to") or way.get("destination"))
        target = Path(os.path.normpath(folder / destination))
        beyond = rooms.get(target.parent if target.name.lower() == ROOM_FILE else target)
        if not (destination and beyond and as_name(name)):
            why = f'"{destination}" is no room' if destination else "it leads nowhere"
            draft.leave_out(f'the exit "{name}" of {room.name}', why)
            continue
        extras = {
            "aliases": as_names(way.get("aliases")),
            "description": as_text(way.get("description")),
            "locked": convert_like(False, way.get("locked")),
            "hidden": convert_like(False, way.get("hidden")),
        }
        room.exits.append(
            (as_name(name), {"to": beyond.key} | {k: value for k, value in extras.items() if value})
        )


def _add_items(draft: Draft, root: Path, room: Thing, folder: Path, data: dict[str, Any]) -> None:
    """Items are the `object:` files beside a room's own, and what its lists describe in place."""
    described: dict[str, dict[str, Any]] = {}
    for listed in (data.get(key) for key in _ITEM_LISTS):
        named = listed.items() if isinstance(listed, dict) else ()
        entries = (
            listed
            if isinstance(listed, list)
            else [
                {"name": name, **(entry if isinstance(entry, dict) else {"description": entry})}
                for name, entry in named
            ]
        )
        for entry in entries:
            if isinstance(entry, dict) and entry.get("name"):
                described[as_name(entry["name"]).casefold()] = entry
    for path in sorted(folder.iterdir()):
        if (
            path.suffix.lower() not in (".yml", ".yaml")
            or path.stem.lower() == "room"
            or not inside(root, path)
        ):
            continue
        try:
            entry = _read(draft, root, path, "object")
        except (Unreadable, UserError, OSError) as error:
            draft.leave_out(path.relative_to(root), _why(error))
            continue
        if isinstance(entry.get("object"), dict) or (entry.get("name") and entry.get("description")):
            name = as_name(entry.get("name")) or path.stem
            described[name.casefold()] = entry | {"name": name}
        else:
            draft.leave_out(path.relative_to(root), "it describes no object")
    for label, entry in described.items():
        portable = convert_like(True, entry.get("portable", entry.get("takeable")))
        fields = {
            "description": as_text(entry.get("description") or entry.get("examine")),
            "aliases": as_names(entry.get("aliases")),
            "fixed": None if portable else True,
        }
        draft.add(Thing(fingerprint("moollm", room.key, label), ITEM, entry["name"], fields, room.key))


def read_moollm(root: Path) -> Draft:
    draft = Draft("a MOOLLM adventure")
    rooms: dict[Path, Thing] = {}
    stated: dict[Path, dict[str, Any]] = {}
    # Where a game begins, by the format's convention, is where we join it.
    for path in sorted(room_files(root), key=lambda path: path.parent not in (root, root / "start")):
        folder = path.parent
        try:
            data = stated[folder] = _read(draft, root, path, "room")
        except (Unreadable, UserError, OSError) as error:
            draft.leave_out(path.relative_to(root), _why(error))
            continue
        name, description = as_name(data.get("name")) or folder.name, as_text(data.get("description"))
        key = fingerprint("moollm", folder.relative_to(root).as_posix(), name, description)
        outer = next(
            (rooms[parent] for parent in folder.parents if parent in rooms), next(iter(rooms.values()), None)
        )
        fields = {
            "description": description,
            "props": {"emoji": as_text(data["emoji"])} if data.get("emoji") else {},
        }
        rooms[folder] = draft.add(Thing(key, ROOM, name, fields, outer.key if outer else None))
    if not rooms:
        raise UserError("no room could be read. " + "; ".join(draft.left_out[:3]))
    for folder, room in rooms.items():
        _add_exits(draft, room, folder, stated[folder].get("exits"), rooms)
        _add_items(draft, root, room, folder, stated[folder])
    return draft
