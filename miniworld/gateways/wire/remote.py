"""A session on a world in another process."""

import asyncio
import itertools
import random
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import fields
from typing import Any

from miniworld.commands.engine.parser import parse
from miniworld.errors import Refusal, UserError
from miniworld.gateways.wire import protocol
from miniworld.gateways.wire.protocol import Channel, LineDead
from miniworld.sessions.inbox import Inbox
from miniworld.sessions.protocol import Message, Reply

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 0.1, 15.0
# How long a call waits for a lost connection to come back, and a new one for its welcome.
_PATIENCE_SECONDS = 15.0
_PATIENT_TRIES = 5
_LOST = "The connection to the world was lost before it answered, so that may or may not have happened."


class TurnedAway(UserError):
    """The world said no, and would say so again."""


class _HungUp(UserError):
    """The world would not take us just now."""


class RemoteSession(Inbox):
    """Behaves as a local session does. After a lost connection it dials again and catches up.

    Besides the usual messages it yields `notice`s, whose `text` tells of the connection.
    """

    def __init__(self, dial: Callable[[], Awaitable[Channel]], hello: Message) -> None:
        super().__init__()
        self._dial = dial
        self._hello = {"type": "hello", "protocol": protocol.PROTOCOL, **hello}
        self._channel: Channel | None = None
        # Set while there is a channel, and for good once closed.
        self._settled = asyncio.Event()
        self._ids = itertools.count(1)
        # A result of None means that the world never began it.
        self._waiting: dict[int, asyncio.Future[Message | None]] = {}
        self._listener: asyncio.Task[None] | None = None
        # Counts reconnections that could not restore `@watch` or `select`. A line typed before one is unsafe.
        self._upsets = 0
        # Why the world ended the session, if it did.
        self.farewell = ""

    async def open(self, *, patient: bool = False) -> None:
        """With `patient`, a world that is closing at this very moment gets a few more tries."""
        for tries_left in reversed(range(_PATIENT_TRIES if patient else 1)):
            try:
                await self._greet()
                break
            except _HungUp:
                if not tries_left:
                    raise
                await asyncio.sleep(_FIRST_RETRY_SECONDS)
        self._listener = asyncio.create_task(self._stay_connected())

    async def send(self, line: str) -> Reply:
        """Runs `command args | reason`. Raises `UserError` if the world cannot be reached."""
        try:
            parse(line)
        except Refusal as too_long:
            return Reply(False, str(too_long))
        reply = await self._ask({"type": "line", "line": line})
        return Reply(**{field.name: reply[field.name] for field in fields(Reply) if field.name in reply})

    async def view(self, name: str, /, **args: Any) -> Message:
        return await self._ask({"type": "view", "name": name, "args": args})

    async def close(self) -> None:
        if self._listener:
            self._listener.cancel()
            await asyncio.wait([self._listener])
        await self._end()

    async def _ask(self, request: Message) -> Message:
        answer, upsets = None, self._upsets
        while answer is None:
            channel = await self._connection()
            if self._upsets != upsets and request["type"] == "line":
                raise UserError("That was not sent, since it might have moved the wrong character.")
            id = next(self._ids)
            self._waiting[id] = future = asyncio.get_running_loop().create_future()
            try:
                with suppress(LineDead):  # The listener finds that out too, and settles the future.
                    await protocol.write(channel, {**request, "id": id})
                answer = await future
            finally:
                del self._waiting[id]
        if "error" in answer:
            raise UserError(answer["error"])
        return dict(answer["result"])

    async def _connection(self) -> Channel:
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                while not self._channel and not self.closed:
                    await self._settled.wait()
        if self.closed:
            raise UserError(self.farewell or "This session is closed.")
        if not self._channel:
            raise UserError("The world cannot be reached just now, so that was not sent.")
        return self._channel

    async def _greet(self) -> None:
        channel = await self._dial()
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await protocol.write(channel, self._hello)
                (greeting,) = await protocol.read(channel, list)
            if greeting["type"] == "bye":
                raise (_HungUp if greeting["retry"] else TurnedAway)(greeting["text"])
            self._hello.update(greeting["resume"])
            for refusal in greeting.get("refusals", ()):
                self._upsets += 1
                self._notify(refusal)
            self._channel = channel
            self._settled.set()
        except TimeoutError:
            raise UserError("The world does not answer. Is the program that runs it suspended?") from None
        except (LineDead, ValueError, TypeError, KeyError):
            raise _HungUp("The world hung up without a word.") from None
        finally:
            if self._channel is not channel:
                await channel.close()

    async def _stay_connected(self) -> None:
        try:
            while self._channel:
                bye = await self._listen(self._channel)
                await self._hang_up(None if bye else {"error": _LOST})
                if bye and not bye["retry"]:
                    raise TurnedAway(bye["text"])
                self._notify(f"{bye['text'] if bye else 'The connection was lost.'} Reconnecting…")
                await asyncio.sleep(bye.get("pause", 0) if bye else 0)
                await self._redial()
                self._notify("Connected again.")
                self.push({"type": "changed"})
        except TurnedAway as reason:
            self.farewell = str(reason)
            self._notify(self.farewell)
        finally:
            await self._end()

    async def _listen(self, channel: Channel) -> Message | None:
        """Until the world's `bye`, which it returns, or until the line dies."""
        with suppress(LineDead, TypeError, KeyError):
            while True:
                for message in await protocol.read(channel, list):
                    if message["type"] == "bye":
                        return dict(message)
                    if message["type"] == "answer":
                        if "stance" in message:
                            self._hello["stance"] = message["stance"]
                        self._settle(message["id"], message)
                        continue
                    if message["type"] == "event":
                        self._hello["after"] = message["number"]
                    self.push(message)
        return None

    async def _redial(self) -> None:
        pause = _FIRST_RETRY_SECONDS
        while not self._channel:
            # Spread out, so that everybody does not return in the same instant.
            await asyncio.sleep(pause * random.uniform(0.5, 1))
            pause = min(pause * 2, _LAST_RETRY_SECONDS)
            try:
                await self._greet()
            except TurnedAway:
                raise
            except UserError:
                continue

    async def _hang_up(self, answer: Message | None) -> None:
        channel, self._channel = self._channel, None
        if not self.closed:
            self._settled.clear()
        for id in self._waiting:
            self._settle(id, answer)
        if channel:
            await channel.close()

    async def _end(self) -> None:
        self._seal()
        self._settled.set()
        await self._hang_up({"error": self.farewell or "This session is closed."})

    def _settle(self, id: int, answer: Message | None) -> None:
        if (future := self._waiting.get(id)) and not future.done():
            future.set_result(answer)

    def _notify(self, text: str) -> None:
        self.push({"type": "notice", "text": text})


@asynccontextmanager
async def connect(url: str, key: str | None = None) -> AsyncIterator[RemoteSession]:
    """A session on a served world, as the character of this key, or without one as a spectator."""
    from miniworld.gateways.wire.websocket import dial

    session = RemoteSession(lambda: dial(url), {"key": key})
    await session.open()
    try:
        yield session
    finally:
        await session.close()
