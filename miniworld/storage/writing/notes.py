"""Writes a note, with links to the memories that it came from."""

import re
from typing import Any, NamedTuple

from miniworld.storage.catalog import Record
from miniworld.storage.disk.files import Folder
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.codec import note_title, typed_key
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.memories import in_order, read_memories
from miniworld.storage.sharing import copies
from miniworld.world.components.memory import NOTE
from miniworld.world.events import Memory


class Pages(NamedTuple):
    """One character's files of memories. `coming` holds, by path, what the present save adds to them."""

    folder: Folder
    home: str
    coming: dict[str, list[Memory]]

    def cite(self, ids: list[Any]) -> list[Any]:
        """Give links that lead to these memories in Obsidian."""
        wanted = {id for id in ids if isinstance(id, int)}
        places = {m.id: path for path, memories in self.coming.items() for m in memories if m.id in wanted}
        for path in reversed(in_order(self.folder.walk(self.home))):
            if wanted <= places.keys():
                break
            found = read_memories(self.folder, path).memories
            places = {m.id: path for m in found if m.id in wanted} | places
        return [f"[[{places[id][:-3]}#^m{id}]]" if id in places else id for id in ids]


def render_note(
    record: Record, document: Document, note: dict[str, Any], pages: Pages
) -> tuple[dict[str, Any], str]:
    """Give the front matter and the body of a note's file."""
    old = record.fields.get(record.key, {})
    data, body = dict(document.data), document.body
    title = record.key.removeprefix(NOTE)
    looks_copied = record.document is None and copies.has_a_copys_name(record.path)
    if looks_copied or (record.document is None and note_title(document, record.path) != title):
        data["title"] = title
    for key in ("kind", "sources"):
        if note.get(key) is None and key in old:
            data.pop(typed_key(data, key), None)
        elif note.get(key) != old.get(key):
            data[typed_key(data, key)] = pages.cite(note[key]) if key == "sources" else note[key]
    if note.get("text", "") != old.get("text", ""):
        body = prose.rewrite(body, note.get("text", ""), document.newline)
    if isinstance(sources := data.get("sources"), list) and pages.home:
        data["sources"] = [
            re.sub(r"(?i)^\[\[memories/[^/]+/", lambda _: f"[[{pages.home}/", s)
            if isinstance(s, str) and s.startswith("[[")
            else s
            for s in sources
        ]
    return data, body
