"""Which rules a deed, a speech or a change sets off."""

from collections.abc import Iterator
from typing import Any

from miniworld.commands.engine.deeds import CATCH_ALL, Deed
from miniworld.rules.book import Book, Rule, at_work, find_link, in_play
from miniworld.rules.reading.spelling import folded
from miniworld.rules.running.authority import Authority
from miniworld.rules.values.scope import contains_words
from miniworld.typography import name_key
from miniworld.world.components.actor import Walker
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.events import Event
from miniworld.world.fields import ITEM
from miniworld.world.goods import is_kind_of
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exit_named
from miniworld.world.transaction import Change
from miniworld.world.world import World

_BARRIERS = ("before enter", "before leave", "before go")

Cue = tuple[Rule, Deed]


def _about(room: WorldObject, actor: WorldObject | None, *, carried: bool) -> list[WorldObject]:
    """The room, all else in it and the world. Hidden things notice too, which is what makes a trap.

    A boat moored there is left out, since its rules are about its own inside.
    """
    others = [obj for obj in room.contents if obj is not actor and Location not in obj.components]
    return [room, *others, *(actor.contents if actor and carried else ()), room.world.root]


def _is_said(words: str, wanted: str, edition: int) -> bool:
    return (edition > 0 and name_key(wanted) == CATCH_ALL) or contains_words(words, wanted)


def _fits(rule: Rule, deed: Deed, edition: int) -> bool:
    slots, room = rule.trigger.slots, deed.subject.place
    overhears = deed.kind in ("hear", "talk", "ask") and room and Location(room).private
    if room and overhears and not Authority(rule).may_enter(room):
        return False
    if rule.trigger.kind in _BARRIERS and not Authority(rule).may_change(deed.subject):
        return False
    if "exit" in slots:
        return exit_named(deed.subject, slots["exit"]) == deed.words
    if deed.kind == "detail":
        return deed.words in slots["quotes"]
    if "quotes" in slots:
        return any(_is_said(deed.words, wanted, edition) for wanted in slots["quotes"])
    if "what" in slots and deed.thing:
        kind = find_link(rule.holder.world, slots["what"].source)
        return kind is not None and is_kind_of(deed.thing, kind)
    return True


def cues_of_deed(book: Book, deed: Deed, *, before: bool = False, edition: int = 1) -> list[Cue]:
    kind = f"before {deed.kind}" if before else deed.kind
    if kind not in book.by_kind or not deed.subject.exists:
        return []
    holders = [deed.subject]
    if deed.kind in ("enter", "leave", "go", "hear"):
        holders = _about(deed.subject, deed.actor, carried=deed.kind == "hear")
    elif deed.kind == "begin":
        holders = [deed.subject.world.root, deed.subject]
    elif deed.kind == "turn" and deed.actor and (room := deed.actor.room):
        holders += [obj for obj in _about(room, deed.actor, carried=True) if not obj.has(Walker)]
    rules = (rule for holder in holders for rule in book.rules_of(holder, kind))
    return [(rule, deed) for rule in rules if _fits(rule, deed, edition)]


def takings_from(deed: Deed) -> Iterator[Deed]:
    """Yield the taking of a thing as each container around it sees it."""
    for box in deed.subject.surroundings() if deed.kind == "take" else ():
        if box is not deed.subject and box.has(Item):
            yield Deed("take from", deed.actor, box, deed.subject, amount=deed.amount)


def deeds_of_event(world: World, event: Event) -> Iterator[Deed]:
    """Only what is said aloud reaches a rule."""
    if event.kind in ("say", "approach"):
        actor, words = world.get(event.actor), event.words
        if event.kind == "say" and (room := world.get(event.room)):
            yield Deed("hear", actor, room, words=words)
        if listener := world.get(event.target):
            yield Deed("talk", actor, listener, words=words)


def deeds_of_change(world: World, change: Change) -> Iterator[Deed]:
    """A character enters and leaves however they came to move."""
    if change.key == "location" and (obj := world.get(change.id)) and obj.has(Walker):
        for kind, id in (("leave", change.before), ("enter", change.after)):
            if (room := world.get(id)) and room.has(Location):
                yield Deed(kind, obj, room)


def altered_properties(world: World, change: Change) -> Iterator[tuple[WorldObject, str, Any, Any]]:
    """The object, the name, and the values before and after."""
    if change.key == "props" and (obj := world.get(change.id)):
        prototype = world.get(obj.fields.get("prototype"))
        inherited = prototype.props if prototype else {}
        before, after = inherited | (change.before or {}), inherited | (change.after or {})
        for key in before | after:
            if before.get(key, 0) != after.get(key, 0):
                yield obj, folded(key), before.get(key, 0), after.get(key, 0)


def watchers_of(book: Book, obj: WorldObject, name: str) -> Iterator[Rule]:
    if obj.type != ITEM or in_play(obj):
        yield from (
            rule for rule in book.rules_of(obj, "threshold") if rule.trigger.slots["property"] == name
        )
    yield from at_work(obj.world, book.watching.get(name, []))
