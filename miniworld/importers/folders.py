"""Any folder, as rooms to walk through and texts to read."""

import codecs
from collections import deque
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from miniworld.importers.draft import Draft, Thing, fingerprint, read_text, text_of
from miniworld.world.fields import ITEM, ROOM
from miniworld.world.text import counted

MAX_TEXT_BYTES = 200_000
Ignores = list[tuple[Path, GitIgnoreSpec]]


def _ignores_in(folder: Path) -> Ignores:
    file = folder / ".gitignore"
    if not file.is_file() or file.is_symlink():
        return []
    patterns: list[Any] = []
    for line in read_text(file).split("\n"):
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:  # Git passes over a pattern that it cannot read.
            continue
    return [(folder, GitIgnoreSpec(patterns))]


def _inherited_ignores(root: Path) -> Ignores:
    """Those of the folders above, when the source is part of a repository."""
    above = [root, *root.parents]
    top = next((index for index, folder in enumerate(above) if (folder / ".git").exists()), 0)
    return [found for folder in reversed(above[1 : top + 1]) for found in _ignores_in(folder)]


def _is_ignored(path: Path, ignores: Ignores) -> bool:
    for base, spec in reversed(ignores):
        verdict = spec.check_file(path.relative_to(base).as_posix() + ("/" if path.is_dir() else "")).include
        if verdict is not None:
            return verdict
    return False


def _reason_to_skip(path: Path, ignores: Ignores, vault: Path) -> str:
    if path.name.startswith("."):
        return "hidden"
    if path.is_symlink():
        return "a link"
    if _is_ignored(path, ignores):
        return "in .gitignore"
    if path == vault:
        return "the vault itself"
    if path.is_dir():
        return ""
    if not path.is_file():
        return "not an ordinary file"
    return f"larger than {MAX_TEXT_BYTES // 1000} kB" if path.stat().st_size > MAX_TEXT_BYTES else ""


def _text_in(path: Path) -> str | None:
    data = path.read_bytes()
    binary = b"\0" in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return None if binary else text_of(data).strip("\n").rstrip()


def read_folder(root: Path, vault: Path) -> Draft:
    draft = Draft("a folder")

    def key_of(path: Path) -> str:
        return fingerprint("folder", path.as_posix())

    waiting = deque([(root, draft.add(Thing(key_of(root), ROOM, root.name)), _inherited_ignores(root))])
    while waiting:
        folder, room, outer_ignores = waiting.popleft()
        ignores = outer_ignores
        texts = subfolders = 0
        try:
            ignores = outer_ignores + _ignores_in(folder)
            paths = sorted(folder.iterdir())
        except OSError as error:
            draft.leave_out(folder.relative_to(root.parent), error.strerror or "unreadable")
            paths = []
        for path in paths:
            relative = path.relative_to(root).as_posix()
            try:
                if reason := _reason_to_skip(path, ignores, vault):
                    draft.leave_out(relative, reason)
                elif path.is_dir():
                    inner = draft.add(Thing(key_of(path), ROOM, path.name, location=room.key))
                    room.exits.append((inner.name, {"to": inner.key}))
                    inner.exits.append(("out", {"to": room.key, "aliases": ["up", ".."]}))
                    waiting.append((path, inner, ignores))
                    subfolders += 1
                elif (text := _text_in(path)) is None:
                    draft.leave_out(relative, "not text")
                else:
                    draft.add(
                        Thing(key_of(path), ITEM, path.name, {"description": text, "fixed": True}, room.key)
                    )
                    texts += 1
            except OSError as error:
                draft.leave_out(relative, error.strerror or "unreadable")
        where = folder.relative_to(root.parent).as_posix()
        holds = f"{counted(texts, 'text')} to read and {counted(subfolders, 'folder')}"
        room.fields["description"] = f"The folder {where}, with {holds}."
    return draft
