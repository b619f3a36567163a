"""Reads a source's files and folders, within the limits."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

from miniworld.errors import UserError
from miniworld.importers.draft import Draft, Remark
from miniworld.importers.limits import (
    MAX_JSON_VALUES,
    MAX_SOURCE_BYTES,
    MAX_TREE_DEPTH,
    MAX_TREE_ENTRIES,
    at_most,
    levels,
    no_larger,
    too_deep,
)
from miniworld.storage.disk.faults import MAX_FILE_BYTES
from miniworld.storage.markdown.document import decode


def read_bytes(path: Path, limit: int, what: str = "the file") -> bytes:
    if not path.is_file():
        raise UserError(f"{what} is not an ordinary file.")
    no_larger(limit, path.stat().st_size, what)
    return path.read_bytes()


def text_of(data: bytes) -> str:
    return decode(data)[0].removeprefix("\ufeff").replace("\r\n", "\n")


def read_json(data: bytes) -> tuple[Any, list[Remark]]:
    """Give the value, and what a repeated key has overwritten."""
    # Counted before parsing, where a few megabytes of `[],` would take a gigabyte.
    marks = sum(map(data.count, (b",", b"[", b"{")))
    at_most(MAX_JSON_VALUES, marks, "its JSON has more than {} values, counted by commas and brackets.")
    overwritten: list[Remark] = []

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        last = dict(pairs)
        if len(last) < len(pairs):
            lost = (key for key, value in pairs if value is not last[key] and value != last[key])
            overwritten.extend(Remark(f"an earlier `{key}`", "given twice; the later counts") for key in lost)
        return last

    try:
        value = json.loads(data, strict=False, object_pairs_hook=mapping)
    except json.JSONDecodeError as error:
        hint = (
            " JSON has no comments, code fences or last commas."
            if error.doc[error.pos :][:1] in [*"/`,]}"]
            else ""
        )
        raise UserError(f"its JSON is damaged at line {error.lineno}: {error.msg}.{hint}") from None
    except RecursionError:
        raise too_deep() from None
    except UnicodeDecodeError:
        raise UserError("its JSON is damaged, or is not Unicode. Save it as UTF-8.") from None
    except ValueError:
        raise UserError("its JSON is damaged: a number has thousands of digits.") from None
    for _ in levels(value):
        pass
    return value, overwritten


class Lister:
    """Lists the folders of one tree, and refuses a tree that is too wide or too deep."""

    def __init__(self, root: Path) -> None:
        self._root, self._seen = root, 0

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        """`folder` is relative to the root, and ends in `/` unless it is the root."""
        at_most(MAX_TREE_DEPTH, folder.count("/"), "its folders are nested more than {} deep.")
        found = []
        with os.scandir(os.path.join(self._root, folder)) as listing:
            for entry in listing:
                self._seen += 1
                at_most(MAX_TREE_ENTRIES, self._seen, "it has more than {} files and folders.")
                found.append(entry)
        return sorted(found, key=lambda entry: entry.name)


class Tree:
    """The files of another world, by relative path. Those that nobody reads end up in the report."""

    def __init__(self, root: Path, draft: Draft, suffixes: tuple[str, ...]) -> None:
        """`suffixes` name the files that may be read, and so count towards the limit of size."""
        self.root, self._draft = root, draft
        self.files: list[str] = []
        self._read: set[str] = set()
        lister, waiting, size = Lister(root), [""], 0
        while waiting:
            folder = waiting.pop()
            try:
                entries = lister.entries(folder)
            except OSError as error:
                draft.leave_out(folder or root, error.strerror or "unreadable")
                continue
            for entry in entries:
                path = folder + entry.name
                if entry.name.startswith("."):
                    draft.leave_out(path, "hidden")
                elif entry.is_dir(follow_symlinks=False):
                    waiting.append(path + "/")
                elif entry.is_symlink() and not self._leads_to_own_file(entry.path):
                    draft.leave_out(path, "a link")
                else:
                    self.files.append(path)
                    if entry.name.lower().endswith(suffixes):
                        size += entry.stat().st_size
                        no_larger(MAX_SOURCE_BYTES, size, "its text, all told,")
        self.files.sort(key=lambda path: path.split("/"))

    def _leads_to_own_file(self, link: str) -> bool:
        return os.path.isfile(link) and Path(os.path.realpath(link)).is_relative_to(self.root.resolve())

    def read(self, path: str) -> str:
        self._read.add(path)
        return self._draft.text(text_of(read_bytes(self.root / path, MAX_FILE_BYTES, path)), path)

    def report_unread(self, why: str) -> None:
        """Name each file that was not read, or its folder where nothing in that was."""
        visited = {path[:end] for path in self._read for end, mark in enumerate(path, 1) if mark == "/"}
        unread: Counter[str] = Counter()
        for path in self.files:
            if path not in self._read:
                folders = (path[:end] for end, mark in enumerate(path, 1) if mark == "/")
                unread[next((folder for folder in folders if folder not in visited), path)] += 1
        for path, count in unread.items():
            self._draft.leave_out(f"{path} ({count:,} in it)" if path.endswith("/") else path, why)
