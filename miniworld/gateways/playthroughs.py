"""The playthroughs of a served game: one for each guest or party, open only while they are wanted."""

from __future__ import annotations

import asyncio
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from miniworld.errors import UserError
from miniworld.gateways.admission.keys import Key
from miniworld.gateways.admission.limits import Limits
from miniworld.gateways.admission.visit import Visit
from miniworld.gateways.attach import attachable
from miniworld.gateways.wire.relay import TryLater
from miniworld.runtime import Runtime
from miniworld.storage.disk.lock import VaultInUse
from miniworld.storage.playthroughs.places import MAIN, folder_to_play

_PARTING_SECONDS = 5.0
_NOT_OPENED = "Your game cannot be opened just now. Tell its host."


@dataclass(eq=False)
class _Open:
    runtime: Runtime
    exits: AsyncExitStack = field(default_factory=AsyncExitStack)
    attended_at: float = field(default_factory=time.monotonic)
    # Whether it stands still for want of players, and not by a wizard's `@pause`.
    is_waiting: bool = False

    @property
    def visits(self) -> list[Visit]:
        present = self.runtime.doorkeeper.present
        return [each for each in present if isinstance(each, Visit) and (each.character or each.is_wizard)]

    @property
    def active_at(self) -> float:
        return max((visit.presence.active_at for visit in self.visits), default=self.attended_at)

    def keep_time(self, is_attended: bool) -> None:
        """Stop the clock while nobody plays, so that no game is lost in its player's absence."""
        residents = self.runtime.residents
        if is_attended:
            self.attended_at = time.monotonic()
            if self.is_waiting:
                self.is_waiting = False
                residents.resume()
        elif not residents.paused:
            self.is_waiting = True
            residents.pause()


class Playthroughs:
    """The host's own stays open, and lends the others its models, its embedder and its index's process."""

    def __init__(self, host: Runtime) -> None:
        self._host = _Open(host)
        self._open: dict[str, _Open] = {}
        self._turn = asyncio.Lock()
        self._closed = False

    async def seat(self, key: Key, limits: Limits) -> tuple[Runtime, int]:
        """Give a guest's world and character. Visit it before awaiting anything, or it may be closed."""
        # A caller who hangs up must not leave a world half open or half closed.
        task = asyncio.ensure_future(self._seat(key, limits))
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        opened, character = await asyncio.shield(task)
        if opened is not self._host and opened not in self._open.values():
            raise TryLater("The game is busy. Try again.")
        opened.keep_time(True)
        return opened.runtime, character

    async def _seat(self, key: Key, limits: Limits) -> tuple[_Open, int]:
        async with self._turn:
            if self._closed:
                raise TryLater("The world is closing.")
            name = key.playthrough
            if name != MAIN and name not in self._open and len(self._open) >= limits.playthroughs:
                await self._make_room(limits)
            try:
                opened = self._host if name == MAIN else self._open.get(name) or await self._begin(name)
                character = await opened.runtime.playthrough.admit(key.character, key.role)
            except UserError as error:
                # The cause names paths on this machine.
                self._host.runtime.hub.log.warning("%s could not be let in: %s", key.character, error)
                raise (TryLater if isinstance(error, VaultInUse) else UserError)(_NOT_OPENED) from error
            opened.attended_at = time.monotonic()
            return opened, character.id

    async def _begin(self, name: str) -> _Open:
        host = self._host.runtime
        folder = await asyncio.to_thread(folder_to_play, host.playthrough.source.folder.root, name)
        async with AsyncExitStack() as exits:
            runtime = Runtime(folder, host.hub.config, live=host.hub.live, host=host)
            await exits.enter_async_context(runtime)
            await exits.enter_async_context(attachable(runtime, may_restart=True))
            opened = self._open[name] = _Open(runtime, exits.pop_all())
        return opened

    async def _make_room(self, limits: Limits) -> None:
        name, opened = min(self._open.items(), key=lambda pair: (bool(pair[1].visits), pair[1].active_at))
        if opened.visits and time.monotonic() - opened.active_at < limits.silent_seconds:
            raise TryLater("The host has as many games going as it can. Try again later.")
        await self._close(name, "Your game was put by to make room. Come in again to go on with it.")

    async def tidy(self, limits: Limits) -> None:
        """Stop the clocks of those that nobody is playing, and close any that have long been so."""
        for opened in (self._host, *self._open.values()):
            opened.keep_time(bool(opened.visits))
        if self._turn.locked():
            return
        async with self._turn:
            for name, opened in list(self._open.items()):
                if not opened.visits and time.monotonic() - opened.attended_at > limits.idle_seconds:
                    await self._close(name)

    async def close(self) -> None:
        self._closed = True
        async with self._turn:
            await asyncio.gather(*map(self._close, list(self._open)))

    async def _close(self, name: str, farewell: str = "The world is closing.") -> None:
        opened = self._open.pop(name)
        if guests := [visit for visit in opened.visits if visit.guest]:
            for visit in guests:
                visit.dismiss(farewell)
            await asyncio.wait([visit.left for visit in guests], timeout=_PARTING_SECONDS)
            for visit in guests:
                await visit.close()
        try:
            await opened.exits.aclose()
        except UserError as error:
            self._host.runtime.hub.log.error("The playthrough %s did not close cleanly: %s", name, error)
