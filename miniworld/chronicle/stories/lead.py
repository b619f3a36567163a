"""A story that has been found, and is put into words only if it ranks high enough."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from miniworld.chronicle.log.records import Record
from miniworld.chronicle.shapes import Rumour, Sentence
from miniworld.chronicle.teller import Teller

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


@dataclass
class Lead:
    kind: str
    #: About 2 for an everyday matter, and 10 for the talk of the day.
    worth: float
    #: What it is about, in order. A story whose records have mostly been told already is left out.
    records: Sequence[Record]
    #: Gives the title, and then the sentences.
    tell: Callable[[Teller], Iterable[Sentence]]
    draw: Callable[[], Rumour] | None = None


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def distinct(items: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """Keep the first of each kind."""
    return [group[0] for group in grouped(items, key).values()]
