"""Settles which file is which object, through renames, copies and missing ids."""

import zlib
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace

from miniworld.storage.catalog import Catalog, Record, has_left_its_id
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import Stamp, fold, stem_of
from miniworld.storage.markdown.codec import given_in, lookup, name_in, stated_id
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import HOME_OF
from miniworld.storage.reading.scan import Scanned
from miniworld.storage.sharing.checkout import id_for
from miniworld.world.components import components_of
from miniworld.world.components.location import BARE_ROOM
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import PERSON
from miniworld.world.fields import CHARACTER, ROOM
from miniworld.world.world import DRAWN_IDS

_SUPPLIED = {
    ROOM: ("The Lobby", BARE_ROOM),
    CHARACTER: ("The Traveler", "Someone who has only just arrived."),
}


class Roster:
    """`documents` holds the new content of each changed file, and is added to here."""

    def __init__(self, catalog: Catalog, documents: dict[Record, Document], opening: bool) -> None:
        self.catalog, self.world = catalog, catalog.world
        self._documents, self._opening = documents, opening
        self.created: list[Record] = []
        self.moved: list[Record] = []
        self.deleted: list[Record] = []
        # Those that have just been given folders for notes and memories, which may hold some already.
        self.housed: list[Record] = []
        # The ids of the start room and the player, whether or not world.md names them.
        self.defaults: dict[str, int] = {}

    def is_same_object(self, record: Record, found: Scanned) -> bool:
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

    def place(self, arrivals: list[Scanned], gone: dict[int, Record]) -> None:
        """Makes each new file a renamed object or a new one. Those still `gone` after that are deleted."""
        catalog = self.catalog
        ids = self._identify(arrivals, gone)
        for record in gone.values():
            catalog.release_path(record)
        placed = []
        for found in arrivals:
            id = ids[found.path]
            if id in gone:
                self.moved.append(record := gone.pop(id))
                record.path, record.type, record.stamp = found.path, found.type, found.stamp
                record.broken = found.broken
            else:
                record = Record(found.path, found.type, id, {}, None, found.stamp, found.broken)
                self.created.append(record)
            catalog.add(record)
            self._documents[record] = found.document
            placed.append(record)
        for record in gone.values():
            self.deleted.append(replace(record))
            catalog.remove(record)
        # Characters go first, so that a thing of the same name cannot take their memories.
        for record in sorted(placed, key=lambda record: (record.type != CHARACTER, record.id)):
            self.house(record, self._documents[record])
        for record in placed:
            document, known = self._documents[record], catalog.ledger.known.get(record.id)
            if self._opening and known and known.path and known.path != record.path:
                catalog.links.note_former(record.id, known.path)
            catalog.announce(record, name_in(document, record.path), document)
            if has_left_its_id(record, document):
                catalog.to_mend.add(record)

    def _identify(self, arrivals: list[Scanned], gone: dict[int, Record]) -> dict[str, int]:
        catalog = self.catalog
        known = catalog.ledger.known
        ids: dict[str, int] = {}
        given: set[int] = set()

        def give(found: Scanned, id: int | None) -> None:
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
        copies = {(entry.path, entry.checksum): entry.id for entry in known.values() if entry.checksum}
        for found, id in stated if copies else ():
            # A copied file states its original's id. It keeps the id we gave it, even if the original goes.
            if id and found.path not in ids:
                give(found, copies.get((found.path, zlib.crc32(found.document.raw))))
        for found, id in stated:
            if id not in given:
                give(found, id)
        if unplaced := [found for found in arrivals if found.path not in ids]:
            by_path = {entry.path: entry.id for entry in known.values()}
            by_stamp: dict[Stamp | None, int] = {
                record.stamp: record.id for record in gone.values() if record.stamp
            }
            by_stem = {fold(stem_of(record.path)): record.id for record in gone.values()}
            for found in unplaced:
                give(found, by_path.get(found.path))
            # An id that follows from a path on another branch must not pass to a file that is merely alike.
            here = (entry for entry in known.values() if entry.path or entry.id not in DRAWN_IDS)
            # Of several files with one text, only one whose path is no longer in use can have been renamed.
            by_content = {each.checksum: each.id for each in here if each.checksum and each.id not in given}
            catalog.checkout.refresh()
            if catalog.checkout.is_shared:
                unplaced = [found for found in unplaced if not catalog.checkout.tracks(found.path)]
            for found in unplaced:
                give(found, by_stamp.get(found.stamp))
                give(found, by_content.get(zlib.crc32(found.document.raw)))
            for found in unplaced:
                give(found, by_stem.get(fold(stem_of(found.path))))
        for id in (*given, *(known if self._opening else ())):
            self.world.count_past(id)
        for found in arrivals:
            if found.path not in ids:
                ids[found.path] = id = self._new_id(found.path, given)
                given.add(id)
        return ids

    def _new_id(self, path: str, given: Container[int] = ()) -> int:
        """In a shared world it follows from the path, so that every branch gives one file one id."""
        checkout = self.catalog.checkout
        checkout.refresh()
        id = id_for(path) if checkout.is_shared or self.catalog.changes.sheets else self.world.new_id()
        while id in given or id in self.catalog.objects or id in self.world.objects:
            id = self.world.new_id(checkout.id_base())
        return id

    def house(self, record: Record, document: Document) -> None:
        """Gives folders to whatever has Memories. Those left under an old name follow at the next save."""
        catalog = self.catalog
        if not record.key:
            if Memories not in components_of(record.type, *given_in(document)):
                return
            self.housed.append(record)
        known = catalog.ledger.known.get(record.id)
        old, due = record.key or (known.folder if known else ""), catalog.due_folder(record)
        left_behind = old and "/" not in old and fold(old) != fold(due) and catalog.has_home(old)
        if left_behind and catalog.owners.get(fold(old), record.id) == record.id:
            catalog.set_folder(record, old)
            catalog.outdated.add(record)
        else:
            catalog.set_folder(record, record.key if fold(record.key) == fold(due) else due)

    def supply(self) -> None:
        """Makes up the start room or the player, if the vault has none."""
        catalog, links = self.catalog, self.catalog.links
        document = self._documents.get(catalog.root) or catalog.root.document or Document()
        for key, type in (("start", ROOM), ("player", CHARACTER)):
            stated = lookup(document.data, key)
            named = links.candidates(stated, (type,)) if isinstance(stated, str) else []
            present = named[0] if named else links.renamed(str(stated))
            present = catalog.changes.chosen(key) or present
            present = present or self.world.root.fields.get(key) or catalog.stand_ins.get(key, 0)
            if (
                present not in links.targets
                or present in catalog.changes.gone
                or links.targets[present].type != type
            ):
                able = (r.id for r in catalog.objects.values() if r.type == type and self._can_stand_in(r))
                present = min(able, default=0) or self._invent(type)
            self.defaults[key] = present

    def _can_stand_in(self, record: Record) -> bool:
        if record.id in self.catalog.changes.gone:
            return False
        document = self._documents.get(record) or record.document
        mind = str(lookup(document.data, "mind")).lower() if document else ""
        return record.type == ROOM or mind == PERSON or stem_of(record.path) == _SUPPLIED[CHARACTER][0]

    def _invent(self, type: str) -> int:
        catalog = self.catalog
        name, description = _SUPPLIED[type]
        path = catalog.free_path(catalog.spelt(HOME_OF[type]), name)
        known = (entry.id for entry in catalog.ledger.known.values() if entry.path == path)
        id = next((id for id in known if id not in catalog.objects), None) or self._new_id(path)
        record = Record(path, type, id, {"type": type, "name": name, "description": description})
        if type == CHARACTER:
            record.fields["location"] = self.defaults["start"]
            catalog.set_folder(record, catalog.due_folder(record))
            self.housed.append(record)
        catalog.add(record)
        catalog.announce(record, name)
        catalog.supplied.add(record)
        self.created.append(record)
        return id
