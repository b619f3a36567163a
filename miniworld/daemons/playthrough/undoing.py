"""Takes back a move and all that followed it, from what the journal recorded."""

import re
from collections import defaultdict
from typing import Any

from miniworld.commands.building.edits import Edit
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES
from miniworld.storage.markdown.memories import day_of
from miniworld.storage.markdown.merge import Merge
from miniworld.storage.vault import Vault
from miniworld.world.events import Remembered
from miniworld.world.transaction import Change
from miniworld.world.world import World

# A memory as it is saved, with any further lines.
_MEMORY = re.compile(rb"(?m)^- .* \^m(\d+)\r?\n(?:  .*\n)*")


def reversal(world: World, changes: list[Change]) -> Edit:
    """Give the edit that reverses these changes. A value that the author has edited since stays theirs."""
    objects: dict[int, dict[str, Any]] = {}
    for id, key, before, after in reversed(changes):
        fields = objects.setdefault(id, dict(obj.fields) if (obj := world.get(id)) else {})
        fields[key] = Merge("", fields.get("type") or "").value((key,), [after], fields.get(key), before)
    gone = {id for id, fields in objects.items() if not fields.get("type")}
    left = (world.objects.keys() | objects.keys()) - gone
    edit = Edit(destroy=sorted(gone & world.objects.keys()), remembered=False)
    for id, key in dict.fromkeys(change[:2] for change in reversed(changes) if change.id in left):
        value = objects[id][key]
        # The author may have deleted the place that it led to.
        if key == "exits" and value:
            value = {name: way for name, way in value.items() if way["to"] in left} or None
        elif key == "location" and value is not None and value not in left:
            value = world.root.fields["start"]
        edit.puts.append((id, key, value))
    return edit


def unsay(store: Vault, memories: list[Remembered]) -> set[str]:
    """Take these memories out of the saved files. Give the paths that have changed."""
    folder, paths = store.folder, set()
    ids: defaultdict[tuple[int, str], set[int | None]] = defaultdict(set)
    for memory, owners in memories:
        for owner in owners:
            ids[owner, day_of(memory)].add(memory.id)
    for (owner, day), unwanted in ids.items():
        home = store.diary.folder_of(owner)
        for path in [path for path in folder.walk(home) if f"/{day}" in path] if home else ():
            raw = folder.content(path, MAX_MEMORY_FILE_BYTES) or b""
            if (kept := _without(raw, unwanted)) != raw:
                paths.add(path)
                if kept:
                    folder.write(path, kept)
                else:
                    folder.remove(path)
    return paths


def _without(page: bytes, ids: set[int | None]) -> bytes:
    return _MEMORY.sub(lambda memory: b"" if int(memory[1]) in ids else memory[0], page)
