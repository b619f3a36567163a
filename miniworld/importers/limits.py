"""The most that one import takes. Past any of these it is refused before anything is written."""

from collections.abc import Iterator
from typing import Any

from miniworld.storage.disk.faults import MAX_FILE_BYTES, MAX_LINE_LENGTH, MAX_YAML_DEPTH, PastLimit

MB = 1_000_000
# A JSON or PNG file, a card once it is unpacked, and all the text of one import.
MAX_SOURCE_BYTES = 64 * MB
MAX_OBJECTS = 20_000
MAX_LORE_ENTRIES = 20_000
# Keys, aliases, tags or exits of one thing.
MAX_LISTED = 10_000
MAX_JSON_VALUES = 1_000_000
MAX_DEPTH = MAX_YAML_DEPTH

MAX_PNG_CHUNKS = 100_000
MAX_PNG_TEXTS = 256

# An archive may be large, because only its card is unpacked.
MAX_ZIP_BYTES = 1000 * MB
MAX_ZIP_MEMBERS = 20_000
MAX_ZIP_INDEX_BYTES = 3 * MB
MAX_ZIP_RATIO = 100

MAX_INI_BYTES = 8 * MB
MAX_INI_LINES = 200_000

MAX_TREE_ENTRIES = 100_000
MAX_TREE_DEPTH = 64


def at_most(limit: int, count: int, what: str, remedy: str = "Import a part of it.") -> None:
    """Refuse a count that is past its limit. `what` has `{}` where the limit belongs."""
    if count > limit:
        raise PastLimit(what.replace("{}", f"{limit:,}"), remedy)


def no_larger(limit: int, size: int, what: str, remedy: str = "Import a part of it.") -> None:
    if size > limit:
        raise PastLimit(f"{what} is larger than {limit // MB:,} MB, the most that is taken.", remedy)


def no_long_line(text: str, what: str) -> None:
    if len(text) > MAX_LINE_LENGTH:
        longest = max(map(len, text.split("\n")))
        at_most(MAX_LINE_LENGTH, longest, f"{what} has a line longer than {{}} characters.", "Break it.")


def fits_a_file(size: int, what: str) -> None:
    no_larger(MAX_FILE_BYTES, size, what, "No file of a vault may be larger, so shorten it.")


def too_deep() -> PastLimit:
    return PastLimit(f"it is nested more than {MAX_DEPTH} deep.", "Flatten it.")


def levels(data: object) -> Iterator[list[Any]]:
    """Yield the values at each depth in turn, and refuse nesting that would overflow the stack later."""
    level = [data]
    for _ in range(MAX_DEPTH + 1):
        yield level
        holders = [value for value in level if isinstance(value, dict | list)]
        level = [inner for each in holders for inner in (each.values() if isinstance(each, dict) else each)]
        if not level:
            return
    raise too_deep()
