"""Letting time pass."""

import re

from miniworld.commands import requests
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.item_matching import NUMBERS
from miniworld.commands.engine.matching import unpunctuated
from miniworld.commands.engine.refusals import Unclear
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.world.values import read_seconds

_USUAL_SECONDS, _MOST_HOURS = 60, 24
_A_WHILE = re.compile(r"(?:here|around|patiently)? ?(?:(?:for )?a ?(?:bit|while|moment|little)|for \D+)?")


def _seconds(words: str) -> float | None:
    span = re.sub(r"^(?:here )?(?:for )?", "", words).replace("half an hour", "30 minutes")
    amount, _, unit = span.partition(" ")
    seconds = read_seconds(f"{NUMBERS.get(amount, amount)} {unit or 'minutes' * amount.isdigit()}")
    return seconds or (_USUAL_SECONDS if _A_WHILE.fullmatch(words) else None)


@command("wait", "[<duration>]", category="movement", rights=Right.BY_RULES | Right.DEED)
def wait(call: Call) -> None:
    """Let a turn go by.

    If you have the world to yourself, its clock also moves on: by a minute, or `wait 10 minutes`.
    """
    seconds = _seconds(unpunctuated(call.args).casefold())
    if seconds is None:
        raise Unclear("Say how long, as in `wait 10 minutes`.")
    if seconds > _MOST_HOURS * 3600:
        raise Refusal(f"You can wait for {_MOST_HOURS} hours at most.")
    call.tx.narrate("wait", call.actor)
    call.request(requests.PassTime(seconds, stated=seconds != _USUAL_SECONDS))
