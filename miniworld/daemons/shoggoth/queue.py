"""The order in which waiting jobs get a model."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from miniworld.models.protocol import Priority
from miniworld.models.stations import Station

#: A person who never stops talking cannot silence everyone else.
_MOST_PERSON_JOBS_IN_A_ROW = 8
#: A world that is never idle still dreams, once in this many jobs.
_MOST_JOBS_BEFORE_IDLE = 50


@dataclass(eq=False)
class Job:
    owner: str
    priority: Priority
    #: Resolves to where it runs.
    granted: asyncio.Future[Station]
    submitted: float = field(default_factory=time.monotonic)
    station: Station | None = None
    task: asyncio.Task[object] | None = None
    #: Whether it may be stopped for a person, and whether it has been.
    yields: bool = False
    displaced: bool = False
    #: Whether its prompt is unlike its owner's next, and so should not push that one out of a cache.
    one_off: bool = False


class JobQueue:
    """By priority, then first come first served, with nobody passed over for ever."""

    def __init__(self) -> None:
        self._lines: dict[Priority, dict[Job, None]] = {priority: {} for priority in Priority}
        self._by_owner: dict[str, list[Job]] = {}
        self._passed: Counter[Priority] = Counter()

    def __len__(self) -> int:
        return sum(map(len, self._by_owner.values()))

    def __iter__(self) -> Iterator[Job]:
        """The jobs that have a place in line, the next to run first."""
        order = list(Priority)
        if self._passed[Priority.TURN] >= _MOST_PERSON_JOBS_IN_A_ROW:
            order.sort(key=lambda priority: priority != Priority.TURN)
        if self._passed[Priority.IDLE] >= _MOST_JOBS_BEFORE_IDLE and not self._lines[Priority.PERSON]:
            order.reverse()
        for priority in order:
            yield from self._lines[priority]

    def all(self) -> list[Job]:
        return [job for jobs in self._by_owner.values() for job in jobs]

    @property
    def people_waiting(self) -> int:
        return len(self._lines[Priority.PERSON])

    def add(self, job: Job) -> None:
        self._by_owner.setdefault(job.owner, []).append(job)
        self._line_up(job.owner)

    def remove(self, job: Job) -> None:
        if job in self._by_owner.get(job.owner, ()):
            self._lines[job.priority].pop(job, None)
            self._by_owner[job.owner].remove(job)
            self._line_up(job.owner)

    def take(self, job: Job) -> None:
        self.remove(job)
        if job.priority == Priority.IDLE and self._lines[Priority.TURN]:
            job.yields = False  # It has waited long, and would never end if every remark stopped it.
        for priority in Priority:
            passed = priority > job.priority and self._lines[priority]
            if priority >= job.priority:
                self._passed[priority] = self._passed[priority] + 1 if passed else 0

    def hurry(self, owner: str) -> None:
        for job in self._by_owner.get(owner, ()):
            if job.priority == Priority.TURN:
                self._lines[job.priority].pop(job, None)
                job.priority = Priority.PERSON
                self._line_up(owner)
                return

    def _line_up(self, owner: str) -> None:
        """An owner has one place at each priority, however many jobs it submits."""
        jobs = self._by_owner[owner]
        for priority in Priority:
            alike = [job for job in jobs if job.priority == priority]
            if alike and not any(job in self._lines[priority] for job in alike):
                self._lines[priority][alike[0]] = None
        if not jobs:
            del self._by_owner[owner]
