"""`miniworld snapshot`, `restore` and `replay`."""

import asyncio

import click

from miniworld.cli.common import REFUSED, Options, refusing, world_options
from miniworld.cli.output import warn
from miniworld.commands.engine.inputs import apply_input
from miniworld.config import Config
from miniworld.daemons.text_manager import TextManager
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.errors import Refusal
from miniworld.sessions.views.files import history_view
from miniworld.storage.disk.files import Folder
from miniworld.storage.past import lines, snapshots
from miniworld.storage.past.playback import Diverged, Replay
from miniworld.storage.playthroughs.places import is_source
from miniworld.storage.reading.reader import require_world
from miniworld.world.clock import to_datetime
from miniworld.world.text import clean, counted
from miniworld.world.transaction import Input, Transaction
from miniworld.world.world import World


def _folder(options: Options, *, to_read: bool = False) -> Folder:
    require_world(Folder(options.folder))
    return Folder(options.as_played(options.folder) if to_read else options.to_play(options.folder))


async def _ask(options: Options, action: str, name: str) -> None:
    """Has the open world do it, whether it is open here or in another process."""
    from miniworld.gateways.attach import join

    config = Config.load({"llm": "off", "embedder": "off"})
    async with join(_folder(options).root, config, bodiless=True, live=False) as session:
        with refusing():
            click.echo(clean((await history_view.fetch(session, action=action, name=name))["text"]))


@click.command()
@click.argument("name", required=False, default="")
@click.option("--list", "as_list", is_flag=True, help="List the snapshots instead.")
@world_options(plays=True)
def snapshot(options: Options, name: str, as_list: bool) -> None:
    """Keep a copy of the world as it is now, under NAME or the date and time."""
    if as_list:
        click.echo(clean(snapshots.describe(_folder(options, to_read=True))))
    else:
        asyncio.run(_ask(options, "snapshot", name))


@click.command()
@click.argument("name")
@world_options(plays=True)
def restore(options: Options, name: str) -> None:
    """Put the world back as it was at a snapshot. The present is kept as a snapshot first."""
    folder = _folder(options)
    with refusing():
        # Opening a large world takes time and writes to its journal, which a refusal need not.
        snapshots.require_within_limits(folder, name)
    asyncio.run(_ask(options, "restore", name))


def _first_file(folder: Folder, name: str | None) -> int:
    if name is None:
        return 0
    first = snapshots.find(folder, name).journal
    if first not in lines.files_in(folder):
        raise Refusal(
            f'The journal no longer reaches back to "{name}". Leave the name out to replay what it holds.'
        )
    return first


@click.command()
@click.argument("name", required=False, metavar="[SNAPSHOT]")
@click.option("--quiet", is_flag=True, help="Print the verdict without the story.")
@world_options(plays=True)
def replay(options: Options, name: str | None, quiet: bool) -> int:
    """Run the journal again with no model, print the story, and verify where it ends.

    It starts at SNAPSHOT, or as far back as the journal reaches. Nothing is changed.
    """
    folder, texts, registry = _folder(options, to_read=True), TextManager().defaults, standard_registry()

    is_being_built = is_source(folder.root)

    def apply(world: World, input: Input) -> Transaction:
        world.is_being_built = is_being_built
        return apply_input(world, registry, input).tx

    run = Replay(folder, lambda: World(texts), apply)
    try:
        for scene in run.run(_first_file(folder, name)):
            if not quiet:
                click.echo(clean(f"{to_datetime(scene.at):%Y-%m-%d %H:%M:%S} [{scene.room}] {scene.text}"))
    except (Diverged, Refusal) as error:
        warn(f"Replay failed. {error}")
        return REFUSED
    click.echo(f"Replayed {counted(run.inputs, 'input')} and reached the recorded state.")
    return 0
