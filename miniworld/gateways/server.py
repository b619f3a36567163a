"""Opens every door of a world, and closes them in good order."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field

from miniworld.errors import UserError
from miniworld.gateways.admission.limits import DEFAULT_PORT, DEFAULT_TELNET_PORT, Limits
from miniworld.gateways.gate import Gate
from miniworld.gateways.mcp.http import McpDoor
from miniworld.gateways.telnet.door import open_telnet
from miniworld.gateways.venue import Venue
from miniworld.gateways.web import WebDoor

# Files that the world itself may need beside its connections.
_SPARE_FILES = 512


@dataclass(frozen=True)
class Doors:
    bind: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    telnet_port: int | None = DEFAULT_TELNET_PORT
    origins: Sequence[str] = ()
    spectators: bool = False
    mcp_stateless: bool = False
    mcp_json: bool = False
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class Served:
    host: str
    port: int
    telnet_port: int | None

    @property
    def url(self) -> str:
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"


@asynccontextmanager
async def serving(venue: Venue, doors: Doors) -> AsyncIterator[Served]:
    _allow_open_files(doors.limits.connections + _SPARE_FILES)
    gate = Gate(venue, doors.limits, spectators=doors.spectators)
    mcp = McpDoor(gate, stateless=doors.mcp_stateless, json_response=doors.mcp_json)
    web = WebDoor(gate, doors.origins, mcp.serve)
    async with AsyncExitStack() as exits:
        await exits.enter_async_context(mcp.running())
        with _explained(doors.bind, doors.port, "--port"):
            http = await exits.enter_async_context(web.listening(doors.bind, doors.port))
        exits.push_async_callback(gate.close)
        exits.callback(http.close)
        host, port = http.sockets[0].getsockname()[:2]
        telnet_port = None
        if doors.telnet_port is not None:
            with _explained(doors.bind, doors.telnet_port, "--telnet-port"):
                telnet = await open_telnet(gate, doors.bind, doors.telnet_port)
            exits.callback(telnet.close)
            telnet_port = telnet.sockets[0].getsockname()[1]
        exits.callback(asyncio.create_task(gate.patrol()).cancel)
        yield Served(host, port, telnet_port)


@contextmanager
def _explained(host: str, port: int, flag: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
        raise UserError(f"Cannot listen on {host}, port {port}: {cause}. See {flag} and --bind.") from None


def _allow_open_files(wanted: int) -> None:
    """macOS starts a process with a limit of 256, and Linux with 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
