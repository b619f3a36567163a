"""Works out a sum, such as a price, from how things are thought to stand, and notes what it rests on."""

from collections.abc import Callable
from typing import Any, NoReturn, Self

from miniworld.rules.book import book_of
from miniworld.rules.foresight.course import Course
from miniworld.rules.reading.spelling import spelling
from miniworld.rules.values.lists import Ref
from miniworld.rules.values.scope import FACTS, Scope, properties, read_property
from miniworld.world.facts import STATES, STAYS, Aspect, Fact
from miniworld.world.fields import CHARACTER, ROOM
from miniworld.world.objects import WorldObject

WHEREABOUTS = {"location": Aspect.PLACE, "room": Aspect.ROOM}
#: Gives the value that a fact's variable is taken to have before the action.
Believer = Callable[[Fact], Any]


class Inexpressible(Exception):
    """The vocabulary has no way to say it, as with dice or the hour."""


def _inexpressible(*_: Any) -> NoReturn:
    raise Inexpressible


def is_settled(obj: WorldObject, name: str) -> bool:
    """Tell whether no rule sets this property, which makes it part of how the thing works."""
    is_own = name not in FACTS or spelling(props := properties(obj), name) in props
    return is_own and name not in book_of(obj.world).names_set and not name.startswith("[[")


def variable(obj: WorldObject, name: str) -> Fact:
    props = properties(obj)
    key = spelling(props, name)
    if key in props or name not in FACTS:
        if isinstance(props.get(key, 0), int | float | str):
            return Fact(Aspect.PROPERTY, obj.id, key)
    elif name in STATES:
        return Fact(Aspect.STATE, obj.id, name)
    elif name in WHEREABOUTS and obj.type != ROOM:
        # Where a character is has one variable, whichever way a rule asks.
        return Fact(Aspect.ROOM if obj.type == CHARACTER else WHEREABOUTS[name], obj.id)
    raise Inexpressible


class Estimate(Scope):
    """What it reads is added to `assumed`. If `roughly`, dice fall in the middle and luck is with it."""

    def __init__(self, real: Scope, believed: Believer) -> None:
        super().__init__(real.world, real.random, real.it, real.names)
        self._real, self.believed = real, believed

    def at(self, course: Course, here: Callable[[], WorldObject], *, roughly: bool) -> Self:
        """Start afresh at this point of a rule. One serves a whole rule, since it is slow to set up."""
        self.names, self._course, self._here, self._roughly = self._real.names, course, here, roughly
        self.assumed: list[Fact] = []
        return self

    def _pinned(self, fact: Fact) -> Any:
        value = self._course.value_of(fact, self.believed)
        # A number may drift and leave a plan sound. A thing that is elsewhere is another matter.
        self.assumed.append(fact._replace(value=value, relation="==" if fact.detail is None else STAYS))
        return value

    def _name(self, name: str) -> Any:
        if name in self._course.vague and not self._roughly:
            raise Inexpressible
        if name == "here":
            return Ref(self._here().id)
        if name in ("hour", "words", "made") or (name == "roll" and not self._roughly):
            raise Inexpressible
        return super()._name(name)

    def read(self, obj: WorldObject, name: str) -> Any:
        if name == "name" or is_settled(obj, name):
            return read_property(obj, name)
        if name == "room" and obj.type == ROOM:
            return Ref(obj.id)
        fact = variable(obj, name)
        value = self._pinned(fact)
        return (value and Ref(value)) if fact.detail is None else value or 0

    def count(self, holder: WorldObject, kind: WorldObject) -> int:
        return int(self._pinned(Fact(Aspect.HAS, holder.id, kind.id)) or 0)

    def observations(self) -> dict[str, Callable[..., Any]]:
        return dict.fromkeys(super().observations(), _inexpressible)

    def _is_in(self, part: Any, whole: Any) -> bool:
        return _inexpressible() if isinstance(whole, Ref) else super()._is_in(part, whole)

    def chance(self, percent: Any) -> bool:
        return self._roughly or _inexpressible()

    def dice(self, dice: int, sides: int) -> int:
        return dice * (sides + 1) // 2 if self._roughly else _inexpressible()
