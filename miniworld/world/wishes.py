"""What someone wants done, as data: the condition behind a goal, and the meaning of a request."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum, auto
from typing import Any, NamedTuple

from miniworld.typography import name_key
from miniworld.world.components.item import Item
from miniworld.world.goods import is_kind_of, original_of
from miniworld.world.objects import WorldObject


class WishKind(StrEnum):
    """A remark says which parts of a `Wish` the kind uses. Those in brackets may be missing."""

    HAVE = auto()  # thing, amount, [source]
    BRING = auto()  # thing, amount, person, [source]
    PUT = auto()  # thing, amount, place (a room or a container), [source]
    BE = auto()  # place
    WAIT = auto()  # place: go there, and stay for a while
    FOLLOW = auto()  # person
    USE = auto()  # verb, [thing]
    TELL = auto()  # person, words (the message)
    FIND_OUT = auto()  # words (the question), [thing, if it is where that is], [person to ask]
    WIN = auto()
    CONDITION = auto()  # words: a builder's own, as a rule's `If` would have it


class Named(NamedTuple):
    """A thing, place or person that a wish names. To name it is not to know where it is.

    With no `id` it is only words, which whatever goes by that name will fit.
    """

    name: str
    id: int | None = None

    @classmethod
    def of(cls, obj: WorldObject) -> Named:
        """Name an object. One of several copies stands for them all."""
        return cls(obj.name, (original_of(obj) if obj.has(Item) else obj).id)

    def fits(self, obj: WorldObject) -> bool:
        if self.id is not None:
            return (kind := obj.world.get(self.id)) is not None and is_kind_of(obj, kind)
        wanted = f" {name_key(self.name)} "
        return any(wanted in f" {name_key(name)} " for name in (obj.name, *obj.aliases))


@dataclass(frozen=True)
class Wish:
    """Whoever holds the wish is the one to act: `BRING` with `person` Ann means "I hand it to Ann"."""

    kind: WishKind
    thing: Named | None = None
    amount: int = 1
    place: Named | None = None
    person: Named | None = None
    verb: str = ""
    words: str = ""
    #: Where the thing was said to be: a room, a container or a person. It is hearsay, and no part of the aim.
    source: Named | None = None

    def as_data(self) -> dict[str, Any]:
        """Give it as an input of the journal can hold it."""
        parts = {**asdict(self), "kind": self.kind.value}
        return {key: list(part) if isinstance(part, Named) else part for key, part in parts.items() if part}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Wish:
        parts: dict[str, Any] = {k: Named(*v) if isinstance(v, list) else v for k, v in data.items()}
        return cls(WishKind(parts.pop("kind")), **parts)
