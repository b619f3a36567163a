"""`miniworld check`: finds faults in the vault."""

import click

from miniworld.cli.common import REFUSED, Options, world_options
from miniworld.cli.output import print_json
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.latency import start_up
from miniworld.storage.markdown.layout import HOME_OF
from miniworld.storage.reading.check import brought_alive, faults_of
from miniworld.world.text import clean, counted, listing


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each fault.")
@world_options()
def check(options: Options, as_json: bool) -> int:
    """Find faults in the vault, each with its file, line, cause and remedy. Nothing is changed."""
    start_up()
    vault = read_vault(options.folder if options.named_folder else options.existing_vault())
    faults = [*vault.losses, *faults_of(vault.catalog, standard_registry())]
    errors = sum(not fault.warning for fault in faults)
    if as_json:
        for fault in faults:
            print_json(
                {
                    key: clean(value) if isinstance(value, str) else value
                    for key, value in fault._asdict().items()
                }
            )
    else:
        alive = [
            f"{record.path}: came alive as the {record.type} {record.fields['name']}"
            for record in brought_alive(vault.catalog)
        ]
        census = listing(counted(len(vault.world.of_type(type)), type) for type in HOME_OF)
        verdict = counted(errors, "fault") if errors else "no faults"
        warnings = f", {counted(len(faults) - errors, 'warning')}" if len(faults) > errors else ""
        for line in (*alive, *map(str, faults), f"{census}: {verdict}{warnings}."):
            click.echo(clean(line))
    return REFUSED if errors else 0
