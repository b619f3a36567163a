"""The folder of one run. All is written as it happens, so that a run can go on from where it stopped."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from miniworld.errors import UserError
from miniworld.storage.disk.files import write_whole

Row = dict[str, Any]


class Log:
    """A file of one JSON object to a line, and its rows."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._unwritten = b""
        complete = _whole_lines(path)
        self.rows: list[Row] = [_parsed(line, path) for line in complete.splitlines()]
        with path.open("ab") as file:
            file.truncate(len(complete))

    def add(self, row: Row) -> None:
        """Never raises, since an event cannot be taken back. What the disk refuses waits for `flush`."""
        self.rows.append(row)
        self._unwritten += (json.dumps(row, ensure_ascii=False) + "\n").encode(errors="replace")
        with suppress(UserError):
            self.flush()

    def flush(self) -> None:
        if self._unwritten:
            with _writing(self.path), self.path.open("ab", buffering=0) as file:
                write_whole(file.fileno(), self._unwritten, file.tell())
            self._unwritten = b""


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}. Mend that, and run again.") from error


def _parsed(data: bytes, path: Path) -> Row:
    try:
        row = json.loads(data)
    except ValueError:
        row = None
    if not isinstance(row, dict):
        raise UserError(f"{path} is damaged. Delete {path.parent} to make that run again.")
    return row


def _whole_lines(path: Path) -> bytes:
    """A kill can leave half a line."""
    data = path.read_bytes() if path.exists() else b""
    return data[: data.rfind(b"\n") + 1]


def read_rows(path: Path) -> list[Row]:
    """Empty if there is no such file."""
    return [_parsed(line, path) for line in _whole_lines(path).splitlines()]


def read_json(path: Path) -> Row:
    """Empty if there is no such file."""
    return _parsed(path.read_bytes(), path) if path.exists() else {}


def write_text(path: Path, text: str) -> None:
    """The whole file or none of it."""
    staged = path.with_name(f".{path.name}.tmp")
    with _writing(path):
        staged.write_text(text, encoding="utf-8", errors="replace", newline="")
        os.replace(staged, path)


def write_json(path: Path, value: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n")
