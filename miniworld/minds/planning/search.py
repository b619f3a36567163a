"""The search for a short run of steps. It is bounded, and lets the rest of the world run as it goes."""

from __future__ import annotations

import asyncio
import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from miniworld.minds.planning.situation import Situation
from miniworld.minds.planning.steps import Means, Step, Way
from miniworld.world.facts import Aspect, Fact

#: Pairs of how much an undone part of the sketch counts for, and how many situations to try at that.
#: The first finds a plan that is all but the shortest, and the second finds one among many more steps.
_PASSES = ((1, 1200), (25, 2500))
_BETWEEN_PAUSES = 50


class Sketch:
    """What could ever bear on these endings, reckoned as if no step undid another's work."""

    def __init__(self, means: Means, endings: Sequence[Step]) -> None:
        self.means = means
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
        self.endings = [ending for ending in endings if self.allows(ending.needs)]

    def allows(self, needs: Iterable[Fact]) -> bool:
        return all(need in self.costs for need in needs)

    def _cost(self, needs: Iterable[Fact], step: Step | None) -> float:
        return sum(self.costs[need] for need in needs) + (step.cost if step else 0)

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
                    queue.append((self._cost((), way.step), next(order), fact, way))
        heapq.heapify(queue)
        while queue:
            cost, _, fact, best = heapq.heappop(queue)
            if fact not in self.costs:
                self.costs[fact], self._best[fact] = cost, best
                for result, way in waiting[fact]:
                    if result not in self.costs and self.allows(way.needs):
                        heapq.heappush(queue, (self._cost(way.needs, way.step), next(order), result, way))

    def steps(self) -> list[Step]:
        """List the steps that are worth trying: those that can be taken, and serve an ending that can."""
        wanted = [need for ending in self.endings for need in ending.needs]
        seen: set[Fact] = set()
        found: dict[Step, None] = {}
        for need in wanted:
            if need not in seen:
                seen.add(need)
                for way in (way for way in self.ways[need] if self.allows(way.needs)):
                    wanted += way.needs
                    if way.step:
                        found[way.step] = None
        return list(found)

    def outline(self) -> frozenset[tuple[str, int | None]]:
        """Give the deeds, walking aside, on the way to the ending that looks cheapest."""
        wanted = list(min(self.endings, key=lambda ending: self._cost(ending.needs, ending)).needs)
        deeds = set()
        for need in wanted:
            if way := self._best[need]:
                wanted += [inner for inner in way.needs if inner not in wanted]
                if way.step and way.step.verb != "go":
                    deeds.add(way.step.key)
        return frozenset(deeds)

    def missing(self) -> list[Fact]:
        """List the wanted facts that nothing known can bring about, those nearest an ending first."""
        return [fact for fact in self.ways if fact not in self.costs]


class _Node(NamedTuple):
    situation: Situation
    cost: float
    undone: frozenset[tuple[str, int | None]]
    step: Step | None = None
    parent: _Node | None = None
    is_end: bool = False

    def path(self) -> list[Step]:
        node, steps = self, []
        while node.step and node.parent:
            steps.append(node.step)
            node = node.parent
        return steps[::-1]


def _by_room(steps: Iterable[Step], actor: int) -> defaultdict[object, list[Step]]:
    """Sort steps by the room in which they must be taken, under None if it may be any."""
    sorted_steps: defaultdict[object, list[Step]] = defaultdict(list)
    for step in steps:
        rooms = (need for need in step.needs if need[:2] == (Aspect.ROOM, actor) and need.relation == "==")
        sorted_steps[next((need.value for need in rooms), None)].append(step)
    return sorted_steps


async def search(sketch: Sketch) -> list[Step] | None:
    """Find steps that finish with one of the sketch's endings, or give None."""
    if not sketch.endings:
        return None
    useful = sketch.steps()
    for urgency, budget in _PASSES:
        found, exhausted = await _best_first(sketch, useful, urgency, budget)
        if found is not None or exhausted:
            return found
    return None


async def _best_first(
    sketch: Sketch, useful: list[Step], urgency: float, budget: int
) -> tuple[list[Step] | None, bool]:
    """Give the steps if they are found, and whether there was nothing left to try."""
    start, everything = sketch.means.start, sketch.means.steps
    actor = start.setting.actor
    steps = _by_room(dict.fromkeys([*useful, *(step for step in everything if step.verb == "go")]), actor)
    drops = _by_room((step for step in everything if step.verb == "drop"), actor)
    endings, order = _by_room(sketch.endings, actor), count(1)
    queue: list[tuple[float, int, _Node]] = [(0, 0, _Node(start, 0, sketch.outline()))]
    done = set()
    while queue and len(done) < budget:
        node = heapq.heappop(queue)[2]
        if node.is_end:
            return node.path(), False
        situation, here = node.situation, node.situation.here
        if (key := frozenset(situation.changes.items())) in done:
            continue
        done.add(key)
        if len(done) % _BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)
        for ending in (*endings[here], *endings[None]):
            if all(map(situation.holds, ending.needs)):
                end = _Node(situation, node.cost + ending.cost, frozenset(), ending, node, is_end=True)
                heapq.heappush(queue, (end.cost, next(order), end))
        for step in (*steps[None], *steps[here], *(drops[here] if situation.hands_are_full() else ())):
            if all(map(situation.holds, step.needs)):
                undone = node.undone - {step.key}
                new = _Node(situation.after(step.effects), node.cost + step.cost, undone, step, node)
                heapq.heappush(queue, (new.cost + urgency * len(undone), next(order), new))
    ends = [node for _, _, node in sorted(queue, key=lambda entry: entry[:2]) if node.is_end]
    return (ends[0].path() if ends else None), not queue
