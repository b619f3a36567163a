"""Plans a save: the file operations that bring the vault level with the world."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from miniworld.storage.catalog import TRASH, Catalog, Record, has_left_its_id, own_fields
from miniworld.storage.disk.batch import Append, Found, Rename, Step, Write, digest
from miniworld.storage.disk.faults import MAX_FILE_BYTES, Fault, Unreadable
from miniworld.storage.disk.files import fold, stem_of
from miniworld.storage.markdown.codec import (
    Reading,
    Writing,
    lookup,
    name_in,
    stated_id,
    typed_key,
)
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import (
    FORMAT,
    HOME_OF,
    MEMORIES,
    NOTE_FILE,
    NOTES,
    TEXT_FILE,
    Counters,
    read_counters,
)
from miniworld.storage.markdown.merge import Conflict
from miniworld.storage.markdown.yaml.read import Bare
from miniworld.storage.sharing import overlay
from miniworld.storage.writing.aside import Aside
from miniworld.storage.writing.diary import Diary
from miniworld.storage.writing.notes import Pages, render_note
from miniworld.world.clock import timestamp
from miniworld.world.components import GIVEN, components_of
from miniworld.world.components.memory import NOTE, Memories
from miniworld.world.events import Memory
from miniworld.world.fields import WORLD
from miniworld.world.world import ROOT_ID

SAFE_IN_JOURNAL = "The changes are safe in the journal, and saving will be tried again."


class Save:
    """Begun and finished between inputs. It saves the world as that was at the beginning.

    It begins with the first step of `planning`.
    The world may go on at each pause in `planning`, which must be run to its end, and while the `steps` run
    in a thread.
    """

    def __init__(self, catalog: Catalog, diary: Diary, last_fields: Mapping[int, dict[str, Any]]) -> None:
        self.catalog, self.world, self._diary = catalog, catalog.world, diary
        # What destroyed objects held at the end, so that the trash gets their last state.
        self._last_fields = last_fields
        self.steps: list[Step] = []
        self.conflicts: list[Conflict] = []
        self.failures: list[Fault] = []
        # Files that a person changed under us, and records whose links may now read otherwise.
        self.rescan: set[str] = set()
        self.reread: list[Record] = []
        self._writes: list[tuple[Write, Record, Document, dict[str, Any]]] = []
        self._appends: list[tuple[Append, int, list[Memory]]] = []
        self._moved_homes: dict[str, str] = {}
        self._counters = Counters.of(self.world)
        self._frozen: dict[int, dict[str, Any]] = {}
        self._aside = Aside(catalog)
        self.planning = self._plan()

    def _plan(self) -> Iterator[None]:
        catalog = self.catalog
        self._dirty = {id: keys for id, keys in sorted(catalog.dirty.items()) if keys}
        if catalog.has_only_beaten() and not (self._diary.unsaved or catalog.outdated):
            # Like the clock, they wait in the journal for a change that is worth a file.
            self._dirty = {}
        else:
            catalog.dirty.clear()
        if self._dirty.keys() - {ROOT_ID} or self._diary.unsaved:
            self._dirty.update((record.id, self._dirty.get(record.id, set())) for record in catalog.supplied)
            catalog.outdated |= catalog.to_mend
            catalog.to_mend.clear()
            self._aside.fold(self._dirty)
        due = {record for record in catalog.outdated if catalog.files.get(record.path) is record}
        catalog.outdated.clear()
        for id in self._dirty:
            if record := self._place(id):
                due.add(record)
        destroyed = [r for r in due if r.is_object and r.id not in self.world.objects and r.id in self._dirty]
        destroyed = [record for record in destroyed if not self._aside.takes(record)]
        for record in destroyed:
            catalog.links.remove(record.id)
        self.reread = catalog.mentioning(catalog.links.take_shifted())
        due.update(self.reread)
        for id, keys in self._dirty.items():
            due.update(
                filter(None, (self._place_note(id, key) for key in sorted(keys) if key.startswith(NOTE)))
            )
        self._aside.plan(due)
        self._frozen = {record.id: dict(self._fields(record.id)) for record in (*due, catalog.root)}
        yield from self._diary.plan(self._appends)
        self.steps += [step for step, _, _ in self._appends]
        for record in sorted(due, key=lambda record: record.path):
            if record.type != WORLD and catalog.files.get(record.path) is record:
                self._write(record)
                yield
        for record in destroyed:
            self._discard(record)
        for record in sorted(due, key=lambda record: record.path):
            if record.key and record not in destroyed and catalog.objects.get(record.id) is record:
                self._move_homes(record)
                yield
        if self.steps or catalog.root in due:
            self._write(catalog.root)
        self.steps += self._aside.steps(self._counters, with_others=bool(self.steps))

    def _fields(self, id: int) -> dict[str, Any]:
        if id in self._frozen:
            return self._frozen[id]
        obj = self.world.get(id)
        return obj.fields if obj else self._last_fields.get(id, {})

    def _place(self, id: int) -> Record | None:
        """Gives a new object a path, a renamed one its new path, and one that remembers its folders."""
        catalog = self.catalog
        fields = self._fields(id)
        record = catalog.objects.get(id)
        type, name = fields.get("type"), fields.get("name", "")
        if type not in HOME_OF:
            return record
        remembers = Memories in components_of(type, *fields.get(GIVEN, ()))
        stem, keeps_file = catalog.checkout.marked(name), self._aside.takes(record)
        if record is None:
            path = catalog.free_path(catalog.spelt(HOME_OF[type]), stem, remembers=remembers)
            record = Record(path, type, id, {})
        elif (
            name != record.fields.get("name")
            and not (record.broken or keeps_file)
            and id in self.world.objects
        ):
            path = catalog.free_path(record.path.rpartition("/")[0], stem, record, remembers=remembers)
            if path != record.path and record.document is not None:
                self.steps.append(Rename(record.path, path))
            catalog.release_path(record)
            record.path = path
        elif record.key or not remembers:
            return record
        if remembers and not record.key:
            catalog.set_folder(record, catalog.due_folder(record))
            if catalog.has_home(record.key):
                # It had a mind once before, and gets back what that left.
                self.rescan.update(catalog.home(tree, record.key) for tree in (NOTES, MEMORIES))
                self._diary.returned.add(id)
        catalog.add(record)
        catalog.announce(record, catalog.links.targets[id].name if keeps_file else name)
        return record

    def _place_note(self, id: int, key: str) -> Record | None:
        catalog = self.catalog
        owner, record = catalog.objects.get(id), catalog.notes[id].get(key)
        if owner is None or not owner.key:
            return None
        if self._aside.takes(record):
            return record
        if id not in self.world.objects and self._aside.takes(owner):
            return None
        if key in self._fields(id):
            if record is None:
                path = catalog.free_path(
                    catalog.home(NOTES, owner.key), catalog.checkout.marked(key.removeprefix(NOTE))
                )
                catalog.add(record := Record(path, NOTE_FILE, id, {}, key=key))
            return record
        if record:
            self.steps.append(Rename(record.path, f"{TRASH}/{record.path}", insist=True))
            catalog.remove(record)
        return None

    def _move_homes(self, record: Record) -> None:
        """A character's notes and memories follow their file. This comes after all that is added to them."""
        catalog = self.catalog
        due = catalog.due_folder(record)
        if fold(due) == fold(record.key):
            return
        for tree in (NOTES, MEMORIES):
            old, new = catalog.home(tree, record.key), catalog.home(tree, due)
            self.steps.append(Rename(old, new, insist=True))
            self._moved_homes[old] = new
        catalog.set_folder(record, due)
        catalog.announce(record, catalog.links.targets[record.id].name)

    def _discard(self, record: Record) -> None:
        catalog = self.catalog
        homes = [catalog.home(tree, record.key) for tree in (NOTES, MEMORIES) if record.key]
        self.steps += [
            Rename(path, f"{TRASH}/{record.id}/{path}", insist=True) for path in (record.path, *homes)
        ]
        catalog.remove(record)

    def _write(self, record: Record) -> None:
        old = record.document
        if record.broken:
            return self._hold(record)
        try:
            render = self._render_prose if record in self._aside.prose else self._render
            document, fields = render(record, old or Document())
            if len(document.raw) > MAX_FILE_BYTES:
                raise Unreadable(
                    f"It would pass {MAX_FILE_BYTES // 2**20} MB.", "Move some of its text elsewhere."
                )
        except Exception as error:  # noqa: BLE001 - one file's fault must not cut the rest of the save short
            why = error if isinstance(error, Unreadable) else Unreadable(f"{error!r}.", SAFE_IN_JOURNAL)
            self.failures.append(Fault(record.path, 1, f"Not saved: {why.cause}", why.remedy))
            return self._hold(record)
        if old is not None and document.raw == old.raw:
            record.fields = fields
            return
        founds = old is None and record.is_object and record.key
        step = (Found if founds else Write)(record.path, digest(old.raw if old else None), document.raw)
        self.steps.insert(0 if founds else len(self.steps), step)
        self._writes.append((step, record, document, fields))

    def rendered(self, record: Record) -> bytes:
        """Give a record's last good text with the world's changes in it. Nothing is planned or written."""
        if not (record.document and record.document.raw):
            record = Record(record.path, record.type, record.id, {}, key=record.key)
        elif self.catalog.changes.entries:
            record = replace(record, fields=self.catalog.stated(record, self.catalog.root.fields["start"]))
        return self._render(record, record.document or Document())[0].raw

    def _hold(self, record: Record) -> None:
        """Leaves a record's changes to the journal and to a later save."""
        keys = self._dirty.get(record.id, set())
        self.catalog.dirty[record.id].update(keys & {record.key} if record.type == NOTE_FILE else keys)

    def _render(self, record: Record, document: Document) -> tuple[Document, dict[str, Any]]:
        links = self.catalog.links
        if record.type == TEXT_FILE:
            data, body, fields = document.data, document.body, record.fields
        elif record.type == NOTE_FILE:
            fields = {record.key: self._fields(record.id).get(record.key, record.fields.get(record.key))}
            data, body = render_note(record, document, fields[record.key], self._pages(record.id))
        else:
            fields = own_fields(self._fields(record.id)) or record.fields
            data, body = self._render_object(record, document, fields)
        if links.former:
            data, body = links.mend(data), links.mend(body)
        unchanged = repr(data) == repr(document.data) and body == document.body
        if record.type == WORLD and (self.steps or not unchanged or self._is_ahead(document)):
            data = self._with_counters(data, fields)
        elif unchanged and record.document is not None and record.fields.get("name") == fields.get("name"):
            return document, fields
        elif record.is_object:
            data = self._with_id(record, document, data)
        return document.edited(data, body), fields

    def _is_ahead(self, world_file: Document) -> bool:
        """Tell whether it states a later time than the world's, as after a game's `undo`."""
        stated = read_counters(world_file, []).clock
        return bool(stated) and stated > self._counters.clock

    def _render_prose(self, record: Record, document: Document) -> tuple[Document, dict[str, Any]]:
        """As `_render`, for a file whose other changes go aside."""
        links, fields = self.catalog.links, overlay.present(record.fields | self._aside.prose[record])
        if record.id not in self.world.objects and record.document is not None:
            return document, record.fields
        if record.document is None:
            data, body = self._render_object(record, document, fields)
            return document.edited(self._with_id(record, document, data), body), fields
        data, body = document.data, document.body
        if has_left_its_id(record, document):
            data = self._with_id(record, document, data)
        if record.type != NOTE_FILE and record.fields:
            body = Writing.body(document, record.type, record.fields, fields)
        if links.former:
            data, body = links.mend(data), links.mend(body)
        unchanged = repr(data) == repr(document.data) and body == document.body
        return document if unchanged else document.edited(data, body), fields

    def _render_object(
        self, record: Record, document: Document, new: dict[str, Any]
    ) -> tuple[dict[str, Any], str]:
        links = self.catalog.links
        old = record.fields if record.document is not None else {}
        now = Reading(document, record.path, links, saving=True).fields(
            record.type, self.catalog.root.fields["start"]
        )
        if record.type == WORLD:
            now = old | now
        writing = Writing(links)
        data = writing.front(document.data, record.type, old, now, new)
        self.conflicts += [
            Conflict(record.path, (key,), raw, "the world needed this key") for key, raw in writing.displaced
        ]
        name = new.get("name", "")
        if record.is_object and name_in(document, record.path) != name:
            data.pop(key := typed_key(data, "name"), None)
            data = data if name == stem_of(record.path) else {key: name, **data}
        return data, writing.body(document, record.type, old, new)

    def _with_id(self, record: Record, document: Document, data: dict[str, Any]) -> dict[str, Any]:
        # An `id` of the user's own, such as a Zettelkasten's, stays; ours is then kept in the ledger alone.
        if lookup(data, "id") is not None and stated_id(document) in (None, record.id):
            return data
        key = typed_key(data, "id")
        return {key: None, **data} | {key: record.id}

    def _with_counters(self, data: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
        now, data = self._counters, dict(data)
        missing = {key: self.catalog.links.write(fields.get(key)) for key in ("start", "player")}
        for key, value in {"format": FORMAT, **missing}.items():
            if value and lookup(data, key) is None:
                data[typed_key(data, key)] = value
        counters = {
            "clock": Bare(timestamp(now.clock)),
            "next_id": now.next_id,
            "next_event": now.next_event,
        }
        return data | {typed_key(data, key): value for key, value in counters.items()}

    def _pages(self, owner: int) -> Pages:
        coming = {step.path: memories for step, whose, memories in self._appends if whose == owner}
        return Pages(self.catalog.folder, self._diary.folder_of(owner) or "", coming)

    def finish(self) -> None:
        """Takes note of what the steps did."""
        catalog = self.catalog
        for step, record, document, fields in self._writes:
            if not step.done:
                self._hold(record)
                catalog.outdated.add(record)
            elif catalog.files.get(record.path) is record:
                record.wrote(document, fields)
                catalog.supplied.discard(record)
                self.reread.append(record)
        for record in self._aside.finish():
            self._hold(record)
            catalog.outdated.add(record)
        self._diary.finish(self._appends)
        for each in self.steps:
            if each.error:
                self.failures.append(
                    Fault(each.path, 1, f"Not saved: {each.error.rstrip('.')}.", SAFE_IN_JOURNAL)
                )
            if not each.done:
                self.rescan.update([each.path, each.to] if isinstance(each, Rename) else [each.path])
        for old, new in self._moved_homes.items():
            self._follow(old, new)

    def _follow(self, old: str, new: str) -> None:
        catalog = self.catalog
        for record in list(catalog.notes[catalog.owner_of(new) or ROOT_ID].values()):
            if record.path.startswith(old + "/"):
                catalog.release_path(record)
                record.path = new + record.path.removeprefix(old)
                catalog.add(record)
                if record.fields.get(record.key, {}).get("sources"):
                    catalog.outdated.add(record)
        self.rescan.update((old, new))
