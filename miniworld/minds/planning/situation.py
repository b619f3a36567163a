"""How things stand in someone's belief, now or after some imagined steps. It never reads the world."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from miniworld.world.beliefs.beliefs import Variable
from miniworld.world.components.item import LIDLESS, OPEN
from miniworld.world.facts import PLUS, Aspect, Fact

PLACE, STATE, HAS = Aspect.PLACE, Aspect.STATE, Aspect.HAS


@dataclass(frozen=True)
class Setting:
    """What no step changes, and the values from which steps start."""

    actor: int
    values: Mapping[Variable, Any]
    rooms: frozenset[int]
    people: frozenset[int]
    #: The things that are known to count as each kind. A kind that is not listed is only itself.
    kinds: Mapping[int, tuple[int, ...]]
    #: The things that give light, or could be made to.
    lights: tuple[int, ...]
    carried: frozenset[int]
    carry_limit: int

    def of_kind(self, kind: Any) -> tuple[int, ...]:
        return self.kinds.get(kind, (kind,))


class Situation:
    """A `HAS` variable holds only what rules have made or spent beyond the things that are known."""

    __slots__ = ("changes", "here", "setting")

    def __init__(self, setting: Setting, changes: dict[Variable, Any] | None = None) -> None:
        self.setting, self.changes = setting, changes or {}
        self.here: int | None = self.place(setting.actor)

    def get(self, variable: Variable) -> Any:
        changes = self.changes
        return changes[variable] if variable in changes else self.setting.values.get(variable)

    def place(self, id: Any) -> Any:
        return self.get((PLACE, id, None))

    def around(self, id: Any) -> Iterator[int]:
        """Yield what holds it, and so on out to its room."""
        seen = [id]
        while (id := self.place(id)) is not None and id not in seen:
            yield id
            if id in self.setting.rooms:
                return
            seen.append(id)

    def room(self, id: int) -> int | None:
        return next((place for place in self.around(id) if place in self.setting.rooms), None)

    def count(self, thing: int) -> int:
        stated = self.get((STATE, thing, "count"))
        return stated if isinstance(stated, int) and stated > 0 else 1

    def _exposed_to(self, thing: int) -> int | None:
        """Give the room or the person in which it lies behind no lid."""
        if not self.get((STATE, thing, "hidden")):
            for place in self.around(thing):
                if place in self.setting.rooms or place in self.setting.people:
                    return place
                if self.get((STATE, place, "container")) not in (OPEN, LIDLESS):
                    break
        return None

    def _is_lit(self) -> bool:
        if self.here is None or not self.get((STATE, self.here, "dark")):
            return True
        burning = (light for light in self.setting.lights if self.get((STATE, light, "light")))
        return any(self._exposed_to(light) in (self.here, self.setting.actor) for light in burning)

    def _held(self, holder: int, kind: Any) -> list[int]:
        return [thing for thing in self.setting.of_kind(kind) if holder in self.around(thing)]

    def hands_are_full(self) -> bool:
        actor = self.setting.actor
        if len(self.setting.carried) + len(self.changes) < self.setting.carry_limit:
            return False
        moved = {id for aspect, id, _ in self.changes if aspect == PLACE}
        return sum(self.place(id) == actor for id in self.setting.carried | moved) >= self.setting.carry_limit

    def holds(self, fact: Fact) -> bool:
        return fact.admits(self.value(fact))

    def value(self, fact: Fact) -> Any:
        aspect, subject, detail = variable = fact[:3]
        match aspect:
            case Aspect.ROOM:
                return subject if subject in self.setting.rooms else self.room(subject)
            case Aspect.REACHES if detail in self.setting.people:
                return self.place(detail) == self.here
            case Aspect.REACHES if isinstance(detail, int):
                top = self._exposed_to(detail)
                return top == subject or (top is not None and top == self.here and self._is_lit())
            case Aspect.HAS:
                return sum(map(self.count, self._held(subject, detail))) + (self.get(variable) or 0)
            case Aspect.HAS_KEY:
                keys = self.setting.of_kind(detail)
                made = self.get((HAS, subject, detail)) or 0
                return made > 0 or any(self._exposed_to(key) == subject for key in keys)
            case Aspect.WITHIN:
                return any(place == detail for place in self.around(subject))
            case Aspect.LIT:
                return self._is_lit()
            case Aspect.HAS_ROOM_FOR:
                return subject != self.setting.actor or not self.hands_are_full()
            case Aspect.PROPERTY:
                return self.get(variable) or 0
            case Aspect.STATE if detail == "count":
                return self.count(subject)
        return self.get(variable)

    def after(self, effects: Iterable[Fact]) -> Situation:
        new = Situation(self.setting, dict(self.changes))
        for effect in effects:
            new._undergo(effect)
        new.here = new.place(self.setting.actor)
        return new

    def _set(self, variable: Variable, value: Any) -> None:
        """Keep only what differs from the start, so that two ways to one situation compare equal."""
        if (value or None) == (self.setting.values.get(variable) or None):
            self.changes.pop(variable, None)
        else:
            self.changes[variable] = value

    def _undergo(self, effect: Fact) -> None:
        variable, value = effect.variable, effect.value
        if effect.aspect == HAS and isinstance(value, int | float):
            self._gain(effect, int(value if effect.relation == PLUS else max(0, value - self.value(effect))))
        elif effect.relation == PLUS and isinstance(value, int | float):
            before = self.get(variable)
            self._set(variable, (before if isinstance(before, int | float) else 0) + value)
        elif effect.relation == "==":
            self._set((PLACE, effect.subject, None) if effect.aspect == Aspect.ROOM else variable, value)

    def _gain(self, effect: Fact, amount: int) -> None:
        for thing in self._held(effect.subject, effect.detail) if amount < 0 else ():
            spent = min(-amount, self.count(thing))
            amount += spent
            if spent == self.count(thing):
                self._set((PLACE, thing, None), None)
            elif spent:
                self._set((STATE, thing, "count"), self.count(thing) - spent)
        self._set(effect.variable, (self.get(effect.variable) or 0) + amount)
