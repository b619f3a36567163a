"""`miniworld test`: plays a world's walkthroughs."""

import asyncio
from pathlib import Path
from textwrap import indent

import click

from miniworld.authoring.packs.format import is_pack
from miniworld.authoring.playing import Failure, Result, play_walkthrough
from miniworld.authoring.walkthrough import WALKTHROUGHS, read_walkthrough, walkthroughs_in
from miniworld.cli.common import REFUSED, Options, holds_world, world_options
from miniworld.cli.output import warn
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.errors import UserError
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import Folder
from miniworld.storage.reading.mark_faults import missing_kits
from miniworld.world.text import clean, counted, listing


def _play(folder: Folder, path: str, vault: Path, seed: int | None) -> Result:
    try:
        walkthrough = read_walkthrough(folder.read(path)[0])
    except Unreadable as error:
        return Result(failure=Failure(error.line, str(error)))
    return asyncio.run(
        play_walkthrough(walkthrough if seed is None else walkthrough._replace(seed=seed), vault)
    )


def _report(name: str, result: Result, show: bool) -> str:
    rows = [f"{move.by or ''}> {move.text}\n{reply.output}\n" for move, reply in result.transcript if show]
    if failure := result.failure:
        rows.append(f"{name}:{failure.line}: {failure.cause}" + " It gave:" * bool(failure.given))
        rows += [indent(failure.given, "    ")] * bool(failure.given)
    else:
        ending = f", {listing(sorted(result.endings))}" if result.endings else ""
        rows.append(f"{name}: passed ({counted(len(result.transcript), 'line')}{ending})")
    return clean("\n".join(rows))


def _named(file: Path, vault: Path) -> tuple[Folder, str]:
    """It may be given from here, from the vault, or by its name alone."""
    for place in (file, vault / file, vault / WALKTHROUGHS / file, vault / WALKTHROUGHS / f"{file}.md"):
        if place.is_file():
            return Folder(place.resolve().parent), place.resolve().name
    raise UserError(f"There is no walkthrough {file}, here or in {vault / WALKTHROUGHS}.")


@click.command("test")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path), metavar="[FILE]...")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Throw other dice than the files say.")
@click.option("--show", is_flag=True, help="Print every line and its reply.")
@world_options()
def walk(options: Options, files: tuple[Path, ...], seed: int | None, show: bool) -> int:
    """Play walkthroughs, by default all in the world's walkthroughs/, each on a copy and with no model."""
    if len(files) == 1 and (holds_world(files[0]) or is_pack(files[0])):
        options.vault, files = files[0], ()
    with options.authored() as vault:
        return _play_all(vault, files, options.flags.get("seed") if seed is None else seed, show)


def _play_all(vault: Path, files: tuple[Path, ...], seed: int | None, show: bool) -> int:
    own = Folder(vault)
    chosen = {str(file): _named(file, vault) for file in files}
    chosen = chosen or {path: (own, path) for path in walkthroughs_in(own)}
    if not chosen:
        warn(f"Nothing to test. Put lines such as `> look` in a ```play block of {WALKTHROUGHS}/Win.md.")
        return REFUSED
    failed = 0
    for name, (folder, path) in chosen.items():
        result = _play(folder, path, vault, seed)
        click.echo(_report(name, result, show))
        failed += result.failure is not None
    for fault in missing_kits(read_vault(vault).catalog) if failed else ():
        click.echo(clean(str(fault)))
    click.echo(f"{counted(len(chosen), 'walkthrough')}: {f'{failed} failed' if failed else 'no failures'}.")
    return REFUSED if failed else 0
