"""Makes a plan for one wish: steps that meet it, or else steps that look for a way, or else the obstacle."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import replace

from miniworld.commands.engine.registry import Registry
from miniworld.minds.planning.aims import endings_of, known_as, state_of
from miniworld.minds.planning.curiosity import Curiosity
from miniworld.minds.planning.effort import Effort, Plan
from miniworld.minds.planning.outlook import Outlook, situation_of
from miniworld.minds.planning.search import Sketch, search
from miniworld.minds.planning.situation import PLACE
from miniworld.minds.planning.steps import Means, Step
from miniworld.minds.planning.wording import (
    last_obstacle,
    phrase,
    plain_obstacle,
    seeking,
    with_reasons,
)
from miniworld.rules.foresight.conditions import perils_of
from miniworld.world.beliefs.beliefs import Belief, Beliefs
from miniworld.world.clock import FIRST_MOMENT
from miniworld.world.components.item import Item
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.facts import Aspect, Fact
from miniworld.world.goods import named, original_of
from miniworld.world.keeping import is_kept_from
from miniworld.world.objects import WorldObject
from miniworld.world.wishes import Named, Wish, WishKind

#: A goal is given up after so many steps, and a game after so many.
MOST_STEPS, MOST_STEPS_OF_A_GAME = 200, 1000
#: In steps, how much it weighs to have to ask; in world seconds, how long an answer is waited for.
_ASKING_COST, _PATIENCE = 6, 180
#: For so many world seconds after a refusal, the thing is taken to be out of reach.
_SULKING = 60
#: A peril is thought about within so many points and such a share of its limit, and is seen to with so
#: many points to spare.
_PERIL_NEAR, _PERIL_SHARE, _PERIL_MARGIN = 24, 0.6, 10


async def plan_for(
    actor: WorldObject, wish: Wish, registry: Registry, beliefs: Beliefs, effort: Effort, purpose: str
) -> Plan:
    """Plan from these beliefs, which are revised in place. `purpose` is the reason of the last steps."""
    world = actor.world
    if 0 < effort.delivered < wish.amount:
        wish = replace(wish, amount=wish.amount - effort.delivered)
    effort.revise(beliefs)
    _take_the_hint(wish, beliefs, effort, actor)
    if obstacle := plain_obstacle(actor, wish, beliefs, registry):
        return Plan(obstacle=obstacle)
    if effort.taken.total() >= (MOST_STEPS_OF_A_GAME if wish.kind == WishKind.WIN else MOST_STEPS):
        return Plan(obstacle=phrase(world, "too-long"))
    basis, perils = _basis(beliefs), _perils_near(actor, registry)
    if (kept := effort.plan) and kept.basis == basis and not perils and _still_works(kept, actor, beliefs):
        return kept

    wanted = [obj for name in (wish.thing, wish.place, wish.person) for obj in known_as(name, beliefs, world)]
    outlook = await Outlook.of(actor, registry, beliefs, wanted, effort.turned_back_from, effort.began)
    outlook.steps = [step for step in (*outlook.steps, *_requests(wish, outlook)) if effort.allows(step)]
    endings = endings_of(wish, outlook, registry)
    if endings is None:
        return Plan()
    means = Means(outlook.start, (step for step in outlook.steps if not outlook.wins(step)))

    def plan(steps: list[Step], purpose: str, *, searching: bool = False) -> Plan:
        planned = with_reasons(world, outlook.start, steps, purpose)
        return Plan(planned, searching=searching, arrived=not planned, basis=basis)

    for peril, left in perils:
        relief = peril._replace(value=outlook.start.value(peril)).negated()
        steps = await search(Sketch(means, [state_of(relief)]))
        if steps and left <= len(steps) + _PERIL_MARGIN:
            return plan(steps, phrase(world, "peril", name=peril.detail), searching=True)

    sketch = Sketch(means, [ending for ending in endings if effort.allows(ending)])
    if (steps := await search(sketch)) is not None:
        return plan(_looking_first(steps, outlook), purpose)
    # A price that was only guessed may be less than it seems.
    counted_on = {id for ways in sketch.ways.values() for _, step in ways if step for id in step.counts_on}
    if steps := await search(
        Sketch(means, [*filter(None, (_look_at(id, outlook) for id in sorted(counted_on)))])
    ):
        return plan(steps, purpose, searching=True)
    if _awaits_the_world(wish, endings, sketch):
        return Plan()
    if wish.kind in (WishKind.BRING, WishKind.PUT) and (refused := _refused_delivery(wish, outlook, effort)):
        return Plan(obstacle=phrase(world, "refused", deed=refused))
    if withheld := _withheld(wish, outlook, sketch):
        return Plan(obstacle=withheld)
    curiosity = Curiosity(wish, outlook, means, effort, sketch)
    for hopes in curiosity.rounds():
        await asyncio.sleep(0)
        fresh = [hope for hope in hopes if hope.line or not all(map(means.holds_now, hope.needs))]
        steps = await search(Sketch(means, fresh))
        if steps and any(step.line or step.is_request for step in steps):
            if curiosity.makes_the_thing(steps[-1]):
                return plan(_looking_first(steps, outlook), purpose)
            return plan(steps, seeking(wish, outlook, sketch, steps), searching=True)
    if wish.kind == WishKind.WIN and any(sketch.allows(_within_its_power(end, outlook)) for end in endings):
        return Plan()
    if world.clock < effort.hopeful_until:
        return Plan()
    return Plan(obstacle=last_obstacle(wish, outlook, sketch, effort))


def _look_at(holder: int, outlook: Outlook) -> Step | None:
    """Give the look that shows what someone carries, unless that is known well enough."""
    looks = (step for step in outlook.steps if step.verb == "examine" and step.target == holder)
    look = next(looks, None) if outlook.has_not_seen_into(holder) else None
    return look and replace(
        look, phrase=phrase(outlook.world, "stock", holder=outlook.world.objects[holder].name)
    )


def _looking_first(steps: list[Step], outlook: Outlook) -> list[Step]:
    """Add a look at what someone has before dealing with them unseen: at once, if they are here."""
    for index, step in enumerate(steps):
        if step.target in step.counts_on and (look := _look_at(step.target or 0, outlook)):
            at = 0 if all(map(outlook.start.holds, look.needs)) else index
            return [*steps[:at], look, *steps[at:]]
    return steps


def _refused_delivery(wish: Wish, outlook: Outlook, effort: Effort) -> str:
    """Give the handing over that was refused, if it was. No amount of looking about would help with that."""
    goals = {obj.id for obj in known_as(wish.person or wish.place, outlook.beliefs, outlook.world)}
    barred = effort.barred.items()
    return next((deed for (line, to), deed in barred if to in goals and line.startswith(("give", "put"))), "")


def _withheld(wish: Wish, outlook: Outlook, sketch: Sketch) -> str:
    """Say who has just refused the only such thing that there is. It would be silly to go looking for it."""
    actor, world, beliefs = outlook.actor, outlook.world, outlook.beliefs
    tools = (fact.detail for fact in sketch.missing() if fact[:2] == (Aspect.HAS, actor.id))
    kinds = (kind for id in tools if isinstance(id, int) and (kind := world.get(id)))
    for name in (wish.thing, *map(Named.of, kinds)):
        things = known_as(name, beliefs, world)
        if len(things) != 1 or original_of(things[0]) is not things[0] or Item(things[0]).is_stack:
            continue
        holder = world.get(beliefs.value((PLACE, things[0].id, None)))
        if holder and _asked_in_vain(actor, holder, things[0]) and _has_just_refused(actor, holder):
            return phrase(world, "held", holder=holder.name, thing=named(things[0], 1))
    return ""


def _has_just_refused(actor: WorldObject, holder: WorldObject) -> bool:
    """Later on the thing may well have been put down, and is worth looking for again."""
    since = actor.world.clock - _SULKING
    return any(
        memory.act and memory.act.verb == "decline" and memory.source == holder.id
        for memory in Memories(actor).recent
        if (memory.at or 0) >= since
    )


def _basis(beliefs: Beliefs) -> object:
    placed = (id for (aspect, id, _), belief in beliefs.facts.items() if aspect == PLACE and belief.value)
    counts = [beliefs.value((Aspect.STATE, id, "count")) for id in beliefs.contents(beliefs.owner)]
    ways = sum(map(len, beliefs.ways.values()))
    return frozenset(placed), frozenset(beliefs.searched), ways, sum(filter(None, counts))


def _still_works(plan: Plan, actor: WorldObject, beliefs: Beliefs) -> bool:
    steps = [planned.step for planned in plan.steps]
    lit = (effect.subject for step in steps for effect in step.effects if effect.detail == "light")
    situation = situation_of(actor, beliefs, lit)
    if steps[0].estimated:
        return False
    for step in steps:
        if step.is_request or not all(map(situation.holds, step.needs)):
            return False
        situation = situation.after(step.effects)
    # A plan that ends in a state, such as being with someone, may end in the wrong place once they move.
    return plan.searching or steps[-1].verb != "go"


def _take_the_hint(wish: Wish, beliefs: Beliefs, effort: Effort, actor: WorldObject) -> None:
    """Believe the place that the wish gives for its thing, until that place has been seen into since."""
    thing, source = wish.thing.id if wish.thing else None, wish.source.id if wish.source else None
    if thing is None or source is None or source in beliefs.around(thing):
        return
    looked, known = beliefs.searched.get(source), beliefs.where(thing)
    if not any(seen and seen.number >= effort.began for seen in (looked, known)):
        beliefs.place(thing, source, Belief(None, actor.world.clock, effort.began, teller=actor.id))


def _requests(wish: Wish, outlook: Outlook) -> Iterator[Step]:
    """Yield a request for each thing that someone is thought to carry, unless it has been made in vain."""
    actor, world, start = outlook.actor, outlook.world, outlook.start
    for holder in (obj for obj in outlook.cast if obj.id in start.setting.people):
        can_answer = Thinker(holder).uses_model or Thinker(holder).is_person
        if not can_answer or (wish.kind == WishKind.BRING and wish.person and wish.person.fits(holder)):
            continue
        deals = (step for step in outlook.steps if holder.id in step.counts_on)
        traded = {e.detail for step in deals for e in step.effects if e[:2] == (Aspect.HAS, holder.id)}
        for thing in filter(None, map(world.get, outlook.beliefs.contents(holder.id))):
            if original_of(thing).id in traded:
                continue  # Nobody is asked to give away their stock, or what is in their till.
            if not is_kept_from(actor, thing) and not _asked_in_vain(actor, holder, thing):
                yield Step(
                    "",
                    phrase(world, "asking", holder=holder.name, thing=named(thing, 1)),
                    (Fact(Aspect.REACHES, actor.id, holder.id),),
                    (Fact(PLACE, thing.id, None, actor.id),),
                    _ASKING_COST,
                    holder.id,
                    thing.id,
                )


def _asked_in_vain(actor: WorldObject, holder: WorldObject, thing: WorldObject) -> bool:
    kinds = (thing.id, original_of(thing).id)
    for memory in reversed(Memories(actor).recent):
        if (act := memory.act) and act.thing in kinds and {memory.source, memory.to} == {actor.id, holder.id}:
            if act.verb in ("request", "promise"):
                return actor.world.clock - (memory.at or FIRST_MOMENT) > _PATIENCE
            return act.verb in ("decline", "promise_broken") and memory.source == holder.id
    return False


def _perils_near(actor: WorldObject, registry: Registry) -> list[tuple[Fact, float]]:
    """List the perils that are drawing near, each with how far off it is."""
    found = []
    for peril in perils_of(registry, actor):
        now, limit = actor.props.get(str(peril.detail), 0), peril.value
        if isinstance(now, int | float) and isinstance(limit, int | float) and not peril.admits(now):
            near = min(_PERIL_NEAR, abs(limit) * _PERIL_SHARE or _PERIL_NEAR)
            found += [(peril, abs(limit - now))] if abs(limit - now) <= near else []
    return found


def _within_its_power(ending: Step, outlook: Outlook) -> list[Fact]:
    return [need for need in ending.needs if need[:2] != (Aspect.PROPERTY, outlook.world.root.id)]


def _awaits_the_world(wish: Wish, endings: list[Step], sketch: Sketch) -> bool:
    """Tell whether all that is missing is a state of the world itself, such as night, that no step makes."""
    missing = sketch.missing()
    unmade = all(fact[:2] == (Aspect.PROPERTY, 0) and not sketch.ways[fact] for fact in missing)
    return wish.kind == WishKind.CONDITION and bool(endings and missing) and unmade
