"""The embedded model's key-value caches: one for each owner, within a budget of bytes."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

#: Fewer shared tokens than this are read faster than a cache is copied.
_WORTH_COPYING = 32


class Cache(Protocol):
    @property
    def bytes(self) -> int: ...

    def cut(self, length: int) -> bool:
        """Forget all but the first `length` tokens, and tell whether that was possible."""


@dataclass(eq=False)
class Cached:
    cache: Cache
    #: The tokens that it has read.
    tokens: list[int]
    used: int = 0
    bytes: int = 0


class PromptCaches:
    def __init__(self, new_cache: Callable[[], Cache]) -> None:
        self._new_cache = new_cache
        self._kept: dict[str, Cached] = {}
        self._in_use: list[Cached] = []
        self._last_used: dict[str, int] = {}
        self._calls = 0

    @property
    def bytes(self) -> int:
        return sum(cached.bytes for cached in self._kept.values())

    def was_evicted(self, owner: str) -> bool:
        return bool(owner) and owner in self._last_used and owner not in self._kept

    @contextlib.contextmanager
    def use(self, owner: str, prompt: list[int], *, borrows: bool) -> Iterator[Cached]:
        """The owner's cache, cut back to what it shares with `prompt`. A failure drops it."""
        cached = self._rewind(self._kept.pop(owner, None), prompt)
        cached = cached or (self._borrow(prompt) if borrows else None) or Cached(self._new_cache(), [])
        self._in_use.append(cached)
        try:
            yield cached
        except Exception:
            cached.tokens = []
            raise
        finally:
            self._in_use.remove(cached)
            self._calls += 1
            cached.used = self._calls
            self._last_used[owner] = self._calls
            cached.bytes = cached.cache.bytes
            if owner and cached.tokens:
                self._kept[owner] = cached

    def trim(self, budget: int) -> None:
        """Evicts those who have stopped coming, then the newest.

        Agents take turns, so evicting the oldest would always evict the very next to be needed.
        """
        while self._kept and self.bytes > budget:
            overdue = [o for o, c in self._kept.items() if self._calls - c.used > 2 * len(self._last_used)]
            del self._kept[overdue[0] if overdue else next(reversed(self._kept))]

    def _borrow(self, prompt: list[int]) -> Cached | None:
        """A newcomer starts from a copy of whichever cache shares most of its prompt."""
        lenders = (*self._kept.values(), *self._in_use)
        best = max(lenders, key=lambda cached: _shared(cached.tokens, prompt), default=None)
        worth_it = best is not None and _shared(best.tokens, prompt) >= _WORTH_COPYING
        return self._rewind(copy.deepcopy(best), prompt) if worth_it else None

    def _rewind(self, cached: Cached | None, prompt: list[int]) -> Cached | None:
        # The last token is always read again, for its logits.
        shared = _shared(cached.tokens, prompt[:-1]) if cached else 0
        if cached is None or not shared or not cached.cache.cut(shared):
            return None
        cached.tokens = cached.tokens[:shared]
        return cached


def _shared(one: list[int], other: list[int]) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
