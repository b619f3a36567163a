"""A wizard's call on the narrator."""

from miniworld.commands import requests
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.registry import command
from miniworld.errors import Refusal
from miniworld.world.fields import WIZARD


@command("@stir", category="admin", role=WIZARD)
def stir(call: Call) -> None:
    """Have the narrator make something happen here, without waiting for the scene to go quiet."""
    if not call.world.setting("narrator", False):
        raise Refusal("This world has no narrator. Put `narrator: on` under `settings:` in world.md.")
    call.request(requests.Stir(call.actor.id))
