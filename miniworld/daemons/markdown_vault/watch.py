"""Watches a folder and hands over changed paths once they have settled."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import repeat
from pathlib import Path

from miniworld.storage.disk.files import Folder, is_hidden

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
        self, folder: Folder, looks_unfinished: Callable[[str], bool], all_paths: Callable[[], set[str]]
    ) -> None:
        self._folder, self._looks_unfinished, self._all_paths = folder, looks_unfinished, all_paths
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
            return (
                time.time() - (self._folder.root / ".git" / "index.lock").lstat().st_mtime
                < _LONGEST_WAIT_FOR_GIT
            )
        return False

    def _take(self, paths: set[str]) -> None:
        self._paths |= paths - {_EVERYTHING} | (self._all_paths() if _EVERYTHING in paths else set())
        self._stirred.set()

    def _survey(self, folder: str = "") -> tuple[list[Path], list[Path]]:
        """The folders to watch alone, and those to watch with all that is under them.

        The library would follow a symlink out of the vault. It would also report each line added to the
        journal, which costs more than writing it. So what holds either is watched alone.
        """
        alone: list[Path] = []
        whole: list[Path] = []
        entries = [entry for entry in self._folder.entries(folder) if entry.is_dir()]
        for entry in (entry for entry in entries if not entry.is_symlink()):
            inner = self._survey(f"{folder}/{entry.name}".lstrip("/"))
            alone += inner[0]
            whole += inner[1]
        if alone or not folder or any(entry.is_symlink() for entry in entries):
            return [self._folder.root / folder, *alone], whole
        return [], [self._folder.root / folder]

    def _watch(self, loop: asyncio.AbstractEventLoop) -> None:
        polling = None
        while not self._stop.is_set():
            try:
                for paths in self._events(polling):
                    loop.call_soon_threadsafe(self._take, paths)
            except (OSError, RuntimeError) as error:
                # The system is out of watches, or has none for this drive.
                polling = polling if isinstance(error, FileNotFoundError) else True
                self._stop.wait(0.3)

    def _events(self, polling: bool | None) -> Iterator[set[str]]:
        """Ends when the folders must be surveyed again."""
        import watchfiles

        watch = partial(
            watchfiles.watch,
            watch_filter=None,
            debounce=100,
            step=25,
            rust_timeout=50,
            yield_on_timeout=True,
            stop_event=self._stop,
            force_polling=polling,
            ignore_permission_denied=True,
        )
        root, (alone, whole), found = self._folder.root, self._survey(), {_EVERYTHING}
        with closing(watch(*alone, recursive=False)) as near, closing(watch(*whole)) as far:
            for shallow, deep in zip(near, far if whole else repeat(set()), strict=False):
                places = (Path(path) for _, path in shallow | deep)
                paths = (place.relative_to(root).as_posix() for place in places if place.is_relative_to(root))
                if found := found | {path for path in paths if not is_hidden(path)}:
                    yield found
                # A folder may also have come between the survey and the start of watching.
                if _EVERYTHING in found and self._survey() != (alone, whole):
                    return
                for place in (Path(path) for change, path in shallow if change != watchfiles.Change.modified):
                    if not place.name.startswith(".") and (place.is_dir() or place in alone + whole):
                        return
                found = set()

    async def close(self) -> None:
        self._stop.set()
        if self._thread:
            await asyncio.to_thread(self._thread.join)
