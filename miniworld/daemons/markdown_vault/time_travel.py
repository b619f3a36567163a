"""Serves snapshots, restoring and undo."""

import asyncio
from typing import Any

from miniworld.commands.building.undo import UNDO
from miniworld.daemons.hub import Answer, Hub, Message, Viewer
from miniworld.daemons.markdown_vault.sync import Runner, Sync, here
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import Refusal, UserError
from miniworld.storage.past import playback, snapshots
from miniworld.storage.reading import reader
from miniworld.storage.reading.intake import Origin
from miniworld.world.transaction import Request


class History:
    def __init__(self, hub: Hub, keeper: WorldKeeper, sync: Sync) -> None:
        self.hub, self._keeper, self._sync, self.store = hub, keeper, sync, sync.store
        hub.handlers.update(
            snapshot=self._serve_snapshot,
            snapshots=self._serve_snapshots,
            restore=self._serve_restore,
            undo=self._serve_undo,
        )
        hub.views["history"] = self._view_history

    async def _view_history(self, viewer: Viewer, arguments: dict[str, Any]) -> Message:
        """The command line's way in. Only the owner of the vault is given a wizard's seat with no body."""
        if not viewer.is_wizard or viewer.character or arguments.get("action") not in ("snapshot", "restore"):
            raise Refusal("Only the host may do that.")
        request = Request(arguments["action"], None, {"name": str(arguments.get("name", ""))})
        return {"text": (await self.hub.handlers[request.kind](request, viewer)).text}

    async def _take_snapshot(self, name: str, run: Runner, **about: str) -> str:
        store = self.store
        await self._sync.read(self._sync.settled(self._sync.all_paths()))
        await self._sync.save(here)
        with store.writing("No snapshot was taken"):
            store.seal_journal()
            store.begin_journal_file(snapshot=name, **about)
            paths = reader.world_paths(store.catalog)
            await run(snapshots.take, store.folder, name, paths, store.journal.position.file)
        return name

    async def _serve_snapshot(self, request: Request, viewer: Viewer | None) -> Answer:
        async def take() -> str:
            name = snapshots.new_name(self.store.folder, request.data["name"])
            return await self._take_snapshot(name, asyncio.to_thread)

        name = await self._sync.alone(take)
        return Answer(f"Snapshot taken: {name}")

    async def _serve_snapshots(self, request: Request, viewer: Viewer | None) -> Answer:
        return Answer(snapshots.describe(self.store.folder))

    async def _serve_restore(self, request: Request, viewer: Viewer | None) -> Answer:
        store = self.store

        async def restore() -> Answer:
            name = snapshots.find(store.folder, request.data["name"]).name
            files = snapshots.contents(store.folder, name)
            before = await self._take_snapshot(
                snapshots.name_before_restore(store.folder), here, undo=playback.UNDO_STOPS
            )
            paths = store.replace_files(files)
            self._sync.absorb(paths, origin=Origin.RESTORE)
            await self._sync.save(here)
            if store.restore_failures:
                raise UserError(
                    "\n".join([f"{name} is only partly restored.", *map(str, store.restore_failures)])
                )
            return Answer(f"Restored {name}. What was here is kept: restore {before}")

        return await self._sync.alone(restore)

    async def _serve_undo(self, request: Request, viewer: Viewer | None) -> Answer:
        async def undo() -> Answer:
            entry = await asyncio.to_thread(playback.last_undoable, self.store.folder, request.actor)
            if entry is None:
                raise Refusal("You have built nothing that can be undone.")
            outcome = self._keeper.apply(UNDO, actor=request.actor, data=entry)
            if not outcome.ok:
                raise Refusal(outcome.output)
            self._sync.urgent = True
            return Answer(outcome.output)

        return await self._sync.alone(undo)
