"""`--scratch` and `--keep`: working on a copy of a world."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from miniworld.cli.output import warn
from miniworld.errors import UserError
from miniworld.storage.past.scratch import scratch_copy


def _objection(folder: Path, vault: Path) -> str:
    if folder.resolve().is_relative_to(vault.resolve()):
        return f"{folder} is inside the world itself."
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        return f"{folder} is not an empty folder."
    return ""


def _offer_to_keep(copy: Path, vault: Path) -> None:
    question = "To keep this copy, name a new folder for it. Enter throws it away"
    while answer := click.prompt(question, "", show_default=False, err=True).strip():
        folder = Path(answer).expanduser().absolute()
        try:
            if not (objection := _objection(folder, vault)):
                shutil.copytree(copy, folder, dirs_exist_ok=True)
                warn(f"The copy is kept in {folder}")
                return
        except OSError as error:
            objection = str(error)
        warn(objection)


@contextmanager
def on_a_copy(vault: Path, keep: Path | None) -> Iterator[Path]:
    """With nowhere to keep it, the copy is thrown away at the end, after asking if anyone is there to ask."""
    if keep:
        keep = keep.expanduser().absolute()
        if objection := _objection(keep, vault):
            raise UserError(f"The copy cannot be kept there: {objection}")
        yield scratch_copy(vault, keep)
        warn(f"The copy is kept in {keep}")
        return
    copy = scratch_copy(vault)
    try:
        yield copy
        if sys.stdin.isatty() and sys.stdout.isatty():
            _offer_to_keep(copy, vault)
    finally:
        shutil.rmtree(copy, ignore_errors=True)
