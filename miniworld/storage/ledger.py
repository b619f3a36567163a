"""Which file had which id when last seen.

It tells an original from its copy, keeps provisional ids steady for the journal, and lets a
character's folders follow a rename that was made while the world was closed.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from miniworld.storage.disk import records
from miniworld.storage.disk.faults import MAX_ID
from miniworld.storage.disk.files import PRIVATE, Folder

LEDGER = f"{PRIVATE}/ids.jsonl"


class Known(NamedTuple):
    id: int
    # Empty once the object is gone.
    path: str
    # A checksum of a file that does not state this id, by which it is recognised under a new name.
    checksum: int = 0
    folder: str = ""


def known_from(rows: Iterable[list[object]]) -> list[Known]:
    return [
        Known(id, path, checksum, folder if type(folder) is str else "")
        for id, path, checksum, folder in rows
        if type(id) is int and 0 < id < 2 * MAX_ID and type(path) is str and type(checksum) is int
    ]


class Ledger:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.known: dict[int, Known] = {}
        self.unwritten: list[Known] = []
        self._rows = 0
        # A power cut can leave zeros in place of the line break that starts an addition.
        for line in re.finditer(rb"[^\n\0]+", records.whole(folder, LEDGER) or b""):
            with suppress(ValueError, TypeError):
                rows = records.parse(line[0], LEDGER)
                self._rows += len(rows)
                self.known.update((entry.id, entry) for entry in known_from(rows))

    def note(self, entry: Known) -> None:
        if self.known.get(entry.id) != entry:
            self.known[entry.id] = entry
            self.unwritten.append(entry)

    def write(self, *, whole: bool = False) -> None:
        if not self.unwritten and not whole:
            return
        if whole or self._rows > 2 * len(self.known) + 1000 or not self._folder.exists(LEDGER):
            self._folder.write(LEDGER, json.dumps(list(self.known.values())).encode())
            self._rows = len(self.known)
        else:
            # The line break comes first, which also fences off a line that a crash cut short.
            self._folder.append(LEDGER, b"\n" + json.dumps(self.unwritten).encode())
            self._rows += len(self.unwritten)
        self.unwritten = []
