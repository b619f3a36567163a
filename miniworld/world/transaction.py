"""Inputs, and the transaction in which each is applied."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, NamedTuple, TypeVar, dataclass_transform

from miniworld.world.components.location import Location
from miniworld.world.components.memory import Memories
from miniworld.world.events import Act, Event, Memory, Remembered
from miniworld.world.fields import Field
from miniworld.world.objects import WorldObject
from miniworld.world.sight.recording import SIGHTFUL, note_departure, sightings_of
from miniworld.world.text import fill
from miniworld.world.world import World

T = TypeVar("T")

# The kinds of memory that an event leaves with its actor, its target and its onlookers.
_MEMORY_KINDS = {
    "say": ("said", "heard", "heard"),
    "whisper": ("confided", "confided", "saw"),
    "think": ("thought", "saw", "saw"),
    "reason": ("reason", "saw", "saw"),
}
_DEED = ("did", "saw", "saw")
_IN_WORDS = ("said", "heard", "confided", "thought")
# Deeds that tell where their actor is, even with no thing involved.
_JOURNEYS = ("leave", "arrive", "displaced")
_PRIVATE = Location.private


class Input(NamedTuple):
    """Everything that decides a transaction besides the world itself, as plain data.

    `kind` is `line`, `tick`, or the name of a registered job, such as an edit or a finished dream.
    """

    kind: str
    at: float
    seed: int = 0
    actor: int | None = None
    line: str = ""
    data: Mapping[str, Any] | None = None
    # Set in a world that other branches share, so that their new objects get other ids than ours.
    id_base: int = 0
    # Rises when rules come to do something else with the same input. A replay keeps to the one recorded.
    edition: int = 1

    @classmethod
    def recorded(cls, row: list[Any]) -> Input:
        """Read it from a journal. The first release wrote no edition."""
        input = cls(*row)
        return input if len(row) > cls._fields.index("edition") else input._replace(edition=0)


class Change(NamedTuple):
    """One field of one object, before and after. None means "not set"."""

    id: int
    key: str
    before: Any
    after: Any


@dataclass_transform(frozen_default=True)
class Request:
    """Slow work that a command leaves for a daemon. Each subclass becomes a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)


class Transaction:
    """Changes the world in place and keeps what is needed to take all of it back."""

    def __init__(self, world: World, input: Input) -> None:
        self.world = world
        self.input = input
        self.changes: list[Change] = []
        self.events: list[Event] = []
        self.memories: list[Remembered] = []
        self.requests: list[Request] = []
        # What the input's actor reads in reply, in order.
        self.output: list[str] = []
        # Structured extras for the reply, such as `{"quit": True}`.
        self.data: dict[str, Any] = {}
        # What hooks keep from one call to the next within this input. Never stored or shown.
        self.scratch: dict[str, Any] = {}
        world.clock = max(world.clock, input.at) if world.clock else input.at

    @cached_property
    def random(self) -> Random:
        return Random(self.input.seed)

    def put(self, id: int, key: str, value: Any) -> None:
        """Writes a field by its key; None unsets it."""
        before = self.world.put(id, key, value)
        # Python holds 1 and True equal, but a file does not.
        if before != value or repr(before) != repr(value):
            self.changes.append(Change(id, key, before, value))

    def set(self, obj: WorldObject, field: Field[T], value: T | None) -> None:
        self.put(obj.id, field.key, value)

    def set_entry(self, obj: WorldObject, field: Field[dict[str, Any]], name: str, value: Any) -> None:
        """Writes one entry of a mapping such as `props` or `exits`; None removes it."""
        entries = {**obj.fields.get(field.key, {}), name: value}
        if value is None:
            del entries[name]
        self.put(obj.id, field.key, entries or None)

    def move(self, obj: WorldObject, destination: WorldObject | None) -> None:
        self.put(obj.id, "location", destination.id if destination else None)

    def create(self, type: str, name: str, fields: Mapping[str, Any] | None = None) -> WorldObject:
        id = self.world.new_id(self.input.id_base)
        for key, value in {"type": type, "name": name, **(fields or {})}.items():
            self.put(id, key, value)
        return self.world.objects[id]

    def erase(self, obj: WorldObject) -> None:
        """Unsets every field, its type last. `lifecycle.destroy` also mends what referred to it."""
        for key in sorted(obj.fields, key=lambda key: key == "type"):
            self.put(obj.id, key, None)

    def narrate(
        self,
        message: str,
        actor: WorldObject | None,
        values: Mapping[str, Any] | None = None,
        *,
        target: WorldObject | None = None,
        room: WorldObject | None = None,
        thing: WorldObject | None = None,
        other: WorldObject | None = None,
        amount: int = 1,
        remembered: bool = True,
    ) -> Event:
        """Emits an event worded by the templates `<message>.actor`, `.target` and `.others`.

        Its kind is the message's name up to the first dot. Onlookers' templates never see a value
        whose name starts with `secret`, whatever a vault's override asks for. The values `text`, `secret`,
        `exit` and `thing` stay on the event, and `thing`, `other` and `amount` make its `Act`.
        """
        values, kind = values or {}, message.partition(".")[0]
        private = {"actor": actor.name if actor else "", "target": target.name if target else "", **values}
        public = private.copy()
        for key in values:
            if key.startswith("secret"):
                del public[key]
        text = self.world.text
        event = self.emit(
            kind,
            actor,
            target=target,
            room=room,
            actor_text=fill(text(f"text:{message}.actor"), private),
            target_text=fill(text(f"text:{message}.target"), private) if target else "",
            others_text=fill(text(f"text:{message}.others"), public),
            remembered=False,
        )
        event.words, event.secret = values.get("text", ""), values.get("secret", "")
        event.exit, event.thing_name = values.get("exit", ""), values.get("thing", "")
        if thing or other or kind in _JOURNEYS:
            event.act = Act(
                kind, event.room, thing.id if thing else None, other.id if other else None, amount
            )
        if kind == "leave" and actor:
            note_departure(actor, self.scratch)
        if remembered:
            self._leave_memories(event)
        return event

    def emit(
        self,
        kind: str,
        actor: WorldObject | None,
        *,
        target: WorldObject | None = None,
        room: WorldObject | None = None,
        actor_text: str = "",
        target_text: str = "",
        others_text: str = "",
        remembered: bool = True,
    ) -> Event:
        """Numbers an event in `room` (by default the actor's) and gives its witnesses their memories."""
        room = room or (actor.room if actor else None)
        present = [obj.id for obj in room.occupants if obj is not actor] if room and others_text else []
        event = Event(
            self.world.next_event,
            self.world.clock,
            kind,
            actor.id if actor else None,
            room.id if room else None,
            target.id if target else None,
            actor_text,
            target_text,
            others_text,
            tuple(present),
            private=room is not None and room.get(_PRIVATE),
        )
        self.world.next_event += 1
        self.events.append(event)
        if own_view := event.text_for(self.input.actor):
            self.output.append(own_view)
        if remembered:
            self._leave_memories(event)
        return event

    def _leave_memories(self, event: Event) -> None:
        actor_kind, target_kind, others_kind = _MEMORY_KINDS.get(event.kind, _DEED)
        onlookers: Sequence[int] = event.onlookers
        if event.actor is not None and event.actor_text:
            self._leave_memory(event, event.actor_text, actor_kind, [event.actor])
        if event.target is not None and event.target_text and event.target != event.actor:
            self._leave_memory(event, event.target_text, target_kind, [event.target])
            onlookers = [id for id in onlookers if id != event.target]
        if onlookers:
            self._leave_memory(event, event.others_text, others_kind, onlookers)

    def _leave_memory(self, event: Event, text: str, kind: str, witnesses: Iterable[int]) -> None:
        objects = self.world.objects
        owners = Memories.keepers(objects, witnesses)
        if owners:
            memory = Memory(event.number, event.at, text, kind, event.actor, event.target, event.act)
            if kind in _IN_WORDS:
                memory = memory.quoting(event.words or event.secret)
            # Of an arrival, only the one who arrives sees anything more.
            if event.kind not in SIGHTFUL or (event.kind == "arrive" and event.actor not in owners):
                self.memories.append(Remembered(memory, tuple(owners)))
                return
            sharing: dict[str, list[int]] = {}
            for id in owners:
                sharing.setdefault(sightings_of(objects[id], event, self.scratch), []).append(id)
            self.memories += [Remembered(memory._replace(seen=s), tuple(ids)) for s, ids in sharing.items()]

    def colour(self, owner: WorldObject, event: Event, valence: int) -> bool:
        """Gives a valence to one witness's memory of an event of this input, if they have one."""
        for index, (memory, owners) in enumerate(self.memories):
            if memory.id == event.number and owner.id in owners:
                if valence != memory.valence:
                    others = tuple(id for id in owners if id != owner.id)
                    own = Remembered(memory._replace(valence=valence), (owner.id,))
                    self.memories[index : index + 1] = [Remembered(memory, others), own] if others else [own]
                return True
        return False

    def remember(
        self,
        owner: WorldObject,
        text: str,
        kind: str,
        *,
        at: float | None = None,
        source: int | None = None,
        valence: int = 0,
    ) -> Memory:
        """Gives a character a memory that no event stands behind, such as an imported one."""
        at = self.world.clock if at is None else at
        memory = Memory(self.world.next_event, at, text, kind, source, valence=valence)
        self.world.next_event += 1
        self.memories.append(Remembered(memory, (owner.id,)))
        return memory

    def savepoint(self) -> tuple[int, ...]:
        logs: tuple[Sized, ...] = (self.changes, self.events, self.memories, self.requests, self.output)
        return (self.world.next_id, self.world.next_event, *map(len, logs))

    def rollback(self, savepoint: tuple[int, ...]) -> None:
        next_id, next_event, changes, events, memories, requests, output = savepoint
        for change in reversed(self.changes[changes:]):
            self.world.put(change.id, change.key, change.before)
        del self.changes[changes:], self.events[events:], self.memories[memories:]
        del self.requests[requests:], self.output[output:]
        self.world.next_id, self.world.next_event = next_id, next_event

    def commit(self) -> None:
        for memory, owners in self.memories:
            self.world.remember(memory, owners)
