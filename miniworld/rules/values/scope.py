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

from miniworld.rules.book import book_of, find_link, follow_link
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.expressions import LINK, MAX_TEXT, PREFIX, Expression, Template
from miniworld.rules.reading.groups import marked
from miniworld.rules.reading.spelling import folded, spelling
from miniworld.rules.values.lists import DICE, Lot, Ref, lots_of
from miniworld.typography import name_key
from miniworld.world.clock import to_datetime
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.components.rules import Contestant
from miniworld.world.components.thinker import Thinker
from miniworld.world.goods import held, is_copy, is_kind_of, is_within, named, opening, original_of, total
from miniworld.world.objects import WorldObject
from miniworld.world.perception import things_in
from miniworld.world.regard import regard
from miniworld.world.secrets import has_shown
from miniworld.world.text import listing
from miniworld.world.values import read_number
from miniworld.world.world import World

MAX_NUMBER = 10**15
MAX_DICE = 100
_LONGEST_KEY = 80
# What stands for something in a rule, rather than for a property.
SUBJECTS = ("it", "actor", "thing", "here", "world", "words", "amount", "roll", "made", "hour")

_ONE_LINK = re.compile(LINK)
_NUMERIC: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs, "round": round}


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


def properties(obj: WorldObject) -> dict[str, Any]:
    """Give its `props`, which for the world lie over the defaults that other files give it."""
    if obj is not obj.world.root or not (defaults := book_of(obj.world).defaults(obj.world)):
        return obj.props
    stated = obj.props
    return {key: value for key, value in defaults.items() if spelling(stated, key) not in stated} | stated


def read_property(obj: WorldObject, name: str) -> Any:
    """One that was never set is 0, which also counts as false."""
    props = properties(obj)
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


def _visible_in(holder: WorldObject) -> list[WorldObject]:
    return list(dict.fromkeys([*things_in(holder), *(holder.occupants if holder.has(Location) else ())]))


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
            "count": lambda kind, holder: self.count(self.object(holder), self.object(kind)),
            "keyed": self._keyed,
            "marked": self._marked,
            "goods": lambda *lists: [lot for each in lists for lot in lots_of(self.world, each)],
            "listed": self._listed,
            "counted": self._counted,
            "the": lambda thing: named(self.object(thing), 1),
            "kind": self._kind,
            "played": lambda who: Thinker(self.object(who)).is_person,
            "description": lambda thing: " ".join(self.object(thing).description.split()),
            "rolled": self.rolled,
            "dice": self.dice,
            "chance": self.chance,
            **self.observations(),
        }
        evaluator = SimpleEval(operators, functions, {})
        evaluator.nodes[ast.Name] = lambda node: self._name(node.id.removeprefix(PREFIX))
        evaluator.nodes[ast.Attribute] = lambda node: self._property(
            evaluator.eval("", node.value), node.attr.removeprefix(PREFIX)
        )
        return evaluator

    def observations(self) -> dict[str, Callable[..., Any]]:
        """Give the functions that read more of the world than a property or a count."""
        return {
            "regard": lambda who, whom: regard(self.object(who), self.object(whom)),
            "shown": lambda who, whom, thing: has_shown(*map(self.object, (who, whom, thing))),
            "records": self._records,
            "contents": lambda holder: [ref(obj) for obj in _visible_in(self.object(holder))],
        }

    def read(self, obj: WorldObject, name: str) -> Any:
        return read_property(obj, name)

    def count(self, holder: WorldObject, kind: WorldObject) -> int:
        return total(held(holder, kind))

    def value(self, expression: Expression) -> Any:
        if isinstance(expression.tree, ast.Name):
            return self._name(expression.tree.id.removeprefix(PREFIX))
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
            if not isinstance(part, str):
                shown = self.shown(self.value(part))
                part = opening(shown) if part.source.startswith("The(") else shown
            text = bounded(text + part)
        return text

    def shown(self, value: Any) -> str:
        if isinstance(value, Ref):
            return obj.name if (obj := self.world.get(value.id)) else "nothing"
        if isinstance(value, Lot):
            return (
                self._counted(value.amount, value.thing) if isinstance(value.thing, Ref) else str(value.thing)
            )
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
        is_a_list = is_link and len(_ONE_LINK.findall(value)) > 1
        return ref(follow_link(self.world, value)) if is_link and not is_a_list else value

    def stored(self, value: Any) -> Any:
        """Give a value as a file holds it."""
        if isinstance(value, Ref):
            return f"[[{self.object(value).name}]]"
        if isinstance(value, Lot):
            return (
                self.stored(value.thing)
                if value.amount == 1
                else f"{value.amount} {self.stored(value.thing)}"
            )
        return [self.stored(each) for each in value] if isinstance(value, list) else bounded(value)

    def key(self, value: Any) -> str:
        """Give the property that `actor.[[Guild]]` or `actor.(skill)` means."""
        if isinstance(value, Ref):
            return f"[[{original_of(self.object(value)).name}]]"
        if not isinstance(value, str) or not 0 < len(value) <= _LONGEST_KEY:
            raise RuleError(f'"{self.shown(value)[:40]}" cannot name a property.')
        return folded(value)

    def _keyed(self, owner: Any, key: Any) -> Any:
        return self._property(owner, self.key(key)) if key else 0

    def _marked(self, mark: str) -> list[Ref | None]:
        return [ref(obj) for obj in marked(self.world, (mark,)) if not is_copy(obj)]

    def _records(self, holder: Any) -> list[Ref | None]:
        keys = (key for key in self.object(holder).props if _ONE_LINK.fullmatch(key))
        return [ref(obj) for key in keys if (obj := find_link(self.world, key))]

    def _kind(self, value: Any) -> str:
        if isinstance(value, Ref):
            return self.object(value).type
        return "text" if isinstance(value, str) else "list" if isinstance(value, list | dict) else "number"

    def _listed(self, thing: Any, whole: Any) -> Any:
        lots = (lot for lot in lots_of(self.world, whole) if self.same(thing, lot.thing))
        return next((self.rolled(lot.amount) for lot in lots), 0)

    def _counted(self, amount: Any, thing: Any) -> str:
        obj = self.object(thing)
        return f"{self.shown(amount)} {obj.name if amount == 1 else Item(obj).plural}"

    def _name(self, name: str) -> Any:
        if name in self.names:
            return self.names[name]
        if name == "hour":
            return to_datetime(self.world.clock).hour
        if name in SUBJECTS:
            raise RuleError(f"This rule has no `{name}`.")
        return self.linked(self.read(self.it, name))

    def _property(self, owner: Any, name: str) -> Any:
        return self.linked(self.read(self.object(owner), name))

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
        found = self.count(self.object(holder), self.object(kind))
        return not found if amount is None else found >= self.number(amount)

    def _is_in(self, part: Any, whole: Any) -> bool:
        if isinstance(whole, Ref):
            holder, obj = self.object(whole), self.object(part)
            return is_within(obj, holder) or bool(held(holder, obj))
        if isinstance(whole, list):
            return any(self.same(part, self.linked(m.thing if isinstance(m, Lot) else m)) for m in whole)
        return bool(whole) and contains_words(self.shown(whole), self.shown(part))

    def chance(self, percent: Any) -> bool:
        return self.random().random() * 100 < self.number(percent)

    def rolled(self, value: Any) -> int | float:
        """Give a number as it is, throw a text such as `2d6 + 1`, and make `25%` a 1 as often as that."""
        if isinstance(value, str) and value.strip().endswith("%"):
            return int(self.chance(value.strip()[:-1]))
        if isinstance(value, str) and (throw := DICE.fullmatch(value.strip())):
            return self.dice(int(throw[1] or 1), int(throw[2])) + int((throw[3] or "0").replace(" ", ""))
        return self.number(value)

    def dice(self, dice: int, sides: int) -> int:
        if not (0 < dice <= MAX_DICE and 0 < sides <= 10**6):
            raise RuleError(f"{dice}d{sides} cannot be rolled.", f"Roll from 1 to {MAX_DICE} dice.")
        return sum(self.random().randint(1, sides) for _ in range(dice))
