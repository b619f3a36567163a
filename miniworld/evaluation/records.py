"""The folder of one run. All is written as it happens, so that a run can go on from where it stopped."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from miniworld.errors import UserError

Row = dict[str, Any]


class Log:
    """A file of one JSON object to a line, and its rows."""

    def __init__(self, path: Path) -> None:
        self.path = path
        data = path.read_bytes() if path.exists() else b""
        # A kill can leave half a line.
        complete = data[: data.rfind(b"\n") + 1]
        self.rows: list[Row] = [_parsed(line, path) for line in complete.splitlines()]
        with path.open("ab") as file:
            file.truncate(len(complete))

    def add(self, row: Row) -> None:
        self.rows.append(row)
        with self.path.open("a", encoding="utf-8", errors="replace", newline="\n") as file:
            file.write(json.dumps(row, ensure_ascii=False) + "\n")


def _parsed(data: bytes, path: Path) -> Row:
    try:
        row = json.loads(data)
    except ValueError:
        row = None
    if not isinstance(row, dict):
        raise UserError(f"{path} is damaged. Delete {path.parent} to make that run again.")
    return row


def read_json(path: Path) -> Row:
    """Empty if there is no such file."""
    return _parsed(path.read_bytes(), path) if path.exists() else {}


def write_text(path: Path, text: str) -> None:
    """The whole file or none of it."""
    staged = path.with_name(f".{path.name}.tmp")
    staged.write_text(text, encoding="utf-8", errors="replace", newline="")
    os.replace(staged, path)


def write_json(path: Path, value: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n")
