"""The plain data that passes between the world and the index's worker."""

from typing import NamedTuple

from miniworld.world.components.vector_store import Passage
from miniworld.world.events import Memory


class Holdings(NamedTuple):
    """Where to find everything that one character can recall."""

    owner: int
    # The path of their memory files, within the vault.
    folder: str | None
    unsaved: tuple[Memory, ...] = ()
    passages: tuple[Passage, ...] = ()
    # If it is given, memories with this id or a later one are left out.
    before: int | None = None


class Space(NamedTuple):
    """Vectors can be compared only within one of these."""

    model: str
    dimensions: int


class Question(NamedTuple):
    text: str
    now: float
    # The world's characters, by id. Those whom the text cannot be naming may be left out.
    names: dict[int, str]
    limit: int = 10
    # Texts that the asker has in front of them already.
    known: frozenset[str] = frozenset()
    # Whether to leave out loose associations, as for a prompt that nobody asked to fill.
    strict: bool = False


class Hit(NamedTuple):
    entry: Memory | Passage
    score: float = 0.0

    @property
    def text(self) -> str:
        return self.entry.shown if isinstance(self.entry, Passage) else self.entry.text


class Stock(NamedTuple):
    """One character's files, checked against the index."""

    files: int = 0
    memories: int = 0
    # Distinct texts among memories and notes, and how many of them have no vector yet.
    texts: int = 0
    backlog: int = 0
    # The next of those to embed, newest first.
    batch: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()
    # The RAM that the worker holds for all characters.
    cache_bytes: int = 0
