"""A small inhabited world, served on loopback, and a client for each of its doors."""

import asyncio
import os
import re
import sys
from contextlib import AsyncExitStack, asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

import miniworld
from miniworld.config import Config
from miniworld.gateways.admission.keys import Keyring
from miniworld.gateways.admission.limits import Limits
from miniworld.gateways.server import Doors, serving
from miniworld.gateways.venue import Venue
from tests.support import ROOT, Stage

PATIENCE = 60
IAC, SB, SE, WILL, WONT, TTYPE, NAWS = b"\xff", b"\xfa", b"\xf0", b"\xfb", b"\xfc", b"\x18", b"\x1f"


def person(role, room="Hall"):
    return f"---\nlocation: {room}\nmind: player\nrole: {role}\n---\nSomebody.\n"


INN = {
    "world.md": "---\nformat: 1\nname: The Inn\nstart: Hall\nplayer: Wanda\n---\n",
    "rooms/Hall.md": "---\nexits: {north: Yard, up: Study}\n---\nA long hall.\n",
    "rooms/Yard.md": "---\nexits: {south: Hall}\n---\nCobbles.\n",
    "rooms/Study.md": "---\nexits: {down: Hall}\nprivate: true\nowner: Wanda\n---\nBooks.\n",
    "items/Lamp.md": "---\nlocation: Hall\n---\nBrass.\n",
    "characters/Wanda.md": person("wizard"),
    "characters/Bea.md": person("builder"),
    "characters/Pat.md": person("player"),
    "characters/Old Quin.md": person("player"),
    "characters/Ada.md": "---\nlocation: Hall\nmind: npc\n---\nYou keep the inn.\n",
}


class Inn(Stage):
    def __init__(self, venue, served, exits):
        super().__init__(venue.runtime)
        self.venue, self.served, self.url, self._exits = venue, served, served.url, exits
        self.keyring = Keyring(venue.vault)

    def key(self, name):
        return self.keyring.add(self[name].id, name)[0]

    async def connect(self, name=None):
        return await self._exits.enter_async_context(miniworld.connect(self.url, name and self.key(name)))

    async def telnet(self, name=None, **terminal):
        client = await Telnet.dial(self.served.telnet_port, **terminal)
        self._exits.callback(client.writer.transport.abort)
        if name:
            client.type(f"connect {name} {self.key(name)}")
            await client.expect("Exits:")
        return client


@asynccontextmanager
async def serve(path, *, scratch=False, limits=None, port=0, **doors):
    limits = Limits(**{"lines_per_second": 100_000, **(limits or {})})
    async with (
        Venue(path, Config.load(), scratch=scratch) as venue,
        serving(venue, Doors(port=port, telnet_port=0, limits=limits, **doors)) as served,
        AsyncExitStack() as exits,
    ):
        yield Inn(venue, served, exits)


class Telnet:
    """A bare client that answers only the options it is asked to."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer
        self.received = b""

    @classmethod
    async def dial(cls, port, terminal=None, width=None):
        client = cls(*await asyncio.open_connection("127.0.0.1", port))
        if terminal:
            client.writer.write(IAC + WILL + TTYPE + IAC + SB + TTYPE + b"\0" + terminal.encode() + IAC + SE)
        else:
            client.writer.write(IAC + WONT + TTYPE)
        if width:
            client.writer.write(IAC + WILL + NAWS)
            client.resize(width)
        return client

    def resize(self, width):
        self.writer.write(IAC + SB + NAWS + bytes([0, width, 0, 24]) + IAC + SE)

    def type(self, line):
        self.writer.write(line.encode() + b"\r\n")

    async def expect(self, text):
        """All that arrives up to the end of the line that holds this text."""
        pattern = re.compile(re.escape(text.encode()) + rb"[^\n]*\n")
        async with asyncio.timeout(PATIENCE):
            while not (found := pattern.search(self.received)):
                data = await self.reader.read(65536)
                assert data, f"hung up before {text!r}, after {self.received!r}"
                self.received += data
        seen, self.received = self.received[: found.end()], self.received[found.end() :]
        return re.sub(rb"(?s)\xff\xfa.*?\xff\xf0|\xff[\xfb-\xfe].", b"", seen).decode()

    async def hung_up(self):
        async with asyncio.timeout(PATIENCE):
            try:
                return (self.received + await self.reader.read()).decode(errors="replace")
            except ConnectionError:
                return ""


@asynccontextmanager
async def mcp_over_http(url, key, **options):
    headers = {"Authorization": f"Bearer {key}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
    ):
        yield client


def environment(**extra):
    return {**os.environ, "PYTHONPATH": str(ROOT), **extra}


def mcp_over_stdio(*args):
    command = ["-m", "miniworld", "mcp", *map(str, args)]
    return Client(StdioServerParameters(command=sys.executable, args=command, env=environment()))


async def call(client, tool="command", **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


@asynccontextmanager
async def running(*command, **options):
    pipes = {name: asyncio.subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
    process = await asyncio.create_subprocess_exec(
        *map(str, command), **{"env": environment(), **pipes, **options}
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


def program(*args, **options):
    return running(sys.executable, "-m", "miniworld", *args, **options)


async def printed(stream, text):
    """The next line that holds this text."""
    seen = []
    async with asyncio.timeout(PATIENCE):
        while line := (await stream.readline()).decode():
            if text in line:
                return line
            seen.append(line)
    raise AssertionError(f"{text!r} never came, after {seen}")


async def hears(session, text):
    """Every message up to the one that holds this text."""
    seen = []
    async with asyncio.timeout(PATIENCE):
        async for message in session.messages():
            seen.append(message)
            if text in message.get("text", ""):
                return seen
    raise AssertionError(f"{text!r} never came, after {seen}")


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.01)
