"""The HTTP port: the page, the socket that it and `miniworld connect` use, and MCP."""

import asyncio
import ipaddress
import re
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from importlib import resources
from urllib.parse import urlsplit

from aiohttp import hdrs, web

from miniworld.errors import UserError
from miniworld.gateways.admission.visit import Visit
from miniworld.gateways.gate import Gate, address_of
from miniworld.gateways.wire.relay import relay
from miniworld.gateways.wire.websocket import HEARTBEAT_SECONDS, SOCKET_PATH, SocketChannel, is_loopback
from miniworld.sessions.protocol import Message

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
# Serves a request that came from this address.
Endpoint = Callable[[web.Request, str], Awaitable[web.StreamResponse]]

MCP_PATH = "/mcp"
_SCRIPTS = ("page", "line", "elements", "story", "panel", "map", "prompt", "chronicle")
_FILES = {
    "/": ("index.html", "text/html"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
    **{f"/{name}.css": (f"{name}.css", "text/css") for name in ("page", "map", "chronicle")},
    **{f"/{name}.js": (f"{name}.js", "text/javascript") for name in _SCRIPTS},
}
_PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_PREFLIGHT = {"Access-Control-Allow-Methods": "GET, POST, DELETE", "Access-Control-Max-Age": "600"}
_MCP_HEADERS = "Mcp-Session-Id, Mcp-Protocol-Version, WWW-Authenticate, Retry-After"
_FULL = b"HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\nThe world is full. Try again later.\n"


def origin_of(url: str) -> str:
    """As a browser would write it in the Origin header."""
    try:
        parts = urlsplit(url.strip().lower())
        if parts.scheme and parts.hostname and "*" not in url:
            usual = parts.port == {"http": 80, "https": 443}.get(parts.scheme, -1)
            return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if usual else parts.netloc}"
    except ValueError:
        pass
    raise UserError(f"{url!r} is not an origin, such as https://world.example.org.")


def _cannot_be_rebound(host: str) -> bool:
    """Any other name may be a stranger's, pointed at this machine so that their page seems to be ours."""
    try:
        ipaddress.ip_address(host)
    except ValueError:
        own = socket.gethostname().lower()
        return host in (own, f"{own}.local")
    return True


class WebDoor:
    def __init__(self, gate: Gate, origins: Sequence[str], mcp: Endpoint) -> None:
        self._gate = gate
        self._origins = {origin_of(origin) for origin in origins}
        self._mcp = mcp

    @asynccontextmanager
    async def listening(self, host: str, port: int) -> AsyncIterator[asyncio.Server]:
        app = web.Application(middlewares=[self._check_origin], client_max_size=self._gate.limits.frame_bytes)
        app.router.add_routes([web.get(path, self._file) for path in _FILES])
        app.router.add_get("/about", self._about)
        app.router.add_get(SOCKET_PATH, self._socket)
        app.router.add_route(hdrs.METH_ANY, MCP_PATH, self._serve_mcp)
        app.on_response_prepare.append(self._open_mcp_to_pages)
        log = self._gate.venue.runtime.hub.log
        runner = web.AppRunner(
            app,
            access_log=None,
            logger=log,
            handler_cancellation=True,
            keepalive_timeout=60,
            shutdown_timeout=1,
        )
        await runner.setup()
        try:
            assert runner.server
            yield await self._gate.listen(runner.server, host, port, _FULL)
        finally:
            await runner.cleanup()

    def _allows(self, origin: str, host: str) -> bool:
        try:
            parts = urlsplit(origin)
        except ValueError:
            return False
        name = parts.hostname or ""
        return (
            origin in self._origins
            or is_loopback(name)
            or (parts.netloc == host and _cannot_be_rebound(name))
        )

    def _address(self, request: web.Request) -> str:
        peer = address_of(request.transport)
        # Only a proxy on this machine is believed, and only the entry that it added itself.
        forwarded = ",".join(request.headers.getall(hdrs.X_FORWARDED_FOR, ())).rpartition(",")[2].strip()
        return forwarded[:64] if forwarded and self._origins and is_loopback(peer) else peer

    @web.middleware
    async def _check_origin(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # Browsers state the origin of every socket and POST, which is all that can reach the world.
        origin = request.headers.get(hdrs.ORIGIN)
        if origin is not None and not self._allows(origin.lower(), request.host.lower()):
            return web.Response(
                status=403, text="That origin is not allowed. See `miniworld serve --origin`."
            )
        return await handler(request)

    async def _file(self, request: web.Request) -> web.Response:
        name, kind = _FILES[request.path]
        body = (resources.files(__package__) / "page" / name).read_bytes()
        return web.Response(body=body, content_type=kind, charset="utf-8", headers=_PAGE_HEADERS)

    async def _about(self, request: web.Request) -> web.Response:
        name = self._gate.venue.runtime.world.root.name or "Miniworld"
        return web.json_response({"name": name, "spectators": self._gate.spectators}, headers=_PAGE_HEADERS)

    async def _serve_mcp(self, request: web.Request) -> web.StreamResponse:
        if request.method == hdrs.METH_OPTIONS and hdrs.ORIGIN in request.headers:
            # A browser asks leave before it will send a key, so this request cannot have one.
            asked = request.headers.get(hdrs.ACCESS_CONTROL_REQUEST_HEADERS, "")
            names = ", ".join(re.findall(r"[\w-]+", asked, re.ASCII))
            return web.Response(status=204, headers=_PREFLIGHT | {"Access-Control-Allow-Headers": names})
        return await self._mcp(request, self._address(request))

    async def _open_mcp_to_pages(self, request: web.Request, response: web.StreamResponse) -> None:
        """Let a page from an allowed origin read MCP's answers, refusals included."""
        origin = request.headers.get(hdrs.ORIGIN)
        if request.path == MCP_PATH and origin and self._allows(origin.lower(), request.host.lower()):
            response.headers[hdrs.ACCESS_CONTROL_ALLOW_ORIGIN] = origin
            response.headers[hdrs.ACCESS_CONTROL_EXPOSE_HEADERS] = _MCP_HEADERS
            response.headers.add(hdrs.VARY, hdrs.ORIGIN)

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        gate, address, transport = self._gate, self._address(request), request.transport
        door = "browser" if hdrs.ORIGIN in request.headers else "connect"

        async def admit(hello: Message) -> Visit:
            secret = hello.get("key")
            key = None if secret is None else gate.check(str(secret), address)
            visit = await gate.admit(key, address, door)
            gate.let_stay(transport)
            return visit

        response = web.WebSocketResponse(
            heartbeat=HEARTBEAT_SECONDS, max_msg_size=gate.limits.frame_bytes, compress=False, timeout=1
        )
        await response.prepare(request)
        try:
            await relay(SocketChannel(response), admit, gate.limits)
        finally:
            # A closing handshake would queue behind whatever a stalled client has not read.
            if transport and transport.get_write_buffer_size():
                transport.abort()
        return response
