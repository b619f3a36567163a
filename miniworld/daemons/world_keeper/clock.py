"""The one world clock."""

import time

from miniworld.world.world import World

# The keeper reads the clock several times a second, so a longer silence means that the machine slept.
_LONGEST_GAP = 5.0


class WorldClock:
    def __init__(self, world: World, *, running: bool) -> None:
        self._world = world
        self._read_at = time.monotonic()
        # World seconds to each real second; 0 stops it.
        self._speed = 1.0 if running else 0.0

    def now(self) -> float:
        if self._speed:
            real = time.monotonic()
            self._world.clock += min(real - self._read_at, _LONGEST_GAP) * self._speed
            self._read_at = real
        return self._world.clock

    def advance(self, seconds: float) -> None:
        self._world.clock = self.now() + max(seconds, 0)

    @property
    def speed(self) -> float:
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self.now()
        self._speed, self._read_at = speed, time.monotonic()
