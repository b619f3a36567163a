"""The checkpoint, which says how far into the journal the files are saved."""

from dataclasses import dataclass, field
from typing import Any

from miniworld.storage.disk import batch, records
from miniworld.storage.disk.faults import Fault
from miniworld.storage.disk.files import PRIVATE, Folder
from miniworld.storage.ledger import Known, known_from
from miniworld.storage.markdown.layout import Counters
from miniworld.storage.markdown.merge import Conflict
from miniworld.storage.past import lines
from miniworld.storage.past.lines import Position
from miniworld.storage.past.shapes import MALFORMED, changes_from, counters_from, memories_from
from miniworld.world.events import Remembered
from miniworld.world.transaction import Change

CHECKPOINT = f"{PRIVATE}/saved.json"
# No world.md states this clock, which is before the year 1.
_UNKNOWN = -1e12


@dataclass
class Checkpoint:
    """The files hold everything before `position`, except for `changes` and `memories`."""

    position: Position = Position()
    entries_start: int = 0
    counters: Counters = Counters()
    # The clock that world.md stated. If it states another now, a person has set it.
    stated_clock: float = 0.0
    changes: list[Change] = field(default_factory=list)
    memories: list[Remembered] = field(default_factory=list)
    # A save that was under way.
    steps: list[list[Any]] = field(default_factory=list)
    # The fingerprint of the world, if it was closed at `position`.
    closed_as: str = ""
    # The last good text of files that were broken, by path.
    last_good: dict[str, str] = field(default_factory=dict)
    # Names that links still use though their objects have been renamed.
    former: dict[str, int] = field(default_factory=dict)
    # The start room and the player, in case world.md names none that exists.
    stand_ins: dict[str, int] = field(default_factory=dict)
    # Rows that the ledger may still lack.
    known: list[Known] = field(default_factory=list)
    # Values that lost to an edit, and could not be written to the file of conflicts yet.
    conflicts: list[Conflict] = field(default_factory=list)
    # What damage has cost. It is kept until the world closes normally, so that a crash cannot hush it.
    losses: list[Fault] = field(default_factory=list)

    @property
    def is_guessed(self) -> bool:
        return self.stated_clock == _UNKNOWN

    @property
    def is_vague(self) -> bool:
        """Whether the files may hold some of what came after `position`."""
        return bool(self.steps) or self.is_guessed

    def encoded(self) -> bytes:
        # Step by step, since the encoder holds the GIL until it is done, and a crowd's save is megabytes.
        rest = lines.encode({key: value for key, value in vars(self).items() if key != "steps"})
        steps = b",".join([lines.encode(step).encode() for step in self.steps])
        return lines.sealed(b'%s,"steps":[%s]}' % (rest[:-1].encode(), steps))[0]

    @classmethod
    def read(cls, folder: Folder) -> "Checkpoint | None":
        raw = records.whole(folder, CHECKPOINT) or b""
        try:
            data = records.parse(raw, CHECKPOINT)
            batch.from_data(data["steps"])
            position = Position(*map(int, data["position"]))
            if lines.is_altered(raw) or not all(0 <= part < 10**11 for part in position):
                return cls._guess(folder)
            return cls(
                position,
                int(data["entries_start"]),
                counters_from(data["counters"]),
                float(data["stated_clock"]),
                changes_from(data["changes"]),
                memories_from(data["memories"]),
                data["steps"],
                str(data["closed_as"]),
                {str(path): str(text) for path, text in data["last_good"].items()},
                {str(name): int(id) for name, id in data["former"].items()},
                {key: int(data["stand_ins"][key]) for key in ("start", "player") if key in data["stand_ins"]},
                known_from(data.get("known", ())),
                [
                    Conflict(str(path), (str(key), *map(str, inner)), value, str(why))
                    for path, (key, *inner), value, why in data.get("conflicts", ())
                ],
                [Fault(str(row[0]), 1, str(row[2]), str(row[3])) for row in data.get("losses", ())],
            )
        except MALFORMED:
            return cls._guess(folder)

    @classmethod
    def _guess(cls, folder: Folder) -> "Checkpoint | None":
        """With the checkpoint lost, the journal still shows where the world was last whole."""
        for file in lines.files_in(folder)[-1:]:
            position = Position(file)
            for line in lines.read(folder, position):
                if line.content and "input" not in line.content:
                    position = line.after
                elif line.content and not position.offset:
                    return cls(
                        position._replace(entries=max(line.after.entries - 1, 0)), stated_clock=_UNKNOWN
                    )
            return cls(position, stated_clock=_UNKNOWN)
        return None
