"""`miniworld init`: puts a bundled world in a folder."""

from pathlib import Path

import click

from miniworld.bundled import bundled_worlds
from miniworld.cli.common import REFUSED, Options, holds_world, warn, world_options
from miniworld.errors import UserError


def is_bundled(folder: Path) -> bool:
    return any(folder.resolve() == source.resolve() for source in bundled_worlds().values())


def install_world(name: str, folder: Path) -> list[Path]:
    """Copies a bundled world, and returns the files that were there already and have been left alone."""
    worlds = bundled_worlds()
    if name not in worlds:
        raise UserError(f'There is no bundled world called "{name}". Choose from: {", ".join(worlds)}.')
    folder.mkdir(parents=True, exist_ok=True)
    taken = {path.relative_to(folder).as_posix().casefold() for path in folder.rglob("*")}
    kept = []
    # world.md goes last, so that a copy cut short is not taken for a world.
    for source in sorted(worlds[name].rglob("*.md"), key=lambda path: path.name == "world.md"):
        relative = source.relative_to(worlds[name])
        if relative.as_posix().casefold() in taken:
            kept.append(relative)
            continue
        target = folder / relative
        if not target.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"{target.parent} is a link that leads out of {folder}, so nothing is put there.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(source.read_bytes())
    return kept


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
