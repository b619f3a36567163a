"""The goals of a character that have a condition, and so can be worked at."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from miniworld.world import conditions
from miniworld.world.components.society import Society
from miniworld.world.conditions import NOTHING, BadCondition
from miniworld.world.goals import OPEN, Goal, goals_of
from miniworld.world.objects import WorldObject
from miniworld.world.wishes import Wish, WishKind


class Pursuit(NamedTuple):
    goal: Goal
    wish: Wish
    #: To whom it was promised, or None if it is the character's own.
    asker: WorldObject | None = None


def condition_of(character: WorldObject, goal: Goal) -> str:
    """Give the condition written under a goal, or else what its words were taken to mean, if they were."""
    return goal.condition or str(Society(character).understood.get(goal.text) or "")


def wish_of(character: WorldObject, goal: Goal) -> Wish | None:
    condition = condition_of(character, goal)
    if condition and condition != NOTHING:
        with suppress(BadCondition):
            return conditions.read(condition, character.world)
    return None


def asker_of(character: WorldObject, goal: Goal) -> WorldObject | None:
    if goal.promised_to:
        with suppress(BadCondition):
            named = conditions.read(f"{WishKind.FOLLOW} {goal.promised_to}", character.world).person
            return character.world.get(named.id) if named else None
    return None


def pursuits_of(character: WorldObject) -> list[Pursuit]:
    """List the open goals that have a wish: promises first, and then the rest, each in the file's order."""
    if not character.world.setting("goals", True):
        return []
    wished = ((goal, wish_of(character, goal)) for goal in goals_of(character) if goal.state == OPEN)
    found = [Pursuit(goal, wish, asker_of(character, goal)) for goal, wish in wished if wish]
    return sorted(found, key=lambda pursuit: pursuit.asker is None)


def ungrounded(character: WorldObject) -> list[Goal]:
    """List the open goals whose words have yet to be understood, or name something since renamed."""
    return [
        goal
        for goal in goals_of(character)
        if goal.state == OPEN
        and not goal.condition
        and condition_of(character, goal) != NOTHING
        and wish_of(character, goal) is None
        and goal.occasion(character) is None
    ]
