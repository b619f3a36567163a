"""What the journal holds after the checkpoint, and what it should hold and does not."""

import re
import zlib
from collections import defaultdict
from typing import Any, NamedTuple

from miniworld.storage.disk import records
from miniworld.storage.disk.faults import Fault
from miniworld.storage.disk.files import PRIVATE, Folder
from miniworld.storage.markdown.layout import Counters
from miniworld.storage.past import lines
from miniworld.storage.past.checkpoint import CHECKPOINT, Checkpoint
from miniworld.storage.past.journal import read_tally
from miniworld.storage.past.lines import JOURNAL, Line, Position
from miniworld.storage.past.shapes import MALFORMED, changes_from, counters_from, memories_from
from miniworld.world.clock import timestamp
from miniworld.world.events import Remembered
from miniworld.world.text import clean, counted, one_line
from miniworld.world.transaction import Change

DAMAGED = f"{PRIVATE}/damaged"
_GAPS_NAMED, _LINE_SHOWN = 5, 60
_TYPED_LINE = re.compile(rb'\{"n":(\d{1,18}),"input":\["line",[^"]*"((?:[^"\\]|\\.)+)')


class _Entry(NamedTuple):
    label: str
    counters: Counters
    changes: list[Change]
    memories: list[Remembered]


class Tail:
    def __init__(self, folder: Folder, checkpoint: Checkpoint) -> None:
        self._folder, self.checkpoint = folder, checkpoint
        self.end = checkpoint.position
        self.counters = checkpoint.counters
        self.memories = list(checkpoint.memories)
        # For each field, the values that it went through.
        self.values: defaultdict[int, dict[str, list[Any]]] = defaultdict(dict)
        # Fields first changed after a missing entry, which may have changed them too.
        self.unsure: set[tuple[int, str]] = set()
        # The first and last number of each run of missing entries.
        self.gaps: list[tuple[int, int]] = []
        # The files that are not as they were written, each with what is wrong.
        self.damaged: dict[str, str] = {}
        self._entries: dict[int, _Entry] = {}
        self._remains: dict[int, str] = {}
        self._last = checkpoint.position.entries
        self._torn_after: int | None = None
        # Read before the journal, which may be growing.
        tally = read_tally(folder)
        self._starts_well = lines.is_intact(folder, checkpoint.position)
        self._read_files()
        if tally and tally > self._last and self._torn_after != tally - 1:
            self._last = tally
        self.end = self.end._replace(entries=self._last)
        self._put_in_order()
        was_closed = tally == 0 or (tally is None and bool(checkpoint.closed_as))
        self.losses = [*checkpoint.losses]
        if checkpoint.is_guessed and not was_closed and (tally or self._entries or folder.exists(CHECKPOINT)):
            cause = "It is damaged or missing. Changes that had long waited to be saved may be lost."
            self.losses.append(Fault(CHECKPOINT, 1, cause, "The rest was recovered from the journal."))
        if self.gaps or (self.damaged and (self._starts_well or not was_closed)):
            self.losses.append(self._loss(is_counted=tally is not None))
        self.losses = list(dict.fromkeys(self.losses))

    def _read_files(self) -> None:
        folder, start = self._folder, self.checkpoint.position
        later = [Position(file) for file in lines.files_in(folder) if file > start.file]
        sizes = [(folder.stamp(lines.path_of(each.file)) or (0, -1))[1] for each in (start, *later)]
        if sum(sizes) > lines.MAX_FILE_BYTES:
            raise records.PastLimit(JOURNAL, f"has more than {lines.MAX_FILE_BYTES // records.MB} MB unsaved")
        if not self._starts_well:
            states = {-1: "is missing", 0: "is empty"}
            self.damaged[lines.path_of(start.file)] = states.get(sizes[0], "is damaged")
            start = Position(start.file)
        for first in (start, *later):
            for line in lines.read(folder, first):
                self.end = line.after
                if line.torn:
                    self._torn_after = line.after.entries
                elif not (self._take(line) and line.follows):
                    self.damaged[lines.path_of(first.file)] = "is damaged"

    def _take(self, line: Line) -> bool:
        """Keep a line's entry, and say whether it was sound."""
        entry, number = line.content, line.after.entries
        if entry is None:
            if typed := _TYPED_LINE.match(line.remains):
                self._remains[int(typed[1])] = _quoted(typed[2].decode(errors="replace"))
            return False
        self._last = max(self._last, number)
        if "input" not in entry or number <= self.checkpoint.position.entries:
            return True
        try:
            kind, _, _, _, text, *_ = entry["input"]
            taken = _Entry(
                _quoted(text) if text else f"a {kind}" if kind == "tick" else f"the {_quoted(kind)} job",
                counters_from(entry["counters"]),
                changes_from(entry.get("changes", ())),
                memories_from(entry.get("memories", ())),
            )
        except MALFORMED:
            return False
        if line.follows or number not in self._entries:
            self._entries[number] = taken
        return True

    def _put_in_order(self) -> None:
        self._change(self.checkpoint.changes)
        before = self.checkpoint.position.entries
        for number in [*sorted(self._entries), self._last + 1]:
            if number > before + 1:
                self.gaps.append((before + 1, number - 1))
            if entry := self._entries.get(number):
                self._change(entry.changes)
                self.memories += entry.memories
                self.counters = entry.counters
            before = number

    def _change(self, changes: list[Change]) -> None:
        for id, key, before, after in changes:
            if self.gaps and key not in self.values[id]:
                self.unsure.add((id, key))
            self.values[id].setdefault(key, [before]).append(after)

    def _loss(self, *, is_counted: bool) -> Fault:
        path, state = next(iter(self.damaged.items()), (lines.path_of(self.end.file), "is cut short"))
        parts = [self._describe(*gap) for gap in self.gaps[:_GAPS_NAMED]]
        if len(self.gaps) > _GAPS_NAMED:
            parts.append(f"{sum(last - first + 1 for first, last in self.gaps[_GAPS_NAMED:]):,} more")
        if not is_counted:
            parts.append(f"whatever was done after {self._moment(self._last)}, if anything")
        lost = f"Lost: {'; '.join(parts)}." if parts else "No command is known to be lost."
        kept = f", and the file is kept in {DAMAGED}/" if any(map(self._has_bytes, self.damaged)) else ""
        return Fault(path, 1, f"The journal {state}. {lost}", f"Everything else was recovered{kept}.")

    def _describe(self, first: int, last: int) -> str:
        which = f"entry {first}" if first == last else f"entries {first} to {last}"
        legible = [text for number, text in sorted(self._remains.items()) if first <= number <= last]
        seemed = f", among them what reads as {', '.join(legible[:3])}" if legible else ""
        before = f" and before {self._entries[last + 1].label}" if last + 1 in self._entries else ""
        count = counted(last - first + 1, "command")
        return f"{count} ({which}{seemed}) after {self._moment(first - 1)}{before}"

    def _moment(self, number: int) -> str:
        if entry := self._entries.get(number):
            return entry.label
        clock = self.checkpoint.counters.clock
        return f"the last save (world time {timestamp(clock)})" if clock else "the last save"

    def _has_bytes(self, path: str) -> bool:
        return bool((self._folder.stamp(path) or (0, 0))[1])

    def keep_damaged(self) -> None:
        """Copy the damaged files to where the pruning of old journal files will not reach them."""
        paths = [*self.damaged, CHECKPOINT] if self.checkpoint.is_guessed else [*self.damaged]
        for path in filter(self._has_bytes, paths):
            with records.opened(self._folder, path) as file:
                raw = file.read() if file else b""
            stem, _, extension = path.rpartition("/")[2].partition(".")
            self._folder.write(f"{DAMAGED}/{stem}-{zlib.crc32(raw):08x}.{extension}", raw)


def losses_without_a_journal(tally: int) -> list[Fault]:
    """With both the journal and the checkpoint gone, the tally alone shows that the world was not closed."""
    if not tally:
        return []
    cause = f"The journal and saved.json are missing. Lost: whatever of entries 1 to {tally} was not saved."
    return [Fault(JOURNAL, 1, cause, "The world is as its files have it.")]


def _quoted(text: str) -> str:
    text = one_line(clean(text[: _LINE_SHOWN + 1]))
    return f"`{text[:_LINE_SHOWN]}{'…' * (len(text) > _LINE_SHOWN)}`"
