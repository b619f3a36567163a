"""Serves snapshots, restoring and undo."""

import asyncio

from miniworld.commands import requests
from miniworld.commands.building.undo import UNDO
from miniworld.daemons.hub import Answer, Hub, Viewer
from miniworld.daemons.markdown_vault.sync import Runner, Sync, here
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import Refusal, UserError
from miniworld.storage.past import playback, snapshots
from miniworld.storage.reading import reader
from miniworld.storage.reading.intake import Origin


class History:
    def __init__(self, hub: Hub, keeper: WorldKeeper, sync: Sync) -> None:
        self._keeper, self._sync, self.store = keeper, sync, sync.store
        hub.serve(requests.TakeSnapshot, self._serve_snapshot)
        hub.serve(requests.ListSnapshots, self._serve_snapshots)
        hub.serve(requests.Restore, self._serve_restore)
        hub.serve(requests.Undo, self._serve_undo)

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

    async def _serve_snapshot(self, request: requests.TakeSnapshot, viewer: Viewer | None) -> Answer:
        async def take() -> str:
            name = snapshots.new_name(self.store.folder, request.name)
            return await self._take_snapshot(name, asyncio.to_thread)

        name = await self._sync.alone(take)
        return Answer(f"Snapshot taken: {name}")

    async def _serve_snapshots(self, request: requests.ListSnapshots, viewer: Viewer | None) -> Answer:
        return Answer(snapshots.describe(self.store.folder))

    async def _serve_restore(self, request: requests.Restore, viewer: Viewer | None) -> Answer:
        store = self.store

        async def restore() -> Answer:
            name = snapshots.find(store.folder, request.name).name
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

    async def _serve_undo(self, request: requests.Undo, viewer: Viewer | None) -> Answer:
        async def undo() -> Answer:
            entry = await asyncio.to_thread(playback.last_undoable, self.store.folder, request.builder)
            if entry is None:
                raise Refusal("You have built nothing that can be undone.")
            outcome = self._keeper.apply(UNDO, actor=request.builder, data=entry)
            if not outcome.ok:
                raise Refusal(outcome.output)
            self._sync.urgent = True
            return Answer(outcome.output)

        return await self._sync.alone(undo)
