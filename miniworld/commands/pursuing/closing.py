"""Opens and closes goals. Where one is a promise, that is an event, and the asker may take it to heart."""

from __future__ import annotations

from dataclasses import replace

from miniworld.commands.following import leader_of, start_following, stop_following
from miniworld.errors import Refusal
from miniworld.world import conditions, goals
from miniworld.world.components.actor import Walker
from miniworld.world.components.society import Society
from miniworld.world.components.thinker import Thinker
from miniworld.world.goals import DONE, DROPPED, OPEN, Goal, goals_of
from miniworld.world.goods import named, opening
from miniworld.world.objects import WorldObject
from miniworld.world.pursuits import (
    Pursuit,
    all_pursuits,
    asker_of,
    condition_of,
    progress_key,
    wish_of,
    wishes_left,
)
from miniworld.world.regard import BROKEN_PROMISE, FAVOUR, feel
from miniworld.world.text import fill, one_line
from miniworld.world.transaction import Transaction
from miniworld.world.wishes import Named, Wish, WishKind

#: Talk must not grow a file without end: so many promises may be open, and so many stay after they close.
MOST_PROMISES = 6
_LONGEST_WORDS = 240
PLACINGS = (WishKind.BE, WishKind.WAIT, WishKind.FOLLOW)


def open_goal(character: WorldObject, text: str) -> Goal:
    found = next((goal for goal in goals_of(character) if goal.state == OPEN and goal.text == text), None)
    if found is None:
        raise Refusal("That goal has since been changed.")
    return found


def add_goal(
    tx: Transaction, character: WorldObject, words: str, wish: Wish, asker: WorldObject | None = None
) -> None:
    notes = {
        goals.DONE_WHEN: conditions.written(wish, tx.world),
        goals.PROMISED_TO: conditions.spelt(asker) if asker else "",
    }
    conditions.read(notes[goals.DONE_WHEN], tx.world)  # One that could not be read back would never end.
    tx.set(character, Society.goals, goals.with_goal(Society(character).goals, one_line(words), notes))


def tell_of(
    tx: Transaction, kind: str, actor: WorldObject, asker: WorldObject, wish: Wish | None, why: str = ""
) -> bool:
    """Narrate a step in the life of a promise, and tell whether the asker was there to know of it."""
    world, present = tx.world, asker.room is actor.room
    names = (wish.thing, wish.place or wish.person) if wish else (None, None)
    thing, other = (world.get(name.id) if name else None for name in names)
    values = {"thing": named(thing, wish.amount) if thing and wish else "", "why": why}
    if wish:
        values |= {"task": conditions.as_task(wish, world), "yours": conditions.as_task(wish, world, asker)}
    amount, message = wish.amount if wish else 1, kind if present else f"{kind.partition('.')[0]}.away"
    tx.narrate(message, actor, values, target=asker, thing=thing, other=other or asker, amount=amount)
    return present


def make_promise(tx: Transaction, character: WorldObject, asker: WorldObject, wish: Wish) -> None:
    """Take a wish on. Being told where to be ends any earlier promise of that kind."""
    for earlier in all_pursuits(character):
        if earlier.asker is asker and earlier.wish == wish:
            return
        if earlier.asker and earlier.wish.kind in PLACINGS and wish.kind in PLACINGS:
            release(tx, character, earlier.goal)
    if sum(each.asker is not None for each in all_pursuits(character)) >= MOST_PROMISES:
        raise Refusal(f"You have {MOST_PROMISES} promises to keep already.")
    add_goal(tx, character, opening(conditions.as_task(wish, tx.world)) + ".", wish, asker)
    tell_of(tx, "promise", character, asker, wish)
    leader = tx.world.get(wish.person.id) if wish.kind == WishKind.FOLLOW and wish.person else None
    if leader and leader.room is character.room and leader is not leader_of(character):
        # At once, since the leader may set off before the next turn.
        if leader_of(leader) is character:
            stop_following(tx, leader)
        start_following(tx, character, leader)
    elif wish.kind in PLACINGS and leader is None and Walker(character).following:
        stop_following(tx, character)


def fulfil(tx: Transaction, character: WorldObject, goal: Goal, finding: str = "") -> None:
    """Go on to the goal's next stage, or tick it if it has no more."""
    if (left := len(wishes_left(character, goal))) > 1:
        met = len(conditions.stages_of(condition_of(character, goal))) - left + 1
        tx.set_entry(character, Society.understood, progress_key(goal), met)
    else:
        tick(tx, character, goal, finding)


def tick(tx: Transaction, character: WorldObject, goal: Goal, finding: str = "") -> None:
    pursuit = _close(tx, character, goal, DONE)
    if pursuit is None or (asker := pursuit.asker) is None:
        return
    if pursuit.is_report:
        for failed in _failures(character, asker):
            if _confession(character, failed) == pursuit.wish.words:
                _hold_against(tx, character, failed)
    elif finding:
        _report(tx, character, asker, finding)
    if not pursuit.is_report and tell_of(tx, "promise_kept", character, asker, pursuit.wish):
        feel(tx, asker, character, FAVOUR, what=conditions.as_task(pursuit.wish, tx.world, asker))


def abandon(tx: Transaction, character: WorldObject, goal: Goal, reason: str) -> None:
    """Give a goal up. Whoever promised it now has that to own up to."""
    pursuit = _close(tx, character, goal, DROPPED, reason)
    if pursuit is None or pursuit.asker is None or pursuit.is_report:
        return
    if tell_of(tx, "promise_broken", character, pursuit.asker, pursuit.wish) and not _speaks_up(character):
        _hold_against(tx, character, pursuit)
    _report(tx, character, pursuit.asker, _confession(character, pursuit))


def release(tx: Transaction, character: WorldObject, goal: Goal) -> None:
    """End a promise that is no longer wanted. To have waited or followed until now is to have kept it."""
    asker, wish = asker_of(character, goal), wish_of(character, goal)
    if wish and Pursuit(goal, wish).is_standing:
        _close(tx, character, goal, DONE)
    else:
        reason = fill(tx.world.text("text:goal.released"), {"asker": asker.name if asker else ""})
        _close(tx, character, goal, DROPPED, reason)
    if asker and wish:
        tell_of(tx, "promise_released", character, asker, wish)


def _speaks_up(character: WorldObject) -> bool:
    return Thinker(character).uses_model


def _close(
    tx: Transaction, character: WorldObject, goal: Goal, state: str, reason: str = ""
) -> Pursuit | None:
    # Closing another may have moved its lines.
    alike = [each for each in goals_of(character) if replace(each, line=goal.line) == goal]
    goal = goal if goal in alike else next(iter(alike), None) or open_goal(character, goal.text)
    wish, section = wish_of(character, goal), goals.with_change(Society(character).goals, goal, state=state)
    if reason := one_line(reason)[:_LONGEST_WORDS].rstrip("."):
        section = goals.with_note(section, goal, goals.GIVEN_UP, reason)
    tx.set(character, Society.goals, section)
    if progress_key(goal) in Society(character).understood:
        tx.set_entry(character, Society.understood, progress_key(goal), None)
    closed = [each for each in goals_of(character) if each.state != OPEN and each.promised_to]
    if len(closed) > MOST_PROMISES:
        tx.set(character, Society.goals, goals.without(section, closed[:-MOST_PROMISES]))
    leader = leader_of(character)
    if wish and wish.kind == WishKind.FOLLOW and leader and wish.person and wish.person.fits(leader):
        stop_following(tx, character)
    return Pursuit(replace(goal, excuse=reason), wish, asker_of(character, goal)) if wish else None


def _report(tx: Transaction, character: WorldObject, asker: WorldObject, words: str) -> None:
    if _speaks_up(character):
        text = fill(tx.world.text("text:goal.report"), {"asker": asker.name, "words": words})
        add_goal(tx, character, text, Wish(WishKind.TELL, person=Named.of(asker), words=words), asker)


def _confession(character: WorldObject, failed: Pursuit) -> str:
    world = character.world
    values = {"task": conditions.as_task(failed.wish, world, failed.asker), "reason": failed.goal.excuse}
    return one_line(fill(world.text("text:goal.failed"), values))[:_LONGEST_WORDS]


def is_confession(character: WorldObject, report: Pursuit) -> bool:
    failures = _failures(character, report.asker) if report.asker else []
    return any(_confession(character, failed) == report.wish.words for failed in failures)


def _failures(character: WorldObject, asker: WorldObject) -> list[Pursuit]:
    dropped = {goal.text: goal for goal in goals_of(character) if goal.state == DROPPED}.values()
    wished = ((goal, wish_of(character, goal)) for goal in dropped if asker_of(character, goal) is asker)
    return [Pursuit(goal, wish, asker) for goal, wish in wished if wish]


def _hold_against(tx: Transaction, character: WorldObject, failed: Pursuit) -> None:
    if asker := failed.asker:
        feel(tx, asker, character, BROKEN_PROMISE, what=conditions.as_task(failed.wish, tx.world, asker))
