"""Searches for a win by trying lines on the real engine, which takes in talk, time and dice as they come.

It is a best-first width search. A line is worth following if it makes a fact true for the first time, and
the states with the most such gains behind them go first. Now and then the shallowest state goes in their
place, since a gain can be a trap.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import count

from miniworld.authoring.winning.lines import after_waiting, lines_for
from miniworld.authoring.winning.sandbox import Sandbox, State
from miniworld.rules.book import book_of
from miniworld.rules.reading.grammar import read_rules
from miniworld.rules.reading.spelling import folded
from miniworld.world.clock import to_datetime
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.components.rules import AT, EVERY, WON, Contestant, Rules
from miniworld.world.goods import original_of
from miniworld.world.objects import WorldObject
from miniworld.world.world import ROOT_ID, World

#: What it is about, which aspect of that, and the value.
Atom = tuple[int, Hashable, Hashable]

_PLAIN_KEYS = ("hidden", "container", "light", "dark", "fixed", "been_shown", "following")
_AT, _WHERE, _HOUR = "at", "where", "hour"
#: A line is typed up to so many times while its dice come to nothing, and waiting goes on for so many.
_MOST_THROWS, _MOST_WAITS = 8, 200
#: Waiting may use up a deadline, so it comes after all that lies within so many lines.
_WAITING_COST = 30
_BREADTH_EVERY = 5


@dataclass(eq=False, slots=True)
class _Node:
    state: State
    #: The facts of each object that differs from how the game began.
    differences: dict[int, frozenset[Atom]]
    gains: frozenset[Atom]
    cost: int
    score: float = 0
    is_done: bool = False

    @property
    def rank(self) -> tuple[float, int]:
        """Points go first, since they are the author's own word on what is progress."""
        return -self.score, -len(self.gains)


def _drifting(world: World) -> set[str]:
    """Name the properties that change with nearly every line, and so are no sign of getting anywhere."""
    rules = (rule for id in world.having("rules") for rule in read_rules(world.objects[id].fields["rules"]))
    often = (
        rule for rule in rules if rule.kind == "turn" or (rule.kind == "every" and rule.slots["span"] <= 60)
    )
    return {
        step.slots["property"] for rule in often for step in rule.walk() if step.kind in ("add", "subtract")
    }


def _coarse(atom: Atom) -> Atom:
    """A number gains only by doubling, or earning coins would be progress for ever."""
    kind, aspect, value = atom
    if type(value) not in (int, float) or not isinstance(value, int | float):
        return atom
    return kind, aspect, (value < 0, int(abs(value)).bit_length())


def _is_parting(state: State) -> bool:
    """To be rid of a thing is no gain, unless something else comes of it."""
    return state.line.startswith(("give ", "put "))


class Explorer:
    def __init__(self, sandbox: Sandbox, start: State) -> None:
        self._sandbox, self._world = sandbox, sandbox.world
        sandbox.go_to(start)
        self._drifting, self._read = _drifting(self._world), book_of(self._world).names_read
        texts = (self._world.objects[id].fields["rules"] for id in self._world.having("rules"))
        self._heeds_regard = any("regard(" in text.casefold() for text in texts)
        self._at_first = {id: self._facts(id) for id in self._world.objects}
        self._given = {_coarse(atom) for facts in self._at_first.values() for atom in facts}
        self._known: set[frozenset[Atom]] = set()
        self._atoms: defaultdict[frozenset[Atom], set[Atom]] = defaultdict(set)
        self._promising: list[tuple[tuple[float, int], int, int, _Node]] = []
        self._shallow: list[tuple[int, int, _Node]] = []
        self._order = count()
        self.furthest = self._start = _Node(start, {}, frozenset(), 0)
        self.rooms, self.met_dice = {start.room}, False
        self._admit(self._start, self._start)

    def _aspects(self, obj: WorldObject) -> Iterator[tuple[Hashable, Hashable]]:
        place = obj.fields.get("location")
        yield ((_AT, place), Item(obj).count) if obj.has(Item) else (_WHERE, place)
        yield from ((key, str(obj.fields.get(key))) for key in _PLAIN_KEYS)
        for key, value in obj.props.items():
            if value and folded(key) not in self._drifting:
                yield ("props", key), value if isinstance(value, Hashable) else str(value)
        for name, way in Location(obj).exits.items():
            yield ("exit", name), (bool(way.get("locked")), bool(way.get("hidden")))
        yield from (("score", reason) for reason in Contestant(obj).scores)
        for name, due in Rules(obj).timers.items():
            if not name.startswith(EVERY):
                yield (_HOUR, (name, due)) if name.startswith(AT) else ("timer", name)
        if obj.id == ROOT_ID and _HOUR in self._read:
            yield _HOUR, (_HOUR, to_datetime(self._world.clock).hour)
        if self._heeds_regard:
            yield "regard", str(obj.fields.get("relationships"))

    def _facts(self, id: int) -> frozenset[Atom]:
        """Copies count as their original, since each has an id of its own."""
        obj = self._world.get(id)
        if obj is None:
            return frozenset()
        kind = original_of(obj).id
        return frozenset((kind, aspect, value) for aspect, value in self._aspects(obj))

    def _node(self, parent: _Node, state: State, cost: int = 1) -> _Node:
        """The sandbox must be in `state`, which is one line on from the parent."""
        differences, gained = dict(parent.differences), set[Atom]()
        for id in {ROOT_ID, *(change.id for change in state.changes)}:
            facts = self._facts(id)
            if facts == self._at_first.get(id, frozenset()):
                differences.pop(id, None)
            elif facts != differences.get(id):
                differences[id] = facts or frozenset({(id, "gone", None)})
                gained.update(_coarse(atom) for atom in facts if atom[1] not in (_WHERE, _HOUR))
        gained -= self._given
        if _is_parting(state):
            gained = {atom for atom in gained if not (isinstance(atom[1], tuple) and atom[1][0] == _AT)}
        gains = parent.gains if gained <= parent.gains else parent.gains | gained
        return _Node(state, differences, gains, parent.cost + cost, Contestant(self._sandbox.player).score)

    def _admit(self, node: _Node, parent: _Node, *, waited: bool = False) -> None:
        self.rooms.add(node.state.room)
        atoms = frozenset().union(*node.differences.values())
        if node.state.ending or atoms in self._known:
            return
        self._known.add(atoms)
        self.furthest = min(self.furthest, node, key=lambda each: each.rank)
        heapq.heappush(self._shallow, (node.state.depth, next(self._order), node))
        seen = self._atoms[node.gains]
        present = {*atoms, (ROOT_ID, _WHERE, node.state.room)}
        if not present <= seen and not (_is_parting(node.state) and node.gains is parent.gains):
            seen |= present
            # What waiting gains counts only once it has been chosen.
            rank = (parent if waited else node).rank
            heapq.heappush(self._promising, (rank, node.cost, next(self._order), node))

    def take_in(self, states: list[State]) -> None:
        """Go on from the states that another player came to, as well as from the start."""
        node = self._start
        for state in states:
            self._sandbox.go_to(state)
            node, parent = self._node(node, state), node
            self._admit(node, parent)

    def _repeated(self, node: _Node, line: str) -> _Node | None:
        reached = node
        for _ in range(_MOST_THROWS):
            if not (state := self._sandbox.after(reached.state, line)):
                return None
            reached = self._node(reached, state)
            self.met_dice |= state.rolled
            if state.ending or not state.rolled or reached.differences != node.differences:
                break
        return reached

    def _waited(self, node: _Node) -> _Node | None:
        reached = node
        for number in range(_MOST_WAITS):
            if not (state := after_waiting(self._sandbox, reached.state)):
                return None
            reached = self._node(reached, state, 0 if number else _WAITING_COST)
            if state.ending or reached.differences != node.differences:
                return reached
        return None

    def _next(self, turn: int) -> _Node | None:
        while self._promising or self._shallow:
            is_broad = self._shallow and (turn % _BREADTH_EVERY == 0 or not self._promising)
            node = heapq.heappop(self._shallow)[-1] if is_broad else heapq.heappop(self._promising)[-1]
            if not node.is_done:
                node.is_done = True
                return node
        return None

    def search(self) -> State | None:
        """Give a state in which the game is won, or None once there is nothing left to try."""
        sandbox, turns = self._sandbox, count(1)
        while node := self._next(next(turns)):
            sandbox.go_to(node.state)
            for line in (*lines_for(sandbox.registry, sandbox.player), None):
                if child := self._repeated(node, line) if line else self._waited(node):
                    if child.state.ending == WON:
                        return child.state
                    self._admit(child, node, waited=line is None)
        return None
