"""The vault's files, for an editor or a command line that may be in another process."""

from typing import TypedDict

from miniworld.commands import requests
from miniworld.commands.looking.shapes import Named
from miniworld.errors import UserError
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import Text, view
from miniworld.world.objects import WorldObject
from miniworld.world.world import World


class Source(Named):
    path: str
    text: str


class Saved(TypedDict):
    name: str


class Faults(TypedDict):
    # Each has the fields of a `Fault`.
    faults: list[dict[str, str | int]]


def still_there(world: World, id: int) -> WorldObject:
    if (obj := world.get(id)) is None:
        raise UserError("That is no longer in the world.")
    return obj


@view("save_source", wizards_only=True)
async def save_source_view(services: Services, viewer: Viewpoint, *, id: int, text: str, base: str) -> Saved:
    obj = still_there(services.world, id)
    await services.vault.write_source(obj, text, base)
    return {"name": obj.name}


@view("faults", wizards_only=True)
async def faults_view(services: Services, viewer: Viewpoint) -> Faults:
    return {"faults": [fault._asdict() for fault in services.vault.faults]}


@view("history")
async def history_view(services: Services, viewer: Viewpoint, *, action: str = "", name: str = "") -> Text:
    """Takes or restores a snapshot. Only the owner of the vault is given a wizard's seat with no body."""
    if not viewer.is_wizard or viewer.character or action not in ("snapshot", "restore"):
        raise UserError("Only the host may do that.")
    request = requests.TakeSnapshot(name) if action == "snapshot" else requests.Restore(name)
    return {"text": (await services.hub.answer(request)).text}
