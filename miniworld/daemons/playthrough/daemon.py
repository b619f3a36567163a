"""Playthrough: keeps one playing of a game up with its source, and serves saves, `undo` and `restart`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

from miniworld.commands import requests
from miniworld.commands.building.edits import EDIT, REWIND, Edit, Rewind
from miniworld.commands.games import GAME, PROPOSE, add_player
from miniworld.daemons.event_weaver import EventWeaver
from miniworld.daemons.hub import Answer, Daemon, Handler, Hub, Viewer
from miniworld.daemons.markdown_vault.daemon import MarkdownVault
from miniworld.daemons.markdown_vault.restoring import Restore
from miniworld.daemons.markdown_vault.sync import here
from miniworld.daemons.markdown_vault.watch import Watcher
from miniworld.daemons.playthrough import saves, undoing
from miniworld.daemons.playthrough.agreement import Agreement
from miniworld.daemons.playthrough.source import Source
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import Refusal, UserError
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.layout import WORLD_FILE, read_counters
from miniworld.storage.past import playback, snapshots
from miniworld.storage.playthroughs.edition import Edition
from miniworld.storage.playthroughs.places import is_source, source_of
from miniworld.storage.reading.intake import Origin
from miniworld.world.components.actor import Actor
from miniworld.world.components.rules import Contestant
from miniworld.world.fields import PLAYER
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill, listing, one_line
from miniworld.world.transaction import Request

R = TypeVar("R", bound=Request)

#: Set in the reply to a line that put the world back, and to one that made a save.
REWOUND, SAVED = "rewound", "saved"
# The member of a save that holds its edition.
_EDITION = "source.json"


class Playthrough(Daemon):
    """In any other vault it has no source, does nothing, and takes the commands of a game away."""

    def __init__(
        self,
        hub: Hub,
        keeper: WorldKeeper,
        vault: MarkdownVault,
        weaver: EventWeaver,
        host: Playthrough | None,
    ) -> None:
        """The `host` is another playthrough of the game, which watches the source for both."""
        super().__init__(hub)
        self._keeper, self._vault, self._weaver, self._host = keeper, vault, weaver, host
        self._sync, self._store = vault.sync, vault.store
        game = source_of(hub.path)
        hub.world.is_being_built = is_source(hub.path)
        self._source = Source(game, self._sync) if game else None
        self._shelf, self._agreement = saves.Shelf(self._store.folder), Agreement()
        self._watcher: Watcher | None = None
        self._followers: list[Playthrough] = []
        hub.serve(requests.SaveGame, self._for_a_person(self._save))
        hub.serve(requests.ListSaves, self._for_a_person(self._list))
        hub.serve(requests.LoadGame, self._for_a_person(self._load))
        hub.serve(requests.Restart, self._for_a_person(self._restart))
        hub.serve(requests.UndoMove, self._for_a_person(self._undo))
        hub.serve(requests.AddPlayer, self._add_player)
        if game:
            hub.registry.swap("@newplayer", add_player)
        else:
            hub.registry.withdraw(GAME)

    @property
    def is_game(self) -> bool:
        return self._source is not None

    @property
    def source(self) -> Source:
        if self._source is None:
            raise Refusal("This world is no playthrough of a game.")
        return self._source

    async def start(self) -> None:
        if not self._source:
            return
        self._source.open()
        await self.follow()
        if self._host:
            self._host._followers.append(self)
        else:
            folder = self._source.folder
            self._watcher = Watcher(
                folder, lambda path: not (folder.stamp(path) or (0, 0))[1], self._source.all_paths
            )
            self.spawn(self._keep_watch(self._watcher))

    async def stop(self) -> None:
        await super().stop()
        if self._watcher:
            await self._watcher.close()
        if self._host and self in self._host._followers:
            self._host._followers.remove(self)

    async def follow(self) -> None:
        """Take in the author's edits now, without waiting for the watcher."""
        await self._vault.survive(self.source.follow)

    async def admit(self, name: str, role: str) -> WorldObject:
        return await self._sync.alone(partial(self.source.admit, name, role))

    async def _keep_watch(self, watcher: Watcher) -> None:
        while True:
            await watcher.changes()
            for playthrough in [self, *self._followers]:
                if playthrough is self or playthrough in self._followers:
                    await playthrough.follow()

    async def _add_player(self, request: requests.AddPlayer, viewer: Viewer | None) -> Answer:
        newcomer = await self._sync.alone(partial(self.source.admit, request.name, PLAYER, may_lead=False))
        if request.description:
            self._keeper.apply(EDIT, data=Edit([(newcomer.id, "description", request.description)]).as_data())
        place = newcomer.room.name if newcomer.room else "no room"
        return Answer(f"{newcomer.label} is in {place}, ready to be played.", {"created": newcomer.id})

    def _for_a_person(self, work: Callable[[R, Viewer], Coroutine[Any, Any, Answer]]) -> Handler[R]:
        def serve(request: R, viewer: Viewer | None) -> Awaitable[Answer]:
            if viewer is None:
                raise Refusal("That is for somebody at a screen.")
            return self._sync.alone(partial(work, request, viewer))

        return serve

    def _text(self, message: str, viewer: Viewer, **values: str) -> str:
        actor = viewer.character.name if viewer.character else "The host"
        return fill(self.hub.world.text(f"text:game.{message}"), {"actor": actor, **values})

    # Saving

    async def _save(self, request: requests.SaveGame, viewer: Viewer) -> Answer:
        name = request.name or saves.UNNAMED
        self._shelf.require_room_for(name)
        message = "save.replaced.actor" if self._shelve(name, await self._present(), viewer) else "save.actor"
        return Answer(self._text(message, viewer, name=name), {SAVED: name})

    async def _list(self, request: requests.ListSaves, viewer: Viewer) -> Answer:
        return Answer(self._shelf.describe())

    async def _present(self) -> dict[str, bytes]:
        """Save, and give the files of a save of this moment."""
        store = self._store
        # The beats of `Every` rules are otherwise left to the journal.
        store.catalog.outdated.add(store.catalog.root)
        paths, unwritten = await self._vault.history.bring_level()
        snapshots.require_room(store.folder, paths)
        return snapshots.gather(store.folder, paths, unwritten) | {_EDITION: self.source.edition.encoded()}

    def _shelve(self, name: str, files: dict[str, bytes], viewer: Viewer) -> bool:
        player, remarks = viewer.character or self.hub.world.player, []
        if player and player.has(Contestant):
            contestant = Contestant(player)
            remarks = [
                player.room.name[:80] if player.room else "",
                f"score {contestant.score:g}" if contestant.scores else "",
                contestant.ending,
            ]
        entry = self._store.journal.position.entries
        moment = saves.Moment(self._keeper.clock.now(), entry, ", ".join(filter(None, remarks)))
        with self._store.writing("The game was not saved"):
            return self._shelf.keep(name, files, moment)

    # Going back

    def _others(self, viewer: Viewer) -> list[int]:
        """Give those whom somebody else is playing now."""
        everyone = (each.id for each in self.hub.world.all_with(Actor))
        return [id for id in everyone if self._weaver.is_attended(id) and id not in viewer.characters]

    def _ask_the_others(self, line: str, viewer: Viewer) -> Answer | None:
        """Give the reply to a proposal that still waits for somebody."""
        others = self._others(viewer)
        if not (missing := sorted(self._agreement.still_needed(line, viewer.characters, set(others)))):
            return None
        self._keeper.apply(
            PROPOSE, data={"to": missing, "text": self._text("propose.others", viewer, line=line)}
        )
        names = listing(self.hub.world.objects[id].name for id in missing)
        types = "type" if missing[1:] else "types"
        return Answer(self._text("propose.actor", viewer, names=names, types=types, line=line))

    def _rewind(self, message: str, clock: float, to: int, viewer: Viewer, **values: str) -> Rewind:
        news = self._text(f"{message}.others", viewer, **values)
        return Rewind(by=message, clock=clock, to=to, told=self._others(viewer), news=news)

    async def _load(self, request: requests.LoadGame, viewer: Viewer) -> Answer:
        save = self._shelf.find(request.name)
        moment = saves.moment_of(save)
        if waiting := self._ask_the_others(f"load {save.name}", viewer):
            return waiting
        # It is read whole first, since the present may be about to take its name.
        with snapshots.opened(self._store.folder, save) as stored:
            edition = Edition.decoded(stored.extra(_EDITION), f'The save "{save.name}"')
            files = stored.everything()
        contents = snapshots.held(save.name, self.source.fitted(files, edition, is_played=True))
        rewind = self._rewind("load", moment.clock, moment.entry, viewer, name=save.name)
        await self._put_back(contents, edition, rewind, saves.BEFORE_LOAD, viewer)
        return Answer(self._text("load.actor", viewer, name=save.name), {REWOUND: True})

    async def _restart(self, request: requests.Restart, viewer: Viewer) -> Answer:
        if waiting := self._ask_the_others("restart", viewer):
            return waiting
        await self.source.follow()
        files = self.source.fitted(self.source.edition.files, self.source.edition, is_played=False)
        clock = read_counters(Document.salvage(files[WORLD_FILE]), []).clock or self._keeper.opening_time()
        # A second restart must not replace the way back from the first with the beginning.
        is_begun = playback.has_moves(self._store.folder) or not self._shelf.called(saves.BEFORE_RESTART)
        kept_as = saves.BEFORE_RESTART if is_begun else ""
        contents, rewind = snapshots.held("the start", files), self._rewind("restart", clock, 0, viewer)
        await self._put_back(contents, self.source.edition, rewind, kept_as, viewer)
        return Answer(self._text("restart.actor", viewer), {REWOUND: True})

    async def _put_back(
        self, contents: snapshots.Contents, edition: Edition, rewind: Rewind, kept_as: str, viewer: Viewer
    ) -> None:
        """Make these files the world, as `restore` does, and then take in the edits made since."""
        store, present = self._store, await self._present()
        restoring = Restore(store, contents)
        try:
            with store.writing("The game was not put back"):
                restoring.unpack()
                if kept_as:
                    self._shelve(kept_as, present, viewer)
                # After a crash, an edition that is too old only has its edits taken in again.
                self.source.hold(edition)
                paths = restoring.run(rewind["clock"])
            self._sync.absorb(paths, restoring.reread, origin=Origin.RESTORE, rewind=rewind)
            await self._sync.save(here)
        finally:
            store.clear_unpacked()
        if restoring.failures:
            raise UserError(
                "\n".join(["The game is only partly put back.", *map(str, restoring.failures[:10])])
            )
        await self.source.follow()

    async def _undo(self, request: requests.UndoMove, viewer: Viewer) -> Answer:
        store, world = self._store, self.hub.world
        await self._vault.history.bring_level()
        past = playback.last_move(store.folder)
        if past is None:
            raise Refusal("There is no move to take back.")
        if past.actor not in viewer.characters:
            mover = other.name if (other := world.get(past.actor)) else "somebody else"
            raise Refusal(f"The last move was made by {mover}, and only they can take it back.")
        edit, clock = undoing.reversal(world, past.changes), world.clock
        edit.rewind = self._rewind("undo", past.move.clock, past.entry - 1, viewer)
        if not (outcome := self._keeper.apply(REWIND, data=edit.as_data())).ok:
            world.clock = clock
            raise Refusal(outcome.output)
        store.catalog.outdated.add(store.catalog.root)  # It may state a time that has not come.
        await self._sync.save(here)
        with store.writing("What was undone is still remembered"):
            paths = undoing.unsay(store, past.memories)
        self._sync.absorb(paths, origin=Origin.RESTORE)
        await self._sync.save(here)
        await self.source.follow()
        return Answer(self._text("undo.actor", viewer, line=one_line(past.move.line)), {REWOUND: True})
