"""Reads the `## Routines` section: goals that come round again."""

import re
from contextlib import suppress
from typing import NamedTuple

from miniworld.language.times import DAY, When, read_when
from miniworld.world import conditions
from miniworld.world.components.needs import Needy, split_period
from miniworld.world.goals import OPEN, Goal, goals_in
from miniworld.world.objects import WorldObject
from miniworld.world.wishes import Wish
from miniworld.world.world import World

_TIME_BEGINS = re.compile(r",?\s+(?:every|each|daily|on|at)\b", re.IGNORECASE)


class Routine(NamedTuple):
    #: The line as it is written, with any condition under it.
    entry: Goal
    #: What to do, without when.
    aim: str
    #: Seconds between one time and the next, or else the hour that it keeps. With neither, it is never due.
    period: float | None
    when: When | None

    def wish(self, world: World) -> Wish | None:
        """Give what its `Done when` says. Without a usable one, the words are understood each time."""
        with suppress(conditions.BadCondition):
            return conditions.read(self.entry.condition, world) if self.entry.condition else None
        return None

    def pressure(self, character: WorldObject) -> float:
        """How pressing it is now: it is due from 1."""
        now, begun = character.world.clock, Needy(character).met_at(self.aim)
        if self.when:
            start = self.when.next_start(now)
            return 3.0 if start is not None and start <= now and (begun is None or begun < start) else 0.0
        if self.period is None:
            return 0.0
        return 1.0 if begun is None else (now - begun) / self.period

    def next_due(self, character: WorldObject) -> float | None:
        now = character.world.clock
        if self.pressure(character) >= 1:
            return now
        if self.when:
            start = self.when.next_start(now)
            return start if start is None or start > now else start + DAY
        return self.period and (Needy(character).met_at(self.aim) or now) + self.period


def _read(entry: Goal) -> Routine:
    aim, period = split_period(entry.text)
    if period is None and (when := read_when(entry.text)) and when.repeats:
        # The time is the shortest ending that says all of it, so `on the shelf` stays in the aim.
        cuts = [mark.start() for mark in _TIME_BEGINS.finditer(aim) if read_when(aim[mark.start() :]) == when]
        aim = re.sub(r"(?i),?\s+(?:(?:every|each) \w+|daily)$", "", aim[: cuts[-1]]) if cuts else aim
        return Routine(entry, aim.rstrip("."), None, when)
    return Routine(entry, aim.rstrip("."), period, None)


def routines_of(character: WorldObject) -> list[Routine]:
    """List them, apart from any that are ticked or struck out."""
    return [_read(entry) for entry in goals_in(Needy(character).routines) if entry.state == OPEN]
