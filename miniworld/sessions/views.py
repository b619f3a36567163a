"""The views that every front end needs."""

from typing import Any

from miniworld.commands.looking import scene
from miniworld.daemons.hub import Hub, Message, Viewer
from miniworld.errors import UserError
from miniworld.world.clock import timestamp
from miniworld.world.components.actor import Actor


def install_views(hub: Hub) -> None:
    async def room(viewer: Viewer, args: dict[str, Any]) -> Message:
        if viewer.character is None:
            raise UserError("You have no body, so you are in no room.")
        return scene(viewer.character)

    async def status(viewer: Viewer, args: dict[str, Any]) -> Message:
        character = viewer.character
        wording = "text" if viewer.is_wizard else "public"
        return {
            "world": hub.world.root.name,
            "clock": timestamp(hub.world.clock),
            "me": character.name if character else None,
            "me_id": character.id if character else None,
            "role": Actor(character).role if character else None,
            "parts": {
                part: {"text": entry[wording], "level": entry["level"]}
                for part, entry in hub.status.items()
                if entry[wording]
            },
        }

    hub.views.update(room=room, status=status)
