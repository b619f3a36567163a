"""`miniworld pack`: makes one file of a world."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from miniworld.authoring.packs.contents import Contents, contents_of
from miniworld.authoring.packs.format import SUFFIX, encoded, read_pack
from miniworld.authoring.packs.shelf import write_out
from miniworld.cli.common import Options, refusing, world_options
from miniworld.cli.output import warn
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.errors import UserError
from miniworld.rules.book import book_of
from miniworld.storage.disk.files import safe_stem
from miniworld.storage.reading.check import faults_of
from miniworld.storage.vault import Vault
from miniworld.world.text import clean, counted, listing

_MOST_NAMED = 5


def _require_sound(vault: Vault) -> None:
    faults = (*vault.losses, *faults_of(vault.catalog, standard_registry()))
    if errors := [str(fault) for fault in faults if not fault.warning]:
        raise UserError(
            "\n".join([*errors, f"Nothing was packed: the world has {counted(len(errors), 'fault')}."])
        )


def _is_inside(path: Path, source: Path) -> bool:
    return path.resolve().is_relative_to(source.resolve())


def _usual_folder(source: Path) -> Path:
    """Give the current folder, or the one around the world, where a pack is no new file to its git."""
    around = source.resolve().parent
    return (
        Path(os.path.relpath(around)) if _is_inside(Path(), source) and os.access(around, os.W_OK) else Path()
    )


def _target(to: Path, name: str) -> Path:
    usual, target = safe_stem(name) + SUFFIX, to.expanduser()
    if target.is_dir():
        target /= usual
    elif target.suffix.lower() != SUFFIX:
        target = target.with_name(target.name + SUFFIX)
    if not target.absolute().parent.is_dir():
        raise UserError(f"Nothing was packed: there is no folder {target.parent}.")
    return target


def _write(contents: Contents, target: Path) -> None:
    """Put the file in place only once it has been opened as its player will open it."""
    raw = encoded(contents.pack)
    with (
        TemporaryDirectory(prefix=".", dir=target.absolute().parent) as beside,
        TemporaryDirectory() as trial,
    ):
        draft = Path(beside, target.name)
        draft.write_bytes(raw)
        write_out(read_pack(draft), Path(trial))
        _require_sound(read_vault(Path(trial)))
        os.replace(draft, target)


def _left_out(contents: Contents) -> list[str]:
    lived, others, rows = contents.lived, contents.others, []
    forms = {"memory": "memories", "dream": "dreams"}
    if lived:
        rows.append(
            f"Left out, from play: {listing(counted(n, one, forms[one]) for one, n in lived.items())}."
        )
    if others:
        more = [f"{len(others) - _MOST_NAMED:,} more"] if others[_MOST_NAMED:] else []
        rows.append(f"Left out, as no part of the world: {listing([*others[:_MOST_NAMED], *more])}.")
    return rows


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path), metavar="[DIR]")
@click.option(
    "--to",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="By default its name: here, or beside the world's folder if you are in that.",
)
@world_options()
def pack(options: Options, folder: Path | None, to: Path | None) -> None:
    """Make one file of the world to give away, with no keys, logs, saves or memories from play."""
    options.vault = folder or options.vault
    with options.authored() as source, refusing():
        vault = read_vault(source)
        _require_sound(vault)
        contents = contents_of(vault.catalog)
        target = _target(to or _usual_folder(source), contents.pack.name)
        _write(contents, target)
    size = f"{counted(len(contents.pack.files), 'file')}, {-(-target.stat().st_size // 1000):,} KB"
    rows = [f"Packed {contents.pack.name} in {target} ({size}).", *_left_out(contents)]
    click.echo(clean("\n".join([*rows, f'Play it: miniworld play "{target}"'])))
    if _is_inside(target, source):
        warn(f"It lies among the world's own files. To keep it out of git, add `*{SUFFIX}` to .gitignore.")
    if book_of(vault.world).can_be_won and not vault.world.setting("game", False):
        warn(
            "Its players will have no `restart`, `save` or `undo` until you set `game: on` under `settings`."
        )
