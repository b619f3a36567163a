"""`miniworld export`: the world as JSON, a map, a story or a character card."""

import click

from miniworld.cli.common import Options, refusing, world_options
from miniworld.cli.output import print_json, warn
from miniworld.commands.building.export import export_objects
from miniworld.commands.engine.matching import find_character
from miniworld.commands.maps.printing import mermaid
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.importers.cards.writing import write_card
from miniworld.latency import start_up
from miniworld.storage.past.playback import chronicle
from miniworld.world.components.location import Location


@click.command()
@click.option("--map", "as_map", is_flag=True, help="The rooms and exits, as a Mermaid diagram.")
@click.option("--story", is_flag=True, help="What has happened, as a markdown chronicle.")
@click.option("--private", is_flag=True, help="With --story: private rooms too.")
@click.option("--card", metavar="NAME", help="That character, as a V2 character card.")
@world_options(plays=True)
def export(options: Options, as_map: bool, story: bool, private: bool, card: str | None) -> None:
    """Print the world's objects as JSON, or the world in another form."""
    if as_map + story + (card is not None) > 1:
        raise click.UsageError("Choose one of --map, --story and --card.")
    if private and not story:
        raise click.UsageError("--private goes with --story.")
    # The files and the journal together hold all that has been acknowledged, even while the world is open.
    start_up()
    is_authored = (as_map or card is not None) and options.playthrough is None
    folder = options.existing_vault()
    vault = read_vault(folder if is_authored else options.as_played(folder))
    world = vault.world
    for fault in vault.faults:
        if not fault.warning:
            warn(str(fault))
    if card is not None:
        with refusing():
            print_json(write_card(find_character(world, card)))
    elif story:
        hidden = None if private else {room.id for room in world.all_with(Location) if Location(room).private}
        click.echo(chronicle(vault.folder, world.root.name or vault.folder.root.name, hidden))
    elif as_map:
        click.echo(mermaid(world))
    else:
        print_json(export_objects(world))
