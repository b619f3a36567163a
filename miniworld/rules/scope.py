"""Works out expressions. simpleeval sees numbers, text and ids, and never an object of the world."""

import ast
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from simpleeval import InvalidExpression, SimpleEval

from miniworld.rules.book import follow_link
from miniworld.rules.errors import RuleError
from miniworld.rules.expressions import MAX_TEXT, PREFIX, Expression, Template
from miniworld.typography import name_key
from miniworld.world.clock import to_datetime
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.components.rules import Contestant
from miniworld.world.goods import held, is_kind_of, is_within, total
from miniworld.world.objects import WorldObject
from miniworld.world.regard import regard
from miniworld.world.secrets import has_shown
from miniworld.world.text import listing
from miniworld.world.values import read_number
from miniworld.world.world import World

MAX_NUMBER = 10**15
MAX_DICE = 100
# What stands for something in a rule, rather than for a property.
SUBJECTS = ("it", "actor", "thing", "here", "world", "words", "amount", "roll", "made", "hour")

_NUMERIC: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs, "round": round}


@dataclass(frozen=True, slots=True)
class Ref:
    id: int


@dataclass(frozen=True, slots=True)
class _Some:
    """The right side of `has`. An amount of None asks for none at all."""

    amount: Any
    kind: Ref


class TypedNumber(str):
    """Words that are a number. They show as they were typed, and add up as that number."""

    @property
    def kept(self) -> Any:
        """What a property holds of it. `007` stays text, since as a number it would lose its zeros."""
        return str(self) if re.match(r"0\d", self) else read_number(self)


def as_typed(words: str) -> str:
    number = read_number(words)
    return words if number is None or abs(number) > MAX_NUMBER else TypedNumber(words)


def ref(obj: WorldObject | None) -> Ref | None:
    return Ref(obj.id) if obj else None


# All that a rule can read of an object besides its props. No private text is among it.
FACTS: dict[str, Callable[[WorldObject], Any]] = {
    "name": lambda obj: obj.name,
    "location": lambda obj: ref(obj.location),
    "room": lambda obj: ref(obj.room),
    "count": lambda obj: Item(obj).count,
    "container": lambda obj: Item(obj).container,
    "fixed": lambda obj: Item(obj).fixed,
    "hidden": lambda obj: Item(obj).hidden,
    "light": lambda obj: Item(obj).light,
    "dark": lambda obj: Location(obj).dark,
    "ending": lambda obj: Contestant(obj).ending,
    "score": lambda obj: Contestant(obj).score,
}


def folded(key: str) -> str:
    return re.sub(r"[ -]", "_", name_key(key))


def spelling(props: dict[str, Any], name: str) -> str:
    """How a file spells a property: `lamp_oil` also finds `Lamp oil`."""
    return name if name in props else next((key for key in props if folded(key) == name), name)


def read_property(obj: WorldObject, name: str) -> Any:
    """One that was never set is 0, which also counts as false."""
    props = obj.props
    key = spelling(props, name)
    return props[key] if key in props else FACTS[name](obj) if name in FACTS else 0


def contains_words(text: str, wanted: str) -> bool:
    """Whole words, in any case and typography. Scripts without spaces have no word edges to respect."""
    edge = r"[0-9a-zà-ɏͰ-ӿ]"
    return re.search(rf"(?<!{edge}){re.escape(name_key(wanted))}(?!{edge})", name_key(text)) is not None


def bounded(value: Any) -> Any:
    if isinstance(value, str) and len(value) > MAX_TEXT:
        raise RuleError(f"That text would have more than {MAX_TEXT:,} characters.")
    if isinstance(value, int | float) and not (abs(value) <= MAX_NUMBER and math.isfinite(value)):
        raise RuleError("That number would have more than 15 digits.")
    if isinstance(value, float):
        # 0.1 + 0.2 is 0.3 to a builder, and 6 / 2 is 3.
        value = round(value, 9)
        return int(value) if value.is_integer() else value
    return value


def _unquoted(value: Any) -> Any:
    """Some editors save a number in quotes."""
    number = read_number(value) if isinstance(value, str) else None
    return value if number is None else number


class Scope:
    """What the names in one firing of a rule stand for."""

    def __init__(
        self, world: World, random: Callable[[], Random], it: WorldObject, names: dict[str, Any]
    ) -> None:
        self.world, self.it, self.names = world, it, names
        self.random = random
        self._links: tuple[str, ...] = ()
        self._evaluator: Any = None

    def _build_evaluator(self) -> Any:
        arithmetic: dict[Any, Callable[..., Any]] = {
            ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
            ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
            ast.USub: operator.neg, ast.UAdd: operator.pos,
            ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
        }  # fmt: skip
        operators: dict[Any, Callable[..., Any]] = {
            **{node: self._numeric(function) for node, function in arithmetic.items()},
            ast.Add: self.add,
            ast.Not: operator.not_,
            ast.MatMult: self._has,
            ast.Eq: self.same,
            ast.NotEq: lambda one, other: not self.same(one, other),
            ast.In: self._is_in,
            ast.NotIn: lambda one, other: not self._is_in(one, other),
        }
        functions = {
            **{name: self._numeric(function) for name, function in _NUMERIC.items()},
            "link": lambda index: ref(follow_link(self.world, self._links[index])),
            "some": _Some,
            "dice": self._dice,
            "count": lambda kind, holder: total(held(self.object(holder), self.object(kind))),
            "regard": lambda who, whom: regard(self.object(who), self.object(whom)),
            "shown": lambda who, whom, thing: has_shown(*map(self.object, (who, whom, thing))),
            "chance": lambda percent: self.random().random() * 100 < self.number(percent),
        }
        evaluator = SimpleEval(operators, functions, {})
        evaluator.nodes[ast.Name] = lambda node: self._name(node.id.removeprefix(PREFIX))
        evaluator.nodes[ast.Attribute] = lambda node: self._property(
            evaluator.eval("", node.value), node.attr.removeprefix(PREFIX)
        )
        return evaluator

    def value(self, expression: Expression) -> Any:
        self._evaluator = self._evaluator or self._build_evaluator()
        self._links = expression.links
        try:
            return self._evaluator.eval(expression.source, expression.tree)
        except ZeroDivisionError:
            raise RuleError(f"`{expression.source}` divides by zero.") from None
        except InvalidExpression as error:
            raise RuleError(f"`{expression.source}` cannot be worked out: {error}") from None

    def fill(self, template: Template) -> str:
        text = ""
        for part in template:
            text = bounded(text + (part if isinstance(part, str) else self.shown(self.value(part))))
        return text

    def shown(self, value: Any) -> str:
        if isinstance(value, Ref):
            return obj.name if (obj := self.world.get(value.id)) else "nothing"
        if isinstance(value, list | dict):
            return listing(map(self.shown, value))
        return (
            "nothing"
            if value is None
            else ("yes" if value else "no")
            if isinstance(value, bool)
            else str(value)
        )

    def number(self, value: Any) -> int | float:
        value = _unquoted(value)
        if not isinstance(value, int | float):
            raise RuleError(f'"{self.shown(value)[:40]}" is not a number.')
        number: int | float = bounded(value)
        return number

    def object(self, value: Any) -> WorldObject:
        obj = self.world.get(value.id) if isinstance(value, Ref) else None
        if obj is None:
            gone = isinstance(value, Ref)
            raise RuleError(
                "That has been removed." if gone else f'"{self.shown(value)[:40]}" is not a thing.'
            )
        return obj

    def linked(self, value: Any) -> Any:
        is_link = isinstance(value, str) and value.startswith("[[") and value.endswith("]]")
        return ref(follow_link(self.world, value)) if is_link else value

    def _name(self, name: str) -> Any:
        if name in self.names:
            return self.names[name]
        if name == "hour":
            return to_datetime(self.world.clock).hour
        if name in SUBJECTS:
            raise RuleError(f"This rule has no `{name}`.")
        return self.linked(read_property(self.it, name))

    def _property(self, owner: Any, name: str) -> Any:
        return self.linked(read_property(self.object(owner), name))

    def _numeric(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *values: bounded(function(*map(self.number, values)))

    def add(self, one: Any, other: Any) -> Any:
        if any(isinstance(side, str) and not isinstance(side, TypedNumber) for side in (one, other)):
            return bounded(self.shown(one) + self.shown(other))
        return bounded(self.number(one) + self.number(other))

    def same(self, one: Any, other: Any) -> bool:
        """A thing is also its prototype, text is compared in any letter case, and unset is `nothing`."""
        if isinstance(one, Ref) and isinstance(other, Ref):
            return one == other or (
                one.id in self.world.objects and is_kind_of(self.object(one), self.object(other))
            )
        if isinstance(one, str) and isinstance(other, str):
            return name_key(one) == name_key(other)
        one, other = _unquoted(one), _unquoted(other)
        return bool(one == other or not (one or other))

    def _has(self, holder: Any, wanted: Any) -> bool:
        amount, kind = (wanted.amount, wanted.kind) if isinstance(wanted, _Some) else (1, wanted)
        found = total(held(self.object(holder), self.object(kind)))
        return not found if amount is None else found >= self.number(amount)

    def _is_in(self, part: Any, whole: Any) -> bool:
        if isinstance(whole, Ref):
            holder, obj = self.object(whole), self.object(part)
            return is_within(obj, holder) or bool(held(holder, obj))
        if isinstance(whole, list):
            return any(self.same(part, self.linked(member)) for member in whole)
        return bool(whole) and contains_words(self.shown(whole), self.shown(part))

    def _dice(self, dice: int, sides: int) -> int:
        if not (0 < dice <= MAX_DICE and 0 < sides <= 10**6):
            raise RuleError(f"{dice}d{sides} cannot be rolled.", f"Roll from 1 to {MAX_DICE} dice.")
        return sum(self.random().randint(1, sides) for _ in range(dice))
