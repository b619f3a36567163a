"""The door for MUD clients."""

import asyncio
import codecs
import logging
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, cast

from miniworld.commands.engine.parser import MAX_LINE
from miniworld.errors import UserError
from miniworld.gateways.admission.visit import Visit
from miniworld.gateways.gate import Gate, LockedOut, address_of
from miniworld.gateways.telnet.charsets import Negotiator
from miniworld.gateways.telnet.screen import BOLD, DIM, RED, Screen, shows_colour
from miniworld.sessions.protocol import Message
from miniworld.sessions.views.characters import recap_view

_LINE_END = re.compile(r"[\r\n]")
_WEB_REQUEST = re.compile(r"[A-Z]+ \S+ HTTP/\d")
_COLOUR = re.compile(r"@colou?r\s+(on|off)", re.IGNORECASE)
_CONNECT = ("connect", "conn", "co")
_MOST_LINES_BEFORE_LOGIN = 50


async def open_telnet(gate: Gate, host: str, port: int) -> asyncio.Server:
    # It reports every oddity of every client, which would end up on the host's terminal.
    logging.getLogger("telnetlib3").setLevel(logging.CRITICAL)

    def door() -> asyncio.Protocol:
        protocol: Any = Negotiator(
            shell=lambda reader, writer: _Caller(gate, protocol, reader, writer).attend(),
            # Bytes in and out: a client's settings do not decide their meaning, only what it negotiates.
            encoding=False,
            line_mode=True,
            connect_maxwait=0.3,
            compression=False,
            timeout=0,
            cols=0,
        )
        # A script that pipes its lines in closes its end early, and still wants the answers.
        protocol.eof_received = lambda: protocol.reader.feed_eof() or True
        return cast(asyncio.Protocol, protocol)

    return await gate.listen(door, host, port, b"The world is full. Try again later.\r\n")


class _Caller:
    def __init__(self, gate: Gate, negotiator: Negotiator, reader: Any, writer: Any) -> None:
        self._negotiator = negotiator
        self._gate = gate
        self._reader = reader
        self._writer = writer
        self._transport: asyncio.Transport = writer.transport
        self._address = address_of(self._transport)
        self._colour: bool | None = None
        self._lines = self._read_lines()

    @property
    def _screen(self) -> Screen:
        known = self._writer.get_extra_info
        colour = shows_colour(known("TERM") or known("term") or "") if self._colour is None else self._colour
        return Screen(known("cols") or 0, colour)

    async def attend(self) -> None:
        try:
            with suppress(OSError):
                if visit := await self._log_in():
                    try:
                        await self._play(visit)
                    finally:
                        await visit.leave()
        finally:
            self._writer.close()

    def _write(self, text: str) -> None:
        if text and not self._transport.is_closing():
            self._writer.write(self._negotiator.encode(text))

    def _say(self, text: str, style: str = "") -> None:
        if not self._transport.is_closing():
            self._write(self._screen.text(text, style))

    async def _flush(self) -> None:
        if not self._transport.get_write_buffer_size():
            return
        try:
            async with asyncio.timeout(self._gate.limits.stall_seconds):
                await self._writer.drain()
        except TimeoutError:
            self._transport.abort()
            raise

    async def _read_lines(self) -> AsyncIterator[str | None]:
        """None stands for a line that was too long, of which nothing is kept."""
        codec, rest, too_long = "", "", False
        while data := await self._reader.read(4096):
            if codec != self._negotiator.codec:
                codec = self._negotiator.codec
                decoder = codecs.getincrementaldecoder(codec)("replace")
            *lines, rest = _LINE_END.split(rest + decoder.decode(data).replace("\0", ""))
            for line in lines:
                if too_long or len(line) > MAX_LINE:
                    too_long = False
                    yield None
                elif line := _as_edited(line).strip():
                    yield line
            if len(rest) > MAX_LINE:
                rest, too_long = "", True
            await asyncio.sleep(0)  # A read of what is already buffered gives nobody else a turn.

    async def _log_in(self) -> Visit | None:
        gate = self._gate
        watching = ", or `watch` to look on" if gate.spectators else ""
        invitation = f"Type `connect <name> <key>` to enter{watching}."
        self._say(gate.venue.runtime.world.root.name or "Miniworld", BOLD)
        self._say(invitation)
        for _ in range(_MOST_LINES_BEFORE_LOGIN):
            line = await anext(self._lines, "quit") or ""
            verb, *words = line.split() or [""]
            try:
                if _WEB_REQUEST.match(line):
                    self._say("This port speaks telnet. The page is on another.")
                    break
                if verb.lower() in ("quit", "@quit"):
                    break
                if verb.lower() == "watch":
                    return await gate.admit(None, self._address, "telnet")
                if verb.lower() in _CONNECT and len(words) > 1:
                    key = gate.check(words[-1], self._address, " ".join(words[:-1]).strip('"'))
                    return await gate.admit(key, self._address, "telnet")
                self._say(invitation)
            except UserError as refusal:
                self._say(str(refusal), RED)
                if isinstance(refusal, LockedOut):
                    break
        return None

    async def _play(self, visit: Visit) -> None:
        self._gate.let_stay(self._transport)
        typing, hearing = asyncio.create_task(self._type(visit)), asyncio.create_task(self._hear(visit))
        try:
            await asyncio.wait((typing, hearing, visit.dismissed), return_when=asyncio.FIRST_COMPLETED)
            if visit.dismissed.done():
                self._show(visit, visit.drain())
                self._say(visit.dismissed.result().text, RED)
        finally:
            typing.cancel()
            hearing.cancel()
            await asyncio.wait((typing, hearing))

    async def _type(self, visit: Visit) -> None:
        with suppress(OSError, UserError):
            await self._welcome(visit)
            warned = False
            async for line in self._lines:
                held_up = bool(visit.line_throttle and visit.line_throttle.backlog)
                if held_up and not warned:
                    self._say("That is a lot at once, so your lines will wait their turn.", DIM)
                warned = held_up
                await visit.pace_line(line or "")
                if line is None:
                    self._say(f"That line is too long; the limit is {MAX_LINE:,} characters.", RED)
                elif not await self._obey(visit, line):
                    break
                await self._flush()

    async def _welcome(self, visit: Visit) -> None:
        if visit.character is None:
            self._say("You are watching. Type `quit` to leave.", DIM)
            return
        self._say(f"You are {visit.character.name}. Type `help` for the commands.", DIM)
        if recap := (await recap_view.fetch(visit))["text"]:
            self._say(recap, DIM)
        await self._obey(visit, "look")

    async def _obey(self, visit: Visit, line: str) -> bool:
        """Whether to stay."""
        if chosen := _COLOUR.fullmatch(line):
            self._colour = chosen[1].lower() == "on"
            self._say(f"Colour is {chosen[1].lower()}.")
            return True
        if visit.character is None and line.lower() == "quit":
            return False
        reply = await visit.send(line)
        self._show(visit, visit.drain())
        if not self._transport.is_closing():
            self._write(self._screen.reply(reply))
        return not reply.data.get("quit")

    async def _hear(self, visit: Visit) -> None:
        with suppress(OSError):
            while not visit.closed and not visit.overflowed:
                await visit.wait()
                self._show(visit, visit.drain())
                await self._flush()

    def _show(self, visit: Visit, messages: list[Message]) -> None:
        events = [message for message in messages if message["type"] == "event" and not message["own"]]
        if events and not self._transport.is_closing():
            screen = self._screen
            here = visit.character.room if visit.character else None
            afar = [here is None or event["room_id"] != here.id for event in events]
            self._write("".join(screen.event(*pair) for pair in zip(events, afar, strict=True)))


def _as_edited(line: str) -> str:
    """Applies the backspaces that a client without line editing sends as they are typed."""
    if "\x08" not in line and "\x7f" not in line:
        return line
    kept: list[str] = []
    for character in line:
        if character in "\x08\x7f":
            del kept[-1:]
        else:
            kept.append(character)
    return "".join(kept)
