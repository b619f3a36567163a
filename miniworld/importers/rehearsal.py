"""Runs an import on a copy of the world in memory, so that every refusal comes before anything is written."""

from dataclasses import asdict
from typing import Any, NamedTuple

from miniworld.commands.building.importing import IMPORT
from miniworld.commands.engine.inputs import Outcome, apply_input
from miniworld.commands.engine.matching import best_matches, the_one
from miniworld.commands.engine.registry import Registry
from miniworld.errors import Refusal
from miniworld.importers.draft import Draft
from miniworld.importers.limits import no_larger
from miniworld.importers.lore.notes import new_lore_notes
from miniworld.storage.disk.batch import Write
from miniworld.storage.disk.faults import MAX_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import Folder
from miniworld.storage.markdown.document import Document
from miniworld.storage.vault import Vault
from miniworld.world.fields import ROOM
from miniworld.world.transaction import Input
from miniworld.world.world import World


class Rehearsal(NamedTuple):
    outcome: Outcome
    lore_notes: dict[str, str]
    # What saving would write for the rooms, characters, items and their notes.
    files: dict[str, bytes]


def job_for(draft: Draft, world: World, room: str | None) -> dict[str, Any]:
    landing = the_one(best_matches(room, world.of_type(ROOM))) if room else world.start
    if landing is None:
        raise Refusal(f'There is no room called "{room}". `miniworld exec rooms` lists them.')
    return {"objects": [asdict(thing) for thing in draft.things], "room": landing.id}


def lore_notes_for(draft: Draft, outcome: Outcome, folder: Folder) -> dict[str, str]:
    if not outcome.ok:
        raise Refusal(outcome.output)
    return new_lore_notes(draft, outcome.tx.world, folder.walk("lore"))


def _unfit(path: str, cause: str) -> Refusal:
    return Refusal(f"{path} could not be kept in a vault, so nothing was imported. {cause}")


def _planned_files(vault: Vault, outcome: Outcome) -> dict[str, bytes]:
    """Plan the save as the open world will, which meets every limit that the vault has."""
    vault.catalog.dirty.clear()
    for id, key, _, _ in outcome.tx.changes:
        vault.catalog.dirty[id].add(key)
        if (record := vault.catalog.objects.get(id)) and record.broken:
            raise Refusal(f"{record.path} would get an exit, but cannot be read. `miniworld check` says why.")
    save = vault.plan_save()
    for _ in save.planning:
        pass
    for failure in save.failures:
        raise _unfit(failure.path, f"{failure.cause.removeprefix('Not saved: ')} Shorten it in the source.")
    return {step.path: step.data for step in save.steps if isinstance(step, Write)}


def rehearse(draft: Draft, vault: Vault, registry: Registry, room: str | None, folder: Folder) -> Rehearsal:
    """`vault` was only read, and is of no use afterwards. `folder` is where the import will go."""
    world = vault.world
    input = Input(IMPORT, world.clock, data=job_for(draft, world, room))
    outcome = apply_input(world, registry, input)
    notes = lore_notes_for(draft, outcome, folder)
    files = _planned_files(vault, outcome)
    for path in (*notes, *files):
        try:
            folder.locate(path)
            if path in notes:
                no_larger(MAX_FILE_BYTES, len(raw := notes[path].encode()), "It")
                Document(raw)
        except Unreadable as error:
            raise _unfit(path, error.cause) from None
    return Rehearsal(outcome, notes, files)
