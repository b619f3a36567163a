"""Follows a rule's steps down every branch. It mirrors `firing` and `effects`, which a test holds it to."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from miniworld.errors import Refusal
from miniworld.rules.errors import RuleError
from miniworld.rules.foresight.course import REFUSED, STOPPED, Course, stands_apart
from miniworld.rules.foresight.estimates import Believer, Estimate, Inexpressible, variable
from miniworld.rules.foresight.narration import NARRATION, only_narrates, parts_of
from miniworld.rules.foresight.terms import Terms
from miniworld.rules.reading.expressions import Expression
from miniworld.rules.reading.grammar import CALLS, Sentence
from miniworld.rules.running.effects import LID_AFTER, MAX_COPIES
from miniworld.rules.running.firing import MAX_CALLS, OUTCOME, Firing, handed_down, summons_of
from miniworld.rules.running.swaying import SWAYING, worked_out
from miniworld.rules.values.lists import Ref, lots_of
from miniworld.rules.values.settable import SWITCHES
from miniworld.world.components.item import LIDLESS, LOCKED, OPEN, Item
from miniworld.world.components.location import Location
from miniworld.world.components.rules import LOST, WON
from miniworld.world.facts import PLUS, Aspect, Fact, Truth, arrival, is_at, is_in, state, unknown
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.goods import original_of
from miniworld.world.keeping import is_resident, may_win
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exit_named
from miniworld.world.rights import require_quota

# A rule with more ways to go than this is too tangled to plan with, and is unknown as a whole.
MOST_COURSES = 32
_MOST_ROUNDS, _MOST_STEPS = 20, 5_000
_WIZARDS_ONLY = ("announce everywhere", "score", "win", "lose")


class Foresight:
    """One rule on one deed. `room` is the rule's `here`, where the deed settles that."""

    def __init__(self, firing: Firing, room: WorldObject | None, start: Course, believed: Believer) -> None:
        self._firing, self._start, self._estimate = firing, start, Estimate(firing.scope, believed)
        self._given, self._calls, self._steps = dict(firing.scope.names), 0, 0
        self._room = firing.it if firing.it.type == ROOM else room
        # The unknown needs of steps that would break the rule as things stand.
        self._failing: set[Fact] = set()

    def courses(self) -> list[Course]:
        trigger = self._firing.rule.trigger
        try:
            if not trigger.mistake:
                ended = self._follow(trigger.steps, [self._start])
                return list(dict.fromkeys(replace(each, names={}, vague=frozenset()) for each in ended))
        except Inexpressible:
            pass
        return [self._lost_at(trigger, self._start)]

    def _unknown(self, step: Sentence) -> Fact:
        return unknown(self._firing.it, step.source)

    def _lost_at(self, step: Sentence, course: Course) -> Course:
        """The step may fail, and nobody can say what it does."""
        source = self._unknown(step)
        return course.doubting(source).causing(source, source)

    def _terms(self, course: Course) -> Terms:
        fresh = set(course.effects) - set(self._start.effects)
        holder = is_at(self._firing.it, None).variable
        astray = any(fact.aspect == Aspect.ROOM or fact.variable == holder for fact in fresh)
        # A boat's `here` is itself or its mooring, as its actor is aboard or not.
        astray = astray or self._firing.it.has(Location)
        self._enter(course)
        return Terms(self._firing, course, self._estimate, self._room, astray=astray)

    def _enter(self, course: Course) -> None:
        self._firing.scope.names = self._given | course.names

    def _is_quiet(self, step: Sentence) -> bool:
        return only_narrates(step, self._firing.source)

    def _follow(self, steps: Sequence[Sentence], courses: list[Course]) -> list[Course]:
        for index, step in enumerate(steps):
            if step.kind != "otherwise":  # Those are followed with their `If`.
                ways = ([old] if old.end else self._step(step, steps[index + 1 :], old) for old in courses)
                courses = list(dict.fromkeys(new for way in ways for new in way))
            if len(courses) > MOST_COURSES:
                raise Inexpressible
        return courses

    def _step(self, step: Sentence, later: Sequence[Sentence], course: Course) -> list[Course]:
        self._enter(course)
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise Inexpressible
        course = course if self._can_be_worked_out(step) else course.doubting(self._unknown(step))
        match step.kind:
            case "if" | "otherwise" if "value" in step.slots:
                unmet = self._where(step, False, course)
                if later and later[0].kind == "otherwise":
                    unmet = [new for old in unmet for new in self._step(later[0], later[1:], old)]
                met = self._follow(step.steps, self._where(step, True, course))
                chain = (step, *takewhile(lambda each: each.kind == "otherwise", later))
                doubts = {need for new in (*met, *unmet) for need in new.needs} & self._failing
                names_more = any(new.names != course.names for new in (*met, *unmet))
                return (
                    [course]
                    if all(map(self._is_quiet, chain)) and not (doubts or names_more)
                    else met + unmet
                )
            case "otherwise" | "weight":
                return self._follow(step.steps, [course])
            case "pick":
                lets = any(part.kind in ("let", *CALLS) for part in parts_of(step))
                chance = course if self._is_quiet(step) and not lets else course.doubting(self._unknown(step))
                return [new for option in step.steps for new in self._follow([option], [chance])]
            case "require":
                unmet = [replace(new, end=REFUSED) for new in self._where(step, False, course)]
                return self._where(step, True, course) + unmet
            case "players only":
                barred = self._firing.actor and is_resident(self._firing.actor)
                return [replace(course, end=REFUSED) if barred else course]
            case "win" if self._firing.actor and not may_win(self._firing.actor):
                return [replace(course, end=REFUSED)]
            case "refuse" | "stop":
                return [replace(course, end=REFUSED if step.kind == "refuse" else STOPPED)]
            case "let":
                return self._let(step.slots["local"], step.slots["value"], step, course)
            case "each" | "repeat":
                return self._loop(step, course)
            case "now" | "maybe":
                return self._call(step, course)
        return self._carry_out(step, course)

    def _let(self, name: str, value: Expression, step: Sentence, course: Course) -> list[Course]:
        for roughly in (False, True):
            terms = self._terms(course)
            try:
                named = course.naming(name, terms.estimate(terms.tree(value), roughly=roughly), vague=roughly)
            except (Inexpressible, RuleError):
                continue
            return named.needing_all(() if roughly else terms.assumed, self._unknown(step))
        return [course.naming(name, self._as_things_stand(value), vague=True)]

    def _as_things_stand(self, value: Expression) -> Any:
        try:
            return self._firing.scope.value(value)
        except RuleError:
            return 0

    def _loop(self, step: Sentence, course: Course) -> list[Course]:
        terms, source = self._terms(course), self._unknown(step)
        if self._is_quiet(step):
            lets = (
                part.slots.get("local", OUTCOME) for part in parts_of(step) if part.kind in ("let", *CALLS)
            )
            for name in lets:
                course = course.naming(name, course.names.get(name, 0), vague=True)
            return [course]
        rounds: list[tuple[Any, float, bool]]
        try:
            tree = terms.tree(step.slots["value"])
            if step.kind == "repeat":
                rounds = [(None, 1, False)] * min(int(terms.number(tree)), _MOST_ROUNDS + 1)
            else:
                lots, rough = lots_of(course.world, terms.estimate(tree)), terms.scope(roughly=True)
                rounds = [(thing, rough.rolled(amount), isinstance(amount, str)) for thing, amount in lots]
        except (Inexpressible, RuleError):
            return [self._lost_at(step, course)]
        if len(rounds) > _MOST_ROUNDS:
            return [self._lost_at(step, course)]
        outer = self._firing.scope.names["amount"]
        courses = course.needing_all(terms.assumed, source)
        for thing, amount, vague in rounds:
            if step.kind == "each":
                courses = [
                    c.naming(step.slots["local"], thing).naming("amount", amount, vague=vague)
                    for c in courses
                ]
            courses = self._follow(step.steps, courses)
        return [each.naming("amount", outer, vague="amount" in course.vague) for each in courses]

    def _call(self, step: Sentence, course: Course) -> list[Course]:
        firing, caller = self._firing, self._firing.source
        try:
            summons = summons_of(step, caller)
        except RuleError:
            return [self._lost_at(step, course)]
        if summons is None:
            return [course if OUTCOME in course.names else course.naming(OUTCOME, 0)]
        if summons.trigger.mistake or self._calls >= MAX_CALLS:
            return [self._lost_at(step, course)]
        # The blanks are filled under names that no rule can spell, lest one hide what the next reads.
        courses = [course]
        for name, value in summons.blanks.items():
            courses = [new for old in courses for new in self._let(f" {name}", value, step, old)]
        courses = [
            replace(
                old,
                names=handed_down(old.names) | {name: old.names[f" {name}"] for name in summons.blanks},
                vague=frozenset(name.strip() for name in old.vague if name[0] == " " or name == "amount"),
            )
            for old in courses
        ]
        firing.source, self._calls = summons.source, self._calls + 1
        ended = self._follow(summons.trigger.steps, courses)
        firing.source, self._calls = caller, self._calls - 1
        return [
            replace(
                new, names=course.names, vague=course.vague, end="" if new.end == STOPPED else new.end
            ).naming(OUTCOME, new.names[OUTCOME], vague=OUTCOME in new.vague)
            for new in ended
        ]

    def _can_be_worked_out(self, step: Sentence) -> bool:
        """Tries its expressions as things stand, which finds a dangling link or a sum of words."""
        firing = self._firing
        try:
            if step.kind == "roll":
                self._given["roll"] = firing.scope.number(firing.value(step))
            for expression in step.expressions():
                firing.scope.value(expression)
            if step.kind in ("tell", "tell others", "score", "win", "lose"):
                firing.character(step, firing.actor)
            if step.kind in SWAYING:
                worked_out(firing, step)
                return True
            aimed = step.kind in NARRATION and step.slots.keys() & {"thing", "place"}
            if not (firing.authority.owners and (aimed or step.kind in _WIZARDS_ONLY)):
                return True
        except RuleError:
            pass
        self._failing.add(self._unknown(step))
        return False

    def _where(self, step: Sentence, wanted: bool, course: Course) -> list[Course]:
        """The ways in which the step's condition comes out as wanted."""
        condition: Expression = step.slots["value"]
        source = unknown(self._firing.it, condition.source)._replace(value=wanted)

        def ways(node: ast.expr, wanted: bool, course: Course) -> list[Course]:
            match node:
                case ast.UnaryOp(ast.Not(), operand):
                    return ways(operand, not wanted, course)
                case ast.BoolOp(word, parts) if isinstance(word, ast.Or) == wanted:
                    return [new for part in parts for new in ways(part, wanted, course)]
                case ast.BoolOp(_, parts):
                    courses = [course]
                    for part in parts:
                        courses = [new for old in courses for new in ways(part, wanted, old)]
                        if len(courses) > MOST_COURSES:
                            raise Inexpressible
                    return courses
            terms = self._terms(course)
            terms.tree(condition)
            try:
                test = terms.test(node)
            except (Inexpressible, RuleError):
                return [course.doubting(source)]
            if isinstance(test, bool):
                return course.needing_all(terms.assumed, source) if test == wanted else []
            return course.needing_all([*terms.assumed, test if wanted else test.negated()], source)

        return ways(condition.tree, wanted, course)

    def _carry_out(self, step: Sentence, course: Course) -> list[Course]:
        terms, source = self._terms(course), self._unknown(step)
        try:
            effects = list(self._effects(step, terms))
        except (Inexpressible, RuleError, Refusal):
            return [self._lost_at(step, course)]
        courses = course.needing_all(terms.assumed, source)
        courses = [each.doubting(source) for each in courses] if terms.is_rough else courses
        for effect in effects:
            courses = [each.causing(effect, source) for each in courses]
        return courses

    def _effects(self, step: Sentence, terms: Terms) -> Iterator[Fact]:
        """Yields what the step does, and adds what it needs to `terms.assumed`."""
        firing, slots = self._firing, step.slots

        def changed(slot: str) -> WorldObject:
            obj = terms.object(terms.tree(slots[slot])) if slot in slots else terms.here()
            if not (slot == "place" and obj is firing.actor and step.kind in ("move", "create")):
                firing.authority.require_change(obj)
            return obj

        match step.kind.split():
            case ["set" | "add" | "subtract"]:
                yield self._assignment(step, terms, changed("owner"))
            case [verb, "exit"] if name := exit_named(room := changed("place"), slots["exit"]):
                aspect = Aspect.EXIT_HIDDEN if verb in ("hide", "reveal") else Aspect.EXIT_LOCKED
                yield Fact(aspect, room.id, name, verb in ("hide", "lock"))
            case ["hide" | "reveal" as verb] if (thing := changed("thing")).type == ITEM:
                yield state(thing, "hidden", verb == "hide")
            case [verb] if verb in LID_AFTER and Item(thing := changed("thing")).container not in (
                "",
                LIDLESS,
            ):
                # Unlocking an open box does nothing, nor does closing a locked one.
                if spared := {"unlock": OPEN, "close": LOCKED}.get(verb):
                    if Item(thing).container == spared:
                        terms.assumed.append(state(thing, "container", spared))
                        return
                    terms.assumed.append(state(thing, "container", spared).negated())
                yield state(thing, "container", LID_AFTER[verb])
            case ["move" | "create" | "remove" as verb]:
                place = None if verb == "remove" else changed("place")
                source = changed("source") if "source" in slots else None
                yield from self._movement(step, terms, changed("thing"), source, place)
            case ["win" | "lose" as verb] if firing.actor:
                terms.assumed.append(state(firing.actor, "ending", ""))
                yield state(firing.actor, "ending", WON if verb == "win" else LOST)
            case ["start" | "cancel"]:
                yield self._unknown(step)
            case _ if step.kind not in (*NARRATION, "roll"):
                raise Inexpressible

    def _assignment(self, step: Sentence, terms: Terms, obj: WorldObject) -> Fact:
        name = step.slots["property"]
        if "key" in step.slots:
            name = self._firing.scope.key(terms.estimate(terms.tree(step.slots["key"])))
        target = variable(obj, name)
        is_switch = step.kind == "set" and name in SWITCHES and obj.has(SWITCHES[name][1])
        if target.aspect != Aspect.PROPERTY and not is_switch:
            raise Inexpressible
        if step.kind != "set" and not isinstance(Truth(obj.world).value(target), int | float):
            raise Inexpressible
        try:
            tree = terms.tree(step.slots["value"])
            value = terms.estimate(tree) if step.kind == "set" else terms.number(tree, roughly=True)
        except Inexpressible:
            return self._unknown(step)
        if isinstance(value, Ref | list | dict):
            return self._unknown(step)
        old: Any = next((fact.value or 0 for fact in terms.assumed if fact.variable == target.variable), None)
        if step.kind == "set" and all(type(number) in (int, float) for number in (old, value)):
            # `Set gold to gold + 2` is a sum, and can be done again.
            return target._replace(value=value - old, relation=PLUS)
        if step.kind == "set":
            return target._replace(value=value if target.aspect == Aspect.PROPERTY else bool(value))
        return target._replace(value=value if step.kind == "add" else -value, relation=PLUS)

    def _movement(
        self,
        step: Sentence,
        terms: Terms,
        thing: WorldObject,
        source: WorldObject | None,
        place: WorldObject | None,
    ) -> Iterator[Fact]:
        counted = "amount" in step.slots
        amount = max(0, int(terms.number(terms.tree(step.slots["amount"]), roughly=True))) if counted else 1
        world, owners = thing.world, self._firing.authority.owners
        if step.kind == "move" and thing.type == CHARACTER and place and place.type == ROOM:
            yield is_in(thing, place)
        elif thing.type != ITEM or place is world.root or place is thing:
            raise Inexpressible
        elif step.kind == "create" and place:
            kind = original_of(thing)
            if len(world.heirs_of(kind.id)) + amount > MAX_COPIES or (owners and amount > 1):
                raise Inexpressible
            for owner in filter(None, owners):
                require_quota(owner)
            yield Fact(Aspect.HAS, place.id, kind.id, amount, PLUS)
        elif source:
            # Unless both stand apart, the one may be inside the other, and the sums would not come out.
            is_sure = not place or source.type == CHARACTER or (stands_apart(source) and stands_apart(place))
            if Item(thing).container or source is place or not is_sure or owners:
                raise Inexpressible
            terms.assumed.append(Fact(Aspect.HAS, source.id, thing.id, amount, ">="))
            if place and place.type == ITEM and not stands_apart(place):
                terms.assumed.append(Fact(Aspect.WITHIN, place.id, source.id, False))
            yield Fact(Aspect.HAS, source.id, thing.id, -amount, PLUS)
            if place:
                yield Fact(Aspect.HAS, place.id, thing.id, amount, PLUS if stands_apart(place) else ">=")
        elif counted:
            raise Inexpressible
        elif place:
            if Item(thing).is_stack:
                terms.assumed.append(state(thing, "count", Item(thing).count))
            if place.type == ITEM and Item(thing).container:
                terms.assumed.append(Fact(Aspect.WITHIN, place.id, thing.id, False))
            yield arrival(thing, place)
        else:
            yield is_at(thing, None)
            if Item(thing).container:
                yield self._unknown(step)  # What it held falls out.
