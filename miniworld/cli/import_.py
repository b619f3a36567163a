"""`miniworld import`: turns outside formats into ordinary vault markdown."""

from __future__ import annotations

import asyncio
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from miniworld.bundled import bundled_worlds
from miniworld.cli.common import REFUSED, Options, holds_world, world_options
from miniworld.cli.output import warn
from miniworld.errors import UserError
from miniworld.importers.detect import Cast, read_source
from miniworld.importers.draft import Draft
from miniworld.storage.disk.files import Folder
from miniworld.world.text import clean

if TYPE_CHECKING:
    from miniworld.storage.vault import Vault


class _Import:
    """The engine and the world are loaded only once the source has passed its limits."""

    def __init__(self, options: Options, room: str | None, owner: str | None) -> None:
        self._options, self._room, self._owner = options, room, owner

    @cached_property
    def _vault(self) -> Vault:
        from miniworld.daemons.markdown_vault.closed import read_vault

        folder = self._options.folder
        return read_vault(folder if holds_world(folder) else bundled_worlds()["empty"])

    def _cast(self) -> Cast:
        from miniworld.commands.engine.matching import find_character

        world = self._vault.world
        owner = find_character(world, self._owner) if self._owner is not None else None
        user = world.player.name if world.player else "the visitor"
        return Cast(user, (owner.name, f"#{owner.id}") if owner else None)

    def read(self, path: Path, as_rooms: bool) -> Draft:
        draft = read_source(path, vault=self._options.folder.resolve(), cast=self._cast, as_rooms=as_rooms)
        if self._owner is not None and draft.things:
            raise UserError(f"--for gives a lorebook to a character, and this is {draft.format}.")
        return draft

    def rehearse(self, draft: Draft) -> str:
        from miniworld.daemons.world_keeper.daemon import standard_registry
        from miniworld.importers.rehearsal import rehearse
        from miniworld.importers.report import report

        rehearsal = rehearse(
            draft, self._vault, standard_registry(), self._room, Folder(self._options.folder)
        )
        del self._vault
        return report(draft, rehearsal.outcome, list(rehearsal.lore_notes), dry_run=True)

    async def add(self, draft: Draft) -> str:
        from miniworld.commands.building.importing import IMPORT
        from miniworld.importers.rehearsal import job_for, lore_notes_for
        from miniworld.importers.report import report

        async with self._options.runtime(live=False, new_world="empty") as runtime:
            folder = Folder(runtime.hub.path)
            outcome = runtime.keeper.apply(IMPORT, data=job_for(draft, runtime.world, self._room))
            notes = lore_notes_for(draft, outcome, folder)
            for path, text in notes.items():
                try:
                    folder.write(path, text.encode())
                except OSError as error:
                    raise UserError(
                        f"The import is not finished, because {path} cannot be written: {error.strerror}. "
                        "Mend that and import again, which adds only what is missing."
                    ) from None
            await runtime.vault.save()
            return report(draft, outcome, list(notes), dry_run=False)


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--room", metavar="NAME", help="Where it arrives; by default the start room.")
@click.option("--for", "owner", metavar="NAME", help="Give a lorebook to this character alone.")
@click.option(
    "--as-rooms", is_flag=True, help="Take any folder: folders become rooms, and text files things."
)
@click.option("--dry-run", is_flag=True, help="Show what would come in, and change nothing.")
@world_options()
def import_(
    options: Options, path: Path, room: str | None, owner: str | None, as_rooms: bool, dry_run: bool
) -> int:
    """Add a character card, a lorebook or another world to the vault.

    PATH may be a card (PNG, JSON or CHARX), a lorebook, a Godot Miniworld vault, a Dustwood world.ini
    or a folder of MOOLLM rooms. Nothing is overwritten, and importing twice adds nothing.
    """
    options.source = True  # What comes into a game belongs to the game, and not to one playing of it.
    task, path = _Import(options, room, owner), path.expanduser().resolve()
    try:
        draft = task.read(path, as_rooms)
        said = task.rehearse(draft)
    except UserError as error:
        warn(clean(f"Cannot import {path}: {error}"))
        return REFUSED
    if not dry_run:
        said = asyncio.run(task.add(draft))
    click.echo(clean(said))
    return 0
