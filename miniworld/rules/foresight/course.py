"""One way that an action could go: what that needs beforehand, and what it has done so far."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from miniworld.world.components.item import Item
from miniworld.world.facts import PLUS, Aspect, Fact
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.goods import is_kind_of
from miniworld.world.objects import WorldObject
from miniworld.world.world import World

STOPPED, REFUSED = "stopped", "refused"


def stands_apart(holder: WorldObject) -> bool:
    """Tell whether it is a person or a fixture, so that what it holds is no other such holder's."""
    in_a_room = holder.location is not None and holder.location.type == ROOM
    return holder.type == CHARACTER or (holder.type == ITEM and Item(holder).fixed and in_a_room)


@dataclass(frozen=True)
class Course:
    world: World
    needs: tuple[Fact, ...] = ()
    effects: tuple[Fact, ...] = ()
    # How the rule being followed has ended, if it has.
    end: str = ""
    # What its `Let` steps, loops and blanks have named so far, and which of those are only rough guesses.
    names: dict[str, Any] = field(default_factory=dict, hash=False)
    vague: frozenset[str] = frozenset()

    def naming(self, name: str, value: Any, *, vague: bool = False) -> Course:
        guessed = self.vague | {name} if vague else self.vague - {name}
        return replace(self, names={**self.names, name: value}, vague=guessed)

    def value_of(self, fact: Fact, believed: Callable[[Fact], Any]) -> Any:
        """Give the value of the fact's variable at this point, given what it is believed to start as."""
        known = (
            need.value for need in self.needs if need.variable == fact.variable and need.relation == "=="
        )
        value = next(known, believed(fact))
        for effect in (effect for effect in self.effects if effect.variable == fact.variable):
            is_sum = effect.relation == PLUS and not isinstance(value, str)
            value = (value or 0) + effect.value if is_sum else effect.value  # type: ignore[operator]
        return value

    def needing(self, fact: Fact, source: Fact) -> list[Course]:
        """This course with the fact true at this point, or none if it cannot be.

        `source` is the unknown need that stands in where earlier effects put the fact in doubt.
        """
        if any(effect.aspect == Aspect.UNKNOWN or self._disturbs(effect, fact) for effect in self.effects):
            return [self.doubting(source)]
        if written := next((effect for effect in self.effects if effect.variable == fact.variable), None):
            if written.relation == "==":
                return [self] if fact.admits(written.value) else []
            if written.relation != PLUS or isinstance(fact.value, str) or isinstance(written.value, str):
                return [self.doubting(source)]
            fact = fact._replace(value=(fact.value or 0) - (written.value or 0))
        for need in self.needs:
            if need.variable == fact.variable and need.relation == "==":
                return [self] if fact.admits(need.value) else []
            if need in (fact, fact.negated()):
                return [self] if need == fact else []
        return [replace(self, needs=(*self.needs, fact))]

    def needing_all(self, facts: Iterable[Fact], source: Fact) -> list[Course]:
        courses = [self]
        for fact in facts:
            courses = [new for old in courses for new in old.needing(fact, source)]
        return courses

    def doubting(self, source: Fact) -> Course:
        return self if source in self.needs else replace(self, needs=(*self.needs, source))

    def causing(self, fact: Fact, source: Fact) -> Course:
        """Adds an effect. Where it muddles an earlier one, the unknown effect `source` replaces that."""
        kept = []
        for earlier in self.effects:
            if earlier.variable != fact.variable:
                kept.append(source if self._disturbs(fact, earlier) else earlier)
            elif fact.relation == PLUS:
                if isinstance(earlier.value, str) or isinstance(fact.value, str):
                    return self.causing(source, source)
                fact = earlier._replace(value=(earlier.value or 0) + (fact.value or 0))
        return replace(self, effects=tuple(dict.fromkeys((*kept, fact))))

    def _disturbs(self, effect: Fact, fact: Fact) -> bool:
        """Whether the effect may change a fact about another variable, as moving a box moves its contents."""
        if effect.variable == fact.variable or effect.aspect not in (Aspect.PLACE, Aspect.HAS, Aspect.ROOM):
            return False
        objects = self.world.objects
        moved, subject = (objects[_moved(each)] for each in (effect, fact))
        holds_things = moved.type == CHARACTER or bool(Item(moved).container)
        alike = is_kind_of(moved, subject) or is_kind_of(subject, moved)
        match fact.aspect:
            case Aspect.HAS if moved.type == CHARACTER:
                return objects[fact.subject].type == ROOM
            case Aspect.HAS:
                apart = all(stands_apart(objects[each.subject]) for each in (effect, fact))
                return holds_things or (alike and not (apart and moved is subject))
            case Aspect.PLACE | Aspect.STATE if fact.detail in (None, "count"):
                return alike and (effect.aspect == Aspect.HAS or Item(moved).is_stack)
            case Aspect.ROOM:
                return subject.type == ITEM and (holds_things or alike)
        return fact.aspect in (Aspect.WITHIN, Aspect.LIT)


def _moved(fact: Fact) -> int:
    return fact.detail if fact.aspect == Aspect.HAS and isinstance(fact.detail, int) else fact.subject
