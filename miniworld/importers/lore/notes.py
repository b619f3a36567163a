"""Turns imported lore into notes under `lore/`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from miniworld.importers.draft import Draft, LoreEntry
from miniworld.storage.disk.files import fold, safe_stem
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.yaml.edit import inline
from miniworld.world.components.imported import Imported
from miniworld.world.fields import CHARACTER
from miniworld.world.lore import Lore, lore_of, names_anyone
from miniworld.world.world import World

_DEFAULTS = {field.name: field.default for field in fields(Lore)}


def _markdown(entry: LoreEntry, stem: str, settings: dict[str, Any]) -> str:
    keys = {"name": entry.title if entry.title != stem else None, **settings, "imported": entry.key}
    stated = {key: value for key, value in keys.items() if value not in (None, [], _DEFAULTS[key])}
    front = "".join(f"{key}: {inline(value)}\n" for key, value in stated.items())
    return f"---\n{front}---\n{prose.escape(entry.text)}\n"


def _compare(draft: Draft, entry: LoreEntry, note: Lore) -> None:
    """Say where a note that was imported before does not do what its source asks. It is never rewritten."""
    path = f"lore/{note.path}.md"
    if note.has_imported_order:
        draft.change(
            path, "it has `order`, where the lower wins; call that `priority` to have the higher win"
        )
    if note.characters and not entry.holder and not entry.settings.get("characters"):
        draft.change(path, "it is not for everyone; delete its `characters` to make it so")


def new_lore_notes(draft: Draft, world: World, existing: Iterable[str]) -> dict[str, str]:
    """Give the text for each path, leaving out what has been imported before."""
    known = {note.imported: note for note in lore_of(world)}
    # By id, which outlasts a rename and tells apart two characters of one name.
    holders = {each.get(Imported.imported): f"#{each.id}" for each in world.of_type(CHARACTER)}
    taken, numbers = set(map(fold, existing)), Counter[str]()
    notes = {}
    for entry in draft.lore:
        if entry.key in known:
            _compare(draft, entry, known[entry.key])
            continue
        settings = dict(entry.settings)
        for name in (*settings.get("characters", ()), *settings.get("except_characters", ())):
            if not names_anyone(name, world):
                draft.change(
                    f'the filter of "{entry.title}"', f"it names {name}, who is not in this world yet"
                )
        if entry.holder:
            settings["characters"] = [holders.get(entry.holder, entry.holder)]
        folder, title = f"lore/{safe_stem(entry.book)}", safe_stem(entry.title)
        stem = title
        while fold(f"{folder}/{stem}.md") in taken:
            numbers[fold(title)] += 1
            stem = f"{title} {numbers[fold(title)] + 1}"
        taken.add(fold(f"{folder}/{stem}.md"))
        notes[f"{folder}/{stem}.md"] = _markdown(entry, stem, settings)
    return notes
