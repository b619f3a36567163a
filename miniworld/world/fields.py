"""Field declarations. The vault codec, `@set` and `check` all follow from them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from miniworld.typography import name_key

if TYPE_CHECKING:
    from miniworld.world.objects import WorldObject

T = TypeVar("T")

ROOM, CHARACTER, ITEM, WORLD = "room", "character", "item", "world"
PLAYER, BUILDER, WIZARD = ROLES = ("player", "builder", "wizard")


@lru_cache(maxsize=1024)
def key_spelling(typed: str) -> str:
    """Spell a key as Miniworld does: `Think Interval` is `think_interval`."""
    return name_key(typed).replace("-", "_").replace(" ", "_")


class Kind(Enum):
    """How a field's plain-data value is read from, and written to, a file."""

    TEXT = auto()  # str
    NAMES = auto()  # list[str]
    COMPONENTS = auto()  # list[str], each the name of an optional component
    CHOICE = auto()  # str, one of `choices`
    FLAG = auto()  # bool
    NUMBER = auto()  # int | float
    SECONDS = auto()  # int | float above zero, also typed as `8s` or `2m`
    LINK = auto()  # an object id
    LINKS = auto()  # list of object ids
    EXITS = auto()  # {name: {"to": id, ...}}, with the keys of `EXIT_KEYS`
    MAP = auto()  # {name: plain data}, merged and saved key by key
    DATA = auto()  # any plain data; links inside it stay text
    PROSE = auto()  # the body before the first `##`
    SECTION = auto()  # the text under `## heading`
    SOURCE = auto()  # the markdown under `## heading`, exactly as typed
    SECTIONS = auto()  # {heading: text} for the sections that no field claims; never written


@dataclass(eq=False)
class Field(Generic[T]):
    """One stored value of a component. Values are replaced through a transaction, never mutated."""

    kind: Kind
    default: T
    help: str
    choices: tuple[str, ...] = ()
    heading: str = ""
    links_to: tuple[str, ...] = (ROOM, CHARACTER, ITEM)
    # The least role that may `@set` it on an object of their own; None keeps it out of `@set`.
    set_by: str | None = BUILDER
    inherited: bool = False
    key: str = ""
    # The least and the most that make sense for a number.
    bounds: tuple[float, float] = (-math.inf, math.inf)
    # Gives the cause and the remedy for a value that is of the right kind and still makes no sense.
    mistake: Callable[[Any], tuple[str, str] | None] | None = None

    def range_missed_by(self, number: float) -> str:
        """Word the range, or give nothing if the number is within it."""
        least, most = self.bounds
        return (
            "" if least <= number <= most else f"from {least} " + ("up" if most == math.inf else f"to {most}")
        )

    def __set_name__(self, owner: type[Component], name: str) -> None:
        self.key = self.key or name

    @overload
    def __get__(self, component: None, owner: type[Component]) -> Self: ...
    @overload
    def __get__(self, component: Component, owner: type[Component]) -> T: ...
    def __get__(self, component: Component | None, owner: type[Component]) -> Self | T:
        if component is None:
            return self
        # This is read dozens of times in a command, and most objects have no prototype to ask.
        fields = component.obj.fields
        return component.obj.get(self) if "prototype" in fields else fields.get(self.key, self.default)


class Component:
    """A capability: some fields of an object and the plain methods that read them.

    `Thinker.of(obj)` is the component, or None if the object lacks it. Where the object is known to have
    it, `Thinker(eliza).think_interval` reads a value. `Thinker.think_interval` is the declaration.
    """

    # The types of object that have it without asking.
    types: ClassVar[tuple[str, ...]] = ()
    # Whether other objects can list it under `components:`. One that no type has always can be.
    optional: ClassVar[bool] = False
    # The components that it cannot work without, which come with it.
    brings: ClassVar[tuple[type[Component], ...]] = ()

    def __init__(self, obj: WorldObject) -> None:
        self.obj = obj

    @classmethod
    def of(cls, obj: WorldObject | None) -> Self | None:
        return cls(obj) if obj is not None and cls in obj.components else None

    @classmethod
    def declared(cls) -> list[Field[Any]]:
        return [value for value in vars(cls).values() if isinstance(value, Field)]
