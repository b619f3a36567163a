"""Letting time pass."""

import re
from dataclasses import replace

from miniworld.commands import requests
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.item_matching import NUMBERS
from miniworld.commands.engine.matching import unpunctuated
from miniworld.commands.engine.refusals import Unclear
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.language.times import DAY, read_moment
from miniworld.world.components.thinker import Thinker
from miniworld.world.values import read_seconds

_USUAL_SECONDS, _MOST_HOURS = 60, 24
_UNTIL = re.compile(r"(?:here )?(until|till?|for(?= \D+$)) (.+)")
_FOR_AN_EVENT = re.compile(r"\bfor (?!a ?(?:bit|while|moment|little|minute)|one )\D+$")
_A_WHILE = re.compile(r"(?:here|around|patiently)? ?(?:(?:for )?a ?(?:bit|while|moment|little)|for \D+)?")


def _seconds(words: str) -> float | None:
    span = re.sub(r"^(?:here )?(?:for )?", "", words).replace("half an hour", "30 minutes")
    amount, _, unit = span.partition(" ")
    seconds = read_seconds(f"{NUMBERS.get(amount, amount)} {unit or 'minutes' * amount.isdigit()}")
    return seconds or (_USUAL_SECONDS if _A_WHILE.fullmatch(words) else None)


def _seconds_until(words: str, now: float) -> float | None:
    """An hour with no `am` or `pm` is whichever comes first."""
    rest = " ".join(words.replace("tomorrow", " ").split())
    moment = read_moment(rest or "morning")
    if moment is None:
        return None
    since = (now // DAY + 1) * DAY - 1 if rest != words else now
    other_half = replace(moment, time=(moment.time + DAY // 2) % DAY)
    coming = [each.after(since) for each in (moment, other_half)[: 1 + moment.either_half]]
    if None in coming:
        raise Refusal("That time has gone by.")
    return min(at - now for at in coming if at is not None)


@command("wait", "[<duration> or until <time>]", category="movement", rights=Right.BY_RULES | Right.DEED)
def wait(call: Call) -> None:
    """Let a turn go by.

    If you have the world to yourself, its clock also moves on: by a minute, `wait 10 minutes`
    or `wait until 8 pm`.
    """
    words = " ".join(unpunctuated(call.args).casefold().split())
    until = _UNTIL.fullmatch(words)
    seconds = _seconds_until(until[2], call.world.clock) if until else None
    if seconds is None and not (until and until[1] != "for"):
        seconds, until = _seconds(words), None
    if seconds is None:
        raise Unclear("Say how long, as in `wait 10 minutes` or `wait until 20:00`.")
    if seconds > _MOST_HOURS * 3600:
        raise Refusal(f"You can wait for {_MOST_HOURS} hours at most.")
    call.tx.narrate("wait", call.actor)
    if (
        _FOR_AN_EVENT.search(words)
        and not until
        and seconds == _USUAL_SECONDS
        and Thinker(call.actor).is_person
    ):
        call.reply(call.world.text("text:wait.brief.note"))
    call.request(requests.PassTime(seconds, stated=bool(until) or seconds != _USUAL_SECONDS))
