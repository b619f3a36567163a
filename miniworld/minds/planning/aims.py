"""The endings that would meet a wish: a last step to take, or a state to be in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from miniworld.commands.engine.item_matching import handle
from miniworld.commands.engine.registry import Registry
from miniworld.commands.engine.rights import Right
from miniworld.minds.planning.outlook import Outlook
from miniworld.minds.planning.steps import Step
from miniworld.rules.errors import RuleError
from miniworld.rules.foresight.conditions import ways_to_meet
from miniworld.rules.wiring.goal_conditions import expression_of
from miniworld.world.beliefs.beliefs import Beliefs
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.facts import STAYS, Aspect, Fact, is_in, reaches
from miniworld.world.goods import named, original_of
from miniworld.world.objects import WorldObject
from miniworld.world.wishes import Named, Wish, WishKind
from miniworld.world.world import World


def known_as(name: Named | None, beliefs: Beliefs, world: World) -> list[WorldObject]:
    """List the perceived objects that fit the name."""
    known = (world.get(id) for id in sorted(beliefs.perceived) if id != beliefs.owner) if name else ()
    return [obj for obj in known if obj and name and name.fits(obj)]


def state_of(*needs: Fact) -> Step:
    return Step("", "", needs, cost=0)


def endings_of(wish: Wish, outlook: Outlook, registry: Registry) -> list[Step] | None:
    """Give the endings that are known of so far, or None if the wish is of a sort that no steps serve."""
    actor = outlook.actor
    things, places, people = (
        known_as(name, outlook.beliefs, outlook.world) for name in (wish.thing, wish.place, wish.person)
    )
    match wish.kind:
        case WishKind.HAVE:
            return [state_of(_has(actor, kind, wish.amount)) for kind in _kinds(wish, things)]
        case WishKind.BRING:
            return list(_deliveries(wish, outlook, things, people))
        case WishKind.PUT:
            lying = [outlook.start.place(thing.id) for thing in things if not Item(thing).is_stack]
            # If they are thought to be there already, it only remains to go and see.
            done = (state_of(_at(actor, place)) for place in places if lying.count(place.id) >= wish.amount)
            return [*done, *_deliveries(wish, outlook, things, places)]
        case WishKind.BE | WishKind.WAIT:
            return [state_of(_at(actor, place)) for place in places]
        case WishKind.FOLLOW:
            return [_following(outlook, person) for person in people]
        case WishKind.TELL | WishKind.FIND_OUT if wish.person:
            return [state_of(reaches(actor, person)) for person in people]
        case WishKind.FIND_OUT if wish.thing:
            return [state_of(_at(actor, thing)) for thing in things]
        case WishKind.USE:
            return _uses(wish, outlook, registry, things)
        case WishKind.WIN:
            return [step for step in outlook.steps if outlook.wins(step)]
        case WishKind.CONDITION:
            try:
                ways = ways_to_meet(registry, actor, expression_of(wish, actor.world), outlook.start.value)
            except RuleError:
                return None  # `check` reports it.
            return [state_of(*(need for need in needs if need.relation != STAYS)) for needs in ways] or None
    return None


def _has(holder: WorldObject, kind: int, amount: int) -> Fact:
    return Fact(Aspect.HAS, holder.id, kind, amount, ">=")


def _at(actor: WorldObject, place: WorldObject) -> Fact:
    return is_in(actor, place) if place.has(Location) else reaches(actor, place)


def _kinds(wish: Wish, things: list[WorldObject]) -> list[int]:
    if wish.thing and wish.thing.id is not None:
        return [wish.thing.id]
    return list(dict.fromkeys(original_of(thing).id for thing in things))


def _deliveries(
    wish: Wish, outlook: Outlook, things: list[WorldObject], places: list[WorldObject]
) -> Iterator[Step]:
    """Yield the steps that hand over one of the things. Of a stack they hand over what was asked for."""
    by_id, goals = {thing.id: thing for thing in things}, {place.id for place in places}
    for step in outlook.steps:
        thing = by_id.get(step.thing or 0)
        if not thing or step.verb not in ("give", "put", "drop"):
            continue
        arrives = any(e.variable == (Aspect.PLACE, thing.id, None) and e.value in goals for e in step.effects)
        ends_there = any(
            need[:2] == (Aspect.ROOM, outlook.actor.id) and need.value in goals for need in step.needs
        )
        aimed = ends_there if step.verb == "drop" else step.target in goals
        if (arrives or aimed) and outlook.start.place(thing.id) not in goals:
            if not Item(thing).is_stack:
                yield step
                continue
            enough = _has(outlook.actor, _kinds(wish, [thing])[0], wish.amount)
            amount, (verb, _, rest) = (
                min(wish.amount, outlook.start.count(thing.id)),
                step.line.partition(" "),
            )
            yield replace(
                step,
                line=f"{verb} {amount} {rest}",
                phrase=step.phrase.replace(named(thing), named(thing, wish.amount), 1),
                needs=(*step.needs, enough),
                delivers=amount,
            )


def _following(outlook: Outlook, leader: WorldObject) -> Step:
    near = reaches(outlook.actor, leader)
    if outlook.actor.fields.get("following") == leader.id:
        return state_of(near)
    return Step(f"follow {handle(leader, outlook.cast)}", f"follow {leader.name}", (near,), target=leader.id)


def _uses(wish: Wish, outlook: Outlook, registry: Registry, things: list[WorldObject]) -> list[Step]:
    command = registry.find(wish.verb)
    verbs, ids = {wish.verb.casefold(), command.name if command else ""}, {thing.id for thing in things}
    names = [name.casefold() for thing in things for name in (thing.name, *thing.aliases)]
    steps = [step for step in outlook.steps if step.line and step.verb in verbs]
    if wish.thing:
        # A room's verb, such as `fill flask`, names its thing only in its wording.
        worded = [step for step in steps if any(f" {name} " in f"{step.line.casefold()} " for name in names)]
        steps = [step for step in steps if step.target in ids] or worded
    if steps or not command or command.actions or Right.BY_RULES not in command.rights:
        return steps
    actor = outlook.actor
    return [
        Step(
            f"{command.name} {handle(thing, outlook.cast)}",
            f"{command.name} {named(thing)}",
            (Fact(Aspect.LIT, actor.id), reaches(actor, thing)),
            target=thing.id,
        )
        for thing in things
    ]
