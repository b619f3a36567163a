"""Serves snapshots, restoring and undo."""

import asyncio
from contextlib import nullcontext

from miniworld.commands import requests
from miniworld.commands.building.undo import UNDO
from miniworld.daemons.hub import Answer, Hub, Viewer
from miniworld.daemons.markdown_vault.restoring import Restore
from miniworld.daemons.markdown_vault.sync import Sync, here
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import Refusal, UserError
from miniworld.storage.past import playback, snapshots, timeline
from miniworld.storage.past.recovery import files_behind
from miniworld.storage.reading import reader
from miniworld.storage.reading.intake import Origin
from miniworld.storage.writing.saving import Save


class History:
    def __init__(self, hub: Hub, keeper: WorldKeeper, sync: Sync) -> None:
        self._keeper, self._sync, self.store = keeper, sync, sync.store
        hub.serve(requests.TakeSnapshot, self._serve_snapshot)
        hub.serve(requests.ListSnapshots, self._serve_snapshots)
        hub.serve(requests.Restore, self._serve_restore)
        hub.serve(requests.Undo, self._serve_undo)

    async def bring_level(self) -> tuple[set[str], dict[str, bytes]]:
        """Save, and give the world's paths and what belongs in the files that could not be saved."""
        await self._sync.read(self._sync.settled(self._sync.all_paths()))
        await self._sync.save(here)
        store, catalog = self.store, self.store.catalog
        if store.save_failures or store.diary.unsaved or (catalog.suspended and store.has_unsaved):
            why = [*map(str, store.unsaved_faults[:10])] or ["A memory file is being changed. Try again."]
            raise UserError("\n".join(["No snapshot was taken: not everything could be saved.", *why]))
        # An editor may empty or remove a file on its way to saving it.
        known = (record for record in catalog.objects.values() if record.document and record.document.raw)
        emptied = [record for record in known if (store.folder.stamp(record.path) or (0, 0))[1] == 0]
        save = Save(catalog, store.diary, {})
        unwritten = {record.path: save.rendered(record) for record in {*files_behind(catalog), *emptied}}
        for record in catalog.files.values():
            if record.broken and record.path not in unwritten and record.document and record.document.raw:
                unwritten[record.path + snapshots.AS_PLAYED] = record.document.text.encode(errors="replace")
        return reader.world_paths(catalog), unwritten

    def _mark_journal(self, **about: str | int) -> int:
        """Start the journal file that a snapshot can be replayed from, and give its number."""
        self.store.seal_journal()
        self.store.begin_journal_file(**about)
        return self.store.journal.position.file

    async def _serve_snapshot(self, request: requests.TakeSnapshot, viewer: Viewer | None) -> Answer:
        folder = self.store.folder

        async def take() -> Answer:
            name = snapshots.new_name(folder, request.name)
            paths, unwritten = await self.bring_level()
            if self.store.catalog.suspended:
                raise UserError(f"No snapshot was taken. {self.store.unsaved_faults[0]}")
            snapshots.require_room(folder, paths)
            with self.store.writing("No snapshot was taken"):
                first = self._mark_journal(snapshot=name)
                files = await asyncio.to_thread(snapshots.gather, folder, paths, unwritten)
                await asyncio.to_thread(snapshots.take, folder, name, files, first)
            broken = (path.removesuffix(snapshots.AS_PLAYED) for path in unwritten)
            remarks = [f"{path} is broken, so it is kept both as typed and as played." for path in broken]
            return Answer("\n".join([f"Snapshot taken: {name}", *sorted(remarks)]))

        return await self._sync.alone(take)

    async def _serve_snapshots(self, request: requests.ListSnapshots, viewer: Viewer | None) -> Answer:
        return Answer(snapshots.describe(self.store.folder))

    async def _serve_restore(self, request: requests.Restore, viewer: Viewer | None) -> Answer:
        store = self.store

        async def restore() -> Answer:
            snapshot = snapshots.find(store.folder, request.name)
            try:
                with snapshots.opened(store.folder, snapshot) as contents:
                    restoring = Restore(store, contents)
                    before = await self._make_ready(restoring, snapshot.journal)
                    with store.writing("Nothing was restored"):
                        paths = restoring.run()
                self._sync.absorb(paths, restoring.reread, origin=Origin.RESTORE)
                await self._sync.save(here)
            finally:
                store.clear_unpacked()
            kept = f"What was here is kept: restore {before}"
            if failures := restoring.failures[:10]:
                verdict = f"{snapshot.name} is only partly restored. {kept}"
                raise UserError("\n".join([verdict, *map(str, failures)]))
            return Answer(f"Restored {snapshot.name}. {kept}")

        return await self._sync.alone(restore)

    async def _make_ready(self, restoring: Restore, back_to: int) -> str:
        """Unpack the past and keep the present as a snapshot, whose name is given."""
        folder = self.store.folder
        paths, unwritten = await self.bring_level()
        snapshots.require_room(folder, paths)
        name, files = snapshots.name_before_restore(folder), snapshots.gather(folder, paths, unwritten)
        with self.store.writing("Nothing was restored"):
            restoring.unpack()
            first = self._mark_journal(snapshot=name, undo=timeline.UNDO_STOPS, restores=back_to)
            snapshots.take(folder, name, files, first)
        return name

    async def _serve_undo(self, request: requests.Undo, viewer: Viewer | None) -> Answer:
        async def undo() -> Answer:
            entry = await asyncio.to_thread(playback.last_undoable, self.store.folder, request.builder)
            if entry is None:
                raise Refusal("You have built nothing that can be undone.")
            with viewer.answering(request.builder) if viewer else nullcontext():
                outcome = self._keeper.apply(UNDO, actor=request.builder, data=entry)
            if not outcome.ok:
                raise Refusal(outcome.output)
            self._sync.urgent = True
            return Answer(outcome.output)

        return await self._sync.alone(undo)
