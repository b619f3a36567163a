"""MCP over standard input and output, for an assistant on the owner's machine."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context

from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.gateways.admission.visit import Visit
from miniworld.gateways.attach import join
from miniworld.gateways.mcp.tools import Player, Table
from miniworld.gateways.venue import NOT_SCRATCH, Venue


class _RealTable:
    def __init__(self, player: Player) -> None:
        self._player = player

    async def player(self, context: Context[Any, Any]) -> Player:
        return self._player

    async def reset(self, seed: int | None) -> None:
        raise UserError(NOT_SCRATCH)


class _ScratchTable:
    def __init__(self, venue: Venue, name: str | None) -> None:
        self._venue = venue
        self._name = name
        self._player = self._seat()
        self._resetting = asyncio.Lock()

    def _seat(self) -> Player:
        runtime = self._venue.runtime
        return Player(Visit(runtime, runtime.character(self._name).id, door="MCP"))

    async def player(self, context: Context[Any, Any]) -> Player:
        async with self._resetting:
            return self._player

    async def reset(self, seed: int | None) -> None:
        async with self._resetting:
            await self._venue.reset(seed)
            old, self._player = self._player, self._seat()
            await old.session.close()


@asynccontextmanager
async def table_at(vault: Path, config: Config, name: str | None, *, scratch: bool) -> AsyncIterator[Table]:
    """The assistant is a guest: it reads what strangers wrote, so it gets no say over the machine."""
    if scratch:
        async with Venue(vault, config, scratch=True) as venue:
            yield _ScratchTable(venue, name)
    else:
        async with join(vault, config, character=name, live=True, guest=True) as session:
            yield _RealTable(Player(session))
