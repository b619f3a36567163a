"""Reads changed files and works out what the world must do to agree with them.

Opening a world is the case in which every file is new.
"""

import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import Enum, auto
from typing import Any, NamedTuple

from miniworld.commands.edits import Edit
from miniworld.storage.catalog import Catalog, Record
from miniworld.storage.codec import lookup, name_in, note_title, stated_id
from miniworld.storage.document import Document
from miniworld.storage.faults import Unreadable
from miniworld.storage.files import Stamp, fold, is_hidden, is_markdown, stem_of
from miniworld.storage.layout import (
    CONFLICTS_FILE,
    HOME_OF,
    MEMORY_FILE,
    NOTE_FILE,
    NOTES,
    TEXT_FILE,
    Counters,
    read_counters,
    read_layout,
)
from miniworld.storage.merge import Conflict, Merge, likely_ancestors
from miniworld.world.components.memory import NOTE
from miniworld.world.components.thinker import PERSON
from miniworld.world.events import Memory
from miniworld.world.fields import CHARACTER, ROOM, WORLD
from miniworld.world.world import ROOT_ID

_SUPPLIED = {
    ROOM: ("The Lobby", "A bare room, waiting to be described."),
    CHARACTER: ("The Traveler", "Someone who has only just arrived."),
}


class Origin(Enum):
    """What changed the files."""

    OPENING = auto()
    # Its buffer may be older than the file that it replaced.
    EDITOR = auto()
    CHECKOUT = auto()
    RESTORE = auto()


class Found(NamedTuple):
    path: str
    type: str
    document: Document
    stamp: Stamp | None
    broken: bool = False


class Intake:
    """One pass over some paths. `ancestors` gives, where it is known, the text that was typed over."""

    def __init__(
        self, catalog: Catalog, origin: Origin, ancestors: Mapping[str, Document] | None = None
    ) -> None:
        self.catalog, self.world = catalog, catalog.world
        self.origin, self.opening = origin, origin is Origin.OPENING
        self._ancestors = ancestors or {}
        self.found_news = False
        self.edit = Edit(remembered=origin is Origin.EDITOR)
        self.conflicts: list[Conflict] = []
        self.deleted: list[Record] = []
        self.created: list[Record] = []
        self.memory_files: set[str] = set()
        self._changed: dict[Record, Document] = {}
        self._arriving: set[int] = set()
        self.defaults: dict[str, int] = {}

    def read_root(self, path: str, document: Document, stamp: Stamp | None, broken: bool) -> bool:
        """Takes in world.md first, since it says what the other files are. True if that has changed."""
        catalog = self.catalog
        record = catalog.objects.get(ROOT_ID) or Record(path, WORLD, ROOT_ID, {"type": WORLD})
        catalog.release_path(record)
        record.path, record.stamp, record.broken = path, stamp, broken
        catalog.add(record)
        self._changed[record] = document
        counters = read_counters(document, [])
        if self.opening:
            counters.raise_in(self.world)
        elif any(stated > held for stated, held in zip(counters, Counters.of(self.world), strict=True)):
            self.edit.counters = counters
            self.world.next_id = max(self.world.next_id, counters.next_id)
        before, catalog.layout = catalog.layout, read_layout(document, [])
        return before != catalog.layout

    def read_objects(self, paths: Iterable[str]) -> list[str]:
        """Settles which file is which object. Returns the paths left for `read_attachments`."""
        catalog = self.catalog
        arrivals: list[Found] = []
        gone: dict[int, Record] = {}
        attachments = []
        for path in sorted(paths):
            type = catalog.layout.type_by_path(path)
            record = catalog.files.get(path)
            if record and record.type == WORLD or path == CONFLICTS_FILE or is_hidden(path):
                continue
            if record and not record.is_object or type in (NOTE_FILE, TEXT_FILE):
                attachments.append(path)
                record = record if record and record.is_object else None
            if type == MEMORY_FILE:
                self.memory_files.add(path)
            tagged = type in (None, NOTE_FILE, TEXT_FILE) and catalog.layout.tags
            if record and record.broken and type not in HOME_OF and tagged:
                type = record.type
            found = self._find(path, type, record) if type in HOME_OF or tagged else None
            if found and record and (found.broken or self._is_same_object(record, found)):
                self._update(record, found)
                continue
            if record and record.document is not None:
                gone[record.id] = record
            if found:
                arrivals.append(found)
        self._place(arrivals, gone)
        self._supply()
        return [path for path in attachments if not (catalog.files.get(path) or catalog.root).is_object]

    def _find(
        self, path: str, type: str | None, record: Record | None, *, note: bool = False
    ) -> Found | None:
        catalog = self.catalog
        raw, stamp, fault = b"", None, None
        known = record.document if record else None
        try:
            raw, stamp = catalog.folder.read(path, walked=self.opening)
            if known and raw != known.raw and not raw.strip() and record and record.is_object:
                raise Unreadable("The file is empty.", "Write something in it, or delete it.")
            document = known if known and raw == known.raw and record and not record.broken else Document(raw)
        except FileNotFoundError:
            catalog.faults.pop(path, None)
            return None
        except Unreadable as error:
            fault, document = error.at(path), known or catalog.fallback(path, raw)
        if type not in HOME_OF and not note:
            type = catalog.layout.type_by_tag(document)
        if type and fault:
            catalog.set_faults(path, [fault])
        if not type or not is_markdown(path) or (fault and stamp is None and not record):
            return None
        return Found(path, type, document, stamp, bool(fault))

    def _is_same_object(self, record: Record, found: Found) -> bool:
        stated = stated_id(found.document)
        if stated is None or stated == record.id or record.document is None:
            return True
        if stated == stated_id(record.document):
            return True
        holder = self.catalog.objects.get(stated)
        # Typing another object's id over a file's own is a fault to report, not a new object.
        return holder is not None and self._still_states(holder)

    def _still_states(self, holder: Record) -> bool:
        with suppress(Unreadable):
            raw = self.catalog.folder.content(holder.path)
            if raw is None:
                return holder.document is None
            return stated_id(Document(raw)) in (holder.id, None)
        return True

    def _update(self, record: Record, found: Found) -> None:
        repaired = record.broken and not found.broken
        record.stamp, record.broken = found.stamp, found.broken
        if found.document is not record.document or found.type != record.type or repaired:
            record.type = found.type
            self._changed[record] = found.document
            self.catalog.supplied.discard(record)
            if record.is_object:
                self.catalog.announce(record, name_in(found.document, record.path), found.document)

    def _place(self, arrivals: list[Found], gone: dict[int, Record]) -> None:
        catalog = self.catalog
        ids = self._identify(arrivals, gone)
        for record in gone.values():
            catalog.release_path(record)
        placed = []
        for found in arrivals:
            id = ids[found.path]
            if id in gone:
                record = gone.pop(id)
                record.path, record.type, record.stamp = found.path, found.type, found.stamp
                record.broken = found.broken
            else:
                record = Record(found.path, found.type, id, {}, None, found.stamp, found.broken)
                self.created.append(record)
            catalog.add(record)
            self._changed[record] = found.document
            placed.append(record)
        for record in gone.values():
            self.deleted.append(
                Record(record.path, record.type, record.id, {}, record.document, key=record.key)
            )
            self._keep_unsaved(record)
            self.edit.destroy.append(record.id)
            catalog.remove(record)
        for record in sorted((r for r in placed if r.type == CHARACTER), key=lambda record: record.id):
            self._house(record)
        for record in placed:
            document = self._changed[record]
            catalog.announce(record, name_in(document, record.path), document)

    def _identify(self, arrivals: list[Found], gone: dict[int, Record]) -> dict[str, int]:
        catalog = self.catalog
        known = catalog.ledger.known
        ids: dict[str, int] = {}
        given: set[int] = set()

        def give(found: Found, id: int | None) -> None:
            if id is None or id in given or found.path in ids:
                return
            holder = catalog.objects.get(id)
            if holder and id not in gone and holder.document and not catalog.folder.exists(holder.path):
                gone[id] = holder
            if id in gone or (holder is None and id not in self.world.objects):
                ids[found.path] = id
                given.add(id)

        stated = [(found, stated_id(found.document)) for found in arrivals]
        for found, id in stated:
            if id in known and known[id].path == found.path:
                give(found, id)
        for found, id in stated:
            give(found, id)
        if unplaced := [found for found in arrivals if found.path not in ids]:
            by_path = {entry.path: entry.id for entry in known.values()}
            by_content = {entry.checksum: entry.id for entry in known.values() if entry.checksum}
            by_stem = {fold(stem_of(record.path)): record.id for record in gone.values()}
            for found in unplaced:
                give(found, by_path.get(found.path))
            for found in unplaced:
                give(found, by_content.get(zlib.crc32(found.document.raw)))
            for found in unplaced:
                give(found, by_stem.get(fold(stem_of(found.path))))
        self.world.next_id = max(self.world.next_id, max(given, default=0) + 1)
        if self.opening:
            self.world.next_id = max(self.world.next_id, max(known, default=0) + 1)
        for found in arrivals:
            if found.path not in ids:
                ids[found.path] = self._new_id()
        return ids

    def _new_id(self) -> int:
        self.world.next_id += 1
        return self.world.next_id - 1

    def _house(self, record: Record) -> None:
        """Gives a character their folders. Those left under an old name follow at the next save."""
        catalog = self.catalog
        known = catalog.ledger.known.get(record.id)
        old, due = record.key or (known.folder if known else ""), catalog.due_folder(record)
        left_behind = old and "/" not in old and fold(old) != fold(due) and catalog.has_home(old)
        if left_behind and catalog.owners.get(fold(old), record.id) == record.id:
            catalog.set_folder(record, old)
            catalog.outdated.add(record)
        else:
            catalog.set_folder(record, due)

    def _supply(self) -> None:
        """Makes up the start room or the player, if the vault has none."""
        catalog, links = self.catalog, self.catalog.links
        document = self._changed.get(catalog.root) or catalog.root.document or Document()
        for key, type in (("start", ROOM), ("player", CHARACTER)):
            stated = lookup(document.data, key)
            if isinstance(stated, str) and (named := links.candidates(stated, (type,))):
                self.defaults[key] = named[0]
                continue
            present = self.world.root.fields.get(key)
            if present not in links.targets or links.targets[present].type != type:
                present = min(
                    filter(self._can_stand_in, self._of_type(type)), default=None, key=lambda r: r.id
                )
                present = present.id if present else self._invent(type)
            self.defaults[key] = present

    def _of_type(self, type: str) -> list[Record]:
        return [record for record in self.catalog.objects.values() if record.type == type]

    def _can_stand_in(self, record: Record) -> bool:
        document = self._changed.get(record) or record.document
        mind = str(lookup(document.data, "mind")).lower() if document else ""
        return record.type == ROOM or mind == PERSON or stem_of(record.path) == _SUPPLIED[CHARACTER][0]

    def _invent(self, type: str) -> int:
        catalog = self.catalog
        name, description = _SUPPLIED[type]
        path = catalog.free_path(catalog.spelt(HOME_OF[type]), name)
        known = (entry.id for entry in catalog.ledger.known.values() if entry.path == path)
        id = next((id for id in known if id not in catalog.objects), None) or self._new_id()
        record = Record(path, type, id, {"type": type, "name": name, "description": description})
        if type == CHARACTER:
            record.fields["location"] = self.defaults["start"]
            catalog.set_folder(record, catalog.due_folder(record))
        catalog.add(record)
        catalog.announce(record, name)
        catalog.supplied.add(record)
        self.created.append(record)
        self.edit.puts += [(id, key, value) for key, value in record.fields.items()]
        return id

    def read_attachments(self, paths: Iterable[str]) -> None:
        """Notes and texts: files that hold fields of some object."""
        catalog = self.catalog
        paths = set(paths)
        for record in self.created:
            if record.type == CHARACTER and not self.opening:
                paths.update(catalog.folder.walk(catalog.home(NOTES, record.key)))
        arrivals = []
        for path in sorted(paths):
            type, known = catalog.layout.type_by_path(path), catalog.files.get(path)
            owner = ROOT_ID if type == TEXT_FILE else catalog.owner_of(path) if type == NOTE_FILE else None
            found = None if owner is None else self._find(path, type, known, note=True)
            if (
                known
                and found
                and known.id == owner
                and known.key in ("", NOTE + note_title(found.document, path))
            ):
                self._update(known, found)
                continue
            if known and known.document is not None:
                self._keep_unsaved(known)
                self.edit.puts += [(known.id, key, None) for key in known.fields]
                catalog.remove(known)
            if found and owner is not None:
                arrivals.append((found, owner))
        for found, owner in arrivals:
            key = NOTE + note_title(found.document, found.path) if found.type == NOTE_FILE else ""
            if key and key in catalog.notes[owner]:
                key = NOTE + found.path.split("/", 2)[-1][:-3] + " (2)"
            record = Record(found.path, found.type, owner, {}, None, found.stamp, found.broken, key=key)
            catalog.add(record)
            self._changed[record] = found.document

    def note_memories(self, memories: list[Memory]) -> None:
        """Memories that came from elsewhere may have numbers that this world has not reached."""
        following = max((memory.id or 0 for memory in memories), default=0) + 1
        counters = Counters(*self.edit.counters or ())
        if following > max(self.world.next_event, counters.next_event):
            self.edit.counters = counters._replace(next_event=following)

    def _keep_unsaved(self, record: Record) -> None:
        if record.type != TEXT_FILE:
            for key, value in self.catalog.world_fields(record).items():
                if value != record.fields.get(key):
                    self.conflicts.append(Conflict(record.path, (key,), value, "the file was deleted"))

    def merge(self, reread: Iterable[Record] = ()) -> None:
        """Turns the new contents, and links that now mean something else, into the edit."""
        catalog = self.catalog
        if self.opening:
            catalog.links.forget_shifted()
        shifted = catalog.links.take_shifted()
        if self.defaults["start"] != catalog.root.fields.get("start") and not self.opening:
            shifted.add("")
        for record in [*reread, *catalog.mentioning(shifted), catalog.root]:
            if record.document is not None and catalog.files.get(record.path) is record:
                self._changed.setdefault(record, record.document)
        self._arriving.update(record.id for record in self.created)
        for record, document in self._changed.items():
            self._merge_file(record, document)
        self.found_news |= bool(self.edit)

    def _fields(self, record: Record, document: Document, *, present: bool = False) -> dict[str, Any]:
        fields, reading = self.catalog.read(record, document, self.defaults["start"])
        if record.type == WORLD:
            fields = self.defaults | fields
            read_counters(document, reading.faults)
            read_layout(document, reading.faults)
        if present:
            self.catalog.index(record, reading)
            if reading.outdated:
                self.catalog.outdated.add(record)
        return fields

    def _merge_file(self, record: Record, document: Document) -> None:
        catalog = self.catalog
        typed = self._fields(record, document, present=True)
        if self.opening:
            self.edit.puts += [(record.id, key, value) for key, value in typed.items()]
            record.document, record.fields = document, typed
            return
        bases = [record.fields]
        is_new_text = document is not record.document
        versions = [self._ancestors[record.path]] if record.path in self._ancestors else []
        if (
            not versions
            and record.versions
            and record.document
            and is_new_text
            and self.origin is Origin.EDITOR
        ):
            versions = likely_ancestors(document, [*record.versions, record.document])
        if versions:
            # The name is in the path, which an editor's buffer does not hold.
            name = {key: record.fields[key] for key in ("name", "type") if key in record.fields}
            bases = [
                record.fields if version is record.document else self._fields(record, version) | name
                for version in versions
            ]
        obj = self.world.get(record.id)
        ours = obj.fields if obj else {}
        if obj is None and record.id not in self._arriving:
            # Destroyed, and not yet in the trash. Typing into its file calls it back.
            if not (is_new_text and record.is_object):
                record.document = document
                return
            bases = [{}]
            self._arriving.add(record.id)
            self.edit.puts += [
                (n.id, *field) for n in catalog.notes[record.id].values() for field in n.fields.items()
            ]
        merge = Merge(record.path, record.type)
        changes = merge.fields(bases, typed, ours)
        if ours.get("location") in self.edit.destroy and changes.get("location") == self.defaults["start"]:
            # Destroying its place finds it a better one.
            del changes["location"]
        self.edit.puts += [(record.id, key, value) for key, value in changes.items()]
        if is_new_text:
            self.found_news = True
            self.conflicts += merge.conflicts
            record.versions = ()
        record.document, record.fields = document, typed
        if record.type != TEXT_FILE:
            keys = [record.key] if record.type == NOTE_FILE else [k for k in typed | ours if ":" not in k]
            catalog.dirty[record.id].update(k for k in keys if changes.get(k, ours.get(k)) != typed.get(k))
