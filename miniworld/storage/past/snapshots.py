"""Snapshots: the world's markdown at one moment, as a zip that any tool can open."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import count
from typing import NamedTuple

from miniworld.errors import Refusal
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder, fold, is_hidden, is_markdown, safe_stem
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import WORLD_FILE, refuse_newer

SNAPSHOTS = f"{PRIVATE}/snapshots"
_MAX_UNPACKED_BYTES = 4 * 2**30
_DAMAGE = (OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


class Snapshot(NamedTuple):
    taken: str
    name: str
    path: str
    files: int
    # The journal file that starts at this moment.
    journal: int


def _path(name: str) -> str:
    return f"{SNAPSHOTS}/{safe_stem(name)}.zip"


def listed(folder: Folder) -> list[Snapshot]:
    """Oldest first."""
    found = []
    for entry in folder.entries(SNAPSHOTS):
        path = f"{SNAPSHOTS}/{entry.name}"
        if entry.name.endswith(".zip") and entry.is_file(follow_symlinks=False):
            snapshot = Snapshot("", entry.name.removesuffix(".zip"), path, 0, 0)
            with suppress(*_DAMAGE), zipfile.ZipFile(entry.path) as archive:
                about = json.loads(archive.comment)
                files = len(archive.namelist())
                snapshot = Snapshot(
                    str(about["taken"]), str(about["name"]), path, files, int(about["journal"])
                )
            found.append(snapshot)
    return sorted(found)


def describe(folder: Folder) -> str:
    rows = [f"{s.taken[:19].replace('T', ' ') or 'unknown date':19}  {s.name}" for s in listed(folder)]
    return "\n".join(rows) or "There are no snapshots yet."


def find(folder: Folder, name: str) -> Snapshot:
    snapshots = listed(folder)
    for snapshot in snapshots:
        if fold(snapshot.name) == fold(name.strip("\"'")) or snapshot.name == name:
            return snapshot
    known = ", ".join(snapshot.name for snapshot in snapshots[-10:])
    raise Refusal(
        f'There is no snapshot called "{name}". '
        + (f"There are: {known}" if known else "None has been taken.")
    )


def _unused(folder: Folder, stem: str) -> str:
    taken = {fold(snapshot.name) for snapshot in listed(folder)}
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if fold(name) not in taken)


def new_name(folder: Folder, wanted: str) -> str:
    wanted = wanted.strip("\"'")
    if not wanted:
        return _unused(folder, f"{datetime.now():%Y-%m-%d-%H%M%S}")
    if len(wanted) > 80 or wanted.startswith("-") or not wanted.isprintable():
        raise Refusal(
            "A snapshot's name is one line of at most 80 characters, and does not start with a dash."
        )
    if _unused(folder, wanted) != wanted:
        raise Refusal(f'There is already a snapshot called "{wanted}". Choose another name.')
    return wanted


def name_before_restore(folder: Folder) -> str:
    return _unused(folder, "before-restore")


def take(folder: Folder, name: str, paths: Iterable[str], journal: int) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(paths):
            with suppress(FileNotFoundError, Unreadable, UnicodeError):
                archive.writestr(path, folder.read(path, MAX_MEMORY_FILE_BYTES)[0])
        about = {"name": name, "taken": datetime.now().isoformat(), "journal": journal}
        archive.comment = json.dumps(about).encode()
    places = (_path(name if number == 1 else f"{name[:40]} {number}") for number in count(1))
    folder.write(next(place for place in places if not folder.exists(place)), packed.getvalue())


def contents(folder: Folder, name: str) -> dict[str, bytes]:
    """Every file of a snapshot, once all of it is known to be sound and to stay inside the vault."""
    try:
        with zipfile.ZipFile(folder.locate(find(folder, name).path)) as archive:
            members = [m for m in archive.infolist() if is_markdown(m.filename)]
            if sum(member.file_size for member in members) > _MAX_UNPACKED_BYTES:
                raise ValueError("it unpacks to more than 4 GB")
            files = {member.filename: archive.read(member) for member in members}
        for path in files:
            if is_hidden(path):
                raise ValueError(f"it holds {path}")
            folder.locate(path)
        root = next((raw for path, raw in files.items() if path.lower() == WORLD_FILE), None)
        if root is None:
            raise ValueError(f"it has no {WORLD_FILE}")
    except (Unreadable, *_DAMAGE) as error:
        raise Refusal(f'The snapshot "{name}" cannot be used, so nothing was changed: {error}') from error
    refuse_newer(Document.salvage(root))
    return files
