"""Reads changed files and works out what the world must do to agree with them.

Opening a world is the case in which every file is new.
"""

from collections.abc import Collection, Iterable, Mapping
from enum import Enum, auto
from typing import Any

from miniworld.commands.building.edits import Edit
from miniworld.storage.catalog import Catalog, Record
from miniworld.storage.disk.files import Stamp, is_hidden, is_markdown
from miniworld.storage.markdown.codec import name_in, note_title
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import (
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
from miniworld.storage.markdown.merge import Conflict, Merge, likely_ancestors
from miniworld.storage.reading import doubles
from miniworld.storage.reading.roster import Roster
from miniworld.storage.reading.scan import Scanned, scan
from miniworld.world.components.memory import NOTE
from miniworld.world.events import Memory
from miniworld.world.fields import WORLD
from miniworld.world.world import ROOT_ID


class Origin(Enum):
    """What changed the files."""

    OPENING = auto()
    # The editor's buffer may be older than the file that it replaced.
    EDITOR = auto()
    CHECKOUT = auto()
    RESTORE = auto()


def _key_by_path(path: str) -> str:
    """The field of a note whose title another of its owner's notes has too."""
    return f"{NOTE}{path.split('/', 2)[-1]}"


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
        self.memory_files: set[str] = set()
        self._changed: dict[Record, Document] = {}
        self._absent: set[str] = set()
        self._arriving: set[int] = set()
        self._texts_changed = False
        self._relaid: list[Record] = []
        self._sheets_changed = False
        self.roster = Roster(catalog, self._changed, self.opening)

    def read_root(self, path: str, document: Document, stamp: Stamp | None, broken: bool) -> bool:
        """Takes in world.md first, since it says what the other files are. True if that has changed."""
        catalog = self.catalog
        record = catalog.objects.get(ROOT_ID) or Record(path, WORLD, ROOT_ID, {"type": WORLD})
        catalog.release_path(record)
        record.path, record.stamp, record.broken = path, stamp, broken
        catalog.add(record)
        self._changed[record] = document
        self._sheets_changed = catalog.changes.reload()
        counters = catalog.stated_counters(document)
        if self.opening:
            counters.raise_in(self.world)
        elif (held := Counters.of(self.world)).highest_with(counters) != held:
            self.edit.counters = counters
            self.world.next_id = max(self.world.next_id, counters.next_id)
        before, catalog.layout = catalog.layout, read_layout(document, [])
        return before != catalog.layout

    def read_objects(self, paths: Collection[str]) -> list[str]:
        """Settles which file is which object. Returns the paths left for `read_attachments`."""
        catalog = self.catalog
        arrivals: list[Scanned] = []
        gone: dict[int, Record] = {}
        attachments = []
        self._absent = set() if self.opening else catalog.misspelt(paths)
        for path in sorted({*paths, *self._absent}):
            type = catalog.layout.type_by_path(path if is_markdown(path) else path + "/")
            record = catalog.files.get(path)
            if (record and record.type == WORLD) or path == CONFLICTS_FILE or is_hidden(path):
                continue
            if (record and not record.is_object) or type in (NOTE_FILE, TEXT_FILE):
                attachments.append(path)
                record = record if record and record.is_object else None
            if type == MEMORY_FILE:
                self.memory_files.add(path)
            tagged = type in (None, NOTE_FILE, TEXT_FILE) and catalog.layout.tags
            type = type if type in HOME_OF else None
            found = self._scan(path, type, record) if type or tagged else None
            if found and record and (found.broken or self.roster.is_same_object(record, found)):
                self._update(record, found)
                continue
            if record and record.document is not None:
                gone[record.id] = record
            if found:
                arrivals.append(found)
        self.roster.place(doubles.Arrivals(catalog, arrivals, gone).without_copies(), gone)
        self._index_changes()
        self.roster.supply()
        for deleted in self.roster.deleted:
            self._keep_unsaved(deleted)
            self.edit.destroy.append(deleted.id)
        for supplied in filter(catalog.supplied.__contains__, self.roster.created):
            self.edit.puts += [(supplied.id, key, value) for key, value in supplied.fields.items()]
        return [path for path in attachments if not (catalog.files.get(path) or catalog.root).is_object]

    def _index_changes(self) -> None:
        """Destroy and revive what the sheets of changes now say, as if files had gone and come."""
        catalog, roster = self.catalog, self.roster
        if not (
            self._sheets_changed
            or (catalog.changes.sheets and (roster.created or roster.moved or roster.deleted))
        ):
            return
        was_gone = catalog.changes.gone
        self._relaid = catalog.changes.index()
        self.edit.remembered &= not self._sheets_changed
        # A record's fields are empty once a save of ours has destroyed it, and full once one has revived it.
        self.edit.destroy += [id for id in sorted(catalog.changes.gone) if catalog.objects[id].fields]
        for id in sorted(was_gone - catalog.changes.gone):
            if (record := catalog.objects.get(id)) and not record.fields:
                self._arriving.add(id)
                roster.housed += [record] if record.key else []

    def _scan(self, path: str, type: str | None, record: Record | None) -> Scanned | None:
        return None if path in self._absent else scan(self.catalog, path, type, record, self.opening)

    def _update(self, record: Record, found: Scanned) -> None:
        repaired = record.broken and not found.broken
        record.stamp, record.broken = found.stamp, found.broken
        if found.document is not record.document or found.type != record.type or repaired:
            record.type = found.type
            self._changed[record] = found.document
            self.catalog.supplied.discard(record)
            if record.is_object:
                if not record.key:
                    self.roster.house(record, found.document)
                self.catalog.announce(record, name_in(found.document, record.path), found.document)

    def read_attachments(self, paths: Iterable[str]) -> None:
        """Notes and texts: files that hold fields of some object."""
        catalog = self.catalog
        paths = set(paths)
        for record in () if self.opening else self.roster.housed:
            paths.update(catalog.folder.walk(catalog.home(NOTES, record.key)))
        for owner in () if self.opening else {catalog.owner_of(p) for p in paths - catalog.files.keys()}:
            # A new note may be one that has moved, whose going has not been reported yet.
            notes = catalog.notes.get(owner or ROOT_ID, {}).values()
            paths.update(note.path for note in notes if not catalog.folder.exists(note.path))
        arrivals: list[tuple[Scanned, int, str]] = []
        gone: dict[tuple[int, str], Record] = {}
        for path in sorted(paths):
            type, known = catalog.layout.type_by_path(path), catalog.files.get(path)
            owner = ROOT_ID if type == TEXT_FILE else catalog.owner_of(path) if type == NOTE_FILE else None
            if path in catalog.faults and not known:
                catalog.set_faults(path, [])
            is_read = owner is not None and (known or not doubles.is_text_copy(catalog, path))
            found = self._scan(path, type, known) if is_read else None
            key = NOTE + note_title(found.document, path) if found and type == NOTE_FILE else ""
            if known and found and known.id == owner and known.key in (key, _key_by_path(path)):
                self._update(known, found)
                continue
            if known and known.document is not None:
                gone[known.id, known.key] = known
                self._texts_changed |= known.type == TEXT_FILE
                catalog.remove(known)
            if found and owner is not None:
                arrivals.append((found, owner, key))
        for found, owner, key in list(arrivals):
            # Of two notes with one title the first by path has it, here as in every other checkout.
            holder = catalog.notes[owner].get(key)
            if holder and holder.document and holder.path > found.path:
                catalog.remove(gone.setdefault((owner, key), holder))
                arrivals.append(
                    (
                        Scanned(holder.path, NOTE_FILE, holder.document, holder.stamp, holder.broken),
                        owner,
                        key,
                    )
                )
        for found, owner, key in arrivals:
            key = _key_by_path(found.path) if key in catalog.notes[owner] else key
            moved = gone.pop((owner, key), None) if key else None
            record = moved or Record(found.path, found.type, owner, {}, key=key)
            record.path, record.stamp, record.broken = found.path, found.stamp, found.broken
            catalog.add(record)
            self._changed[record] = found.document
        for record in gone.values():
            if record.type == NOTE_FILE:
                self._keep_unsaved(record)
                self.edit.puts.append((record.id, record.key, None))

    def note_memories(self, memories: list[Memory]) -> None:
        """Memories that came from elsewhere may have numbers that this world has not reached."""
        following = max((memory.id or 0 for memory in memories), default=0) + 1
        counters = Counters(*self.edit.counters or ())
        if following > max(self.world.next_event, counters.next_event):
            self.edit.counters = counters._replace(next_event=following)

    def _keep_unsaved(self, record: Record) -> None:
        for key, value in self.catalog.world_fields(record).items():
            if value != record.fields.get(key):
                self.conflicts.append(Conflict(record.path, (key,), value, "the file was deleted"))

    def merge(self, reread: Iterable[Record] = ()) -> None:
        """Turns the new contents, and links that now mean something else, into the edit."""
        catalog = self.catalog
        if self.opening:
            catalog.links.forget_shifted()
        shifted = catalog.links.take_shifted()
        if self.roster.defaults["start"] != catalog.root.fields.get("start") and not self.opening:
            shifted.add("")
        for record in [*reread, *self._relaid, *catalog.mentioning(shifted), catalog.root]:
            if record.document is not None and catalog.files.get(record.path) is record:
                self._changed.setdefault(record, record.document)
        self._arriving.update(record.id for record in self.roster.created)
        for record, document in self._changed.items():
            self._merge_file(record, document)
        for record in catalog.changes.free_loops() if self._sheets_changed else ():
            self.edit.puts.append((record.id, "location", start := self.roster.defaults["start"]))
            record.fields = record.fields | {"location": start}
        if self._texts_changed:
            self._merge_texts()
        self.found_news |= bool(self.edit)

    def _merge_texts(self) -> None:
        """Only people write these. Of two files that word one message, the later by path counts."""
        held = {key: value for key, value in self.world.root.fields.items() if ":" in key}
        stated: dict[str, Any] = dict.fromkeys(held)
        for record in sorted(self.catalog.texts, key=lambda record: record.path):
            stated.update(record.fields)
        self.edit.puts += [(ROOT_ID, key, value) for key, value in stated.items() if value != held.get(key)]

    def _fields(self, record: Record, document: Document, *, present: bool = False) -> dict[str, Any]:
        fields, reading = self.catalog.read(record, document, self.roster.defaults["start"])
        if record.type == WORLD:
            fields = self.roster.defaults | fields
            read_counters(document, reading.faults)
            read_layout(document, reading.faults)
        if present:
            self.catalog.index(record, reading, opening=self.opening)
        return fields

    def _merge_file(self, record: Record, document: Document) -> None:
        typed = self._fields(record, document, present=True)
        if record.type == TEXT_FILE:
            self._texts_changed = True
        elif self.opening:
            self.edit.puts += [(record.id, key, value) for key, value in typed.items()]
        elif record.id not in self.catalog.changes.gone:
            self._merge_fields(record, document, typed)
        record.document, record.fields = document, typed

    def _bases(self, record: Record, document: Document) -> list[dict[str, Any]]:
        """The fields of what the person may have had before them as they typed, likeliest first."""
        if record.path in self._ancestors:
            versions = [self._ancestors[record.path]]
        elif record.document and document is not record.document and self.origin is Origin.EDITOR:
            versions = likely_ancestors(document, [*record.versions, record.document])
        else:
            return [record.fields]
        # The name is in the path, which an editor's buffer does not hold.
        placed = {
            key: record.fields[key] for key in ("name", "type") if key in record.fields and record.is_object
        }
        return [record.fields if v is record.document else self._fields(record, v) | placed for v in versions]

    def _merge_fields(self, record: Record, document: Document, typed: dict[str, Any]) -> None:
        catalog = self.catalog
        is_new_text = document is not record.document
        bases = self._bases(record, document)
        obj = self.world.get(record.id)
        ours = obj.fields if obj else {}
        if obj is None and record.id not in self._arriving:
            # Destroyed, and not yet in the trash. Typing into its file calls it back.
            if not (is_new_text and record.is_object):
                return
            bases = [{}]
            self._arriving.add(record.id)
            for note in catalog.notes[record.id].values():
                self.edit.puts += [(note.id, key, value) for key, value in note.fields.items()]
        merge = Merge(record.path, record.type)
        changes = merge.fields(bases, typed, ours)
        if (
            ours.get("location") in self.edit.destroy
            and ours["location"] not in catalog.changes.gone
            and changes.get("location") == self.roster.defaults["start"]
        ):
            # It is in something being destroyed, which will move it somewhere better than the start room.
            # What a sheet destroys is exempt, or a world that was closed for the merge would differ.
            del changes["location"]
        self.edit.puts += [(record.id, key, value) for key, value in changes.items()]
        if is_new_text:
            self.found_news = True
            self.conflicts += merge.conflicts
            record.versions = ()
        keys = [record.key] if record.type == NOTE_FILE else [key for key in typed | ours if ":" not in key]
        catalog.dirty[record.id].update(k for k in keys if changes.get(k, ours.get(k)) != typed.get(k))
