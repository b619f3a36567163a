"""The one check behind every door of a served world: who comes in, how many, and for how long."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from miniworld.commands.engine.matching import best_matches
from miniworld.errors import UserError
from miniworld.gateways.admission.keys import Key, Keyring, digest
from miniworld.gateways.admission.limits import Limits, Lockout, Throttle
from miniworld.gateways.admission.visit import Visit
from miniworld.gateways.venue import NOT_SCRATCH, Venue
from miniworld.gateways.wire.relay import TryLater
from miniworld.gateways.wire.websocket import is_loopback
from miniworld.typography import name_key
from miniworld.world.components.actor import Actor

_PATROL_SECONDS = 0.25
_PARTING_SECONDS = 5.0
_BAD_KEY = "That key does not open this world."
_NO_KEYS = "The world cannot check keys just now. Tell its host."


class LockedOut(TryLater):
    pass


@dataclass(slots=True)
class _Connection:
    address: str
    # When it will be cut, unless it has logged in by then.
    deadline: float


def address_of(transport: asyncio.BaseTransport | None) -> str:
    peer = transport.get_extra_info("peername") if transport else None
    return str(peer[0]) if peer else ""


class _Turnstile(asyncio.Protocol):
    """Counts a connection before a byte of it is read, then hands it to its door's protocol."""

    def __init__(self, gate: Gate, door: Callable[[], asyncio.Protocol], when_full: bytes) -> None:
        self._gate = gate
        self._door = door
        self._when_full = when_full

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport = cast(asyncio.Transport, transport)  # uvloop's are alike, but no subclass.
        if self._gate.count_in(transport):
            transport.set_protocol(protocol := self._door())
            protocol.connection_made(transport)
        else:
            transport.write(self._when_full)
            # A moment later, or the request that is on its way would reset it before it is read.
            asyncio.get_running_loop().call_later(0.1, transport.abort)


class Gate:
    def __init__(self, venue: Venue, limits: Limits, *, spectators: bool = False) -> None:
        self.venue = venue
        self.limits = limits
        self.spectators = spectators
        self._keyring = Keyring(venue.vault)
        self._keyring.all()  # A damaged file should stop the start, not the first login.
        self._lockout = Lockout(limits)
        self._connections: dict[asyncio.Transport, _Connection] = {}
        self._visits: dict[Visit, Key | None] = {}
        self._throttles: dict[str, tuple[Throttle, Throttle]] = {}
        # Where each key last logged in. It still may from there when a neighbour gets the address locked out.
        self._last_seen_at: dict[str, str] = {}
        self._resetting = asyncio.Lock()
        self._closed = False

    async def listen(
        self, door: Callable[[], asyncio.Protocol], host: str, port: int, when_full: bytes
    ) -> asyncio.Server:
        loop = asyncio.get_running_loop()
        return await loop.create_server(lambda: _Turnstile(self, door, when_full), host, port, backlog=512)

    def count_in(self, transport: asyncio.Transport) -> bool:
        self._drop_closed()
        address = address_of(transport)
        neighbours = sum(other.address == address for other in self._connections.values())
        crowded = neighbours >= self.limits.connections_per_address and not is_loopback(address)
        if crowded or len(self._connections) >= self.limits.connections:
            return False
        self._connections[transport] = _Connection(address, time.monotonic() + self.limits.login_seconds)
        return True

    def let_stay(self, transport: asyncio.Transport | None) -> None:
        if transport in self._connections:
            self._connections[transport].deadline = math.inf

    def check(self, secret: str, address: str, name: str | None = None) -> Key:
        """The key's record, if it opens this world now. Every refusal of a key reads the same."""
        keys = self._keys()
        if keys is None:
            raise TryLater(_NO_KEYS)
        key = keys.get(digest(secret.strip()))
        seconds = self._lockout.seconds_left(address)
        if seconds and not (key and self._last_seen_at.get(key.sha256) == address):
            raise LockedOut(f"Too many failed logins. Try again in {math.ceil(seconds)} s.")
        if not key or not self._is_for(key, name):
            self._lockout.fail(address)
            self.venue.runtime.hub.log.warning("Failed login from %s", address)
            raise UserError(_BAD_KEY if name is None else "That name and key do not open this world.")
        self._last_seen_at[key.sha256] = address
        return key

    def _is_for(self, key: Key, name: str | None) -> bool:
        if key.playthrough and self.venue.playthroughs:
            return name is None or name_key(name) == name_key(key.character)
        character = self.venue.runtime.world.get(key.character_id)
        names = (character.name, self.venue.names_in_vault.get(character.id)) if character else ()
        if character is None or not character.has(Actor) or key.character not in names:
            raise UserError(f"That key is for {key.character}, who is not in this world. Ask for a new one.")
        return name is None or bool(best_matches(name, [character], exact=True))

    async def admit(self, key: Key | None, address: str, door: str) -> Visit:
        """A session for a checked key, or with none for a spectator."""
        runtime, character = self.venue.runtime, key.character_id if key else None
        if key and key.playthrough and self.venue.playthroughs:
            runtime, character = await self.venue.playthroughs.seat(key, self.limits)
        if self._closed or self._resetting.locked():
            raise TryLater("The world is closing.")
        if key is None and not self.spectators:
            raise UserError("This world needs a key; it takes no spectators.")
        most = self.limits.sessions_per_key
        if key and sum(held == key and not visit.closed for visit, held in self._visits.items()) >= most:
            raise TryLater(f"That key is already in use {most} times.")
        throttles = self.throttles_of(key, address)
        visit = Visit(runtime, character, door=door, throttles=throttles)
        self._visits[visit] = key
        self.venue.runtime.hub.log.info("%s came by %s from %s", key.character if key else "-", door, address)
        return visit

    def throttles_of(self, key: Key | None, address: str) -> tuple[Throttle, Throttle]:
        """For lines, and for other requests. Spectators share those of their address."""
        rate = (self.limits.lines_per_second, self.limits.burst_seconds)
        fresh = Throttle(*rate), Throttle(*rate)
        if key is None and is_loopback(address):
            return fresh
        return self._throttles.setdefault(key.sha256 if key else address, fresh)

    async def reset(self, seed: int | None) -> None:
        if not self.venue.scratch:  # Checked before anybody is sent away.
            raise UserError(NOT_SCRATCH)
        async with self._resetting:
            await self._dismiss_all("The world is starting over.")
            await self.venue.reset(seed)

    async def patrol(self) -> None:
        """Ends the visits whose key or character has gone, and connections that never log in."""
        while True:
            await asyncio.sleep(_PATROL_SECONDS)
            self._drop_closed()
            self._lockout.forget_old()
            now = time.monotonic()
            for transport, connection in self._connections.items():
                if now > connection.deadline:
                    transport.abort()
            self._visits = {visit: key for visit, key in self._visits.items() if not visit.closed}
            in_use = {visit.line_throttle for visit in self._visits}
            self._throttles = {
                who: pair
                for who, pair in self._throttles.items()
                if pair[0] in in_use or not all(one.rested for one in pair)
            }
            valid = self._keys()
            for visit, key in self._visits.items():
                if key and valid is None:
                    visit.dismiss(_NO_KEYS, retry=True)
                elif key and key.sha256 not in (valid or ()):
                    visit.dismiss("Your key has been revoked.")
                elif key and visit.runtime.world.get(visit.character_id) is None:
                    visit.dismiss(f"{key.character} is no longer in this world.")
            if self.venue.playthroughs:
                await asyncio.shield(self.venue.playthroughs.tidy(self.limits))

    async def close(self) -> None:
        self._closed = True
        await self._dismiss_all("The world is closing.")
        for transport in self._connections:
            transport.abort()

    async def _dismiss_all(self, text: str) -> None:
        for visit in self._visits:
            visit.dismiss(text, retry=True)
        leaving = [visit.left for visit in self._visits]
        if leaving:
            await asyncio.wait(leaving, timeout=_PARTING_SECONDS)
        for visit in list(self._visits):
            await visit.close()

    def _keys(self) -> dict[str, Key] | None:
        """None while they cannot be read, when no key opens anything."""
        hub = self.venue.runtime.hub
        try:
            keys = self._keyring.all()
        except UserError as error:
            hub.report("keys", str(error), "error")
            return None
        hub.report("keys", "")
        return keys

    def _drop_closed(self) -> None:
        for transport in [transport for transport in self._connections if transport.is_closing()]:
            # A polite close waits for ever on a peer that does not read.
            if transport.get_write_buffer_size():
                asyncio.get_running_loop().call_later(self.limits.stall_seconds, transport.abort)
            del self._connections[transport]
