"""`miniworld doctor`: finds faults in the set-up, each with its remedy."""

import asyncio
import importlib.util
import os
import platform
import shutil
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

import click
import psutil

from miniworld.bundled import bundled_worlds
from miniworld.cli.common import REFUSED, Options, holds_world, world_options
from miniworld.cli.doctor_models import Finding, check_embedder, check_language_model, check_reader
from miniworld.config import Config
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.errors import UserError
from miniworld.models.download import size_in_words
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import CHARACTER
from miniworld.world.text import clean, counted

_LIBRARIES = (
    *("chromadb", "frontmatter", "llguidance", "ollama", "sentence_transformers", "textual", "torch"),
    *("transformers", "watchfiles", "yaml"),
)
#: The default embedded model and the embedder together.
_LEAST_MEMORY = 3e9
_LEAST_DISK = 100e6


@click.command()
@world_options(thinks=True)
def doctor(options: Options) -> int:
    """Find faults in the set-up, each with its remedy.

    It has the language model take a turn in a scratch world. It downloads nothing, and changes nothing.
    """
    faults = asyncio.run(_report(options))
    click.echo(f"\n{counted(faults, 'fault')} found." if faults else "\nNo faults found.")
    return REFUSED if faults else 0


async def _report(options: Options) -> int:
    faults = 0
    async for finding in _findings(options):
        faults += finding.verdict == "fault"
        click.echo(clean(f"{finding.verdict:6} {finding.text}"))
        if finding.remedy:
            click.echo(clean(f"{'':6} {finding.remedy}"))
    return faults


async def _findings(options: Options) -> AsyncIterator[Finding]:
    for finding in (*_machine(), *_vault(options.folder)):
        yield finding
    try:
        config = Config.load(options.flags)
    except UserError as error:
        yield Finding("fault", str(error), "Mend that, and run this again to check the models.")
        return
    yield Finding("ok", f"Settings: {config.path}{'' if config.path.exists() else ' (none saved yet)'}")
    for warning in config.warnings:
        yield Finding("note", warning)
    async for finding in check_language_model(config, _count_agents(options.folder)):
        yield finding
    async for finding in check_embedder(config):
        yield finding
    if config.llm != "off":
        yield check_reader(config)


def _machine() -> Iterator[Finding]:
    free = psutil.virtual_memory().available
    system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    yield Finding(
        "ok", f"Python {platform.python_version()} on {system}, {size_in_words(free)} of memory free"
    )
    if free < _LEAST_MEMORY:
        yield Finding("note", "That is little memory for a model.", "Close other programs, or use a --host.")
    if missing := [name for name in _LIBRARIES if importlib.util.find_spec(name) is None]:
        yield Finding("fault", f"Libraries are missing: {', '.join(missing)}.", "Install Miniworld again.")


def _vault(folder: Path) -> Iterator[Finding]:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if nearest.is_file():
        yield Finding("fault", f"{nearest} is a file.", "Name the folder that holds world.md: --vault DIR")
    elif not os.access(nearest, os.R_OK | os.W_OK):
        yield Finding(
            "fault", f"{nearest} cannot be written.", "Mend its permissions, or use another --vault."
        )
    elif (free := shutil.disk_usage(nearest).free) < _LEAST_DISK:
        yield Finding("fault", f"The disk of {folder} has {size_in_words(free)} free.", "Make room on it.")
    elif holds_world(folder):
        yield Finding("ok", f"World: {folder} (`miniworld check` reads its files)")
    elif nearest == folder and any(not path.name.startswith(".") for path in folder.iterdir()):
        yield Finding(
            "fault", f"{folder} has no world.md.", f'Make it a world: miniworld init --vault "{folder}"'
        )
    else:
        yield Finding("ok", f"World: {folder} (made from the starter world on first use)")


def _count_agents(folder: Path) -> int:
    """In the world, or in the starter world if there is none yet. A world's own faults are for `check`."""
    try:
        world = read_vault(folder if holds_world(folder) else bundled_worlds()["starter"]).world
    except (UserError, OSError):
        return 0
    return sum(Thinker(each).uses_model for each in world.of_type(CHARACTER))
