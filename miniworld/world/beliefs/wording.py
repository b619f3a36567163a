"""Beliefs in words, for whoever looks into a mind."""

from miniworld.world.beliefs.beliefs import Belief, Variable
from miniworld.world.clock import to_datetime
from miniworld.world.components.item import Carrier
from miniworld.world.facts import Aspect
from miniworld.world.goods import named, opening
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill
from miniworld.world.world import World


def _text(world: World, key: str, **values: object) -> str:
    return fill(world.text(f"text:belief.{key}"), values)


def whereabouts(thing: WorldObject, place: WorldObject) -> str:
    key = "carried" if place.has(Carrier) else "place"
    return _text(thing.world, key, thing=named(thing, 1), place=named(place, 1))


def worded(world: World, variable: Variable, belief: Belief) -> str:
    """Give a sentence with no full stop, or nothing if it concerns an object that no longer exists."""
    aspect, id, detail = variable
    subject, value = world.get(id), belief.value
    if subject is None:
        return ""
    if aspect == Aspect.PLACE:
        place = world.get(value)
        return opening(
            whereabouts(subject, place) if place else _text(world, "gone", thing=named(subject, 1))
        )
    if aspect == Aspect.EXIT_LOCKED:
        return opening(_text(world, "barred" if value else "way", exit=detail, room=subject.name))
    if aspect == Aspect.STATE and detail == "container":
        return opening(_text(world, "lid", thing=named(subject, 1), state=value))
    shown = "yes" if value is True else value or "no"
    return opening(_text(world, "property", thing=named(subject, 1), name=detail, value=shown))


def source_of(world: World, belief: Belief) -> str:
    """Say how it is known: `in sight`, `seen at 09:12`, `Ann said so at 09:12`."""
    if belief.in_sight:
        return _text(world, "in-sight")
    if belief.at is None and belief.teller is None:
        return _text(world, "of-old")
    then, teller = to_datetime(belief.at or 0), world.get(belief.teller)
    today = then.date() == to_datetime(world.clock).date()
    when = "" if belief.at is None else f"at {then:%H:%M}" if today else f"on {then.date().isoformat()}"
    key = "seen" if belief.teller is None else "heard"
    return _text(world, key, teller=teller.name if teller else "someone", when=when).strip()
