"""Starts a world's daemons in dependency order, hands out sessions, and stops it all in reverse."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack, aclosing
from functools import partial
from pathlib import Path
from typing import Self
from weakref import WeakSet

from miniworld.commands.engine import registry
from miniworld.commands.engine.matching import find_character
from miniworld.commands.engine.rights import USUAL_RIGHTS, Right
from miniworld.config import Config
from miniworld.daemons.chronicler import Chronicler
from miniworld.daemons.doorkeeper import Doorkeeper
from miniworld.daemons.dreamer import Dreamer
from miniworld.daemons.event_weaver import EventWeaver
from miniworld.daemons.hub import Hub
from miniworld.daemons.librarian import Librarian
from miniworld.daemons.markdown_vault.daemon import MarkdownVault
from miniworld.daemons.memory_budget.daemon import MemoryBudget
from miniworld.daemons.narrator import Narrator
from miniworld.daemons.playthrough.daemon import Playthrough
from miniworld.daemons.residents.daemon import Residents
from miniworld.daemons.residents.log import TurnSummary
from miniworld.daemons.shoggoth.borrowed import Borrowed
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.daemons.text_manager import TextManager
from miniworld.daemons.world_keeper.daemon import WorldKeeper, standard_registry
from miniworld.errors import UserError
from miniworld.models.protocol import ModelError
from miniworld.sessions.controls import Controls
from miniworld.sessions.services import Services
from miniworld.sessions.session import Session
from miniworld.sessions.views.declaring import standard_views
from miniworld.storage.disk.files import Folder
from miniworld.storage.disk.log import LogFile, LogHandler
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import PLAYER
from miniworld.world.objects import WorldObject
from miniworld.world.world import World

_LOG_BYTES = 2_000_000


class Runtime:
    """An open world. `session`, `command` and `run` are public; its attributes are not."""

    def __init__(self, path: Path, config: Config, *, live: bool, host: Runtime | None = None) -> None:
        """A `host` is another playthrough of the same game, whose models and workers this one shares."""
        self.texts = TextManager()
        self.world = World(self.texts.defaults)
        self.hub = hub = Hub(path, config, self.world, standard_registry(), live=live)
        self.keeper = WorldKeeper(hub)
        self.vault = MarkdownVault(hub, self.keeper, self.texts, is_watched=host is None)
        self.weaver = EventWeaver(hub)
        self.playthrough: Playthrough = Playthrough(
            hub, self.keeper, self.vault, self.weaver, host.playthrough if host else None
        )
        self.shoggoth: Shoggoth = Borrowed(hub, host.shoggoth) if host else Shoggoth(hub)
        self.librarian: Librarian = Librarian(hub, self.vault, host.librarian if host else None)
        self.budget = MemoryBudget(hub, self.shoggoth, self.librarian)
        self.dreamer = Dreamer(hub, self.keeper, self.shoggoth, self.librarian)
        self.residents = Residents(
            hub, self.keeper, self.weaver, self.shoggoth, self.librarian, self.dreamer, self.vault
        )
        self.dreamer.sleepless = self.residents.taker.means.own
        self.narrator = Narrator(hub, self.keeper, self.weaver, self.shoggoth)
        self.doorkeeper = Doorkeeper(hub)
        self._in_order = [
            self.vault, self.keeper, self.weaver, self.playthrough, self.shoggoth,
            self.librarian, self.budget, self.dreamer, self.residents, self.narrator, self.doorkeeper,
        ]  # fmt: skip
        self.vault.notice_listeners.append(self._tell_wizards)
        self.services = Services(
            hub,
            self.world,
            self.keeper,
            self.vault,
            self.weaver,
            self.shoggoth,
            self.residents,
            self.narrator,
            self.playthrough,
            Chronicler(self.vault.store),
            standard_views(),
        )
        Controls(self.services)
        self._sessions: WeakSet[Session] = WeakSet()
        self._exits = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as exits:
            for daemon in self._in_order:
                exits.push_async_callback(daemon.stop)
                await daemon.start()
                if daemon is self.keeper:
                    self._open_log()
            self.hub.require_handlers()
            if self.world.is_being_built and self.hub.live:
                self.residents.pause()
            exits.push_async_callback(self._close_sessions)
            self._exits = exits.pop_all()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._exits.aclose()

    def character(self, name: str | None = None) -> WorldObject:
        return find_character(self.world, name)

    def session(self, name: str | None = None) -> Session:
        """A session as that character, by default the world's player."""
        return self.seat(self.character(name).id)

    def seat(self, character: int | None, *, wizard: bool = False) -> Session:
        """A session by id, or with no body: a spectator, or with `wizard` one who may see everything."""
        session = Session(self.services, character, wizard=wizard)
        self._sessions.add(session)
        return session

    def command(
        self,
        name: str,
        usage: str = "",
        *,
        category: str = "custom",
        aliases: Iterable[str] = (),
        role: str = PLAYER,
    ) -> Callable[[registry.Run], registry.Run]:
        """Decorates a function of one `Call` as a command of this world. Its docstring is its help."""
        rights = USUAL_RIGHTS.get(category, Right.NONE)
        declare = registry.command(name, usage, category=category, aliases=aliases, role=role, rights=rights)

        def register(run: registry.Run) -> registry.Run:
            self.hub.registry.add(declare(run))
            return run

        return register

    async def run(self, turns: int) -> list[TurnSummary]:
        """Have the agents take this many turns in all, or fewer if none can act. The clock jumps to each."""
        if self.hub.live:
            raise UserError("Agents take their own turns in a live world. To `run`, open it with live=False.")
        if not isinstance(turns, int) or turns < 0:
            raise UserError(f"`run` takes a number of turns, not {turns!r}.")
        await self._require_model()
        taken: list[TurnSummary] = []
        async with aclosing(self.residents.turns()) as records:
            while len(taken) < turns and (record := await anext(records, None)):
                taken.append(record.summary())
        return taken

    def left_to_a_model(self) -> list[WorldObject]:
        """Give the agents and NPCs who have no policy of the user's."""
        own = self.residents.taker.means.own
        return [obj for obj in self.world.all_with(Thinker) if Thinker(obj).uses_model and obj.id not in own]

    async def _require_model(self) -> None:
        if self.hub.config.llm != "off" and self.left_to_a_model():
            try:
                await self.shoggoth.warm_up()
            except ModelError as error:
                raise UserError(str(error)) from None

    def _tell_wizards(self, text: str) -> None:
        for session in (*self._sessions, *self.doorkeeper.present):
            if session.is_wizard:
                session.push({"type": "notice", "text": text})

    async def _close_sessions(self) -> None:
        for session in list(self._sessions):
            await session.close()

    def _open_log(self) -> None:
        hub = self.hub
        file = LogFile(
            Folder(hub.path), "miniworld.log", _LOG_BYTES, partial(hub.report, "log", level="warning")
        )
        file.add("")
        hub.log.addHandler(LogHandler(file))
        for loss in self.vault.store.losses:
            hub.log.error("%s", loss)
