"""Keeps each agent's prompt in a slot of its own on an Ollama server before 0.30.

Ollama gives a request the idle slot whose cached prompt shares the longest prefix with it. Every prompt
shares a few tokens with every other and none with an empty slot, so agents who take turns all land in the
first slot and evict each other, however many slots there are. There is no way to name a slot. But a slot
that is busy is not a candidate, so the back end keeps the others busy for a moment while a newcomer settles.
This module is the bookkeeping: who sits where, and who must be kept busy.
"""

from __future__ import annotations

import os
from collections import deque
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Call = TypeVar("Call")

#: Each slot that is kept busy costs a request; nobody runs more on one Ollama.
_MOST_SLOTS = 16
#: Shorter prompts are read too quickly for their timing to tell a hit from a miss.
_TELLING_CHARACTERS = 400
#: After this many calls, what went before says little about the next.
_LATELY = 12


@dataclass
class Slot(Generic[Call]):
    owner: str
    text: str
    #: What to send again to keep the slot busy.
    call: Call
    used: int


@dataclass
class _Record:
    used: int = 0
    #: For each of the owner's last calls that followed someone else's: was its prompt still there?
    kept: deque[bool] = field(default_factory=lambda: deque(maxlen=3))
    calls_since_miss: int = 0
    #: Whether a one-off prompt, such as a dream, took the owner's slot. That says nothing of the next turns.
    displaced: bool = False

    def note(self, kept: bool) -> None:
        self.kept.append(kept)
        self.calls_since_miss *= kept


def _shared(one: str, other: str) -> int:
    """The common prefix in whole words, which is near enough to tokens."""
    return os.path.commonprefix([one, other]).rfind(" ") + 1 if one != other else len(one)


class Slots(Generic[Call]):
    """What we believe one loaded model has cached."""

    def __init__(self) -> None:
        self.slots: list[Slot[Call]] = []
        #: Whether a newcomer has found no slot free, so that `slots` are all there are.
        self.full = False
        self.hits = 0
        self.misses = 0
        self._calls = 0
        self._owners: dict[str, _Record] = {}
        self._last_owner = ""
        self._cold_rates: deque[float] = deque(maxlen=5)
        self._surprises = 0
        self._patience = 2

    @property
    def owners(self) -> int:
        return len(self._owners.keys() - {""})

    def keeps(self, owner: str) -> bool:
        if self.full and len(self.slots) == 1:
            lately = self._calls - _LATELY
            return not any(other and other != owner and r.used > lately for other, r in self._owners.items())
        record = self._owners.get(owner)
        return record is None or record.kept.count(False) < 2

    def to_hold(self, owner: str, text: str) -> list[Slot[Call]]:
        """The slots to keep busy so that this prompt takes none of them, the surest to be cached first."""
        target = self._own(owner) or self._spare(owner)
        if target is None and (self.full or len(self.slots) >= _MOST_SLOTS):
            return []
        least = _shared(target.text, text) if target else 0
        rivals = [s for s in self.slots if s is not target and s.owner and _shared(s.text, text) >= least]
        return sorted(rivals, key=lambda slot: -slot.used)

    def seat(self, owner: str, text: str, call: Call, held: list[Slot[Call]], crowded: bool) -> int:
        """Notes where a prompt went, and returns how many of its characters should have been cached.

        `crowded` says that it had to wait for one of the `held` slots.
        """
        self._calls += 1
        record = self._owners.setdefault(owner, _Record())
        had_slot = self._own(owner) is not None
        self.full = self.full or (crowded and len(held) == len(self.slots))
        open_slots = [s for s in self.slots if crowded or not any(s is h for h in held)] or self.slots
        if not self.slots or (len(held) == len(self.slots) and not crowded):
            slot = Slot(owner, "", call, 0)
            self.slots.append(slot)
        else:
            slot = max(open_slots, key=lambda s: _shared(s.text, text))
        if owner and record.used and not had_slot and not record.displaced:
            record.note(False)
            self.misses += 1
        record.displaced = False
        if slot.owner and not owner:
            self._owners[slot.owner].displaced = True
        record.calls_since_miss += 1
        if record.calls_since_miss > _LATELY:
            record.kept.clear()  # Shortened prompts show no hits, so a long one must be tried again.
        expected = _shared(slot.text, text)
        for other in self.slots:
            if other.owner == owner:
                other.owner = ""
        slot.owner, slot.text, slot.call = owner, text, call
        slot.used = record.used = self._calls
        return expected

    def observe(self, owner: str, characters: int, expected: int, seconds: float) -> None:
        """Checks belief against the time that reading took, as Ollama reports no count of cached tokens."""
        followed_other, self._last_owner = owner != self._last_owner, owner
        if characters < _TELLING_CHARACTERS:
            return
        rate = seconds / characters
        if expected < characters / 4:
            self._cold_rates.append(seconds / (characters - expected))
        elif expected > characters * 0.6 and self._cold_rates and owner in self._owners:
            cold = sorted(self._cold_rates)[len(self._cold_rates) // 2]
            self._judge(owner, rate < cold * 0.8, followed_other)

    def _judge(self, owner: str, hit: bool, followed_other: bool) -> None:
        self.hits += hit
        self.misses += not hit
        if followed_other or not hit:
            self._owners[owner].note(hit)
        self._surprises = 0 if hit else self._surprises + 1
        if self._surprises >= self._patience:
            # The model was unloaded, or another program uses the server. Settle in again, ever more rarely.
            self.slots = [slot for slot in self.slots if slot.owner == owner]
            self.full = False
            self._surprises = 0
            self._patience *= 2

    def _own(self, owner: str) -> Slot[Call] | None:
        return next((slot for slot in self.slots if owner and slot.owner == owner), None)

    def _spare(self, owner: str) -> Slot[Call] | None:
        """A slot that nobody needs: unowned, or unused since before this owner's last call."""
        since = self._owners[owner].used if self.full and owner in self._owners and owner else 0
        spare = [slot for slot in self.slots if not slot.owner or slot.used < since]
        return min(spare, key=lambda slot: (bool(slot.owner), slot.used), default=None)
