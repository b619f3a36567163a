"""Any folder, as rooms to walk through and texts to read."""

import codecs
import os
from collections import deque
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from miniworld.importers.draft import Draft, Thing, fingerprint
from miniworld.importers.files import Lister, read_bytes, text_of
from miniworld.importers.limits import MAX_LISTED, MAX_OBJECTS, MAX_SOURCE_BYTES, at_most, no_larger
from miniworld.storage.disk.faults import MAX_FILE_BYTES, Unreadable
from miniworld.world.fields import ITEM, ROOM
from miniworld.world.text import counted

MAX_TEXT_BYTES = 200_000
# The patterns of each `.gitignore`, with the path of its folder, outermost first.
Ignores = list[tuple[str, GitIgnoreSpec]]


def _ignores_in(folder: Path) -> Ignores:
    file = folder / ".gitignore"
    if not file.is_file() or file.is_symlink():
        return []
    lines = text_of(read_bytes(file, MAX_FILE_BYTES, str(file))).split("\n")
    at_most(MAX_LISTED, len(lines), "a .gitignore has more than {} lines.")
    patterns: list[Any] = []
    for line in lines:
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:  # Git passes over a pattern that it cannot read.
            continue
    return [(os.path.join(folder, ""), GitIgnoreSpec(patterns))]


def _inherited_ignores(root: Path) -> Ignores:
    """Those of the folders above, when the source is part of a repository."""
    above = [root, *root.parents]
    top = next((index for index, folder in enumerate(above) if (folder / ".git").exists()), 0)
    return [found for folder in reversed(above[1 : top + 1]) for found in _ignores_in(folder)]


def _is_ignored(entry: os.DirEntry[str], ignores: Ignores) -> bool:
    for base, spec in reversed(ignores):
        verdict = spec.check_file(entry.path.removeprefix(base) + ("/" if entry.is_dir() else "")).include
        if verdict is not None:
            return verdict
    return False


def _reason_to_skip(entry: os.DirEntry[str], ignores: Ignores, vault: Path) -> str:
    if entry.name.startswith("."):
        return "hidden"
    if entry.is_symlink():
        return "a link"
    if _is_ignored(entry, ignores):
        return "in .gitignore"
    if entry.is_dir():
        return "the vault itself" if Path(entry.path) == vault else ""
    if not entry.is_file():
        return "not an ordinary file"
    return f"larger than {MAX_TEXT_BYTES // 1000} kB" if entry.stat().st_size > MAX_TEXT_BYTES else ""


def _is_binary(data: bytes) -> bool:
    return b"\0" in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _key_of(path: str) -> str:
    return fingerprint("folder", path.replace(os.sep, "/"))


class _Walk:
    """Finds every room and text before any is decoded, so that too large a tree is refused at once."""

    def __init__(self, root: Path, vault: Path) -> None:
        self.draft, self._root, self._vault = Draft("a folder"), root, vault
        # The path of each text, its room and its bytes.
        self.texts: list[tuple[str, Thing, bytes]] = []
        self._lister, self._size = Lister(root), 0
        top = self.draft.add(Thing(_key_of(str(root)), ROOM, root.name))
        self._waiting = deque([("", top, _inherited_ignores(root))])
        while self._waiting:
            self._visit(*self._waiting.popleft())

    def _visit(self, folder: str, room: Thing, ignores: Ignores) -> None:
        where = f"{self._root.name}/{folder}".rstrip("/")
        try:
            ignores = ignores + _ignores_in(self._root / folder)
            entries = self._lister.entries(folder)
        except OSError as error:
            self.draft.leave_out(where, error.strerror or "unreadable")
            entries = []
        texts, folders = len(self.texts), len(self._waiting)
        for entry in entries:
            try:
                if reason := _reason_to_skip(entry, ignores, self._vault) or self._add(
                    entry, folder, room, ignores
                ):
                    self.draft.leave_out(folder + entry.name, reason)
            except OSError as error:
                self.draft.leave_out(folder + entry.name, error.strerror or "unreadable")
        texts, folders = len(self.texts) - texts, len(self._waiting) - folders
        holds = f"{counted(texts, 'text')} to read and {counted(folders, 'folder')}"
        room.fields["description"] = self.draft.text(f"The folder {where}, with {holds}.", where)

    def _add(self, entry: os.DirEntry[str], folder: str, room: Thing, ignores: Ignores) -> str:
        """Add a room or a text, or give the reason not to."""
        at_most(
            MAX_OBJECTS, len(self.draft.things) + len(self.texts), "it has more than {} rooms and things."
        )
        if entry.is_dir():
            inner = self.draft.add(Thing(_key_of(entry.path), ROOM, entry.name, location=room.key))
            room.exits.append((inner.name, {"to": inner.key}))
            inner.exits.append(("out", {"to": room.key, "aliases": ["up", ".."]}))
            self._waiting.append((f"{folder}{entry.name}/", inner, ignores))
            return ""
        with open(entry.path, "rb", buffering=0) as file:
            data = file.read()
        if _is_binary(data):
            return "not text"
        self._size += len(data)
        no_larger(MAX_SOURCE_BYTES, self._size, "its text, all told,")
        self.texts.append((folder + entry.name, room, data))
        return ""


def read_folder(root: Path, vault: Path) -> Draft:
    walk = _Walk(root, vault)
    draft = walk.draft
    for path, room, data in walk.texts:
        try:
            text = text_of(data)
        except Unreadable:
            draft.leave_out(path, "not text in an encoding that is read; save it as UTF-8")
            continue
        fields = {"description": draft.text(text, path).strip("\n").rstrip(), "fixed": True}
        draft.add(Thing(_key_of(str(root / path)), ITEM, path.rpartition("/")[2], fields, room.key))
    return draft
