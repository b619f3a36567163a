"""The part of a save that keeps a shared world mergeable.

Git merges by lines, so two branches that both move a character, or both add an exit to a room, would
collide in that file. A file that other branches hold therefore gets only its prose written in place. All
else goes aside, to a sheet that is this branch's alone.
"""

from collections.abc import Iterable, Iterator
from math import floor
from typing import Any

from miniworld.storage.catalog import Catalog, Record
from miniworld.storage.disk.batch import Remove, Step, Write, digest
from miniworld.storage.disk.files import stem_of
from miniworld.storage.markdown.layout import NOTE_FILE, TEXT_FILE, Counters, read_counters
from miniworld.storage.markdown.yaml.edit import same
from miniworld.storage.sharing import overlay
from miniworld.storage.sharing.changes import NOWHERE
from miniworld.storage.sharing.overlay import Entry
from miniworld.storage.sharing.sheets import CHANGES, Row, Sheet
from miniworld.world.fields import Kind

_IN_PLACE = (Kind.PROSE, Kind.SOURCE, Kind.SECTIONS)


class Aside:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._changes, self._checkout = catalog, catalog.changes, catalog.checkout
        self._checkout.refresh()
        self._folding = False
        # For each file that is taken, the fields to be written in place, and those that go aside.
        self.prose: dict[Record, dict[str, Any]] = {}
        self._rest: dict[Record, dict[str, Any]] = {}
        self._rows: list[Row] = []
        self._has_news = False
        self._step: Step | None = None
        last = self._changes.sheets[-1] if self._changes.sheets else None
        is_ours = (
            last and not last.faults and self._checkout.is_shared and not self._checkout.tracks(last.path)
        )
        # Once git holds a sheet it is never changed again, so any branch may fold it away.
        self._own = last if is_ours else None

    @property
    def is_needed(self) -> bool:
        return self._checkout.is_shared or (bool(self._changes.sheets) and not self._folding)

    def fold(self, dirty: dict[int, set[str]]) -> None:
        """Where this branch writes in place, mark all that the sheets hold as due in the objects' files."""
        catalog, sheets = self._catalog, self._changes.sheets
        if self._checkout.is_shared or not sheets or any(sheet.path in catalog.faults for sheet in sheets):
            return
        records = [
            record for record in catalog.files.values() if record.type != TEXT_FILE and record.document
        ]
        stated = {record: catalog.stated(record, catalog.root.fields["start"]) for record in records}
        behind = [record for record in records if not same(stated[record], record.fields)]
        if any(record.broken for record in behind):
            return
        self._folding = True
        for record in behind:
            dirty.setdefault(record.id, set()).update(stated[record], record.fields)
            record.fields = (record.fields if record is catalog.root else {}) | stated[record]

    def takes(self, record: Record | None) -> bool:
        catalog = self._catalog
        if record is None or record.type == TEXT_FILE or not self.is_needed:
            return False
        if record is catalog.root or record.id in self._changes.gone or any(self._changes.of(record)):
            return True
        is_held = record.document is not None and self._checkout.tracks(record.path)
        return self._checkout.is_shared and (is_held or record in catalog.supplied)

    def plan(self, due: Iterable[Record]) -> None:
        """Set aside the world's changes to these files. Call it before the save's first pause."""
        catalog, changes = self._catalog, self._changes
        if not self.is_needed:
            return
        taken = set(filter(self.takes, due))
        unsettled = (catalog.objects.get(id) for id in changes.unsettled)
        records = {record for record in (*taken, *unsettled, catalog.root) if record and not record.broken}
        gone = {id for id in changes.gone | {r.id for r in records} if id not in catalog.world.objects}
        own = self._own.rows if self._own else []
        redone: set[tuple[int | None, str]] = set()
        for record in sorted(records, key=lambda record: record.path):
            before = [entry for sheet, entry in changes.of(record) if sheet is self._own]
            entries = list(self._entries(record, gone, before))
            self._has_news |= record in taken and not same(catalog.world_fields(record), record.fields)
            redone.add((record.id, record.key if record.type == NOTE_FILE else ""))
            self._rows += self._as_rows(record, entries)
        self._rows[:0] = [
            row
            for row in own
            if (changes.follow(row.of), key if ":" in (key := row.entry.where[0]) else "") not in redone
        ]

    def _entries(self, record: Record, gone: set[int], before: list[Entry]) -> Iterator[Entry]:
        catalog, changes = self._catalog, self._changes
        type, held = catalog.objects[record.id].type, catalog.world_fields(record)
        others = [entry for sheet, entry in changes.of(record) if sheet is not self._own]
        lives = [entry.now for entry in others if entry.where == ("type",)]
        if record.is_object and (record.id in gone) == bool(lives[-1] if lives else type):
            yield Entry(("type",), *((type, None) if record.id in gone else (None, type)))
        if record.id in gone:
            self.prose[record], self._rest[record] = {}, {}
            yield from (entry for entry in before if entry.where != ("type",))
            return
        stated = catalog.stated(record, NOWHERE) if record.document else record.fields
        in_place = {key for key in {**stated, **held} if overlay.kind_of(type, key) in _IN_PLACE}
        in_place |= {"profile"} & stated.keys()
        self.prose[record] = {key: held.get(key) for key in in_place}
        self._rest[record] = {key: value for key, value in held.items() if key not in in_place}
        # An entry that typing has overruled would count again if the file were ever typed back.
        latest = {(e.where, repr(e.over)): e for e in others if overlay.is_single(type, e.where[0])}
        for where, _, now, over in latest.values():
            if where != ("type",) and not same(over, changes.as_over(stated, where)) and not same(over, now):
                yield Entry(where, over, over, over)
        old = changes.laid(record, stated, gone, self._own)
        old = {key: value for key, value in old.items() if key not in in_place}
        new = overlay.among(type, self._rest[record], catalog.world.objects.__contains__)
        yield from overlay.differences(type, stated, old, new)

    def _as_rows(self, record: Record, entries: list[Entry]) -> Iterator[Row]:
        link, type = self._changes.link, self._catalog.objects[record.id].type
        for where, *values in entries:
            kind = overlay.kind_of(type, where[0])
            yield Row(
                link(record.id) or "", Entry(where, *(overlay.with_links(kind, v, link) for v in values))
            )

    def steps(self, counters: Counters, *, with_others: bool) -> list[Step]:
        """Give what must be done to the sheets. Like world.md, they are not written for the clock alone."""
        sheets, own, root = self._changes.sheets, self._own, self._catalog.root.document
        if self._folding:
            return [Remove(sheet.path, digest(sheet.raw)) for sheet in sheets]
        if not self.is_needed or not (with_others or self._has_news):
            return []
        path = f"{CHANGES}/{sheets[-1].order[0] + 1 if sheets else 1:04} {self._checkout.mark}.md"
        follows = own.follows if own else stem_of(sheets[-1].path) if sheets else ""
        world_clock = floor(read_counters(root, []).clock) if root else 0
        sheet = Sheet(own.path if own else path, counters, world_clock, follows, self._rows)
        self._step = Write(sheet.path, digest(own.raw if own else None), sheet.encoded())
        return [self._step]

    def finish(self) -> list[Record]:
        """Take note of what the sheet now holds, and give the files whose changes did not reach it."""
        if self._step and not self._step.done:
            return list(self._rest)
        for record, rest in self._rest.items():
            prose = {key: record.fields.get(key) for key in self.prose[record]}
            record.fields = overlay.present(rest | prose)
        if self._step:
            self._changes.unsettled -= {record.id for record in self._rest}
        return []
