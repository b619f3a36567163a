"""What to try when no known steps meet a wish: leads first, then whatever has not been seen or tried."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import product

from miniworld.minds.planning.aims import state_of
from miniworld.minds.planning.effort import Effort
from miniworld.minds.planning.outlook import Outlook
from miniworld.minds.planning.search import Sketch
from miniworld.minds.planning.situation import HAS, PLACE, STATE
from miniworld.minds.planning.steps import Means, Step
from miniworld.rules.book import Rule, book_of, find_link
from miniworld.world.clock import FIRST_MOMENT
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import LIDLESS, OPEN, Item
from miniworld.world.facts import Aspect, Fact
from miniworld.world.objects import WorldObject
from miniworld.world.wishes import Wish, WishKind

#: How often a step is tried for what it might bring: a sure one, one that rests on dice, and a recipe.
_TRIES, _CHANCY_TRIES, _BATCHES = 1, 8, 12
#: People move about, so each room is tried for them this often.
_ROUNDS = 2
#: In steps, how much less promising a second look is than a first, and a box that nobody spoke of.
_SECOND_LOOK, _BESIDE_THE_POINT = 4, 8
_LAST_RESORT, _DEEPEST_RECIPE = 20, 12
_BUILT_IN = ("go", "take", "drop", "give", "put", "open", "close", "lock", "unlock", "examine")


class Curiosity:
    def __init__(self, wish: Wish, outlook: Outlook, means: Means, effort: Effort, sketch: Sketch) -> None:
        self._wish, self._outlook, self._means, self._effort = wish, outlook, means, effort
        self._beliefs, self._start, self._actor = outlook.beliefs, means.start, outlook.actor.id
        self._playing = wish.kind == WishKind.WIN
        self._steps = [step for step in means.steps if step.line and not outlook.wins(step)]
        #: The things, kinds of thing, people and rooms that are wanted and out of reach.
        self.lacking = dict.fromkeys(self._unfound())
        self.recipes: list[Step] = []
        for _ in range(_DEEPEST_RECIPE):
            known = len(self.recipes), len(self.lacking)
            self.lacking |= dict.fromkeys(_lacking(sketch))
            self.lacking |= dict.fromkeys(self._prices())
            recipes = [step for step in self._steps if self._makes(step)]
            if (len(recipes), len(self.lacking)) == known:
                break
            self.recipes, sketch = recipes, Sketch(means, recipes)

    def _unfound(self) -> Iterator[int]:
        wish, start = self._wish, self._start
        for name in (wish.thing, wish.place, wish.person):
            if name and name.id is not None and not self._is_found(name.id):
                yield name.id
        # Those that are known of may be out of reach, or too few.
        kind = wish.thing.id if wish.thing and wish.kind in (WishKind.BRING, WishKind.PUT) else None
        if kind is not None and not start.holds(self._has(kind)):
            yield kind

    def _prices(self) -> list[int]:
        """List the unseen things that some rule would take in exchange for one that is lacking.

        No step hands over what has never been seen, so no sketch could tell of them.
        """
        world, found = self._outlook.world, []
        for holder, kind in product(self._outlook.cast, ("give", "put")):
            for rule in book_of(world).rules_of(holder, kind):
                price = (
                    find_link(world, rule.trigger.slots["what"].source)
                    if "what" in rule.trigger.slots
                    else None
                )
                if price and not self._is_found(price.id) and self.lacking.keys() & _linked(rule):
                    found.append(price.id)
        return found

    def _is_found(self, kind: int) -> bool:
        known = (id for id in self._start.setting.of_kind(kind) if id in self._beliefs.perceived)
        return any(id in self._start.setting.rooms or self._start.room(id) for id in known)

    def rounds(self) -> Iterator[list[Step]]:
        """Yield lists of endings, the most promising first. Within a list the nearest is best."""
        yield [*self.recipes, *self._leads()]
        if self._playing:
            yield [*self._new_rooms(), *self._new_boxes(), *self._uncoverings(), *self._diversions()]
        elif self._seeks_a_thing():
            yield [*self._new_rooms(), *self._new_boxes(), *self._uncoverings(), *self._second_looks()]
        else:
            yield [*self._new_rooms(), *self._second_looks(self._start.setting.rooms)]
            if any(obj.has(Actor) for obj in self._lacking_objects()):
                walks = (step for step in self._steps if step.verb == "go")
                yield [step for step in walks if self._entries(step.target) < _ROUNDS]
            # Only a key, or a hidden way, could be of any use now.
            shut_out = self._start.setting.rooms - self._beliefs.visited.keys()
            yield [*(self._new_boxes() if shut_out else ()), *self._uncoverings()]
            return
        yield [*self._pockets(), *self._long_shots(), *(self._second_looks() if self._playing else ())]

    def _lacking_objects(self) -> list[WorldObject]:
        return [obj for id in self.lacking if (obj := self._outlook.world.get(id))]

    def _seeks_a_thing(self) -> bool:
        """Tell whether more is lacking than someone to find or a room to get to."""
        objects, thing = self._lacking_objects(), self._wish.thing
        by_name = thing is not None and thing.id is None
        return by_name or not objects or any(obj.has(Item) for obj in objects)

    def _has(self, kind: int) -> Fact:
        return Fact(HAS, self._actor, kind, self._wish.amount, ">=")

    def _entries(self, room: int | None) -> int:
        taken = self._effort.taken.items()
        return sum(times for (line, target), times in taken if target == room and line.startswith("go "))

    def _is_untried(self, step: Step) -> bool:
        return self._effort.taken[step.key] < (_CHANCY_TRIES if step.chancy else _TRIES)

    def _yields(self, step: Step) -> Iterator[int]:
        """Yield what a rule would make or fetch in this step, as opposed to what the step itself handles."""
        for aspect, subject, detail, value, _ in step.effects:
            if aspect == HAS and isinstance(detail, int) and isinstance(value, int | float) and value > 0:
                yield detail
            elif (
                aspect == PLACE and subject != step.thing and value not in (None, self._start.place(subject))
            ):
                yield subject

    def makes_the_thing(self, step: Step) -> bool:
        return self._wish.thing is not None and self._wish.thing.id in set(self._yields(step))

    def _makes(self, step: Step) -> bool:
        return self._effort.taken[step.key] < _BATCHES and any(
            id in self.lacking for id in self._yields(step)
        )

    def _look_in(self, place: int) -> Step | None:
        """Give the state in which a room's or a container's contents are in view."""
        if place in self._start.setting.rooms:
            there = Fact(Aspect.ROOM, self._actor, None, place)
            return state_of(there, *self._means.lighting(place))
        if (lid := self._start.get((STATE, place, "container"))) and place in self._beliefs.perceived:
            near = Fact(Aspect.REACHES, self._actor, place)
            return state_of(near, Fact(STATE, place, "container", LIDLESS if lid == LIDLESS else OPEN))
        return None

    def _leads(self) -> Iterator[Step]:
        """Yield a look in each place where something that is lacking was said to be."""
        for id in self.lacking:
            while (place := self._start.place(id)) is not None and id not in self._beliefs.perceived:
                if look := self._look_in(place):
                    yield replace(look, target=id)
                    break
                if place == id or id in self._beliefs.around(place):
                    break
                id = place

    def _new_rooms(self) -> Iterator[Step]:
        unseen = sorted(self._start.setting.rooms - self._beliefs.searched.keys())
        yield from filter(None, map(self._look_in, unseen))
        # A room known only of old may be dark, yet hold someone, or a light.
        for room in sorted(self._beliefs.familiar.intersection(unseen)):
            yield replace(state_of(Fact(Aspect.ROOM, self._actor, None, room)), cost=_SECOND_LOOK)

    def _new_boxes(self) -> Iterator[Step]:
        """Yield a look in each. They can wait while what is sought was said to be somewhere not yet found."""
        beliefs, start = self._beliefs, self._start
        is_elsewhere = any(start.place(id) not in (None, *beliefs.perceived) for id in self.lacking)
        for box in self._outlook.cast:
            is_new = box.id not in beliefs.searched and box.id not in start.setting.rooms
            if is_new and (look := self._look_in(box.id)):
                # At home one looks round the rooms before turning out the cupboards.
                at_home = _SECOND_LOOK if start.setting.rooms & beliefs.familiar else 0
                yield replace(look, cost=_BESIDE_THE_POINT if is_elsewhere else at_home)

    def _uncoverings(self) -> Iterator[Step]:
        return (step for step in self._steps if self._is_untried(step) and self._uncovers(step))

    def _uncovers(self, step: Step) -> bool:
        """Tell whether the step would show something new. A resident does not make things on a whim."""
        beliefs = self._beliefs
        for aspect, subject, detail, value, _ in step.effects:
            if aspect == Aspect.EXIT_HIDDEN and not value and detail not in beliefs.ways.get(subject, ()):
                return True
            if aspect == STATE and detail == "hidden" and not value and self._start.place(subject) is None:
                return True
            if aspect == Aspect.ROOM and subject == self._actor and value not in self._start.setting.rooms:
                return True
        return self._playing and any(not self._is_found(id) for id in self._yields(step))

    def _diversions(self) -> Iterator[Step]:
        """Yield what a player of a game does in passing: pockets, examines, and tries each verb."""
        for step in self._steps:
            if not self._effort.taken[step.key]:
                if step.verb == "take" and self._actor not in self._start.around(step.thing):
                    if not self._start.hands_are_full():
                        yield replace(step, cost=0)
                elif step.verb == "examine":
                    thing = self._outlook.world.get(step.target)
                    yield from [step] if thing and book_of(thing.world).rules_of(thing, "look") else []
                elif step.verb not in _BUILT_IN and self._changes_a_thing(step):
                    yield step

    def _changes_a_thing(self, step: Step) -> bool:
        """What only changes its user, as a drink does, is better kept until it is needed."""
        spends = any(effect.relation == "+" and effect.aspect == Aspect.PROPERTY for effect in step.effects)
        own = any(
            effect.subject == self._actor and effect.aspect == Aspect.PROPERTY for effect in step.effects
        )
        return bool(step.effects or step.eventful) and not (spends and own)

    def _second_looks(self, among: Container[int] | None = None) -> Iterator[Step]:
        effort = self._effort
        # What was set going has had its time, and may have changed what was seen meanwhile.
        settled = effort.hopeful_until if self._outlook.world.clock >= effort.hopeful_until else FIRST_MOMENT
        # Where nothing has been seen to go missing, what was not there before is hardly there now.
        is_lost = any(id in self._beliefs.last_place and not self._is_found(id) for id in self.lacking)
        cost = _SECOND_LOOK if is_lost or among else _LAST_RESORT
        for place, seen in sorted(self._beliefs.searched.items()):
            stale = seen.number < effort.began or (seen.at or FIRST_MOMENT) < settled
            if (
                (among is None or place in among)
                and stale
                and not seen.in_sight
                and (look := self._look_in(place))
            ):
                yield replace(look, cost=cost)

    def _pockets(self) -> Iterator[Step]:
        """Yield a close look at each person, which shows what they carry."""
        people = self._start.setting.people
        looks = (step for step in self._steps if step.verb == "examine" and step.target in people)
        return (step for step in looks if not self._effort.taken[step.key])

    def _is_called_for(self, id: int, source: Step) -> bool:
        """Tell whether the rules of something other than its source name this thing."""
        thing = self._outlook.world.get(id)
        others = (obj for obj in self._outlook.cast if obj.id != source.target)
        return thing is not None and any(thing.name in obj.fields.get("rules", "") for obj in others)

    def _long_shots(self) -> Iterator[Step]:
        """Yield the verbs whose results nobody can foresee, and those that make a thing not yet met."""
        # A thing that is wished for by name alone can be recognised only once it is seen.
        by_name = self._wish.thing is not None and self._wish.thing.id is None
        for step in self._steps:
            if step.verb not in _BUILT_IN and self._is_untried(step):
                new = (id for id in self._yields(step) if not self._is_found(id))
                novel = any(by_name or self._is_called_for(id, step) for id in new)
                # Nobody pays for a thing that they do not want, on the chance that something comes of it.
                is_a_gamble = step.eventful and not self._effort.taken[step.key] and not step.estimated
                if self._playing or novel or is_a_gamble:
                    yield step


def _linked(rule: Rule) -> set[int]:
    """Give the objects that a rule's steps name."""
    steps = (step for top in rule.trigger.steps for step in top.walk())
    links = (link for step in steps for expression in step.expressions() for link in expression.links)
    return {obj.id for link in links if (obj := find_link(rule.holder.world, link))}


def _lacking(sketch: Sketch) -> Iterator[int]:
    for fact in sketch.ways:
        counted = fact.aspect == HAS and fact.relation == ">=" and fact.value != 1
        unmet = (fact not in sketch.costs or counted) and not sketch.means.holds_now(fact)
        if unmet and fact.aspect in (HAS, Aspect.REACHES) and isinstance(fact.detail, int):
            yield fact.detail
