"""A step that a plan can take, and which steps could bring a fact about."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from miniworld.minds.planning.situation import HAS, PLACE, STATE, Situation
from miniworld.world.components.item import LIDLESS, OPEN
from miniworld.world.facts import PLUS, Aspect, Fact


@dataclass(frozen=True, eq=False)
class Step:
    """With no `line` it is a request to `target` for `thing`, or with no `thing` a state to end in."""

    line: str
    #: It completes "in order to ...".
    phrase: str
    needs: tuple[Fact, ...]
    effects: tuple[Fact, ...] = ()
    cost: float = 1
    #: What it is aimed at, and what it is done with.
    target: int | None = None
    thing: int | None = None
    #: Whether it has needs that cannot be foreseen, such as dice; and effects that cannot.
    chancy: bool = False
    eventful: bool = False
    #: How many of a stack it hands over towards a wish.
    delivers: int = 0
    #: Whether it rests on a sum, such as a price, that may have changed by the time that it is taken.
    estimated: bool = False
    #: The people whose belongings it counts on, as a price may on a seller's stock.
    counts_on: tuple[int, ...] = ()

    @property
    def verb(self) -> str:
        return self.line.partition(" ")[0]

    @property
    def is_request(self) -> bool:
        return not self.line and self.thing is not None

    @property
    def key(self) -> tuple[str, int | None]:
        """It tells `go north` from one room and from another apart, and stays the same from turn to turn."""
        return self.line or self.phrase, self.target


class Way(NamedTuple):
    """One way to make a fact true: all these needs, and then the step if there is one."""

    needs: tuple[Fact, ...]
    step: Step | None = None


def _raises(effect: Fact, need: Fact) -> bool:
    """Tell whether an effect on the need's variable could help to meet it."""
    if effect.relation != PLUS:
        return need.admits(effect.value) or effect.relation == need.relation == ">="
    rises = isinstance(effect.value, int | float) and effect.value > 0
    return need.relation in ("==", "!=") or rises == need.relation.startswith(">")


class Means:
    """Reads steps backwards, from what is wanted to what would bring it about."""

    def __init__(self, start: Situation, steps: Iterable[Step]) -> None:
        self.start, self.steps = start, list(steps)
        self._actor = start.setting.actor
        self._causes: defaultdict[tuple[Any, ...], list[tuple[Fact, Step]]] = defaultdict(list)
        self._walks: defaultdict[object, list[Step]] = defaultdict(list)
        for step in self.steps:
            for effect in step.effects:
                moves = effect.aspect == Aspect.ROOM
                variable = (PLACE, effect.subject, None) if moves else effect.variable
                self._causes[variable].append((effect, step))
                if moves and effect.subject == self._actor:
                    self._walks[effect.value].append(step)

    def ways_to(self, need: Fact) -> Iterator[Way]:
        aspect, subject, detail = need.variable
        setting, wanted = self.start.setting, need.admits(True) and not need.admits(False)
        match aspect:
            case Aspect.REACHES if wanted and isinstance(detail, int):
                yield from self._ways_to_reach(detail)
            case Aspect.LIT if wanted:
                if isinstance(room := detail or self.start.here, int):
                    yield Way((Fact(STATE, room, "dark", False),))
                for light in setting.lights:
                    yield Way((Fact(STATE, light, "light"), Fact(PLACE, light, None, self._actor)))
            case Aspect.HAS_KEY if wanted:
                yield Way((Fact(HAS, subject, detail, 1, ">="), *self._unpacked(detail)))
            case Aspect.HAS:
                yield from self._ways_to_have(need)
            case Aspect.ROOM if subject == self._actor and need.relation == "==":
                yield from (Way(step.needs, step) for step in self._walks[need.value])
            case Aspect.ROOM if subject not in setting.people:
                yield from (Way(step.needs, step) for _, step in self._causes[PLACE, subject, None])
            case Aspect.REACHES | Aspect.LIT | Aspect.WITHIN | Aspect.HAS_ROOM_FOR:
                # These come of walking away or putting something down, which any plan may do.
                yield Way(())
            case _:
                causes = self._causes[(PLACE, subject, None) if aspect == Aspect.ROOM else need.variable]
                yield from (Way(step.needs, step) for effect, step in causes if _raises(effect, need))

    def _unpacked(self, key: Any) -> tuple[Fact, ...]:
        """Give the lids that stand between the actor and a key that is carried in a box."""
        around = list(self.start.around(key))
        return tuple(self._lids(around[: around.index(self._actor)])) if self._actor in around else ()

    def _lids(self, boxes: Iterable[int]) -> Iterator[Fact]:
        for box in boxes:
            if self.start.get((STATE, box, "container")) != LIDLESS:
                yield Fact(STATE, box, "container", OPEN)

    def _ways_to_reach(self, id: int) -> Iterator[Way]:
        start = self.start
        shown = (Fact(STATE, id, "hidden", False),)
        if (access := self._access([*start.around(id)], id not in start.setting.people)) is not None:
            yield Way((*shown, *access))
        for effect, step in self._causes[PLACE, id, None]:
            # Its own handling needs it within reach already.
            if effect.value is not None and Fact(Aspect.REACHES, self._actor, id) not in step.needs:
                place = int(effect.value)
                if (access := self._access([place, *start.around(place)], True)) is not None:
                    yield Way((*step.needs, *shown, *access), step)

    def _access(self, around: list[int], needs_light: bool) -> tuple[Fact, ...] | None:
        """Give what it takes to get at something in these places, or None if nothing would do."""
        setting = self.start.setting
        for depth, place in enumerate(around):
            lids = tuple(self._lids(around[:depth]))
            if place in setting.people:
                return lids if place == self._actor else None
            if place in setting.rooms:
                there = Fact(Aspect.ROOM, self._actor, None, place)
                return (there, *lids, *(self.lighting(place) if needs_light else ()))
        return None

    def lighting(self, room: int) -> tuple[Fact, ...]:
        """Give what it takes to see in a room."""
        start = self.start
        burning = (light for light in start.setting.lights if start.get((STATE, light, "light")))
        if not start.get((STATE, room, "dark")) or any(start.place(light) == room for light in burning):
            return ()
        # Its detail keeps it from being taken for the light where the actor now stands.
        return (Fact(Aspect.LIT, self._actor, room),)

    def _ways_to_have(self, need: Fact) -> Iterator[Way]:
        start, holder = self.start, need.subject
        short = isinstance(need.value, int | float) and need.value > start.value(need)
        more = short if need.relation == "==" else not need.relation.startswith("<")
        for effect, step in self._causes[need.variable]:
            if (isinstance(effect.value, int | float) and effect.value > 0) == more:
                yield Way(step.needs, step)
        for thing in start.setting.of_kind(need.detail):
            if more and short and holder in start.around(thing):
                continue  # Putting it down and picking it up again makes no more of it.
            for effect, step in self._causes[PLACE, thing, None]:
                if (effect.value == holder) == more:
                    yield Way(step.needs, step)

    def holds_now(self, need: Fact) -> bool:
        return not (need.aspect == Aspect.LIT and need.detail is not None) and self.start.holds(need)
