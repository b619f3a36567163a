"""Turns the entries of one journal file into records. It keeps just enough of the world to name things."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from typing import Any

from miniworld.chronicle.log.earlier import SPOKEN, Held, Shown, shown_in
from miniworld.chronicle.log.records import (
    ACHIEVED,
    AIMED,
    ATTENDED,
    ENDED,
    FELT,
    GAVE_UP,
    MADE,
    MOVES,
    NEWS,
    NOBODY,
    SPEECH,
    USE,
    VEXED,
    Audience,
    Record,
    Ref,
)
from miniworld.commands import resolves
from miniworld.commands.building.edits import EDIT, REWIND
from miniworld.commands.building.undo import UNDO
from miniworld.commands.engine.inputs import TICK
from miniworld.language.words import plain_words
from miniworld.storage.past.shapes import counters_from
from miniworld.world.components.society import Society
from miniworld.world.events import Act, Memory
from miniworld.world.fields import CHARACTER, ITEM
from miniworld.world.goals import DONE, OPEN, Goal, goals_in
from miniworld.world.relationships import relationships_in

_PROMISING = ("request", "promise", "decline", "promise_kept", "promise_broken", "promise_released")
#: What is told in the words that onlookers were given.
SIGHTS = (USE, "unlock", "emote", "social", "announce", "narration", "dig", "create", "spawn")
_KEPT = frozenset((*SPEECH, *_PROMISING, *MOVES, *SIGHTS, NEWS, "won", "lost", "rule"))
_GOALS, _RELATIONSHIPS = Society.goals.key, Society.relationships.key
_NAMING = frozenset(("name", "type", "prototype", "count"))
_FOLLOWED = _NAMING | {"location", "private", "aliases"}
# Inputs that change a file with nothing happening in the world.
_OUTSIDE_THE_STORY = (EDIT, UNDO, REWIND)


class Scribe:
    """Raises one of `shapes.MALFORMED` for an entry that makes no sense."""

    def __init__(self, objects: list[Any]) -> None:
        self._fields: dict[int, dict[str, Any]] = {
            int(id): {key: fields[key] for key in _FOLLOWED & fields.keys()} for id, fields in objects
        }
        self._refs: dict[int, Ref] = {}
        self._groups: dict[tuple[int, ...], tuple[int, ...]] = {}
        self._entry, self._at = 0, 0.0

    def take(self, entry: dict[str, Any]) -> list[Record]:
        kind, _, _, actor, _, data = entry["input"][:6]
        changes = entry.get("changes", ())
        is_story = kind not in _OUTSIDE_THE_STORY
        for id, key, _, after in changes:
            # What has been destroyed keeps its name.
            if key in _FOLLOWED and (after is not None or key not in _NAMING):
                self._fields.setdefault(int(id), {})[key] = after
                if key in _NAMING:
                    self._refs.pop(id, None)
        if not is_story:
            return []
        self._entry, self._at = entry["n"], counters_from(entry["counters"]).clock
        held: Held = {}
        for row, owners in entry.get("memories", ()):
            if row[3] != "reason":
                held.setdefault(int(row[0]), []).append((Memory.from_row(row), owners))
        shown = self._shown(entry, held)
        records: list[Record] = []
        for number in sorted(held.keys() | shown.keys()):
            records += self._event(number, held, shown.get(number), kind)
        for id, key, before, after in changes:
            if key == _GOALS:
                records += self._goals(self._ref(id), before or "", after or "", records)
            elif key == _RELATIONSHIPS:
                records += self._feelings(self._ref(id), before or "", after or "", held, data)
            elif key == "location" and None in (before, after) and self._ref(id).type == ITEM:
                records += self._making(self._ref(id), actor, MADE if before is None else ENDED, records)
        if kind == resolves.DECLINE and records:
            wish = {} if data["obstacle"] else data["wish"] or {}
            records[0].detail, records[0].words = str(wish.get("kind", "")), str(wish.get("verb", ""))
        return records

    def _shown(self, entry: dict[str, Any], held: Held) -> Shown:
        if "story" in entry and "shown" not in entry:
            return shown_in(entry, held, lambda id: self._ref(id).type)
        pairs = zip(entry.get("shown", ()), entry.get("story", ()), strict=True)
        return {
            int(number): (kind, actor, to, room, text) for (number, kind, actor, to), (room, text) in pairs
        }

    def _ref(self, id: Any) -> Ref:
        if (ref := self._refs.get(id)) is None:
            fields = self._fields.get(id)
            if not fields or not fields.get("name"):
                return NOBODY
            prototype = fields.get("prototype")
            is_copy = self._fields.get(prototype, {}).get("name") == fields["name"]  # type: ignore[arg-type]
            original = int(prototype or 0) if is_copy else int(id)
            is_stack = any("count" in self._fields[each] for each in (id, original))
            ref = self._refs[id] = Ref(
                int(id), str(fields["name"]), str(fields.get("type")), original, is_stack
            )
        return ref

    def _room_of(self, character: Ref) -> Ref:
        return self._ref(self._fields.get(character.id, {}).get("location"))

    def _group(self, ids: Any) -> tuple[int, ...]:
        """Most events have the same witnesses as many others, so each group is kept once."""
        group = tuple(map(int, ids))
        return self._groups.setdefault(group, group)

    def _private(self, kind: str, owner: Ref, **parts: Any) -> Record:
        witnesses = self._group((owner.id,))
        room = self._room_of(owner)
        return Record(self._entry, self._at, kind, Audience.WIZARDS, witnesses, owner, room=room, **parts)

    def _event(self, number: int, all_held: Held, shown: Any, input_kind: str) -> Iterator[Record]:
        held = all_held.get(number, [])
        first = held[0][0] if held else Memory(number, None, "")
        kind, actor, target, room, text = shown or (_kind_of(first), first.source, first.to, None, "")
        if kind not in _KEPT:
            return
        act = first.act or Act(kind)
        if kind == "rule":
            if not held:
                # Nobody saw it, so only what its actor was told says which verb it was.
                own = (memories[0][0] for memories in all_held.values())
                act = next((e.act for e in own if e.source == actor and e.act and e.act.phrase), act)
            # With no actor it is the world's own doing, unless it only echoes someone's deed in another room.
            kind = USE if act.phrase else NEWS if actor is None and input_kind == TICK else ""
        who = self._ref(actor)
        if not kind or (who is NOBODY and kind != NEWS):
            return
        place = self._room_of(who) if room is None else self._ref(room)
        witnesses = self._group(id for _, owners in held for id in owners)
        is_open = shown and place is not NOBODY and not self._fields[place.id].get("private")
        audience = Audience.ANYONE if is_open else Audience.WIZARDS
        words = ""
        if kind in SPEECH:
            spoken = [(memory, owners) for memory, owners in held if memory.kind in SPOKEN]
            if not spoken:
                return
            words = str(spoken[0][0].words)
            if kind == "whisper":
                audience, text = Audience.PRYING, ""
                witnesses = self._group(id for _, owners in spoken for id in owners)
        elif not shown and held:
            if kind == USE:
                audience, text = Audience.NONE, first.text
            else:
                memory, owners = held[-1]
                text = f"({self._ref(owners[0]).name}) {memory.text}"
        record = Record(
            self._entry, self._at, str(kind), audience, witnesses, who, self._ref(target), place, str(text),
            number, self._ref(act.thing), self._ref(act.other), int(act.amount), words,
        )  # fmt: skip
        if kind in MOVES and record.thing is NOBODY:
            return
        yield record
        for memory, owners in held if kind == "take" else ():
            if memory.valence < 0:
                about = {"target": who, "thing": record.thing, "event": number}
                yield from (self._private(VEXED, self._ref(id), **about) for id in owners)

    def _making(self, thing: Ref, actor: Any, kind: str, records: list[Record]) -> list[Record]:
        """Onlookers see only what a rule tells them, which need not say what it made or used up."""
        uses = [each for each in records if each.kind == USE and each.actor.id == actor]
        return [self._private(kind, uses[0].actor, thing=thing)] if uses else []

    def _goals(self, owner: Ref, before: str, after: str, records: list[Record]) -> list[Record]:
        old, new = map(goals_in, _from_first_change(before, after))
        if owner is NOBODY or len(new) < len(old):
            return []
        closed = [now for was, now in zip(old, new, strict=False) if was.state == OPEN != now.state]
        found = []
        for goal in (*closed, *(goal for goal in new[len(old) :] if goal.state == OPEN)):
            if goal.promised_to:
                found += self._promised(owner, goal, records)
            elif not goal.condition and goal.when:
                found += [self._private(ATTENDED, owner, words=goal.aim)] if goal.state == DONE else []
            else:
                kind = AIMED if goal.state == OPEN else ACHIEVED if goal.state == DONE else GAVE_UP
                found.append(
                    self._private(kind, owner, words=goal.text, detail=goal.excuse, worth=not goal.motive)
                )
        return found

    def _promised(self, owner: Ref, goal: Goal, records: list[Record]) -> list[Record]:
        """Give a promise's event the words of its task. Only the promiser knows why it was given up."""
        kinds = {OPEN: ("promise",), DONE: ("promise_kept", "promise_released")}
        wanted = kinds.get(goal.state, ("promise_broken", "promise_released"))
        for record in records:
            if record.kind in wanted and record.actor is owner and not record.words:
                record.words = goal.text
                if record.kind == "promise_broken" and goal.excuse:
                    about = {"target": record.target, "event": record.event, "detail": goal.excuse}
                    return [self._private(GAVE_UP, owner, words=goal.text, **about)]
                break
        return []

    def _feelings(self, owner: Ref, before: str, after: str, held: Held, data: Any) -> Iterator[Record]:
        earlier = Counter(
            (entry.name, *merit[1:]) for entry in relationships_in(before) for merit in entry.merits
        )
        for entry in relationships_in(after):
            for merit in entry.merits:
                earlier[key := (entry.name, *merit[1:])] -= 1
                if earlier[key] >= 0 or not merit.worth or (other := self._called(entry.name)) is NOBODY:
                    continue
                moving = (
                    number
                    for number, memories in held.items()
                    for memory, owners in memories
                    if memory.valence * merit.worth > 0 and memory.source == other.id and owner.id in owners
                    if memory.kind != "felt"
                )
                cause = next(moving, None) or int((data or {}).get("line") or 0)
                about = {"words": merit.text, "detail": merit.kind, "worth": merit.worth}
                yield self._private(FELT, owner, target=other, event=cause, **about)

    def _called(self, name: str) -> Ref:
        """Find the one character who goes by this name."""
        wanted = plain_words(name)
        fitting = [
            id
            for id, fields in self._fields.items()
            if fields.get("type") == CHARACTER
            and any(
                plain_words(each) == wanted
                for each in (fields.get("name", ""), *(fields.get("aliases") or ()))
            )
        ]
        return self._ref(fitting[0]) if len(fitting) == 1 else NOBODY


def _from_first_change(before: str, after: str) -> tuple[str, str]:
    """Cut off the goals with which both sections begin, since those that have closed can be many."""
    old, new = before.split("\n"), after.split("\n")
    same = sum(1 for _ in takewhile(bool, map(eq, old, new)))
    start = next((line for line in reversed(range(same)) if old[line].startswith("- [")), 0)
    return "\n".join(old[start:]), "\n".join(new[start:])


def _kind_of(memory: Memory) -> str:
    if memory.act:
        return "rule" if memory.act.phrase else memory.act.verb
    return SPOKEN.get(memory.kind, "")
