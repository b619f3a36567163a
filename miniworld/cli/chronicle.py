"""`miniworld chronicle`: the stories of a day, from the shell."""

import asyncio

import click

from miniworld.chronicle.account import Desk, read_span, subject_named
from miniworld.chronicle.forms import plain
from miniworld.chronicle.shapes import MOST_STORIES
from miniworld.cli.common import Options, refusing, world_options
from miniworld.cli.output import print_json, warn
from miniworld.commands.engine.matching import find_character
from miniworld.daemons.chronicler import Chronicler
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.errors import UserError
from miniworld.latency import start_up
from miniworld.world.rights import is_wizard
from miniworld.world.world import World


def _desk(world: World, name: str | None, spectator: bool, private: bool) -> Desk:
    if name is not None:
        character = find_character(world, name)
        return Desk.of(world, character.id, wizard=is_wizard(character))
    if spectator or private or world.setting("spoilers", True) or world.player is None:
        return Desk.of(world, None, wizard=not spectator, prying=private)
    warn(f"This world has `spoilers: off`, so this is what {world.player.name} knows. --private tells all.")
    return Desk.of(world, world.player.id)


@click.command()
@click.argument("day", default="")
@click.option("--about", metavar="NAME", help="Only the stories of this person, thing or room.")
@click.option(
    "--stories", type=click.IntRange(1, MOST_STORIES), metavar="N", help="Tell this many; usually 8."
)
@click.option("--as", "name", metavar="NAME", help="Only what this character may know.")
@click.option("--spectator", is_flag=True, help="Only what happened in public.")
@click.option("--private", is_flag=True, help="Everything, whispers included.")
@click.option("--events", is_flag=True, help="Print the events behind each sentence.")
@click.option("--markdown", is_flag=True, help="Print it as a note, with wikilinks.")
@click.option("--write", is_flag=True, help="Keep that note in the vault's chronicle/ folder.")
@click.option("--json", "as_json", is_flag=True, help="Print it as one JSON object.")
@world_options(plays=True)
def chronicle(
    options: Options,
    day: str,
    about: str | None,
    stories: int | None,
    name: str | None,
    spectator: bool,
    private: bool,
    events: bool,
    markdown: bool,
    write: bool,
    as_json: bool,
) -> None:
    """Tell the best stories of a DAY: by default the latest, or 2026-06-05, yesterday or all.

    It needs no model, and works while the world is open.
    """
    if (name is not None) + spectator + private > 1:
        raise click.UsageError("Choose one of --as, --spectator and --private.")
    if events + markdown + write + as_json > 1:
        raise click.UsageError("Choose one of --events, --markdown, --write and --json.")
    if write and about:
        raise click.UsageError("A note tells the whole day. For one subject, use --markdown.")
    span = read_span(day)
    start_up()
    vault = read_vault(options.as_played(options.existing_vault()))
    chronicler, world = Chronicler(vault), vault.world
    with refusing():
        desk = _desk(world, name, spectator, private)
        subject = None if about is None else subject_named(world, about)
        if about is not None and subject is None:
            raise UserError(f"Nothing in this world is called {about!r}.")
        account = asyncio.run(chronicler.account(desk, span, subject, stories or 0))
        if write:
            click.echo(chronicler.keep(account, in_full=True))
        elif as_json:
            print_json(account)
        elif markdown:
            click.echo(chronicler.markdown(account), nl=False)
        else:
            more = plain.lesser(account) and f"--stories tells more, of {plain.lesser(account)}."
            blocks = (plain.as_text(account, sources=events), plain.drawings(account), more)
            click.echo("\n\n".join(filter(None, blocks)))
