"""The wants that an author wrote down: needs that are felt, and routines that have come round."""

from collections.abc import Iterator

from miniworld.minds.wants.want import Prospect, Want
from miniworld.rules.wiring.needs import first_wording, remedy
from miniworld.world.clock import FIRST_MOMENT
from miniworld.world.components.item import OPEN, Item
from miniworld.world.components.needs import Need, Needy, Provider
from miniworld.world.facts import Aspect
from miniworld.world.goals import DROPPED, goals_of
from miniworld.world.goods import named, opening, original_of
from miniworld.world.objects import WorldObject
from miniworld.world.routines import Routine, routines_of
from miniworld.world.wishes import Named, Wish, WishKind

_MOST_PRESSING = 3.0
#: The routine that an author wrote first is the one nearest to the character's heart.
_FIRST = 5
#: A routine that had to be given up comes round again so many times sooner.
_THWARTED = 3
#: A source that would have to be made or found is so much less tempting than one that is known to be there.
_FAR_FETCHED = 0.5


def felt_needs(agent: WorldObject) -> list[Need]:
    needy = Needy(agent)
    return [need for need in needy.needs if needy.pressure(need) >= 1]


def next_duty(agent: WorldObject) -> float | None:
    """Give the world time at which a routine or a need next falls due, of those that are not due yet."""
    needy, now = Needy(agent), agent.world.clock
    times = [routine.next_due(agent) for routine in routines_of(agent)]
    times += [(needy.met_at(need.name) or -need.period) + need.period for need in needy.needs]
    return min((at for at in times if at is not None and at > now), default=None)


def duties(prospect: Prospect) -> Iterator[Want]:
    agent = prospect.agent
    for need in felt_needs(agent):
        yield from _ways_to_meet(prospect, need)
    outcomes = {goal.text: goal.state for goal in goals_of(agent) if goal.motive}
    for rank, routine in enumerate(routines_of(agent)):
        pressure = routine.pressure(agent) * (_THWARTED if outcomes.get(routine.aim) == DROPPED else 1)
        if pressure >= 1 and (want := _keeping_to(prospect, routine, min(pressure, _MOST_PRESSING))):
            yield want._replace(weight=want.weight * (_FIRST if rank == 0 else 1))


def _ways_to_meet(prospect: Prospect, need: Need) -> Iterator[Want]:
    pressure = min(Needy(prospect.agent).pressure(need), _MOST_PRESSING)
    motive, thought = prospect.text("need.motive", need=need.name), prospect.text("need", need=need.name)
    seen = [obj for obj in prospect.known if need.name in Provider(obj).meets and prospect.is_placed(obj)]
    at_hand = dict.fromkeys(map(original_of, seen))
    makeable = [kind for kind in prospect.products if need.name in Provider(kind).meets]
    simple = [kind for kind in makeable if kind in prospect.refreshments]
    for source in dict.fromkeys([*at_hand, *(simple or makeable)]):
        if (wish := remedy(source, need.name)) and (way := way_to(prospect, source, wish)):
            yield Want(*way, motive, thought, 1 + pressure * (1 if source in at_hand else _FAR_FETCHED))


def way_to(prospect: Prospect, source: WorldObject, wish: Wish) -> tuple[str, Wish] | None:
    if wish.kind == WishKind.USE:
        return opening(first_wording(source, wish.verb, prospect.called(source))), wish
    if wish.kind == WishKind.HAVE:
        return prospect.text("have", thing=prospect.called(source)), wish
    if wish.place:
        return None if prospect.is_here(source) else (prospect.text("be", room=source.name), wish)
    return looking_for(prospect, source)


def looking_for(prospect: Prospect, person: WorldObject) -> tuple[str, Wish] | None:
    """Word the wish to be where someone is thought to be, unless that is here or nowhere."""
    room = prospect.world.get(prospect.beliefs.room_of(person.id))
    if room is None or prospect.is_here(person):
        return None
    words = prospect.text("visit", person=person.name, room=room.name)
    return words, Wish(WishKind.BE, place=Named.of(room))


def _keeping_to(prospect: Prospect, routine: Routine, weight: float) -> Want | None:
    agent, wish = prospect.agent, routine.wish(prospect.world)
    motive = prospect.text("routine.motive")
    if wish and wish.kind == WishKind.BE and wish.place and agent.room and wish.place.fits(agent.room):
        return None
    if wish and wish.kind == WishKind.PUT and (thing := _thought_to_be_in_place(prospect, wish)):
        return _making_sure(prospect, routine, thing, motive)
    return Want(routine.aim, wish, motive, "", weight, routine.aim)


def _thought_to_be_in_place(prospect: Prospect, wish: Wish) -> WorldObject | None:
    inside = prospect.beliefs.contents(wish.place.id) if wish.place and wish.place.id else []
    things = filter(None, map(prospect.world.get, inside))
    return next((thing for thing in things if wish.thing and wish.thing.fits(thing)), None)


def _making_sure(prospect: Prospect, routine: Routine, thing: WorldObject, motive: str) -> Want | None:
    """What was left in its place some time ago may have been moved, so it is worth a look."""
    belief = prospect.beliefs.where(thing.id)
    place = prospect.world.get(belief.value) if belief else None
    if (
        not (belief and place)
        or prospect.world.clock - (belief.at or FIRST_MOMENT) < (routine.period or 0) / 2
    ):
        return None
    if place.has(Item):
        lid = prospect.beliefs.value((Aspect.STATE, place.id, "container"))
        verb = "examine" if lid in (OPEN, "lidless") else "open"
        wish = Wish(WishKind.USE, thing=Named.of(place), verb=verb)
    else:
        wish = Wish(WishKind.BE, place=Named.of(place))
    words = prospect.text("make-sure", thing=named(thing, 1), place=named(place, 1))
    return None if belief.in_sight else Want(words, wish, motive, "", 1.0)
