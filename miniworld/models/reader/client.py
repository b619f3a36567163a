"""Fetches and loads the ranker and the reader in the background, and asks them."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from miniworld.config import Config
from miniworld.models import download
from miniworld.models.embedders.backends import Embedder, LocalEmbedder
from miniworld.models.protocol import ModelError
from miniworld.worker import Worker, WorkerError

RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_NETWORKS = "miniworld.models.reader.networks:Networks"
_RETRY_AFTER = 300.0


class Span(NamedTuple):
    """The words of a passage that best answer a question."""

    text: str
    #: The log-odds that they answer it, against the passage holding no answer.
    odds: float


class Reader:
    """It is off if the `reader` or the `embedder` is. While it is not ready, its methods give nothing."""

    def __init__(
        self, config: Config, embedder: Embedder | None, changed: Callable[[], None] = lambda: None
    ) -> None:
        self._name = config.reader
        self._retry_at = math.inf if embedder is None or self._name.lower() == "off" else 0.0
        # A process of its own would load torch again, which takes more memory than both networks.
        self._worker = embedder.worker if isinstance(embedder, LocalEmbedder) else Worker(_NETWORKS)
        self._changed = changed
        self._loading: asyncio.Task[None] | None = None
        self.is_ready = False
        #: How far a download has got, and why the last attempt to load or read failed.
        self.progress = self.problem = ""

    async def prepare(self, *, wait: bool) -> None:
        """Begin to load, unless that is done, under way or has just failed."""
        is_loading = self._loading is not None and not self._loading.done()
        if not (self.is_ready or is_loading) and time.monotonic() >= self._retry_at:
            self._loading = asyncio.create_task(self._load())
        if wait and self._loading:
            await asyncio.wait([self._loading])

    async def rank(self, question: str, passages: Sequence[str]) -> list[float]:
        """Give the log-odds that each passage bears on the question."""
        return await self._ask("rank", question, passages)

    async def read(self, question: str, passages: Sequence[str]) -> list[Span]:
        return [Span(*span) for span in await self._ask("read", question, passages)]

    async def close(self) -> None:
        self.is_ready, self._retry_at = False, math.inf
        if self._loading:
            self._loading.cancel()
            await asyncio.wait([self._loading])
        await self._worker.close()

    async def _ask(self, method: str, question: str, passages: Sequence[str]) -> list[Any]:
        if not (self.is_ready and passages):
            return []
        try:
            return list(await self._worker.call(f"{_NETWORKS}.{method}", question, list(passages)))
        except WorkerError as error:
            self._fail(str(error))
            return []

    async def _load(self) -> None:
        # A worker takes one call at a time, and recall must not wait for a download.
        fetcher = Worker(f"{__name__}:Fetcher")
        try:
            folders = await fetcher.call("fetch", RANKER, self._name, on_report=self._show)
            await fetcher.close()
            await self._worker.call(f"{_NETWORKS}.load", *folders)
        except WorkerError as error:
            self._fail(str(error))
        else:
            self.is_ready, self.problem = True, ""
        finally:
            await fetcher.close()
            self._show("")

    def _show(self, progress: str) -> None:
        self.progress = progress
        self._changed()

    def _fail(self, cause: str) -> None:
        cause = cause.strip().partition("\n")[0].rstrip(".")
        self.problem = f"The reader failed: {cause}. To do without: miniworld config reader off"
        self.is_ready, self._retry_at = False, max(self._retry_at, time.monotonic() + _RETRY_AFTER)
        self._changed()


class Fetcher:
    """The object in the worker that downloads."""

    def fetch(self, *names: str, report: Callable[[str], None]) -> list[str]:
        try:
            return [str(download.fetch(name, report)) for name in names]
        except ModelError as error:  # Its remedy is for the embedded model.
            raise OSError(error.cause) from error
