"""What a character can make up its mind to. Each enters the journal as an input, so replay needs no model.

A policy puts them in its decision, and the jobs of `commands/pursuing/jobs.py` apply them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from miniworld.world.goals import Goal
from miniworld.world.objects import WorldObject
from miniworld.world.wishes import Wish

GROUND, ADOPT, GIVE_UP, ACHIEVE = "goal.ground", "goal.adopt", "goal.give_up", "goal.achieve"
ASK, PROMISE, DECLINE, RELEASE = "favour.ask", "favour.promise", "favour.decline", "favour.release"
HEAR_OF, WONDER = "favour.hear_of", "favour.wonder"


class Resolve(NamedTuple):
    job: str
    data: Mapping[str, Any]


def ground(goal: Goal, *wishes: Wish) -> Resolve:
    """Take a goal's words to mean these wishes in turn, or with none to mean nothing that can be checked."""
    return Resolve(GROUND, {"goal": goal.text, "wishes": [wish.as_data() for wish in wishes]})


def adopt(words: str, wish: Wish) -> Resolve:
    """Add a goal of the character's own."""
    return Resolve(ADOPT, {"goal": words, "wish": wish.as_data()})


def give_up(goal: Goal, reason: str) -> Resolve:
    """Strike a goal out. The reason is a short clause, such as "the Cellar is locked"."""
    return Resolve(GIVE_UP, {"goal": goal.text, "reason": reason})


def achieve(goal: Goal, finding: str = "") -> Resolve:
    """Tick a goal whose end no fact shows. The `finding` is for whoever asked to have it found out."""
    return Resolve(ACHIEVE, {"goal": goal.text, "finding": finding})


def ask(holder: WorldObject, thing: int, amount: int) -> Resolve:
    """Make a request of what was just said, so that its hearer has no need to understand the words."""
    return Resolve(ASK, {"other": holder.id, "thing": thing, "amount": amount})


def promise(asker: WorldObject, wish: Wish) -> Resolve:
    return Resolve(PROMISE, {"other": asker.id, "wish": wish.as_data()})


def decline(asker: WorldObject, wish: Wish | None, obstacle: str = "") -> Resolve:
    return Resolve(DECLINE, {"other": asker.id, "wish": wish and wish.as_data(), "obstacle": obstacle})


def wonder(asker: WorldObject, candidates: Sequence[WorldObject]) -> Resolve:
    """Let the asker know which things a request could mean."""
    return Resolve(WONDER, {"other": asker.id, "things": [each.id for each in candidates]})


def release(goal: Goal) -> Resolve:
    """Let a promise go, because whoever asked for it has said so."""
    return Resolve(RELEASE, {"goal": goal.text})


def hear_of(teller: WorldObject, thing: int, place: int) -> Resolve:
    """Believe what was just said about where a thing is."""
    return Resolve(HEAR_OF, {"other": teller.id, "thing": thing, "place": place})
