"""The search for a short run of steps. It is bounded, and lets the rest of the world run as it goes."""

from __future__ import annotations

import asyncio
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from miniworld.minds.planning.situation import Situation
from miniworld.minds.planning.steps import Means, Step, Way
from miniworld.world.facts import PLUS, Aspect, Fact

#: How many steps each undone deed of the sketch counts for. The first finds a plan that is all but the
#: shortest. If that runs out of tries, the second finds some plan among many more.
_URGENCIES = (1, 25)
#: A try is one step held against one situation.
_MOST_TRIES, _BETWEEN_PAUSES = 15_000, 300
#: No deed is reckoned to be needed more often than this.
_MOST_REPEATS = 60

Key = tuple[str, int | None]
#: Each time that a deed has still to be done: its key, and a number from 1.
Undone = frozenset[tuple[Key, int]]


def _change(step: Step, need: Fact) -> float:
    """Give what the step adds to the need's variable."""
    sums = (each.value for each in step.effects if each.variable == need.variable and each.relation == PLUS)
    return sum(value for value in sums if isinstance(value, int | float))


class Sketch:
    """What could ever bear on these endings, reckoned as if no step undid another's work."""

    def __init__(self, means: Means, endings: Sequence[Step]) -> None:
        self.means, self.aims = means, endings
        #: Every fact that is wanted on the way, and the ways to it.
        self.ways: dict[Fact, list[Way]] = {}
        wanted = [need for ending in endings for need in ending.needs]
        for need in wanted:
            if need not in self.ways:
                self.ways[need] = list(means.ways_to(need))
                wanted += [inner for way in self.ways[need] for inner in way.needs]
        #: A rough cost of each fact that can be brought about, and the cheapest way to it.
        self.costs: dict[Fact, float] = {}
        self._best: dict[Fact, Way | None] = {}
        self._reckon()
        #: Those of the aims that can be reached.
        self.endings = [ending for ending in endings if self.allows(ending.needs)]

    def allows(self, needs: Iterable[Fact]) -> bool:
        return all(need in self.costs for need in needs)

    def _cost(self, needs: Iterable[Fact], step: Step | None) -> float:
        return sum(self.costs[need] for need in needs) + (step.cost if step else 0)

    def _repeats(self, need: Fact, step: Step | None, more: float = 0) -> int:
        """Count how often the step must be taken to bring a number to what is needed, and `more`."""
        if not step or not (gain := _change(step, need)) or not isinstance(need.value, int | float):
            return 1
        now = self.means.start.value(need)
        gap = need.value + more - (now if isinstance(now, int | float) else 0)
        times = math.floor(gap / gain) + 1 if need.relation in ("<", ">") else math.ceil(gap / gain)
        return max(1, min(times, _MOST_REPEATS))

    def _cost_of(self, fact: Fact, way: Way) -> float:
        again = (self._repeats(fact, way.step) - 1) * way.step.cost if way.step else 0
        return self._cost(way.needs, way.step) + again

    def _reckon(self) -> None:
        waiting: defaultdict[Fact, list[tuple[Fact, Way]]] = defaultdict(list)
        queue: list[tuple[float, int, Fact, Way | None]] = []
        order = count()
        for fact, ways in self.ways.items():
            if self.means.holds_now(fact):
                queue.append((0, next(order), fact, None))
            for way in ways:
                for need in dict.fromkeys(way.needs):
                    waiting[need].append((fact, way))
                if not way.needs:
                    queue.append((self._cost_of(fact, way), next(order), fact, way))
        heapq.heapify(queue)
        while queue:
            cost, _, fact, best = heapq.heappop(queue)
            if fact not in self.costs:
                self.costs[fact], self._best[fact] = cost, best
                for result, way in waiting[fact]:
                    if result not in self.costs and self.allows(way.needs):
                        heapq.heappush(queue, (self._cost_of(result, way), next(order), result, way))

    def steps(self, *, thorough: bool) -> list[Step]:
        """List the steps that serve an ending. If `thorough`, also those that restore what now holds."""
        wanted = [need for ending in self.endings for need in ending.needs]
        seen: set[Fact] = set()
        found: dict[Step, None] = {}
        for need in wanted:
            if need not in seen and (thorough or self._best[need]):
                seen.add(need)
                for way in (way for way in self.ways[need] if self.allows(way.needs)):
                    wanted += way.needs
                    if way.step:
                        found[way.step] = None
        return list(found)

    def outline(self) -> Undone:
        """Give the deeds, walking aside, on the way to the ending that looks cheapest."""
        wanted = list(min(self.endings, key=lambda ending: self._cost(ending.needs, ending)).needs)
        deeds: Counter[Key] = Counter()
        # What is spent on the way, beyond the once that a need asks for.
        spent: defaultdict[Fact, float] = defaultdict(float)
        for need in wanted:
            if way := self._best[need] or (
                self._source_of(need) if self._runs_short(need, spent[need]) else None
            ):
                wanted += [inner for inner in way.needs if inner not in wanted]
                if way.step and way.step.verb != "go":
                    times = self._repeats(need, way.step, spent[need])
                    deeds[way.step.key] = max(deeds[way.step.key], times)
                    for inner in (inner for inner in way.needs if inner.relation == ">="):
                        spent[inner] += max(0, -_change(way.step, inner)) * (times - 1)
        return frozenset((key, turn + 1) for key, times in deeds.items() for turn in range(times))

    def _runs_short(self, need: Fact, spent: float) -> bool:
        return bool(spent) and not need.admits((self.means.start.value(need) or 0) - spent)

    def _source_of(self, need: Fact) -> Way | None:
        ways = (way for way in self.ways[need] if way.step and self.allows(way.needs))
        return min(ways, key=lambda way: self._cost(way.needs, way.step), default=None)

    def missing(self) -> list[Fact]:
        """List the wanted facts that nothing known can bring about, those nearest an ending first."""
        return [fact for fact in self.ways if fact not in self.costs]


class _Node(NamedTuple):
    situation: Situation
    cost: float
    undone: Undone
    step: Step | None = None
    parent: _Node | None = None
    is_end: bool = False

    def path(self) -> list[Step]:
        node, steps = self, []
        while node.step and node.parent:
            steps.append(node.step)
            node = node.parent
        return steps[::-1]


class _Index:
    """Finds the steps that could be taken in a situation, without trying those that lie elsewhere."""

    def __init__(self, start: Situation, steps: Iterable[Step]) -> None:
        self._actor = actor = start.setting.actor
        # Each step is filed under the room that it needs, or else under all that is around its object.
        self._filed: defaultdict[object, list[Step]] = defaultdict(list)
        for step in dict.fromkeys(steps):
            own = [need for need in step.needs if need.subject == actor and need.relation == "=="]
            rooms = [need.value for need in own if need.aspect == Aspect.ROOM]
            objects = [need.detail for need in own if need.aspect == Aspect.REACHES and need.value is True]
            for place in rooms[:1] or ([objects[0], *start.around(objects[0])] if objects else [actor]):
                self._filed[place].append(step)

    def near(self, situation: Situation) -> list[Step]:
        moved = (id for aspect, id, _ in situation.changes if aspect == Aspect.PLACE)
        places = (situation.here, self._actor, *moved)
        return list(dict.fromkeys(step for place in places for step in self._filed.get(place, ())))


async def search(sketch: Sketch) -> list[Step] | None:
    """Find steps that finish with one of the sketch's endings, or give None."""
    if not sketch.endings:
        return None
    plain, thorough = sketch.steps(thorough=False), sketch.steps(thorough=True)
    for useful in (plain, thorough) if len(thorough) > len(plain) else (plain,):
        for urgency in _URGENCIES:
            found, exhausted = await _best_first(sketch, useful, urgency)
            if found is not None:
                return found
            if exhausted:
                break
    return None


async def _best_first(sketch: Sketch, useful: list[Step], urgency: float) -> tuple[list[Step] | None, bool]:
    """Give the steps if they are found, and whether there was nothing left to try."""
    start, everything = sketch.means.start, sketch.means.steps
    steps = _Index(start, [*useful, *(step for step in everything if step.verb == "go")])
    drops = _Index(start, (step for step in everything if step.verb == "drop"))
    endings, order = _Index(start, sketch.endings), count(1)
    queue: list[tuple[float, int, _Node]] = [(0, 0, _Node(start, 0, sketch.outline()))]
    done: set[object] = set()
    tried = paused_at = 0
    while queue and tried < _MOST_TRIES:
        node = heapq.heappop(queue)[2]
        if node.is_end:
            return node.path(), False
        situation = node.situation
        if (key := frozenset(situation.changes.items())) in done:
            continue
        done.add(key)
        last_steps = endings.near(situation)
        for ending in last_steps:
            if all(map(situation.holds, ending.needs)):
                end = _Node(situation, node.cost + ending.cost, frozenset(), ending, node, is_end=True)
                heapq.heappush(queue, (end.cost, next(order), end))
        options = steps.near(situation) + (drops.near(situation) if situation.hands_are_full() else [])
        for step in options:
            if all(map(situation.holds, step.needs)):
                undone = node.undone - {
                    max((each for each in node.undone if each[0] == step.key), default=None)
                }
                new = _Node(situation.after(step.effects), node.cost + step.cost, undone, step, node)
                heapq.heappush(queue, (new.cost + urgency * len(undone), next(order), new))
        tried += 1 + len(last_steps) + len(options)
        if tried > paused_at + _BETWEEN_PAUSES:
            paused_at = tried
            await asyncio.sleep(0)
    ends = [entry for entry in queue if entry[2].is_end]
    return (min(ends)[2].path() if ends else None), not queue
