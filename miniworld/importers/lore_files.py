"""Turns imported lore into files under `lore/`."""

from collections.abc import Iterable, Mapping
from itertools import count

from miniworld.importers.draft import LoreEntry, fingerprint
from miniworld.storage.disk.files import fold, safe_stem
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.yaml.edit import inline
from miniworld.world.objects import WorldObject
from miniworld.world.world import World


def _markdown(entry: LoreEntry, stem: str, key: str, holder: WorldObject | None) -> str:
    keys = {
        "name": entry.title if entry.title != stem else None,
        "keys": entry.keys or None,
        "secondary_keys": entry.secondary_keys or None,
        "always": entry.always or None,
        "enabled": None if entry.enabled else False,
        "order": entry.order,
        # By id, which outlasts a rename and tells apart two characters of one name.
        "characters": [f"#{holder.id}"] if holder else None,
        "imported": key,
    }
    frontmatter = "".join(f"{name}: {inline(value)}\n" for name, value in keys.items() if value is not None)
    return f"---\n{frontmatter}---\n{prose.escape(entry.text)}\n"


def new_lore_files(
    entries: Iterable[LoreEntry], world: World, holders: Mapping[str, WorldObject], existing: Iterable[str]
) -> dict[str, str]:
    """The text for each path, leaving out what has been imported before."""
    known = {value.get("imported") for key, value in world.root.fields.items() if key.startswith("lore:")}
    taken = set(map(fold, existing))
    files = {}
    for entry in entries:
        key = fingerprint("lore", entry.holder, entry.text, entry.keys)
        if key in known:
            continue
        known.add(key)
        folder, title = f"lore/{safe_stem(entry.book)}", safe_stem(entry.title)
        stems = (title if number == 1 else f"{title} {number}" for number in count(1))
        stem = next(stem for stem in stems if fold(f"{folder}/{stem}.md") not in taken)
        taken.add(fold(f"{folder}/{stem}.md"))
        files[f"{folder}/{stem}.md"] = _markdown(entry, stem, key, holders.get(entry.holder or ""))
    return files
