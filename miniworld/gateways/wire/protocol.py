"""The wire protocol, which is internal: a session's calls and messages as JSON.

A client sends one object to a frame: `hello`, then any number of `line` and `view`, each with an `id`.
The world sends a list to a frame: `welcome`, the session's own messages, an `answer` to each id, and
lastly `bye`. Whatever has no answer by `bye` was never begun, so it is safe to send again.
"""

import asyncio
import json
from contextlib import suppress
from typing import Any, Protocol

import orjson

PROTOCOL = 1
# An export of a large world is one frame.
LARGEST_FRAME = 1 << 30

_encode = json.JSONEncoder(separators=(",", ":")).encode


class LineDead(Exception):
    """The other end has gone, or has said something that is not the protocol."""


class Channel(Protocol):
    """Carries frames of text. Both calls raise `LineDead`."""

    async def send(self, frame: str) -> None: ...
    async def receive(self) -> str | bytes: ...
    async def close(self) -> None: ...


async def write(channel: Channel, value: object) -> None:
    try:
        frame = orjson.dumps(value).decode()
    except TypeError:  # Such as a lone surrogate, or a named tuple.
        frame = _encode(value)
    await channel.send(frame)


async def read(channel: Channel, expected: type) -> Any:
    try:
        value = json.loads(await channel.receive())
    except (ValueError, RecursionError):
        raise LineDead from None
    if not isinstance(value, expected):
        raise LineDead
    return value


class StreamChannel:
    """One frame to a line."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def send(self, frame: str) -> None:
        if self._writer.is_closing():
            raise LineDead
        try:
            self._writer.write(frame.encode() + b"\n")
            await self._writer.drain()
        except OSError:
            raise LineDead from None

    async def receive(self) -> bytes:
        try:
            return await self._reader.readuntil()
        except (OSError, EOFError, asyncio.LimitOverrunError):
            raise LineDead from None

    async def close(self) -> None:
        # Not a polite close, which would wait for ever on a peer that has stopped reading.
        self._writer.transport.abort()
        with suppress(OSError):
            await self._writer.wait_closed()
