"""The file operations of one save. Each is safe to repeat, so recovery can finish an interrupted batch."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import Folder, Stamp, fold, is_markdown


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()[:32]


def _digest_of(folder: Folder, path: str) -> str:
    return digest(folder.content(path, MAX_MEMORY_FILE_BYTES))


@dataclass
class Step:
    path: str
    tried = False
    done = False
    # Empty if the step was done, or left out because a person got there first.
    error = ""

    def run(self, folder: Folder, repeating: bool) -> bool:
        raise NotImplementedError


@dataclass
class Write(Step):
    """Replaces a file, unless it no longer holds what we last saw in it."""

    expected: str
    data: bytes

    def run(self, folder: Folder, repeating: bool) -> bool:
        if (present := _digest_of(folder, self.path)) != self.expected:
            return present == digest(self.data)
        staged = folder.stage(self.path, self.data)
        try:
            # Syncing took long enough for an editor to have saved.
            if _digest_of(folder, self.path) != self.expected:
                return False
            os.replace(staged, folder.root / self.path)
        finally:
            staged.unlink(missing_ok=True)
        return True


@dataclass
class Remove(Step):
    """Deletes a file that a snapshot has just taken a copy of."""

    expected: str

    def run(self, folder: Folder, repeating: bool) -> bool:
        if _digest_of(folder, self.path) == self.expected:
            folder.locate(self.path).unlink(missing_ok=True)
            if self.path.count("/") > 1:
                with suppress(OSError):
                    folder.locate(self.path).parent.rmdir()
        return not folder.exists(self.path)


@dataclass
class Append(Step):
    offset: int
    data: bytes
    before: Stamp | None = None
    after: Stamp | None = None

    def run(self, folder: Folder, repeating: bool) -> bool:
        data = self.data
        if repeating:
            # Only a line that was cut short is completed here. The journal knows what else is missing.
            tail = (folder.content(self.path, MAX_MEMORY_FILE_BYTES) or b"")[self.offset :]
            if not tail or not data.startswith(tail):
                return False
            data = data[len(tail) :]
        self.before = folder.stamp(self.path)
        if not repeating and (self.before[1] if self.before else 0) != self.offset:
            return False
        folder.append(self.path, data)
        self.after = folder.stamp(self.path)
        return True


@dataclass
class Rename(Step):
    """Renames a file, or moves what is in a folder. Nothing is ever moved over another file."""

    to: str
    # Whether to go by another name if `to` is taken.
    insist: bool = False

    def run(self, folder: Folder, repeating: bool) -> bool:
        source, target = folder.locate(self.path), folder.locate(self.to)
        if not folder.exists(self.path):
            return folder.exists(self.to) or self.insist
        recased = fold(self.path) == fold(self.to) and target.exists() and source.samefile(target)
        if target.is_dir() and source.is_dir() and not recased:
            for entry in os.listdir(source):
                Rename(f"{self.path}/{entry}", f"{self.to}/{entry}", self.insist).run(folder, repeating)
            with suppress(OSError):
                source.rmdir()
            return True
        if folder.exists(self.to) and not recased:
            if source.is_file() and _digest_of(folder, self.path) == _digest_of(folder, self.to):
                source.unlink()
                return True
            if not self.insist:
                return False
            names = (target.with_stem(f"{target.stem} {number}") for number in count(2))
            target = next(name for name in names if not os.path.lexists(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
        return True


def run(folder: Folder, steps: list[Step], *, repeating: bool = False) -> Step | None:
    """Runs the steps that have not been tried. One that fails stops no other, unless files are being moved.

    Links would then be left pointing at old names, so the step is returned, to be taken up again.
    """
    touched: set[str] = set()
    all_or_wait = any(isinstance(step, Rename) for step in steps)
    for step in (step for step in steps if not step.tried):
        try:
            step.done, step.error = step.run(folder, repeating), ""
        except OSError as error:
            step.error = error.strerror or str(error)
            if all_or_wait:
                return step
        except Unreadable as error:
            step.error = error.cause
        step.tried = True
        if isinstance(step, Append) and step.before:
            continue
        for path in (step.path, getattr(step, "to", step.path)):
            parts = path.split("/")
            touched.update("/".join(parts[:end]) for end in range(len(parts)))
    for path in touched:
        folder.sync_folder(path)
    return None


def as_data(step: Step) -> list[Any]:
    if isinstance(step, Rename):
        return ["move", step.path, step.to, step.insist]
    if isinstance(step, Remove):
        return ["remove", step.path, step.expected, ""]
    assert isinstance(step, Write | Append)
    text = step.data.decode("latin-1")
    return (
        ["write", step.path, step.expected, text]
        if isinstance(step, Write)
        else ["append", step.path, step.offset, text]
    )


def from_data(rows: Iterable[list[Any]]) -> list[Step]:
    """Raises ValueError for anything that a save would not have planned."""
    steps: list[Step] = []
    for kind, path, detail, content in rows:
        for place in (path, detail) if kind == "move" else (path,):
            if "/." in "/" + place.removeprefix(".miniworld/trash/") or not (
                kind == "move" or is_markdown(place)
            ):
                raise ValueError(place)
        if kind == "move":
            steps.append(Rename(path, detail, bool(content)))
        elif kind == "remove":
            steps.append(Remove(path, str(detail)))
        elif kind == "write":
            steps.append(Write(path, str(detail), content.encode("latin-1")))
        else:
            steps.append(Append(path, int(detail), content.encode("latin-1")))
    return steps
