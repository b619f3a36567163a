"""The vocabulary in which actions state their needs and effects, and how to read it off a world."""

from __future__ import annotations

import operator
from collections.abc import Callable
from enum import StrEnum, auto
from functools import cache
from typing import Any, NamedTuple

from miniworld.world.carrying import has_room_for, key_for
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.components.rules import Contestant
from miniworld.world.fields import Field
from miniworld.world.goods import held, is_within, original_of, total
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach, is_dark
from miniworld.world.rights import may_enter
from miniworld.world.world import World


class Aspect(StrEnum):
    """What a fact tells of its subject. A remark in brackets says what the fact's `detail` is."""

    PLACE = auto()  # The id of what directly holds an item; None while it is out of play.
    ROOM = auto()  # The id of the room that it is in, at any depth.
    HAS = auto()  # How many it holds, at any depth [a kind of item].
    STATE = auto()  # [A key of `STATES`, such as `container` or `hidden`.]
    PROPERTY = auto()  # [A key of its `props`.]
    EXIT_LOCKED = auto()  # [An exit of this room.]
    EXIT_HIDDEN = auto()  # [An exit of this room.]

    # These follow from the above, so they are needs and never effects.
    WITHIN = auto()  # [What is around it, at any depth.]
    LIT = auto()  # Whether there is light where it is.
    REACHES = auto()  # [A person in the same room, or an item behind no lid, and carried or lit.]
    HAS_KEY = auto()  # [A kind of item, carried behind no lid.]
    HAS_ROOM_FOR = auto()  # [An item.]
    MAY_ENTER = auto()  # [A room.]

    # No world holds these true.
    USED = auto()  # Someone has used a verb of this object [the verb].
    UNKNOWN = auto()  # A need or an effect that this vocabulary cannot express [the rule's own words].


# An effect that adds to a number. Every other relation compares.
PLUS = "+"
# A need that a value is still what a sum, such as a price, was worked out from.
STAYS = "~"
_ORDERS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_OPPOSITES = {STAYS: "!=", "==": "!=", "!=": "==", ">=": "<", "<": ">=", ">": "<=", "<=": ">"}

_FIELDS: tuple[Field[Any], ...] = (
    Item.container, Item.fixed, Item.hidden, Item.light, Location.dark, Contestant.ending,
)  # fmt: skip
STATES: dict[str, Callable[[WorldObject], Any]] = {
    **{field.key: operator.methodcaller("get", field) for field in _FIELDS},
    "count": lambda obj: Item(obj).count,
}


class Fact(NamedTuple):
    """`Fact(Aspect.HAS, moss, coin, 3, ">=")`: Moss has at least three coins. Objects are given by id."""

    aspect: Aspect
    subject: int
    detail: int | str | None = None
    value: float | str | None = True
    relation: str = "=="

    @property
    def variable(self) -> tuple[Aspect, int, int | str | None]:
        """What it is about, apart from what it says of that."""
        return self[:3]

    def negated(self) -> Fact:
        return self._replace(relation=_OPPOSITES[self.relation])

    def admits(self, actual: Any) -> bool:
        """Compares as rules do: text in any letter case, and 0, false and unset all alike."""
        value: Any = self.value
        if self.relation in _ORDERS:
            return isinstance(actual, int | float) and bool(_ORDERS[self.relation](actual, value))
        if isinstance(actual, str) and isinstance(value, str):
            actual, value = actual.casefold(), value.casefold()
        return (actual == value or not (actual or value)) == (self.relation in ("==", STAYS))


def is_at(thing: WorldObject, place: WorldObject | None) -> Fact:
    return Fact(Aspect.PLACE, thing.id, None, place.id if place else None)


def is_in(obj: WorldObject, room: WorldObject) -> Fact:
    return Fact(Aspect.ROOM, obj.id, None, room.id)


def state(obj: WorldObject, key: str, value: float | str) -> Fact:
    return Fact(Aspect.STATE, obj.id, key, value)


def reaches(actor: WorldObject, obj: WorldObject) -> Fact:
    return Fact(Aspect.REACHES, actor.id, obj.id)


def at_exit(actor: WorldObject, room: WorldObject, name: str, *, locked: bool) -> tuple[Fact, ...]:
    visible = Fact(Aspect.EXIT_HIDDEN, room.id, name, False)
    return is_in(actor, room), visible, Fact(Aspect.EXIT_LOCKED, room.id, name, locked)


def unknown(obj: WorldObject, words: str) -> Fact:
    return Fact(Aspect.UNKNOWN, obj.id, words)


def arrival(thing: WorldObject, place: WorldObject) -> Fact:
    """The effect of moving an item. A stack may merge with another there, so it is only counted."""
    if Item(thing).is_stack:
        return Fact(Aspect.HAS, place.id, original_of(thing).id, Item(thing).count, ">=")
    return is_at(thing, place)


class Truth:
    """Reads facts off a world as it stands. Make a new one once the world has changed."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._reach = cache(lambda actor: set(in_reach(actor)))

    def holds(self, fact: Fact) -> bool:
        return fact.aspect not in (Aspect.USED, Aspect.UNKNOWN) and fact.admits(self.value(fact))

    def value(self, fact: Fact) -> Any:
        """The present value of the fact's variable; None if it concerns an object that is gone."""
        obj, name = self._world.get(fact.subject), str(fact.detail)
        if obj is None:
            return None
        match fact.aspect, self._world.get(fact.detail) if isinstance(fact.detail, int) else None:
            case Aspect.REACHES, other:
                return other in self._reach(obj)
            case Aspect.STATE, _:
                return STATES[name](obj)
            case Aspect.PLACE, _:
                return obj.fields.get("location")
            case Aspect.ROOM, _:
                return room.id if (room := obj.room) else None
            case Aspect.PROPERTY, _:
                return obj.props.get(name, 0)
            case Aspect.EXIT_LOCKED | Aspect.EXIT_HIDDEN, _:
                return Location(obj).exits.get(name, {}).get(fact.aspect.removeprefix("exit_"))
            case Aspect.LIT, _:
                return (room := obj.room) is not None and not is_dark(room)
            case aspect, other if other and aspect in _BETWEEN:
                return _BETWEEN[aspect](obj, other)
        return None


_BETWEEN: dict[Aspect, Callable[[WorldObject, WorldObject], Any]] = {
    Aspect.HAS: lambda holder, kind: total(held(holder, kind)),
    Aspect.WITHIN: is_within,
    Aspect.HAS_KEY: lambda actor, key: key_for(actor, key.id) is not None,
    Aspect.HAS_ROOM_FOR: has_room_for,
    Aspect.MAY_ENTER: may_enter,
}
