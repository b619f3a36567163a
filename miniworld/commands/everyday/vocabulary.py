"""The ways to type each verb, as text/ lists them under `<family>.<name>.typed`."""

from functools import lru_cache
from typing import NamedTuple

from miniworld.typography import name_key
from miniworld.world.world import World

VERB, SOCIAL, META = "verb", "emote", "meta"


class Entry(NamedTuple):
    family: str
    name: str
    #: Its name and its synonyms, some of several words.
    typed: tuple[str, ...]


class Vocabulary:
    def __init__(self, rows: tuple[tuple[str, str, str], ...]) -> None:
        self.entries = {
            name: Entry(family, name, (name, *filter(None, map(name_key, typed.split(",")))))
            for family, name, typed in rows
        }
        self.by_wording = {typed: entry for entry in self.entries.values() for typed in entry.typed}

    def read(self, line: str) -> tuple[Entry, str] | None:
        """Find the line's verb and the rest. The particle of `pick up` may stand after the thing."""
        words = line.split()
        folded = [name_key(word) for word in words[:3]]
        parted = self.by_wording.get(f"{folded[0]} {name_key(words[-1])}") if len(words) > 2 else None
        for count in range(len(folded), 0, -1):
            if count == 1 and parted:
                return parted, " ".join(words[1:-1])
            if entry := self.by_wording.get(" ".join(folded[:count])):
                return entry, " ".join(words[count:])
        return None


def names_in(world: World) -> dict[str, str]:
    """Each verb's name and family. A vault may reword them, and cannot add to them."""
    if VERB not in world.caches:
        keys = (key.removeprefix("text:").split(".") for key in world.default_texts if key.endswith(".typed"))
        world.caches[VERB] = {name: family for family, name, _ in keys}
    names: dict[str, str] = world.caches[VERB]
    return names


_vocabulary = lru_cache(maxsize=8)(Vocabulary)


def vocabulary_of(world: World) -> Vocabulary:
    names = names_in(world).items()
    return _vocabulary(
        tuple((family, name, world.text(f"text:{family}.{name}.typed")) for name, family in names)
    )
