"""Adds a character's memories up to beliefs, and keeps the sum so that each memory is read once."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from miniworld.world.beliefs.beliefs import Belief, Beliefs
from miniworld.world.components.explorer import Explorer
from miniworld.world.components.item import CLOSED, LIDLESS, Item
from miniworld.world.components.location import Location
from miniworld.world.components.memory import Memories
from miniworld.world.events import Memory
from miniworld.world.facts import Aspect
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exits_of, things_in
from miniworld.world.sight.sightings import DARK, look_around, look_at, look_into
from miniworld.world.world import World


@dataclass
class _Sum:
    beliefs: Beliefs
    #: The latest memory that is in it.
    last: Memory | None = None
    #: Whether there may be older memories, no longer in RAM, that are not in it.
    lacks_older: bool = False


class Summed(NamedTuple):
    """A copy of a character's sum, to be stored or put back."""

    beliefs: Beliefs
    last: Memory | None
    lacks_older: bool


def summed_up(character: WorldObject) -> Summed:
    known = _sum_of(character)
    return Summed(known.beliefs.copy(), known.last, known.lacks_older)


def sums_kept(world: World) -> dict[int, Summed]:
    sums: dict[int, _Sum] = world.caches.get("beliefs", {})
    return {id: Summed(known.beliefs, known.last, known.lacks_older) for id, known in sums.items()}


def put_back(character: WorldObject, summed: Summed) -> None:
    last = next((memory for memory in reversed(Memories(character).recent) if memory == summed.last), None)
    known = _Sum(summed.beliefs.copy(), last or summed.last, summed.lacks_older)
    character.world.caches.setdefault("beliefs", {})[character.id] = known


def _sum_of(character: WorldObject) -> _Sum:
    sums: dict[int, _Sum] = character.world.caches.setdefault("beliefs", {})
    recent, known = Memories(character).recent, sums.get(character.id)
    last, full = known.last if known else None, len(recent) >= character.world.recent_limit
    new = list(takewhile(lambda memory: memory is not last, reversed(recent)))
    if known is None or len(new) == len(recent):
        # Either so much has happened that the last one has left RAM, or the files have been read again.
        overrun = full and last is not None and (recent[0].id or 0) > (last.id or 0)
        if known is None or not overrun:
            known = sums[character.id] = _Sum(Beliefs(character.id))
        known.lacks_older = full
    for memory in reversed(new):
        known.beliefs.recall(memory)
        known.last = memory
    return known


def beliefs_of(character: WorldObject) -> Beliefs:
    """Give what the character's memories come to, corrected by what is in sight. It is the caller's own."""
    beliefs, world = _sum_of(character).beliefs.copy(), character.world
    now = Belief(None, world.clock, world.next_event, in_sight=True)
    beliefs.see([*look_around(character), look_at(character), *look_into(character)], now)
    for id in Explorer(character).found:
        if id not in beliefs.visited and (room := world.get(id)) and room.has(Location):
            _know_of_old(beliefs, room)
    return beliefs


def _know_of_old(beliefs: Beliefs, room: WorldObject) -> None:
    """Add what anyone who lives there would know of a room: its exits and its fixtures."""
    long_ago, ways = Belief(None), {name: way["to"] for name, way in exits_of(room).items()}
    fixtures = [thing for thing in things_in(room) if Item(thing).fixed and not beliefs.where(thing.id)]
    beliefs.ways[room.id], beliefs.visited[room.id] = ways, long_ago
    beliefs.facts[Aspect.STATE, room.id, DARK] = Belief(Location(room).dark)
    for thing in fixtures:
        beliefs.place(thing.id, room.id, long_ago)
        if lid := Item(thing).container:
            beliefs.facts[Aspect.STATE, thing.id, "container"] = Belief(lid if lid == LIDLESS else CLOSED)
    beliefs.familiar.update([room.id, *(thing.id for thing in fixtures)])
    beliefs.perceived.update(beliefs.familiar, ways.values())


def lacks_older_memories(character: WorldObject) -> bool:
    return _sum_of(character).lacks_older


def recollect(character: WorldObject, memories: Iterable[Memory]) -> None:
    """Work the beliefs out afresh, from those of these saved memories that have left RAM, and the rest."""
    beliefs, recent = Beliefs(character.id), Memories(character).recent
    oldest = next((memory.id for memory in recent if memory.id is not None), 0)
    for memory in (*(each for each in memories if (each.id or 0) < oldest), *recent):
        beliefs.recall(memory)
    character.world.caches.setdefault("beliefs", {})[character.id] = _Sum(
        beliefs, recent[-1] if recent else None
    )
