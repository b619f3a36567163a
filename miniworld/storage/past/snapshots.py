"""Snapshots: the world's markdown at one moment, as a zip that any tool can open."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from typing import Any, NamedTuple
from zipfile import ZIP_STORED, ZipFile

from miniworld.errors import Refusal
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder, fold, safe_stem
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import WORLD_FILE, refuse_newer
from miniworld.storage.past import archive

SNAPSHOTS = f"{PRIVATE}/snapshots"
# A broken file is kept twice. Its own name goes to the version that lacks nothing that was acknowledged,
# and the other has one of these added.
AS_TYPED, AS_PLAYED = ".as-typed", ".as-played"


class Snapshot(NamedTuple):
    taken: str
    name: str
    path: str
    # The journal file that starts at this moment.
    journal: int
    about: Mapping[str, Any] = {}


def listed(folder: Folder, shelf: str = SNAPSHOTS) -> list[Snapshot]:
    """Oldest first."""
    found = []
    for entry in folder.entries(shelf):
        path = f"{shelf}/{entry.name}"
        if entry.name.endswith(".zip") and entry.is_file(follow_symlinks=False):
            snapshot = Snapshot("", entry.name.removesuffix(".zip"), path, 0)
            with suppress(*archive.DAMAGE), archive.opened(folder.root / path) as zipped:
                about = json.loads(zipped.comment)
                snapshot = Snapshot(
                    str(about["taken"]), str(about["name"]), path, int(about["journal"]), about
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


def require_room(folder: Folder, paths: set[str]) -> None:
    """Refuse to take a snapshot that would be too large to restore."""
    try:
        archive.require_within(len(paths), sum((folder.stamp(path) or (0, 0))[1] for path in paths))
    except ValueError as error:
        raise Refusal(f"No snapshot of this world was taken: {error}. Copy its folder instead.") from error


def gather(folder: Folder, paths: set[str], unwritten: Mapping[str, bytes]) -> dict[str, bytes]:
    """Read every file for a snapshot, or refuse. `unwritten` has what the world holds and they lack."""
    files = dict(unwritten)
    try:
        for path in sorted(paths):
            # A link stands for a file outside the vault, which is no part of the world.
            if not (folder.root / path).is_symlink():
                path.encode()
                if (raw := folder.content(path, MAX_MEMORY_FILE_BYTES)) is not None:
                    files[path + AS_TYPED if path in unwritten else path] = raw
    except Unreadable as error:
        raise Refusal(f"No snapshot was taken. {error.at(path)}") from error
    except UnicodeError as error:
        raise Refusal(f"No snapshot was taken: a zip cannot hold the name {path!a}. Rename it.") from error
    return files


def take(
    folder: Folder,
    name: str,
    files: Mapping[str, bytes],
    journal: int,
    shelf: str = SNAPSHOTS,
    more: Mapping[str, Any] | None = None,
    replacing: str = "",
) -> None:
    about = {"name": name, "taken": datetime.now().isoformat(), "journal": journal, **(more or {})}
    stems = (safe_stem(name if number == 1 else f"{name[:40]} {number}") for number in count(1))
    place = replacing or next(place for stem in stems if not folder.exists(place := f"{shelf}/{stem}.zip"))
    folder.write(place, archive.pack(files, json.dumps(about).encode()))


class Contents:
    """The markdown in a snapshot, unpacked a file at a time."""

    def __init__(self, name: str, zipped: ZipFile, packed: int) -> None:
        self._name, self._zipped = name, zipped
        self._members = archive.markdown_in(zipped, packed)
        self.paths = sorted(self._members)

    def read(self, path: str) -> bytes:
        with _refusing_damage(self._name):
            return archive.unpack(self._zipped, self._members[path])

    def extra(self, name: str) -> bytes:
        """Give a member that is no markdown."""
        with _refusing_damage(self._name):
            return archive.unpack(self._zipped, self._zipped.getinfo(name))

    def everything(self) -> dict[str, bytes]:
        return {name: self.extra(name) for name in self._zipped.namelist()}

    def other_versions(self, suffix: str) -> dict[str, str]:
        """Give, by path, the text that is kept of broken files as `AS_TYPED` or `AS_PLAYED`."""
        with _refusing_damage(self._name):
            names = set(self._zipped.namelist())
            members = {p: self._zipped.getinfo(p + suffix) for p in self.paths if p + suffix in names}
            if sum(member.file_size for member in members.values()) > archive.MAX_INDEX_BYTES:
                raise ValueError("it holds too much text of broken files")
            return {p: archive.unpack(self._zipped, m).decode(errors="replace") for p, m in members.items()}


def held(name: str, files: Mapping[str, bytes]) -> Contents:
    packed = archive.pack(files, b"", ZIP_STORED)
    with _refusing_damage(name):
        return Contents(name, ZipFile(io.BytesIO(packed)), len(packed))


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (Unreadable, *archive.DAMAGE) as error:
        cause = str(error)[:400] or "it is cut short"
        raise Refusal(f'The snapshot "{name}" cannot be used, so nothing was changed: {cause}') from error


@contextmanager
def _indexed(folder: Folder, snapshot: Snapshot) -> Iterator[Contents]:
    with ExitStack() as exits:
        with _refusing_damage(snapshot.name):
            place = folder.locate(snapshot.path)
            archive.require_within(0, packed := place.stat().st_size)
            contents = Contents(snapshot.name, exits.enter_context(archive.opened(place)), packed)
        yield contents


def require_within_limits(folder: Folder, name: str) -> None:
    with _indexed(folder, find(folder, name)):
        pass


@contextmanager
def opened(folder: Folder, snapshot: Snapshot) -> Iterator[Contents]:
    """Give a snapshot's files, once all are known to be sound, within the limits and inside the vault."""
    with _indexed(folder, snapshot) as contents:
        with _refusing_damage(snapshot.name):
            root = next((path for path in contents.paths if path.lower() == WORLD_FILE), None)
            if root is None:
                raise ValueError(f"it has no {WORLD_FILE}")
            for path in contents.paths:
                folder.locate(path)
                contents.read(path)
            for suffix in (AS_TYPED, AS_PLAYED):
                contents.other_versions(suffix)
        refuse_newer(Document.salvage(contents.read(root)))
        yield contents
