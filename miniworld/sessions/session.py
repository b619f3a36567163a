"""A session on a world in this process."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from typing import Any

from miniworld.commands.engine import LINE
from miniworld.daemons.event_weaver import EventWeaver
from miniworld.daemons.hub import Message
from miniworld.daemons.world_keeper import Reply, WorldKeeper
from miniworld.errors import UserError
from miniworld.world.clock import timestamp
from miniworld.world.components.location import Location
from miniworld.world.events import Event
from miniworld.world.objects import WorldObject
from miniworld.world.rights import is_wizard

# Past this, the oldest unread messages are dropped and `overflowed` is set.
_INBOX_SIZE = 10_000
# World seconds that each line takes while the clock is not running by itself.
DEFAULT_STEP = 10.0


class Session:
    """Sends lines as one character, and receives what that character perceives.

    With no character it is a spectator, who sees what any onlooker would, outside private rooms.
    """

    def __init__(
        self, keeper: WorldKeeper, weaver: EventWeaver, character: int | None, *, wizard: bool = False
    ) -> None:
        self._hub = keeper.hub
        self._keeper = keeper
        self._weaver = weaver
        self._character = character
        self._bodiless_wizard = wizard and character is None
        self._inbox: deque[Message] = deque(maxlen=_INBOX_SIZE)
        self._arrived = asyncio.Event()
        self._sending = False
        self.overflowed = False
        self.closed = False
        weaver.attach(self, [] if character is None else [character], everywhere=character is None)

    @property
    def character(self) -> WorldObject | None:
        return self._hub.world.get(self._character)

    @property
    def is_wizard(self) -> bool:
        character = self.character
        return is_wizard(character) if character else self._bodiless_wizard

    async def send(self, line: str) -> Reply:
        """Runs `command args | reason`. A refusal is a reply whose `ok` is false."""
        if self.closed:
            raise UserError("This session is closed.")
        if self._character is None:
            return Reply(False, "You are only watching.")
        if not self._hub.live:
            self._keeper.clock.advance(self._hub.world.setting("step", DEFAULT_STEP))
        self._sending = True
        try:
            outcome = self._keeper.apply(LINE, actor=self._character, line=line)
        finally:
            self._sending = False
        return await self._keeper.finish(outcome, self)

    async def view(self, name: str, /, **args: Any) -> Message:
        if name not in self._hub.views:
            raise UserError(f"There is no view called {name!r}.")
        self._weaver.note_view(self)
        return await self._hub.views[name](self, args)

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
            self._arrived.clear()
            await self._arrived.wait()

    def drain(self) -> list[Message]:
        """Takes the messages that are waiting."""
        waiting = list(self._inbox)
        self._inbox.clear()
        return waiting

    def catch_up(self, after: int) -> None:
        """Refills the inbox with the events still kept whose number is above `after`."""
        self._inbox.clear()
        for event in self._weaver.history:
            if event.number > after:
                self.perceive(event)

    async def close(self) -> None:
        self.closed = True
        self._weaver.detach(self)
        self._arrived.set()

    def push(self, message: Message) -> None:
        if self.closed:
            return
        self.overflowed |= len(self._inbox) == _INBOX_SIZE
        self._inbox.append(message)
        self._arrived.set()

    def perceive(self, event: Event) -> None:
        world = self._hub.world
        actor, room = world.get(event.actor), world.get(event.room)
        if self._character is not None:
            text = event.text_for(self._character)
        else:
            text = event.others_text if self.is_wizard or (room and not Location(room).private) else ""
        if text:
            self.push(
                {
                    "type": "event",
                    "number": event.number,
                    "at": timestamp(event.at),
                    "kind": event.kind,
                    "text": text,
                    "actor": actor.name if actor else None,
                    "actor_id": event.actor,
                    "room": room.name if room else None,
                    "room_id": event.room,
                    "to_me": self._character is not None and event.target == self._character,
                    "own": self._sending,
                }
            )
