"""Opening an object's markdown."""

from miniworld.commands.building import find_subject
from miniworld.commands.call import Call
from miniworld.commands.registry import command
from miniworld.world.fields import WIZARD


# A file sets roles and owners, and holds the GM's notes, so builders keep to @describe and @set.
@command("@edit", "[<thing>]", category="building", role=WIZARD)
def edit(call: Call) -> None:
    """Open the markdown of a room, character or item in an editor.

    With no name it opens this room, and `@edit world` opens world.md. What you save is live at once.
    """
    words = call.args or "here"
    is_world = words.casefold() == "world" or (words == "here" and call.actor.room is None)
    call.request("edit", id=(call.world.root if is_world else find_subject(call, words)).id)
