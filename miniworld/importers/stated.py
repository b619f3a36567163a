"""Reads a source's mappings so that whatever no reader asks for, or cannot use, ends up in the report."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from miniworld.importers.draft import Draft, Part
from miniworld.importers.limits import MAX_LISTED, at_most
from miniworld.world.values import read_flag, read_number, split_commas

T = TypeVar("T")
_LARGEST_NUMBER = 10**15
_SEPARATORS = str.maketrans("", "", "_- ")


@lru_cache(maxsize=4096)
def _folded(key: str) -> str:
    """`case_sensitive`, `caseSensitive` and `Case sensitive` are one key."""
    return key.lower().translate(_SEPARATORS)


def says_nothing(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(says_nothing, value.values() if isinstance(value, dict) else value))
    return value is None or value == "" or (isinstance(value, str) and value.isspace())


def as_text(value: object) -> str:
    """Text out of whatever a format's writers put where text belongs."""
    if isinstance(value, dict):
        return "\n\n".join(filter(None, map(as_text, value.values())))
    if isinstance(value, list):
        return "\n".join(filter(None, map(as_text, value)))
    return "" if value is None else str(value).strip()


def as_number(value: Any) -> float | None:
    if isinstance(value, int | float) and not abs(value) < _LARGEST_NUMBER:
        return None
    return read_number(value) if isinstance(value, int | float | str) else None


def as_flag(value: object) -> bool | None:
    number = as_number(value)
    return read_flag(value) if number is None else number != 0


def as_mapping(value: object) -> dict[str, Any] | None:
    return value if isinstance(value, dict) else None


class Stated:
    """One mapping. Each method takes a key's spellings, the preferred first, and marks what it used."""

    def __init__(self, draft: Draft, kind: str, title: str, values: Mapping[str, Any]) -> None:
        self.draft, self.part = draft, Part(kind, title, {})
        self._values: dict[str, list[tuple[str, Any]]] = {}
        self._add(values, "", "")
        draft.parts.append(self.part)

    def _add(self, values: Mapping[str, Any], shown_prefix: str, prefix: str) -> None:
        for key, value in values.items():
            if not says_nothing(value):
                self.part.unread[shown_prefix + key] = value
                self._values.setdefault(_folded(prefix + key), []).append((shown_prefix + key, value))

    def _found(self, spellings: tuple[str, ...]) -> list[tuple[str, Any]]:
        return [pair for key in spellings for pair in self._values.get(_folded(key), ())]

    def unfold(self, key: str, *, merged: bool = False) -> None:
        """Make the keys of an inner mapping readable as `key.inner`, or if `merged` as this one's own."""
        for typed, value in self._found((key,)):
            if isinstance(value, dict):
                self.part.unread.pop(typed, None)
                outer, self._values = self._values, {}
                self._add(value, f"{typed}.", "" if merged else f"{key}.")
                for folded, pairs in outer.items():
                    self._values.setdefault(folded, []).extend(pairs)

    def take(self, convert: Callable[[Any], T | None], *spellings: str) -> T | None:
        """Give the first value that converts. One that does not, or that disagrees with it, stays unread."""
        chosen = None
        for typed, value in self._found(spellings):
            converted = convert(value)
            chosen = converted if chosen is None else chosen
            if converted is not None and converted == chosen:
                self.part.unread.pop(typed, None)
        return chosen

    def every(self, *spellings: str) -> list[Any]:
        """Give each list or mapping under these keys. The caller answers for what is inside."""
        found = [pair for pair in self._found(spellings) if isinstance(pair[1], dict | list)]
        for typed, _ in found:
            self.part.unread.pop(typed, None)
        return [value for _, value in found]

    def pass_over(self, *spellings: str) -> None:
        """Mark keys that are their writer's bookkeeping, and say nothing about the world."""
        for typed, _ in self._found(spellings):
            self.part.unread.pop(typed, None)

    def pass_over_defaults(self, defaults: Mapping[str, object]) -> None:
        """Mark settings that stand where their writer puts them unasked."""
        for key, usual in defaults.items():
            for typed, value in self._values.get(_folded(key), ()):
                if value == usual:
                    self.part.unread.pop(typed, None)

    def about(self, key: str) -> str:
        return f"`{key}` of {self.part.title}"

    def text(self, *spellings: str) -> str:
        found = self._found(spellings)
        if not found:
            return ""
        typed, value = found[0]
        if isinstance(value, dict):
            self.draft.change(self.about(typed), f"its parts ({', '.join(value)}) were joined as one text")
        return self.draft.text(self.take(as_text, *spellings) or "", self.about(typed)).strip()

    def name(self, *spellings: str) -> str:
        return self.draft.name(self.text(*spellings))

    def texts(self, *spellings: str) -> list[str]:
        """Give a list's items, or the parts of a text between its commas."""

        def items(value: object) -> list[str]:
            listed = value if isinstance(value, list) else split_commas(as_text(value), MAX_LISTED)
            at_most(MAX_LISTED, len(listed), f"{self.about(spellings[0])} lists more than {{}}.")
            return [as_text(item) for item in listed]

        admitted = (
            self.draft.text(item, self.about(spellings[0])) for item in self.take(items, *spellings) or ()
        )
        return [text.strip() for text in admitted if text.strip()]

    def names(self, *spellings: str) -> list[str]:
        return list(dict.fromkeys(map(self.draft.name, self.texts(*spellings))))

    def flag(self, *spellings: str) -> bool | None:
        return self.take(as_flag, *spellings)

    def number(self, *spellings: str) -> float | None:
        return self.take(as_number, *spellings)
