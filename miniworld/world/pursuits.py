"""The goals of a character that have a condition, and so can be worked at."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from miniworld.world import conditions
from miniworld.world.components.identity import Identity
from miniworld.world.components.memory import Memories
from miniworld.world.components.society import Society
from miniworld.world.conditions import NOTHING, BadCondition
from miniworld.world.goals import OPEN, Goal, goals_of
from miniworld.world.objects import WorldObject
from miniworld.world.wishes import Wish, WishKind

_SINCE_A_PROMISE = 4


class Pursuit(NamedTuple):
    goal: Goal
    wish: Wish
    #: To whom it was promised, or None if it is the character's own.
    asker: WorldObject | None = None

    @property
    def is_standing(self) -> bool:
        """Whether it goes on until something ends it."""
        return self.wish.kind in (WishKind.WAIT, WishKind.FOLLOW)

    @property
    def is_report(self) -> bool:
        """Whether it is to tell the asker how an errand went."""
        person = self.wish.person if self.wish.kind == WishKind.TELL else None
        return bool(self.asker and person and person.fits(self.asker))


def condition_of(character: WorldObject, goal: Goal) -> str:
    """Give the condition written under a goal, or else what its words were taken to mean, if they were."""
    return goal.condition or str(Society(character).understood.get(goal.text) or "")


def progress_key(goal: Goal) -> str:
    """Give the key of `understood` that counts the stages met, while a goal of several is under way."""
    return f"Stages met: {goal.text}"


def wishes_left(character: WorldObject, goal: Goal) -> list[Wish]:
    condition, met = condition_of(character, goal), Society(character).understood.get(progress_key(goal))
    if condition and condition != NOTHING:
        with suppress(BadCondition):
            wishes = [conditions.read(stage, character.world) for stage in conditions.stages_of(condition)]
            return wishes[met if isinstance(met, int) and 0 < met < len(wishes) else 0 :]
    return []


def wish_of(character: WorldObject, goal: Goal) -> Wish | None:
    return next(iter(wishes_left(character, goal)), None)


def asker_of(character: WorldObject, goal: Goal) -> WorldObject | None:
    return conditions.person_called(goal.promised_to, character.world) if goal.promised_to else None


def may_pursue(character: WorldObject) -> bool:
    """Tell whether its goals may be added to and ticked."""
    return (
        character.has(Society) and character.world.setting("goals", True) and not Identity(character).locked
    )


def all_pursuits(character: WorldObject) -> list[Pursuit]:
    """List the open goals that have a wish, in the file's order."""
    if not Society(character).goals or not may_pursue(character):
        return []
    wished = ((goal, wish_of(character, goal)) for goal in goals_of(character) if goal.state == OPEN)
    return [Pursuit(goal, wish, asker_of(character, goal)) for goal, wish in wished if wish]


def pursuits_of(character: WorldObject) -> list[Pursuit]:
    """List those to work at now, the most pressing first.

    Errands go before a promise to wait or to follow, and while that lasts the character's own goals rest.
    """
    found = all_pursuits(character)
    errands = [each for each in found if each.asker and not each.is_standing]
    standing = [each for each in found if each.asker and each.is_standing]
    return errands + (standing or [each for each in found if not each.asker])


def has_just_promised(character: WorldObject) -> bool:
    """Tell whether the last thing that it did was to take on an errand."""
    latest = islice(reversed(Memories(character).recent), _SINCE_A_PROMISE)
    own = next((memory for memory in latest if memory.source == character.id), None)
    has_errand = any(each.asker and not each.is_standing for each in all_pursuits(character))
    return bool(has_errand and own and own.act and own.act.verb == "promise")


def ungrounded(character: WorldObject) -> list[Goal]:
    """List the open goals whose words have yet to be understood, or name something since renamed."""
    return [
        goal
        for goal in goals_of(character)
        if goal.state == OPEN
        and may_pursue(character)
        and not goal.condition
        and condition_of(character, goal) != NOTHING
        and wish_of(character, goal) is None
        and goal.when is None
    ]
