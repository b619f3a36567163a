"""How subcommands print."""

import json
from collections.abc import Mapping
from typing import Any

import click

from miniworld.world.text import clean


def warn(text: str) -> None:
    click.echo(clean(text), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def warn_of_faults(status: Mapping[str, Mapping[str, Any]]) -> None:
    """Says what the status line would say of the vault's files."""
    for part in ("vault", "source"):
        if part in status:
            warn(status[part]["text"])
