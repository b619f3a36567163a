"""Watches a folder and hands over changed paths once they have settled."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from miniworld.storage.files import is_hidden

# An `exec` of a few lines is over before this, and is spared a thread and an import.
_START_DELAY = 0.2
_QUIET = 0.06
_LONGEST_GATHER = 0.4
# Some editors remove or empty a file and then write it. So long do they have for that.
_GRACE = 0.4
_LONGEST_WAIT_FOR_GIT = 10.0
# Stands for every path: the watcher has only now begun, and may have missed something.
_EVERYTHING = ""


class Watcher:
    def __init__(
        self, root: Path, looks_unfinished: Callable[[str], bool], all_paths: Callable[[], set[str]]
    ) -> None:
        self._root, self._looks_unfinished, self._all_paths = root, looks_unfinished, all_paths
        self._paths: set[str] = set()
        self._stirred = asyncio.Event()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    async def changes(self) -> set[str]:
        loop = asyncio.get_running_loop()
        if self._thread is None:
            await asyncio.sleep(_START_DELAY)
            self._thread = threading.Thread(
                target=self._watch, args=(loop,), name="vault watcher", daemon=True
            )
            self._thread.start()
        await self._stirred.wait()
        began = loop.time()
        while self._stirred.is_set() and loop.time() - began < _LONGEST_GATHER:
            self._stirred.clear()
            await asyncio.sleep(_QUIET)
        while loop.time() - began < _LONGEST_WAIT_FOR_GIT and self._git_is_busy():
            await asyncio.sleep(_QUIET)
        paths, self._paths = self._paths, set()
        self._stirred.clear()
        if any(map(self._looks_unfinished, paths)):
            await asyncio.sleep(_GRACE)
            # What has only just gone gets a grace of its own.
            ready = {path for path in self._paths if not self._looks_unfinished(path)}
            paths |= ready
            self._paths -= ready
        return paths

    def _git_is_busy(self) -> bool:
        # A lock left behind by a git that crashed is old.
        with suppress(OSError):
            return time.time() - (self._root / ".git" / "index.lock").lstat().st_mtime < _LONGEST_WAIT_FOR_GIT
        return False

    def _take(self, paths: set[str]) -> None:
        self._paths |= paths - {_EVERYTHING} | (self._all_paths() if _EVERYTHING in paths else set())
        self._stirred.set()

    def _watch(self, loop: asyncio.AbstractEventLoop) -> None:
        import watchfiles

        polling = None
        while not self._stop.is_set():
            found = {_EVERYTHING}
            try:
                for changes in watchfiles.watch(
                    self._root,
                    watch_filter=None,
                    debounce=100,
                    step=25,
                    rust_timeout=100,
                    yield_on_timeout=True,
                    stop_event=self._stop,
                    force_polling=polling,
                    ignore_permission_denied=True,
                ):
                    inside = (Path(path) for _, path in changes if Path(path).is_relative_to(self._root))
                    paths = (path.relative_to(self._root).as_posix() for path in inside)
                    if found := found | {path for path in paths if not is_hidden(path)}:
                        loop.call_soon_threadsafe(self._take, found)
                    found = set()
            except (OSError, RuntimeError):
                # The system is out of watches, or has none for this drive.
                polling = True
                self._stop.wait(0.3)

    async def close(self) -> None:
        self._stop.set()
        if self._thread:
            await asyncio.to_thread(self._thread.join)
