"""Everything that one character can recall, read from their files and laid out in arrays."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import inf, nan

import numpy as np
from numpy.typing import NDArray

from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import Folder, Stamp
from miniworld.storage.index.importance import importance
from miniworld.storage.index.records import Holdings, Space
from miniworld.storage.index.vectors import Vectors
from miniworld.storage.index.words import WordIndex
from miniworld.storage.markdown.memories import in_order, midnight_of, parse_memories, read_memories
from miniworld.storage.sharing.copies import original_of_memories
from miniworld.world.components.vector_store import Passage
from miniworld.world.events import Memory

Entry = Memory | Passage
Floats = NDArray[np.float64]

_SPEAKER = re.compile(r'([^\s"]+(?: [^\s"]+){0,3}?) (?:says|asks|whispers)\b')
_PLAIN = re.compile(rb"(?:(?:- |  )[^\r\n]*\n)+")
# What an entry costs in RAM besides its text and its vector, as measured in CPython.
_ENTRY_BYTES = 500
# The rows of a shelf's table, which has a column for each entry. What an entry lacks is NaN.
ROW, AT, SOURCE, IMPORTANCE, ASKS, LENGTH = _FACTS = range(6)


@dataclass
class _Section:
    """The entries of one file, or the unsaved memories, or the notes."""

    stamp: Stamp | None = None
    entries: Sequence[Entry] = field(default_factory=list)
    table: Floats = field(default_factory=lambda: np.zeros((len(_FACTS), 0)))
    unreadable: Sequence[str] = ()
    last_id: int = -1
    #: The size and checksum of a file that held nothing but whole lines as they are written.
    plain: tuple[int, int] = (0, 0)


def _is_utf8(raw: bytes) -> bool:
    return raw.isascii() or raw.decode(errors="replace").encode() == raw


class Shelf:
    """Entries are memories in the order witnessed, then passages. Equal texts share one row."""

    def __init__(self, owner: int, vault: Folder, words: WordIndex, before: float = inf) -> None:
        self._before = before
        self._vault = vault
        self._owner = owner
        self._words = words
        self._files: dict[str, _Section] = {}
        self._unsaved = _Section()
        self._notes = _Section()
        self._row_of: dict[str, int] = {}
        self._text_bytes = 0
        self._space: Space | None = None
        self._matrix: NDArray[np.float32] = np.zeros((0, 0), np.float32)
        self._loaded: NDArray[np.bool_] = np.zeros(0, bool)
        self.texts: list[str] = []
        self.text_ids: NDArray[np.int64] = np.zeros(0, np.int64)
        self.speakers: set[str] = set()
        self._lay_out()

    def refresh(self, holdings: Holdings) -> None:
        """Reads whatever has changed, in the files or in the world."""
        before = self._sections
        found = set(self._vault.walk(holdings.folder)) if holdings.folder else set()
        found -= {path for path in found - self._files.keys() if original_of_memories(self._vault, path)}
        paths = list(self._files) if found == self._files.keys() else in_order(found)
        self._files = {path: self._read(path) for path in paths}
        self._unsaved = self._section(self._unsaved, self._not_in_files(holdings.unsaved))
        self._notes = self._section(self._notes, list(holdings.passages))
        after = [*self._files.values(), self._unsaved, self._notes]
        if list(map(id, before)) != list(map(id, after)):
            new_ids = self._words.add(self.texts[len(self.text_ids) :])
            self.text_ids = np.concatenate([self.text_ids, np.array(new_ids, np.int64)])
            self._lay_out()

    def _read(self, path: str) -> _Section:
        known = self._files.get(path) or _Section()
        stamp = self._vault.stamp(path)
        if stamp == known.stamp:
            return known
        try:
            raw = self._vault.content(path, MAX_MEMORY_FILE_BYTES) or b""
        except Unreadable:
            raw = b""
        size, checksum = known.plain
        # A day's file grows all day, and only its new lines need reading.
        has_grown = bool(size) and raw.startswith(b"- ", size) and zlib.crc32(raw[:size]) == checksum
        is_plain = _PLAIN.fullmatch(raw, size if has_grown else 0) is not None and _is_utf8(raw)
        memories: list[Entry]
        if is_plain and has_grown:
            added, faults = parse_memories(raw[size:].decode(), path)
            memories = [*known.entries]
        else:
            added, faults = read_memories(self._vault, path)
            memories, is_plain = [], is_plain and self._vault.stamp(path) == stamp
        memories += [memory for memory in added if (memory.id or 0) < self._before]
        section = self._section(known, memories, midnight_of(path))
        section.plain = (len(raw), zlib.crc32(raw)) if is_plain and not faults else (0, 0)
        section.stamp = stamp
        section.unreadable = [f"{fault.path}:{fault.line}: {fault.cause} {fault.remedy}" for fault in faults]
        last_id = known.last_id if is_plain and has_grown else -1
        section.last_id = max([last_id, *(memory.id or 0 for memory in added)])
        return section

    def _not_in_files(self, unsaved: Sequence[Memory]) -> list[Memory]:
        """A save may have come between the listing of these and the reading of the files."""
        unsaved = [memory for memory in unsaved if (memory.id or 0) < self._before]
        first = min((memory.id for memory in unsaved if memory.id is not None), default=None)
        saved = {
            (entry.id, entry.text)
            for section in self._files.values()
            if first is not None and section.last_id >= first
            for entry in section.entries
            if isinstance(entry, Memory)
        }
        return [memory for memory in unsaved if (memory.id, memory.text) not in saved]

    def _section(self, known: _Section, entries: Sequence[Entry], day: float | None = None) -> _Section:
        if entries == known.entries:
            return known
        kept = len(known.entries) if entries[: len(known.entries)] == known.entries else 0
        added = np.array([self._facts(entry) for entry in entries[kept:]], float).reshape(-1, len(_FACTS))
        added[np.isnan(added[:, AT]), AT] = nan if day is None else day  # For lines typed without a time.
        return _Section(entries=entries, table=np.hstack([known.table[:, :kept], added.T]))

    def _facts(self, entry: Entry) -> tuple[float | None, ...]:
        text = entry.text
        row = self._row_of.setdefault(text, len(self.texts))
        if row == len(self.texts):
            self.texts.append(text)
            self._text_bytes += len(text)
            if speaker := _SPEAKER.match(text):
                self.speakers.add(speaker[1])
        if isinstance(entry, Passage):
            return row, nan, nan, 1, False, len(text)
        return (
            row,
            entry.at,
            entry.source,
            importance(entry, self._owner),
            "?" in text or "？" in text,
            len(text),
        )

    def _lay_out(self) -> None:
        self._sections = [*self._files.values(), self._unsaved, self._notes]
        self._starts = [0, *accumulate(len(section.entries) for section in self._sections)]
        self.table: Floats = np.hstack([section.table for section in self._sections])
        self.rows = self.table[ROW].astype(np.intp)
        self.memories = self._starts[-2]
        # The row of a text that was edited away stays, but nothing refers to it.
        self.in_use = np.zeros(len(self.texts), bool)
        self.in_use[self.rows] = True

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, position: int) -> Entry:
        number = bisect_right(self._starts, position) - 1
        return self._sections[number].entries[position - self._starts[number]]

    def entries(self) -> Iterator[Entry]:
        return (entry for section in self._sections for entry in section.entries)

    @property
    def passages(self) -> list[Passage]:
        return [entry for entry in self._notes.entries if isinstance(entry, Passage)]

    @property
    def files(self) -> int:
        return len(self._files)

    @property
    def unreadable(self) -> list[str]:
        return [problem for section in self._files.values() for problem in section.unreadable]

    @property
    def bytes(self) -> int:
        return self._matrix.nbytes + self._text_bytes + _ENTRY_BYTES * len(self)

    def backlog(self, vectors: Vectors) -> NDArray[np.intp]:
        """The rows that have no vector yet."""
        return np.flatnonzero(vectors.absent(self.text_ids, self.texts) & self.in_use)

    def similarities(self, vectors: Vectors, query: NDArray[np.float32]) -> NDArray[np.float32]:
        """The cosine of each entry with the query; NaN for one that has no vector yet.

        Chroma is not asked for the nearest. Ranking needs every cosine, since a line counts by how far it
        stands above the rest and lends to its neighbours. With only Chroma's nearest it finds a little less
        and takes several times as long (`benchmarks.recall_chroma`), and telling whose memories are whose
        would take a slow filter or a collection for each character (`benchmarks.chroma_layout`).
        """
        count = len(self.texts)
        if self._space != vectors.space:
            self._space = vectors.space
            self._matrix = np.zeros((0, vectors.space.dimensions), np.float32)
            self._loaded = np.zeros(0, bool)
        if count > len(self._matrix):
            more = count - len(self._matrix) + count // 8 + 16
            self._matrix = np.pad(self._matrix, ((0, more), (0, 0)))
            self._loaded = np.pad(self._loaded, (0, more))
        wanted = self.in_use & ~self._loaded[:count]
        if wanted.any():
            rows = np.flatnonzero(wanted & ~vectors.absent(self.text_ids, self.texts))
            vectors.load(self.texts, rows, self._matrix)
            self._loaded[rows] = True
        cosines: NDArray[np.float32] = self._matrix[:count] @ query
        cosines[~self._loaded[:count]] = nan
        return np.asarray(cosines[self.rows], np.float32)
