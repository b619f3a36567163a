"""Finds what is wrong in rules without running them, for `check`."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.registry import Registry
from miniworld.rules.book import find_link, follow_link, holders_of
from miniworld.rules.checking.idle import LIKE_A_RULE, idle_steps, idle_trigger, unbulleted
from miniworld.rules.errors import RuleError, suggestion
from miniworld.rules.reading.expressions import Expression
from miniworld.rules.reading.grammar import CALLS, Sentence, read_rules
from miniworld.rules.reading.groups import examples_in
from miniworld.rules.reading.phrases import read_phrase
from miniworld.rules.reading.spelling import folded
from miniworld.rules.running.authority import require_commandable
from miniworld.rules.running.firing import OUTCOME, summons_of
from miniworld.rules.running.swaying import SWAYING, require_condition, require_mind
from miniworld.rules.values.scope import FACTS, SUBJECTS, read_property
from miniworld.rules.values.settable import SWITCHES, require_settable
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Identity, Placed
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exit_named
from miniworld.world.values import read_number
from miniworld.world.world import World

_MOST_IN_A_FILE = 200
_NEED_AN_ACTOR = ("tell", "tell others", "score", "win", "lose")
_ITEM_TRIGGERS = ("take", "take from", "drop", "put", "open", "close", "lock", "unlock", "create")
_CHARACTER_TRIGGERS = ("give", "show", "talk", "ask", "reflex")


class Mistake(NamedTuple):
    """`line` counts from 0 in the object's rules."""

    id: int
    line: int
    cause: str
    remedy: str
    warning: bool = False


def properties_of(world: World) -> set[str]:
    """Every name that a condition can read and find a value under."""
    stated = (folded(key) for id in world.having("props") for key in world.objects[id].fields["props"])
    rules = (rule for id in world.having("rules") for rule in read_rules(world.objects[id].fields["rules"]))
    steps = (step for rule in rules for step in rule.walk() if step.kind in ("set", "add", "subtract"))
    return {*SUBJECTS, *FACTS, *stated, *(step.slots["property"] for step in steps)}


def _own_names(obj: WorldObject, rule: Sentence) -> set[str]:
    """Give the names that a rule makes up, and for a shared rule the properties that its file explains."""
    names = {step.slots["local"] for step in rule.walk() if "local" in step.slots}
    if any(step.kind in CALLS for step in rule.walk()):
        names.add(OUTCOME)
    if rule.kind == "to":
        names.update([OUTCOME, *rule.slots["wording"].blanks])
    if rule.group or rule.kind == "to":
        names.update(examples_in(obj.description, *Identity(obj).sections.values()))
    return names


def _expressions(obj: WorldObject, step: Sentence) -> list[Expression]:
    summons = summons_of(step, obj) if step.kind in CALLS else None
    return [*step.expressions(), *(summons.blanks.values() if summons else ())]


class _Reviewer:
    def __init__(self, world: World, registry: Registry, sources: list[WorldObject]) -> None:
        self.world, self.registry = world, registry
        self.properties = properties_of(world)
        self.timers: set[str] = set()
        self.awaited: set[str] = set()
        for step in (
            step for obj in sources for rule in read_rules(obj.fields["rules"]) for step in rule.walk()
        ):
            if step.kind == "start":
                self.timers.add(step.slots["timer"])
            elif step.kind == "timer":
                self.awaited.add(step.slots["timer"])

    def owners(self, obj: WorldObject, step: Sentence) -> list[WorldObject]:
        """Whose property a step sets, as far as can be told without running it. One of a kind will do."""
        owner = step.slots["owner"]
        if owner.links:
            return [follow_link(self.world, owner.source)] if owner.source == owner.links[0] else []
        word = owner.source.casefold()
        if word == "it":
            return self.world.heirs_of(obj.id)[:1] or [obj]
        if word == "here" and obj.place:
            return [obj.place]
        found = {"world": self.world.root, "actor": self.world.player, "here": self.world.start}.get(word)
        return [found] if found else []

    def check_trigger(self, obj: WorldObject, rule: Sentence) -> None:
        kind = rule.kind.removeprefix("before ")
        # A mark may be on things of any type, and a rule that cannot happen to one merely rests.
        is_mixed = bool(rule.group and rule.group.marks)
        for kinds, needed in ((_ITEM_TRIGGERS, Item), (_CHARACTER_TRIGGERS, Actor)):
            if kind in kinds and not obj.has(needed) and not is_mixed:
                raise RuleError(
                    f"`{rule.source}` never happens to a {obj.type}.",
                    f"Move it to the {needed.types[0]}'s file.",
                )
        if kind == "begin" and obj is not self.world.root and not obj.has(Actor) and not is_mixed:
            raise RuleError(
                f"`{rule.source}` never happens to a {obj.type}.",
                "Move it to world.md, or to the player's file.",
            )
        if kind == "timer" and rule.slots["timer"] not in self.timers:
            raise RuleError(f"No rule starts `{rule.slots['timer']}`.", "Add a `Start` step.")
        for text in rule.slots["quotes"] if kind == "verb" else ():
            verb = read_phrase(text).verb
            known = self.registry.reserved(verb)
            if (known and not known.overridable) or parse(verb).verb != verb or verb.startswith("@"):
                raise RuleError(f"`{verb}` belongs to Miniworld.", "Choose another word.")

    def check_names(self, source: WorldObject, rule: Sentence, step: Sentence) -> None:
        for expression in _expressions(source, step):
            for link in expression.links:
                follow_link(self.world, link)
        blanks = step.slots["wording"].blanks if step.kind == "to" else ()
        for name in (name for name in (step.slots.get("local"), *blanks) if name in SUBJECTS):
            raise RuleError(f"`{name}` already means something in rules.", "Choose another name.")
        name = step.slots.get("property")
        is_bare = name and step is not rule and f".{name}" not in step.source.casefold()
        if is_bare and any(each.slots.get("local") == name for each in rule.walk()):
            raise RuleError(
                f"`{name}` is a name that `Let` gave.", f"Write `Let {name} be ...` to change it."
            )

    def check_sentence(self, obj: WorldObject, rule: Sentence, step: Sentence) -> None:
        """`obj` is a holder of the rule."""
        slots = step.slots
        if "exit" in slots:
            room = (
                find_link(self.world, slots["place"].source)
                if "place" in slots and slots["place"].links
                else None
            )
            room = room or (obj if obj.has(Location) and "place" not in slots else None)
            if room and exit_named(room, slots["exit"]) is None and not self.world.heirs_of(room.id):
                remedy = suggestion(slots["exit"], Location(room).exits, "Add it under `exits:`.")
                raise RuleError(f"{room.name} has no exit called `{slots['exit']}`.", remedy)
        if step.kind == "run":
            if "thing" not in slots and not obj.has(Actor):
                raise RuleError("Only a character can run a command.", "Write `Run as actor:`.")
            if isinstance(slots["text"][0], str):
                require_commandable(self.registry, parse(slots["text"][0]).verb)
        if step.kind in SWAYING:
            subject = slots["thing"]
            if subject.links == (subject.source,):
                require_mind(follow_link(self.world, subject.source))
            elif subject.source.casefold() == "it" and not self.world.heirs_of(obj.id):
                require_mind(obj)
            if "words" in slots:
                require_condition(self.world, slots["words"])
        name = slots.get("property")
        if name in SUBJECTS and slots["owner"].source == "it":
            raise RuleError(f"`{name}` already means something in rules.", "Give the property another name.")
        if name in FACTS and (step is rule or name not in SWITCHES) and name not in obj.props:
            raise RuleError(f"`{name}` is kept by Miniworld.", "Give the property another name.")
        for owner in self.owners(obj, step) if name and step is not rule else ():
            require_settable(owner, slots["property"])
        alone = rule.kind in ("every", "at", "timer", "first") and not obj.has(Placed)
        if alone and step.kind in _NEED_AN_ACTOR and "thing" not in slots:
            raise RuleError(
                f"Nobody sets off this rule, so `{step.source}` has no actor.", "Use `Announce:`."
            )

    def unknown_names(self, source: WorldObject, step: Sentence, own: set[str]) -> Iterator[RuleError]:
        names = [name for expression in _expressions(source, step) for name in expression.names()]
        for name in dict.fromkeys([*names, *filter(None, [step.slots.get("property")])]):
            if name not in self.properties and name not in own and not name.startswith("[["):
                remedy = suggestion(
                    name, sorted(self.properties), 'Give it a value under `props:`, or "quote" it.'
                )
                yield RuleError(f"Nothing sets `{name}`, so it is always 0.", remedy, step.line)

    def quoted_number(self, obj: WorldObject, step: Sentence) -> Iterator[RuleError]:
        if step.kind == "add" and step.slots["value"].source.isdecimal():
            for owner in self.owners(obj, step):
                old = read_property(owner, name := step.slots["property"])
                if isinstance(old, str) and read_number(old) is not None:
                    cause = f'`{name}` is the text "{old}", so this appends a digit.'
                    yield RuleError(cause, "To add up, take off the quotes under `props:`.", step.line)

    def holder_of(self, source: WorldObject, rule: Sentence) -> WorldObject | None:
        """Give one to check the rule on. Whom a `To` serves is known only when it runs."""
        if rule.kind == "to":
            return None
        return next(iter(holders_of(source, rule)), None) if rule.group else source

    def review(self, obj: WorldObject) -> Iterator[tuple[RuleError, bool]]:
        rules = read_rules(obj.fields["rules"])
        yield from ((warning, True) for warning in unbulleted(obj.fields["rules"]))
        if rules and not any(
            rule.kind or not rule.source or LIKE_A_RULE.match(rule.source) for rule in rules
        ):
            # Somebody's house rules, in a note that was written before it became part of a world.
            yield (
                RuleError(
                    "None of these is a rule.", "A rule begins When, Before, Every, At or On.", rules[0].line
                ),
                True,
            )
            return
        for rule in rules:
            if rule.mistake:
                yield rule.mistake, False
                continue
            own, holder = _own_names(obj, rule), self.holder_of(obj, rule)
            for step in rule.walk():
                try:
                    self.check_names(obj, rule, step)
                    if step is rule:
                        self.check_trigger(holder or obj, rule)
                    if holder:
                        self.check_sentence(holder, rule, step)
                except RuleError as error:
                    yield RuleError(error.cause, error.remedy, step.line), False
                else:
                    warnings = [*self.unknown_names(obj, step, own)]
                    warnings += idle_steps(rule, step, self.timers, self.awaited)
                    if holder and not (rule.group and rule.group.marks):
                        warnings += (
                            idle_trigger(holder, rule) if step is rule else self.quoted_number(holder, step)
                        )
                    yield from ((warning, True) for warning in warnings)


def find_mistakes(world: World, registry: Registry) -> list[Mistake]:
    sources = [world.objects[id] for id in sorted(world.having("rules"))]
    reviewer = _Reviewer(world, registry, sources)
    mistakes = []
    for obj in sources:
        for error, warning in islice(reviewer.review(obj), _MOST_IN_A_FILE):
            mistakes.append(Mistake(obj.id, error.line or 0, error.cause, error.remedy, warning))
    return mistakes
