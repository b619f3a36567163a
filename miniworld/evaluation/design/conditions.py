"""A scenario's `conditions`: what each changes, and from which turn."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from miniworld.errors import UserError
from miniworld.evaluation.design.reading import Value
from miniworld.minds.aids import AIDS
from miniworld.rules.errors import suggestion
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.yaml.read import plain
from miniworld.world.fields import key_spelling
from miniworld.world.settings import setting_mistake
from miniworld.world.text import listing, one_line

#: The one condition of a scenario that names none.
DEFAULT = "default"
EVERYONE, MODEL = "everyone", "model"

_CHANGES = ("policy", "set", "events", "aids", "settings")
_FROM_THE_START = ("values", "cast")
_KEYS = (*_CHANGES, *_FROM_THE_START, "like", "fork", "on_request")
_MOST_CONDITIONS = 1000


@dataclass(frozen=True)
class Setup:
    """What the scenario itself, or one condition, arranges once so many turns have been taken."""

    turn: int
    #: Pairs of who, or None for everyone, and a policy's name.
    policies: list[tuple[Value | None, Value]]
    #: Values for properties, by `name` or `Holder.name`.
    props: dict[str, Value]
    aids: dict[str, bool]
    settings: dict[str, Any]


@dataclass(frozen=True)
class Condition:
    name: str
    body: Value
    #: The condition that it adds to, and the turn from which it does. With no turn it is no fork.
    parent: Condition | None = None
    turn: int | None = None
    on_request: bool = False

    @property
    def lineage(self) -> list[Condition]:
        return [*(self.parent.lineage if self.parent else ()), self]

    @property
    def fork(self) -> Condition | None:
        """The latest fork in its lineage."""
        return next((each for each in reversed(self.lineage) if each.turn is not None), None)

    @property
    def since(self) -> int:
        return (self.fork and self.fork.turn) or 0

    def keys(self, variables: Mapping[str, str] | None = None) -> dict[str, Value]:
        return replace(self.body, variables=variables).keyed(_KEYS)

    def meaning(self) -> list[object]:
        """Give what decides how it plays, whatever it is called."""
        return [
            (each.turn, plain({key: each.keys()[key].raw for key in (*_CHANGES, *_FROM_THE_START)}))
            for each in self.lineage
        ]


def read_conditions(stated: Value) -> dict[str, Condition]:
    conditions: dict[str, Condition] = {}
    entries = stated.entries()
    if len(entries) > _MOST_CONDITIONS:
        stated.expected(f"{_MOST_CONDITIONS:,} conditions at most")
    for name, body in entries.items():
        if not name or name.casefold() in map(str.casefold, conditions):
            body.fail("Each condition needs a name of its own, in any letter case.")
        keys = body.keyed(_KEYS)
        fork = keys["fork"].keyed(("of", "turn"))
        if keys["fork"] and (keys["like"] or not (fork["of"] and fork["turn"])):
            keys["fork"].expected("`{of: CONDITION, turn: NUMBER}`, in place of any `like`")
        parent = fork["of"] or keys["like"]
        if parent and parent.text() not in conditions:
            parent.expected("the name of an earlier condition")
        turn = fork["turn"].whole(0) if keys["fork"] else None
        condition = Condition(name, body, conditions.get(parent.text()), turn, keys["on_request"].flag())
        conditions[name] = _checked(condition)
    return conditions or {DEFAULT: Condition(DEFAULT, replace(stated, raw=None))}


def _checked(condition: Condition) -> Condition:
    keys = condition.keys()
    for key in _FROM_THE_START if condition.fork else ():
        if keys[key]:
            keys[key].fail(
                f"A fork cannot change `{key}`, which holds from the start. Use `set` or `events`."
            )
    if condition.turn is not None and condition.parent and condition.turn < condition.parent.since:
        condition.body.fail(f"`{condition.parent.name}` itself begins at turn {condition.parent.since}.")
    if len(condition.lineage) > 50:
        condition.body.fail("Conditions are built on each other more than 50 deep.")
    return condition


def chosen(conditions: Mapping[str, Condition], names: list[str]) -> list[Condition]:
    """Give those named, or else all that do not wait to be asked for."""
    by_name = {name.casefold(): condition for name, condition in conditions.items()}
    for name in names:
        if name.casefold() not in by_name:
            hint = suggestion(name, conditions, f"It has {listing(f'`{each}`' for each in conditions)}.")
            raise UserError(f"The scenario has no condition `{name}`. {hint}")
    picked = [by_name[name.casefold()] for name in names]
    if not (picked := picked or [each for each in conditions.values() if not each.on_request]):
        raise UserError("Every condition is `on_request`. Name one with --condition.")
    return picked


def changed(parent: Condition, changes: list[str], turn: int | None) -> Condition:
    """Make the condition that `--change` and `--fork` ask for."""
    try:
        document = Document("\n".join(["---", *changes, "---", ""]).encode(errors="replace"))
    except Unreadable as error:
        raise UserError(f"--change cannot be read: {error}") from None
    body = Value(document.data or None, Path(), document, flag_name="--change")
    if changes and not body:
        body.fail('It takes a line of a condition, such as "policy: {Ada: giver}".')
    for key, _ in document.repeated:
        body.fail(f"`{key}` is given twice. Put both in one.")
    body.keyed((*_CHANGES, *_FROM_THE_START))
    what = one_line("; ".join(changes)) or "no change"
    name = f"{parent.name} + {what}" if turn is None else f"{parent.name} + at turn {turn}, {what}"
    return _checked(Condition(name, body, parent, turn))


def read_setup(keys: Mapping[str, Value], turn: int) -> Setup:
    policy = keys["policy"]
    given = policy.entries() if policy.is_mapping else {EVERYONE: policy} if policy else {}
    policies = [
        (None if who.lower() == EVERYONE else replace(name, raw=who), name) for who, name in given.items()
    ]
    for _, name in policies:
        if not name.text():
            name.expected("the name of a policy")
    return Setup(
        turn,
        sorted(policies, key=lambda pair: pair[0] is not None),
        keys["set"].entries(),
        {name: value.flag() for name, value in keys["aids"].keyed(AIDS).items() if value},
        _settings(keys["settings"]),
    )


def _settings(settings: Value) -> dict[str, Any]:
    stated = {key_spelling(name): value for name, value in settings.entries().items()}
    for name, value in stated.items():
        if value and (mistake := setting_mistake(name, plain(value.raw))):
            value.fail(" ".join(mistake))
    return {name: plain(value.raw) for name, value in stated.items()}
