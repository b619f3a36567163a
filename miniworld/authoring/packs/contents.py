"""What of a vault goes into a pack: what its author wrote for the world, and nothing that play left."""

import re
from collections import Counter
from dataclasses import dataclass, field

from miniworld.authoring.packs.format import Pack
from miniworld.authoring.walkthrough import walkthroughs_in
from miniworld.errors import UserError
from miniworld.storage.catalog import Catalog, Record
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import Folder
from miniworld.storage.markdown.document import decode
from miniworld.storage.markdown.layout import MEMORIES, NOTE_FILE, WORLD_FILE
from miniworld.storage.markdown.memories import parse_memories
from miniworld.storage.reading.reader import world_file, world_paths
from miniworld.storage.sharing.copies import original_of_memories
from miniworld.world.components.rules import Contestant
from miniworld.world.components.vector_store import DERIVED

_ABOUT = re.compile(r"(?i)(readme|licen[cs]e|credits)\.md")
_ITEM = re.compile(r"(?m)^- .*\n?(?:(?:\r?\n)*  .*\n?)*")


@dataclass
class Contents:
    pack: Pack
    #: How many memories and dreams of play were left out.
    lived: Counter[str] = field(default_factory=Counter)
    #: The markdown files that are no part of the world.
    others: list[str] = field(default_factory=list)


def _authored_memories(raw: bytes, path: str, lived: Counter[str]) -> bytes:
    """Only the world numbers a memory and gives it a kind; one that is imported or staged has no kind."""

    def kept(item: re.Match[str]) -> str:
        if any(each.id is not None and each.kind for each in parse_memories(item[0], path).memories):
            lived["memory"] += 1
            return ""
        return item[0]

    text = decode(raw)[0]
    rest = _ITEM.sub(kept, text)
    return raw if rest == text else rest.encode() if parse_memories(rest, path).memories else b""


def _is_dreamt(record: Record | None) -> bool:
    if record is None or record.type != NOTE_FILE:
        return False
    return record.fields.get(record.key, {}).get("kind") in DERIVED


def _require_unplayed(catalog: Catalog) -> None:
    if any(catalog.dirty.values()):
        raise UserError(
            "Nothing was packed: the world has changes that are not in its files yet. Type @save in it."
        )
    player = catalog.world.player
    for key in (Contestant.ending.key, Contestant.has_begun.key):
        if player and player.fields.get(key) and (record := catalog.objects.get(player.id)):
            line = record.document.line_of(key) if record.document else 1
            raise UserError(
                f"{record.path}:{line}: Nothing was packed: `{key}` shows that the game was played in its "
                "own files. Delete this line, and put back whatever else play changed."
            )


def _read(folder: Folder, path: str) -> bytes:
    try:
        return folder.read(path, MAX_MEMORY_FILE_BYTES)[0]
    except Unreadable as error:
        raise UserError(f"{error.at(path)} Nothing was packed.") from None


def contents_of(catalog: Catalog) -> Contents:
    _require_unplayed(catalog)
    folder = catalog.folder
    contents = Contents(Pack(catalog.world.root.name or folder.root.name, {}))
    wanted = {*world_paths(catalog), *walkthroughs_in(folder)}
    for path in sorted(folder.walk()):
        is_memories = path.startswith(f"{catalog.spelt(MEMORIES)}/")
        is_stray = is_memories and (catalog.owner_of(path) is None or original_of_memories(folder, path))
        if is_stray or not (path in wanted or _ABOUT.fullmatch(path)):
            contents.others.append(path)
        elif _is_dreamt(catalog.files.get(path)):
            contents.lived["dream"] += 1
        elif not is_memories:
            contents.pack.files[WORLD_FILE if path == world_file(folder) else path] = _read(folder, path)
        elif authored := _authored_memories(_read(folder, path), path, contents.lived):
            contents.pack.files[path] = authored
    return contents
