"""The wire protocol over a WebSocket, for both ends."""

import ipaddress
from urllib.parse import urlsplit, urlunsplit

import aiohttp
from aiohttp import web

from miniworld.errors import UserError
from miniworld.gateways.admission.limits import DEFAULT_PORT
from miniworld.gateways.wire.protocol import LARGEST_FRAME, LineDead

SOCKET_PATH = "/socket"
# Finds a peer that vanished without a word, and keeps routers and proxies from closing a quiet line.
HEARTBEAT_SECONDS = 30.0
_SCHEMES = {"http": "ws", "ws": "ws", "https": "wss", "wss": "wss"}


class SocketChannel:
    def __init__(
        self,
        socket: web.WebSocketResponse | aiohttp.ClientWebSocketResponse,
        client: aiohttp.ClientSession | None = None,
    ) -> None:
        self._socket = socket
        self._client = client

    async def send(self, frame: str) -> None:
        try:
            await self._socket.send_str(frame)
        except OSError:
            raise LineDead from None

    async def receive(self) -> str:
        message = await self._socket.receive()
        if message.type is not aiohttp.WSMsgType.TEXT:
            raise LineDead
        return str(message.data)

    async def close(self) -> None:
        try:
            await self._socket.close()
        finally:
            if self._client:
                await self._client.close()


def socket_url(url: str) -> str:
    """Where the socket is, given the address of the world's page, or just `host[:port]`."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        valid = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        valid = False
    if not valid:
        raise UserError(f"{url!r} is not the address of a world, such as http://127.0.0.1:{DEFAULT_PORT}.")
    place = parts.netloc if "://" in url or parts.port else f"{parts.netloc}:{DEFAULT_PORT}"
    path = parts.path.rstrip("/").removesuffix(SOCKET_PATH) + SOCKET_PATH
    return urlunsplit((_SCHEMES[parts.scheme], place, path, "", ""))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def dial(url: str) -> SocketChannel:
    address = socket_url(url)
    client = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=15))
    channel = None
    try:
        socket = await client.ws_connect(
            address,
            heartbeat=HEARTBEAT_SECONDS,
            max_msg_size=LARGEST_FRAME,
            timeout=aiohttp.ClientWSTimeout(ws_close=1),
        )
        channel = SocketChannel(socket, client)
    except aiohttp.WSServerHandshakeError as error:
        cause = "it is full or down" if error.status in (502, 503) else "no world is served there"
        raise UserError(f"Cannot join {url}: {cause} (HTTP {error.status}).") from None
    except aiohttp.ClientSSLError as error:
        raise UserError(f"Cannot make a secure connection to {url}: {error}") from None
    except (aiohttp.ClientError, OSError):
        raise UserError(f"No world answers at {url}. Is `miniworld serve` running there?") from None
    finally:
        if channel is None:
            await client.close()
    return channel
