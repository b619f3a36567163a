"""MCP over Streamable HTTP: the SDK's transport, behind our keys and limits."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiohttp import hdrs, web
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver import Context
from mcp.server.transport_security import TransportSecuritySettings

from miniworld.errors import UserError
from miniworld.gateways.admission.visit import Visit
from miniworld.gateways.gate import Gate, LockedOut
from miniworld.gateways.mcp.asgi import serve_asgi
from miniworld.gateways.mcp.tools import Player, build_server

# HTTP has no hanging up, so a session lasts until its key has been silent for this long.
_IDLE_SECONDS = 30 * 60.0
_LONGEST_BACKLOG = 5.0
_CALLER = "miniworld.caller"


class McpDoor:
    """Each key has one session, which is how events wait between calls even in stateless mode."""

    def __init__(self, gate: Gate, *, stateless: bool, json_response: bool) -> None:
        self._gate = gate
        self._players: dict[str, Player] = {}
        self._admitting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._stays: set[asyncio.Task[None]] = set()
        server = build_server(self)
        server.streamable_http_app(
            stateless_http=stateless,
            json_response=json_response,
            max_sessions=gate.limits.connections,
            # The web door checks origins, in one way for all its paths and on any address.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        self._manager = server.session_manager

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        started = asyncio.Event()

        # In a task of its own, or its task group would wrap our errors in an ExceptionGroup.
        async def manage() -> None:
            async with self._manager.run():
                started.set()
                await asyncio.Future()

        manager = asyncio.create_task(manage())
        try:
            await started.wait()
            yield
        finally:
            tasks = [manager, *self._stays]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def serve(self, request: web.Request, address: str) -> web.StreamResponse:
        scheme, _, secret = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
        try:
            if scheme.lower() != "bearer":
                raise UserError("Send your key in a header: `Authorization: Bearer <key>`.")
            key = self._gate.check(secret, address)
        except LockedOut as refusal:
            return web.json_response({"error": str(refusal)}, status=429)
        except UserError as refusal:
            return web.json_response(
                {"error": str(refusal)}, status=401, headers={"WWW-Authenticate": "Bearer"}
            )
        lines, others = self._gate.throttles_of(key, address)
        if max(lines.backlog, others.backlog) > _LONGEST_BACKLOG:
            return web.json_response(
                {"error": "Too many requests."}, status=429, headers={"Retry-After": "5"}
            )
        await others.spend(0.5)
        self._gate.let_stay(request.transport)
        # By this the SDK keeps one key from using another's MCP session.
        user = AuthenticatedUser(AccessToken(token="", client_id=key.sha256, scopes=[]))
        return await serve_asgi(
            self._manager.handle_request, request, {"user": user, _CALLER: (secret, address, request)}
        )

    async def player(self, context: Context[Any, Any]) -> Player:
        request: Any = context.request_context.request
        secret, address, http = request.scope[_CALLER]
        if http.transport is None or http.transport.is_closing():
            raise UserError("The caller has gone.")
        key = self._gate.check(secret, address)
        async with self._admitting[key.sha256]:
            player = self._players.get(key.sha256)
            if player is None or player.session.closed:
                visit = await self._gate.admit(key, address, "MCP")
                player = self._players[key.sha256] = Player(visit)
                self._stays.add(task := asyncio.create_task(self._stay(visit)))
                task.add_done_callback(self._stays.discard)
        if isinstance(player.session, Visit):
            player.session.presence.active_at = time.monotonic()
        return player

    async def reset(self, seed: int | None) -> None:
        await self._gate.reset(seed)

    async def _stay(self, visit: Visit) -> None:
        try:
            while (left := visit.presence.active_at + _IDLE_SECONDS - time.monotonic()) > 0:
                with suppress(TimeoutError):
                    await asyncio.wait_for(asyncio.shield(visit.dismissed), left)
                    break
        finally:
            await visit.leave()
