"""Goals that have a condition: taking them up, ticking them and giving them up."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from miniworld.commands import resolves
from miniworld.commands.engine.registry import job
from miniworld.errors import Refusal
from miniworld.world import conditions, goals
from miniworld.world.components.society import Society
from miniworld.world.goals import DONE, DROPPED, OPEN, Goal, goals_of
from miniworld.world.objects import WorldObject
from miniworld.world.text import one_line
from miniworld.world.transaction import Transaction
from miniworld.world.wishes import Wish


def _character(tx: Transaction) -> WorldObject:
    character = tx.world.get(tx.input.actor)
    if character is None:
        raise Refusal("That character is no longer in the world.")
    return character


def _open_goal(character: WorldObject, text: str) -> Goal:
    found = next((goal for goal in goals_of(character) if goal.state == OPEN and goal.text == text), None)
    if found is None:
        raise Refusal("That goal has since been changed.")
    return found


def close(tx: Transaction, character: WorldObject, goal: Goal, state: str, reason: str = "") -> None:
    section = goals.with_change(Society(character).goals, goal, state=state)
    if reason:
        section = goals.with_note(section, goal, goals.GIVEN_UP, one_line(reason))
    tx.set(character, Society.goals, section)


@job(resolves.GROUND)
def ground(tx: Transaction, data: Mapping[str, Any]) -> None:
    character, condition = _character(tx), conditions.NOTHING
    goal = _open_goal(character, data["goal"])
    if data["wish"]:
        condition = conditions.written(Wish.from_data(data["wish"]), tx.world)
    current = {each.text for each in goals_of(character) if each.state == OPEN}
    kept = {text: meant for text, meant in Society(character).understood.items() if text in current}
    tx.set(character, Society.understood, kept | {goal.text: condition})


@job(resolves.ADOPT)
def adopt(tx: Transaction, data: Mapping[str, Any]) -> None:
    character, asker = _character(tx), tx.world.get(data["asker"])
    notes = {
        goals.DONE_WHEN: conditions.written(Wish.from_data(data["wish"]), tx.world),
        goals.PROMISED_TO: asker.name if asker else "",
    }
    tx.set(character, Society.goals, goals.with_goal(Society(character).goals, one_line(data["goal"]), notes))


@job(resolves.GIVE_UP)
def give_up(tx: Transaction, data: Mapping[str, Any]) -> None:
    character = _character(tx)
    close(tx, character, _open_goal(character, data["goal"]), DROPPED, data["reason"])


@job(resolves.ACHIEVE)
def achieve(tx: Transaction, data: Mapping[str, Any]) -> None:
    character = _character(tx)
    close(tx, character, _open_goal(character, data["goal"]), DONE)
