"""Doorkeeper: knows who has come in from outside, and by which door."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass, field

from miniworld.daemons.hub import Answer, Daemon, Hub, Viewer
from miniworld.world.text import counted
from miniworld.world.transaction import Request


@dataclass(slots=True)
class Presence:
    door: str
    active_at: float = field(default_factory=time.monotonic)


class Doorkeeper(Daemon):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.present: dict[Viewer, Presence] = {}
        # Tells a client that comes back whether this is still the run that it left.
        self.run = secrets.token_hex(8)
        hub.handlers["online"] = self._list

    async def _list(self, request: Request, viewer: Viewer | None) -> Answer:
        rows, watching = [], 0
        for visitor, presence in self.present.items():
            if visitor.character is None:
                watching += 1
                continue
            minutes = int(time.monotonic() - presence.active_at) // 60
            idle = f", idle for {counted(minutes, 'minute')}" if minutes else ""
            rows.append(f"  {visitor.character.name} ({presence.door}{idle})")
        audience = [f"  and {counted(watching, 'spectator')}"] if watching else []
        return Answer("\n".join([f"{len(rows):,} connected:", *sorted(rows), *audience]))
