"""Writes the journal: every input with its changes, in numbered files of JSON lines."""

import errno
import os
import threading
import zlib
from contextlib import suppress
from typing import Any

from miniworld.storage.disk import records
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import BINARY, NO_FOLLOW, PRIVATE, Folder, write_whole
from miniworld.storage.past.lines import Position, encode, encode_plain, files_in, path_of, sealed
from miniworld.world.transaction import Transaction

# The number of the last entry, kept apart so that a journal that has lost its end can be told from a
# whole one. It is 0 once the world has closed with everything saved.
TALLY = f"{PRIVATE}/acknowledged"
# A save starts a new file once the entries in the present one pass this.
FILE_BYTES = 8 * 2**20
TOTAL_BYTES = 64 * 2**20
MAX_FILES = 200
_PLAIN = (int, str, type(None))


def entry_of(tx: Transaction) -> dict[str, Any]:
    world = tx.world
    entry: dict[str, Any] = {"input": tx.input, "counters": (world.clock, world.next_id, world.next_event)}
    if tx.changes:
        entry["changes"] = tx.changes
    if tx.memories:
        entry["memories"] = tx.memories
    if shown := [event for event in tx.events if event.others_text]:
        entry["story"] = [(event.room, event.others_text) for event in shown]
        # Apart from the story, which a replay compares with what earlier releases wrote.
        entry["shown"] = [(event.number, event.kind, event.actor, event.target) for event in shown]
    return entry


def is_plain(tx: Transaction) -> bool:
    """Whether its entry holds only text, whole numbers and times, as those of talking and walking do."""
    for _, _, before, after in tx.changes:
        if not (isinstance(before, _PLAIN) and isinstance(after, _PLAIN)):
            return False
    return tx.input.data is None


def _tally_text(entries: int) -> bytes:
    digits = b"%018d" % entries
    return b"%s %08x\n" % (digits, zlib.crc32(digits))


def read_tally(folder: Folder) -> int | None:
    """None if it is missing or damaged."""
    with records.opened(folder, TALLY) as file:
        text = file.read(64) if file else b""
    return int(text[:18]) if text[:18].isdigit() and text == _tally_text(int(text[:18])) else None


def require_room(record: bytes, what: str, after: int = 0) -> None:
    """Refuse to write what would be refused when it is read."""
    if after + len(record) > records.MAX_RECORD_BYTES or not records.fits(record):
        limit = f"{records.MAX_RECORD_BYTES // records.MB} MB or {records.MAX_VALUES:,} values"
        raise OSError(errno.EFBIG, f"{what} would pass its limit of {limit}")


class Journal:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._descriptor = self._tally = -1
        # Syncing happens in threads, and must not meet a descriptor that is being closed.
        self._syncing = threading.Lock()
        self.position = Position()
        self.synced = Position()
        self.entries_start = 0
        # A write failed, and part of its line may still be in the file.
        self._ragged = False
        # After a failed sync the system may drop the data, and report success the next time.
        self._distrusted = False

    def resume(self, position: Position, entries_start: int) -> None:
        """Go on from the end of a file. If this fails, the file before is still in use."""
        flags = os.O_WRONLY | BINARY | NO_FOLLOW | getattr(os, "O_NONBLOCK", 0)
        descriptor = os.open(self._folder.locate(path_of(position.file)), flags | os.O_APPEND)
        self.close()
        self._descriptor, self._ragged, self._distrusted = descriptor, False, False
        self.position, self.entries_start = position, entries_start
        with suppress(OSError, Unreadable):
            self._tally = os.open(self._folder.locate(TALLY), flags | os.O_CREAT, 0o666)
        self.note_tally(position.entries)

    def begin(self, state: str, **about: Any) -> None:
        """Start the next file with the world's state, given as JSON."""
        number = max([self.position.file, *files_in(self._folder)]) + 1
        opening = encode({"format": 1, "n": self.position.entries, **about})
        line, checksum = sealed(f'{opening[:-1]},"state":{state}}}'.encode())
        require_room(line, "the journal")
        self.sync()
        try:
            self._folder.write(path_of(number), line)
            self.resume(Position(number, len(line), checksum, self.position.entries), len(line))
        except OSError:
            # Entries go on being added to the old file, so it must stay the last.
            with suppress(OSError):
                self._folder.remove(path_of(number))
            raise

    def append(self, entry: dict[str, Any], *, is_input: bool = True, plain: bool = False) -> None:
        """Once this returns, the line outlives the process. `sync` makes it outlive the machine."""
        file, offset, checksum, entries = self.position
        entries += is_input
        entry = {"n": entries, **entry}
        line, checksum = sealed(encode_plain(entry) if plain else encode(entry).encode(), checksum)
        require_room(line, "the journal", offset - self.entries_start if is_input else 0)
        self._folder.require_in_place()
        if self._ragged:
            os.ftruncate(self._descriptor, offset)
        self._ragged = True
        write_whole(self._descriptor, line, offset)
        self._ragged = False
        self.position = Position(file, offset + len(line), checksum, entries)
        self.note_tally(entries)

    def note_tally(self, entries: int) -> None:
        # A tally that lags behind claims nothing false, so the entry stands without it.
        with suppress(OSError):
            os.lseek(self._tally, 0, os.SEEK_SET)
            os.write(self._tally, _tally_text(entries))

    @property
    def is_full(self) -> bool:
        return self.position.offset - self.entries_start > FILE_BYTES

    @property
    def is_lost(self) -> bool:
        """Whether the file has been deleted, replaced or cut short under us, or a sync of it has failed."""
        stamp = self._folder.stamp(path_of(self.position.file))
        return self._distrusted or stamp is None or (stamp[1] != self.position.offset and not self._ragged)

    def sync(self) -> None:
        with self._syncing:
            position = self.position
            if self._descriptor >= 0 and position != self.synced:
                try:
                    os.fsync(self._descriptor)
                except OSError:
                    self._distrusted = True
                    raise
                self.synced = position

    def prune(self) -> None:
        """Drop the oldest files past the bounds. Call it only once nothing needs them for recovery."""
        total = 0
        for age, file in enumerate(reversed(files_in(self._folder))):
            total += (self._folder.stamp(path_of(file)) or (0, 0))[1]
            if age and (total > TOTAL_BYTES or age >= MAX_FILES):
                with suppress(OSError, Unreadable):
                    self._folder.remove(path_of(file))

    def close(self) -> None:
        with self._syncing:
            descriptors, self._descriptor, self._tally = (self._descriptor, self._tally), -1, -1
            for descriptor in descriptors:
                with suppress(OSError):
                    os.close(descriptor)
