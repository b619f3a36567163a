"""Doorkeeper: knows who has come in from outside, and by which door."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass, field
from typing import Any

from miniworld.commands.engine.matching import best_matches, the_one
from miniworld.commands.looking.scenes import scene
from miniworld.daemons.hub import Answer, Daemon, Hub, Message, Viewer
from miniworld.errors import UserError
from miniworld.world.components.actor import Actor
from miniworld.world.text import counted
from miniworld.world.transaction import Request


@dataclass(slots=True)
class Presence:
    door: str
    character: int | None
    active_at: float = field(default_factory=time.monotonic)


class Doorkeeper(Daemon):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.present: dict[Viewer, Presence] = {}
        # Tells a client that comes back whether this is still the run that it left.
        self.run = secrets.token_hex(8)
        hub.handlers["online"] = self._list
        hub.views.update(state=_state, character=self._character)

    async def _character(self, viewer: Viewer, args: dict[str, Any]) -> Message:
        """Whom a key would be for; empty if nobody has that name."""
        if not viewer.is_wizard:
            raise UserError("That is for wizards.")
        everyone = self.hub.world.all_with(Actor)
        found = the_one(best_matches(str(args.get("words", "")), everyone, exact=True))
        return {"id": found.id, "name": found.name, "role": Actor(found).role} if found else {}

    async def _list(self, request: Request, viewer: Viewer | None) -> Answer:
        rows, watching = [], 0
        for presence in self.present.values():
            character = self.hub.world.get(presence.character)
            if character is None:
                watching += 1
                continue
            minutes = int(time.monotonic() - presence.active_at) // 60
            idle = f", idle for {counted(minutes, 'minute')}" if minutes else ""
            rows.append(f"  {character.name} ({presence.door}{idle})")
        audience = [f"  and {counted(watching, 'spectator')}"] if watching else []
        return Answer("\n".join([f"{len(rows):,} connected:", *sorted(rows), *audience]))


def _stack(thing: Message) -> str:
    return str(thing["name"]) if thing["count"] == 1 else f"{thing['name']} ({thing['count']})"


async def _state(viewer: Viewer, args: dict[str, Any]) -> Message:
    """A character's situation, in the few plain values that a program playing them needs."""
    me = viewer.character
    if me is None:
        raise UserError("You have no character in this world.")
    seen = scene(me)
    return {
        "room": seen["name"],
        "room_id": seen["id"],
        "exits": {way["name"]: way["to"] for way in seen["exits"]},
        "here": [other["name"] for other in seen["here"]],
        "things": [_stack(thing) for thing in seen["things"]],
        "inventory": [_stack(thing) for thing in seen["inventory"]],
        "score": seen["score"],
        "is_playing": not seen["ending"],
    }
