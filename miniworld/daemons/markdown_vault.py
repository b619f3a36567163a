"""MarkdownVault: loads, journals, saves and watches the folder."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from miniworld.commands.edits import EDIT, Edit
from miniworld.commands.engine import Outcome
from miniworld.commands.history import UNDO
from miniworld.daemons.hub import Answer, Daemon, Hub, Message, Viewer
from miniworld.daemons.markdown_vault_watch import Watcher
from miniworld.daemons.text_manager import TextManager
from miniworld.daemons.world_keeper import WorldKeeper
from miniworld.errors import Refusal, UserError
from miniworld.storage import history, reader, snapshots
from miniworld.storage.catalog import Record
from miniworld.storage.document import Document
from miniworld.storage.faults import Fault, Unreadable
from miniworld.storage.files import is_markdown
from miniworld.storage.intake import Origin
from miniworld.storage.vault import DiskError, Vault
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import counted
from miniworld.world.transaction import Request

T = TypeVar("T")

_SYNC_SECONDS = 0.4
_AUTOSAVE_SECONDS = 2.0
# A save is repeated for what a person changed under it, or links that it made read otherwise.
_SAVE_ROUNDS = 3


async def _here(work: Callable[..., None], *arguments: Any) -> None:
    """In place of `asyncio.to_thread`, where no input may come in between."""
    work(*arguments)


class MarkdownVault(Daemon):
    def __init__(self, hub: Hub, keeper: WorldKeeper, texts: TextManager) -> None:
        super().__init__(hub)
        self._keeper = keeper
        self.store = Vault(hub.path, hub.world, texts.reader)
        self._watcher = Watcher(self.store.folder.root, self.store.looks_unfinished, self._all_paths)
        # One of saving, reading edits and restoring at a time.
        self._turn = asyncio.Lock()
        self._is_open = False
        self._urgent = False
        # Read from the files, but refused because the journal could not take it.
        self._waiting_edit: Edit | None = None
        # Told of conflicts and of each new fault.
        self.notice_listeners: list[Callable[[str], None]] = []
        self._told: set[Fault] = set()
        hub.handlers.update(
            save=self._serve_save,
            snapshot=self._serve_snapshot,
            snapshots=self._serve_snapshots,
            restore=self._serve_restore,
            undo=self._serve_undo,
        )
        hub.views.update(faults=self._view_faults, history=self._view_history)

    async def start(self) -> None:
        self.store.open()
        self._is_open = True
        self._keeper.journal = self._journal
        if self.store.has_unsaved:
            await self._save(_here)
        self._report()
        self.spawn(self._keep_synced())
        self.spawn(self._keep_saved())
        self.spawn(self._keep_watch())

    async def stop(self) -> None:
        async with self._turn:
            await super().stop()
            await self._watcher.close()
            if not self._is_open:
                return
            self._is_open = False
            try:
                await self._save(_here)
                self._report()
                self.store.close()
            finally:
                self._keeper.journal = self._refuse
                self.store.release()

    @staticmethod
    def _refuse(outcome: Outcome) -> None:
        raise Refusal("The world has closed.")

    def _journal(self, outcome: Outcome) -> None:
        command = outcome.command
        try:
            self.store.record(outcome.tx, command.role if command and command.undoable else None)
        except DiskError as error:
            self.hub.report("disk", str(error), "error", public="The world cannot be stored at present.")
            raise
        if "disk" in self.hub.status:
            self.hub.report("disk", "")
        # Links in other files, and the rules that use them, should not lag behind a rename.
        if outcome.tx.changes and any(
            change.key == "name" and change.before for change in outcome.tx.changes
        ):
            self._urgent = True

    @property
    def faults(self) -> list[Fault]:
        return self.store.faults

    def memory_folder(self, character: int) -> str | None:
        """Relative to the vault. It may not exist yet."""
        return self.store.diary.folder_of(character)

    def unsaved_memories(self, character: int) -> list[Memory]:
        """Those that may not be in the character's files yet."""
        return self.store.diary.unsaved_of(character)

    async def save(self) -> int:
        """Returns how many files were written. Raises UserError, naming the file, if any could not be."""
        written = await self._alone(self._save)
        if self.store.catalog.suspended or self.store.unsaved_faults:
            raise UserError(
                "\n".join(["Not everything could be saved.", *map(str, self.store.unsaved_faults[:10])])
            )
        return written

    async def refresh(self) -> None:
        """Takes in every edit now, without waiting for the watcher."""
        await self._alone(lambda: self._read(self._all_paths()))

    async def write_id(self, obj: WorldObject) -> None:
        """Puts a provisional id in its file, for those who must know the object again on any machine."""
        if record := self.store.catalog.objects.get(obj.id):
            self.store.catalog.pinned.add(record)
            self.store.catalog.outdated.add(record)
        await self.save()

    async def source_of(self, obj: WorldObject) -> tuple[str, str]:
        """The path and text of an object's file, with everything saved."""
        await self._alone(self._save)
        if self._record_of(obj).document is None:
            await self.write_id(obj)
        path = self._record_of(obj).path
        return path, self.store.text_of(path)

    async def write_source(self, obj: WorldObject, text: str, base: str) -> None:
        """Saves `text`, which was typed over `base`, as an outside editor would. It is live on return."""

        async def write() -> None:
            self._absorb([self._record_of(obj).path])
            path = self._record_of(obj).path
            self.store.write_text(path, text)
            with suppress(Unreadable):
                self._absorb([path], ancestors={path: Document(base.encode(errors="replace"))})
            self._absorb([path])
            await self._save()

        if text != base:
            await self._alone(write)

    def _record_of(self, obj: WorldObject) -> Record:
        if obj.id not in self.store.catalog.objects:
            raise UserError(f"{obj.name or 'That'} has no file any more.")
        return self.store.catalog.objects[obj.id]

    async def _alone(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Runs to its end even if the caller gives up, since half a save must never be forgotten."""

        async def in_turn() -> T:
            async with self._turn:
                if not self._is_open:
                    raise Refusal("The world has closed.")
                try:
                    return await work()
                finally:
                    self._report()

        task = asyncio.ensure_future(in_turn())
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(task)

    async def _keep_synced(self) -> None:
        journal = self.store.journal
        while True:
            await asyncio.sleep(_SYNC_SECONDS)
            if journal.position != journal.synced:
                try:
                    with self.store.writing("The journal was not synced"):
                        await asyncio.to_thread(journal.sync)
                except DiskError as error:
                    self.hub.report("disk", str(error), "error")

    async def _keep_saved(self) -> None:
        waited = 0.0
        while True:
            await asyncio.sleep(_SYNC_SECONDS)
            waited += _SYNC_SECONDS
            due = self._urgent or waited >= self.hub.world.setting("autosave", _AUTOSAVE_SECONDS)
            if (due and (self.store.needs_save or self._waiting_edit)) or self.store.journal.is_lost:
                waited = 0.0
                await self._survive(self._save)

    async def _keep_watch(self) -> None:
        while True:
            paths = await self._watcher.changes()
            await self._survive(partial(self._read, paths))

    async def _survive(self, work: Callable[[], Coroutine[Any, Any, object]]) -> None:
        try:
            await self._alone(work)
        except UserError as error:
            self.hub.report("disk", str(error), "error")
        except Exception as error:
            # Whatever one file provokes, saving and watching must go on.
            self.hub.log.exception("The vault failed")
            self.hub.report("fault", f"MarkdownVault failed ({error!r}); see .miniworld/logs/", "error")

    def _all_paths(self) -> set[str]:
        return reader.all_paths(self.store.catalog, self.store.diary)

    def _settled(self, paths: set[str]) -> set[str]:
        """Leaves to the patient watcher the files that an editor may be in the middle of saving."""
        return {path for path in paths if not (is_markdown(path) and self.store.looks_unfinished(path))}

    async def _read(self, paths: set[str]) -> None:
        store = self.store
        paths = reader.not_as_seen(store.catalog, store.diary, paths)
        if paths and self._absorb(paths, origin=store.origin_of(paths)):
            # The files now say something new, and recovery must measure from that.
            with store.writing("An edit was not recorded"):
                store.write_checkpoint(store.checkpoint())
            self._urgent |= bool(store.catalog.outdated)

    def _absorb(
        self,
        paths: Iterable[str],
        reread: Iterable[Record] = (),
        origin: Origin = Origin.EDITOR,
        ancestors: Mapping[str, Document] | None = None,
    ) -> bool:
        """True if any file said something new."""
        self.store.postponed.update(paths)
        if self.store.unfinished:
            return False
        self._apply_waiting_edit()
        paths, self.store.postponed = self.store.postponed, set()
        intake = self.store.absorb(paths, reread, origin, ancestors)
        self._waiting_edit = intake.edit or None
        self._apply_waiting_edit()
        return intake.found_news

    def _apply_waiting_edit(self) -> None:
        if self._waiting_edit:
            outcome = self._keeper.apply(EDIT, data=self._waiting_edit.as_data())
            if not outcome.ok:
                raise UserError(f"An edit to the files is waiting. {outcome.refusal}")
            if not outcome.left_a_mark:
                with suppress(DiskError):
                    self.store.record(outcome.tx)
            self._waiting_edit = None

    async def _save(self, run: Callable[..., Coroutine[Any, Any, None]] = asyncio.to_thread) -> int:
        store = self.store
        self._urgent = False
        if self._waiting_edit or store.postponed or store.catalog.suspended:
            self._absorb(())
        if store.catalog.suspended:
            return 0
        written = 0
        with store.writing("The world was not saved"):
            if store.journal.is_lost:
                store.restore_private_folder()
            for _ in range(_SAVE_ROUNDS):
                if not store.has_unsaved:
                    break
                save = store.plan_save()
                await run(store.run_save, save)
                store.finish_save(save)
                written += sum(step.done for step in save.steps)
                self._absorb(self._settled(save.rescan), save.reread)
                if save.failures or not (save.rescan or store.catalog.outdated):
                    break
            if store.journal.is_full:
                store.seal_journal()
                store.begin_journal_file()
            else:
                await run(store.write_checkpoint, store.checkpoint())
        self.hub.report("disk", "")
        return written

    def _report(self) -> None:
        errors = [fault for fault in self.faults if not fault.warning]
        notices, self.store.notices = self.store.notices, []
        notices += [str(fault) for fault in errors if fault not in self._told][:5]
        self._told = set(errors)
        more = f" (and {len(errors) - 1} more: miniworld check)" if errors[1:] else ""
        self.hub.report("vault", f"{errors[0]}{more}" if errors else "", "warning")
        for notice in notices:
            self.hub.log.warning("%s", notice)
            for listener in self.notice_listeners:
                listener(notice)

    async def _view_faults(self, viewer: Viewer, arguments: dict[str, Any]) -> Message:
        if not viewer.is_wizard:
            raise Refusal("Only a wizard may see what is wrong in the files.")
        return {"faults": [fault._asdict() for fault in self.faults]}

    async def _view_history(self, viewer: Viewer, arguments: dict[str, Any]) -> Message:
        """The command line's way in. Only the owner of the vault is given a wizard's seat with no body."""
        if not viewer.is_wizard or viewer.character or arguments.get("action") not in ("snapshot", "restore"):
            raise Refusal("Only the host may do that.")
        request = Request(arguments["action"], None, {"name": str(arguments.get("name", ""))})
        return {"text": (await self.hub.handlers[request.kind](request, viewer)).text}

    async def _serve_save(self, request: Request, viewer: Viewer | None) -> Answer:
        try:
            written = await self.save()
        except UserError:
            if viewer and viewer.is_wizard:
                raise
            raise Refusal("Not everything could be saved. A wizard can see why.") from None
        return Answer(
            f"Saved {counted(written, 'file')}." if written else "Saved: the files were up to date."
        )

    async def _take_snapshot(self, name: str, run: Callable[..., Coroutine[Any, Any, None]]) -> str:
        store = self.store
        await self._read(self._settled(self._all_paths()))
        await self._save(_here)
        with store.writing("No snapshot was taken"):
            store.seal_journal()
            store.begin_journal_file(snapshot=name)
            await run(
                snapshots.take,
                store.folder,
                name,
                reader.world_paths(store.catalog),
                store.journal.position.file,
            )
        return name

    async def _serve_snapshot(self, request: Request, viewer: Viewer | None) -> Answer:
        async def take() -> str:
            name = snapshots.new_name(self.store.folder, request.data["name"])
            return await self._take_snapshot(name, asyncio.to_thread)

        name = await self._alone(take)
        return Answer(f"Snapshot taken: {name}")

    async def _serve_snapshots(self, request: Request, viewer: Viewer | None) -> Answer:
        return Answer(snapshots.describe(self.store.folder))

    async def _serve_restore(self, request: Request, viewer: Viewer | None) -> Answer:
        store = self.store

        async def restore() -> Answer:
            name = snapshots.find(store.folder, request.data["name"]).name
            files = snapshots.contents(store.folder, name)
            before = await self._take_snapshot(snapshots.name_before_restore(store.folder), _here)
            paths = store.replace_files(files)
            self._absorb(paths, origin=Origin.RESTORE)
            await self._save(_here)
            if store.restore_failures:
                raise UserError(
                    "\n".join([f"{name} is only partly restored.", *map(str, store.restore_failures)])
                )
            return Answer(f"Restored {name}. What was here is kept: restore {before}")

        return await self._alone(restore)

    async def _serve_undo(self, request: Request, viewer: Viewer | None) -> Answer:
        async def undo() -> Answer:
            entry = await asyncio.to_thread(history.last_undoable, self.store.folder, request.actor)
            if entry is None:
                raise Refusal("You have built nothing that can be undone.")
            outcome = self._keeper.apply(UNDO, actor=request.actor, data=entry)
            if not outcome.ok:
                raise Refusal(outcome.output)
            self._urgent = True
            return Answer(outcome.output)

        return await self._alone(undo)
