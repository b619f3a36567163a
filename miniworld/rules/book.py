"""Which rules apply to which objects. Nothing here grows with the number of rooms."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from miniworld.language.times import Moment
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.expressions import Expression
from miniworld.rules.reading.grammar import DESCRIBING, Sentence, read_rules
from miniworld.rules.reading.groups import Group, is_the_authors, marks_of
from miniworld.rules.reading.phrases import read_phrase
from miniworld.world.fields import CHARACTER, ITEM, ROOM, WORLD
from miniworld.world.goods import is_copy
from miniworld.world.link_forms import label_of, target_of
from miniworld.world.objects import WorldObject
from miniworld.world.world import ROOT_ID, World

_FOLDERS = {"rooms": ROOM, "characters": CHARACTER, "items": ITEM}
_THRESHOLDS = ("reaches", "falls", "becomes", "changes")


class Rule(NamedTuple):
    """A rule at work on `holder`. It is written in `source`: the holder, a prototype, or a lender."""

    holder: WorldObject
    source: WorldObject
    trigger: Sentence


class Summons(NamedTuple):
    """The `To` rule that a `Now` step means, and what fills its blanks."""

    source: WorldObject
    trigger: Sentence
    blanks: dict[str, Expression]


class Book:
    """The rules of one world, sorted by what sets them off."""

    def __init__(self, world: World) -> None:
        self.revision = world.revisions["rules"]
        self.by_kind: dict[str, dict[int, list[Sentence]]] = {}
        self.periodic: defaultdict[float, list[tuple[int, Sentence]]] = defaultdict(list)
        self.dated: defaultdict[Moment, list[tuple[int, Sentence]]] = defaultdict(list)
        # Rules that watch a property of something other than their holder.
        self.watching: defaultdict[str, list[tuple[int, Sentence]]] = defaultdict(list)
        # Rules under a `For`, by their kind, then by their file and whom they are lent to.
        self._lent: dict[str, dict[tuple[int, Group], list[Sentence]]] = {}
        self.firsts: list[tuple[int, Sentence]] = []
        self.procedures: list[tuple[int, Sentence]] = []
        self._readings: dict[str, list[tuple[int, Sentence, dict[str, Expression]]]] = {}
        # The files that have any `For`, and those that have a `For the world`.
        self.lenders: dict[int, None] = {}
        self._advisers: dict[int, None] = {}
        self._triggers: list[Sentence] = []
        for id in sorted(world.having("rules")):
            for trigger in read_rules(world.objects[id].fields["rules"]):
                self._triggers.append(trigger)
                kind = "threshold" if trigger.kind in _THRESHOLDS else trigger.kind
                if trigger.group:
                    self.lenders[id] = None
                    self._advisers |= {id: None} if trigger.group.kind == WORLD else {}
                if kind in ("first", "to"):
                    (self.firsts if kind == "first" else self.procedures).append((id, trigger))
                elif kind == "every":
                    self.periodic[trigger.slots["span"]].append((id, trigger))
                elif kind == "at":
                    self.dated[replace(trigger.slots["moment"], either_half=False)].append((id, trigger))
                elif kind == "threshold" and trigger.slots["owner"].source != "it":
                    self.watching[trigger.slots["property"]].append((id, trigger))
                elif trigger.group:
                    self.by_kind.setdefault(kind, {})
                    self._lent.setdefault(kind, {}).setdefault((id, trigger.group), []).append(trigger)
                else:
                    self.by_kind.setdefault(kind, {}).setdefault(id, []).append(trigger)

    @cached_property
    def names_read(self) -> set[str]:
        """Every name and property that some rule reads or watches."""
        names = {rule.slots["property"] for rule in self._triggers if "property" in rule.slots}
        steps = (step for rule in self._triggers for step in rule.walk())
        return names.union(*(expression.names() for step in steps for expression in step.expressions()))

    @cached_property
    def names_set(self) -> set[str]:
        steps = (step for rule in self._triggers for step in rule.walk())
        return {step.slots["property"] for step in steps if step.kind in ("set", "add", "subtract")}

    @cached_property
    def names_set_by_the_clock(self) -> set[str]:
        steps = (step for rule in self._triggers if rule.kind in ("at", "every") for step in rule.walk())
        return {step.slots["property"] for step in steps if step.kind in ("set", "add", "subtract")}

    def defaults(self, world: World) -> dict[str, Any]:
        """Give the world's properties where world.md is silent: those of each file with a `For the world`."""
        sources = (world.objects[id] for id in reversed(self._advisers) if id in world.objects)
        return {key: value for obj in sources if is_the_authors(obj) for key, value in obj.props.items()}

    def summoned(self, words: str, caller: WorldObject) -> Summons | None:
        """Find what `Now <words>` means: a `To` of world.md, else of the caller's file, else the oldest.

        A builder's `To` serves that builder alone.
        """
        if words not in self._readings:
            readings = ((id, rule, rule.slots["wording"].read(words)) for id, rule in self.procedures)
            self._readings[words] = [
                (id, rule, blanks) for id, rule, blanks in readings if blanks is not None
            ]
        nearest = sorted(self._readings[words], key=lambda each: (each[0] != ROOT_ID, each[0] != caller.id))
        for id, rule, blanks in nearest:
            source = caller.world.objects[id]
            if is_the_authors(source) or source.fields["owner"] == caller.fields.get("owner"):
                return Summons(source, rule, blanks)
        return None

    @cached_property
    def longest_spans(self) -> dict[str, float]:
        """The most that each timer is ever started for."""
        starts = (step.slots for rule in self._triggers for step in rule.walk() if step.kind == "start")
        return {slots["timer"]: slots["span"] for slots in sorted(starts, key=lambda slots: slots["span"])}

    @cached_property
    def describes(self) -> bool:
        return any(step.kind in DESCRIBING for rule in self._triggers for step in rule.walk())

    @cached_property
    def can_be_won(self) -> bool:
        return any(step.kind == "win" for rule in self._triggers for step in rule.walk())

    @cached_property
    def gives_points(self) -> bool:
        return any(step.kind == "score" for rule in self._triggers for step in rule.walk())

    @cached_property
    def verbs(self) -> set[str]:
        """The first word of every way to type a rule's verb."""
        wordings = (text for rule in self._triggers if rule.kind == "verb" for text in rule.slots["quotes"])
        return {read_phrase(text).verb for text in wordings}

    def rules_of(self, holder: WorldObject, kind: str) -> list[Rule]:
        """Its own first, then those of its prototypes, then those that it is lent."""
        declared = self.by_kind.get(kind)
        if declared is None:
            return []
        sources = holder.lineage() if "prototype" in holder.fields else (holder,)
        rules = [
            Rule(holder, source, trigger) for source in sources for trigger in declared.get(source.id, ())
        ]
        if kind in self._lent:
            marks = marks_of(holder)
            for (id, group), triggers in self._lent[kind].items():
                if (source := holder.world.get(id)) and group.lends(source, holder, marks):
                    rules += (Rule(holder, source, trigger) for trigger in triggers)
        return rules


def book_of(world: World) -> Book:
    book: Book | None = world.caches.get("rules")
    if book is None or book.revision != world.revisions["rules"]:
        book = world.caches["rules"] = Book(world)
    return book


def in_play(obj: WorldObject) -> bool:
    """An item that is nowhere, such as a prototype, does nothing by itself."""
    return obj.exists and (obj.type != ITEM or obj.room is not None)


def holders_of(source: WorldObject, trigger: Sentence) -> list[WorldObject]:
    """List those that a rule is lent to, or else its own object and all that inherit it."""
    if trigger.group:
        return trigger.group.members(source)
    family = [source]
    for member in family:
        family += [heir for heir in source.world.heirs_of(member.id) if heir is not source]
    return family


def at_work(world: World, declared: list[tuple[int, Sentence]]) -> Iterator[Rule]:
    """Each of these rules on each of its holders that is in play."""
    for id, trigger in declared:
        if source := world.get(id):
            yield from (Rule(obj, source, trigger) for obj in holders_of(source, trigger) if in_play(obj))


def find_link(world: World, link: str) -> WorldObject | None:
    """The original with that name; of several the oldest, so that a newcomer cannot take a link over."""
    target = target_of(link)
    folder, _, name = target.rpartition("/")
    found = world.named(name) or world.named(target) or world.named(label_of(link))
    if wanted := _FOLDERS.get(folder.lstrip("./").partition("/")[0].casefold()):
        found = [obj for obj in found if obj.type == wanted]
    if not found and name.removeprefix("#").isdecimal() and len(name) < 12:
        return world.get(int(name.removeprefix("#")))
    return next((obj for obj in found if not is_copy(obj)), None)


def follow_link(world: World, link: str) -> WorldObject:
    found = find_link(world, link)
    if found is None:
        raise RuleError(
            f"Dangling link: there is nothing called {link}.", "Correct the name, or create that file."
        )
    return found
