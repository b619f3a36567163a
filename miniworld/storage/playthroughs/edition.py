"""An edition of a game: the files of its source, as a playthrough last took them in."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from miniworld.errors import UserError
from miniworld.storage.disk import records
from miniworld.storage.disk.faults import MAX_FILE_BYTES, MAX_FILES, MAX_MEMORY_FILE_BYTES, Fault, Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder, is_hidden, is_markdown
from miniworld.storage.markdown.codec import typed_key
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import CONFLICTS_FILE, MEMORY_FILE, WORLD_FILE, Layout, read_layout
from miniworld.storage.past.shapes import MALFORMED
from miniworld.storage.reading.reader import world_file
from miniworld.storage.sharing.sheets import SHEET
from miniworld.world.components.rules import Contestant

EDITION = f"{PRIVATE}/source.json"


@dataclass
class Edition:
    files: dict[str, bytes] = field(default_factory=dict)
    # The object that each file became. Play may rename or destroy it, and the source may number it otherwise.
    ids: dict[str, int] = field(default_factory=dict)

    def encoded(self) -> bytes:
        # Latin-1 carries any bytes through JSON.
        texts = {path: raw.decode("latin-1") for path, raw in self.files.items()}
        return json.dumps({"files": texts, "ids": self.ids}).encode()

    @classmethod
    def decoded(cls, raw: bytes, where: str) -> "Edition":
        try:
            data = records.parse(raw, where)
            files = {str(path): text.encode("latin-1") for path, text in data["files"].items()}
            if WORLD_FILE not in files or any(is_hidden(path) or not is_markdown(path) for path in files):
                raise ValueError(where)
            return cls(files, {str(path): int(id) for path, id in data["ids"].items()})
        except MALFORMED as error:
            raise UserError(f"{where} is damaged.") from error


def with_keys(document: Document, body: str | None = None, /, **values: Any) -> Document:
    """Give a file with these keys set, however it spells them. None removes one."""
    data = dict(document.data)
    for key, value in values.items():
        data[typed := typed_key(data, key)] = value
        if value is None:
            del data[typed]
    return document.edited(data, body)


def _unbegun(raw: bytes) -> bytes:
    """A world that was played before it became a game must still give each playthrough its opening."""
    with suppress(Unreadable):
        if Contestant.has_begun.key.encode() in raw:
            return with_keys(Document(raw), has_begun=None).raw
    return raw


def _paths_in(source: Folder, layout: Layout) -> Iterator[str]:
    """Leave out the author's own notes, unless a tag could make any of them part of the world."""
    for path in source.walk():
        is_wanted = layout.tags or layout.type_by_path(path) or SHEET.fullmatch(path)
        if is_wanted and is_markdown(path) and path.lower() not in (WORLD_FILE, CONFLICTS_FILE):
            yield path


def is_prose(path: str) -> bool:
    """Tell whether a file is read as a `Document`, and not line by line."""
    return Layout().type_by_path(path) != MEMORY_FILE and not SHEET.fullmatch(path)


def read_source(source: Folder, known: dict[str, bytes]) -> tuple[dict[str, bytes], list[Fault]]:
    """Give the game's files, and the faults of any for which the `known` version stands in."""
    files, faults = {}, []

    def take(path: str, spelt: str) -> None:
        try:
            raw = source.content(spelt, MAX_FILE_BYTES if is_prose(path) else MAX_MEMORY_FILE_BYTES)
            if path in known and raw != known[path] and is_prose(path):
                if raw is None and path == WORLD_FILE:
                    raise Unreadable("The file is missing.", "Put it back.")
                if raw is not None and not Document(raw).text.strip():
                    raise Unreadable("The file is empty.", "Write something in it, or delete it.")
        except Unreadable as error:
            faults.append(error.at(spelt))
            raw = known.get(path)
        if raw is not None:
            files[path] = _unbegun(raw) if is_prose(path) else raw

    take(WORLD_FILE, world_file(source))
    if faults:
        # A folder that has gone, or a world.md that cannot say which files count, must not empty the world.
        return known, faults
    for path in _paths_in(source, read_layout(Document.salvage(files.get(WORLD_FILE, b"")), [])):
        take(path, path)
        if len(files) > MAX_FILES:
            raise UserError(f"{source.root} has more than {MAX_FILES:,} files to read. Move some out.")
    return files, faults
