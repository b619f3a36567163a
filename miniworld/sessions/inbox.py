"""The messages that wait for a session's reader."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator

from miniworld.daemons.hub import Message

# Past this, the oldest unread messages are dropped and `overflowed` is set.
_INBOX_SIZE = 10_000


class Inbox:
    def __init__(self) -> None:
        self._inbox: deque[Message] = deque(maxlen=_INBOX_SIZE)
        # Lighter than an `asyncio.Event`, which tells in a crowd.
        self._readers: list[asyncio.Future[None]] = []
        self.overflowed = False
        self.closed = False

    async def events(self) -> AsyncIterator[Message]:
        """Each event perceived since the session opened, in order, until it closes."""
        async for message in self.messages():
            if message["type"] == "event":
                yield message

    async def messages(self) -> AsyncIterator[Message]:
        while self._inbox or not self.closed:
            if self._inbox:
                yield self._inbox.popleft()
            else:
                await self.wait()

    async def wait(self) -> None:
        """Returns once a message is waiting, or the session has closed."""
        while not self._inbox and not self.closed:
            self._readers.append(arrival := asyncio.get_running_loop().create_future())
            try:
                await arrival
            except asyncio.CancelledError:
                self._readers = [reader for reader in self._readers if reader is not arrival]
                raise

    def drain(self) -> list[Message]:
        """Takes the messages that are waiting."""
        waiting = list(self._inbox)
        self._inbox.clear()
        return waiting

    def push(self, message: Message) -> None:
        if self.closed:
            return
        self.overflowed |= len(self._inbox) == _INBOX_SIZE
        self._inbox.append(message)
        self._wake()

    def _seal(self) -> None:
        """Takes no more. What is waiting can still be read."""
        self.closed = True
        self._wake()

    def _wake(self) -> None:
        for reader in self._readers:
            if not reader.done():
                reader.set_result(None)
        self._readers.clear()
