"""Every sheet of changes in a vault, and what the objects' files say once those are laid over them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import dropwhile
from typing import TYPE_CHECKING, Any

from miniworld.storage.disk.faults import Fault
from miniworld.storage.disk.files import stem_of
from miniworld.storage.markdown.layout import Counters
from miniworld.storage.markdown.links import keys_of
from miniworld.storage.markdown.yaml.edit import same
from miniworld.storage.sharing import overlay
from miniworld.storage.sharing.checkout import id_for
from miniworld.storage.sharing.overlay import Entry
from miniworld.storage.sharing.sheets import CHANGES, LINK, REMEDY, SHEET, Sheet, fits, read_sheet
from miniworld.world.fields import CHARACTER
from miniworld.world.link_forms import WIKILINK
from miniworld.world.world import ROOT_ID

if TYPE_CHECKING:
    from miniworld.storage.catalog import Catalog, Record

# The `location` of something whose file names no place that exists.
NOWHERE = -2


class Changes:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # In the order in which they are laid.
        self.sheets: list[Sheet] = []
        self.entries: dict[int, list[tuple[Sheet, Entry]]] = {}
        # Objects that have been destroyed, though their files remain.
        self.gone: set[int] = set()
        # Objects that two branches put inside each other, and that stand in the start room instead.
        self.freed: set[int] = set()
        # Objects whose next sheet must pin what they hold: typing overruled an entry, or their place is gone.
        self.unsettled: set[int] = set()
        self._names: dict[int, str] = {}
        # Sheets whose predecessors have been written into the objects' files and removed.
        self._orphans: set[Sheet] = set()

    def reload(self) -> bool:
        """Read the sheets that have changed, and tell whether there were any."""
        folder, known = self._catalog.folder, {sheet.path: sheet for sheet in self.sheets}
        sheets = []
        for path in filter(SHEET.fullmatch, folder.walk(CHANGES)):
            sheet = known.pop(path, None)
            sheets.append(sheet if sheet and sheet.stamp == folder.stamp(path) else read_sheet(folder, path))
        for path in known:
            self._catalog.set_faults(path, [])
        sheets.sort(key=lambda sheet: sheet.order)
        before, self.sheets = self.sheets, sheets
        return before != sheets

    def counters(self, stated: Counters) -> Counters:
        """Give the highest that world.md or any branch has reached."""
        for sheet in self.sheets:
            set_back = sheet.world_clock and stated.clock < sheet.world_clock
            stated = stated.highest_with(sheet.counters._replace(clock=0) if set_back else sheet.counters)
        return stated

    def link(self, id: int) -> str | None:
        record = self._catalog.objects.get(id)
        return f"[[{record.path.removesuffix('.md')}|#{id}]]" if record else None

    def follow(self, link: str) -> int | None:
        if not (parts := LINK.fullmatch(link)):
            return None
        files, id = self._catalog.files, int(parts[2])
        record = files.get(f"{parts[1]}.md") or files.get(parts[1])
        if record and record.is_object and id_for(record.path) in (id, record.id):
            return record.id
        return id if id in self._catalog.objects else None

    def exists(self, id: int) -> bool:
        return id in self._catalog.objects and id not in self.gone

    def index(self) -> list[Record]:
        """Work out which objects the sheets mean, and give the files that may now read otherwise."""
        catalog = self._catalog
        old, old_gone, old_names = self.entries, self.gone, self._names
        self.entries = self._entries()
        latest = {(id, e.where): e for id, pairs in self.entries.items() for _, e in pairs}
        self.gone = {id for (id, where), e in latest.items() if id and where == ("type",) and not e.now}
        self._names = {
            id: entry.now
            for (id, where), entry in latest.items()
            if id and where == ("name",) and entry.now and entry.over == catalog.links.targets[id].name
        }
        stems = {"", *(stem_of(sheet.path) for sheet in self.sheets)}
        self._orphans = set(dropwhile(lambda sheet: sheet.follows in stems, self.sheets))
        shifted = (old_gone ^ self.gone) | {id for id, _ in old_names.items() ^ self._names.items()}
        ids = {
            id
            for id in old.keys() | self.entries.keys()
            if shifted
            or repr([e for _, e in old.get(id, ())]) != repr([e for _, e in self.entries.get(id, ())])
        }
        ids, self.freed = ids | self.unsettled, set()
        targets = catalog.links.targets
        records = catalog.mentioning(
            key for id in shifted if id in targets for key in keys_of(id, targets[id])
        )
        for id in sorted(ids & catalog.objects.keys()):
            records += [catalog.objects[id], *catalog.notes[id].values()]
        return records

    def _entries(self) -> dict[int, list[tuple[Sheet, Entry]]]:
        entries, follow = defaultdict(list), cache(self.follow)
        for sheet in self.sheets:
            faults = list(sheet.faults)
            for place, (of, entry) in enumerate(sheet.rows):
                if (id := follow(of)) is None:
                    continue
                type = self._catalog.objects[id].type
                if fits(type, entry):
                    kind = overlay.kind_of(type, entry.where[0])
                    values = (overlay.with_links(kind, value, follow) for value in entry[1:])
                    entries[id].append((sheet, Entry(entry.where, *values)))
                else:
                    faults.append(
                        Fault(sheet.path, sheet.lines[place], "This change makes no sense.", REMEDY)
                    )
            self._catalog.set_faults(sheet.path, faults[:20])
        return dict(entries)

    def of(self, record: Record) -> Iterator[tuple[Sheet, Entry]]:
        """Give the entries about what one file holds: an object's own fields, or one of its notes."""
        for sheet, entry in self.entries.get(record.id, ()):
            key = entry.where[0]
            if ":" not in key if record.is_object or record is self._catalog.root else key == record.key:
                yield sheet, entry

    def chosen(self, key: str) -> int | None:
        """Give the start room or the player, if the sheets name one."""
        ids = [entry.now for _, entry in self.entries.get(ROOT_ID, ()) if entry.where == (key,)]
        return ids[-1] if ids else None

    def laid(
        self, record: Record, stated: Mapping[str, Any], gone: set[int], without: Sheet | None = None
    ) -> dict[str, Any]:
        """Give a file's fields with its entries laid over them, and no link to what is `gone`."""
        type = self._catalog.objects[record.id].type

        def kept(id: int) -> int | None:
            return None if id in gone or id == NOWHERE else id

        fields = overlay.among(type, stated, lambda id: kept(id) is not None)
        is_placed = "location" in stated
        for sheet, (where, was, now, over) in self.of(record):
            if sheet is without or where == ("type",):
                continue
            is_retyped = overlay.is_single(type, where[0]) and not same(over, self.as_over(stated, where))
            if is_retyped and not (sheet in self._orphans and same(was, overlay.value_at(fields, where))):
                self.unsettled.add(record.id)
                continue
            kind = overlay.kind_of(type, where[0])
            is_placed = now is not None if where == ("location",) else is_placed
            values = (overlay.with_links(kind, value, kept) for value in (was, now))
            overlay.lay(type, fields, [Entry(where, *values)])
        if is_placed or (type == CHARACTER and record.is_object):
            fields.setdefault("location", NOWHERE)
        return fields

    @staticmethod
    def as_over(stated: Mapping[str, Any], where: tuple[str, ...]) -> Any:
        value = overlay.value_at(stated, where)
        return None if where == ("location",) and value == NOWHERE else value

    def read(self, record: Record, stated: dict[str, Any], start: int | None) -> dict[str, Any]:
        """Give what the world should hold for a file that states these fields."""
        if record.id in self.gone:
            return {}
        fields = self.laid(record, stated, self.gone)
        if record.is_object:
            fields.setdefault("name", stated["name"])
            if fields.get("location") == NOWHERE or record.id in self.freed:
                fields["location"] = start
                self.unsettled.add(record.id)
        if self._names:
            # Rules find things by name, and the files that hold them still use the old one.
            if "rules" in fields:
                fields["rules"] = self._renamed(fields["rules"])
            if "props" in fields:
                fields["props"] = {key: self._renamed(value) for key, value in fields["props"].items()}
        return fields

    def _renamed(self, value: Any) -> Any:
        def present(link: re.Match[str]) -> str:
            found = self._catalog.links.candidates(link[0])
            return (
                f"[[{self._names[found[0]]}{link[3] or ''}]]"
                if found and found[0] in self._names
                else link[0]
            )

        return WIKILINK.sub(present, value) if isinstance(value, str) else value

    def free_loops(self) -> list[Record]:
        """Find what two branches have put inside each other, and give one of each ring to be read again."""
        objects, freed = self._catalog.objects, []
        for id in sorted(self.entries):
            seen, place = set(), objects[id].fields.get("location")
            while place in objects and place not in seen and place not in self.freed:
                seen.add(place)
                place = objects[place].fields.get("location")
            if id in seen and any(entry.where == ("location",) for _, entry in self.entries[id]):
                self.freed.add(id)
                self.unsettled.add(id)
                freed.append(objects[id])
        return freed
