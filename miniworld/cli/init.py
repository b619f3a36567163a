"""`miniworld init`: puts a bundled world in a folder."""

from pathlib import Path

import click

from miniworld.bundled import bundled_worlds, install_world
from miniworld.cli.common import REFUSED, Options, holds_world, world_options
from miniworld.cli.output import warn

_NEXT_STEPS = """
It has no rooms yet. Build in it with @dig and @create, or write files. For a game, in that folder:

1. Write rooms/The Hall.md:

     Dust, and one door.

     ## Rules
     - When someone types "knock"
       - Win: The door swings open.

2. In world.md, under `format: 1`, add:

     name: My Game
     start: "[[The Hall]]"
     settings:
       game: on

3. Find mistakes, and whether it can be won:  miniworld check
4. Write walkthroughs/Win.md, and play it:    miniworld test

     ```play
     > knock
     swings open
     = won
     ```

5. Make one file of it for a friend:          miniworld pack

The manual's page "Writing a game" (docs/authoring.md) makes a whole one."""


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[DIR]")
@click.option(
    "--world", "name", default="starter", metavar="NAME", help=f"One of: {', '.join(bundled_worlds())}."
)
@world_options()
def init(options: Options, folder: Path | None, name: str) -> int:
    """Put a bundled world in a new or existing folder. Nothing is overwritten.

    With no DIR or --vault, the folder is $MINIWORLD_VAULT, or else ~/Miniworld.
    """
    folder = folder.expanduser().absolute() if folder else options.folder
    if holds_world(folder):
        warn(f"{folder} already holds a world, which is unchanged. Choose another folder with --vault DIR.")
        return REFUSED
    for relative in install_world(name, folder):
        warn(f"Kept your own {relative}")
    click.echo(f'The {name} world is in {folder}\nPlay it: miniworld --vault "{folder}"')
    if not (bundled_worlds()[name] / "rooms").is_dir():
        click.echo(_NEXT_STEPS)
    return 0
