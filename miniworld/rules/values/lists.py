"""Reads a property as a list of goods, such as `2 [[Flour]], 1d4 [[Egg]], 25% [[Ruby]]`."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from miniworld.rules.book import find_link, follow_link
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.expressions import LINK, MAX_TEXT
from miniworld.typography import plain_marks
from miniworld.world.link_forms import MARKDOWN_LINK, is_link
from miniworld.world.world import World

DICE = re.compile(r"(?ai)(\d{0,3})d(\d{1,7})(?: *([-+] *\d{1,9}))?")
_LINKS = rf"{LINK}|{MARKDOWN_LINK.pattern}"
_ENTRY = re.compile(rf"(?:{_LINKS}|(?!\sand\s)[^,;，、])+")
_AMOUNT = r"\d{0,3}d\d{1,7}(?: *[-+] *\d{1,9})?|\d{1,3} ?%|\d{1,9}"
_COUNTED = re.compile(rf"(?sai)(?P<amount>{_AMOUNT})(?: ?[x×])?(?:\s+|(?=\[))(?P<what>.+)")
MAX_ENTRIES = 200
_TOO_LONG = f"A list may have {MAX_ENTRIES} entries."


@dataclass(frozen=True, slots=True)
class Ref:
    """A thing, as expressions hold it."""

    id: int


class Lot(NamedTuple):
    """A thing or a word, and how many: a number, or a text to roll."""

    thing: Any
    amount: int | float | str = 1


def _meant(world: World, words: str) -> Any:
    if is_link(words):
        return Ref(follow_link(world, words).id)
    found = None if words.isdecimal() else find_link(world, words)
    return Ref(found.id) if found else words


def _lot(world: World, entry: str) -> Lot:
    counted = _COUNTED.fullmatch(plain_marks(entry))
    if not counted or find_link(world, entry):
        return Lot(_meant(world, entry))
    amount = counted["amount"]
    return Lot(_meant(world, counted["what"]), int(amount) if amount.isdecimal() else amount)


def entries_of(text: str) -> list[str]:
    found = (entry[0].strip() for entry in _ENTRY.finditer(text[:MAX_TEXT]))
    return [entry.removeprefix("and ").strip() for entry in found if entry]


def lots_of(world: World, value: Any) -> list[Lot]:
    """Read a text, a list, a mapping to amounts or one thing. Whatever is false is an empty list."""
    if isinstance(value, Lot):
        return [value]
    if isinstance(value, list) and all(isinstance(each, Ref) for each in value):
        return [*map(Lot, value)]  # The world made this list, so it may be as long as it likes.
    if isinstance(value, list | dict) and len(value) > MAX_ENTRIES:
        raise RuleError(_TOO_LONG)
    if isinstance(value, dict):
        lots = [Lot(_meant(world, str(key)), amount) for key, amount in value.items()]
    elif isinstance(value, list):
        lots = [lot for each in value for lot in lots_of(world, each)]
    elif isinstance(value, str):
        lots = [_lot(world, entry) for entry in entries_of(value)]
    else:
        lots = [Lot(value)] if value else []
    if len(lots) > MAX_ENTRIES:
        raise RuleError(_TOO_LONG)
    return lots
