"""Proves, where it can, that no play leads to a `Win` step.

It works out all that anybody could ever get at, as if nothing were used up and every condition that it
cannot settle were true. A rule that it does not understand, or too large a world, proves nothing.
"""

from __future__ import annotations

import ast
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from random import Random
from typing import NamedTuple

from miniworld.rules.book import find_link
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.expressions import PREFIX, Expression
from miniworld.rules.reading.grammar import DESCRIBING, Sentence, read_rules
from miniworld.rules.running.swaying import SWAYING
from miniworld.rules.values.scope import FACTS, SUBJECTS, Scope, ref
from miniworld.world.components.actor import Actor, Walker
from miniworld.world.components.item import LOCKED, Item
from miniworld.world.components.location import Location
from miniworld.world.components.thinker import BOT, Thinker
from miniworld.world.goods import named
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exit_named, ways_from
from miniworld.world.text import listing
from miniworld.world.world import World

_DEEDS = ("take", "drop", "give", "show", "put", "open", "close", "lock", "unlock")
#: Triggers that need their holder within reach, those that need somebody in its room, and those that do not.
_BY_HAND = ("verb", "look", "detail", "talk", "ask", *_DEEDS)
_IN_THE_ROOM = ("enter", "leave", "go", "hear")
_THRESHOLDS = ("reaches", "falls", "becomes", "changes")
_ANYWHERE = ("begin", "first", "create", "reflex", "turn", "every", "at", "timer", "ruling", "stir")
#: Steps that bring nothing within anybody's reach.
_HARMLESS = (
    "require", "refuse", "players only", "if", "otherwise", "pick", "weight", "stop", "help", "tell",
    "tell others", "announce", "announce everywhere", "roll", "hide", "lock", "hide exit", "lock exit",
    "cancel", "score", "lose", *DESCRIBING, *SWAYING,
)  # fmt: skip
_CHANGEABLE = {*FACTS, *SUBJECTS} - {"it", "actor", "world"}
_MOST_READINGS, _MOST_SECONDS = 400, 3


class Bar(NamedTuple):
    """A `Win` step, by its object and its line in the rules, and why it never comes about."""

    id: int
    line: int
    reason: str


class _Unproven(Exception):
    pass


def _family(source: WorldObject) -> list[WorldObject]:
    family = [source]
    for member in family:
        family += [heir for heir in source.world.heirs_of(member.id) if heir is not source]
    return family


class _Reach:
    def __init__(self, world: World) -> None:
        self._world, self._actors = world, world.all_with(Actor)
        self._reached: set[WorldObject] = {world.root}
        self._opened: set[WorldObject] = set()
        self._exits: set[tuple[str, str, WorldObject | None]] = set()
        self._written: set[str] = set()
        self._timers: set[str] = set()
        self._shut: dict[str, None] = {}
        self.bars: list[Bar] = []
        self._reached.update(filter(None, [world.start]))
        for actor in self._actors:
            if actor is world.player or Thinker(actor).mind != BOT:
                self._reached.update((actor, *actor.surroundings()))

    def _size(self) -> int:
        return (
            len(self._reached) + len(self._opened) + len(self._exits) + len(self._written) + len(self._timers)
        )

    def settle(self) -> None:
        deadline, known = time.process_time() + _MOST_SECONDS, -1
        while known < (size := self._size()):
            known = size
            self.bars, self._shut = [], {}
            self._spread()
            for source in map(self._world.objects.__getitem__, sorted(self._world.having("rules"))):
                if time.process_time() > deadline:
                    raise _Unproven
                for rule in read_rules(source.fields["rules"]):
                    self._follow(rule.steps, source, self._idle(rule, source))

    def _can_be_had(self, kind: WorldObject | None) -> bool:
        return kind is not None and not self._reached.isdisjoint(_family(kind))

    def _keyless(self, key: object) -> str:
        kind = self._world.get(key) if isinstance(key, int) else None
        return (
            "" if self._can_be_had(kind) else f"{named(kind, 1)} cannot be had" if kind else "it has no key"
        )

    def _barrier(self, room: WorldObject, name: str, beyond: WorldObject) -> str:
        def is_done_by_a_rule(verb: str) -> bool:
            steps = (word for did, word, place in self._exits if did == verb and place in (None, room))
            return any(exit_named(room, word) == name for word in steps)

        way = ways_from(room)[name]
        if way.get("hidden") and not is_done_by_a_rule("reveal"):
            return f"the way {name} from {room.name} stays hidden"
        back = (other for other in ways_from(beyond).values() if other.get("to") == room.id)
        keyless = [self._keyless(side.get("key")) for side in (way, *back)]
        if way.get("locked") and all(keyless) and not is_done_by_a_rule("unlock"):
            return f"the way {name} from {room.name} is locked and {keyless[0]}"
        return ""

    def _spread(self) -> None:
        waiting = sorted(self._reached, key=lambda obj: obj.id)
        for obj in waiting:
            lock = Item(obj).container == LOCKED and obj not in self._opened and self._keyless(Item(obj).key)
            if lock and obj.contents and not obj.has(Location):
                self._shut[f"{named(obj)} is locked and {lock}"] = None
                found = []
            else:
                found = [inner for inner in obj.contents if not Item(inner).hidden]
            for name, way in ways_from(obj).items() if obj.has(Location) else ():
                if (beyond := self._world.get(way.get("to"))) and beyond not in self._reached:
                    if barrier := self._barrier(obj, name, beyond):
                        self._shut[barrier] = None
                    else:
                        found.append(beyond)
            waiting += [each for each in dict.fromkeys(found) if each not in self._reached]
            self._reached.update(found)

    def _because(self) -> str:
        return f", as {listing(list(self._shut)[:3])}" if self._shut else ""

    def _idle(self, rule: Sentence, source: WorldObject) -> str:
        """Say why the rule is never set off, or nothing."""
        kind, holders = rule.kind.removeprefix("before "), _family(source)
        if kind not in (*_BY_HAND, *_IN_THE_ROOM, *_THRESHOLDS, *_ANYWHERE) or rule.group:
            raise _Unproven
        if kind == "verb" and "value" in rule.slots:
            raise _Unproven  # Its `thing` need not be within reach.
        if kind in _IN_THE_ROOM:
            holders += [outer for holder in holders for outer in holder.surroundings()]
        if kind in (*_BY_HAND, *_IN_THE_ROOM) and self._reached.isdisjoint(holders):
            return f"nobody can get to {named(source)}{self._because()}"
        if kind == "timer" and rule.slots["timer"] not in self._timers:
            return f"`{rule.slots['timer']}` is never started"
        if kind in _THRESHOLDS and rule.slots["property"] not in self._written:
            return f"`{rule.slots['property']}` never changes{self._because()}"
        return ""

    def _follow(self, steps: Sequence[Sentence], source: WorldObject, idle: str) -> None:
        for step in steps:
            unmet = ""
            if not idle and step.kind in ("require", "if", "otherwise") and "value" in step.slots:
                condition = step.slots["value"]
                if not self._may(condition, condition.tree, True, source):
                    unmet = f"`{condition.source}` can never hold{self._because()}"
            idle = idle or (unmet if step.kind == "require" else "")
            if step.kind == "win" and idle:
                self.bars.append(Bar(source.id, step.line, idle))
            elif not idle and step.kind not in _HARMLESS:
                self._do(step, source)
            self._follow(step.steps, source, idle or unmet)

    def _meant(self, step: Sentence, slot: str, source: WorldObject) -> list[WorldObject]:
        """List all that the slot could stand for."""
        expression: Expression | None = step.slots.get(slot)
        match expression.tree if expression else ast.Name(f"{PREFIX}here"):
            case ast.Call(ast.Name("link")) if expression:
                linked = find_link(self._world, expression.links[0])
                return _family(linked) if linked else []
            case ast.Name(name) if (word := name.removeprefix(PREFIX)) in ("it", "here", "actor"):
                # On a timer, the last two are whatever is around the holder. Otherwise they are reached.
                holders = _family(source)
                return (
                    holders if word == "it" else [o for each in holders for o in (each, *each.surroundings())]
                )
            case ast.Name(name) if name.removeprefix(PREFIX) in ("thing", "made"):
                return list(self._reached)
        raise _Unproven

    def _do(self, step: Sentence, source: WorldObject) -> None:
        match step.kind.split():
            case ["set" | "add" | "subtract"] if step.slots["property"]:
                self._written.add(step.slots["property"])
            case ["start"]:
                self._timers.add(step.slots["timer"])
            case ["reveal" | "unlock" as verb, "exit"]:
                rooms = (
                    self._meant(step, "place", source)
                    if step.slots.get("place", step).source[:2] == "[["
                    else [None]
                )
                self._exits.update((verb, step.slots["exit"], room) for room in rooms)
            case ["open" | "unlock" | "close" | "remove"]:
                self._opened.update(self._meant(step, "thing", source))
            case ["reveal"]:
                self._reached.update(self._meant(step, "thing", source))
            case ["move" | "create" | "run"]:
                is_run = step.kind == "run"
                things = self._meant(step, "thing", source) if "thing" in step.slots else _family(source)
                self._reached.update(things, () if is_run else self._meant(step, "place", source))
                for thing in (thing for thing in things if is_run or thing.has(Walker)):
                    self._reached.update(thing.surroundings())
            case _:
                raise _Unproven  # Which is also the answer to a `Win` that may come about.

    def _may(self, whole: Expression, node: ast.expr, wanted: bool, source: WorldObject) -> bool:
        """Tell whether this part of a condition could ever come out as wanted."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self._may(whole, operand, not wanted, source)
            case ast.BoolOp(word, parts):
                outcomes = (self._may(whole, part, wanted, source) for part in parts)
                return any(outcomes) if isinstance(word, ast.Or) == wanted else all(outcomes)
            case ast.BinOp(ast.Name(name), ast.MatMult(), what) if wanted and name == f"{PREFIX}actor":
                return self._may_hold(whole, what)
        try:
            return wanted in self._readings(replace(whole, tree=node), source)
        except RuleError:
            return True

    def _may_hold(self, whole: Expression, what: ast.expr) -> bool:
        match what:
            case ast.Call(ast.Name("some"), [ast.Constant(int(amount)), kind]) if amount > 0:
                return self._may_hold(whole, kind)
            case ast.Call(ast.Name("link"), [index]):
                linked = find_link(self._world, whole.links[ast.literal_eval(index)])
                around = (
                    outer for thing in (_family(linked) if linked else ()) for outer in thing.surroundings()
                )
                return self._can_be_had(linked) or any(outer.has(Actor) for outer in around)
        return True

    def _readings(self, part: Expression, source: WorldObject) -> Iterator[bool]:
        """Yield what it comes to for each holder and actor, or both answers if that could ever change."""
        nodes, holders = list(ast.walk(part.tree)), _family(source)
        calls = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)} - {"link"}
        places = any(isinstance(node, ast.MatMult | ast.In | ast.NotIn) for node in nodes)
        changing = (_CHANGEABLE | self._written).intersection(part.names())
        if calls or places or changing or len(holders) * len(self._actors) > _MOST_READINGS:
            yield from (True, False)
            return
        for holder, actor in product(holders, self._actors):
            names = {"it": ref(holder), "actor": ref(actor), "world": ref(self._world.root)}
            yield bool(Scope(self._world, Random, holder, names).value(part))


def bars_to_winning(world: World) -> list[Bar]:
    """Give the bar to every `Win` step, or none if any of them may come about."""
    reach = _Reach(world)
    try:
        reach.settle()
    except _Unproven:
        return []
    return reach.bars
