"""MarkdownVault: loads, journals, saves and watches the folder."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from miniworld.commands import requests
from miniworld.commands.engine.inputs import Outcome
from miniworld.commands.games import is_a_move
from miniworld.daemons.hub import Answer, Daemon, Hub, Viewer
from miniworld.daemons.markdown_vault.sync import Sync, here
from miniworld.daemons.markdown_vault.time_travel import History
from miniworld.daemons.markdown_vault.watch import Watcher
from miniworld.daemons.text_manager import TextManager
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import Refusal, UserError
from miniworld.rules.wiring.rulings import RULING
from miniworld.storage.catalog import Record
from miniworld.storage.disk.faults import Fault, Unreadable
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.memories import in_order, read_recent
from miniworld.storage.past.timeline import Move
from miniworld.storage.vault import DiskError, Vault
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import counted

_SYNC_SECONDS = 0.4
_AUTOSAVE_SECONDS = 2.0
# In a crowded world a save is slow, and saves then come less often. The journal covers the wait.
_REST_PER_SAVE = 15
_LONGEST_REST = 30.0


class MarkdownVault(Daemon):
    def __init__(self, hub: Hub, keeper: WorldKeeper, texts: TextManager, *, is_watched: bool = True) -> None:
        """Nobody edits a guest's playthrough by hand, and watching takes a thread."""
        super().__init__(hub)
        self._is_watched = is_watched
        self._keeper = keeper
        self.store = Vault(hub.path, hub.world, texts.read)
        self.store.checkout.seeded = hub.config.seed is not None
        keeper.id_base = self.store.checkout.id_base
        self.sync = Sync(hub, keeper, self.store)
        self._watcher = Watcher(self.store.folder, self.store.looks_unfinished, self.sync.all_paths)
        self.notice_listeners = self.sync.notice_listeners
        self.history = History(hub, keeper, self.sync)
        # In a game, the line that each person has typed, until some part of it is journalled as a move.
        self._typed: dict[int | None, Move] = {}
        hub.serve(requests.Save, self._serve_save)

    async def start(self) -> None:
        self.store.open()
        self.sync.is_open = True
        self._keeper.journal = self._journal
        if self.store.has_unsaved:
            await self.sync.save(here)
        self.sync.report()
        self.spawn(self._keep_synced())
        self.spawn(self._keep_saved())
        if self._is_watched:
            self.spawn(self._keep_watch())

    async def stop(self) -> None:
        async with self.sync.turn:
            await super().stop()
            await self._watcher.close()
            if not self.sync.is_open:
                return
            self.sync.is_open = False
            try:
                if self.store.folder.is_in_place or self.store.has_unsaved:
                    await self.sync.save(here)
                    self.sync.report()
                    self.store.close()
            finally:
                self._keeper.journal = self._refuse
                self.store.release()

    @staticmethod
    def _refuse(outcome: Outcome) -> None:
        raise Refusal("The world has closed.")

    @contextmanager
    def noting(self, move: Move, actors: list[int]) -> Iterator[None]:
        """Have the first thing that each of these does meanwhile journalled as that move."""
        self._typed.update(dict.fromkeys(actors, move))
        try:
            yield
        finally:
            self._typed = {actor: other for actor, other in self._typed.items() if other is not move}

    def _journal(self, outcome: Outcome) -> None:
        command, actor = outcome.command, outcome.tx.input.actor
        is_move = actor in self._typed and (outcome.tx.input.kind == RULING or is_a_move(outcome))
        move = self._typed.pop(actor) if is_move else None
        try:
            self.store.record(outcome.tx, command.role if command and command.undoable else None, move)
        except DiskError as error:
            self.hub.report("disk", str(error), "error", public="The world cannot be stored at present.")
            raise
        if "disk" in self.hub.status:
            self.hub.report("disk", "")
        # Links in other files, and the rules that use them, should not lag behind a rename.
        if outcome.tx.changes and any(
            change.key == "name" and change.before for change in outcome.tx.changes
        ):
            self.sync.urgent = True

    @property
    def faults(self) -> list[Fault]:
        return self.store.faults

    def memory_folder(self, character: int) -> str | None:
        """Relative to the vault. It may not exist yet."""
        return self.store.diary.folder_of(character)

    def unsaved_memories(self, character: int) -> list[Memory]:
        """Those that may not be in the character's files yet."""
        return self.store.diary.unsaved_of(character)

    async def saved_memories(self, character: int, limit: int) -> list[Memory]:
        """Read the character's latest memories from its files, in a thread."""
        folder, home = self.store.folder, self.memory_folder(character)
        unsaved = self.unsaved_memories(character)
        found = (
            await asyncio.to_thread(lambda: read_recent(folder, in_order(folder.walk(home)), limit))
            if home
            else None
        )
        return list(dict.fromkeys([*(found.memories if found else ()), *unsaved]))

    async def save(self) -> int:
        """Returns how many files were written. Raises UserError, naming the file, if any could not be."""
        written = await self.sync.alone(self.sync.save)
        if self.store.catalog.suspended or self.store.unsaved_faults:
            raise UserError(
                "\n".join(["Not everything could be saved.", *map(str, self.store.unsaved_faults[:10])])
            )
        return written

    async def refresh(self) -> None:
        """Takes in every edit now, without waiting for the watcher."""
        await self.sync.alone(lambda: self.sync.read(self.sync.all_paths()))

    async def source_of(self, obj: WorldObject) -> tuple[str, str]:
        """The path and text of an object's file, with everything saved."""
        await self.sync.alone(self.sync.save)
        if self._record_of(obj).document is None:
            self.store.catalog.dirty[obj.id].add("name")
            await self.save()
        path = self._record_of(obj).path
        return path, self.store.text_of(path)

    async def write_source(self, obj: WorldObject, text: str, base: str) -> None:
        """Saves `text`, which was typed over `base`, as an outside editor would. It is live on return."""

        async def write() -> None:
            self.sync.absorb([self._record_of(obj).path])
            path = self._record_of(obj).path
            self.store.write_text(path, text)
            with suppress(Unreadable):
                self.sync.absorb([path], ancestors={path: Document(base.encode(errors="replace"))})
            self.sync.absorb([path])
            await self.sync.save()

        if text != base:
            await self.sync.alone(write)

    def _record_of(self, obj: WorldObject) -> Record:
        if obj.id not in self.store.catalog.objects:
            raise UserError(f"{obj.name or 'That'} has no file any more.")
        return self.store.catalog.objects[obj.id]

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
        waited, rest = 0.0, _AUTOSAVE_SECONDS
        while True:
            await asyncio.sleep(_SYNC_SECONDS)
            waited += _SYNC_SECONDS
            due = self.sync.urgent or waited >= self.hub.world.setting("autosave", rest)
            owed = self.store.needs_save or self.sync.waiting_edit or "disk" in self.hub.status
            if (due and owed) or self.store.journal.is_lost:
                began = time.monotonic()
                await self.survive(self.sync.save)
                spent = time.monotonic() - began
                waited, rest = 0.0, min(max(_AUTOSAVE_SECONDS, spent * _REST_PER_SAVE), _LONGEST_REST)

    async def _keep_watch(self) -> None:
        while True:
            paths = await self._watcher.changes()
            await self.survive(partial(self.sync.read, paths))

    async def survive(self, work: Callable[[], Coroutine[Any, Any, object]]) -> None:
        try:
            await self.sync.alone(work)
        except UserError as error:
            self.hub.report("disk", str(error), "error")
        except Exception as error:
            # Whatever one file provokes, saving and watching must go on.
            self.hub.log.exception("The vault failed")
            self.hub.report("fault", f"MarkdownVault failed ({error!r}); see .miniworld/logs/", "error")

    async def _serve_save(self, request: requests.Save, viewer: Viewer | None) -> Answer:
        try:
            written = await self.save()
        except UserError:
            if viewer and viewer.is_wizard:
                raise
            raise Refusal("Not everything could be saved. A wizard can see why.") from None
        return Answer(
            f"Saved {counted(written, 'file')}." if written else "Saved: the files were up to date."
        )
