"""Doorkeeper: knows who has come in from outside, and by which door."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass, field

from miniworld.commands import requests
from miniworld.daemons.hub import Answer, Daemon, Hub, Viewer
from miniworld.world.text import counted


@dataclass(slots=True)
class Presence:
    door: str
    character: int | None
    active_at: float = field(default_factory=time.monotonic)
    # Known only to its client, which shows it to end this visit when it comes back on another line.
    ticket: str = field(default_factory=lambda: secrets.token_hex(8))


class Doorkeeper(Daemon):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.present: dict[Viewer, Presence] = {}
        # Tells a client that comes back whether this is still the run that it left.
        self.run = secrets.token_hex(8)
        hub.serve(requests.ListOnline, self._list)

    async def _list(self, request: requests.ListOnline, viewer: Viewer | None) -> Answer:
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
