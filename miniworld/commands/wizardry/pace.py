"""Wizards' commands for the pace of agents."""

from miniworld.commands.building.properties import read_value
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import find_anywhere
from miniworld.commands.engine.parser import split_arrow
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import CHARACTER, WIZARD


@command(
    "@edit-interval",
    "<character> -> <seconds>",
    category="admin",
    rights=Right.BODILESS,
    role=WIZARD,
    undoable=True,
)
def edit_interval(call: Call) -> None:
    """Set how often an agent thinks.

    `@edit-interval Moss -> 30`, or `2m` for two minutes.
    """
    words, text = split_arrow(call.required())
    if text is None:
        words, _, text = words.rpartition(" ")
    if not (words and text):
        call.refuse_usage()
    character = find_anywhere(call.actor, words, [CHARACTER])
    seconds = read_value(call, Thinker.think_interval, text)
    call.tx.set(character, Thinker.think_interval, seconds)
    call.reply(f"{character.name} now thinks every {seconds:g} s.")
