"""Recall: keeps the embedder and the index in step, and searches with whatever of them works."""

import asyncio
import contextlib
import logging
import time
from array import array
from collections.abc import Callable
from typing import NamedTuple

from miniworld.config import Config
from miniworld.models.embedders.backends import Embedder, choose_embedder
from miniworld.models.protocol import ModelError
from miniworld.storage.index.client import IndexClient, IndexUnavailable
from miniworld.storage.index.records import Hit, Holdings, Question, Space, Stock
from miniworld.world.text import counted

# About half a second of embedding, which is the longest that a query waits behind the backlog.
BATCH = 64
_RETRY_AFTER = 60.0


class Found(NamedTuple):
    hits: list[Hit]
    # Why the search was by words only, in whole or in part; empty if it was not.
    shortfall: str = ""


class Recall:
    """Starts no process until it is asked something."""

    def __init__(
        self,
        index: IndexClient,
        config: Config,
        log: logging.Logger,
        changed: Callable[[], None] = lambda: None,
        lender: "Recall | None" = None,
    ) -> None:
        self.index = index
        self.embedder: Embedder | None = lender.embedder if lender else choose_embedder(config)
        self._owns_embedder = lender is None
        # Known once the embedder has loaded.
        self.space: Space | None = None
        # Why search by meaning is failing, with the remedy.
        self.problem = ""
        # The latest check of each character's files.
        self.stocks: dict[int, Stock] = {}
        # Those in which it found a backlog or unreadable lines.
        self.wanting: set[int] = set()
        self.budget = 2**30
        self.cache_bytes = 0
        self._log = log
        self._changed = changed
        self._loading: asyncio.Task[None] | None = None
        self._retry_at = 0.0
        # Held from finding a batch to storing it, so that no text is embedded twice.
        self._embedding = asyncio.Lock()

    @property
    def is_loading(self) -> bool:
        return self._loading is not None and not self._loading.done()

    async def search(self, holdings: Holdings, question: Question, patience: float | None = None) -> Found:
        """Waits up to `patience` seconds for what is not yet embedded. Raises `IndexUnavailable`."""
        found = Found([])
        if not self.embedder and holdings.owner in self.stocks:
            return await self._search(holdings, question, checked=False)  # There is nothing to catch up with.
        for _ in range(2):  # Again if the search met damage, which discards every vector.
            checked = False
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    await self.catch_up(holdings)
                    checked = True
            rebuilds = self.index.rebuilds
            found = await self._search(holdings, question, checked)
            if self.index.rebuilds == rebuilds:
                break
        return found

    async def _search(self, holdings: Holdings, question: Question, checked: bool) -> Found:
        if (embedder := self.embedder) and (space := self.space):
            try:
                topic = await self.index.call("topic", holdings, question)
                packed = await embedder.embed([topic], query=True)
                _require_size(packed, 1, space)
                hits, backlog = await self.index.call("search", holdings, question, space, packed, checked)
            except (ModelError, IndexUnavailable) as error:
                self._fail(error)
            else:
                behind = f"Searched {counted(backlog, 'line')} by words only: indexing is not finished."
                return Found(hits, behind if backlog else "")
        hits, _ = await self.index.call("search", holdings, question, None, b"", checked, self.budget)
        why = self.problem or ("the embedder is loading." if self.embedder else "the embedder is off.")
        return Found(hits, f"Searched by words only: {why}")

    async def audit(self, holdings: Holdings) -> Stock:
        """Compares a character's files with the index, without waiting for the embedder."""
        if self.space or self.problem or not self.embedder:
            return await self._check(holdings, self.space)
        stock = await self._check(holdings, None)
        try:
            stored = await self.index.call("stored_space", self.embedder.name) if stock.texts else None
        except IndexUnavailable as error:
            self._fail(error)
            return stock
        return await self._check(holdings, stored) if stored else stock._replace(backlog=stock.texts)

    async def _check(self, holdings: Holdings, space: Space | None, batch: int = 0) -> Stock:
        try:
            stock: Stock = await self.index.call("take_stock", holdings, space, batch, self.budget)
        except IndexUnavailable as error:
            if not space:
                raise
            self._fail(error)
            return await self._check(holdings, None)
        self.stocks[holdings.owner] = stock._replace(batch=())
        (self.wanting.add if stock.backlog or stock.unreadable else self.wanting.discard)(holdings.owner)
        self.cache_bytes = stock.cache_bytes
        self._changed()
        return stock

    async def catch_up(self, holdings: Holdings) -> None:
        """Returns once all that the character holds is embedded, or cannot be."""
        if not self.space and ((await self._check(holdings, None)).texts or self.is_loading):
            await self.load()
        while self.embedder and self.space:
            async with self._embedding:
                batch = (await self._check(holdings, self.space, BATCH)).batch
                if not batch or not (space := self.space):
                    return
                try:
                    packed = await self.embedder.embed(batch)
                    _require_size(packed, len(batch), space)
                    await self.index.call("store", space, batch, packed)
                except (ModelError, IndexUnavailable) as error:
                    self._fail(error)

    async def load(self) -> None:
        """Returns once the embedder has loaded, or has failed to."""
        self._start_loading()
        if self._loading and not self._loading.done():
            await asyncio.wait([self._loading])

    async def close(self) -> None:
        embedder, self.embedder = self.embedder, None
        if self._loading:
            self._loading.cancel()
            await asyncio.wait([self._loading])
        if embedder and self._owns_embedder:
            await embedder.close()
        await self.index.close()

    def _start_loading(self) -> None:
        if self.embedder and not self.is_loading and not self.space and time.monotonic() >= self._retry_at:
            self._loading = asyncio.create_task(self._load(self.embedder))
            self._loading.add_done_callback(lambda _: self._changed())
            self._changed()

    async def _load(self, embedder: Embedder) -> None:
        packed, opened = await asyncio.gather(
            embedder.embed(["a probe"]), self.index.call("warm_up"), return_exceptions=True
        )
        for outcome in (packed, opened):
            if isinstance(outcome, ModelError | IndexUnavailable):
                return self._fail(outcome)
            if isinstance(outcome, BaseException):
                raise outcome
        assert isinstance(packed, bytes)
        self.space, self.problem = Space(embedder.name, len(array("f", packed))), ""

    def _fail(self, error: Exception) -> None:
        if str(error) != self.problem:
            self._log.warning("Recall is by words only. %s", error)
        self.space, self.problem = None, str(error)
        self._retry_at = time.monotonic() + _RETRY_AFTER
        self._changed()


def _require_size(packed: bytes, count: int, space: Space) -> None:
    if len(packed) != count * space.dimensions * 4:
        raise ModelError(f"{space.model} has changed the size of its vectors.", "It will be indexed afresh.")
