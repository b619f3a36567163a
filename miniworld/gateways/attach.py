"""Joining a vault whether or not it is open elsewhere, and letting its owner join one that is open here."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from miniworld.commands.engine.inputs import Outcome
from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.gateways.admission.keys import Keyring
from miniworld.gateways.admission.limits import Limits
from miniworld.gateways.admission.visit import Visit
from miniworld.gateways.wire.local_socket import door_of
from miniworld.gateways.wire.protocol import Channel, LineDead
from miniworld.gateways.wire.relay import TryLater, relay
from miniworld.gateways.wire.remote import RemoteSession
from miniworld.runtime import Runtime
from miniworld.sessions.protocol import Message
from miniworld.storage.disk.lock import VaultInUse
from miniworld.storage.playthroughs.places import MAIN, source_of
from miniworld.world.components.actor import Actor

# Whoever holds the lock may be loading or saving a large world, with no socket just then.
_WAIT_SECONDS, _POLL_SECONDS = 15.0, 0.1
# The owner's terminal may be suspended for hours. Their inbox is bounded, so that costs nobody anything.
_OWNER_LIMITS = Limits(stall_seconds=24 * 3600.0)
_PARTING_SECONDS = 5.0
_RESTART_SECONDS = 10.0


def _seat(runtime: Runtime, hello: Message) -> Visit:
    bodiless = bool(hello.get("bodiless"))
    character = None if bodiless else runtime.character(hello.get("character")).id
    guest = bool(hello.get("guest"))
    return Visit(runtime, character, door="MCP" if guest else "host", wizard=bodiless, guest=guest)


def _keep_keys_named(runtime: Runtime, outcome: Outcome) -> None:
    vault = runtime.hub.path
    if vault.name == MAIN:
        vault = source_of(vault) or vault  # A game's keys to characters open its main playthrough.
    for change in outcome.tx.changes:
        renamed = change.key == "name" and change.before and change.after and runtime.world.get(change.id)
        if renamed and renamed.has(Actor):
            try:
                Keyring(vault).follow_rename(change.id, change.before, change.after)
            except UserError as error:
                runtime.hub.report("keys", str(error), "warning")


@asynccontextmanager
async def attachable(runtime: Runtime, *, may_restart: bool = False) -> AsyncIterator[None]:
    """While this lasts, the vault's owner can `join` the open world from other processes.

    With `may_restart`, those who joined leave this program time to come back before they take the vault over.
    """
    connections: set[asyncio.Task[None]] = set()
    visits: set[Visit] = set()
    closing = False

    async def attend(channel: Channel) -> None:
        async def admit(hello: Message) -> Visit:
            if closing:
                raise TryLater("The world is closing.")
            visits.difference_update([visit for visit in visits if visit.closed])
            visits.add(visit := _seat(runtime, hello))
            return visit

        try:
            await relay(channel, admit, _OWNER_LIMITS)
        finally:
            await channel.close()

    def accept(channel: Channel) -> None:
        connections.add(task := asyncio.create_task(attend(channel)))
        task.add_done_callback(connections.discard)

    runtime.hub.listeners.append(partial(_keep_keys_named, runtime))
    try:
        async with AsyncExitStack() as exits:
            try:
                await exits.enter_async_context(door_of(runtime.hub.path).listening(accept))
            except OSError as error:
                runtime.hub.report("attach", f"Other programs cannot join this world: {error}", "warning")
            yield
    finally:
        closing = True
        for visit in visits:
            pause = _RESTART_SECONDS * may_restart
            visit.dismiss("The program that had this world open has closed it.", retry=True, pause=pause)
        if connections:
            _, late = await asyncio.wait(connections, timeout=_PARTING_SECONDS)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)


class _Approach:
    """The way into one vault: open it, or else dial whoever has."""

    def __init__(self, path: Path, config: Config, live: bool, exits: AsyncExitStack) -> None:
        self._path = path
        self._open = partial(Runtime, path, config, live=live)
        self._exits = exits
        self._runtime: Runtime | None = None

    async def find(self) -> Runtime | Channel:
        deadline = time.monotonic() + _WAIT_SECONDS
        while self._runtime is None:
            try:
                self._runtime = await self._exits.enter_async_context(self._open())
            except VaultInUse:
                with suppress(FileNotFoundError, ConnectionError, LineDead):
                    return await self._dial_holder()
                if time.monotonic() > deadline:
                    raise UserError(
                        f"{self._path} is open in a program that does not answer: perhaps another user's, "
                        "or one on another machine. Close that, or play on a copy with --scratch."
                    ) from None
                await asyncio.sleep(_POLL_SECONDS)
            else:
                await self._exits.enter_async_context(attachable(self._runtime))
        return self._runtime

    async def dial(self) -> Channel:
        """If the holder has gone, this process takes the vault over and dials itself."""
        try:
            found = await self.find()
            return await self._dial_holder() if isinstance(found, Runtime) else found
        except (OSError, LineDead) as error:
            raise UserError(f"Cannot join {self._path}: {error}") from None

    async def _dial_holder(self) -> Channel:
        return await door_of(self._path).dial()


@asynccontextmanager
async def join(
    path: Path,
    config: Config,
    *,
    character: str | None = None,
    bodiless: bool = False,
    live: bool,
    guest: bool = False,
) -> AsyncIterator[Visit | RemoteSession]:
    """A session as a character (by default the world's player), or as a wizard with no body.

    `config` and `live` count only while this process is the one that has the vault open.
    """
    hello = {"character": character, "bodiless": bodiless, "guest": guest}
    async with AsyncExitStack() as exits:
        approach = _Approach(path, config, live, exits)
        found = await approach.find()
        session: Visit | RemoteSession
        if isinstance(found, Runtime):
            session = _seat(found, hello)
        else:
            await found.close()
            session = RemoteSession(approach.dial, hello)
            await session.open(patient=True)
        try:
            yield session
        finally:
            await session.close()
