"""Finds files that were meant for the world but lie, or are named, so that it never reads them."""

import difflib
from collections import defaultdict
from collections.abc import Iterator

from miniworld.storage.catalog import Catalog
from miniworld.storage.disk.faults import Fault
from miniworld.storage.disk.files import fold, is_markdown
from miniworld.storage.markdown.codec import typed_key
from miniworld.storage.markdown.layout import HOME_OF, MEMORIES, NOTES, TEXT_FOLDERS
from miniworld.typography import name_key
from miniworld.world.reserved import is_slip_for

_FOLDERS = (*HOME_OF.values(), *TEXT_FOLDERS, NOTES, MEMORIES)
_SHORT_FOR = {"chars": "characters", "memory": MEMORIES}
_TEXT_ENDINGS = (".txt", ".markdown", ".mdown", ".rtf", ".md ")


def _owner_like(catalog: Catalog, name: str) -> str | None:
    close = difflib.get_close_matches(name_key(name), catalog.owners, 1, 0.8)
    return catalog.objects[catalog.owners[close[0]]].key if close else None


def _could_mean(name: str, folder: str) -> bool:
    """In a short word, one letter for another makes a different word: `roots` is no slip for `rooms`."""
    is_other_word = len(name) == len(folder) < 7 and sorted(name) != sorted(folder)
    return name == folder or (is_slip_for(name, folder) and not is_other_word)


def _near_folders(catalog: Catalog) -> Iterator[Fault]:
    folder = catalog.folder
    for entry in folder.entries():
        name = name_key(entry.name).strip("_-.0123456789 ")
        close = (each for each in _FOLDERS if _could_mean(name, each))
        meant = _SHORT_FOR.get(name) or next(close, None)
        if (
            not meant
            or not entry.is_dir(follow_symlinks=False)
            or catalog.layout.type_by_path(f"{entry.name}/")
        ):
            continue
        # A folder such as `note/` is the person's own, unless it is laid out by character.
        if meant in (NOTES, MEMORIES) and not any(
            fold(e.name) in catalog.owners for e in folder.entries(entry.name)
        ):
            continue
        if unread := sorted(path for path in folder.walk(entry.name) if path not in catalog.files):
            others = f", nor {len(unread) - 1} more beside it" if unread[1:] else ""
            cause = f"This file is not read{others}: `{entry.name}/` is not a folder of the world."
            yield Fault(unread[0], 1, cause, f"Rename the folder to `{meant}/`.", True)


def _wrong_endings(catalog: Catalog) -> Iterator[Fault]:
    waiting = [catalog.spelt(name) for name in (*HOME_OF.values(), *TEXT_FOLDERS)]
    while waiting:
        inside = waiting.pop()
        for entry in catalog.folder.entries(inside):
            path = f"{inside}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                waiting.append(path)
            elif entry.name.lower().endswith(_TEXT_ENDINGS) or (
                "." not in entry.name and not entry.is_symlink()
            ):
                yield Fault(path, 1, "This file is not read.", "End its name with `.md`.", True)


def _ownerless(catalog: Catalog) -> Iterator[Fault]:
    """A person may have a `notes/` of their own, so only a name close to a character's counts there."""
    for tree in (NOTES, MEMORIES):
        top = catalog.spelt(tree)
        for entry in catalog.folder.entries(top)[:2000]:
            path, is_file = f"{top}/{entry.name}", is_markdown(entry.name)
            if catalog.owner_of(path) is not None or path in catalog.files:
                continue
            owner = _owner_like(catalog, entry.name[:-3] if is_file else entry.name)
            if (owner or tree == MEMORIES) and (is_file or any(catalog.folder.walk(path))):
                remedy = "Name the folder as a character's file is named."
                remedy = f"They belong in `{top}/{owner or 'NAME'}/`." if owner or is_file else remedy
                yield Fault(path, 1, f"These {tree} are nobody's.", remedy, True)


def _empty_mappings(catalog: Catalog) -> Iterator[Fault]:
    root = catalog.root
    for mapped in catalog.layout.folders if root.document else ():
        inside = ""
        for name in mapped.split("/")[:-1]:
            spelt = next((e.name for e in catalog.folder.entries(inside) if fold(e.name) == name), name)
            inside = f"{inside}/{spelt}".lstrip("/")
        if root.document and not catalog.folder.exists(inside):
            line = root.document.line_of(typed_key(root.document.data, "types"))
            yield Fault(
                root.path, line, f"There is no folder `{inside}/`.", "Correct `types`, or make it.", True
            )


def _overridden(catalog: Catalog) -> Iterator[Fault]:
    stating: defaultdict[str, list[str]] = defaultdict(list)
    for record in catalog.texts:
        for key in record.fields:
            stating[key].append(record.path)
    for key, paths in stating.items():
        *losers, winner = sorted(paths)
        name = key.partition(":")[2]
        for path in losers:
            document = catalog.files[path].document
            line = document.line_at(max(0, document.body.lower().find(name))) if document else 1
            yield Fault(path, line, f"`{name}` is also in {winner}, which counts.", "Keep one.", True)


def misfiled_in(catalog: Catalog) -> Iterator[Fault]:
    for find in (_near_folders, _wrong_endings, _ownerless, _empty_mappings, _overridden):
        yield from find(catalog)
