"""`miniworld init`: puts a bundled world in a folder."""

from pathlib import Path

import click

from miniworld.bundled import bundled_worlds, install_world
from miniworld.cli.common import REFUSED, Options, holds_world, world_options
from miniworld.cli.output import warn


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[DIR]")
@click.option(
    "--world", "name", default="starter", metavar="NAME", help=f"One of: {', '.join(bundled_worlds())}."
)
@world_options()
def init(options: Options, folder: Path | None, name: str) -> int:
    """Put a bundled world in a new or existing folder. Nothing is overwritten."""
    folder = folder.expanduser().absolute() if folder else options.folder
    if holds_world(folder):
        warn(f"{folder} already holds a world, which is unchanged. Choose another folder with --vault DIR.")
        return REFUSED
    for relative in install_world(name, folder):
        warn(f"Kept your own {relative}")
    click.echo(f'The {name} world is in {folder}\nPlay it: miniworld --vault "{folder}"')
    return 0
