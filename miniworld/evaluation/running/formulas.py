"""Works out a scenario's expressions on the world, and notices the properties that were never there."""

from __future__ import annotations

from collections import defaultdict
from random import Random
from typing import Any

from miniworld.evaluation.design.reading import Value
from miniworld.rules.errors import RuleError, suggestion
from miniworld.rules.reading.expressions import Expression
from miniworld.rules.reading.spelling import folded, spelling
from miniworld.rules.values.scope import FACTS, Scope, properties, ref
from miniworld.world.objects import WorldObject
from miniworld.world.values import read_number

FAILED = object()


def has_property(obj: WorldObject, name: str) -> bool:
    props = properties(obj)
    return name in FACTS or spelling(props, name) in props


def as_number(value: object) -> float:
    """Count anything that is no number as 1 if it is set."""
    number = None if isinstance(value, bool) else read_number(value)
    return int(bool(value)) if number is None else number


class _Noting(Scope):
    found: dict[str, WorldObject | None]

    def read(self, obj: WorldObject, name: str) -> Any:
        if has_property(obj, name):
            self.found[name] = None
        else:
            self.found.setdefault(name, obj)
        return super().read(obj, name)


class Formulas:
    def __init__(self, seed: int | None) -> None:
        self._seed = seed
        self._expressions: dict[str, Expression] = {}
        #: For each label and property that it read: None once it was there, or else where it was missed.
        self._found: defaultdict[str, dict[str, WorldObject | None]] = defaultdict(dict)
        self._failures: dict[str, str] = {}

    def work_out(self, label: str, source: Value, subject: WorldObject) -> Any:
        """Give plain data, or `FAILED` if it cannot be worked out now."""
        text = source.text()
        expression = self._expressions[text] = self._expressions.get(text) or source.expression()
        scope = self._scope(label, subject)
        try:
            return _plain(scope, scope.value(expression))
        except RuleError as error:
            self._failures.setdefault(label, f"{label} could not always be worked out: {error}")
            return FAILED

    def property(self, label: str, name: str, holder: WorldObject) -> Any:
        return self._scope(label, holder).read(holder, name)

    def _scope(self, label: str, subject: WorldObject) -> Scope:
        world = subject.world
        # Dice of its own, so that to measure a run changes nothing in it.
        dice: list[Random] = []

        def random() -> Random:
            dice[:] = dice or [Random(f"{self._seed} {label} {subject.id} {world.next_event}")]
            return dice[0]

        names = {
            "it": ref(subject),
            "actor": ref(subject),
            "here": ref(subject.room),
            "world": ref(world.root),
        }
        scope = _Noting(world, random, subject, names)
        scope.found = self._found[label]
        return scope

    def is_blind(self, label: str) -> bool:
        return any(self._found[label].values())

    def warnings(self) -> list[str]:
        found = list(self._failures.values())
        for label, reads in self._found.items():
            for name, obj in reads.items():
                if obj:
                    found.append(
                        f"{label} never saw a property `{name}` on {_called(obj)}. {_remedy(obj, name)}"
                    )
        return found


def _called(obj: WorldObject) -> str:
    return "the world" if obj is obj.world.root else obj.name


def _remedy(obj: WorldObject, name: str) -> str:
    if has_property(obj.world.root, name):
        return f"The world has one: write `world.{name}`."
    if other := next((each for each in obj.world.objects.values() if has_property(each, name)), None):
        return f"{other.name} has one: say `who`."
    usual = "If 0 is right, give it that value under `props` or `set`."
    return suggestion(name, map(folded, properties(obj)), usual)


def _plain(scope: Scope, value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(scope, each) for each in value]
    if isinstance(value, dict):
        return {key: _plain(scope, each) for key, each in value.items()}
    return value if value is None or isinstance(value, int | float) else scope.shown(value)
