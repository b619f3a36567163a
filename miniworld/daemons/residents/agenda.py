"""When each agent's next turn is due, by the world clock."""

import heapq
from collections.abc import Iterator
from itertools import count


class Agenda:
    """Of two turns due at one instant, the one booked first goes first."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, int]] = []
        self._entries: dict[int, tuple[float, int, int]] = {}
        self._order = count()

    def __contains__(self, agent: int) -> bool:
        return agent in self._entries

    def __iter__(self) -> Iterator[int]:
        return iter(list(self._entries))

    def in_order(self) -> list[tuple[int, float]]:
        return [(agent, due) for due, _, agent in sorted(self._entries.values())]

    def book(self, agent: int, due: float) -> None:
        """Sets the agent's turn for that time, unless it has an earlier one."""
        if agent in self._entries and self._entries[agent][0] <= due:
            return
        entry = self._entries[agent] = (due, next(self._order), agent)
        heapq.heappush(self._heap, entry)
        if len(self._heap) > 2 * len(self._entries) + 64:
            self._heap = sorted(self._entries.values())

    def cancel(self, agent: int) -> None:
        self._entries.pop(agent, None)

    def first(self) -> tuple[int, float] | None:
        while self._heap and self._entries.get(self._heap[0][2]) is not self._heap[0]:
            heapq.heappop(self._heap)
        return (self._heap[0][2], self._heap[0][0]) if self._heap else None
