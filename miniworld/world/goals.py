"""Reads and edits the `## Goals` section. A goal that names a room and a time is an appointment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from miniworld.language.times import USUAL_LENGTH, When, read_when
from miniworld.typography import BULLETS
from miniworld.world.clock import to_datetime
from miniworld.world.components.society import Society
from miniworld.world.components.thinker import Thinker
from miniworld.world.mentions import room_named_in
from miniworld.world.objects import WorldObject
from miniworld.world.occasions import Occasion

OPEN, DONE, DROPPED = " ", "x", "-"

_ITEM = re.compile(
    rf"(\s*(?:(?:[-*+]|[0-9]{{1,3}}[.)])(?:\s+|$)|[{BULLETS}]\s*|-(?=\[|[^\W\d])))?(?:\[(.)\]\s*)?(.*)"
)
#: What may be noted under a goal, each on an indented line of its own.
DONE_WHEN, PROMISED_TO, GIVEN_UP, PICKED_FOR = "Done when", "Promised to", "Given up", "Picked for"
_NOTES = {
    "done when": "condition",
    "promised to": "promised_to",
    "given up": "excuse",
    "picked for": "motive",
}
_NOTE = re.compile(
    r"[*_]*(done\s+when|promised\s+to|given\s+up|picked\s+for)[*_]*\s*[:：]+[*_]*\s*(.*)", re.IGNORECASE
)
# The reason for a goal may quote other times and places.
_REASON = re.compile(r",? because ")
_HEARD = re.compile(r'Be in .+ on [0-9-]{10} at [0-9:]{5}.*?, because (.+?) (said|whispered), "(.*)"')
# Agents set out this many turns early, and two minutes at least.
_TURNS_EARLY, _LEAST_EARLY = 3, 120


@dataclass(frozen=True)
class Goal:
    #: Its line in the section, from 0.
    line: int
    text: str
    state: str = OPEN
    #: What is noted under it: a condition that overrules its words, whom it is for, and why it was given up.
    condition: str = ""
    promised_to: str = ""
    excuse: str = ""
    #: What suggested it, if the character picked it unasked. Such a goal is forgotten soon after it closes.
    motive: str = ""
    #: How many lines it takes, with its notes.
    length: int = 1

    @property
    def aim(self) -> str:
        return _REASON.split(self.text, 1)[0]

    @property
    def when(self) -> When | None:
        return read_when(self.aim)

    @property
    def told_by(self) -> str:
        """Whose words it came from, or nothing if it is the character's own."""
        heard = _HEARD.fullmatch(self.text)
        return heard[1] if heard else ""

    @property
    def entrusted_by(self) -> str:
        """Who whispered it, or gave it as words to carry. A promise does not record how it was asked for."""
        if heard := _HEARD.fullmatch(self.text):
            return heard[1] if heard[2] == "whispered" else ""
        return self.promised_to if self.condition.startswith(("tell ", "find out ")) else ""

    def occasion(self, character: WorldObject) -> Occasion | None:
        """Where and when; for one that repeats, the time that is now on or comes next."""
        world, when = character.world, self.when
        room = room_named_in(world, self.aim) if when else None
        start = when.next_start(world.clock) if when and room else None
        return Occasion(room, start, start + when.length) if when and room and start is not None else None


@lru_cache(maxsize=2048)
def goals_in(section: str) -> tuple[Goal, ...]:
    goals: list[Goal] = []
    in_item = False
    for number, line in enumerate(section.split("\n")):
        item = _ITEM.match(line)
        assert item
        bullet, mark, text = item[1], item[2] or OPEN, item[3].strip()
        if goals and not item[2] and (note := _NOTE.fullmatch(text)):
            noted: dict[str, Any] = {_NOTES[" ".join(note[1].casefold().split())]: note[2]}
            goals[-1], in_item = replace(goals[-1], length=number + 1 - goals[-1].line, **noted), False
        elif text and in_item and not bullet and line[0].isspace():
            goals[-1] = replace(goals[-1], text=f"{goals[-1].text} {text}", length=goals[-1].length + 1)
        elif text and not text.startswith("#"):
            goals.append(Goal(number, text, {"x": DONE, "X": DONE, "-": DROPPED}.get(mark, OPEN)))
            in_item = bool(bullet)
        else:
            in_item = False
    return tuple(goals)


def goals_of(character: WorldObject) -> tuple[Goal, ...]:
    return goals_in(Society(character).goals)


def appointments_of(character: WorldObject) -> list[tuple[Goal, Occasion]]:
    """Those that are not over or dropped, the soonest first. One already kept counts while it lasts."""
    dated = ((goal, goal.occasion(character)) for goal in goals_of(character) if goal.state != DROPPED)
    coming = [
        (goal, occasion) for goal, occasion in dated if occasion and occasion.end > character.world.clock
    ]
    return sorted(coming, key=lambda pair: pair[1].start)


def time_to_leave(character: WorldObject, occasion: Occasion) -> float:
    return occasion.start - max(_LEAST_EARLY, _TURNS_EARLY * Thinker(character).think_interval)


def plans_of(character: WorldObject) -> list[str]:
    """The open goals, with appointments first."""
    appointments = [goal for goal, _ in appointments_of(character)]
    others = [goal for goal in goals_of(character) if goal.occasion(character) is None]
    return [goal.text for goal in appointments + others if goal.state == OPEN]


def dated(occasion: Occasion) -> str:
    start, end = to_datetime(occasion.start), to_datetime(occasion.end)
    until = "" if occasion.end - occasion.start == USUAL_LENGTH else f" until {end:%H:%M}"
    return f"on {start.date().isoformat()} at {start:%H:%M}{until}"


def heard_of(occasion: Occasion, teller: str, words: str, *, whispered: bool) -> str:
    verb = "whispered" if whispered else "said"
    return f'Be in {occasion.room.name} {dated(occasion)}, because {teller} {verb}, "{words}"'


def pinned(text: str, occasion: Occasion) -> str:
    """A goal with a date in front of its `tomorrow`, so that it keeps its meaning."""
    return f"O{dated(occasion)[1:]}: {text}"


def with_goal(section: str, text: str, notes: Mapping[str, str] | None = None) -> str:
    noted = "".join(f"\n  - {label}: {note}" for label, note in (notes or {}).items() if note)
    return f"{section}\n- [ ] {text}{noted}".lstrip("\n")


def with_note(section: str, goal: Goal, label: str, note: str) -> str:
    """The section with a line added under one goal, which moves those after it."""
    lines = section.split("\n")
    item = _ITEM.match(lines[goal.line])
    assert item
    indent = re.sub(r"\S", " ", item[1] or "- ")
    lines.insert(goal.line + goal.length, f"{indent}- {label}: {note}")
    return "\n".join(lines)


def with_change(
    section: str, goal: Goal, *, state: str | None = None, occasion: Occasion | None = None
) -> str:
    """The section with one goal ticked, dropped or pinned to a date. Its lines keep their numbers."""
    lines = section.split("\n")
    item = _ITEM.match(lines[goal.line])
    assert item
    mark = f"[{state or item[2]}] " if state or item[2] else ""
    lines[goal.line] = f"{item[1] or '- '}{mark}{pinned(item[3], occasion) if occasion else item[3]}"
    return "\n".join(lines)


def without(section: str, goals: list[Goal]) -> str:
    gone = {goal.line + offset for goal in goals for offset in range(goal.length)}
    return "\n".join(line for number, line in enumerate(section.split("\n")) if number not in gone).strip(
        "\n"
    )
