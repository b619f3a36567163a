"""`miniworld check`: finds faults in the vault."""

from pathlib import Path

import click

from miniworld.cli.common import REFUSED, Options, world_options
from miniworld.cli.output import print_json
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.latency import settle_in, start_up
from miniworld.rules.book import book_of
from miniworld.storage.markdown.layout import HOME_OF
from miniworld.storage.reading.check import brought_alive, faults_of
from miniworld.world.text import clean, counted, listing


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[DIR]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each fault.")
@click.option(
    "--seconds",
    type=click.IntRange(0, 86_400),
    default=10,
    metavar="N",
    help="Of processor time, to look for a way to win a game: 10, or 0 not to look.",
)
@world_options()
def check(options: Options, folder: Path | None, as_json: bool, seconds: int) -> int:
    """Find faults in the vault, each with its file, line, cause and remedy. Nothing is changed.

    Of a game it also says whether it can be won, and how.
    """
    start_up()
    options.vault = folder or options.vault
    if not options.named_folder:
        options.existing_vault()
    with options.authored() as path:
        return _check(path, as_json, seconds)


def _check(path: Path, as_json: bool, seconds: int) -> int:
    vault = read_vault(path)
    faults = [*vault.losses, *faults_of(vault.catalog, standard_registry())]
    errors = sum(not fault.warning for fault in faults)
    is_a_game = book_of(vault.world).can_be_won or vault.world.setting("game", False)
    winning: list[str] = []
    if is_a_game and not errors:
        from miniworld.cli.winning import judged

        settle_in()
        bars, winning = judged(vault, 0 if as_json else seconds)
        faults += bars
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
        for line in (*alive, *map(str, faults), *winning, f"{census}: {verdict}{warnings}."):
            click.echo(clean(line))
    return REFUSED if errors else 0
