"""`miniworld connect`: plays in a world that is served elsewhere."""

import asyncio
import sys
from urllib.parse import urlsplit

import click

from miniworld.cli.common import REFUSED
from miniworld.cli.output import warn
from miniworld.errors import UserError


async def _play(url: str, key: str | None, plain: bool) -> int:
    from miniworld.cli.play import show
    from miniworld.gateways.wire import remote

    async with remote.connect(url, key) as session:
        status = await show(session, plain=plain)
    if session.farewell:
        warn(session.farewell)
    return REFUSED if session.farewell else status


@click.command()
@click.argument("url")
@click.option(
    "--key", envvar="MINIWORLD_KEY", help="Your key; by default $MINIWORLD_KEY, or else it is asked for."
)
@click.option("--watch", is_flag=True, help="Look on as a spectator, with no key.")
@click.option("--plain", is_flag=True, help="Play in plain lines, for screen readers and simple terminals.")
def connect(url: str, key: str | None, watch: bool, plain: bool) -> int:
    """Play in a world that `miniworld serve` keeps open, here or on another machine."""
    from miniworld.gateways.wire.websocket import is_loopback, socket_url

    address = urlsplit(socket_url(url))
    if address.scheme == "ws" and not is_loopback(address.hostname or ""):
        warn("This connection is not encrypted: whoever can read the network can read your key and words.")
    if not watch and not key:
        if not sys.stdin.isatty():
            raise UserError("Give your key in $MINIWORLD_KEY, or look on with --watch.")
        key = click.prompt("Key", hide_input=True, err=True)
    return asyncio.run(_play(url, None if watch else key, plain))
