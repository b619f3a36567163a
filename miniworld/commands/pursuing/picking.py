"""Marks a goal as one that a character picked unasked, and keeps such goals from filling its file."""

from collections.abc import Mapping
from typing import Any

from miniworld.commands.engine.registry import job
from miniworld.commands.pursuing.closing import abandon
from miniworld.commands.resolves import Resolve
from miniworld.errors import Refusal
from miniworld.world import conditions, goals
from miniworld.world.components.needs import Needy
from miniworld.world.components.society import Society
from miniworld.world.goals import OPEN, goals_of
from miniworld.world.routines import routines_of
from miniworld.world.text import one_line
from miniworld.world.transaction import Transaction
from miniworld.world.wishes import Wish

PICK = "goal.pick"
#: Besides the one that is open, so many picked goals stay in the file.
CLOSED_KEPT = 4


def picked(words: str, wish: Wish | None, motive: str, routine: str) -> Resolve:
    """Follow the line `plan <words>`."""
    data = {"goal": words, "wish": wish and wish.as_data(), "motive": motive, "routine": routine}
    return Resolve(PICK, data)


@job(PICK)
def pick(tx: Transaction, data: Mapping[str, Any]) -> None:
    character = tx.world.get(tx.input.actor)
    goal = goals_of(character)[-1] if character and goals_of(character) else None
    if character is None or goal is None or goal.motive or goal.text != one_line(data["goal"]):
        raise Refusal("That goal has since been changed.")
    section = goals.with_note(Society(character).goals, goal, goals.PICKED_FOR, one_line(data["motive"]))
    if data["wish"]:
        condition = conditions.written(Wish.from_data(data["wish"]), tx.world)
        section = goals.with_note(section, goal, goals.DONE_WHEN, condition)
    tx.set(character, Society.goals, section)

    for earlier in reversed(goals_of(character)[:-1]):
        if earlier.motive and earlier.state == OPEN:
            abandon(tx, character, earlier, tx.world.text("text:want.lost-interest"))
    closed = [each for each in goals_of(character) if each.motive and each.state != OPEN]
    tx.set(character, Society.goals, goals.without(Society(character).goals, closed[:-CLOSED_KEPT]))

    needy = Needy(character)
    current = {need.name for need in needy.needs} | {routine.aim for routine in routines_of(character)}
    times = needy.last_met | ({data["routine"]: int(tx.world.clock // 1)} if data["routine"] else {})
    tx.set(character, Needy.last_met, {name: at for name, at in times.items() if name in current} or None)
