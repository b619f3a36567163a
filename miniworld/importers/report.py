"""Says what came in, and everything that was changed or left out on the way."""

from collections import Counter
from collections.abc import Iterator, Sequence

from miniworld.commands.engine.inputs import Outcome
from miniworld.importers.draft import Draft
from miniworld.world.components.imported import Imported
from miniworld.world.components.memory import Memories
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.text import counted

_MOST_NAMED = 12
_LONGEST_VALUE = 40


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


def _with_value(key: str, values: list[object]) -> str:
    """Show a key, with its value if that is short and the same wherever it stands."""
    first = values[0]
    if isinstance(first, dict | list) or any(value != first for value in values):
        return f"`{key}`"
    shown = str(first).lower() if isinstance(first, bool) else " ".join(str(first).split())
    return f"`{key}: {shown}`" if len(shown) <= _LONGEST_VALUE else f"`{key}`"


def _unread(draft: Draft) -> Iterator[str]:
    """Yield one line for the keys that the same parts of the source have, and that no reader used."""
    owners: dict[tuple[str, str], list[tuple[str, object]]] = {}
    for part in draft.parts:
        for key, value in part.unread.items():
            owners.setdefault((part.kind, key), []).append((part.title, value))
    keys: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for (kind, key), found in owners.items():
        titles = tuple(title for title, _ in found)
        keys.setdefault((kind, titles), []).append(_with_value(key, [value for _, value in found]))
    totals = Counter(part.kind for part in draft.parts)
    for (kind, titles), listed in keys.items():
        where = f"every {kind}" if 2 < len(titles) == totals[kind] else ", ".join(dict.fromkeys(titles))
        yield f"{', '.join(listed)} of {where}: no meaning here"


def _imported_before(draft: Draft, outcome: Outcome, new_notes: int) -> Iterator[str]:
    world, added = outcome.tx.world, set(outcome.tx.data["added"])
    if repeats := len(draft.things) + len(draft.lore) - len(added) - new_notes:
        yield f"{counted(repeats, 'thing')}: imported before"
    earlier = {obj.get(Imported.imported): obj for obj in world.objects.values() if obj.id not in added}
    for thing in draft.things:
        if obj := earlier.get(thing.key):
            keys = [f"`{key}`" for key, value in thing.fields.items() if obj.fields.get(key) != value]
            if keys:
                yield f"{', '.join(keys)} of {obj.name}: the world has its own, and nothing is overwritten"


def report(draft: Draft, outcome: Outcome, lore_files: Sequence[str], *, dry_run: bool) -> str:
    came_in = _came_in(outcome, lore_files)
    renamed = (
        f'the exit "{name}" of {room}: that name was taken, so it is "{given}"'
        for room, name, given in outcome.tx.data["renamed"]
    )
    changed = [*map(str, draft.changed), *renamed]
    left_out = [
        *map(str, draft.left_out),
        *_unread(draft),
        *_imported_before(draft, outcome, len(lore_files)),
    ]
    heading = ("Would come in:" if dry_run else "Came in:") if came_in else "There is nothing new in it."
    lines = [f"Read {draft.format}.", heading, *_indented(came_in)]
    lines += ["Changed:", *_indented(changed)] if changed else []
    lines += ["Left out:", *_indented(left_out)] if left_out else ["Nothing was left out."]
    return "\n".join([*lines, "This was a dry run: nothing was changed."] if dry_run else lines)


def _indented(lines: list[str]) -> list[str]:
    return ["  " + line.replace("\n", " ") for line in dict.fromkeys(lines)]
