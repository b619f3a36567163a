"""The records of a whole journal. Each file is read when it is first needed, and then only what is added."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from miniworld.chronicle.log.records import Record
from miniworld.chronicle.log.scribe import Scribe
from miniworld.commands.building.edits import REWIND
from miniworld.commands.building.undo import UNDO
from miniworld.commands.engine.inputs import LINE
from miniworld.rules.wiring.rulings import RULING
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import Folder, Stamp
from miniworld.storage.past import lines
from miniworld.storage.past.lines import Position
from miniworld.storage.past.shapes import MALFORMED
from miniworld.storage.past.timeline import TakenBack

# Someone who comes back is not kept waiting for more of the journal than holds so many records.
_MOST_WHILE_AWAY = 5000


@dataclass
class _Volume:
    """What one file of the journal holds."""

    position: Position
    stamp: Stamp | None = None
    scribe: Scribe | None = None
    records: list[Record] = field(default_factory=list)
    #: The entry of each character's latest line.
    acted: dict[int, int] = field(default_factory=dict)
    #: The entries that `@undo` took back.
    undone: set[int] = field(default_factory=set)
    #: Each entry that rewound the world, and the one that it went back to.
    rewinds: list[tuple[int, int]] = field(default_factory=list)
    #: How many entries came before the file.
    after: int = 0
    #: If it begins with a restore, the file that began at that snapshot.
    restores: int | None = None

    def take(self, entry: dict[str, Any]) -> None:
        if "state" in entry:
            self.scribe = Scribe(entry["state"]["objects"])
            self.after, self.restores = entry["n"], int(entry["restores"]) if "restores" in entry else None
        # Without the opening state, it is not known which rooms are private.
        elif "input" in entry and self.scribe:
            kind, _, _, actor, _, data = entry["input"][:6]
            self.records += self.scribe.take(entry)
            if kind in (LINE, RULING) and actor is not None:
                self.acted[int(actor)] = entry["n"]
            elif kind == UNDO:
                self.undone.add(int(data["entry"]))
            elif kind == REWIND:
                self.rewinds.append((entry["n"], int(data["rewind"]["to"])))


class Annals:
    """Safe in threads."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._volumes: dict[int, _Volume] = {}
        self._lock = threading.Lock()

    def records(self) -> list[Record]:
        """Give all that has happened and has not been taken back, the oldest first."""
        with self._lock:
            return _standing(list(self._newest_first()))

    def since_last_line_of(self, character: int) -> list[Record]:
        with self._lock:
            read: list[_Volume] = []
            for volume in self._newest_first():
                read.append(volume)
                if character in volume.acted or sum(len(each.records) for each in read) >= _MOST_WHILE_AWAY:
                    break
            last = read[-1].acted.get(character, 0) if read else 0
            return [record for record in _standing(read) if record.entry > last]

    def _newest_first(self) -> Iterator[_Volume]:
        files = lines.files_in(self._folder)
        self._volumes = {file: self._volumes[file] for file in files if file in self._volumes}
        return map(self._read, reversed(files))

    def _read(self, file: int) -> _Volume:
        volume, stamp = self._volumes.get(file), self._folder.stamp(lines.path_of(file))
        if volume and volume.stamp == stamp:
            return volume
        with suppress(OSError, Unreadable):
            if volume is None or not lines.is_intact(self._folder, volume.position):
                volume = _Volume(Position(file))
            self._volumes[file], volume.stamp = volume, stamp
            for line in lines.read(self._folder, volume.position):
                if line.content:
                    volume.position = line.after
                    with suppress(*MALFORMED):
                        volume.take(line.content)
        return volume or _Volume(Position(file))


def _standing(newest_first: list[_Volume]) -> list[Record]:
    # Entries are numbered by twos here, because a restore falls between two.
    starts = {volume.position.file: volume.after for volume in newest_first}
    rewinds: list[tuple[int, int]] = []
    for volume in newest_first:
        rewinds += [(2 * entry, 2 * to) for entry, to in reversed(volume.rewinds)]
        if volume.restores is not None:
            rewinds.append((2 * volume.after + 1, 2 * starts.get(volume.restores, 0)))
    gone, undone = TakenBack(rewinds), {entry for volume in newest_first for entry in volume.undone}
    records = [record for volume in reversed(newest_first) for record in volume.records]
    if rewinds or undone:
        return [record for record in records if 2 * record.entry not in gone and record.entry not in undone]
    return records
