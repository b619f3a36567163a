"""A scenario's `events`, as the steps that they come to."""

import re
from dataclasses import dataclass
from random import Random

from miniworld.evaluation.design.reading import Time, Value
from miniworld.language.times import DAY
from miniworld.world.values import read_seconds

DO, REMEMBER, WAIT, RESTART = ACTIONS = ("do", "remember", "wait", "restart")

_CHOICES = re.compile(r"\{([^{}]*\|[^{}]*)\}")
_MOST_TIMES, _MOST_STEPS = 100_000, 1_000_000
_EVENT_KEYS = ("turn", "at", "who", "times", *ACTIONS)
_LONGEST_WAIT = 3653 * DAY


@dataclass(frozen=True)
class ScriptedStep:
    """One intervention. It is due once both its turn and its time have come."""

    action: str
    who: Value
    text: str
    turn: int
    at: Time | None
    #: The turn of the fork that brings it. Until then its time must not so much as stop the clock.
    since: int = 0


def read_events(events: Value, dice: Random) -> list[ScriptedStep]:
    """Count before building, since a few lines can ask for millions of steps."""
    count = 0
    for event in filter(lambda event: event.is_mapping, events.items()):
        keys = event.keyed(_EVENT_KEYS)
        texts = sum(len(keys[action].items()) for action in ACTIONS)
        count += texts * keys["times"].whole(1, _MOST_TIMES) * len(keys["who"].names())
        if count > _MOST_STEPS:
            event.fail(f"The events come to more than {_MOST_STEPS:,} steps.")
    return [step for event in events.items() for step in _steps(event, dice)]


def _steps(event: Value, dice: Random) -> list[ScriptedStep]:
    if not event.is_mapping:
        event.expected("a list of items such as `- {turn: 0, who: Ada, do: say Hello.}`")
    keys = event.keyed(_EVENT_KEYS)
    actions = [action for action in ACTIONS if keys[action]]
    if len(actions) != 1:
        event.fail("An event has exactly one of `do`, `remember`, `wait` and `restart`.")
    action, who, turn, at = actions[0], keys["who"], keys["turn"].whole(0), keys["at"].time()
    if action == RESTART:
        return [ScriptedStep(RESTART, who, "", turn, at)] if keys[RESTART].flag() else []
    if action == WAIT:
        seconds = read_seconds(keys[WAIT].text()) or 0
        if not 0 < seconds <= _LONGEST_WAIT:
            keys[WAIT].expected("a span such as 2h or 30d, of ten years at most")
        return [ScriptedStep(WAIT, who, str(seconds), turn, at)]
    if not who:
        event.fail(f"Say `who` is to {action} this.")
    texts = [item.text() for item in keys[action].items()] * keys["times"].whole(1, _MOST_TIMES)
    return [
        ScriptedStep(
            action, name, _CHOICES.sub(lambda found: dice.choice(found[1].split("|")), text), turn, at
        )
        for text in texts
        for name in who.names()
    ]
