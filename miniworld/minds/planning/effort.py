"""A plan, and what has been tried so far for one goal. None of it needs saving."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from miniworld.minds.planning.steps import Step
from miniworld.world.beliefs.beliefs import Belief, Beliefs, Variable
from miniworld.world.facts import Aspect
from miniworld.world.wishes import Wish

Key = tuple[str, int | None]

#: A step that rests on dice is tried so often before something else is. No step is tried beyond the limits.
_CHANCES, _MOST_REFUSALS, _MOST_REPEATS = 3, 6, 40
#: In world seconds.
_AFTERMATH = 120


class Planned(NamedTuple):
    step: Step
    reason: str
    #: The properties, lids and locks that it changes, as they should be afterwards.
    outcome: tuple[tuple[Variable, object], ...] = ()


@dataclass(frozen=True)
class Plan:
    """With neither steps nor an obstacle there is nothing to do but speak or wait."""

    steps: tuple[Planned, ...] = ()
    #: Why the wish cannot be met, as a short clause.
    obstacle: str = ""
    #: Whether its steps only look for a way, and will not themselves meet the wish.
    searching: bool = False
    #: Whether the character is where the wish would have it be.
    arrived: bool = False
    #: What was known when it was made. It is made again when that changes.
    basis: object = None


@dataclass
class Effort:
    #: The number of the event at which it began. What was last seen before then is worth a second look.
    began: int = 0
    #: A goal's condition can be edited, and what was tried for the old one then counts for nothing.
    wish: Wish | None = None
    plan: Plan | None = None
    #: The world's time until which something that it set going, such as a timer, may yet bear fruit.
    hopeful_until: float = -math.inf
    taken: Counter[Key] = field(default_factory=Counter)
    delivered: int = 0
    refusals: Counter[Key] = field(default_factory=Counter)
    #: Steps that were refused, and are left alone until something else has been done.
    barred: dict[Key, str] = field(default_factory=dict)
    #: What its own deeds should have done out of sight, and the places that they should have changed.
    expected: dict[Variable, Belief] = field(default_factory=dict)
    stirred: dict[int, int] = field(default_factory=dict)

    def allows(self, step: Step) -> bool:
        key = step.key
        worn_out = self.refusals[key] >= _MOST_REFUSALS or self.taken[key] >= _MOST_REPEATS
        return key not in self.barred and not worn_out

    @property
    def turned_back_from(self) -> list[int]:
        return [room for line, room in self.refusals if room is not None and line.startswith("go ")]

    def note(self, plan: Plan, accepted: bool, now: float, last_event: int) -> None:
        """Record what came of the plan's first step."""
        step, _, outcome = plan.steps[0]
        self.plan = None
        if not accepted:
            self.refusals[step.key] += 1
            # To be turned back at a door shows what it takes to get in, so that is planned with once.
            self.stirred |= dict.fromkeys(step.counts_on, last_event)
            chances = (
                _CHANCES if step.chancy or step.estimated or step.counts_on else 2 if step.verb == "go" else 1
            )
            if self.refusals[step.key] % chances == 0:
                self.barred[step.key] = step.phrase
            return
        self.taken[step.key] += 1
        self.delivered += step.delivers
        if step.verb != "go":
            self.barred.clear()
        if len(plan.steps) > 1:
            self.plan = Plan(plan.steps[1:], searching=plan.searching, basis=plan.basis)
        if step.thing is None and not step.chancy:
            self.expected |= {variable: Belief(value, now, last_event) for variable, value in outcome}
            for aspect, subject, _, value, _ in step.effects:
                if aspect in (Aspect.HAS, Aspect.EXIT_HIDDEN):
                    self.stirred[subject] = last_event
                elif aspect == Aspect.PLACE and isinstance(value, int):
                    self.stirred[value] = last_event
        if step.eventful or any(effect.detail == "hidden" for effect in step.effects):
            self.began = last_event
        if step.eventful:
            self.hopeful_until = now + _AFTERMATH

    def revise(self, beliefs: Beliefs) -> None:
        """Add what is expected, wherever nothing has been seen since."""
        for variable, belief in self.expected.items():
            seen = beliefs.visited.get(variable[1]) or beliefs.where(variable[1])
            if seen is None or seen.number <= belief.number:
                beliefs.facts[variable] = belief
        for place, number in self.stirred.items():
            if (seen := beliefs.searched.get(place)) and seen.number <= number:
                del beliefs.searched[place]
