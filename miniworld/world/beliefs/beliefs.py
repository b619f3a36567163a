"""Beliefs, and how a sighting or a witnessed deed revises them. They are all by id, and may be stale."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from miniworld.world.components.item import CLOSED, LIDLESS, LIDS, LOCKED, OPEN
from miniworld.world.events import Act, Memory
from miniworld.world.facts import Aspect
from miniworld.world.sight.sightings import COUNT, DARK, DIM, INSIDE, LIGHT, Sighting, read

Variable = tuple[Aspect, int, int | str | None]

#: The verb of a memory which says that its `thing` is in its `other`, on the word of its source.
TOLD = "told"
_LID_AFTER = {"open": OPEN, "close": CLOSED, "lock": LOCKED, "unlock": CLOSED}
#: Deeds whose things were there to be seen. A request, for one, only speaks of its thing.
_IN_PLAIN_VIEW = {
    *_LID_AFTER,
    "take",
    "drop",
    "give",
    "put",
    "create",
    "examine",
    "read",
    "leave",
    "arrive",
    "show",
}


class Belief(NamedTuple):
    value: Any
    #: When it was learnt: the world's time, and the number of the event.
    at: float | None = None
    number: int = 0
    #: Who said so. None if it was witnessed.
    teller: int | None = None
    in_sight: bool = False


@dataclass
class Beliefs:
    owner: int
    #: By `Fact.variable`. People too have a `PLACE`, and a place of None means "no longer where it was".
    facts: dict[Variable, Belief] = field(default_factory=dict)
    #: Where each thing or person was last known to be, even if it has gone from there.
    last_place: dict[int, Belief] = field(default_factory=dict)
    #: The exits of each room that was stood in, and where they lead.
    ways: dict[int, dict[str, int]] = field(default_factory=dict)
    #: When each room was last stood in, and when a room, a container or someone's hands were last seen into.
    visited: dict[int, Belief] = field(default_factory=dict)
    searched: dict[int, Belief] = field(default_factory=dict)
    #: All that was witnessed, and the rooms that exits name. What was only heard of is not among it.
    perceived: set[int] = field(default_factory=set)
    #: What is known only from living there, so that nothing is known of its present state.
    familiar: set[int] = field(default_factory=set)
    #: The latest sightings of a room, the room first.
    _last_room: list[Sighting] = field(default_factory=list)
    _held: dict[int, frozenset[int]] = field(default_factory=dict)
    _marked: dict[int, tuple[Variable, ...]] = field(default_factory=dict)

    def copy(self) -> Beliefs:
        return Beliefs(self.owner, *(part.copy() for part in list(vars(self).values())[1:]))

    def where(self, id: int) -> Belief | None:
        return self.facts.get((Aspect.PLACE, id, None))

    def value(self, variable: Variable) -> Any:
        belief = self.facts.get(variable)
        return belief.value if belief else None

    def contents(self, holder: int) -> list[int]:
        return sorted(self._held.get(holder, ()))

    def around(self, id: int) -> Iterator[int]:
        """Yield what is thought to hold it, then what holds that, and so on."""
        seen = {id}
        while (id := self.value((Aspect.PLACE, id, None))) is not None and id not in seen:
            seen.add(id)
            yield id

    def room_of(self, id: int) -> int | None:
        """Give the visited room around it, or else the outermost place that it is thought to be in."""
        places = list(self.around(id))
        return next((place for place in places if place in self.visited), places[-1] if places else None)

    # Revising

    def recall(self, memory: Memory) -> None:
        when = Belief(None, memory.at, memory.id or 0)
        if memory.seen:
            self._see_again(read(memory.seen), memory.act, when)
        if memory.act and memory.act.verb == TOLD:
            if memory.act.thing is not None:
                self.place(memory.act.thing, memory.act.other, when._replace(teller=memory.source))
        elif memory.act and (memory.act.verb in _IN_PLAIN_VIEW or memory.act.phrase):
            self._witness(memory.act, memory.source, memory.to, when)
        if memory.kind == "heard" and memory.source is not None:
            self.perceived.add(memory.source)

    def _see_again(self, sightings: Sequence[Sighting], act: Act | None, when: Belief) -> None:
        """Take in what a memory kept: one container or person, or the room left and the room reached."""
        starts = [index for index, each in enumerate(sightings) if each.place is None and not each.way]
        if not act or act.verb != "arrive" or not starts:
            self.see(sightings, when)
            return
        left, reached = sightings[: starts[-1]], sightings[starts[-1] :]
        # A room that was left as it was found is not written down again.
        if not left and self._last_room and self._last_room[0].id == act.other:
            left = self._last_room
        self.see(left, when)
        self.see(reached, when)
        self._last_room = list(reached)

    def see(self, sightings: Sequence[Sighting], when: Belief) -> None:
        """Take these in. Whatever is missing from a place that was seen into is no longer there."""
        shown, room = {sighting.id for sighting in sightings if sighting.place is not None}, None
        for id, place, marks, way in sightings:
            words = dict(marks)
            self.perceived.add(id)
            if way:
                if room is not None:
                    self.ways[room][way] = id
                    self.facts[Aspect.EXIT_LOCKED, room, way] = when._replace(value=LOCKED in words)
                continue
            if place is not None:
                self.place(id, place, when)
                self._mark(id, words, when)
            elif INSIDE not in words:
                room, self.ways[id], self.visited[id] = id, {}, when
                self._mark(id, words, when)
            if DARK not in words and (place is None or OPEN in words or LIDLESS in words):
                self.searched[id] = when
                for gone in self._held.get(id, frozenset()) - shown - {self.owner}:
                    self.place(gone, None, when)

    def _mark(self, id: int, marks: dict[str, Any], when: Belief) -> None:
        values: dict[Variable, Any] = {}
        for name, value in marks.items():
            if name.startswith("."):
                values[Aspect.PROPERTY, id, name[1:]] = value
            elif name in LIDS:
                values[Aspect.STATE, id, "container"] = name
            elif name in (LIGHT, COUNT):
                values[Aspect.STATE, id, name] = value
            elif name in (DARK, DIM):
                values[Aspect.STATE, id, DARK] = True
        for variable in self._marked.get(id, ()):
            self.facts[variable] = when
        self.facts.update((variable, when._replace(value=value)) for variable, value in values.items())
        self._marked[id] = tuple(values)

    def place(self, id: int, place: int | None, when: Belief) -> None:
        before = self.value((Aspect.PLACE, id, None))
        if before != place:
            if before is not None:
                self._held[before] -= {id}
            if place is not None:
                self._held[place] = self._held.get(place, frozenset()) | {id}
        self.facts[Aspect.PLACE, id, None] = when._replace(value=place)
        if place is not None:
            self.last_place[id] = when._replace(value=place)

    def _witness(self, act: Act, actor: int | None, target: int | None, when: Belief) -> None:
        verb, room, thing, other, _ = act
        self.perceived.update(id for id in (actor, target, room, thing, other) if id is not None)
        if actor is not None:
            self.place(actor, other if verb == "leave" else room, when)
        if thing is None:
            if verb in ("lock", "unlock") and room is not None:
                for way in [way for way, beyond in self.ways.get(room, {}).items() if beyond == other]:
                    self.facts[Aspect.EXIT_LOCKED, room, way] = when._replace(value=verb == "lock")
        elif verb in _LID_AFTER:
            self.facts[Aspect.STATE, thing, "container"] = when._replace(value=_LID_AFTER[verb])
        elif place := {
            "take": actor,
            "create": actor,
            "drop": room,
            "give": target,
            "put": other,
            "show": actor,
        }.get(verb):
            self.place(thing, place, when)
