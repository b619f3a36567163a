"""Knows the second copy that a sync tool leaves when two devices have changed one file."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from miniworld.bundled import bundled
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Fault, Unreadable
from miniworld.storage.disk.files import Folder, is_markdown, stem_of
from miniworld.storage.markdown.codec import lookup
from miniworld.storage.markdown.document import Document, decode

COPY = "A sync tool's copy"
# Names that only Obsidian Sync, Dropbox, Nextcloud, Syncthing, Google Drive and their like give.
_CERTAIN = re.compile(
    r"(.+?)(?:\.sync-conflict-\d{8}-\d{6}.*|_conflict-\d{8}-\d{6}.*|_conf\(\d+\)| ?\[conflict(?: \d+)?\]"
    r"| \(.*(?:conflicted copy|(?:case|selective sync|unicode encoding|whitespace) conflict"
    r"|in konflikt stehende kopie|copie en conflit|copia en conflicto|copia in conflitto|c[oó]pia em conflito"
    r"|競合コピー|冲突副本|(?:conflict|konflikt)\w* .*\d{4}-?\d\d-?\d\d).*\)(?: \(?\d+\)?)?)",
    re.IGNORECASE,
)
# What iCloud, Google Drive and OneDrive add. People name files so too, and the content must decide.
_NUMBERED = re.compile(r"(.+?)(?: \d{1,2}| ?\(\d{1,2}\)|(?: -)? [Cc]opy(?: \(?\d+\)?)?)|Copy of (.+)")
_BEFORE_A_DEVICE = re.compile(r"-(?=[^\W\d])")
_ALIKE, _WORDS_COMPARED = 0.75, 2000


def certain_original(path: str) -> str | None:
    """Give the path that this file, or a folder above it, is a copy of by its name alone."""
    *folders, name = path.removesuffix(path[-3:] * is_markdown(path)).split("/")
    parts = [marked[1] if (marked := _CERTAIN.fullmatch(part)) else part for part in (*folders, name)]
    return None if parts == [*folders, name] else "/".join(parts) + path[-3:] * is_markdown(path)


def has_a_copys_name(path: str) -> bool:
    return bool(certain_original(path) or _possible_names(path))


def possible_originals(folder: Folder, path: str) -> Iterator[str]:
    """Give the files beside this one whose names it would have as their copy."""
    return filter(folder.exists, _possible_names(path))


def _possible_names(path: str) -> list[str]:
    stem, place = stem_of(path), path[: path.rfind("/") + 1]
    stems = [numbered[1] or numbered[2]] if (numbered := _NUMBERED.fullmatch(stem)) else []
    stems += [stem[: dash.start()] for dash in _BEFORE_A_DEVICE.finditer(stem)]
    return [place + each + path[-3:] for each in stems if each]


def text_of(folder: Folder, path: str) -> str:
    try:
        return decode(folder.content(path, MAX_MEMORY_FILE_BYTES) or b"")[0]
    except Unreadable:
        return ""


def are_alike(one: str, other: str) -> bool:
    """Tell whether two texts are versions of one: most of the shorter stands in the longer, in order."""
    words = [re.findall(r"[\u2e80-\ud7ff]|\w+", text)[:_WORDS_COMPARED] for text in (one, other)]
    shared = sum(
        block.size
        for block in SequenceMatcher(None, words[0], words[1], autojunk=False).get_matching_blocks()
    )
    return shared > 0 and shared >= _ALIKE * min(map(len, words))


def original_of_text(folder: Folder, path: str) -> str | None:
    """Give the original of a note, lore or wording that is a copy. One with a `title` of its own is not."""
    if path.lower().startswith("prompts/") and (bundled("prompts") / f"{stem_of(path).lower()}.md").exists():
        return None  # `turn-free.md` is a prompt of its own, however like `turn.md` it reads.
    if certain := certain_original(path):
        title = lookup(_document(folder, path).data, "title")
        return None if title and title != lookup(_document(folder, certain).data, "title") else certain
    for original in possible_originals(folder, path):
        documents = _document(folder, path), _document(folder, original)
        title, its_title = (lookup(document.data, "title") for document in documents)
        if title == its_title if title else are_alike(*(document.body for document in documents)):
            return original
    return None


def _document(folder: Folder, path: str) -> Document:
    return Document.salvage(text_of(folder, path).encode())


def original_of_memories(folder: Folder, path: str) -> str | None:
    """Give the original of a file of memories that is a copy: one that repeats a line or a number of it."""
    if certain := certain_original(path.rpartition("/")[2]):
        return path[: path.rfind("/") + 1] + certain
    for original in possible_originals(folder, path):
        one, other = (_memory_marks(text_of(folder, each)) for each in (path, original))
        if one & other:
            return original
    return None


def _memory_marks(text: str) -> set[str]:
    items = re.findall(r"(?m)^[-*+] +(\S.*?)\s*$", text)
    return {number[0] if (number := re.search(r"\^m\d+$", item)) else item for item in items}


def original_of_world_file(folder: Folder, path: str, world_file: str) -> str | None:
    is_named_so = certain_original(path) == world_file or world_file in possible_originals(folder, path)
    return world_file if is_named_so and re.search(r"(?im)^format:", text_of(folder, path)) else None


def fault_of(path: str, original: str, way_in: str = "") -> Fault:
    remedy = "Move what you want from it into the original, and delete it."
    remedy += f" If you made it on purpose, {way_in}." if way_in else ""
    return Fault(path, 1, f"{COPY} of {original}, it seems, so it is left alone.", remedy)
