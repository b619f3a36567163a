"""The engine's own files of JSON (journal, checkpoint, ledger), and the limits past which one is refused."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from miniworld.errors import UserError
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import Folder

MB = 2**20
MAX_RECORD_BYTES = 256 * MB
MAX_LINES = 4_000_000
MAX_VALUES = 20_000_000
MAX_DEPTH = 64
# Less than any limit, so a line that lies wholly inside one chunk needs no measuring.
_CHUNK = MB


class PastLimit(UserError):
    """One of the engine's own files holds more than the engine would have written."""

    def __init__(self, path: str, excess: str) -> None:
        super().__init__(
            f"{path} {excess}, which is the limit. Nothing was changed. "
            "Move it out of the vault to open the world without it."
        )


@contextmanager
def opened(folder: Folder, path: str) -> Iterator[BinaryIO | None]:
    """Give the file, or None if there is none. A failed read is an error, lest it pass for an empty file."""
    try:
        try:
            descriptor, _ = folder.open(path)
        except (FileNotFoundError, Unreadable):
            yield None
            return
        with open(descriptor, "rb") as file:
            yield file
    except OSError as error:
        raise UserError(f"{folder.root / path} cannot be read: {error.strerror}.") from error


def measure(file: BinaryIO, path: str, most_bytes: int) -> None:
    """Refuse a file that is past a limit, while holding no more than a megabyte of it."""
    size = file.seek(0, 2)
    if size > most_bytes:
        raise PastLimit(path, f"is larger than {most_bytes // MB} MB")
    file.seek(0)
    lines = length = values = 0
    # A file no larger than the least of the limits cannot pass any.
    while size > MAX_LINES and (chunk := file.read(_CHUNK)):
        first, newline, rest = chunk.partition(b"\n")
        length, values = length + len(first), values + (first.count(b",") if b"," in first else 0)
        lines += chunk.count(b"\n") if newline else 0
        if length > MAX_RECORD_BYTES:
            raise PastLimit(path, f"has a line longer than {MAX_RECORD_BYTES // MB} MB")
        if values > MAX_VALUES:
            raise PastLimit(path, f"has a line of more than {MAX_VALUES:,} values")
        if lines > MAX_LINES:
            raise PastLimit(path, f"has more than {MAX_LINES:,} lines")
        if newline:
            last = rest.rpartition(b"\n")[2]
            length, values = len(last), last.count(b",")
    file.seek(0)


def whole(folder: Folder, path: str) -> bytes | None:
    with opened(folder, path) as file:
        if file is None:
            return None
        measure(file, path, MAX_RECORD_BYTES)
        return file.read()


def fits(record: bytes) -> bool:
    """Whether this line could be read back, were it written."""
    return len(record) <= MAX_VALUES or (len(record) <= MAX_RECORD_BYTES and record.count(b",") <= MAX_VALUES)


def parse(record: bytes, path: str) -> Any:
    """Raise ValueError for what is not JSON."""
    too_deep = f"nests more than {MAX_DEPTH} levels deep"
    try:
        value = json.loads(record)
    except RecursionError:
        raise PastLimit(path, too_deep) from None
    except MemoryError:
        raise PastLimit(path, "holds more than there is memory for") from None
    if record.count(b"[") + record.count(b"{") > MAX_DEPTH and _is_too_deep(value):
        raise PastLimit(path, too_deep)
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value] if type(value) in (list, dict) else []
    for _ in range(MAX_DEPTH):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) in (list, dict)
        ]
    return bool(level)
