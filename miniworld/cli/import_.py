"""`miniworld import`: turns outside formats into ordinary vault markdown."""

from __future__ import annotations

import asyncio
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from miniworld.bundled import bundled_worlds
from miniworld.cli.common import REFUSED, Options, holds_world, world_options
from miniworld.cli.output import warn
from miniworld.commands.building.importing import IMPORT
from miniworld.commands.engine.inputs import Outcome, apply_input
from miniworld.commands.engine.matching import best_matches, the_one
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.errors import Refusal, UserError
from miniworld.importers.detect import read_source
from miniworld.importers.draft import Draft
from miniworld.importers.lore_files import new_lore_files
from miniworld.importers.report import report
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import Folder
from miniworld.world.components.imported import Imported
from miniworld.world.fields import CHARACTER, ROOM
from miniworld.world.text import clean
from miniworld.world.transaction import Input
from miniworld.world.world import World


def _job(draft: Draft, world: World, room: str | None) -> dict[str, Any]:
    landing = the_one(best_matches(room, world.of_type(ROOM))) if room else world.start
    if landing is None:
        raise Refusal(f'There is no room called "{room}". `miniworld exec rooms` lists them.')
    return {"objects": [asdict(thing) for thing in draft.things], "room": landing.id}


def _lore_files(draft: Draft, outcome: Outcome, folder: Folder) -> dict[str, str]:
    if not outcome.ok:
        raise Refusal(outcome.output)
    world = outcome.tx.world
    holders = {Imported(character).imported: character for character in world.of_type(CHARACTER)}
    files = new_lore_files(draft.lore, world, holders, folder.walk("lore"))
    for path in files:
        try:
            folder.locate(path)
        except Unreadable as error:
            raise Refusal(f"{path} cannot be written. {error.cause}") from None
    return files


def _rehearse(draft: Draft, world: World, room: str | None, folder: Folder) -> str:
    """Imports into a copy in memory, where every refusal shows before anything is written."""
    input = Input(IMPORT, world.clock, data=_job(draft, world, room))
    outcome = apply_input(world, standard_registry(), input)
    return report(draft, outcome, list(_lore_files(draft, outcome, folder)), dry_run=True)


async def _add(options: Options, draft: Draft, room: str | None) -> str:
    async with options.runtime(live=False, new_world="empty") as runtime:
        folder = Folder(runtime.hub.path)
        outcome = runtime.keeper.apply(IMPORT, data=_job(draft, runtime.world, room))
        files = _lore_files(draft, outcome, folder)
        for path, text in files.items():
            folder.write(path, text.encode())
        await runtime.vault.save()
        return report(draft, outcome, list(files), dry_run=False)


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--room", metavar="NAME", help="Where it arrives; by default the start room.")
@click.option(
    "--as-rooms", is_flag=True, help="Take any folder: folders become rooms, and text files things."
)
@click.option("--dry-run", is_flag=True, help="Show what would come in, and change nothing.")
@world_options()
def import_(options: Options, path: Path, room: str | None, as_rooms: bool, dry_run: bool) -> int:
    """Add a character card, a lorebook or another world to the vault.

    PATH may be a card (PNG or JSON), a lorebook, a Godot Miniworld vault, a Dustwood world.ini
    or a folder of MOOLLM rooms. Nothing is overwritten, and importing twice adds nothing.
    """
    vault = options.folder
    world = read_vault(vault if holds_world(vault) else bundled_worlds()["empty"]).world
    user = world.player.name if world.player else "the visitor"
    try:
        draft = read_source(path, vault=vault, user=user, as_rooms=as_rooms)
        preview = _rehearse(draft, world, room, Folder(vault))
    except UserError as error:
        warn(str(error))
        return REFUSED
    click.echo(clean(preview if dry_run else asyncio.run(_add(options, draft, room))))
    return 0
