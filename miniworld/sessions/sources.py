"""Reading and saving an object's markdown, for an editor that may be on another machine."""

from typing import Any

from miniworld.daemons.hub import Answer, Hub, Message, Viewer
from miniworld.daemons.markdown_vault.daemon import MarkdownVault
from miniworld.errors import UserError
from miniworld.sessions.arguments import argument, require_wizard
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Request


def install_sources(hub: Hub) -> None:
    def subject(id: int) -> WorldObject:
        obj = hub.world.get(id)
        if obj is None:
            raise UserError("That is no longer in the world.")
        return obj

    async def edit(request: Request, viewer: Viewer | None) -> Answer:
        require_wizard(viewer)
        obj = subject(request.data["id"])
        path, text = await hub.get(MarkdownVault).source_of(obj)
        source = {"id": obj.id, "name": obj.name, "path": path, "text": text}
        return Answer(f"{obj.name} is kept in {path}.", {"edit": source})

    async def save_source(viewer: Viewer, args: dict[str, Any]) -> Message:
        require_wizard(viewer)
        obj = subject(argument(args, "id", int))
        await hub.get(MarkdownVault).write_source(
            obj, argument(args, "text", str), argument(args, "base", str)
        )
        return {"name": obj.name}

    hub.handlers["edit"] = edit
    hub.views["save_source"] = save_source
