"""The files that make up an open world, and what each said when it was last read or written."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from miniworld.storage.disk.faults import Fault, Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder, Stamp, fold, safe_stem, stem_of
from miniworld.storage.ledger import Known, Ledger
from miniworld.storage.markdown.codec import Reading, read_note, stated_id
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import (
    HOME_OF,
    MEMORIES,
    NOTE_FILE,
    NOTES,
    TEXT_FILE,
    Counters,
    Layout,
    read_counters,
)
from miniworld.storage.markdown.links import Links, Target, has_links, mentioned_keys
from miniworld.storage.markdown.unread import unread_in
from miniworld.storage.sharing.changes import NOWHERE, Changes
from miniworld.storage.sharing.checkout import Checkout, id_for
from miniworld.world.components.rules import EVERY
from miniworld.world.world import DRAWN_IDS, ROOT_ID, World

TRASH = f"{PRIVATE}/trash"
# How many of the engine's own versions of a file a stale buffer is compared with.
KEPT_VERSIONS = 32

ReadTexts = Callable[[str, Document, list[Fault]], dict[str, Any]]


@dataclass(slots=True, eq=False)
class Record:
    """One file. A note or a text holds fields of the object `id`; any other file is that object."""

    path: str
    type: str
    id: int
    fields: dict[str, Any]
    # The last good content. None until the file is first written.
    document: Document | None = None
    stamp: Stamp | None = None
    # The file is unreadable at present, so it must not be overwritten.
    broken: bool = False
    # What came before `document`, back to the version that a person last saved.
    versions: tuple[Document, ...] = ()
    # The folder under notes/ and memories/ of an object that has Memories, or a note's field.
    key: str = ""

    @property
    def is_object(self) -> bool:
        return self.type in HOME_OF

    def wrote(self, document: Document, fields: dict[str, Any]) -> None:
        if self.document is not None:
            versions = (*[v for v in self.versions if v.raw != self.document.raw], self.document)
            self.versions = versions[:1] + versions[1:][-KEPT_VERSIONS:]
        self.document, self.fields, self.stamp = document, fields, None


class Catalog:
    def __init__(self, folder: Folder, world: World, read_texts: ReadTexts, checkout: Checkout) -> None:
        self.folder, self.world, self._read_texts = folder, world, read_texts
        self.checkout, self.changes = checkout, Changes(self)
        self.layout = Layout()
        self.links = Links()
        self.ledger = Ledger(folder)
        self.files: dict[str, Record] = {}
        self.objects: dict[int, Record] = {}
        self.notes: defaultdict[int, dict[str, Record]] = defaultdict(dict)
        self.texts: set[Record] = set()
        self.faults: dict[str, list[Fault]] = {}
        # Set while world.md is missing or of a newer format: nothing is read or written meanwhile.
        self.suspended = False
        # Fields that may differ from their files, by object.
        self.dirty: defaultdict[int, set[str]] = defaultdict(set)
        # Files whose links need mending, and the records that stand for no file yet.
        self.outdated: set[Record] = set()
        self.supplied: set[Record] = set()
        # Files whose links were outdated at opening. Opening rewrites nothing, so they wait for a real save.
        self.to_mend: set[Record] = set()
        # From an earlier run: the last good text of files that were then broken.
        self.last_good: dict[str, str] = {}
        self.stand_ins: dict[str, int] = {}
        self.owners: dict[str, int] = {}
        self._mentions: defaultdict[str, set[Record]] = defaultdict(set)
        self._taken: dict[str, str] = {}
        self._last_number: dict[tuple[str, str], int] = {}
        self._spellings: dict[str, str] = {}

    @property
    def root(self) -> Record:
        return self.objects[ROOT_ID]

    def fallback(self, path: str, raw: bytes) -> Document:
        """What stands in for a file that is already broken when it is first read."""
        with suppress(KeyError, Unreadable):
            return Document(self.last_good[path].encode(errors="replace"))
        return Document.salvage(raw)

    def add(self, record: Record) -> None:
        self.files[record.path] = record
        self._taken[fold(record.path)] = record.path
        if record.type == NOTE_FILE:
            self.notes[record.id][record.key] = record
        elif record.type == TEXT_FILE:
            self.texts.add(record)
        else:
            self.objects[record.id] = record

    def release_path(self, record: Record) -> None:
        if self.files.get(record.path) is record:
            del self.files[record.path]
            self._taken.pop(fold(record.path), None)
            self.faults.pop(record.path, None)

    def remove(self, record: Record) -> None:
        self.release_path(record)
        self.supplied.discard(record)
        self.texts.discard(record)
        if record.type == NOTE_FILE and self.notes[record.id].get(record.key) is record:
            del self.notes[record.id][record.key]
        elif record.is_object:
            del self.objects[record.id]
            self.links.remove(record.id)
            self.ledger.note(self._known(record, record.document)._replace(path=""))
            self.set_folder(record, "")
            for note in self.notes.pop(record.id, {}).values():
                self.release_path(note)

    def misspelt(self, paths: Iterable[str]) -> set[str]:
        """On macOS and Windows, a file whose name has changed in case alone still answers to the old one."""
        twins = ((path, self._taken.get(fold(path), path)) for path in paths)
        return {
            each for pair in twins if pair[0] != pair[1] for each in pair if not self.folder.is_spelt(each)
        }

    def announce(self, record: Record, name: str, document: Document | None = None) -> None:
        """Makes an object's present path and name known to links and to the ledger."""
        self.links.add(record.id, Target(record.path, record.type, name))
        self.ledger.note(self._known(record, document or record.document))

    def _known(self, record: Record, document: Document | None) -> Known:
        checksum = zlib.crc32(document.raw) if document and stated_id(document) != record.id else 0
        return Known(record.id, record.path, checksum, record.key)

    def mentioning(self, keys: Iterable[str]) -> list[Record]:
        found = {record for key in keys for record in self._mentions.get(key, ())}
        return sorted((r for r in found if self.files.get(r.path) is r), key=lambda record: record.path)

    def read(self, record: Record, document: Document, start: int | None) -> tuple[dict[str, Any], Reading]:
        """A version of a record's file as fields, with the sheets of changes laid over it."""
        if not self.changes.entries or record.type == TEXT_FILE:
            return self._read_alone(record, document, start)
        stated, reading = self._read_alone(record, document, NOWHERE)
        return self.changes.read(record, stated, start), reading

    def stated(self, record: Record, start: int) -> dict[str, Any]:
        """Give what a record's file says by itself."""
        return self._read_alone(record, record.document or Document(), start)[0]

    def stated_counters(self, world_file: Document) -> Counters:
        return self.changes.counters(read_counters(world_file, []))

    def _read_alone(
        self, record: Record, document: Document, start: int | None
    ) -> tuple[dict[str, Any], Reading]:
        reading = Reading(document, record.path, self.links)
        if record.type == NOTE_FILE:
            return {record.key: read_note(document)}, reading
        if record.type == TEXT_FILE:
            return self._read_texts(record.path, document, reading.faults), reading
        return reading.fields(record.type, start), reading

    def index(self, record: Record, reading: Reading, *, opening: bool = False) -> None:
        """Takes note of the links and faults in a record's present content."""
        document, keys = reading.document, reading.mentions
        if (
            has_links(document.body)
            or document.front.count("[[") > reading.wikilinks
            or "](" in document.front
        ):
            keys = keys | mentioned_keys(document.text)
        for key in keys:
            self._mentions[key].add(record)
        content = [document.data, document.body]
        if reading.outdated or (
            any(key in self.links.former for key in keys) and self.links.mend(content) != content
        ):
            (self.to_mend if opening else self.outdated).add(record)
        if record.broken:
            return
        if opening:
            reading.faults += reading.outdated
        if record.type not in (NOTE_FILE, TEXT_FILE):
            reading.faults += unread_in(document, record.path, record.type, self.links)
        stated = stated_id(document) if record.is_object else None
        if stated and stated != record.id and stated in self.objects:
            cause = f"Duplicate id: {self.objects[stated].path} has id {stated} too."
            self._mentions[f"#{stated}"].add(record)
            remedy = f"Delete this line, or make it `id: {record.id}`."
            reading.faults.append(Fault(record.path, document.line_of("id"), cause, remedy))
        self.set_faults(record.path, reading.faults)

    def set_faults(self, path: str, faults: list[Fault]) -> None:
        if faults:
            self.faults[path] = faults
        else:
            self.faults.pop(path, None)

    def survey_folders(self) -> None:
        """Learns how the engine's folders are spelt here: `Rooms/` and `notes/eliza/` count too."""
        self._spellings = {fold(entry.name): entry.name for entry in self.folder.entries() if entry.is_dir()}
        for tree in (self.spelt(NOTES), self.spelt(MEMORIES)):
            for entry in self.folder.entries(tree):
                self._spellings[fold(f"{tree}/{entry.name}")] = f"{tree}/{entry.name}"

    def spelt(self, folder: str) -> str:
        return self._spellings.get(fold(folder), folder)

    def home(self, tree: str, name: str) -> str:
        """The path of a character's folder under notes/ or memories/."""
        return self.spelt(f"{self.spelt(tree)}/{name}")

    def has_home(self, name: str) -> bool:
        return any(self.folder.exists(self.home(tree, name)) for tree in (NOTES, MEMORIES))

    def owner_of(self, path: str) -> int | None:
        parts = path.split("/")
        return self.owners.get(fold(parts[1])) if len(parts) > 1 else None

    def set_folder(self, record: Record, name: str) -> None:
        if self.owners.get(fold(record.key)) == record.id:
            del self.owners[fold(record.key)]
        record.key = name
        if name:
            self.owners[fold(name)] = record.id

    def due_folder(self, record: Record) -> str:
        """Its file's name, with its id added if another character's file has that name too."""
        stem = stem_of(record.path).rstrip(". ").lstrip(".") or "Unnamed"
        numbered = f"{stem} ({record.id})"
        taken = self.owners.get(fold(stem), record.id) != record.id
        return numbered if taken or record.key == numbered or self.has_home(numbered) else stem

    def free_path(
        self, folder: str, name: str, record: Record | None = None, *, remembers: bool = False
    ) -> str:
        """A path for this name that no other file has, in any letter case."""
        base = safe_stem(name)
        # Numbering resumes from the last one given, or many files of one name would take quadratic time.
        for number in chain([1], count(self._last_number.get((folder, base), 2))):
            stem = base if number == 1 else f"{base} {number}"
            path = f"{folder}/{stem}.md" if folder else f"{stem}.md"
            if record and fold(record.path) == fold(path):
                break
            # A newcomer must not inherit the memories of someone whose file was deleted.
            haunted = remembers and (fold(stem) in self.owners or self.has_home(stem))
            if fold(path) not in self._taken and not haunted and not self.folder.exists(path):
                break
        if number > 1:
            self._last_number[folder, base] = number
        return path

    def has_only_beaten(self) -> bool:
        """Tell whether all that is unsaved is the timers of `Every` rules, which run while one only looks."""
        if {id: keys for id, keys in self.dirty.items() if keys} != {ROOT_ID: {"timers"}}:
            return False
        saved, held = (fields.get("timers", {}) for fields in (self.root.fields, self.world.root.fields))
        return all(name.startswith(EVERY) for name in saved | held if saved.get(name) != held.get(name))

    def world_fields(self, record: Record) -> dict[str, Any]:
        """What the world now holds of the fields that belong in a record's file."""
        obj = self.world.get(record.id)
        if obj is None:
            return {}
        if record.type == NOTE_FILE:
            return {record.key: obj.fields[record.key]} if record.key in obj.fields else {}
        return own_fields(obj.fields)


def has_left_its_id(record: Record, document: Document) -> bool:
    """Tell whether a file has moved from the path that gave it its id, which it must now state."""
    is_drawn = record.is_object and record.id in DRAWN_IDS
    return is_drawn and stated_id(document) is None and record.id != id_for(record.path)


def own_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """An object's fields without its notes, or the world's without its texts."""
    return {key: value for key, value in fields.items() if ":" not in key}
