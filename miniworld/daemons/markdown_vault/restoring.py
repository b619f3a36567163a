"""Makes an open vault's files those of a snapshot. All is unpacked first, so a full disk changes nothing."""

from contextlib import suppress
from dataclasses import replace

from miniworld.storage.catalog import TRASH, Record
from miniworld.storage.disk import batch
from miniworld.storage.disk.faults import MAX_MEMORY_FILE_BYTES, Fault, Unreadable
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.merge import Conflict
from miniworld.storage.past.recovery import files_behind
from miniworld.storage.past.snapshots import AS_PLAYED, AS_TYPED, Contents
from miniworld.storage.reading import reader
from miniworld.storage.vault import Vault

_REMEDY = "Mend that, and restore again."


class Restore:
    def __init__(self, store: Vault, contents: Contents) -> None:
        self._store, self._folder, self._contents = store, store.folder, contents
        self._steps: list[batch.Step] = []
        self.failures: list[Fault] = []
        # Those whose last good text must be read again, in case the file is broken in the snapshot too.
        self.reread: list[Record] = []

    def unpack(self) -> None:
        """Plan the steps, and put the files that differ where the steps will find them."""
        ours, theirs = reader.world_paths(self._store.catalog), self._contents.paths
        for path in sorted(ours - set(theirs)):
            try:
                if (present := self._folder.content(path, MAX_MEMORY_FILE_BYTES)) is not None:
                    self._steps.append(batch.Remove(path, batch.digest(present)))
            except Unreadable:
                continue  # The snapshot of the present lacks it too, so it must stay.
        for path in theirs:
            try:
                self._plan(path, path in ours)
            except Unreadable as error:
                self.failures.append(Fault(path, 1, error.cause, _REMEDY))
        self._folder.sync_names(batch.UNPACKED)

    def _plan(self, path: str, is_ours: bool) -> None:
        folder = self._folder
        present = batch.digest(folder.content(path, MAX_MEMORY_FILE_BYTES))
        raw = self._contents.read(path)
        if present == (wanted := batch.digest(raw)):
            return
        if present and not is_ours:
            # This file is no longer part of the world, so the snapshot of the present lacks it.
            self._steps.append(batch.Rename(path, f"{TRASH}/replaced/{path}", insist=True))
        name = f"{wanted}-{len(self._steps)}"
        folder.move(folder.stage(f"{batch.UNPACKED}/{name}", raw), f"{batch.UNPACKED}/{name}")
        self._steps.append(batch.Put(path, present if is_ours else "", name))

    def run(self, clock: float | None = None) -> set[str]:
        """Replace the files, and give the paths to read again. The present must be in a snapshot by now.

        With a `clock`, a start that has to finish the work goes back to that time.
        """
        store, catalog = self._store, self._store.catalog
        why = "the file was broken when the snapshot was taken, and read"
        typed = [
            Conflict(path, ("as typed",), text, why)
            for path, text in self._contents.other_versions(AS_TYPED).items()
        ]
        played = self._contents.other_versions(AS_PLAYED)
        checkpoint = store.checkpoint()
        steps = list(map(batch.as_data, self._steps))
        try:
            conflicts, good = checkpoint.conflicts + typed, checkpoint.last_good | played
            counters = checkpoint.counters._replace(clock=clock or checkpoint.counters.clock)
            store.write_checkpoint(
                replace(
                    checkpoint,
                    counters=counters,
                    changes=[],
                    conflicts=conflicts,
                    last_good=good,
                    steps=steps,
                )
            )
        except OSError:
            # It may be on disk all the same, and the next start must not carry out what was refused.
            store.write_checkpoint(checkpoint)
            raise
        # Changes that wait for a broken file belong to the present, and must not be merged into the past.
        self.reread = files_behind(catalog)
        for record in self.reread:
            record.fields = catalog.world_fields(record)
        catalog.last_good = catalog.last_good | played
        for record in filter(None, map(catalog.files.get, played)):
            with suppress(Unreadable):
                record.document = Document(played[record.path].encode())
                self.reread.append(record)
        batch.run(self._folder, self._steps)
        store.keep_conflicts(typed)
        self.failures += [
            Fault(step.path, 1, f"{step.error or 'It was left as it was'}.", _REMEDY)
            for step in self._steps
            if not step.done
        ]
        return {step.path for step in self._steps} | {record.path for record in self.reread}
