"""An open vault: loads a world, journals its inputs, saves it and takes in edits. It has no tasks."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from miniworld.errors import UserError
from miniworld.storage.catalog import Catalog, ReadTexts, Record
from miniworld.storage.disk import batch, lock
from miniworld.storage.disk.faults import MAX_FILE_BYTES, Fault, Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder, FolderGone, is_markdown
from miniworld.storage.markdown.document import Document, decode
from miniworld.storage.markdown.layout import CONFLICTS_FILE, Counters, refuse_newer
from miniworld.storage.markdown.merge import Conflict
from miniworld.storage.past import journal, state
from miniworld.storage.past.checkpoint import CHECKPOINT, Checkpoint
from miniworld.storage.past.journal import Journal
from miniworld.storage.past.lines import JOURNAL, Position, path_of
from miniworld.storage.past.recovery import Recovery, unsaved_changes
from miniworld.storage.past.shapes import MALFORMED
from miniworld.storage.past.tail import Tail, losses_without_a_journal
from miniworld.storage.past.timeline import Move
from miniworld.storage.reading import reader
from miniworld.storage.reading.intake import Intake, Origin
from miniworld.storage.sharing.checkout import Checkout
from miniworld.storage.writing import conflicts, trash
from miniworld.storage.writing.diary import Diary
from miniworld.storage.writing.saving import SAFE_IN_JOURNAL, Save
from miniworld.world.components.memory import NOTE
from miniworld.world.transaction import Transaction
from miniworld.world.world import World

# No editor saves this many files in the same instant.
_FILES_IN_A_CHECKOUT = 8
_GIT_LAG_NS = 10**8


class DiskError(UserError):
    """The disk is full, read-only or otherwise refuses to store the world."""


class Vault:
    def __init__(self, path: Path, world: World, read_texts: ReadTexts) -> None:
        self.folder, self.world = Folder(path), world
        self._read_texts = read_texts
        self.checkout = Checkout(self.folder.root)
        self.journal = Journal(self.folder)
        # Things to tell the person, which the daemon takes away.
        self.notices: list[str] = []
        self.save_failures: list[Fault] = []
        # What damage to the journal has cost.
        self.losses: list[Fault] = []
        # Changed paths that could not be taken in yet.
        self.postponed: set[str] = set()
        # While a save is planned and not finished, the catalog is ahead of the files.
        self.unfinished: Save | None = None
        self._edited = False
        self._lock: FileLock | None = None
        self._checkpoint = Checkpoint()
        self._last_fields: dict[int, dict[str, Any]] = {}
        self._conflicts: list[Conflict] = []

    @contextmanager
    def writing(self, what: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if isinstance(error, FolderGone) or not self.folder.is_in_place:
                raise DiskError(
                    f"{what}, because the folder {self.folder.root} has been renamed, moved or deleted. "
                    "Saving has stopped. Put it back, or close the world and open it where it is now."
                ) from error
            raise DiskError(
                f"{what}, because {self.folder.root} cannot be written: {error.strerror or error}. "
                "Free some space or make the folder writable, and try again."
            ) from error

    def require_in_place(self, what: str) -> None:
        with self.writing(what):
            self.folder.require_in_place()

    def load(self) -> None:
        """Fills the world with the files and whatever the journal adds to them. It writes nothing."""
        reader.require_world(self.folder)
        self._load(Checkpoint.read(self.folder))

    def _load(self, checkpoint: Checkpoint | None) -> Tail | None:
        catalog = self.catalog = Catalog(self.folder, self.world, self._read_texts, self.checkout)
        self.diary = Diary(catalog)
        tail = Tail(self.folder, checkpoint) if checkpoint else None
        if tail:
            catalog.last_good, catalog.stand_ins = tail.checkpoint.last_good, tail.checkpoint.stand_ins
            catalog.links.former.update(tail.checkpoint.former)
            for entry in tail.checkpoint.known:
                catalog.ledger.note(entry)
            self._checkpoint = tail.checkpoint
            tail.counters._replace(clock=0).raise_in(self.world)
        reader.load(catalog, may_write=self._lock is not None)
        if tail:
            if self.world.clock == tail.checkpoint.stated_clock or tail.checkpoint.is_vague:
                tail.counters.raise_in(self.world)
            try:
                recovery = Recovery(catalog, self.diary, tail)
            except MALFORMED as error:
                raise UserError(
                    f"The journal in {self.folder.root / JOURNAL} makes no sense. "
                    "Move that folder and saved.json away to open the world as it was last saved."
                ) from error
            self._last_fields, self.losses = recovery.last_fields, tail.losses
            self._conflicts = tail.checkpoint.conflicts + recovery.conflicts
            self.journal.position = tail.end
        else:
            self.journal.position = Position(entries=journal.read_tally(self.folder) or 0)
            self.losses = losses_without_a_journal(self.journal.position.entries)
        reader.load_memories(catalog, self.diary)
        return tail

    def open(self) -> None:
        """Takes the lock, loads, and makes ready to journal."""
        reader.require_world(self.folder)
        try:
            with self.writing("The world cannot be opened"):
                self._lock = lock.acquire(self.folder)
                # A process that was killed may have made folders and not synced them.
                self.folder.unsynced.update(("", PRIVATE))
                checkpoint = Checkpoint.read(self.folder)
                steps = batch.from_data(checkpoint.steps if checkpoint else ())
                if stuck := batch.run(self.folder, steps, repeating=True):
                    raise DiskError(
                        f"The last save cannot be finished. {stuck.path}: {stuck.error}. Make it writable."
                    )
                self._start_journal(self._load(checkpoint))
                self.clear_unpacked()
        except BaseException:
            self.release()
            raise

    def _start_journal(self, tail: Tail | None) -> None:
        if tail:
            tail.keep_damaged()
        self.write_ledger()
        self.keep_conflicts([])
        if tail:
            old = tail.checkpoint
            size = (self.folder.stamp(path_of(old.position.file)) or (0, 0))[1]
            ends_there = tail.end == old.position and size == old.position.offset and not tail.damaged
            if ends_there and not self.losses and self._is_as_closed(old):
                self.journal.resume(old.position, old.entries_start)
                self._checkpoint = replace(self._checkpoint, closed_as="")
                return
        self.begin_journal_file()

    def _is_as_closed(self, checkpoint: Checkpoint) -> bool:
        if checkpoint.counters != Counters.of(self.world):
            return False
        return checkpoint.closed_as == state.fingerprint(self.world) + state.memory_mark(self.world)

    def begin_journal_file(self, prepared: state.Dump | None = None, /, **about: Any) -> None:
        """Starts a file from the present state. No save may be under way."""
        self.journal.begin((prepared or state.Dump(self.world)).text(), **about)
        self.write_checkpoint(self.checkpoint())
        self.journal.prune()

    def seal_journal(self) -> str:
        """Records the state that a replay must have reached by this point."""
        fingerprint = state.fingerprint(self.world)
        self.journal.append({"reached": fingerprint}, is_input=False)
        return fingerprint

    def record(self, tx: Transaction, undo_role: str | None = None, move: Move | None = None) -> None:
        """Journals an applied input. If this raises, the input must be rolled back and refused.

        `undo_role` marks it as one that `@undo` takes back, for somebody with that role. `move` marks where
        a game's `undo` goes back to.
        """
        entry = journal.entry_of(tx)
        if undo_role and tx.changes:
            entry["undo"] = undo_role
        if move:
            entry["move"] = move
        if self.catalog.suspended and self.journal.is_lost:
            raise DiskError("That was not done, because both world.md and the journal are gone.")
        try:
            self.journal.append(entry, plain=journal.is_plain(tx))
        except OSError:
            with self.writing("That was not done"):
                raise
        dirty = self.catalog.dirty
        for id, key, before, _ in tx.changes:
            if ":" not in key or key.startswith(NOTE):
                dirty[id].add(key)
            if id not in self.world.objects and before is not None and tx.input.kind != "edit":
                self._last_fields.setdefault(id, {})[key] = before
        self.diary.unsaved += tx.memories

    @property
    def has_unsaved(self) -> bool:
        catalog = self.catalog
        return bool(self.unfinished or self.diary.unsaved or catalog.outdated or any(catalog.dirty.values()))

    @property
    def needs_save(self) -> bool:
        """As `has_unsaved`, but not for changes that only wait for a broken file to be mended."""
        news = (
            self.journal.position != self._checkpoint.position or self.diary.unsaved or self.catalog.outdated
        )
        return bool(news or self.unfinished or self.save_failures or self.postponed or self._edited)

    @property
    def unsaved_faults(self) -> list[Fault]:
        """Why some changes are in the journal alone."""
        catalog = self.catalog
        waiting = [record for record in self._broken() if catalog.dirty.get(record.id)]
        waiting += [catalog.root] if catalog.suspended else []
        return self.save_failures + [
            fault for record in waiting for fault in catalog.faults.get(record.path, ())
        ]

    @property
    def faults(self) -> list[Fault]:
        return sorted(
            [*(fault for faults in self.catalog.faults.values() for fault in faults), *self.save_failures]
        )

    def checkpoint(self) -> Checkpoint:
        catalog = self.catalog
        return Checkpoint(
            self.journal.position,
            self.journal.entries_start,
            Counters.of(self.world),
            catalog.stated_counters(catalog.root.document or Document()).clock,
            unsaved_changes(catalog),
            list(self.diary.unsaved),
            last_good={r.path: r.document.text for r in self._broken() if r.document and r.document.raw},
            former=self._former_names(),
            stand_ins={key: catalog.root.fields[key] for key in ("start", "player")},
            known=list(catalog.ledger.unwritten),
            conflicts=list(self._conflicts),
            losses=self.losses,
        )

    def write_checkpoint(self, checkpoint: Checkpoint) -> None:
        """Safe in a thread."""
        encoded = checkpoint.encoded()
        journal.require_room(encoded, "the record of the save")
        self.journal.sync()
        self.folder.sync_names()
        self.folder.move(self.folder.stage(CHECKPOINT, encoded), CHECKPOINT)
        self._checkpoint = checkpoint
        self.folder.sync_names(PRIVATE)

    def plan_save(self) -> Save:
        """The save that the disk cut short, if there is one, else a new one."""
        catalog = self.catalog
        if self.unfinished:
            return self.unfinished
        for id in list(catalog.dirty):
            if id in self.world.objects and id not in catalog.objects:
                trash.revive(catalog, id)
                if id in catalog.objects and catalog.objects[id].key:
                    self.diary.returned.add(id)
        last_fields, self._last_fields, self._edited = self._last_fields, {}, False
        self.unfinished = Save(catalog, self.diary, last_fields)
        next(self.unfinished.planning)
        return self.unfinished

    def run_save(self, save: Save) -> None:
        """Safe in a thread. The steps are put on record first, so that a crash cannot leave half of them."""
        if not save.steps:
            return
        ledger, steps = self.catalog.ledger, list(map(batch.as_data, save.steps))
        # The ledger now describes the files as they will be, so it must not reach the disk before the steps.
        known, former = list(ledger.unwritten), dict(self.catalog.links.former)
        self.write_checkpoint(replace(self._checkpoint, steps=steps, known=known, former=former))
        ledger.write()
        if stuck := batch.run(self.folder, save.steps):
            raise DiskError(f"{stuck.path} was not saved: {stuck.error}. {SAFE_IN_JOURNAL}")

    def finish_save(self, save: Save) -> None:
        self.unfinished = None
        save.finish()
        self.save_failures = save.failures
        self.keep_conflicts(save.conflicts)

    def absorb(
        self,
        paths: Iterable[str],
        reread: Iterable[Record],
        origin: Origin,
        ancestors: Mapping[str, Document] | None,
    ) -> Intake:
        """Reads these files. The edit must be applied before anything else is absorbed or saved."""
        intake = reader.absorb(self.catalog, self.diary, paths, reread, origin, ancestors)
        self._edited |= intake.found_news and self.has_unsaved
        self.keep_conflicts(intake.conflicts)
        return intake

    def write_ledger(self) -> None:
        """Call it before an edit is journalled, since recovery must give its files the same ids."""
        ledger, old = self.catalog.ledger, self._checkpoint
        former = old.former | self._former_names()
        if ledger.unwritten and old.position.file and (old.known or former != old.former):
            # The ledger is about to forget the old names, which links may still use.
            self.write_checkpoint(replace(old, former=former, known=list(ledger.unwritten)))
        ledger.write()

    def _former_names(self) -> dict[str, int]:
        catalog = self.catalog
        in_use = catalog.outdated or catalog.to_mend or self._broken()
        return dict(catalog.links.former) if in_use else {}

    def _broken(self) -> list[Record]:
        records = map(self.catalog.files.get, self.catalog.faults)
        return [record for record in records if record and record.broken]

    def looks_unfinished(self, path: str) -> bool:
        """Whether an editor may be half way through saving this."""
        stamp = self.folder.stamp(path)
        record = self.catalog.files.get(path)
        known = bool(record and record.document and record.document.raw) or self.diary.knows(path)
        if stamp:
            return known and not stamp[1]
        # What is gone and has no extension may have been a folder.
        return known or "." not in path.rpartition("/")[2]

    def origin_of(self, paths: set[str]) -> Origin:
        """Git writes its index after the files that it checks out."""
        written = [stamp[0] for path in paths if is_markdown(path) and (stamp := self.folder.stamp(path))]
        index = self.folder.stamp(".git/index")
        by_git = written and index and 0 <= index[0] - max(written) < _GIT_LAG_NS
        return Origin.CHECKOUT if by_git or len(written) >= _FILES_IN_A_CHECKOUT else Origin.EDITOR

    def text_of(self, path: str) -> str:
        return decode(self.folder.content(path) or b"")[0]

    def write_text(self, path: str, text: str) -> None:
        """Refuses, with the line, what would be a broken file."""
        raw = text.encode(errors="replace")
        try:
            if not text.strip() or len(raw) > MAX_FILE_BYTES:
                raise Unreadable("The text is empty or too long.", "To remove something, use @destroy.")
            document = Document(raw)
        except Unreadable as error:
            raise UserError(str(error.at(path))) from error
        if path == self.catalog.root.path:
            refuse_newer(document)
        with self.writing(f"{path} was not saved"):
            self.folder.write(path, raw)

    def clear_unpacked(self) -> None:
        """Call it only while no restore is on record as under way."""
        if self.folder.is_in_place and self.folder.exists(batch.UNPACKED) and not self._checkpoint.steps:
            with suppress(Unreadable):
                shutil.rmtree(self.folder.locate(batch.UNPACKED), ignore_errors=True)

    def keep_conflicts(self, found: list[Conflict]) -> None:
        self._conflicts += found
        if self._conflicts:
            # If the disk is full, the conflicts stay in the list for the next try.
            with suppress(OSError, Unreadable):
                conflicts.keep(self.catalog, self._conflicts)
                paths = ", ".join(sorted({conflict.path for conflict in self._conflicts})[:3])
                self.notices.append(
                    f"You and the world both changed {paths}. The other value is in {CONFLICTS_FILE}."
                )
                self._conflicts = []

    def restore_private_folder(self) -> None:
        """Starts again after the journal was lost, or all of `.miniworld`, which `git clean -x` deletes.

        No save may be under way.
        """
        if not self.folder.exists(lock.LOCK):
            self._lock = lock.acquire(self.folder)
        self.catalog.ledger.write(whole=True)
        self.begin_journal_file()

    def close(self) -> None:
        """Call it after the last save."""
        try:
            with self.writing("The world was not closed cleanly"):
                closed_as = self.seal_journal() + state.memory_mark(self.world)
                self.write_checkpoint(replace(self.checkpoint(), closed_as=closed_as, losses=[]))
                if not self.has_unsaved:
                    self.journal.note_tally(0)
        finally:
            self.release()

    def release(self) -> None:
        self.journal.close()
        if self._lock:
            self._lock.release()
            self._lock = None
