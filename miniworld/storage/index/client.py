"""The main process's hold on the index's worker. It answers any damage by starting afresh."""

import asyncio
import contextlib
import logging
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder
from miniworld.worker import Worker, WorkerError

_INDEX = f"{PRIVATE}/cache/index"
_INDEXER = "miniworld.storage.index.indexer:Indexer"
_LODGERS = "miniworld.storage.index.lodgers:Lodgers"
# One matrix product is bound by memory, and further threads would only take cores from the model.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
# Far longer than a million memories take to read. A worker that is silent for so long is stuck.
_STUCK_AFTER = 300.0
_LAST_WRITE = 5.0


class IndexUnavailable(Exception):
    """The index cannot do this now, for a cause that rebuilding does not mend."""


class IndexClient:
    def __init__(
        self, vault: Path, chroma_url: str | None, log: logging.Logger, host: "IndexClient | None" = None
    ) -> None:
        """With a `host`, its index lodges in the worker of that."""
        self._host = host
        self._log = log
        self._vault = Folder(vault)
        self._folder = self._vault.root / _INDEX
        self._chroma_url = chroma_url
        self._worker: Worker | _Lodging | None = None
        self._stand_in: tempfile.TemporaryDirectory[str] | None = None
        self._turn: asyncio.Lock = host._turn if host else asyncio.Lock()
        self._last_method = ""
        # How often the cache has been discarded, which voids all earlier knowledge of it.
        self.rebuilds = 0

    @property
    def pid(self) -> int | None:
        return self._worker.pid if self._worker else None

    async def call(self, method: str, *args: object) -> Any:
        """Calls a method of `Indexer`."""
        async with self._turn:
            self._last_method = method
            # A worker may have been killed from outside, so the first remedy keeps the cache.
            for remedy in (self._stop_worker, self._discard, self._stop_worker):
                if not self._vault.is_in_place:
                    # Chroma makes any folder that it misses, the vault's included.
                    await self._stop_worker()
                    raise IndexUnavailable(f"{self._vault.root} has been renamed, moved or deleted.")
                worker = self._worker or await self._start_worker()
                try:
                    async with asyncio.timeout(_STUCK_AFTER):
                        return await worker.call(method, *args)
                except (WorkerError, TimeoutError) as error:
                    cause = str(error) or "it does not answer"
                    if isinstance(error, WorkerError) and error.kind == "ChromaServerError":
                        raise IndexUnavailable(
                            f"The Chroma server at {self._chroma_url} failed: {cause.rstrip('.')}. "
                            "Start it, or unset chroma_url."
                        ) from error
                    self._log.info("The search index failed in %s: %s", method, cause)
                await remedy()
        raise IndexUnavailable(f"The search index cannot be built in {self._folder}: {cause}")

    async def close(self) -> None:
        async with self._turn:
            if self._worker and self._last_method == "store":
                # A write cut short could cost the whole cache. Calls run in order, so this one waits it out.
                with contextlib.suppress(WorkerError, TimeoutError):
                    await asyncio.wait_for(self._worker.call("warm_up"), _LAST_WRITE)
            await self._stop_worker()
        if self._stand_in:
            self._stand_in.cleanup()

    async def _start_worker(self) -> "Worker | _Lodging":
        if not await asyncio.to_thread(self._claim_folder):
            self._stand_in = tempfile.TemporaryDirectory(
                prefix="miniworld-index-", ignore_cleanup_errors=True
            )
            self._log.warning(
                "%s is not a writable folder of the vault; the index will not be kept.", self._folder
            )
            self._folder = Path(self._stand_in.name).resolve()
        address = self._vault.root, self._folder, self._chroma_url
        self._worker = (
            _Lodging(self._host, address) if self._host else Worker(_INDEXER, *address, env=_ONE_THREAD)
        )
        return self._worker

    async def _stop_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await worker.close()

    async def _discard(self) -> None:
        await self._stop_worker()
        self._log.warning("The search index was damaged. It is being rebuilt from the markdown.")
        self.rebuilds += 1
        await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)

    def _claim_folder(self) -> bool:
        """Makes the folder, such that no link in a stranger's vault can lead a write outside it."""
        try:
            if Path(os.path.realpath(self._folder)) != self._folder:
                return False
            for place in (self._folder.parent, self._folder):
                if place.is_file():
                    place.unlink()
            if any(path.is_symlink() for path in self._folder.rglob("*")):
                shutil.rmtree(self._folder)
            if self._stand_in:
                self._folder.mkdir(exist_ok=True)
            else:
                self._vault.make_folder(_INDEX)
        except (OSError, Unreadable):
            return False
        return os.access(self._folder, os.W_OK)


class _Lodging:
    """Stands in for a worker. Its calls are made while the host's turn is held."""

    def __init__(self, host: IndexClient, address: tuple[Path, Path, str | None]) -> None:
        self._host, self._address = host, address

    @property
    def pid(self) -> int | None:
        return self._host.pid

    async def call(self, method: str, *args: object) -> Any:
        worker = self._host._worker or await self._host._start_worker()
        return await worker.call(f"{_LODGERS}.call", self._address, method, *args)

    async def close(self) -> None:
        try:
            if self._host._worker and self.pid:
                await asyncio.wait_for(
                    self._host._worker.call(f"{_LODGERS}.close", self._address), _STUCK_AFTER
                )
        except (WorkerError, TimeoutError):
            await self._host._stop_worker()
