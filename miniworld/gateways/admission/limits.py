"""How much a stranger may ask of a served world."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass

DEFAULT_PORT = 4280
DEFAULT_TELNET_PORT = 4281


@dataclass(frozen=True, slots=True)
class Limits:
    connections: int = 1000
    # Loopback is exempt, since behind a proxy everybody comes from there.
    connections_per_address: int = 32
    sessions_per_key: int = 8
    # Shared by all the sessions of a key. Faster lines wait their turn, so a long paste loses nothing.
    lines_per_second: float = 10.0
    burst_seconds: float = 5.0
    failed_logins: int = 5
    lockout_seconds: float = 60.0
    login_seconds: float = 120.0
    # How long a client may leave us unable to write to it.
    stall_seconds: float = 10.0
    # A wizard's editor sends a whole file in one frame.
    frame_bytes: int = 2 << 20
    # Of a game: the guests' playthroughs that are open at once, and how long an empty one stays so.
    playthroughs: int = 16
    idle_seconds: float = 300.0
    # Once all are in use, one whose players have typed nothing for so long makes room for a newcomer.
    silent_seconds: float = 900.0


class Throttle:
    """A token bucket that makes callers wait, in the order in which they came."""

    def __init__(self, per_second: float, burst_seconds: float) -> None:
        self._per_second = per_second
        self._burst_seconds = burst_seconds
        self._paid_until = 0.0

    @property
    def backlog(self) -> float:
        """Seconds that the next caller would wait, at least."""
        return max(0.0, self._paid_until - time.monotonic() - self._burst_seconds)

    @property
    def rested(self) -> bool:
        return self._paid_until <= time.monotonic()

    async def spend(self, cost: float) -> None:
        delay = self.backlog
        self._paid_until = max(self._paid_until, time.monotonic()) + cost / self._per_second
        if delay:
            await asyncio.sleep(delay)


class Lockout:
    """Turns away an address that has lately failed too many logins."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._failures: dict[str, deque[float]] = {}

    def fail(self, address: str) -> None:
        recent = self._failures.setdefault(address, deque(maxlen=self._limits.failed_logins))
        recent.append(time.monotonic())

    def seconds_left(self, address: str) -> float:
        recent = self._failures.get(address, ())
        if len(recent) < self._limits.failed_logins:
            return 0.0
        return max(0.0, min(recent) + self._limits.lockout_seconds - time.monotonic())

    def forget_old(self) -> None:
        since = time.monotonic() - self._limits.lockout_seconds
        self._failures = {address: times for address, times in self._failures.items() if times[-1] > since}
