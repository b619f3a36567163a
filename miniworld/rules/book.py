"""Which rules apply to which objects. Nothing here grows with the number of rooms."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from miniworld.language.times import Moment
from miniworld.rules.errors import RuleError
from miniworld.rules.grammar import DESCRIBING, Sentence, read_rules
from miniworld.rules.phrases import read_phrase
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.goods import is_copy
from miniworld.world.link_forms import label_of, target_of
from miniworld.world.objects import WorldObject
from miniworld.world.world import World

_FOLDERS = {"rooms": ROOM, "characters": CHARACTER, "items": ITEM}
_THRESHOLDS = ("reaches", "falls", "becomes", "changes")


class Rule(NamedTuple):
    """A rule at work on `holder`. It is written in `source`: the holder, or a prototype of it."""

    holder: WorldObject
    source: WorldObject
    trigger: Sentence


class Book:
    """The rules of one world, sorted by what sets them off."""

    def __init__(self, world: World) -> None:
        self.revision = world.revisions["rules"]
        self.by_kind: dict[str, dict[int, list[Sentence]]] = {}
        self.periodic: defaultdict[float, list[tuple[int, Sentence]]] = defaultdict(list)
        self.dated: defaultdict[Moment, list[tuple[int, Sentence]]] = defaultdict(list)
        # Rules that watch a property of something other than their holder.
        self.watching: defaultdict[str, list[tuple[int, Sentence]]] = defaultdict(list)
        self._triggers: list[Sentence] = []
        for id in sorted(world.having("rules")):
            for trigger in read_rules(world.objects[id].fields["rules"]):
                self._triggers.append(trigger)
                kind = "threshold" if trigger.kind in _THRESHOLDS else trigger.kind
                if kind == "every":
                    self.periodic[trigger.slots["span"]].append((id, trigger))
                elif kind == "at":
                    self.dated[replace(trigger.slots["moment"], either_half=False)].append((id, trigger))
                elif kind == "threshold" and trigger.slots["owner"].source != "it":
                    self.watching[trigger.slots["property"]].append((id, trigger))
                else:
                    self.by_kind.setdefault(kind, {}).setdefault(id, []).append(trigger)

    @cached_property
    def names_read(self) -> set[str]:
        """Every name and property that some rule reads or watches."""
        names = {rule.slots["property"] for rule in self._triggers if "property" in rule.slots}
        steps = (step for rule in self._triggers for step in rule.walk())
        return names.union(*(expression.names() for step in steps for expression in step.expressions()))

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
    def verbs(self) -> set[str]:
        """The first word of every way to type a rule's verb."""
        wordings = (text for rule in self._triggers if rule.kind == "verb" for text in rule.slots["quotes"])
        return {read_phrase(text).verb for text in wordings}

    def rules_of(self, holder: WorldObject, kind: str) -> list[Rule]:
        """Its own first, then those of its prototypes."""
        declared = self.by_kind.get(kind)
        if not declared:
            return []
        sources = holder.lineage() if "prototype" in holder.fields else (holder,)
        return [
            Rule(holder, source, trigger) for source in sources for trigger in declared.get(source.id, ())
        ]


def book_of(world: World) -> Book:
    book: Book | None = world.caches.get("rules")
    if book is None or book.revision != world.revisions["rules"]:
        book = world.caches["rules"] = Book(world)
    return book


def in_play(obj: WorldObject) -> bool:
    """An item that is nowhere, such as a prototype, does nothing by itself."""
    return obj.exists and (obj.type != ITEM or obj.room is not None)


def at_work(world: World, declared: list[tuple[int, Sentence]]) -> Iterator[Rule]:
    """Each of these rules on its own object and on all that inherit it."""
    for id, trigger in declared:
        family = [source] if (source := world.get(id)) else []
        for member in family:
            family += [heir for heir in world.heirs_of(member.id) if heir is not source]
        yield from (Rule(member, family[0], trigger) for member in family if in_play(member))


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
