"""A playthrough's tie to its game: the edition that it holds, its guests, and catching up with both."""

from collections.abc import Mapping
from pathlib import Path

from miniworld.daemons.markdown_vault.sync import Sync, here
from miniworld.daemons.playthrough.following import Update, numbered
from miniworld.daemons.playthrough.guests import Guest, is_called, read_guests, with_guests, write_guests
from miniworld.errors import UserError
from miniworld.storage.disk import records
from miniworld.storage.disk.files import Folder
from miniworld.storage.markdown.codec import stated_id
from miniworld.storage.markdown.document import Document
from miniworld.storage.playthroughs.edition import EDITION, Edition, read_source
from miniworld.storage.playthroughs.places import MAIN
from miniworld.storage.reading.reader import world_file
from miniworld.world.objects import WorldObject

_NOT_TAKEN_IN = "An edit to the game was not taken in"


class Source:
    """All but `all_paths` is for work that is running under `Sync.alone`."""

    def __init__(self, path: Path, sync: Sync) -> None:
        self.folder, self._sync, self._store = Folder(path), sync, sync.store
        self.edition = Edition()
        self._guests: list[Guest] = []
        # Those of them whose files the playthrough holds, and who can therefore be let in.
        self._seated: list[Guest] = []
        self._is_hosts = sync.store.folder.root.name == MAIN

    def open(self) -> None:
        own = self._store.folder
        try:
            self.edition = Edition.decoded(records.whole(own, EDITION) or b"", str(own.root / EDITION))
        except UserError as error:
            # Only the edits that were made meanwhile are missed, until a restart.
            self._sync.hub.log.error("%s The game's present files stand in for it.", error)
            self.edition = Edition(read_source(self.folder, {})[0])
        self._guests = read_guests(own)
        if not self.edition.ids:
            self.hold(self._with_ids(self.edition))

    def all_paths(self) -> set[str]:
        return set(self.edition.files)

    def hold(self, edition: Edition) -> None:
        with self._store.writing(_NOT_TAKEN_IN):
            self._store.folder.write(EDITION, edition.encoded())
        self.edition = edition

    def _with_ids(self, edition: Edition) -> Edition:
        known = map(self._store.catalog.files.get, edition.files.keys() - edition.ids.keys())
        edition.ids.update((record.path, record.id) for record in known if record and record.is_object)
        return edition

    def fitted(self, files: Mapping[str, bytes], edition: Edition, *, is_played: bool) -> dict[str, bytes]:
        """Give files to put back, each stating its object's id. In those that play wrote, an id stands."""
        fitted = dict(files)
        for path in files.keys() & edition.ids.keys():
            raw, id, record = files[path], edition.ids[path], self._store.catalog.files.get(path)
            is_in_place = record and record.id == id and record.document and record.document.raw == raw
            if not is_in_place and not (is_played and stated_id(Document.salvage(raw))):
                fitted[path] = numbered(raw, id)
        return fitted

    async def follow(self) -> None:
        """Take in whatever has changed in the game's files."""
        files, faults = read_source(self.folder, self.edition.files)
        shown = f"{faults[0]} The game goes on with the file as it was." if faults else ""
        # An author tries their game as a player, and must still be told.
        self._sync.hub.report("source", shown, "warning", public=shown if self._is_hosts else None)
        if not self.folder.exists(world_file(self.folder)):
            return
        files = with_guests(self.folder.root, files, self._guests)
        if files != self.edition.files:
            await self._sync.save(here)
            if self._store.catalog.suspended:
                return
            with self._store.writing(_NOT_TAKEN_IN):
                update = Update(self._sync, self.edition, files)
                update.run()
            await self._sync.save(here)
            self.hold(self._with_ids(update.edition))
        self._seated = self._guests

    async def admit(self, name: str, role: str, *, may_lead: bool = True) -> WorldObject:
        """Give a guest's character, who is made if need be. The host plays the player of their own game."""
        known = next((guest for guest in self._guests if is_called(guest, name)), None)
        leads = may_lead and not (self._guests or self._is_hosts)
        guest = known._replace(role=role) if known else Guest(name, role, leads)
        if guest != known:
            guests = [*(other for other in self._guests if other is not known), guest]
            with self._store.writing(f"{name} cannot join"):
                write_guests(self._store.folder, guests)
            self._guests = guests
        if guest not in self._seated:
            await self.follow()
        world = self._store.world
        body = world.player if guest.leads else world.get(self.edition.ids.get(guest.path))
        if body and guest in self._seated:
            return body
        raise UserError(f"{name} has no character in this game. Its host can find out why: miniworld check")
