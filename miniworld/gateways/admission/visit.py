"""A session that came in by one of the doors."""

import asyncio
import time
from contextlib import suppress
from typing import Any, NamedTuple

from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.rights import Right
from miniworld.daemons.doorkeeper import Presence
from miniworld.daemons.playthrough.daemon import REWOUND, SAVED
from miniworld.errors import Refusal, UserError
from miniworld.gateways.admission.limits import Throttle
from miniworld.runtime import Runtime
from miniworld.sessions.protocol import Message, Reply
from miniworld.sessions.session import Session
from miniworld.sessions.views.files import save_source_view
from miniworld.world.components.thinker import Thinker
from miniworld.world.world import ROOT_ID

# A line costs one more for each so many characters, since everybody in the room must be sent them.
_CHARACTERS_PER_LINE = 1000
_VIEW_COST = 0.1
# Saving a game or going back in it writes files, while the other guests wait.
_LINES_PER_SAVE = 10


class Farewell(NamedTuple):
    text: str
    # Whether it is worth coming back.
    retry: bool = False
    # Seconds to let pass before that.
    pause: float = 0.0


class Visit(Session):
    """A `guest` has their character's rights in the world, and none over the machine that it runs on."""

    def __init__(
        self,
        runtime: Runtime,
        character: int | None,
        *,
        door: str,
        wizard: bool = False,
        guest: bool = True,
        throttles: tuple[Throttle, Throttle] | None = None,
    ) -> None:
        super().__init__(runtime.services, character, wizard=wizard)
        self.runtime = runtime
        self.character_id = character
        self.guest = guest
        # Views have their own, so that a screen's refreshing never holds up typing.
        self.line_throttle = throttles[0] if throttles else None
        self.view_throttle = throttles[1] if throttles else None
        self.dismissed: asyncio.Future[Farewell] = asyncio.get_running_loop().create_future()
        # Done once its door has said goodbye.
        self.left: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.doorkeeper = runtime.doorkeeper
        self.presence = self.doorkeeper.present[self] = Presence(door, character)
        # An agent's own mind rests while a guest plays them.
        self._body = runtime.world.get(character) if guest else None
        if self._body and Thinker(self._body).uses_model:
            self.runtime.residents.suspend(self._body)
        else:
            self._body = None

    async def pace_line(self, line: str) -> None:
        if self.line_throttle:
            await self.line_throttle.spend(1 + len(line) // _CHARACTERS_PER_LINE)

    async def pace_view(self, size: int = 0) -> None:
        if self.view_throttle:
            await self.view_throttle.spend(_VIEW_COST * (1 + size // _CHARACTERS_PER_LINE))

    async def send(self, line: str) -> Reply:
        self.presence.active_at = time.monotonic()
        if self.guest:
            with suppress(Refusal):  # The engine refuses it too, in the usual way.
                command = self.runtime.hub.registry.find(parse(line).verb)
                if command and Right.HOST in command.rights:
                    refusal = f"Only the host may use {command.name}, on the machine where the world runs."
                    if command.name == "restore" and self.runtime.playthrough.is_game:
                        refusal += " " + self.runtime.world.text("text:game.restore.note")
                    return self.runtime.keeper.reply(self.character_id, False, refusal)
        reply = await super().send(line)
        if self.line_throttle and reply.data.keys() & {REWOUND, SAVED}:
            await self.line_throttle.spend(_LINES_PER_SAVE)
        return reply

    async def view(self, name: str, /, **args: Any) -> Message:
        # world.md says which of the vault's notes are part of the world, so it guards all the others.
        if self.guest and name == save_source_view.name and args.get("id") == ROOT_ID:
            raise UserError("Only the host may edit world.md. `@set world` changes the world's settings.")
        return await super().view(name, **args)

    def dismiss(self, text: str, *, retry: bool = False, pause: float = 0.0) -> None:
        """Asks its door to say goodbye and hang up."""
        if not self.dismissed.done():
            self.dismissed.set_result(Farewell(text, retry, pause))

    async def leave(self) -> None:
        await self.close()
        if not self.left.done():
            self.left.set_result(None)

    async def close(self) -> None:
        present = self.doorkeeper.present
        if present.pop(self, None) and self._body:
            others = [other for other in present if isinstance(other, Visit) and other._body is self._body]
            if not others:
                self.runtime.residents.release(self._body)
        await super().close()
