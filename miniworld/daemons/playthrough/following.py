"""Brings the author's edits into a playthrough, as if each had been typed over the file that play began with.

The vault's own merge then keeps what play has changed, except where the author has changed the same value.
"""

from contextlib import suppress
from dataclasses import replace

from miniworld.daemons.markdown_vault.sync import Sync
from miniworld.decoding import decoded
from miniworld.storage.catalog import Record
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import fold, stem_of
from miniworld.storage.markdown.codec import lookup, stated_id
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import WORLD_FILE
from miniworld.storage.markdown.yaml.edit import same
from miniworld.storage.playthroughs.edition import Edition, is_prose, with_keys
from miniworld.storage.reading.intake import Origin
from miniworld.world.transaction import Change


def numbered(raw: bytes, id: int | None) -> bytes:
    """Give a file of the source with the id that its object has in the playthrough, or with none."""
    with suppress(Unreadable):
        document = Document(raw)
        # An `id` of the author's own, such as a Zettelkasten's, is no number of ours.
        if stated_id(document) != id and (stated_id(document) or lookup(document.data, "id") is None):
            return with_keys(document, id=id).raw
    return raw


def _lines(raw: bytes) -> list[str]:
    text = (decoded(raw) or ("", ""))[0].replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def _renames(old: dict[str, bytes], new: dict[str, bytes]) -> dict[str, str]:
    """Give the former path of each file that has been renamed or moved."""
    gone = sorted(old.keys() - new.keys())
    renames: dict[str, str] = {}
    for mark in (
        lambda path, raw: stated_id(Document.salvage(raw)),
        lambda path, raw: raw,
        lambda path, raw: fold(stem_of(path)),
    ):
        marked = {mark(path, old[path]): path for path in gone if path not in renames.values()}
        marked.pop(None, None)
        for path in sorted(new.keys() - old.keys() - renames.keys()) if marked else ():
            if former := marked.pop(mark(path, new[path]), None):
                renames[path] = former
    return renames


class Update:
    """One step from the edition that a playthrough holds to a newer one. All must have been saved first."""

    def __init__(self, sync: Sync, old: Edition, files: dict[str, bytes]) -> None:
        self._sync, self._store, self._old = sync, sync.store, old
        self._catalog, self._folder = sync.store.catalog, sync.store.folder
        self.edition = Edition(dict(files))
        # The playthrough's next files, with None for those to remove.
        self._writes: dict[str, bytes | None] = {}
        self._ancestors: dict[str, Document] = {}
        # What play has changed in the files that are written over.
        self._played: list[Change] = []
        renames = _renames(old.files, files)
        for path in old.files.keys() - files.keys() - set(renames.values()):
            record = self._record_of(path)
            if not is_prose(path):
                self._splice(path, path, b"")
            elif record or path not in old.ids:
                self._writes[record.path if record else path] = None
        for path, raw in files.items():
            former = renames.get(path, path)
            if former in old.ids:
                self.edition.ids[path] = old.ids[former]
            if former == path and raw == old.files.get(path):
                continue
            if not is_prose(path):
                self._splice(former, path, raw)
            elif former not in old.files:
                self._add(path, raw)
            else:
                self._change(former, path, raw)

    def _record_of(self, path: str) -> Record | None:
        if path == WORLD_FILE:
            return self._catalog.root
        ids = self._old.ids
        return self._catalog.objects.get(ids[path]) if path in ids else self._catalog.files.get(path)

    def _splice(self, former: str, path: str, raw: bytes) -> None:
        """Give a file of memories the author's new lines, followed by those that play has added."""
        held = self._folder.content(former, MAX_MEMORY_FILE_BYTES) or b""
        authored = {*_lines(self._old.files.get(former, b"")), *_lines(raw)}
        played = [line for line in _lines(held) if line not in authored]
        self._writes[former] = None
        text = "".join(f"{line}\n" for line in (*_lines(raw), *played))
        self._writes[path] = (text.encode(errors="replace") if played else raw) or None

    def _add(self, path: str, raw: bytes) -> None:
        if (record := self._catalog.files.get(path)) and record.is_object:
            raw = numbered(raw, record.id)
        elif id := stated_id(Document.salvage(raw)):
            is_taken = id in self._catalog.objects or id in self._old.ids.values()
            raw = numbered(raw, None) if is_taken else raw
        self._writes[path] = raw

    def _change(self, former: str, path: str, raw: bytes) -> None:
        record, before = self._record_of(former), self._old.files[former]
        if record:
            self._merge(record, record.path if former == path else path, before, raw)
        elif former in self._old.ids:
            # Play has destroyed it. The edit waits, in case an undo brings it back.
            self.edition.files[path] = before
        else:
            self._writes[former] = None
            self._writes[path] = raw

    def _merge(self, record: Record, path: str, before: bytes, raw: bytes) -> None:
        if record.is_object:
            raw = numbered(raw, record.id)
        elif record is self._catalog.root:
            # The source's clock says when the game starts, and not what time it is here.
            with suppress(Unreadable):
                raw = with_keys(Document(raw), clock=None).raw
        self._writes[record.path] = None
        self._writes[path] = raw
        self._ancestors[path] = ancestor = Document.salvage(before)
        with suppress(Unreadable):
            self._ancestors[path] = ancestor = Document(before)
        authored, _ = self._catalog.read(record, ancestor, self._catalog.root.fields["start"])
        held = self._catalog.world_fields(record)
        self._played += [
            Change(record.id, key, authored.get(key), held.get(key))
            for key in sorted(authored.keys() | held.keys())
            if held and not same(authored.get(key), held.get(key))
        ]

    def run(self) -> None:
        """Write the files and take them in. The world must be saved afterwards."""
        store, checkpoint = self._store, self._store.checkpoint()
        # Until that save, no file holds what play had changed, so a crash must find it on record.
        store.write_checkpoint(replace(checkpoint, changes=[*self._played, *checkpoint.changes]))
        for path, raw in sorted(self._writes.items(), key=lambda pair: pair[1] is not None):
            if raw is None:
                self._folder.remove(path)
            else:
                self._folder.write(path, raw)
        self._sync.absorb(self._writes, origin=Origin.CHECKOUT, ancestors=self._ancestors)
