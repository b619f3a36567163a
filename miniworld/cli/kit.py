"""`miniworld kit`: lists the kits, and adds them to a vault."""

import click

from miniworld.bundled import bundled_kits, is_bundled
from miniworld.cli.common import Options, holds_world, refusing, world_options
from miniworld.errors import UserError
from miniworld.kits import copy_kits, items_in, with_needs
from miniworld.typography import name_key


@click.group(invoke_without_command=True)
@world_options()
def kit(options: Options) -> None:
    """List the kits, or add some: ready-made rules for shops, quests, fights and more."""
    if click.get_current_context().invoked_subcommand is None:
        _list(options)


@kit.command("list")
@world_options()
def list_kits(options: Options) -> None:
    """List the kits, and say which the world has."""
    _list(options)


def _list(options: Options) -> None:
    present = items_in(options.folder) if holds_world(options.folder) else {}
    for each in bundled_kits().values():
        needs = f" Brings {', '.join(each.needs)}." if each.needs else ""
        added = " (added)" if name_key(each.files[-1].stem) in present else ""
        click.echo(f"{each.name:<9} {each.summary}{needs}{added}")
    click.echo("\nAdd some with: miniworld kit add NAME...")


@kit.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@world_options()
def add(options: Options, names: tuple[str, ...]) -> None:
    """Copy these kits, and those that they need, to items/kits/. Nothing is overwritten."""
    vault = options.folder
    if is_bundled(vault):
        raise UserError(f"{vault} ships with Miniworld. Name the kits under `kits:` in its world.md.")
    if not holds_world(vault):
        raise UserError(
            f'{vault} has no world.md. To make it a world: miniworld init --world empty "{vault}"'
        )
    with refusing():
        placed = copy_kits(vault, with_needs(bundled_kits(), names))
    for path, is_new, is_same in placed:
        verdict = "Added" if is_new else "Already had" if is_same else "Kept your own"
        click.echo(f"{verdict} {path.as_posix()}")
    if any(file.is_new for file in placed):
        click.echo("Each kit's file begins with how to use it, and is yours to edit.")
