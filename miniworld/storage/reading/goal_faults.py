"""Finds the conditions under `## Goals` that have no effect."""

import re
from collections.abc import Iterator

from miniworld.rules.errors import RuleError
from miniworld.rules.wiring.goal_conditions import holds
from miniworld.storage.catalog import Catalog
from miniworld.storage.disk.faults import Fault
from miniworld.world import conditions
from miniworld.world.components.society import Society
from miniworld.world.conditions import NOTHING, BadCondition
from miniworld.world.goals import OPEN, goals_of
from miniworld.world.objects import WorldObject
from miniworld.world.wishes import WishKind

_INLINE = re.compile(r"(?i)\bdone when[*_]*:[*_]*\s*(.*)")
_OWN_LINE = "Put it on a line of its own, under the goal."


def _cause(character: WorldObject, condition: str) -> str:
    try:
        for stage in conditions.stages_of(condition):
            if (wish := conditions.read(stage, character.world)).kind == WishKind.CONDITION:
                holds(character, wish)
    except (BadCondition, RuleError) as error:
        return str(error)
    return ""


def goal_faults(catalog: Catalog) -> Iterator[Fault]:
    world = catalog.world
    for id in world.having(Society.goals.key):
        character, record = world.objects[id], catalog.objects.get(id)
        for goal in goals_of(character) if record else ():
            stated = goal.state == OPEN and goal.condition not in ("", NOTHING)
            inline = _INLINE.search(goal.text) if goal.state == OPEN and not goal.condition else None
            cause = _cause(character, goal.condition) if stated else _OWN_LINE if inline else ""
            if record and cause:
                lines = record.document.source_lines("Goals") if record.document else []
                line = lines[min(goal.line + goal.length, len(lines)) - 1] if lines else 1
                problem = f"`Done when: {(inline[1] if inline else goal.condition)[:80]}` has no effect."
                yield Fault(record.path, line, problem, cause, True)
