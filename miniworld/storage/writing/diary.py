"""Memories on their way to disk, and what becomes of them when a person edits the same file."""

import re
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from miniworld.storage.catalog import Catalog
from miniworld.storage.disk.batch import Append
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Unreadable
from miniworld.storage.disk.files import Stamp
from miniworld.storage.markdown.document import decode
from miniworld.storage.markdown.layout import MEMORIES
from miniworld.storage.markdown.memories import (
    day_of,
    format_memory,
    in_order,
    parse_memories,
    read_memories,
    read_recent,
)
from miniworld.storage.sharing import copies
from miniworld.storage.sharing.checkout import MARK
from miniworld.world.clock import to_datetime
from miniworld.world.events import Memory, Remembered
from miniworld.world.world import as_filed

# An editor's buffer may lack this many of our latest additions to a file, and they are put back.
_KEPT_APPENDS, _KEPT_LINES = 200, 2000
_MARKED_PAGE = re.compile(rf".* [0-9]{{6}} {MARK}\.md")
_PROBE = Memory(0, 0.0, "probe")


class _Addition(NamedTuple):
    #: The file's size before it.
    offset: int
    lines: int
    #: What was written, compressed: a crowd's additions would outweigh all else that is held.
    packed: bytes

    def memories(self, path: str) -> list[Memory]:
        return parse_memories(zlib.decompress(self.packed).decode(errors="replace"), path).memories


@dataclass
class _Page:
    """A file that this process has added to."""

    stamp: Stamp | None = None
    # Each addition since a person last saved the file.
    appends: deque[_Addition] = field(default_factory=lambda: deque(maxlen=_KEPT_APPENDS))

    def add(self, step: Append, lines: int) -> None:
        self.appends.append(_Addition(step.offset, lines, zlib.compress(step.data, 1)))
        held = sum(addition.lines for addition in self.appends)
        while held > _KEPT_LINES and len(self.appends) > 1:
            held -= self.appends.popleft().lines


class _ByOwner:
    """Sorts a list of memories by owner as it grows at its end, since a crowd's is long."""

    def __init__(self) -> None:
        self._last: Remembered | None = None
        self._source: list[Remembered] = []
        self._count = 0
        self._sorted: defaultdict[int, list[Memory]] = defaultdict(list)

    def of(self, source: list[Remembered], owner: int) -> Sequence[Memory]:
        has_only_grown = source is self._source and len(source) >= self._count
        if not has_only_grown or (self._count and source[self._count - 1] is not self._last):
            self._source, self._count, self._sorted = source, 0, defaultdict(list)
        for memory, owners in source[self._count :]:
            filed = as_filed(memory)
            for each in owners:
                self._sorted[each].append(filed)
        self._count, self._last = len(source), source[-1] if source else None
        return self._sorted.get(owner, ())


class Diary:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._folder = catalog, catalog.folder
        self.unsaved: list[Remembered] = []
        # Characters back from the trash, whose recent memories must be read again.
        self.returned: set[int] = set()
        self._being_saved: list[Remembered] = []
        self._by_owner, self._being_saved_by_owner = _ByOwner(), _ByOwner()
        self._pages: dict[str, _Page] = {}
        self._latest_page: dict[int, str] = {}
        self._seen: dict[str, Stamp | None] = {}

    def folder_of(self, owner: int) -> str | None:
        record = self._catalog.objects.get(owner)
        return self._catalog.home(MEMORIES, record.key) if record and record.key else None

    def unsaved_of(self, owner: int) -> list[Memory]:
        return [
            *self._being_saved_by_owner.of(self._being_saved, owner),
            *self._by_owner.of(self.unsaved, owner),
        ]

    def recent_of(self, owner: int) -> list[Memory]:
        limit = self._catalog.world.recent_limit
        home = self.folder_of(owner)
        paths = in_order(self._folder.walk(home)) if home else []
        self._seen.update((path, self._folder.stamp(path)) for path in paths)
        originals = {path: copies.original_of_memories(self._folder, path) for path in paths}
        memories, faults = read_recent(self._folder, [path for path in paths if not originals[path]], limit)
        faults += [copies.fault_of(path, of, "rename it") for path, of in originals.items() if of]
        for path in paths:
            self._catalog.set_faults(path, [fault for fault in faults if fault.path == path][:20])
        return [*memories, *self.unsaved_of(owner)][-limit:]

    def known_files(self) -> list[str]:
        return [path for path, stamp in self._seen.items() if stamp]

    def knows(self, path: str) -> bool:
        return bool(self._seen.get(path))

    def has_changed(self, path: str) -> bool:
        return self._folder.stamp(path) != self._seen.get(path)

    def notice_edit(self, path: str, owner: int, *, trust_latest: bool) -> None:
        """Puts back our latest additions if a buffer that never held them was saved over the file."""
        self._seen[path] = stamp = self._folder.stamp(path)
        self._catalog.faults.pop(path, None)
        page = self._pages.pop(path, None)
        if not page or not stamp or trust_latest:
            return
        present = {memory.id for memory in read_memories(self._folder, path).memories}
        missing: list[Memory] = []
        size = None
        for addition in reversed(page.appends):
            added = addition.memories(path)
            if not present.isdisjoint(memory.id for memory in added):
                break
            size, missing = addition.offset, added + missing
        # Lines cut from the end with nothing else typed, or a file cleared out, are meant to be gone.
        if size and size != stamp[1] and present:
            self.unsaved[:0] = [Remembered(memory, (owner,)) for memory in missing]

    def drop_saved(self) -> None:
        """After a crash: leaves out of `unsaved` what had reached the files already."""
        # Another branch may have given the same number to a memory of its own.
        saved: dict[tuple[int, str], set[tuple[int | None, int, str]]] = {}
        waiting, self.unsaved = self.unsaved, []
        for memory, owners in waiting:
            day = day_of(memory)
            for owner in owners:
                if (owner, day) not in saved:
                    home = self.folder_of(owner)
                    paths = [path for path in self._folder.walk(home) if f"/{day}" in path] if home else []
                    saved[owner, day] = {
                        _key(m) for path in paths for m in read_memories(self._folder, path).memories
                    }
            if rest := tuple(owner for owner in owners if _key(memory) not in saved[owner, day]):
                self.unsaved.append(Remembered(memory, rest))

    def plan(self, planned: list[tuple[Append, int, list[Memory]]]) -> Iterator[None]:
        """Lists steps that add every unsaved memory to its file, each with its owner and those memories.

        It yields wherever it can pause, and first when it has taken the memories.
        """
        self._being_saved, self.unsaved = self.unsaved, []
        yield
        days: defaultdict[str, dict[int, list[tuple[Memory, str]]]] = defaultdict(lambda: defaultdict(list))
        for memory, owners in self._being_saved:
            batches, entry = days[day_of(memory)], (memory, format_memory(memory))
            for owner in owners:
                batches[owner].append(entry)
            yield
        for day, batches in days.items():
            for owner, entries in batches.items():
                if home := self.folder_of(owner):
                    memories = [memory for memory, _ in entries]
                    text = "".join([line for _, line in entries])
                    planned.append(
                        (self._append(self._page_for(home, day, memories[0]), text), owner, memories)
                    )
                    yield

    def _page_for(self, home: str, day: str, first: Memory) -> str:
        """Give the path, less `.md`, for a day's memories. In a shared world no other branch has it."""
        checkout = self._catalog.checkout
        paths = (path for path in self._folder.walk(home) if path.startswith(f"{home}/{day} "))
        last = max(filter(_MARKED_PAGE.fullmatch, paths), default=None)
        if last and not (checkout.is_shared and checkout.tracks(last)):
            return last[:-3]
        if checkout.is_shared:
            return f"{home}/{day} {to_datetime(first.at or 0):%H%M%S} {checkout.mark}"
        return f"{home}/{day}"

    def _append(self, page: str, text: str) -> Append:
        """Adds to the day's file, or starts another if that one could not be read back afterwards."""
        for number in count(1):
            path = f"{page}.md" if number == 1 else f"{page} {number}.md"
            stamp = self._folder.stamp(path)
            size = stamp[1] if stamp else 0
            is_copy = number > 1 and stamp and copies.original_of_memories(self._folder, path)
            if size > MAX_MEMORY_FILE_BYTES // 2 or is_copy:
                continue
            if not stamp or (path in self._pages and self._pages[path].stamp == stamp):
                return Append(path, size, text.encode(errors="replace"))
            try:
                raw = self._folder.content(path, MAX_MEMORY_FILE_BYTES) or b""
                old, encoding = decode(raw)
            except Unreadable:
                if number > 9:
                    return Append(path, size, text.encode(errors="replace"))
                continue
            start = "\n" if old and not old.endswith("\n") else ""
            may_hide = "%%" in old or "# " in old
            if encoding == "utf_8" and (not may_hide or _can_follow(old + start, path)):
                text = (start + text).replace("\n", "\r\n" if "\r\n" in old[:4096] else "\n")
                return Append(path, len(raw), text.encode(errors="replace"))
        raise AssertionError

    def finish(self, planned: Iterable[tuple[Append, int, list[Memory]]]) -> None:
        failed: list[Remembered] = []
        for step, owner, memories in planned:
            if not step.done:
                failed += [Remembered(memory, (owner,)) for memory in memories]
                continue
            if self._latest_page.get(owner, step.path) != step.path:
                self._pages.pop(self._latest_page[owner], None)
            self._latest_page[owner] = step.path
            page = self._pages.setdefault(step.path, _Page())
            page.add(step, len(memories))
            page.stamp = None if step.data.endswith(b"\r\n") else step.after
            if step.before == self._seen.get(step.path):
                self._seen[step.path] = step.after
        self.unsaved[:0] = failed
        self._being_saved = []


def _key(memory: Memory) -> tuple[int | None, int, str]:
    return memory.id, int((memory.at or 0) // 1), "".join(filter(str.isalnum, memory.text))


def _can_follow(text: str, path: str) -> bool:
    last = parse_memories(text + format_memory(_PROBE), path, last=1).memories
    return bool(last) and last[0].id == _PROBE.id
