"""A plan in words: what each step is for, and why a wish cannot be met."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from miniworld.commands.engine.registry import Registry
from miniworld.minds.planning.aims import known_as
from miniworld.minds.planning.effort import Effort, Planned
from miniworld.minds.planning.outlook import Outlook
from miniworld.minds.planning.search import Sketch
from miniworld.minds.planning.situation import HAS, STATE, Situation
from miniworld.minds.planning.steps import Step
from miniworld.rules.book import book_of
from miniworld.world.beliefs.beliefs import Beliefs
from miniworld.world.components.actor import Walker
from miniworld.world.components.item import LOCKED, Carrier, Item
from miniworld.world.components.location import Location
from miniworld.world.components.society import Society
from miniworld.world.components.thinker import Thinker
from miniworld.world.facts import Aspect
from miniworld.world.goods import named, with_article
from miniworld.world.keeping import is_kept_from, may_win, will_part_with
from miniworld.world.objects import WorldObject
from miniworld.world.rights import may_enter
from miniworld.world.text import fill
from miniworld.world.wishes import Named, Wish, WishKind
from miniworld.world.world import ROOT_ID, World

_LASTING = (Aspect.PROPERTY, STATE, Aspect.EXIT_LOCKED)
_MOVING_THINGS = (WishKind.HAVE, WishKind.BRING, WishKind.PUT)


def phrase(world: World, key: str, **values: object) -> str:
    return fill(world.text(f"text:plan.{key}"), values)


def spoken_of(name: Named, world: World) -> str:
    obj = world.get(name.id)
    return named(obj, 1) if obj else with_article(name.name)


def with_reasons(world: World, start: Situation, steps: Sequence[Step], purpose: str) -> tuple[Planned, ...]:
    """Give each step the later one that it makes possible as its reason, and the last steps the purpose."""
    deeds = [step for step in steps if step.line or step.is_request]
    planned, situation = [], start
    for index, step in enumerate(deeds):
        later = [each for each in deeds[index + 1 :] if each.verb != "go" or step.verb != "go"]
        later = [each for each in later if each.key != step.key]
        served = later[0] if later and step.verb == "go" else _first_served(situation, later)
        reason = phrase(world, "to", purpose=served.phrase) if served else purpose
        situation = situation.after(step.effects)
        # The world's own properties are known to all, and need no expecting.
        changed = (
            each.variable for each in step.effects if each.aspect in _LASTING and each.subject != ROOT_ID
        )
        planned.append(Planned(step, reason, tuple((each, situation.get(each)) for each in changed)))
    return tuple(planned)


def _first_served(before: Situation, later: list[Step]) -> Step | None:
    """Find the first later step that could not be taken had the one before them been left out."""
    for each in later:
        if not all(map(before.holds, each.needs)):
            return each
        before = before.after(each.effects)
    return None


def seeking(wish: Wish, outlook: Outlook, sketch: Sketch, steps: Sequence[Step]) -> str:
    """Say what steps that only look for a way are for. They name nothing unheard of."""
    world, missing = outlook.world, {fact.aspect for fact in sketch.missing()}
    if name := unfound(wish, outlook):
        return phrase(world, "seeking", thing=spoken_of(name, world))
    if wish.kind != WishKind.WIN and missing & {Aspect.HAS_KEY, Aspect.LIT}:
        return phrase(world, "seeking-key" if Aspect.HAS_KEY in missing else "seeking-light")
    if wish.kind != WishKind.WIN and (needed := next(_needed(outlook, sketch), None)):
        if needed.id in outlook.beliefs.last_place or _speaks_of(outlook.actor, needed):
            return phrase(world, "seeking", thing=named(needed, 1))
        deed = next((ending.phrase for ending in sketch.aims if ending.line), "")
        return phrase(world, "seeking-means", deed=deed) if deed else phrase(world, "seeking-way")
    last = next(step for step in reversed(steps) if step.line or step.is_request)
    if last.verb in ("go", "open") and (place := world.get(last.target)):
        return phrase(world, "exploring", place=named(place, 1))
    return phrase(world, "pocketing" if last.verb == "take" else "trying")


def _speaks_of(actor: WorldObject, thing: WorldObject) -> bool:
    """Tell whether the character's own profile or goals name the thing."""
    return thing.name.casefold() in f"{Thinker(actor).profile}\n{Society(actor).goals}".casefold()


def _needed(outlook: Outlook, sketch: Sketch) -> Iterator[WorldObject]:
    for aspect, _, detail, *_ in sketch.missing():
        if aspect in (HAS, Aspect.REACHES) and isinstance(detail, int) and (obj := outlook.world.get(detail)):
            yield obj


def plain_obstacle(actor: WorldObject, wish: Wish, beliefs: Beliefs, registry: Registry) -> str:
    """Say what rules a wish out from the start, or nothing if it can be planned or searched for."""
    return next(_plain_obstacles(actor, wish, beliefs, registry), "")


def _plain_obstacles(actor: WorldObject, wish: Wish, beliefs: Beliefs, registry: Registry) -> Iterator[str]:
    world, things = actor.world, known_as(wish.thing, beliefs, actor.world)
    thing = spoken_of(wish.thing, world) if wish.thing else ""
    if wish.kind == WishKind.WIN and not may_win(actor):
        yield phrase(world, "not-its-game")
    if wish.kind in (*_MOVING_THINGS, WishKind.USE) and not actor.has(Carrier):
        yield phrase(world, "no-hands", actor=actor.name)
    # What an author keeps is ruled out even unseen, or a resident would search for what it may not touch.
    meant = things or [obj for obj in [world.get(wish.thing.id) if wish.thing else None] if obj]
    touches = wish.kind in _MOVING_THINGS or (wish.kind == WishKind.USE and wish.verb != "examine")
    if touches and meant and all(is_kept_from(actor, each) and each.location is not actor for each in meant):
        yield phrase(world, "kept", thing=thing)
    if (
        wish.kind in (WishKind.BRING, WishKind.PUT)
        and meant
        and not any(will_part_with(actor, t) for t in meant)
    ):
        yield phrase(world, "own", actor=actor.name, thing=thing)
    if wish.kind in _MOVING_THINGS and things and all(not t.has(Item) or Item(t).fixed for t in things):
        yield phrase(world, "fixed", thing=thing)
    places = known_as(wish.place, beliefs, world)
    if places and wish.kind == WishKind.PUT and not any(p.has(Location) or Item(p).container for p in places):
        yield phrase(world, "holds-nothing", place=named(places[0], 1))
    if places and all(place.has(Location) and not may_enter(actor, place) for place in places):
        yield phrase(world, "private", place=places[0].name)
    if places and wish.kind != WishKind.PUT and not actor.has(Walker) and actor.room not in places:
        yield phrase(world, "no-legs", actor=actor.name)
    if (
        wish.kind == WishKind.USE
        and not registry.find(wish.verb)
        and wish.verb.casefold() not in book_of(world).verbs
    ):
        yield phrase(world, "no-verb", deed=f"{wish.verb} {thing}".strip())


def last_obstacle(wish: Wish, outlook: Outlook, sketch: Sketch, effort: Effort) -> str:
    """Say what stood in the way, once there is nothing left to try."""
    return next(_last_obstacles(wish, outlook, sketch, effort), phrase(outlook.world, "no-way"))


def unfound(wish: Wish, outlook: Outlook) -> Named | None:
    """Give the first that the wish names and that is not known to be anywhere."""
    start = outlook.start
    for name in (wish.thing, wish.place, wish.person):
        known = known_as(name, outlook.beliefs, outlook.world)
        if name and not any(obj.id in start.setting.rooms or start.room(obj.id) for obj in known):
            return name
    return None


def _last_obstacles(wish: Wish, outlook: Outlook, sketch: Sketch, effort: Effort) -> Iterator[str]:
    world, start, beliefs = outlook.world, outlook.start, outlook.beliefs
    if name := unfound(wish, outlook):
        lost = phrase(world, "unfound", thing=spoken_of(name, world))
        refusals = (phrase(world, "refused", deed=deed) for deed in effort.barred.values())
        shut = next(chain(_shut_places(outlook), refusals), "")
        yield phrase(world, "and", first=lost, second=shut) if shut else lost
    for deed in effort.barred.values():
        yield phrase(world, "refused", deed=deed)
    things = known_as(wish.thing, beliefs, world)
    for thing in things:
        for holder in filter(None, map(world.get, start.around(thing.id))):
            if holder.id in start.setting.people and holder is not outlook.actor:
                yield phrase(world, "held", holder=holder.name, thing=named(thing, 1))
    for aspect, id, detail, *_ in sketch.missing():
        obj = world.get(id)
        if aspect == STATE and obj and start.get((STATE, id, "container")) == LOCKED:
            yield phrase(world, "locked", thing=named(obj, 1))
        elif aspect == Aspect.EXIT_LOCKED and (
            beyond := world.get(beliefs.ways.get(id, {}).get(str(detail)))
        ):
            yield phrase(world, "barred", place=beyond.name)
        elif aspect == Aspect.LIT and isinstance(detail, int) and (room := world.get(detail)):
            yield phrase(world, "dark", place=room.name)
        elif (
            aspect == HAS
            and id == outlook.actor.id
            and isinstance(detail, int)
            and (kind := world.get(detail))
        ):
            is_known = any(thing in beliefs.perceived for thing in start.setting.of_kind(detail))
            yield (
                phrase(world, "lacking", thing=named(kind, 1))
                if is_known
                else phrase(world, "lacking-unseen")
            )


def _shut_places(outlook: Outlook) -> Iterator[str]:
    """Say of each place that was never searched what kept it so."""
    world, start, beliefs = outlook.world, outlook.start, outlook.beliefs
    for room, ways in beliefs.ways.items():
        for name, id in ways.items():
            if id not in beliefs.searched and (beyond := world.get(id)):
                if start.get((Aspect.EXIT_LOCKED, room, name)):
                    yield phrase(world, "barred", place=beyond.name)
                elif start.get((STATE, id, "dark")):
                    yield phrase(world, "dark", place=beyond.name)
    for box in outlook.cast:
        if box.id not in beliefs.searched and start.get((STATE, box.id, "container")) == LOCKED:
            yield phrase(world, "locked", thing=named(box, 1))
