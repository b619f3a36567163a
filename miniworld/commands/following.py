"""Following someone from room to room."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.deeds import DEEDS
from miniworld.commands.engine.inputs import run_line
from miniworld.commands.engine.matching import best_matches, company, plain, the_one
from miniworld.commands.engine.registry import Registry, command, job, reaction
from miniworld.commands.engine.rights import Right
from miniworld.commands.looking.scenes import describe_scene, scene
from miniworld.errors import Refusal
from miniworld.world.components.actor import Walker
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Event
from miniworld.world.objects import WorldObject
from miniworld.world.text import listing
from miniworld.world.transaction import Transaction

LOG_OFF = "follow.log_off"
# In `tx.scratch`: how many events have been looked at, and who has been brought along.
_READ, _BROUGHT = "following read", "following brought"
_FOLLOWING = Walker.following.key


def leader_of(follower: WorldObject) -> WorldObject | None:
    return follower.world.get(Walker(follower).following)


def followers_of(leader: WorldObject) -> list[WorldObject]:
    everyone = map(leader.world.objects.__getitem__, sorted(leader.world.having(Walker.following.key)))
    return [each for each in everyone if Walker(each).following == leader.id]


def has_ties(character: WorldObject) -> bool:
    """Tell whether this is a person who follows or is followed."""
    return Thinker(character).is_person and bool(leader_of(character) or followers_of(character))


def _ahead_of(follower: WorldObject) -> Iterator[WorldObject]:
    seen = {follower}
    while (leader := leader_of(follower)) and leader not in seen:
        seen.add(follower := leader)
        yield leader


def start_following(tx: Transaction, follower: WorldObject, leader: WorldObject) -> None:
    if follower in _ahead_of(leader):
        raise Refusal(f"{leader.name} is following you, and you would go round in circles.")
    stop_following(tx, follower)
    tx.set(follower, Walker.following, leader.id)
    tx.narrate("follow", follower, target=leader)


def stop_following(tx: Transaction, follower: WorldObject) -> None:
    leader = leader_of(follower)
    tx.set(follower, Walker.following, None)
    if leader:
        tx.narrate("unfollow" if leader.room is follower.room else "unfollow.away", follower, target=leader)


@command("follow", "<someone>", category="movement", rights=Right.MOVING, overridable=True)
def follow(call: Call) -> None:
    """Go wherever someone goes.

    It lasts until you `unfollow`, walk off by yourself, or meet a way that you cannot pass.
    """
    name, present = call.required(), company(call.actor)
    leader = the_one(best_matches(name, present))
    if leader is None and plain(name) in ("me", "myself", "self", "nobody", "no one"):
        if not leader_of(call.actor):
            raise Refusal("You are following nobody. To have someone come along, ask: `say Follow me.`")
        return stop_following(call.tx, call.actor)
    if leader is None:
        walkers = listing((other.name for other in present if other.has(Walker)), "or")
        others = f"You can follow {walkers}." if walkers else "There is nobody to follow."
        raise Refusal(f"Nobody of that name is here. {others}")
    if not leader.has(Walker):
        raise Refusal(f"{leader.name} is going nowhere.")
    if leader is leader_of(call.actor):
        raise Refusal(f"You are following {leader.name} already.")
    return start_following(call.tx, call.actor, leader)


@command("unfollow", "[<someone>]", category="movement", rights=Right.BY_RULES, overridable=True)
def unfollow(call: Call) -> None:
    """Stop following, or name someone who follows you to shake them off."""
    actor, leader = call.actor, leader_of(call.actor)
    tied = [*filter(None, [leader]), *followers_of(actor)]
    other = the_one(best_matches(call.args, tied)) if call.args else leader
    if other is None:
        behind = listing(each.name for each in followers_of(actor))
        hint = f" To shake off {behind}, give a name." if behind else ""
        raise Refusal(f"You are following nobody{' of that name' if call.args else ''}.{hint}")
    stop_following(call.tx, actor if other is leader else other)
    if other.room is not actor.room and other is not leader:
        call.reply(f"{other.name} no longer follows you.")


@job(LOG_OFF)
def log_off(tx: Transaction, data: Mapping[str, Any]) -> None:
    """Nobody is led about in their absence, or waits behind someone who has gone."""
    if person := tx.world.get(tx.input.actor):
        for follower in (person, *followers_of(person)):
            stop_following(tx, follower)


@reaction(order=5)
def keep_up(tx: Transaction, registry: Registry) -> None:
    if tx.events:
        bring_followers(tx, registry)


def bring_followers(tx: Transaction, registry: Registry) -> bool:
    """Have followers take the exits that their leaders took, and tell whether any did."""
    if not tx.world.having(_FOLLOWING):
        return False
    brought: set[int] = tx.scratch.setdefault(_BROUGHT, set())
    before, read = len(brought), tx.scratch.get(_READ, 0)
    # A follower's own steps join the list, and so bring those behind.
    while read < len(tx.events):
        event, read = tx.events[read], read + 1
        walker = tx.world.get(event.actor) if event.kind == "leave" else None
        if walker is None:
            continue
        ahead = leader_of(walker)
        if ahead and walker.id not in brought and ahead.room is not walker.room:
            stop_following(tx, walker)
        for follower in followers_of(walker):
            if follower.room and follower.room.id == event.room and follower.room is not walker.room:
                brought.add(follower.id)
                _go_after(tx, registry, follower, walker, event)
    tx.scratch[_READ] = read
    return len(brought) > before


def _go_after(
    tx: Transaction, registry: Registry, follower: WorldObject, leader: WorldObject, leaving: Event
) -> None:
    deeds = tx.scratch.setdefault(DEEDS, [])
    start, deeds_before, why = tx.savepoint(), len(deeds), ""
    try:
        if leaving.exit:
            run_line(tx, registry, follower, f"go {leaving.exit}")
    except Refusal as refusal:
        tx.rollback(start)
        del deeds[deeds_before:]
        why = str(refusal)
    if not follower.exists:
        return
    if follower.room is not leader.room:
        tx.set(follower, Walker.following, None)
        tx.narrate("left_behind" if why else "left_behind.vanished", follower, {"why": why}, target=leader)
    elif Thinker(follower).is_person and follower.id != tx.input.actor:
        # Only whoever sent the line is shown the new room in reply.
        tx.narrate("follow.along", follower, {"scene": describe_scene(scene(follower))}, remembered=False)
