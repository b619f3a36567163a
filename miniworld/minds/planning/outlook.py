"""What a character has to plan with: its beliefs as a situation, and the steps that it knows of.

This alone reads the world, and only for how perceived things work: their rules, their kind, which key
fits. Where anything is, and in what state, comes from beliefs.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from miniworld.commands.engine.cast import Cast
from miniworld.commands.engine.registry import Action, Registry
from miniworld.minds.planning.situation import PLACE, STATE, Setting, Situation
from miniworld.minds.planning.steps import Step
from miniworld.rules.book import book_of
from miniworld.rules.foresight.actions import each_action
from miniworld.rules.reading.spelling import folded
from miniworld.rules.values.scope import properties
from miniworld.world.beliefs.beliefs import Beliefs, Variable
from miniworld.world.components.actor import Actor, Walker
from miniworld.world.components.item import Carrier, Item
from miniworld.world.components.location import Location
from miniworld.world.components.rules import LOST, WON
from miniworld.world.facts import STAYS, Aspect, Fact, is_in
from miniworld.world.fields import CHARACTER
from miniworld.world.graph import breadth_first
from miniworld.world.keeping import is_kept_from, is_way_kept_from, will_part_with
from miniworld.world.objects import WorldObject
from miniworld.world.perception import ways_from
from miniworld.world.rights import may_enter

#: A plan is made with the nearest rooms and things, and with whatever its aim names.
_MOST_ROOMS, _MOST_THINGS, _MOST_HOLDABLE = 40, 120, 16
_CHANCY_COST, _THEFT_COST = 2, 3
_BETWEEN_PAUSES = 32
_PARTING = ("drop", "give", "put")


def situation_of(actor: WorldObject, beliefs: Beliefs, lights: Iterable[int] = ()) -> Situation:
    world = actor.world
    values: dict[Variable, Any] = {variable: belief.value for variable, belief in beliefs.facts.items()}
    for own in (world.root, actor):
        values.update(((Aspect.PROPERTY, own.id, key), value) for key, value in properties(own).items())
    known = [obj for id in sorted(beliefs.perceived) if (obj := world.get(id))]
    kinds: defaultdict[int, list[int]] = defaultdict(list)
    for thing in (obj for obj in known if obj.has(Item)):
        values[STATE, thing.id, "fixed"] = Item(thing).fixed
        for kind in thing.lineage():
            kinds[kind.id].append(thing.id)
    for room, ways in beliefs.ways.items():
        stated = Location(obj).exits if (obj := world.get(room)) else {}
        for name in stated:
            values.setdefault((Aspect.EXIT_HIDDEN, room, name), name not in ways)
    burning = [id for (_, id, name), value in values.items() if name == "light" and value is True]
    rooms = {*beliefs.visited, *(beyond for ways in beliefs.ways.values() for beyond in ways.values())}
    here = actor.room.id if actor.room else 0
    can_see = (seen := beliefs.searched.get(here)) and seen.in_sight
    if can_see and not any(here == beliefs.room_of(light) for light in burning):
        values[STATE, here, "dark"] = False  # Someone else has a light.
    setting = Setting(
        actor.id,
        values,
        frozenset(rooms),
        frozenset(obj.id for obj in known if obj.has(Actor) and not obj.has(Item)),
        {kind: tuple(dict.fromkeys([*things, kind])) for kind, things in kinds.items()},
        tuple(dict.fromkeys([*burning, *lights])),
        frozenset(beliefs.contents(actor.id)),
        Carrier(actor).limit,
    )
    return Situation(setting)


class Outlook:
    """Make one with `await Outlook.of(...)`."""

    def __init__(
        self, actor: WorldObject, beliefs: Beliefs, wanted: list[WorldObject], barriers: list[int], since: int
    ) -> None:
        self._since = since
        self.actor, self.beliefs, self.world = actor, beliefs, actor.world
        self._barriers = [room for room in barriers if room not in beliefs.visited]
        self.cast = self._cast(wanted)
        self.steps: list[Step] = []
        self.start: Situation

    @classmethod
    async def of(
        cls,
        actor: WorldObject,
        registry: Registry,
        beliefs: Beliefs,
        wanted: list[WorldObject],
        barriers: list[int],
        since: int = 0,
    ) -> Outlook:
        """`wanted` are the perceived objects that the aim names, and `barriers` rooms that turned it back.

        What someone was seen to carry before the event numbered `since` is no longer relied on.
        """
        outlook = cls(actor, beliefs, wanted, barriers, since)
        if not await outlook._survey(registry, wanted, pausing=True):
            outlook = cls(actor, beliefs, wanted, barriers, since)
            await outlook._survey(registry, wanted, pausing=False)
        return outlook

    async def _survey(self, registry: Registry, wanted: list[WorldObject], *, pausing: bool) -> bool:
        """List the steps. Give False if an object came or went during a pause, which spoils the list."""
        cast, population = Cast(self.actor, self.cast), self.world.revisions["type"]
        cast.holdable = self._holdable(wanted)
        found: dict[Action, Step | None] = {}
        for number, action in enumerate(each_action(registry, cast, self._believed), 1):
            found[action] = self._step(action)
            # A rule's verb, which has no deeds, takes far longer to work out than a command.
            if pausing and (number % _BETWEEN_PAUSES == 0 or not action.deeds):
                await asyncio.sleep(0)
                if self.world.revisions["type"] != population:
                    return False
        self.steps = [step for step in found.values() if step and (step.verb != "go" or self._can_walk)]
        self.steps += self._walks_beyond() if self._can_walk else ()
        lit = (effect for step in self.steps for effect in step.effects if effect.detail == "light")
        self.start = situation_of(self.actor, self.beliefs, (effect.subject for effect in lit))
        return True

    @cached_property
    def _at_first_sight(self) -> Situation:
        """The start, but for the lights that only the steps can tell of."""
        return situation_of(self.actor, self.beliefs)

    def _believed(self, fact: Fact) -> Any:
        return self._at_first_sight.value(fact)

    def _is_anothers(self, need: Fact) -> bool:
        holder = self.world.objects[need.subject]
        return need.aspect == Aspect.HAS and holder is not self.actor and holder.type == CHARACTER

    def has_not_seen_into(self, holder: int) -> bool:
        seen = self.beliefs.searched.get(holder)
        return seen is None or (seen.number < self._since and seen.at is not None)

    @property
    def _can_walk(self) -> bool:
        return self.actor.has(Walker)

    def _cast(self, wanted: list[WorldObject]) -> list[WorldObject]:
        beliefs, here = self.beliefs, self.actor.room
        walk = breadth_first([here.id] if here else [], lambda room: beliefs.ways.get(room, {}).items())
        rooms = list(islice((room for room, _, _ in walk if room in beliefs.visited), _MOST_ROOMS))
        ids = [self.actor.id, *rooms]
        for holder in ids:
            ids += [id for id in beliefs.contents(holder) if id != self.actor.id and id not in rooms]
            if len(ids) > len(rooms) + _MOST_THINGS:
                break
        ids = ids[: len(rooms) + _MOST_THINGS]
        ids += [id for obj in wanted for id in (obj.id, *beliefs.around(obj.id))]
        ids += self._barriers
        found = (self.world.get(id) for id in dict.fromkeys(ids) if id in beliefs.perceived)
        # A room that was only seen through an exit may hold rules that nobody could know of.
        met = {*beliefs.visited, *self._barriers}
        return [obj for obj in found if obj and (obj.has(Item) or obj.has(Actor) or obj.id in met)]

    def _holdable(self, wanted: list[WorldObject]) -> list[WorldObject]:
        """Choose what might be worth putting down or handing over, since every such pairing is a step."""
        holders = (each for obj in (*self.cast, self.world.root) for each in obj.lineage())
        rules = "\n".join(holder.fields.get("rules", "") for holder in holders).casefold()
        things = [obj for obj in self.cast if obj.has(Item) and not Item(obj).fixed]
        carried = self.beliefs.contents(self.actor.id)
        ranked = [
            *(thing for thing in things if thing in wanted),
            *(thing for thing in things if any(kind.name.casefold() in rules for kind in thing.lineage())),
        ]
        rest = sorted(things, key=lambda thing: thing.id not in carried)
        spare = rest if len(carried) + 4 > Carrier(self.actor).limit else rest[: len(carried)]
        return list(dict.fromkeys([*ranked[:_MOST_HOLDABLE], *spare[:_MOST_HOLDABLE]]))

    def _walks_beyond(self) -> Iterator[Step]:
        """Yield the walks that no command declares: from far rooms, and into and out of vessels."""
        actor, near = self.actor, {obj.id for obj in self.cast}
        for id, ways in self.beliefs.ways.items():
            room = self.world.get(id)
            for name, to in ways.items():
                beyond = self.world.get(to)
                if not (room and beyond) or (id in near and name in Location(room).exits):
                    continue
                if may_enter(actor, beyond) and not is_way_kept_from(actor, ways_from(room).get(name, {})):
                    needs = (is_in(actor, room), Fact(Aspect.EXIT_LOCKED, id, name, False))
                    yield Step(f"go {name}", f"go to {beyond.name}", needs, (is_in(actor, beyond),), 1, to)

    def _step(self, action: Action) -> Step | None:
        move, needs, effects, deeds = action
        actor, verb = self.actor, move.line.partition(" ")[0]
        handled = deeds[0].thing if deeds and deeds[0].kind in ("take", *_PARTING) else None
        if move.writes or not self._is_allowed(action, handled):
            return None
        if handled and Item(handled).is_stack:
            # A stack is declared by its present count, which may not be the one that is remembered.
            place = next((e.subject for e in effects if e.aspect == Aspect.HAS and e.relation == ">="), None)
            needs = tuple(need for need in needs if need.variable != (STATE, handled.id, "count"))
            kept = (e for e in effects if e.relation != ">=" and e.variable != (PLACE, handled.id, None))
            effects = (Fact(PLACE, handled.id, None, place), *kept)
        chancy = any(need.aspect == Aspect.UNKNOWN for need in needs)
        owner = Item(handled).belongs_to if handled and verb == "take" else None
        return Step(
            move.line,
            move.phrase,
            tuple(need for need in needs if self._can_be_judged(need)),
            tuple(effect for effect in effects if effect.aspect not in (Aspect.UNKNOWN, Aspect.USED)),
            _THEFT_COST if owner not in (None, actor.id) else _CHANCY_COST if chancy else 1,
            move.target,
            handled.id if handled else None,
            chancy,
            any(effect.aspect == Aspect.UNKNOWN for effect in effects),
            estimated=any(need.relation == STAYS for need in needs),
            counts_on=tuple(dict.fromkeys(need.subject for need in needs if self._is_anothers(need))),
        )

    def _has_aged(self, need: Fact) -> bool:
        """Tell whether it is a property that the clock changes, and was last seen before this effort."""
        seen = self.beliefs.facts.get(need.variable)
        is_old = seen is not None and not seen.in_sight and seen.number < self._since
        return is_old and folded(str(need.detail)) in book_of(self.world).names_set_by_the_clock

    def _can_be_judged(self, need: Fact) -> bool:
        """A need that cannot be judged from here is hoped to hold."""
        if need.relation == STAYS or (self._is_anothers(need) and self.has_not_seen_into(need.subject)):
            return False
        if need.aspect == Aspect.PROPERTY and (need.subject in self.beliefs.familiar or self._has_aged(need)):
            return False
        if need.aspect == STATE and need.detail == "hidden" and need.subject not in self.beliefs.perceived:
            return False
        return need.aspect not in (Aspect.UNKNOWN, Aspect.MAY_ENTER)

    def _is_allowed(self, action: Action, handled: WorldObject | None) -> bool:
        actor, world, verb = self.actor, self.world, action.move.line.partition(" ")[0]
        if Fact(STATE, actor.id, "ending", LOST) in action.effects:
            return False
        for need in action.needs:
            subject = world.objects[need.subject]
            if need.aspect == Aspect.MAY_ENTER and not may_enter(actor, world.objects[int(need.detail or 0)]):
                return False
            if need[:2] == (Aspect.ROOM, actor.id) and need.value in self._barriers:
                return False  # All that is known of such a room is what it takes to get in.
            at_exit = need.aspect == Aspect.EXIT_HIDDEN and verb in ("go", "lock", "unlock")
            if at_exit and not self._knows_way(subject, str(need.detail)):
                return False
        if handled and verb in _PARTING and not will_part_with(actor, handled):
            return False
        if verb != "go" and action.deeds[:1] and action.deeds[0].kind != "look" and not actor.has(Carrier):
            return False
        target = world.get(action.move.target)
        touched = [] if verb in ("examine", "drop", "give") else [target, handled]
        return not any(is_kept_from(actor, obj) for obj in touched if obj)

    def _knows_way(self, room: WorldObject, name: str) -> bool:
        known = name in self.beliefs.ways.get(room.id, {})
        return known and not is_way_kept_from(self.actor, Location(room).exits.get(name, {}))

    def wins(self, step: Step) -> bool:
        return Fact(STATE, self.actor.id, "ending", WON) in step.effects
