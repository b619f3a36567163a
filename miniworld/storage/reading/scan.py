"""Reads one file for the catalog, and notes its fault if it has one."""

from typing import NamedTuple

from miniworld.storage.catalog import Catalog, Record
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import Stamp, is_markdown
from miniworld.storage.markdown.document import Document


class Scanned(NamedTuple):
    path: str
    type: str
    # For a broken file, the last good version or what could be salvaged.
    document: Document
    stamp: Stamp | None
    broken: bool


def scan(
    catalog: Catalog, path: str, type: str | None, record: Record | None, walked: bool
) -> Scanned | None:
    """None if there is no such file. With no `type`, also if none of its tags is mapped to one."""
    raw, stamp, fault = b"", None, None
    known = record.document if record else None
    try:
        raw, stamp = catalog.folder.read(path, walked=walked)
        if known and record and record.is_object and raw != known.raw and not raw.strip():
            raise Unreadable("The file is empty.", "Write something in it, or delete it.")
        document = known if known and record and raw == known.raw and not record.broken else Document(raw)
    except FileNotFoundError:
        catalog.faults.pop(path, None)
        return None
    except Unreadable as error:
        fault, document = error.at(path), known or catalog.fallback(path, raw)
    type = type or catalog.layout.type_by_tag(document)
    if type and fault:
        catalog.set_faults(path, [fault])
    if not type or not is_markdown(path) or (fault and not known and (record or stamp is None)):
        return None
    return Scanned(path, type, document, stamp, bool(fault))
