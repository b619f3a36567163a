"""The world behind a server's doors: a vault, or a scratch copy that can be put back to the start."""

from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.gateways.attach import attachable
from miniworld.gateways.playthroughs import Playthroughs
from miniworld.runtime import Runtime
from miniworld.storage.past.scratch import scratch_copy
from miniworld.storage.playthroughs.places import folder_to_play
from miniworld.world.components.actor import Actor

NOT_SCRATCH = "This world is kept, so it cannot be reset. Start Miniworld with --scratch."


class Venue:
    runtime: Runtime

    def __init__(
        self, vault: Path, config: Config, *, scratch: bool = False, kept: Path | None = None
    ) -> None:
        """`kept` is a copy to play on that must outlast us. Either kind of copy opens to the vault's keys."""
        self.vault = vault
        self.scratch = scratch and kept is None
        # Characters' names as the copy began. Keys hold these, and must still work after a rename in it.
        self.names_in_vault: dict[int, str] = {}
        # Those of guests, if it is a game.
        self.playthroughs: Playthroughs | None = None
        self._kept = kept
        self._config = config
        self._exits = AsyncExitStack()

    async def __aenter__(self) -> Self:
        await self._open(self._config)
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._exits.aclose()

    async def reset(self, seed: int | None) -> None:
        if not self.scratch:
            raise UserError(NOT_SCRATCH)
        config = self._config
        if seed is not None:
            flags = {name: config.get(name) for name in Config.settings() if config.source(name) == "flag"}
            config = Config.load({**flags, "seed": seed})
        # The new world opens first, so that a failure leaves the old one standing.
        old = self._exits
        await self._open(config)
        await old.aclose()

    async def _open(self, config: Config) -> None:
        async with AsyncExitStack() as exits:
            path = self._kept or self.vault
            if self.scratch:
                folder = TemporaryDirectory(prefix="miniworld-scratch-", ignore_cleanup_errors=True)
                # Under the same name, which a world without one of its own goes by.
                path = scratch_copy(self.vault, Path(exits.enter_context(folder), self.vault.resolve().name))
            # To be repeatable, a seeded copy cannot let real time into its clock.
            live = not self.scratch or config.seed is None
            runtime = await exits.enter_async_context(Runtime(folder_to_play(path), config, live=live))
            await exits.enter_async_context(attachable(runtime, may_restart=path == self.vault))
            if path != self.vault:
                self.names_in_vault = {each.id: each.name for each in runtime.world.all_with(Actor)}
            playthroughs = Playthroughs(runtime) if runtime.playthrough.is_game else None
            if playthroughs:
                exits.push_async_callback(playthroughs.close)
            self.runtime, self.playthroughs, self._exits = runtime, playthroughs, exits.pop_all()
