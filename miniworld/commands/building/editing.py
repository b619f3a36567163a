"""Opening an object's markdown."""

from miniworld.commands import requests
from miniworld.commands.building.making import find_subject
from miniworld.commands.engine.call import Call, looked_at
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.world.fields import WIZARD


# A file sets roles and owners, and holds the GM's notes, so builders keep to @describe and @set.
@command("@edit", "[<thing>]", category="building", rights=Right.BODILESS, role=WIZARD)
def edit(call: Call) -> None:
    """Open the markdown of a room, character or item in an editor.

    With no name it opens this room, and `@edit world` opens world.md. What you save is live at once.
    """
    places = {"": looked_at(call), "here": looked_at(call), "world": call.world.root}
    call.request(requests.EditSource((places.get(call.args.casefold()) or find_subject(call, call.args)).id))
