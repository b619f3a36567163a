"""The journal: every input with its changes, in numbered files of JSON lines.

A file opens with the whole state of the world, so it can be replayed alone. Each line ends with a
checksum that covers the line before it too, which shows up a line that was changed, lost or moved.
"""

import json
import os
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import BINARY, NO_FOLLOW, PRIVATE, Folder, write_whole
from miniworld.world.transaction import Transaction

JOURNAL = f"{PRIVATE}/journal"
# A save starts a new file once the entries in the present one pass this.
FILE_BYTES = 8 * 2**20
TOTAL_BYTES = 64 * 2**20
MAX_FILES = 200

_SUM = b',"sum":"%08x"}\n'
_SUM_LENGTH = len(_SUM % 0)
encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Position(NamedTuple):
    """The place after some line."""

    file: int = 0
    offset: int = 0
    sum: int = 0
    # How many entries have ever come before it.
    entries: int = 0


class Line(NamedTuple):
    # None if the line is not as it was written.
    content: dict[str, Any] | None
    after: Position
    # A crash cut the line short, so its input was never acknowledged.
    torn: bool = False


def path_of(file: int) -> str:
    return f"{JOURNAL}/{file:06}.jsonl"


def files_in(folder: Folder) -> list[int]:
    names = (entry.name for entry in folder.entries(JOURNAL))
    return sorted(int(name[:-6]) for name in names if re.fullmatch(r"[0-9]{6,12}\.jsonl", name))


def entry_of(tx: Transaction) -> dict[str, Any]:
    world = tx.world
    entry: dict[str, Any] = {"input": tx.input, "counters": (world.clock, world.next_id, world.next_event)}
    if tx.changes:
        entry["changes"] = tx.changes
    if tx.memories:
        entry["memories"] = tx.memories
    if story := [(event.room, event.others_text) for event in tx.events if event.others_text]:
        entry["story"] = story
    return entry


def read(folder: Folder, start: Position, only: bytes = b"") -> Iterator[Line]:
    """The lines of one file from a position on. Those without `only` in them are left unread."""
    try:
        descriptor = os.open(
            folder.locate(path_of(start.file)), os.O_RDONLY | BINARY | getattr(os, "O_NONBLOCK", 0)
        )
    except (OSError, Unreadable):
        return
    position = start
    with open(descriptor, "rb") as file:
        file.seek(start.offset)
        for line in file:
            if not line.endswith(b"\n"):
                yield Line(None, position, torn=True)
                return
            content, stated = None, position.sum
            with suppress(ValueError, RecursionError):
                stated = int(line[-11:-3], 16)
                if only in line and zlib.crc32(line[:-_SUM_LENGTH], position.sum) == stated:
                    content = json.loads(line)
            counted = position.entries + (position.offset > 0)
            entries = content.get("n", counted) if content else counted
            position = Position(start.file, position.offset + len(line), stated, entries)
            yield Line(content, position)


class Journal:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._descriptor = -1
        # Syncing happens in threads, and must not meet a descriptor that is being closed.
        self._syncing = threading.Lock()
        self.position = Position()
        self.synced = Position()
        self._entries_start = 0

    def resume(self, position: Position, entries_start: int) -> None:
        """Goes on from a position, dropping any torn line after it."""
        self.close()
        flags = os.O_WRONLY | os.O_APPEND | BINARY | NO_FOLLOW
        self._descriptor = os.open(self._folder.locate(path_of(position.file)), flags)
        if os.fstat(self._descriptor).st_size > position.offset:
            os.ftruncate(self._descriptor, position.offset)
        self.position, self._entries_start = position, entries_start

    def begin(self, state: str, **about: Any) -> None:
        """Starts the next file with the world's state, given as JSON."""
        number = max([self.position.file, *files_in(self._folder)]) + 1
        opening = encode({"format": 1, "n": self.position.entries, **about})
        text = f'{opening[:-1]},"state":{state}'.encode()
        checksum = zlib.crc32(text)
        line = text + _SUM % checksum
        self.sync()
        self._folder.write(path_of(number), line)
        self.resume(Position(number, len(line), checksum, self.position.entries), len(line))

    def append(self, entry: dict[str, Any], *, is_input: bool = True) -> None:
        """Once this returns, the line outlives the process. `sync` makes it outlive the machine."""
        file, offset, checksum, entries = self.position
        entries += is_input
        text = encode({"n": entries, **entry})[:-1].encode()
        checksum = zlib.crc32(text, checksum)
        line = text + _SUM % checksum
        write_whole(self._descriptor, line, offset)
        self.position = Position(file, offset + len(line), checksum, entries)

    @property
    def entries_start(self) -> int:
        return self._entries_start

    @property
    def is_full(self) -> bool:
        return self.position.offset - self._entries_start > FILE_BYTES

    @property
    def is_lost(self) -> bool:
        """Whether somebody deleted the file from under us."""
        return not self._folder.exists(path_of(self.position.file))

    def sync(self) -> None:
        with self._syncing:
            position = self.position
            if self._descriptor >= 0 and position != self.synced:
                os.fsync(self._descriptor)
                self.synced = position

    def prune(self) -> None:
        """Drops the oldest files past the bounds. Call it only once nothing needs them for recovery."""
        total = 0
        for age, file in enumerate(reversed(files_in(self._folder))):
            total += (self._folder.stamp(path_of(file)) or (0, 0))[1]
            if age and (total > TOTAL_BYTES or age >= MAX_FILES):
                with suppress(OSError, Unreadable):
                    self._folder.locate(path_of(file)).unlink()

    def close(self) -> None:
        with self._syncing:
            if self._descriptor >= 0:
                os.close(self._descriptor)
                self._descriptor = -1
