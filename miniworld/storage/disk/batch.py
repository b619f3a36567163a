"""The file operations of one save. Each is safe to repeat, so recovery can finish an interrupted batch."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder, Stamp, fold, is_markdown

# Where a restore unpacks its files before it puts any of them in place.
UNPACKED = f"{PRIVATE}/restoring"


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


class Found(Write):
    """Writes the first file of something with notes or memories, which would be nobody's without it."""


@dataclass
class Put(Step):
    """As `Write`, for content that waits in `UNPACKED` under its digest and a number."""

    expected: str
    unpacked: str

    def run(self, folder: Folder, repeating: bool) -> bool:
        if _digest_of(folder, self.path) == self.expected and folder.exists(f"{UNPACKED}/{self.unpacked}"):
            source, target = folder.locate(f"{UNPACKED}/{self.unpacked}"), folder.locate(self.path)
            with suppress(OSError):
                shutil.copymode(target, source)
            folder.move(source, self.path)
            return True
        return _digest_of(folder, self.path) == self.unpacked.partition("-")[0]


@dataclass
class Remove(Step):
    """Deletes a file that a snapshot has just taken a copy of."""

    expected: str

    def run(self, folder: Folder, repeating: bool) -> bool:
        if _digest_of(folder, self.path) == self.expected:
            folder.remove(self.path)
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
            # Only what was cut short is completed here. The journal knows what else is missing.
            present = folder.content(self.path, MAX_MEMORY_FILE_BYTES) or b""
            tail = present[self.offset :]
            # A power cut can leave zeros where part of the text was to go.
            if b"\0" in tail and all(found in (meant, 0) for found, meant in zip(tail, data, strict=False)):
                folder.write(self.path, present[: self.offset] + data + tail[len(data) :])
                return True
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
        folder.require_in_place()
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
        folder.move(source, target.relative_to(folder.root).as_posix())
        return True


def run(folder: Folder, steps: list[Step], *, repeating: bool = False) -> Step | None:
    """Runs the steps that have not been tried. One that fails stops no other, unless they depend on it.

    They do if it founds a file, or if files are being moved, since links would be left pointing at old
    names. The step is then returned, to be taken up again.
    """
    all_or_wait = any(isinstance(step, Rename) for step in steps)
    for step in (step for step in steps if not step.tried):
        try:
            step.done, step.error = step.run(folder, repeating), ""
        except OSError as error:
            step.error = error.strerror or str(error)
            if all_or_wait or isinstance(step, Found):
                return step
        except Unreadable as error:
            step.error = error.cause
        finally:
            folder.unsynced.update(_folders_changed(step, repeating))
        step.tried = True
    # If this fails, the next checkpoint tries again before it counts anything as saved.
    with suppress(OSError):
        folder.sync_names()
    return None


def _folders_changed(step: Step, repeating: bool) -> Iterator[str]:
    if isinstance(step, Append) and step.offset:
        return
    for path in (step.path, step.to) if isinstance(step, Rename) else (step.path,):
        parts = path.split("/")
        # The process that first tried may have made the folders above, and not lived to sync them.
        yield from ("/".join(parts[:end]) for end in range(0 if repeating else len(parts) - 1, len(parts)))
        if isinstance(step, Remove):
            # Its folder goes too, if that leaves it empty.
            yield "/".join(parts[:-2])
        if isinstance(step, Rename):
            # What is in a folder may be moved one file at a time.
            yield path


def as_data(step: Step) -> list[Any]:
    if isinstance(step, Rename):
        return ["move", step.path, step.to, step.insist]
    if isinstance(step, Remove):
        return ["remove", step.path, step.expected, ""]
    if isinstance(step, Put):
        return ["put", step.path, step.expected, step.unpacked]
    assert isinstance(step, Write | Append)
    text = step.data.decode("latin-1")
    return (
        ["found" if isinstance(step, Found) else "write", step.path, step.expected, text]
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
        elif kind == "put":
            steps.append(Put(path, str(detail), str(content)))
        elif kind in ("write", "found"):
            steps.append((Found if kind == "found" else Write)(path, str(detail), content.encode("latin-1")))
        else:
            steps.append(Append(path, int(detail), content.encode("latin-1")))
    return steps
