"""Says what came in, and what was left out and why."""

from collections import Counter
from collections.abc import Sequence

from miniworld.commands.engine.inputs import Outcome
from miniworld.importers.draft import Draft
from miniworld.world.components.memory import Memories
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.text import counted

_MOST_NAMED = 12
_MOST_LEFT_OUT = 40


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _came_in(outcome: Outcome, lore_files: Sequence[str]) -> list[str]:
    world = outcome.tx.world
    added = [world.objects[id] for id in outcome.tx.data["added"]]
    lines = []
    for type in (ROOM, CHARACTER, ITEM):
        names = [
            f"{obj.name} (in {obj.room.name})" if type == CHARACTER and obj.room else obj.name
            for obj in added
            if obj.type == type
        ]
        lines += [f"{counted(len(names), type)}: {_some(names)}"] if names else []
    if memories := len(outcome.tx.memories):
        lines.append(counted(memories, "memory", "memories"))
    if notes := sum(len(Memories(obj).notes) for obj in added):
        lines.append(counted(notes, "note"))
    if lore_files:
        lines.append(f"{counted(len(lore_files), 'lore file')}: {_some(lore_files)}")
    joins = [
        f"{world.objects[outer].name} to {world.objects[inner].name}"
        for outer, inner in outcome.tx.data["joined"]
    ]
    if joins:
        lines.append(f"{counted(len(joins), 'new way')}, so that every room can be reached: {_some(joins)}")
    twins = [
        obj.label
        for obj in added
        if obj.type != ITEM
        and any(other.id < added[0].id and other.type == obj.type for other in world.named(obj.name))
    ]
    if twins:
        lines.append(f"These share a name with what was here, and @rename can part them: {_some(twins)}")
    return lines


def _left_out(draft: Draft, repeats: int) -> list[str]:
    lines = draft.left_out[:_MOST_LEFT_OUT]
    reasons = Counter(line.rpartition(": ")[2] for line in draft.left_out[_MOST_LEFT_OUT:])
    lines += [f"{number:,} more: {why}" for why, number in reasons.most_common(_MOST_NAMED)]
    if others := sum(number for _, number in reasons.most_common()[_MOST_NAMED:]):
        lines.append(f"{others:,} more, for other reasons")
    return lines + ([f"{counted(repeats, 'thing')}: imported before"] if repeats else [])


def report(draft: Draft, outcome: Outcome, lore_files: Sequence[str], *, dry_run: bool) -> str:
    came_in = _came_in(outcome, lore_files)
    repeats = len(draft.things) + len(draft.lore) - len(outcome.tx.data["added"]) - len(lore_files)
    left_out = _left_out(draft, repeats)
    heading = ("Would come in:" if dry_run else "Came in:") if came_in else "There is nothing new in it."
    lines = [f"Read {draft.format}.", heading, *(f"  {line}" for line in came_in)]
    lines += ["Left out:", *(f"  {line}" for line in left_out)] if left_out else ["Nothing was left out."]
    return "\n".join([*lines, "This was a dry run: nothing was changed."] if dry_run else lines)
