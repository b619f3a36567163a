"""Goals and appointments: setting them, hearing of them, and keeping them."""

from collections.abc import Iterator

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import find_anywhere
from miniworld.commands.engine.registry import Move, Registry, command, reaction
from miniworld.commands.engine.rights import Right
from miniworld.commands.pursuing.closing import abandon, tick
from miniworld.commands.requests import ListGoals
from miniworld.errors import Refusal
from miniworld.world import conditions, goals
from miniworld.world.clock import to_datetime
from miniworld.world.components.identity import Identity
from miniworld.world.components.society import GOALS, Society
from miniworld.world.components.thinker import AGENT, PERSON, Thinker
from miniworld.world.conditions import NOTHING, BadCondition
from miniworld.world.events import Event
from miniworld.world.fields import CHARACTER
from miniworld.world.goals import DONE, DROPPED, OPEN, Goal, appointments_of, goals_of
from miniworld.world.objects import WorldObject
from miniworld.world.occasions import Occasion, called_off_in, occasion_in
from miniworld.world.pursuits import condition_of, ungrounded, wish_of
from miniworld.world.regard import warmth
from miniworld.world.rights import may_read_mind, may_rewrite, require_rewrite
from miniworld.world.text import one_line
from miniworld.world.transaction import Transaction
from miniworld.world.wishes import WishKind
from miniworld.world.world import World

# Talk must not grow a file without end: so many heard appointments stay open, and so many after they close.
_HEARD_KEPT = 6
_LONGEST_QUOTE = 240
_EXCUSES_SHOWN = 3
# No deed shows for certain that these are done.
_ON_ONES_WORD = (WishKind.TELL, WishKind.FIND_OUT)


def whose_mind(call: Call, name: str) -> WorldObject:
    """The character named, or the actor, if the actor may read their private sections."""
    character = find_anywhere(call.actor, name, (CHARACTER,)) if name else call.actor
    if not may_read_mind(call.actor, character):
        raise Refusal(f"Only {character.name} and wizards may know that.")
    return character


def _goals_are_on(world: World) -> bool:
    return world.setting("goals", True)


def _open_goals(character: WorldObject) -> list[Goal]:
    return [goal for goal in goals_of(character) if goal.state == OPEN]


def _condition(character: WorldObject, goal: Goal) -> str:
    condition = condition_of(character, goal)
    if condition == NOTHING:
        return " (nothing shows when this is done, so it only colours talk)"
    try:
        for stage in conditions.stages_of(condition):
            conditions.read(stage, character.world)
    except BadCondition as fault:
        return f" (`{condition[:80]}` has no effect. {fault})" if goal.condition else ""
    promised = f"; promised to {goal.promised_to}" if goal.promised_to else ""
    return f" (done when: {condition}{promised})"


def _understood(character: WorldObject, goal: Goal) -> str:
    if not _goals_are_on(character.world):
        return ""
    occasion = goal.occasion(character)
    if occasion is None or goal.condition:
        return _condition(character, goal) or (
            " (names no room, so it is no appointment)" if goal.when else ""
        )
    tense = (
        "was"
        if occasion.end <= character.world.clock
        else "next"
        if goal.when and goal.when.repeats
        else "due"
    )
    return f" ({tense} {to_datetime(occasion.start):%a %d %b %H:%M}, {occasion.room.name})"


@command("goals", "[<character>]", category="memory", rights=Right.LOOKUP)
def list_goals(call: Call) -> None:
    """List what you mean to do, with the condition or the time that each goal was taken to mean.

    A wizard can name anyone. Goals are the `## Goals` section of a character's file.
    """
    character = whose_mind(call, call.args)
    # A model that looks goals up is answered at once, and cannot wait for them to be understood.
    if Thinker(call.actor).is_person and Thinker(character).uses_model and ungrounded(character):
        call.request(ListGoals(character.id))
    else:
        call.reply(goals_listed(character, own=character is call.actor))


def goals_listed(character: WorldObject, *, own: bool) -> str:
    listed = enumerate(_open_goals(character), 1)
    lines = [f"{number}. {goal.text}{_understood(character, goal)}" for number, goal in listed]
    nothing = "You have no goals. Set one: plan <goal>" if own else f"{character.name} has no goals."
    given_up = [goal for goal in goals_of(character) if goal.state == DROPPED and goal.excuse]
    excuses = [f"Given up: {goal.text} ({goal.excuse})" for goal in given_up[-_EXCUSES_SHOWN:]]
    return "\n".join([*(lines or [nothing]), *excuses])


def _any_aim(actor: WorldObject) -> Iterator[Move]:
    """Offered only to the aimless, since an agent has no way to tell when a goal is reached."""
    is_aimless = all(goal.told_by for goal in _open_goals(actor))
    if is_aimless and may_rewrite(actor, actor) and _goals_are_on(actor.world):
        yield Move("plan ", "make a plan", writes="goal", weight=0.03)


@command("plan", "<goal>", category="memory", offers=_any_aim, undoable=True)
def plan(call: Call) -> None:
    """Set yourself a goal.

    With a room and a time it is an appointment: `plan Meet Moss in the Library tomorrow at noon`.
    With no day it repeats daily, and with a weekday weekly. Agents keep theirs by the world clock.
    """
    require_rewrite(call.actor, call.actor)
    goal = Goal(0, one_line(call.required()))
    call.tx.set(call.actor, Society.goals, goals.with_goal(Society(call.actor).goals, goal.text))
    call.tx.narrate("plan", call.actor, {"secret": goal.text + _understood(call.actor, goal)})


@command("@finish-goal", "<number>", category="memory", undoable=True)
def finish_goal(call: Call) -> None:
    """Tick off a goal that you have reached, by its number in `goals`."""
    call.reply(f"Done: {_close(call, DONE).text}")


@command("@drop-goal", "<number>", category="memory", undoable=True)
def drop_goal(call: Call) -> None:
    """Give up one of your goals, by its number in `goals`."""
    call.reply(f"Given up: {_close(call, DROPPED).text}")


def _close(call: Call, state: str) -> Goal:
    require_rewrite(call.actor, call.actor)
    numbered = {str(number): goal for number, goal in enumerate(_open_goals(call.actor), 1)}
    goal = numbered.get(call.required().rstrip("."))
    if goal is None:
        raise Refusal("You have no goal of that number. `goals` lists them.")
    if state == DROPPED:
        abandon(call.tx, call.actor, goal, call.world.text("text:goal.dropped") if goal.promised_to else "")
    elif goal.promised_to and (wish := wish_of(call.actor, goal)) and wish.kind not in _ON_ONES_WORD:
        raise Refusal("A promise is ticked by itself, once it is kept.")
    else:
        tick(call.tx, call.actor, goal)
    return goal


def _mark(tx: Transaction, character: WorldObject, goal: Goal, state: str) -> None:
    tx.set(character, Society.goals, goals.with_change(Society(character).goals, goal, state=state))


@reaction(order=10)
def keep_diaries(tx: Transaction, registry: Registry) -> None:
    if not tx.events or not _goals_are_on(tx.world):
        return
    for event in tx.events:
        actor = tx.world.get(event.actor)
        if actor is None:
            continue
        if event.kind in ("say", "whisper"):
            _hear(tx, event, actor)
        if GOALS in actor.fields and not Identity(actor).locked:
            _review(tx, actor)


def _hear(tx: Transaction, event: Event, speaker: WorldObject) -> None:
    whispered = event.kind == "whisper"
    present = map(tx.world.get, (event.actor, event.target, *(() if whispered else event.onlookers)))
    if all(each is None or each.fields.get("mind") == PERSON for each in present):
        return
    words = event.secret if whispered else event.words
    occasion = occasion_in(tx.world, words, event.at, tx.world.get(event.room))
    off = None if occasion else called_off_in(tx.world, words)
    if occasion is None and off is None:
        return
    for id in (event.actor, event.target) if whispered else event.witnesses:
        hearer = tx.world.get(id)
        if hearer is None or Thinker(hearer).mind != AGENT or Identity(hearer).locked:
            continue
        if occasion and warmth(hearer, speaker) >= 0 and _is_free(hearer, occasion):
            quote = words if len(words) <= _LONGEST_QUOTE else words[:_LONGEST_QUOTE] + "…"
            teller = "you" if hearer is speaker else speaker.name
            text = goals.heard_of(occasion, teller, quote, whispered=whispered)
            tx.set(hearer, Society.goals, goals.with_goal(Society(hearer).goals, text))
        for goal, planned in appointments_of(hearer) if off else ():
            if planned.room is off and goal.told_by and goal.state == OPEN:
                _mark(tx, hearer, goal, DROPPED)
                break


def _is_free(character: WorldObject, occasion: Occasion) -> bool:
    """The first promise stands. A daily habit gives way."""
    promised = [
        (goal, other) for goal, other in appointments_of(character) if goal.when and not goal.when.repeats
    ]
    if sum(bool(goal.told_by) for goal, _ in promised) >= _HEARD_KEPT:
        return False
    return not any(other.start < occasion.end and occasion.start < other.end for _, other in promised)


def _review(tx: Transaction, character: WorldObject) -> None:
    """Dates what says `tomorrow`, ticks what is kept and strikes out what was missed."""
    now = tx.world.clock
    for goal in _open_goals(character):
        when = goal.when
        if when is None or when.repeats or (occasion := goal.occasion(character)) is None:
            continue
        if when.is_relative:
            section = goals.with_change(Society(character).goals, goal, occasion=occasion)
            tx.set(character, Society.goals, section)
        elif now >= occasion.end:
            _mark(tx, character, goal, DROPPED)
        elif now >= occasion.start and character.room is occasion.room:
            _mark(tx, character, goal, DONE)
    closed = [goal for goal in goals_of(character) if goal.state != OPEN and goal.told_by]
    if len(closed) > _HEARD_KEPT:
        tx.set(character, Society.goals, goals.without(Society(character).goals, closed[:-_HEARD_KEPT]))
