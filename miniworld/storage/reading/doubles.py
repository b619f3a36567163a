"""Keeps a sync tool's copies out of the world, and names each as a fault."""

from collections.abc import Collection, Iterator

from miniworld.storage.catalog import Catalog
from miniworld.storage.disk.faults import Fault
from miniworld.storage.disk.files import fold, is_markdown, stem_of
from miniworld.storage.markdown.codec import lookup, stated_id
from miniworld.storage.markdown.document import Document
from miniworld.storage.reading.scan import Scanned
from miniworld.storage.sharing import copies
from miniworld.storage.sharing.sheets import CHANGES, SHEET


def known_copies(catalog: Catalog) -> set[str]:
    """Give the paths that were left alone. Any change may end that, such as the original's being deleted."""
    return {path for path, faults in catalog.faults.items() if faults[0].cause.startswith(copies.COPY)}


class Arrivals:
    """New files that would be objects."""

    def __init__(self, catalog: Catalog, found: list[Scanned], gone: Collection[int]) -> None:
        self._catalog, self._found = catalog, found
        self._documents = {each.path: each.document for each in found}
        self._gone = gone
        self._holders: dict[int | None, list[str]] = {}
        for each in found:
            self._holders.setdefault(stated_id(each.document), []).append(each.path)
        known = catalog.ledger.known.values() if found else ()
        self._seen = {entry.path for entry in known}

    def without_copies(self) -> list[Scanned]:
        kept = []
        for found in self._found:
            # What has been an object here before stays one, whatever it is called.
            if found.path not in self._seen and (original := self._original_of(found)):
                way_in = "rename it and delete any `id` line"
                self._catalog.set_faults(found.path, [copies.fault_of(found.path, original, way_in)])
            else:
                kept.append(found)
        return kept

    def _document(self, path: str) -> Document | None:
        record = self._catalog.files.get(path)
        return self._documents.get(path) or (
            record.document if record and record.id not in self._gone else None
        )

    def _original_of(self, found: Scanned) -> str | None:
        path, id = found.path, stated_id(found.document)
        if id is not None:
            holder = self._catalog.objects.get(id) if id not in self._gone else None
            for other in [*([holder.path] if holder else []), *self._holders[id]]:
                if _is_named_after(path, other) and self._catalog.folder.exists(other):
                    return other
        if certain := copies.certain_original(path):
            original = self._document(certain)
            has_own_id = id is not None and (original is None or stated_id(original) not in (None, id))
            return None if has_own_id else certain
        if id in self._catalog.ledger.known and self._catalog.ledger.known[id or 0].path:
            return None
        for other in copies.possible_originals(self._catalog.folder, path):
            # With no id to go by, `Guard 2` is a copy only if it repeats a file that was here without it.
            original = self._document(other)
            if original and other in self._seen and stated_id(original) is None:
                name = lookup(found.document.data, "name")
                if name == lookup(original.data, "name") and copies.are_alike(
                    found.document.body, original.body
                ):
                    return other
        return None


def _is_named_after(path: str, other: str) -> bool:
    """Every tool, in every language, adds to the name of the file or of a folder above it."""
    parts, its_parts = (fold(each[:-3]).split("/") for each in (path, other))
    if parts == its_parts or len(parts) != len(its_parts):
        return False
    return all(its in part for part, its in zip(parts, its_parts, strict=True))


def is_text_copy(catalog: Catalog, path: str) -> bool:
    """Tell whether a note, lore or wording is a copy, and note the fault if so."""
    original = copies.original_of_text(catalog.folder, path) if is_markdown(path) else None
    if original and catalog.folder.exists(path):
        catalog.set_faults(path, [copies.fault_of(path, original, "rename it or give it a `title`")])
    return bool(original)


def note_strays(catalog: Catalog) -> None:
    """Name the copies of world.md and of sheets of changes, which nothing else would look at."""
    for path in known_copies(catalog):
        if "/" not in path or path.startswith(f"{CHANGES}/"):
            catalog.set_faults(path, [])
    for fault in _strays(catalog):
        catalog.set_faults(fault.path, [fault])


def _strays(catalog: Catalog) -> Iterator[Fault]:
    folder, root = catalog.folder, catalog.root.path
    for name in (entry.name for entry in folder.entries()):
        if stem_of(root) in name and is_markdown(name) and copies.original_of_world_file(folder, name, root):
            yield copies.fault_of(name, root)
    for path in folder.walk(CHANGES):
        if not SHEET.fullmatch(path):
            yield copies.fault_of(path, "a file of changes")
