"""Catching up after a crash: lays what only the journal holds over the world that the files gave."""

from typing import Any

from miniworld.storage.catalog import Catalog, Record
from miniworld.storage.markdown.merge import Conflict, merges_by_entry
from miniworld.storage.markdown.yaml.edit import same
from miniworld.storage.past.shapes import require_shape
from miniworld.storage.past.tail import Tail
from miniworld.storage.writing.diary import Diary
from miniworld.world.components import possible_field
from miniworld.world.components.memory import NOTE
from miniworld.world.components.rules import EVERY
from miniworld.world.events import Remembered
from miniworld.world.fields import CHARACTER, ITEM, ROOM, WORLD, Kind
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Change
from miniworld.world.world import ROOT_ID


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


def files_behind(catalog: Catalog) -> list[Record]:
    """The files that lack some of what the world holds."""
    if catalog.has_only_beaten():
        return []
    ids = [id for id, keys in catalog.dirty.items() if keys and id in catalog.objects]
    records = (record for id in ids for record in (catalog.objects[id], *catalog.notes[id].values()))
    return [record for record in records if catalog.world_fields(record) not in ({}, record.fields)]


class Recovery:
    """Lays the tail's changes over the world as loaded. What a person has typed since then wins."""

    def __init__(self, catalog: Catalog, diary: Diary, tail: Tail) -> None:
        self._catalog, self._world, self._tail = catalog, catalog.world, tail
        self.conflicts: list[Conflict] = []
        self.last_fields: dict[int, dict[str, Any]] = {}
        for id, fields in tail.values.items():
            self._recover(id, fields)
        for obj in filter(None, map(self._world.get, list(catalog.dirty))):
            self._mend(obj)
        diary.unsaved = [
            Remembered(m, kept) for m, owners in tail.memories if (kept := self._existing(owners))
        ]
        diary.drop_saved()

    def _mend(self, obj: WorldObject) -> None:
        """What was recovered may point at something whose file, or whose entry in the journal, is gone."""
        world = self._world
        if "location" in obj.fields and (obj.location is None or (self._tail.gaps and obj.room is None)):
            world.put(obj.id, "location", world.root.fields.get("start"))
        for key in self._catalog.dirty[obj.id]:
            field, value = possible_field(obj.type, key), obj.fields.get(key)
            if field and value and field.kind is Kind.EXITS:
                ways = {name: way for name, way in value.items() if way["to"] in world.objects}
                world.put(obj.id, key, ways or None)
            elif field and value and field.kind is Kind.LINK and self._tail.gaps and not world.get(value):
                saved = self._catalog.objects.get(obj.id)
                world.put(obj.id, key, saved.fields.get(key) if saved else None)

    def _existing(self, ids: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(id for id in ids if id in self._world.objects or id in self.last_fields)

    def _recover(self, id: int, fields: dict[str, list[Any]]) -> None:
        world, record = self._world, self._catalog.objects.get(id)
        life = fields.get("type", ["", ""])
        type = next((each for each in life[::-1] if each), record.type if record else ITEM)
        if type not in ((WORLD,) if id == ROOT_ID else (ROOM, CHARACTER, ITEM)) or (id, life[-1]) == (
            ROOT_ID,
            None,
        ):
            raise ValueError(f"#{id} cannot be a {type}")
        for key, values in fields.items():
            for value in values:
                require_shape(type, key, value)
        if life[-1] is None:
            self._destroy(id, fields)
            return
        path = record.path if record else f"#{id}"
        if record is None and life[0] is not None:
            lost = ((key, values[-1]) for key, values in fields.items() if values[-1] is not None)
            why = "what it belongs to is lost" if self._tail.gaps else "the file was deleted"
            self.conflicts += [Conflict(path, (key,), value, why) for key, value in lost]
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
            elif (id, key) in self._tail.unsure and not any(same(on_disk, value) for value in values):
                # More likely the file lacks a lost entry's change than that somebody has typed into it.
                if on_disk is not None:
                    self.conflicts.append(Conflict(path, (key,), on_disk, "the journal had a later value"))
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
        is_beat = where[0] == "timers" and where[-1].startswith(EVERY)
        if values[-1] is not None and not same(values[0], values[-1]) and not is_beat:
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
