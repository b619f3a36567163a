"""The journal's files and lines: how a line is sealed, and how every sound one is found again.

A file opens with the whole state of the world, so it can be replayed alone. Each line ends with a
checksum that covers the line before it too, which shows up a line that was changed, lost or moved.
It also repeats that line's checksum, so that it can still be trusted once that line is gone.
"""

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from miniworld.storage.disk import records
from miniworld.storage.disk.files import PRIVATE, Folder

JOURNAL = f"{PRIVATE}/journal"
MAX_FILE_BYTES = 2 * records.MAX_RECORD_BYTES

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

_SUM = b',"sum":"%08x"}'
_SUM_LENGTH = len(_SUM % 0)
_PREVIOUS = b',"prev":"%08x"'
_ENDING = re.compile(rb'(?:,"prev":"([0-9a-f]{8})")?,"sum":"([0-9a-f]{8})"\}')
_ENDING_LENGTH = len(_PREVIOUS % 0) + _SUM_LENGTH
_HEAD = b'{"format":'
_START = re.compile(rb'\{"n":\d{1,18},"(?:input|reached)":|\{"format":\d{1,9},"n":')
# What a line may hold if it is from before lines repeated the previous checksum.
_OLDER_KEYS = {"n", "input", "counters", "changes", "memories", "story", "undo", "reached", "sum"}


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
    # The file ends with the first part of the next entry, as a crash leaves it.
    torn: bool = False
    # Whether it comes straight after the line that it was written after.
    follows: bool = True
    # The start of what stands there, if it is damaged.
    remains: bytes = b""


def path_of(file: int) -> str:
    return f"{JOURNAL}/{file:06}.jsonl"


def files_in(folder: Folder) -> list[int]:
    names = (entry.name for entry in folder.entries(JOURNAL))
    return sorted(
        int(name[:-6]) for name in names if re.fullmatch(r"([0-9]{6}|[1-9][0-9]{6,11})\.jsonl", name)
    )


def encode_plain(entry: dict[str, Any]) -> bytes:
    """Give what `encode` would, five times as fast. Not for values of any kind: it would drop a NaN."""
    try:
        record = orjson.dumps(entry, default=tuple)
    except TypeError:  # A lone surrogate, or a huge number.
        return encode(entry).encode()
    # A torn line is told from a damaged one by being printable ASCII, and orjson does not escape the rest.
    return record if record.isascii() and b"\x7f" not in record else encode(entry).encode()


def sealed(record: bytes, previous: int | None = None) -> tuple[bytes, int]:
    """Give a JSON object as a line that ends with its checksum, and that checksum."""
    text = record[:-1] if previous is None else record[:-1] + _PREVIOUS % previous
    checksum = zlib.crc32(text, previous or 0)
    return text + _SUM % checksum + b"\n", checksum


def is_altered(record: bytes) -> bool:
    """Whether a record that was sealed alone no longer agrees with its checksum."""
    record = record.rstrip()
    ending = _ENDING.fullmatch(record[-_SUM_LENGTH:])
    return ending is not None and int(ending[2], 16) != zlib.crc32(record[:-_SUM_LENGTH])


def is_intact(folder: Folder, position: Position) -> bool:
    """Whether the line before a position still ends there."""
    ending = _SUM % position.sum + b"\n"
    with records.opened(folder, path_of(position.file)) as file:
        if file is None or not len(ending) <= position.offset <= file.seek(0, 2):
            return False
        file.seek(position.offset - len(ending))
        return file.read(len(ending)) == ending


def read(folder: Folder, start: Position, only: bytes = b"") -> Iterator[Line]:
    """The lines of one file from a position on. Those without `only` in them are passed over."""
    with records.opened(folder, path_of(start.file)) as file:
        if file is None:
            return
        records.measure(file, path_of(start.file), MAX_FILE_BYTES)
        file.seek(start.offset)
        reader = _Reader(start)
        for raw in file:
            if only in raw:
                yield from reader.take(raw)
            else:
                reader.skip(raw)


class _Reader:
    def __init__(self, start: Position) -> None:
        self._at, self._path = start, path_of(start.file)
        # What the checksum of the line before may have been. Empty if damage has left no trace of it.
        self._sums = [start.sum]

    def skip(self, raw: bytes) -> None:
        ending = _ENDING.search(raw[-_ENDING_LENGTH:])
        self._sums = [int(ending[2], 16)] if ending else []
        self._at = self._at._replace(offset=self._at.offset + len(raw))

    def take(self, raw: bytes) -> Iterator[Line]:
        if raw.endswith(b"}\n") and (line := self._sound(raw[:-1], len(raw), strictly=True)):
            yield line
        elif self._is_torn(raw):
            yield Line(None, self._at, torn=True)
        else:
            # Damage may have taken a line break, which leaves several entries and some rubbish on one line.
            for piece in _pieces(raw):
                if not piece.strip():
                    self._at = self._at._replace(offset=self._at.offset + len(piece))
                else:
                    yield self._sound(piece, len(piece), strictly=False) or self._damaged(piece)

    def _is_torn(self, raw: bytes) -> bool:
        start = b'{"n":%d,"input":' % (self._at.entries + 1), b'{"n":%d,"reached":' % self._at.entries
        begins_well = any(raw.startswith(each) or each.startswith(raw) for each in start)
        return begins_well and raw.isascii() and raw.decode().isprintable() and not _ENDING.search(raw)

    def _sound(self, text: bytes, length: int, *, strictly: bool) -> Line | None:
        ending = _ENDING.search(text[-_ENDING_LENGTH:])
        if not ending:
            return None
        stated, is_head = int(ending[2], 16), text.startswith(_HEAD)
        seeds = [int(ending[1], 16)] if ending[1] else [0] if is_head else self._sums
        body = memoryview(text)[:-_SUM_LENGTH]
        seed = next((seed for seed in seeds if zlib.crc32(body, seed) == stated), None)
        if seed is None and (strictly or ending[1] or is_head):
            return None
        content = None
        with suppress(ValueError):
            content = records.parse(text, self._path)
        if not isinstance(content, dict) or type(number := content.get("n")) is not int:
            return None
        if not 0 <= number < 10**17 or (seed is None and not self._may_be_orphan(content)):
            return None
        follows = seed == self._at.sum
        self._at, self._sums = Position(self._at.file, self._at.offset + length, stated, number), [stated]
        return Line(content, self._at, follows=follows)

    def _may_be_orphan(self, content: dict[str, Any]) -> bool:
        """An older line cannot be checked once the one before it is gone, so it is taken on its form."""
        expected = self._at.entries + ("input" in content)
        return content.keys() <= _OLDER_KEYS and (not self._sums or content["n"] != expected)

    def _damaged(self, text: bytes) -> Line:
        # Either its text or its checksum may be what changed, so the next line is tried against both.
        ending = _ENDING.search(text[-_ENDING_LENGTH:])
        self._sums = [int(ending[2], 16), zlib.crc32(text[:-_SUM_LENGTH], self._at.sum)] if ending else []
        entries = self._at.entries + (self._at.offset > 0 and b'"reached":' not in text[:40])
        self._at = self._at._replace(offset=self._at.offset + len(text), entries=entries)
        return Line(None, self._at, remains=text[:300])


def _pieces(raw: bytes) -> Iterator[bytes]:
    """Cut before whatever starts like an entry, and after the first ending that follows."""
    begin = 0
    for end in [*(start.start() for start in _START.finditer(raw, 1)), len(raw)]:
        ending = _ENDING.search(raw, begin, end)
        middle = ending.end() if ending else end
        yield from (raw[begin:middle], raw[middle:end])
        begin = end
