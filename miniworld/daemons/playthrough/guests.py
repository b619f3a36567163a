"""The guests of a playthrough, as files laid over the game's own.

So to the rest of a playthrough a guest is part of the source: they survive a restart, come into an older
save, and follow the author's edits to the player.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.errors import UserError
from miniworld.storage.catalog import Catalog
from miniworld.storage.disk import records
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder, fold, safe_stem
from miniworld.storage.markdown.document import Document
from miniworld.storage.past.shapes import MALFORMED
from miniworld.storage.playthroughs.edition import with_keys
from miniworld.storage.sharing.checkout import id_for
from miniworld.world.components.item import Item
from miniworld.world.components.thinker import PERSON
from miniworld.world.fields import PLAYER, ROLES
from miniworld.world.goods import everything_in, original_of
from miniworld.world.objects import WorldObject

GUESTS = f"{PRIVATE}/guests.json"


class Guest(NamedTuple):
    name: str
    role: str
    # Whether they play the author's own character, as the first guest of a party does.
    leads: bool

    @property
    def path(self) -> str:
        return f"characters/guests/{safe_stem(self.name)}.md"


def read_guests(folder: Folder) -> list[Guest]:
    try:
        rows = records.parse(records.whole(folder, GUESTS) or b"[]", GUESTS)
        return [
            Guest(str(name), role if role in ROLES else PLAYER, bool(leads)) for name, role, leads in rows
        ]
    except MALFORMED as error:
        raise UserError(
            f"{folder.root / GUESTS} is damaged. Delete it, and the guests begin afresh."
        ) from error


def write_guests(folder: Folder, guests: list[Guest]) -> None:
    folder.write(GUESTS, json.dumps(guests).encode())


def is_called(guest: Guest, name: str) -> bool:
    return fold(guest.name) == fold(name)


def _link(path: str) -> str:
    return f"[[{path[:-3]}]]"


def _document_of(catalog: Catalog, obj: WorldObject, files: dict[str, bytes]) -> Document:
    with suppress(KeyError, Unreadable):
        return Document(files[catalog.objects[obj.id].path])
    return with_keys(Document(), obj.description)


def _newcomer(
    catalog: Catalog, player: WorldObject, guest: Guest, files: dict[str, bytes]
) -> Iterator[tuple[str, Document]]:
    """Give the files of somebody like the player, and of a copy of each thing that the player has."""
    paths = {player.id: guest.path}
    own = {"name": guest.name, "role": guest.role, "mind": PERSON, "aliases": None, "owner": None}
    yield guest.path, with_keys(_document_of(catalog, player, files), id=id_for(guest.path), **own)
    for thing in everything_in(player):
        holder = thing.location
        if holder and holder.id in paths and thing.has(Item):
            stem = safe_stem(f"{guest.name[:40]}'s {catalog.objects[thing.id].path.rpartition('/')[2][:-3]}")
            path = paths[thing.id] = f"items/guests/{stem}.md"
            # Its keys are stated again, since play changes those of the prototype. Its text is inherited.
            yield path, with_keys(
                _document_of(catalog, thing, files),
                "",
                id=id_for(path),
                name=thing.name,
                prototype=_link(catalog.objects[original_of(thing).id].path),
                location=_link(paths[holder.id]),
            )  # fmt: skip


def with_guests(source: Path, files: dict[str, bytes], guests: list[Guest]) -> dict[str, bytes]:
    if not guests:
        return files
    vault = read_vault(source)
    catalog, player, laid = vault.catalog, vault.world.player, dict(files)
    assert player
    for guest in guests:
        if guest.leads:
            # Left to itself, the world's player would be a wizard.
            document = with_keys(_document_of(catalog, player, files), role=guest.role)
            laid[catalog.objects[player.id].path] = document.raw
        else:
            laid.update((path, each.raw) for path, each in _newcomer(catalog, player, guest, files))
    return laid
