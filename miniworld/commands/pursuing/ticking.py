"""Ticks the goals whose conditions are met, as far as their owners can tell."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, takewhile

from miniworld.commands.engine.deeds import USES
from miniworld.commands.engine.inputs import LINE
from miniworld.commands.engine.registry import Registry, reaction
from miniworld.commands.pursuing.closing import fulfil, release
from miniworld.language.words import gist
from miniworld.world.components.item import CLOSED, LOCKED, OPEN, Item
from miniworld.world.components.memory import Memories
from miniworld.world.components.rules import WON, Contestant
from miniworld.world.components.society import GOALS, Society
from miniworld.world.events import Event, Memory
from miniworld.world.goods import everything_in, is_within, named, opening, total
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exposed_in, in_reach
from miniworld.world.pursuits import all_pursuits
from miniworld.world.text import fill
from miniworld.world.transaction import Transaction
from miniworld.world.wishes import Named, Wish, WishKind

#: World seconds for which a character waits somewhere, unless it is let go sooner.
WAITS_FOR = 30 * 60
_LID_AFTER = {"open": (OPEN,), "close": (CLOSED, LOCKED), "lock": (LOCKED,), "unlock": (OPEN, CLOSED)}
_TICKED = "goals read"


@reaction(order=45)
def tick_before_rules(tx: Transaction, registry: Registry) -> None:
    """A rule may use up what was just handed over."""
    if tx.world.having(GOALS):
        _tick(tx)


@reaction(order=70)
def tick_after_rules(tx: Transaction, registry: Registry) -> None:
    if tx.world.having(GOALS):
        _tick(tx)


def _tick(tx: Transaction) -> None:
    """Look at whoever acted or was dealt with. An edit or a tick alone changes nobody's file."""
    start, tx.scratch[_TICKED] = tx.scratch.get(_TICKED, 0), len(tx.events)
    events = tx.events[start:]
    # A rule may answer a deed without a word, so a line counts even where it left no new event.
    did = tx.events and tx.input.kind == LINE
    acted = (
        tx.input.actor if did or events or tx.scratch.get(USES) or tx.input.kind.startswith("goal.") else None
    )
    involved = dict.fromkeys([acted, *(id for event in events for id in (event.actor, event.target))])
    for character in filter(None, map(tx.world.get, involved)):
        own = [event for event in events if event.actor == character.id]
        for met in all_pursuits(character):
            if not (is_met(character, met.wish, tx) or any(_does(tx, character, met.wish, e) for e in own)):
                continue
            if met.wish.kind == WishKind.FOLLOW and met.asker:
                release(tx, character, met.goal)
            else:
                fulfil(tx, character, met.goal, _finding(character, met.wish))
    tx.scratch[_TICKED] = len(tx.events)


def _fits(name: Named | None, obj: WorldObject | None) -> bool:
    return name is not None and obj is not None and name.fits(obj)


def is_met(character: WorldObject, wish: Wish, tx: Transaction | None = None) -> bool:
    """Tell whether the character can see that the wish has come true. Some show only as they are done."""
    room = character.room
    match wish.kind:
        case WishKind.HAVE:
            return total(obj for obj in everything_in(character) if _fits(wish.thing, obj)) >= wish.amount
        case WishKind.BRING | WishKind.PUT:
            # Coins that are there already are not the ones that were asked for.
            goal = wish.person or wish.place
            things = [obj for obj in _in_view(character) if _fits(wish.thing, obj) and not Item(obj).is_stack]
            there = [obj for obj in things if _fits(goal, obj.location)]
            return len(there) >= wish.amount and not any(
                is_within(obj, character) for obj in things if obj not in there
            )
        case WishKind.BE:
            return _fits(wish.place, room)
        case WishKind.WAIT:
            return _fits(wish.place, room) and character.world.clock - _settled_at(character, tx) >= WAITS_FOR
        case WishKind.USE:
            uses = [use for use in (tx.scratch.get(USES, ()) if tx else ()) if use.actor is character]
            if any(use.verb == wish.verb and _is_about(wish, use.holder, use.thing) for use in uses):
                return True
            lids = _LID_AFTER.get(wish.verb, ())
            return any(_fits(wish.thing, obj) and Item(obj).container in lids for obj in in_reach(character))
        case WishKind.FIND_OUT:
            return any(_fits(wish.thing, obj) for obj in _in_view(character))
        case WishKind.WIN:
            return Contestant(character).ending == WON
    return False


def _in_view(character: WorldObject) -> list[WorldObject]:
    near = in_reach(character)
    return list(
        dict.fromkeys(
            [*near, *(thing for other in near if other.has(Society) for thing in exposed_in(other))]
        )
    )


def _is_about(wish: Wish, *objects: WorldObject | None) -> bool:
    return wish.thing is None or any(_fits(wish.thing, obj) for obj in objects)


def _does(tx: Transaction, character: WorldObject, wish: Wish, event: Event) -> bool:
    """Tell whether this deed of the character's brings the wish about."""
    world = tx.world
    thing, target = world.get(event.act.thing) if event.act else None, world.get(event.target)
    match wish.kind:
        case WishKind.BRING | WishKind.PUT if event.kind in ("give", "put", "drop") and _fits(
            wish.thing, thing
        ):
            arrived = thing is not None and _fits(wish.person or wish.place, thing.location)
            return arrived and _handed_over(tx, character, wish, event.kind) >= wish.amount
        case WishKind.USE:
            return event.kind == wish.verb and _is_about(wish, thing, target)
        case WishKind.FOLLOW:
            return event.kind == "unfollow" and _fits(wish.person, target) and not _is_on_an_errand(character)
        case WishKind.TELL if event.kind in ("say", "whisper"):
            hearers = [event.target] if event.kind == "whisper" else event.witnesses
            message, said = gist(wish.words), gist(event.words or event.secret)
            heard = any(_fits(wish.person, world.get(id)) for id in hearers if id != character.id)
            return heard and bool(message) and len(message & said) >= 0.75 * len(message)
    return False


def _is_on_an_errand(character: WorldObject) -> bool:
    """Whoever leaves a leader's side to run an errand has not stopped for good."""
    return any(each.asker and not each.is_standing for each in all_pursuits(character))


def _latest(character: WorldObject, tx: Transaction | None) -> Iterator[Memory]:
    """Give its own deeds, the latest first, with those of the input that is being applied."""
    fresh = [memory for memory, owners in (tx.memories if tx else ()) if character.id in owners]
    memories = chain(reversed(fresh), reversed(Memories(character).recent))
    return (memory for memory in memories if memory.source == character.id and memory.act)


def _handed_over(tx: Transaction, character: WorldObject, wish: Wish, verb: str) -> int:
    """Count how many have been given or put since the promise, which may take several goes."""
    acts = (memory.act for memory in _latest(character, tx) if memory.act)
    since = takewhile(
        lambda act: act.verb != "promise" or not _fits(wish.thing, tx.world.get(act.thing)), acts
    )
    return sum(act.amount for act in since if act.verb == verb and _fits(wish.thing, tx.world.get(act.thing)))


def _settled_at(character: WorldObject, tx: Transaction | None) -> float:
    for memory in _latest(character, tx):
        if memory.act and memory.act.verb in ("arrive", "promise") and memory.at is not None:
            return memory.at
    oldest = next((memory.at for memory in Memories(character).recent if memory.at is not None), None)
    return character.world.clock if oldest is None else oldest


def _finding(character: WorldObject, wish: Wish) -> str:
    """Say where the thing is, if that is what was to be found out."""
    seen = (obj for obj in _in_view(character) if wish.kind == WishKind.FIND_OUT and _fits(wish.thing, obj))
    thing = next(seen, None)
    if thing is None or (place := thing.location) is None:
        return ""
    key = "text:goal.found.held" if place.has(Society) else "text:goal.found"
    return opening(fill(character.world.text(key), {"thing": named(thing), "place": named(place)}))
