"""The checkpoint that says how far the files are saved, and catching up from it after a crash."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from miniworld.storage.catalog import Catalog
from miniworld.storage.disk import batch
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Fault, Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder
from miniworld.storage.markdown.layout import Counters
from miniworld.storage.markdown.merge import Conflict, merges_by_entry
from miniworld.storage.markdown.yaml.edit import same
from miniworld.storage.past import journal
from miniworld.storage.past.journal import Position
from miniworld.storage.writing.diary import Diary
from miniworld.world.components.memory import NOTE
from miniworld.world.events import Memory, Remembered
from miniworld.world.transaction import Change
from miniworld.world.world import ROOT_ID

CHECKPOINT = f"{PRIVATE}/saved.json"
MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError)


@dataclass
class Checkpoint:
    """The files hold everything before `position`, except for `changes` and `memories`."""

    position: Position = Position()
    entries_start: int = 0
    counters: Counters = Counters()
    # The clock that world.md stated. If it states another now, a person has set it. -1 if unknown.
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

    @property
    def is_vague(self) -> bool:
        """Whether the files may hold some of what came after `position`."""
        return bool(self.steps) or self.stated_clock < 0

    def encoded(self) -> bytes:
        # Step by step, since the encoder holds the GIL until it is done, and a crowd's save is megabytes.
        rest = journal.encode({key: value for key, value in vars(self).items() if key != "steps"})
        steps = b",".join([journal.encode(step).encode() for step in self.steps])
        return b'%s,"steps":[%s]}' % (rest[:-1].encode(), steps)

    @classmethod
    def read(cls, folder: Folder) -> "Checkpoint | None":
        try:
            data = json.loads(folder.content(CHECKPOINT, 4 * MAX_MEMORY_FILE_BYTES) or b"")
            batch.from_data(data["steps"])
            return cls(
                Position(*map(int, data["position"])),
                int(data["entries_start"]),
                _counters(data["counters"]),
                float(data["stated_clock"]),
                [Change(*change) for change in data["changes"]],
                _memories(data["memories"]),
                data["steps"],
                str(data["closed_as"]),
                {str(path): str(text) for path, text in data["last_good"].items()},
                {str(name): int(id) for name, id in data["former"].items()},
                {key: int(data["stand_ins"][key]) for key in ("start", "player") if key in data["stand_ins"]},
            )
        except (Unreadable, *MALFORMED):
            return cls._guess(folder)

    @classmethod
    def _guess(cls, folder: Folder) -> "Checkpoint | None":
        """With the checkpoint lost, the journal still shows where the world was last whole."""
        for file in journal.files_in(folder)[-1:]:
            whole = [
                line.after
                for line in journal.read(folder, Position(file))
                if line.content and "input" not in line.content
            ]
            if whole:
                return cls(whole[-1], stated_clock=-1)
        return None


def _counters(row: list[Any]) -> Counters:
    return Counters(min(float(row[0]), 2e11), int(row[1]), int(row[2]))


def _memories(rows: list[Any]) -> list[Remembered]:
    return [
        Remembered(
            Memory.from_row((int(id), float(at), str(text), str(kind), *rest)), tuple(map(int, owners))
        )
        for (id, at, text, kind, *rest), owners in rows
    ]


def unsaved_changes(catalog: Catalog) -> list[Change]:
    """Each difference between a file and the world."""
    changes = []
    for id, keys in catalog.dirty.items():
        obj, record = catalog.world.get(id), catalog.objects.get(id)
        for key in sorted(keys):
            holder = catalog.notes[id].get(key) if key.startswith(NOTE) else record
            saved = holder.fields.get(key) if holder else None
            held = obj.fields.get(key) if obj else None
            if not same(saved, held):
                changes.append(Change(id, key, saved, held))
    return changes


class Tail:
    """What happened after the checkpoint."""

    def __init__(self, folder: Folder, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.end = checkpoint.position
        self.counters = checkpoint.counters
        self.memories = list(checkpoint.memories)
        self.faults: list[Fault] = []
        # For each field, the values that it went through.
        self.values: defaultdict[int, dict[str, list[Any]]] = defaultdict(dict)
        self._take(checkpoint.changes)
        later = [Position(file) for file in journal.files_in(folder) if file > checkpoint.position.file]
        for start in (checkpoint.position, *later):
            for line in journal.read(folder, start):
                self.end = line.after
                if not line.torn and not self._take_entry(line.content):
                    cause = f"Entry {line.after.entries} is damaged, and what it did may be lost."
                    self.faults.append(
                        Fault(journal.path_of(start.file), 1, cause, "The rest was recovered.", True)
                    )

    def _take_entry(self, entry: dict[str, Any] | None) -> bool:
        try:
            if entry and "input" in entry:
                self._take([Change(*change) for change in entry.get("changes", ())])
                self.memories += _memories(entry.get("memories", ()))
                self.counters = _counters(entry["counters"])
        except MALFORMED:
            return False
        return entry is not None

    def _take(self, changes: list[Change]) -> None:
        for id, key, before, after in changes:
            self.values[int(id)].setdefault(str(key), [before]).append(after)


class Recovery:
    """Lays the tail's changes over the world as loaded. What a person has typed since then wins."""

    def __init__(self, catalog: Catalog, diary: Diary, tail: Tail) -> None:
        self._catalog, self._world, self._tail = catalog, catalog.world, tail
        self.conflicts: list[Conflict] = []
        self.last_fields: dict[int, dict[str, Any]] = {}
        for id, fields in tail.values.items():
            self._recover(id, fields)
        for id in list(catalog.dirty):
            obj = self._world.get(id)
            if obj and "location" in obj.fields and obj.location is None:
                self._world.put(id, "location", self._world.root.fields.get("start"))
        diary.unsaved = [
            Remembered(m, kept) for m, owners in tail.memories if (kept := self._existing(owners))
        ]
        diary.drop_saved()

    def _existing(self, ids: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(id for id in ids if id in self._world.objects or id in self.last_fields)

    def _recover(self, id: int, fields: dict[str, list[Any]]) -> None:
        world, record = self._world, self._catalog.objects.get(id)
        life = fields.get("type", ["", ""])
        if life[-1] is None and id != ROOT_ID:
            self._destroy(id, fields)
            return
        path = record.path if record else f"#{id}"
        if record is None and life[0] is not None:
            lost = ((key, values[-1]) for key, values in fields.items() if values[-1] is not None)
            self.conflicts += [Conflict(path, (key,), value, "the file was deleted") for key, value in lost]
            return
        for key, values in fields.items():
            if ":" in key and not key.startswith(NOTE):
                continue
            on_disk = world.objects[id].fields.get(key) if id in world.objects else None
            note = self._catalog.notes[id].get(key)
            holder = note if key.startswith(NOTE) else record
            # A file that could not be read has had nothing typed into it that we can know of.
            if holder is not None and holder.broken:
                on_disk = values[0]
            by_entry = record is not None and merges_by_entry(record.type, key)
            world.put(
                id, key, self._settle(holder.path if holder else path, (key,), values, on_disk, by_entry)
            )
            self._catalog.dirty[id].add(key)

    def _settle(
        self, path: str, where: tuple[str, ...], values: list[Any], on_disk: Any, by_entry: bool
    ) -> Any:
        # Only an interrupted save can have left one of the later values in a file.
        ours = values if self._tail.checkpoint.is_vague else [values[0], values[-1]]
        if any(same(on_disk, value) for value in ours):
            return values[-1]
        sides = [on_disk, values[0], values[-1]]
        if by_entry and (len(where) == 1 or all(isinstance(side, dict) for side in sides)):
            tables = [value if isinstance(value, dict) else {} for value in values]
            on_disk = on_disk or {}
            merged = {
                name: self._settle(
                    path, (*where, name), [table.get(name) for table in tables], on_disk.get(name), True
                )
                for name in on_disk | tables[-1]
            }
            return {name: value for name, value in merged.items() if value is not None} or None
        if values[-1] is not None and not same(values[0], values[-1]):
            self.conflicts.append(Conflict(path, where, values[-1]))
        return on_disk

    def _destroy(self, id: int, fields: dict[str, list[Any]]) -> None:
        obj = self._world.get(id)
        if obj is None and (fields["type"][0] is not None or self._tail.checkpoint.is_vague):
            return
        self.last_fields[id] = {key: values[-2] for key, values in fields.items() if values[-2] is not None}
        if obj:
            # What was typed into it since goes to the trash with it.
            typed = {
                k: v for k, v in obj.fields.items() if not any(same(v, old) for old in fields.get(k, ()))
            }
            self.last_fields[id].update(typed)
            for key in list(obj.fields):
                self._world.put(id, key, None)
        self._catalog.dirty[id].update(self.last_fields[id])
