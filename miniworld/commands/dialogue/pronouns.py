"""What `it`, `them`, `him` and `her` stand for. It is worked out only when one of them is typed."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from miniworld.commands.dialogue.wordings import mentioned
from miniworld.commands.engine.inputs import Outcome
from miniworld.commands.engine.item_matching import handle
from miniworld.commands.engine.loose_matching import PREPOSITIONS, loose_matches
from miniworld.commands.engine.matching import best_matches, company
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.scenery import scenery
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import Item
from miniworld.world.components.memory import Memories
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach

_FOLLOWERS = "|".join((*PREPOSITIONS, "and", "then", "the", "an?", "my", "some", "again", "please", "back"))
# `her` and `that` are pronouns only where no noun follows.
PRONOUN = re.compile(
    rf"(?i)(?<![\w'’#-])(?:it|them(?: all| both)?|him|"
    rf"(?:her|that|this|these|those)(?=$|[.,!?]| (?:{_FOLLOWERS})\b))"
    r"(?![\w'’-])"
)
LISTENER = re.compile(r"(?i)^((?:to |with )?)(him|her|them)\b")
_ANYBODY = re.compile(
    r"(?i)(?:(?:the|this|that) )?(?:old |young )?(?:person|man|woman|lady|guy|girl|boy|kid|child|stranger|"
    r"npc|shopkeeper|owner|someone|somebody)"
)
_MOST_PRONOUNS = 3
_PEOPLE, _SEVERAL = ("him", "her"), ("them", "these", "those")


class Told(NamedTuple):
    """A command that was sent. Those of one typed line share its number."""

    number: int
    outcome: Outcome
    #: What `again` would send.
    line: str


def _involved(actor: WorldObject, outcome: Outcome) -> Iterator[WorldObject | str]:
    """Go through what the command was done to or brought to hand, and what else it named."""
    tx, world = outcome.tx, actor.world
    own = [event for event in tx.events if event.actor == actor.id]
    gained = (change.id for change in tx.changes if (change.key, change.after) == ("location", actor.id))
    handled = (event.act.thing for event in own if event.act)
    yield from filter(None, map(world.get, (*gained, *handled, *(event.target for event in own))))
    if not any(event.words or event.secret for event in own if event.kind != "reason"):
        verb, args, _ = parse(tx.input.line)
        named = mentioned(actor, args[:200])
        yield from named
        if not named and verb != "go" and (prose := scenery(actor, re.sub(r"^(?:at|to|in|on) ", "", args))):
            yield prose.name


def _person(actor: WorldObject, history: Sequence[Told]) -> WorldObject | None:
    present = company(actor)
    if len(present) == 1:
        return present[0]
    named = (obj for told in reversed(history) for obj in _involved(actor, told.outcome))
    heard = (actor.world.get(memory.source) for memory in reversed(Memories(actor).recent))
    return next(
        (obj for each in (named, heard) for obj in each if isinstance(obj, WorldObject) and obj in present),
        None,
    )


def _things(actor: WorldObject, history: Sequence[Told], *, several: bool) -> list[WorldObject | str]:
    reach = in_reach(actor)
    for _, group in groupby(reversed(history), key=lambda told: told.number):
        outcomes = [told.outcome for told in group]
        found = [
            obj for outcome in (outcomes[::-1] if several else outcomes) for obj in _involved(actor, outcome)
        ]
        things = [obj for obj in found if isinstance(obj, str) or obj.has(Item)]
        handled = [event.act.thing for outcome in outcomes for event in outcome.tx.events if event.act]
        if several and (moved := [obj for obj in things if not isinstance(obj, str) and obj.id in handled]):
            things = [*moved]
        if things:
            # What has been left behind is still what `it` means, and the refusal should name that.
            here = [obj for obj in things if isinstance(obj, str) or obj in reach]
            return list(dict.fromkeys(here or things))[: None if several else 1]
        if people := [
            obj for obj in found if isinstance(obj, WorldObject) and obj.has(Actor) and obj in reach
        ]:
            return [people[0]]
    return []


def with_listener_named(actor: WorldObject, args: str) -> str:
    """Put a name in place of `the freckled woman`, or of `the stranger` where only one is here."""
    present, found = company(actor), re.match(r"(?i)(to |with )?(.*)", args, re.DOTALL)
    lead, words = (found[1] or "", found[2].split(" ")) if found else ("", [])
    spans = [" ".join(words[:count]) for count in range(min(len(words), 4), 0, -1)]
    if any(best_matches(span.rstrip(",:"), present) for span in spans):
        return args
    for span in spans:
        meant = present if _ANYBODY.fullmatch(span) else loose_matches(span.rstrip(",:"), present)
        if len(meant) == 1:
            return f"{lead}#{meant[0].id}{args[len(lead) + len(span) :]}"
    return args


def with_names(actor: WorldObject, args: str, history: Sequence[Told], *, listener_only: bool) -> str:
    """Put a name in place of each pronoun that stands for something."""
    reach = in_reach(actor)

    def name(found: re.Match[str]) -> str:
        word = found[0].lower().split()[0]
        if best_matches(word, reach, exact=True):  # As in Cousin It, or Her Majesty.
            return found[0]
        meant = [] if word in _PEOPLE else _things(actor, history, several=word in _SEVERAL)
        if not meant and word in (*_PEOPLE, "them") and (person := _person(actor, history)):
            meant = [person]
        return " and ".join(obj if isinstance(obj, str) else handle(obj, reach) for obj in meant) or found[0]

    if not listener_only:
        return PRONOUN.sub(name, args, count=_MOST_PRONOUNS)
    listener = LISTENER.match(args)
    is_a_pronoun = listener and not best_matches(listener[2], reach, exact=True)
    person = _person(actor, history) if is_a_pronoun else None
    return LISTENER.sub(rf"\1#{person.id}", args) if person else args
