"""What a turn or a dream waits through. This one waits freely; a run's are in `residents/lockstep/`."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from miniworld.daemons.shoggoth.scheduler import Scheduler
from miniworld.models.protocol import Priority, Seat

T = TypeVar("T")


class Lane:
    #: Whether the work has been done up to its first wait before, and is only finding its place again.
    is_retracing = False

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    async def submit(
        self, owner: str, work: Callable[[Seat], Awaitable[T]], *, priority: Priority, model: str | None
    ) -> T:
        """Run work that calls a model."""
        return await self._scheduler.submit(owner, work, priority=priority, model=model)

    async def apart(self, work: Callable[[], Awaitable[T]]) -> T:
        """Run slow work that reads nothing of the world, and gives plain data."""
        return await work()

    async def decided(self) -> None:
        """Call this before changing anything."""
