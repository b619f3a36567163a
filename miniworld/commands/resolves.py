"""What a character can make up its mind to. Each enters the journal as an input, so replay needs no model.

A policy puts them in its decision, and the jobs of `commands/pursuing.py` apply them.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from miniworld.world.goals import Goal
from miniworld.world.objects import WorldObject
from miniworld.world.wishes import Wish

GROUND, ADOPT, GIVE_UP, ACHIEVE = "goal.ground", "goal.adopt", "goal.give_up", "goal.achieve"


class Resolve(NamedTuple):
    job: str
    data: Mapping[str, Any]


def ground(goal: Goal, wish: Wish | None) -> Resolve:
    """Take a goal's words to mean this wish, or with None to mean nothing that can be checked."""
    return Resolve(GROUND, {"goal": goal.text, "wish": wish and wish.as_data()})


def adopt(words: str, wish: Wish, *, asker: WorldObject | None = None) -> Resolve:
    """Add a goal. With an `asker` it is a promise."""
    return Resolve(ADOPT, {"goal": words, "wish": wish.as_data(), "asker": asker and asker.id})


def give_up(goal: Goal, reason: str) -> Resolve:
    """Strike a goal out. The reason is a short clause, such as "the Cellar is locked"."""
    return Resolve(GIVE_UP, {"goal": goal.text, "reason": reason})


def achieve(goal: Goal) -> Resolve:
    """Tick a goal whose end no fact shows: something told, or found out."""
    return Resolve(ACHIEVE, {"goal": goal.text})
