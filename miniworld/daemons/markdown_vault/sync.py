"""Keeps a world and its files level with each other, one save or one batch of edits at a time."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from miniworld.commands.building.edits import EDIT, REWIND, Edit, Rewind
from miniworld.daemons.hub import Hub
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import Refusal, UserError
from miniworld.storage.catalog import Record
from miniworld.storage.disk.faults import Fault
from miniworld.storage.disk.files import is_markdown
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.merge import Conflict
from miniworld.storage.past.state import Dump
from miniworld.storage.reading import reader
from miniworld.storage.reading.check import faults_across_files
from miniworld.storage.reading.intake import Origin
from miniworld.storage.vault import DiskError, Vault

T = TypeVar("T")
Runner = Callable[..., Coroutine[Any, Any, None]]

# A save is repeated for what a person changed under it, or links that it made read otherwise.
_SAVE_ROUNDS = 3
_SLICE_SECONDS = 0.002


async def here(work: Callable[..., None], *arguments: Any) -> None:
    """In place of `asyncio.to_thread`, where no input may come in between."""
    work(*arguments)


async def _work_through(pauses: Iterator[None], *, politely: bool) -> None:
    """Politely, it lets inputs in every few milliseconds."""
    resumed = time.monotonic()
    for _ in pauses:
        if politely and time.monotonic() - resumed > _SLICE_SECONDS:
            await asyncio.sleep(0)
            resumed = time.monotonic()


class Sync:
    """`read`, `absorb` and `save` are for work that is running under `alone`."""

    def __init__(self, hub: Hub, keeper: WorldKeeper, store: Vault) -> None:
        self.hub, self._keeper, self.store = hub, keeper, store
        self.turn = asyncio.Lock()
        self.is_open = False
        # The next save should not wait for its usual time.
        self.urgent = False
        # Read from the files, but refused because the journal could not take it.
        self.waiting_edit: Edit | None = None
        # What the world held, when the edit began to wait, in the fields that it sets.
        self._overwritten: dict[tuple[int, str], Any] | None = None
        # Told of conflicts and of each new fault.
        self.notice_listeners: list[Callable[[str], None]] = []
        self._told: set[Fault] = set()
        # Faults across files take a look at the whole world, so they are kept until it has changed.
        self._across: list[Fault] = []
        self._reviewed_at: tuple[int, ...] = ()

    async def alone(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Runs to its end even if the caller gives up, since half a save must never be forgotten."""

        async def in_turn() -> T:
            async with self.turn:
                if not self.is_open:
                    raise Refusal("The world has closed.")
                try:
                    return await work()
                finally:
                    self.report()

        task = asyncio.ensure_future(in_turn())
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(task)

    def all_paths(self) -> set[str]:
        return reader.all_paths(self.store.catalog, self.store.diary)

    def settled(self, paths: set[str]) -> set[str]:
        """Leaves to the patient watcher the files that an editor may be in the middle of saving."""
        return {path for path in paths if not (is_markdown(path) and self.store.looks_unfinished(path))}

    async def read(self, paths: set[str]) -> None:
        store = self.store
        # After a large save, nearly all of these are our own writes, and each must be opened to tell.
        paths = await asyncio.to_thread(reader.not_as_seen, store.catalog, store.diary, paths)
        if paths:
            self._reviewed_at = ()
        if (origin := store.origin_of(paths)) is Origin.CHECKOUT:
            # The watcher may have reported only part of it so far, and half a commit is no world.
            paths |= await asyncio.to_thread(reader.not_as_seen, store.catalog, store.diary, self.all_paths())
        if paths and self.absorb(paths, origin=origin):
            # The files now say something new, and recovery must measure from that.
            with store.writing("An edit was not recorded"):
                store.write_checkpoint(store.checkpoint())
            self.urgent |= bool(store.catalog.outdated)
            if any(store.catalog.dirty.get(record.id) for record in store.catalog.supplied):
                await self.save(here)

    def absorb(
        self,
        paths: Iterable[str],
        reread: Iterable[Record] = (),
        origin: Origin = Origin.EDITOR,
        ancestors: Mapping[str, Document] | None = None,
        rewind: Rewind | None = None,
    ) -> bool:
        """True if any file said something new."""
        self.store.postponed.update(paths)
        self.store.require_in_place("The files are not being read")
        if self.store.unfinished:
            return False
        self._apply_waiting_edit()
        paths, self.store.postponed = self.store.postponed, set()
        intake = self.store.absorb(paths, reread, origin, ancestors)
        intake.edit.rewind = rewind
        self.waiting_edit = intake.edit or None
        if intake.found_news:
            self._reviewed_at = ()
        try:
            self._apply_waiting_edit()
        except UserError:
            self._overwritten = {(id, key): self._held(id, key) for id, key, _ in intake.edit.puts}
            raise
        return intake.found_news

    def _apply_waiting_edit(self) -> None:
        with self.store.writing("An edit to the files is waiting"):
            self.store.write_ledger()
        if self.waiting_edit:
            overtaken = self._catch_up(self.waiting_edit)
            kind = REWIND if self.waiting_edit.rewind else EDIT
            outcome = self._keeper.apply(kind, data=self.waiting_edit.as_data())
            if not outcome.ok:
                raise UserError(f"An edit to the files is waiting. {outcome.refusal}")
            if not outcome.left_a_mark:
                with suppress(DiskError):
                    self.store.record(outcome.tx)
            self.waiting_edit = self._overwritten = None
            self.store.keep_conflicts(overtaken)

    def _held(self, id: int, key: str) -> Any:
        return obj.fields.get(key) if (obj := self.store.world.get(id)) else None

    def _catch_up(self, edit: Edit) -> list[Conflict]:
        """Allow for the commands that came while an edit waited, and give the values that it will replace."""
        if self._overwritten is None:
            return []
        edit.recent = {owner: self.store.diary.recent_of(owner) for owner in edit.recent}
        return [
            Conflict(record.path, (key,), held)
            for (id, key), before in self._overwritten.items()
            if (held := self._held(id, key)) not in (before, None)
            and (record := self.store.catalog.objects.get(id))
        ]

    async def save(self, run: Runner = asyncio.to_thread) -> int:
        store = self.store
        self.urgent = False
        store.require_in_place("The world was not saved")
        if self.waiting_edit or store.postponed or store.catalog.suspended:
            self.absorb(())
        if store.catalog.suspended:
            return 0
        written = 0
        with store.writing("The world was not saved"):
            if store.journal.is_lost and not store.unfinished:
                store.restore_private_folder()
            for _ in range(_SAVE_ROUNDS):
                if not store.has_unsaved:
                    break
                save = store.plan_save()
                await _work_through(save.planning, politely=run is not here)
                await run(store.run_save, save)
                store.finish_save(save)
                written += sum(step.done for step in save.steps)
                news = self.absorb(self.settled(save.rescan), save.reread)
                if save.failures or not (news or save.rescan or store.catalog.outdated):
                    break
            await run(store.write_checkpoint, store.checkpoint())
            if store.journal.is_lost:
                store.restore_private_folder()
            if store.journal.is_full:
                dump = Dump(store.world)
                await _work_through(dump.preparing(), politely=run is not here)
                await run(store.journal.sync)
                store.seal_journal()
                store.begin_journal_file(dump)
        self.hub.report("disk", "")
        return written

    def _faults(self) -> list[Fault]:
        """All that is written and does not take effect, errors first."""
        # A command can mend a fault, by making the room or the exit that a rule names.
        watched = ("rules", "name", "exits", "prototype", "components") if self._across else ("rules",)
        revisions = tuple(self.hub.world.revisions[key] for key in watched)
        if revisions != self._reviewed_at:
            self._across = faults_across_files(self.store.catalog, self.hub.registry)
            self._reviewed_at = revisions
        return sorted(dict.fromkeys([*self.store.faults, *self._across]), key=lambda fault: fault.warning)

    def report(self) -> None:
        faults = self._faults()
        errors = [fault for fault in faults if not fault.warning]
        notices, self.store.notices = self.store.notices, []
        notices += [str(fault) for fault in errors if fault not in self._told][:5]
        self._told = set(errors)
        more = f" (and {len(faults) - 1} more: miniworld check)" if faults[1:] else ""
        shown = [*map(str, self.store.losses), *(f"{fault}{more}" for fault in faults[:1])]
        self.hub.report("vault", " ".join(shown), "warning")
        for notice in notices:
            self.hub.log.warning("%s", notice)
            for listener in self.notice_listeners:
                listener(notice)
