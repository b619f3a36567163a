"""What subcommands share: their options, and finding and opening the vault."""

from __future__ import annotations

import functools
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from miniworld.bundled import bundled_worlds, install_world, is_bundled
from miniworld.cli.output import warn, warn_of_faults
from miniworld.config import LLM_CHOICES, Config
from miniworld.errors import UserError
from miniworld.latency import settle_in, start_up

if TYPE_CHECKING:
    from miniworld.runtime import Runtime
    from miniworld.sessions.protocol import SessionLike

REFUSED, CANNOT_START, INTERRUPTED = 1, 2, 130
_MODEL_FLAGS = ("llm", "model", "host", "seed")


@contextmanager
def refusing() -> Iterator[None]:
    """A `UserError` in here is a no to what was asked, so the status is `REFUSED`, not `CANNOT_START`."""
    try:
        yield
    except UserError as error:
        warn(str(error))
        raise click.exceptions.Exit(REFUSED) from error


def holds_world(folder: Path) -> bool:
    return folder.is_dir() and any(path.name.lower() == "world.md" for path in folder.iterdir())


def _unpacked(file: Path) -> Path:
    from miniworld.authoring.packs.format import is_pack
    from miniworld.authoring.packs.shelf import shelve

    folder, news = shelve(file) if is_pack(file) else (file, "")
    if news:
        warn(news)
    return folder


@dataclass
class Options:
    vault: Path | None = None
    scratch: bool = False
    keep: Path | None = None
    flags: dict[str, Any] = field(default_factory=dict)
    playthrough: str | None = None
    source: bool = False

    @property
    def named_folder(self) -> Path | None:
        chosen = self.vault or os.environ.get("MINIWORLD_VAULT")
        return Path(chosen).expanduser().absolute() if chosen else None

    @property
    def folder(self) -> Path:
        """Where the vault is, or would be. A pack stands for the folder in which it is played."""
        if (named := self.named_folder) and named.is_file():
            self.vault = _unpacked(named)
        return self.named_folder or (Path.cwd() if holds_world(Path.cwd()) else Path.home() / "Miniworld")

    def existing_vault(self, new_world: str = "starter") -> Path:
        """The vault's folder. A new or empty one is given a bundled world first."""
        folder = self.folder
        if is_bundled(folder):
            raise UserError(f"{folder} ships with Miniworld. Play a copy: miniworld init --vault DIR")
        if holds_world(folder):
            return folder
        if folder.is_file():
            raise UserError(f"{folder} is a file. A vault is the folder that holds world.md.")
        if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise UserError(
                f'{folder} has no world.md. To make it a world: miniworld init --vault "{folder}"'
            )
        install_world(new_world, folder)
        warn(f"Your world is new, and lives in {folder}")
        return folder

    @contextmanager
    def authored(self) -> Iterator[Path]:
        """The folder of a world that is only to be read. A pack is unpacked for so long, and no longer."""
        from miniworld.authoring.packs.format import is_pack, read_pack
        from miniworld.authoring.packs.shelf import write_out

        if (named := self.named_folder) and is_pack(named):
            with TemporaryDirectory(prefix="miniworld-pack-") as passing:
                write_out(read_pack(named), Path(passing))
                yield Path(passing)
        elif not holds_world(folder := self.folder):
            raise UserError(f"{folder} has no world.md. Make it a world with `miniworld init`.")
        elif is_bundled(folder):
            with TemporaryDirectory(prefix="miniworld-bundled-") as passing:
                # It gets the kits that it names only as it is copied.
                names = {path.resolve(): name for name, path in bundled_worlds().items()}
                install_world(names[folder.resolve()], Path(passing))
                yield Path(passing)
        else:
            yield folder

    def to_play(self, vault: Path) -> Path:
        """The folder to open, which for a game is a playthrough."""
        from miniworld.storage.playthroughs.places import folder_to_play

        return folder_to_play(vault, self.playthrough, source=self.source)

    def as_played(self, vault: Path) -> Path:
        """As `to_play`, for reading: a game that nobody has begun is its source."""
        from miniworld.storage.playthroughs.places import folder_as_played

        return folder_as_played(vault, self.playthrough, source=self.source)

    @functools.cached_property
    def config(self) -> Config:
        config = Config.load(self.flags)
        for warning in config.warnings:
            warn(warning)
        return config

    @asynccontextmanager
    async def runtime(self, *, live: bool, new_world: str = "starter") -> AsyncIterator[Runtime]:
        """Opens the world in this process, and lets other programs of its owner join it."""
        from miniworld.gateways.attach import attachable
        from miniworld.runtime import Runtime

        config = self.config  # A bad setting should stop us before a world is created.
        with self._vault_in_use(new_world) as path:
            async with Runtime(path, config, live=live) as runtime, attachable(runtime):
                settle_in()
                warn_of_faults(runtime.hub.status)
                yield runtime

    @asynccontextmanager
    async def join(
        self, *, character: str | None = None, bodiless: bool = False, live: bool
    ) -> AsyncIterator[SessionLike]:
        """A session on the world, whether or not another program has it open."""
        from miniworld.gateways.attach import join

        config = self.config
        with self._vault_in_use() as path:
            async with join(path, config, character=character, bodiless=bodiless, live=live) as session:
                settle_in()
                yield session

    @contextmanager
    def _vault_in_use(self, new_world: str = "starter") -> Iterator[Path]:
        from miniworld.cli.scratch import on_a_copy

        start_up()
        vault = self.existing_vault(new_world)
        with on_a_copy(vault, self.keep) if self.scratch or self.keep else nullcontext(vault) as path:
            yield self.to_play(path)


def world_options(
    *, thinks: bool = False, scratch: bool = False, plays: bool = False
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Gives a subcommand `--vault`, and perhaps the model flags and `--scratch`, as one argument, `options`.

    One that `plays` a game, or reads its play, also gets `--playthrough` and `--source`.
    They may stand before the subcommand's name as well as after it.
    """
    declared = [
        click.option("--vault", type=click.Path(path_type=Path), metavar="DIR", help="The world's folder.")
    ]
    if scratch:
        declared += [
            click.option("--scratch", is_flag=True, help="Work on a copy, to keep or throw away."),
            click.option(
                "--keep", type=click.Path(path_type=Path), metavar="DIR", help="Work on a copy, kept here."
            ),
        ]
    if plays:
        declared += [
            click.option(
                "--playthrough", metavar="NAME", help="Of a game: this playthrough, not your main one."
            ),
            click.option("--source", is_flag=True, help="Of a game: its own files, to build it."),
        ]
    if thinks:
        declared += [
            click.option("--llm", type=click.Choice(LLM_CHOICES), help="Where agents think."),
            click.option("--model", metavar="NAME", help="The language model."),
            click.option("--host", metavar="URL", multiple=True, help="A model server; repeat for several."),
            click.option("--seed", type=click.IntRange(0), metavar="N", help="Makes chance repeatable."),
        ]

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def collect(**values: Any) -> Any:
            context = click.get_current_context()
            outer = context.find_object(Options) or Options()
            given = {name: values.pop(name) for name in _MODEL_FLAGS if thinks}
            context.obj = Options(
                values.pop("vault") or outer.vault,
                values.pop("scratch", False) or outer.scratch,
                values.pop("keep", None) or outer.keep,
                outer.flags | {name: value for name, value in given.items() if value not in (None, ())},
                values.pop("playthrough", None) or outer.playthrough,
                values.pop("source", False) or outer.source,
            )
            return function(options=context.obj, **values)

        for option in reversed(declared):
            collect = option(collect)
        return collect

    return decorate
