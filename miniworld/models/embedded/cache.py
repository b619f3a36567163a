"""The embedded model's key-value caches: one for each owner, within a budget of bytes."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

#: Fewer shared tokens than this are read faster than a cache is copied.
_WORTH_COPYING = 32


@dataclass
class Cached:
    #: A `transformers` cache, and the tokens that it has read.
    cache: Any
    tokens: list[int]
    used: int = 0
    bytes: int = 0


class PromptCaches:
    def __init__(self, new_cache: Callable[[], Any]) -> None:
        self._new_cache = new_cache
        self._kept: dict[str, Cached] = {}
        self._last_used: dict[str, int] = {}
        self._calls = 0

    @property
    def bytes(self) -> int:
        return sum(cached.bytes for cached in self._kept.values())

    def was_evicted(self, owner: str) -> bool:
        return bool(owner) and owner in self._last_used and owner not in self._kept

    @contextlib.contextmanager
    def use(self, owner: str, prompt: list[int]) -> Iterator[Cached]:
        """The owner's cache, cut back to what it shares with `prompt`. A failure drops it."""
        cached = self._rewind(self._kept.pop(owner, None), prompt) or self._borrow(prompt)
        try:
            yield cached
        except Exception:
            cached.tokens = []
            raise
        finally:
            self._calls += 1
            cached.used = self._calls
            self._last_used[owner] = self._calls
            cached.bytes = _size(cached.cache)
            if owner and cached.tokens:
                self._kept[owner] = cached

    def trim(self, budget: int) -> None:
        """Evicts those who have stopped coming, then the newest.

        Agents take turns, so evicting the oldest would always evict the very next to be needed.
        """
        while self._kept and self.bytes > budget:
            overdue = [o for o, c in self._kept.items() if self._calls - c.used > 2 * len(self._last_used)]
            del self._kept[overdue[0] if overdue else next(reversed(self._kept))]

    def _borrow(self, prompt: list[int]) -> Cached:
        """A newcomer starts from a copy of whichever cache shares most of its prompt."""
        best = max(self._kept.values(), key=lambda cached: _shared(cached.tokens, prompt), default=None)
        worth_it = best is not None and _shared(best.tokens, prompt) >= _WORTH_COPYING
        return self._rewind(copy.deepcopy(best) if worth_it else None, prompt) or Cached(
            self._new_cache(), []
        )

    def _rewind(self, cached: Cached | None, prompt: list[int]) -> Cached | None:
        # The last token is always read again, for its logits.
        shared = _shared(cached.tokens, prompt[:-1]) if cached else 0
        if cached is None or not shared:
            return None
        if surplus := len(cached.tokens) - shared:
            try:
                cached.cache.crop(-surplus)
            except (RuntimeError, ValueError, NotImplementedError):  # A sliding window that has moved on.
                return None
        cached.tokens = cached.tokens[:shared]
        return cached


def _shared(one: list[int], other: list[int]) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _size(cache: Any) -> int:
    parts = (getattr(layer, name, None) for layer in cache.layers for name in ("keys", "values"))
    return sum(part.untyped_storage().nbytes() for part in parts if part is not None)
