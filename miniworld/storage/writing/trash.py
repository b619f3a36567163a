"""The trash holds each destroyed object under its id, with its notes and memories, at their old paths."""

from contextlib import suppress

from miniworld.storage.catalog import TRASH, Catalog, Record
from miniworld.storage.disk import batch
from miniworld.storage.disk.batch import Rename, Step
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import fold, stem_of
from miniworld.storage.markdown.codec import note_title
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import MEMORIES, NOTE_FILE, NOTES
from miniworld.world.components.memory import NOTE, Memories


def keep_deleted(catalog: Catalog, record: Record) -> None:
    """A person deleted this file: the trash gets its last text, and the folders that went with it."""
    place = f"{TRASH}/{record.id}"
    steps: list[Step] = []
    if record.document is not None:
        with suppress(OSError, Unreadable):
            catalog.folder.write(f"{place}/{record.path}", record.document.raw)
    if record.key and fold(record.key) not in catalog.owners:
        homes = [catalog.home(tree, record.key) for tree in (NOTES, MEMORIES)]
        steps += [Rename(home, f"{place}/{home}", insist=True) for home in homes]
    batch.run(catalog.folder, steps)


def return_homes(catalog: Catalog, record: Record) -> None:
    """A character is back: so are their notes and memories, where nothing has taken their place."""
    steps: list[Step] = []
    for tree in (NOTES, MEMORIES):
        trashed = f"{TRASH}/{record.id}/{catalog.spelt(tree)}"
        for entry in catalog.folder.entries(trashed):
            steps.append(Rename(f"{trashed}/{entry.name}", catalog.home(tree, record.key)))
    batch.run(catalog.folder, steps)


def revive(catalog: Catalog, id: int) -> None:
    """Brings back the very files of an object that the world holds again, comments and all."""
    folder, obj = catalog.folder, catalog.world.objects[id]
    place = f"{TRASH}/{id}/"
    paths = [path for path in folder.walk(place[:-1]) if path.split("/")[3].lower() not in (NOTES, MEMORIES)]
    if not paths:
        return
    trashed = max(paths, key=lambda path: folder.stamp(path) or ())
    old = trashed.removeprefix(place)
    try:
        document = Document(folder.read(trashed)[0])
    except (FileNotFoundError, Unreadable):
        document = None
    path = catalog.free_path(old.rpartition("/")[0], stem_of(old), remembers=obj.has(Memories))
    record = Record(path, obj.type, id, {})
    if document is not None:
        batch.run(folder, [move := Rename(trashed, path)])
        record.document = document if move.done else None
    catalog.add(record)
    if obj.has(Memories):
        catalog.set_folder(record, catalog.due_folder(record))
        return_homes(catalog, record)
        _adopt_notes(catalog, record)
    catalog.announce(record, obj.name)
    if record.document is not None:
        record.fields, reading = catalog.read(record, record.document, catalog.root.fields.get("start"))
        catalog.index(record, reading)


def _adopt_notes(catalog: Catalog, owner: Record) -> None:
    for path in catalog.folder.walk(catalog.home(NOTES, owner.key)):
        with suppress(FileNotFoundError, Unreadable):
            document = Document(catalog.folder.read(path)[0])
            key = NOTE + note_title(document, path)
            note = Record(path, NOTE_FILE, owner.id, {}, document, key=key)
            note.fields, reading = catalog.read(note, document, None)
            catalog.add(note)
            catalog.index(note, reading)
