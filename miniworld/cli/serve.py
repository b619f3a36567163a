"""`miniworld serve`: keeps a world alive with no screen, and opens its doors."""

from __future__ import annotations

import gc
import logging
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from miniworld.cli.common import Options, world_options
from miniworld.cli.output import warn
from miniworld.errors import UserError
from miniworld.gateways.admission.limits import DEFAULT_PORT, DEFAULT_TELNET_PORT, Limits
from miniworld.gateways.signals import stop_requests
from miniworld.latency import run_quickly, settle_in, start_up
from miniworld.world.text import clean

if TYPE_CHECKING:
    from miniworld.gateways.server import Doors, Served
    from miniworld.gateways.venue import Venue

_PORT = click.IntRange(0, 65535)
_USUAL = Limits()


def _announce(venue: Venue, doors: Doors, served: Served) -> None:
    from miniworld.gateways.admission.keys import Keyring
    from miniworld.gateways.wire.websocket import is_loopback

    name = venue.runtime.world.root.name or "The world"
    rows = [
        f"browser  {served.url}",
        f"connect  miniworld connect {served.url}",
        f"MCP      {served.url}/mcp",
    ]
    if served.telnet_port is not None:
        rows.append(f"telnet   {served.host} {served.telnet_port}")
    heading = f"{name} is open{', as a scratch copy' if venue.scratch else ''}. Ctrl-C closes it."
    click.echo("\n  ".join([clean(heading), *rows]))
    if venue.playthroughs:
        click.echo(
            f"Each guest or party has a playthrough of their own, {doors.limits.playthroughs} at a time."
        )
    if not Keyring(venue.vault).all():
        watching = "" if doors.spectators else " To let anybody watch, add --spectators."
        again = (
            ""
            if venue.playthroughs or venue.runtime.hub.path == venue.vault
            else " Then serve a new copy, with them in it."
        )
        warn(f"Nobody has a key yet. Make one: miniworld key add NAME --create.{again}{watching}")
    if not is_loopback(served.host):
        warn("These doors are not encrypted: whoever can read the network can read keys and speech.")


async def _serve(options: Options, doors: Doors) -> None:
    from miniworld.cli.scratch import on_a_copy
    from miniworld.gateways.server import serving
    from miniworld.gateways.venue import Venue

    start_up()
    config = options.config
    if options.source or options.playthrough is not None:
        raise UserError("A game is served as its playthroughs, so --source and --playthrough do not apply.")
    vault = options.existing_vault()
    with stop_requests() as stop, on_a_copy(vault, options.keep) if options.keep else nullcontext() as kept:
        venue = Venue(vault, config, scratch=options.scratch, kept=kept)
        async with venue, serving(venue, doors) as served:
            gc.collect()
            settle_in()
            _announce(venue, doors, served)
            _pass_on_warnings(venue)
            await stop.wait()


def _pass_on_warnings(venue: Venue) -> None:
    """With no status line, the terminal is where a host learns that agents rest or a file is broken."""
    hub = venue.runtime.hub
    for entry in hub.status.values():
        if entry["level"] in ("warning", "error"):
            warn(entry["text"])
    hub.log.addHandler(_Warnings(logging.WARNING))


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # The terminal may have gone, and the world goes on.
            warn(record.getMessage())


@click.command(context_settings={"show_default": True})
@click.argument("pack", required=False, type=click.Path(exists=True, path_type=Path), metavar="[PACK]")
@click.option(
    "--bind", default="127.0.0.1", metavar="ADDRESS", help="Listen here; 0.0.0.0 admits the network."
)
@click.option(
    "--port", type=_PORT, default=DEFAULT_PORT, help="For browsers, `connect` and MCP; 0 picks one."
)
@click.option("--telnet-port", type=_PORT, default=DEFAULT_TELNET_PORT, help="For MUD clients; 0 picks one.")
@click.option("--no-telnet", is_flag=True, help="Keep the telnet door shut.")
@click.option("--spectators", is_flag=True, help="Let anybody watch the public rooms, with no key.")
@click.option("--origin", "origins", multiple=True, metavar="URL", help="Allow pages from here; repeatable.")
@click.option("--mcp-stateless", is_flag=True, help="Serve MCP without session ids.")
@click.option("--mcp-json", is_flag=True, help="Answer MCP calls with plain JSON, not an event stream.")
@click.option("--max-connections", type=click.IntRange(1), default=_USUAL.connections, help="By all doors.")
@click.option(
    "--max-rate",
    type=click.FloatRange(0.1),
    default=_USUAL.lines_per_second,
    help="Lines a second for a key.",
)
@click.option(
    "--max-playthroughs",
    type=click.IntRange(1),
    default=_USUAL.playthroughs,
    help="Of a game: how many guests or parties may play at once.",
)
@world_options(thinks=True, scratch=True)
def serve(
    options: Options,
    pack: Path | None,
    telnet_port: int,
    no_telnet: bool,
    max_connections: int,
    max_rate: float,
    max_playthroughs: int,
    **doors: Any,
) -> None:
    """Keep the world alive with no screen, open to browsers, MUD clients, `connect` and MCP."""
    from miniworld.gateways.server import Doors

    if not doors["bind"].strip():
        # To the socket library, an empty address means every one.
        raise click.BadParameter("give an address, such as 127.0.0.1.", param_hint="--bind")
    options.vault = pack or options.vault
    limits = Limits(connections=max_connections, lines_per_second=max_rate, playthroughs=max_playthroughs)
    run_quickly(
        _serve(options, Doors(telnet_port=None if no_telnet else telnet_port, limits=limits, **doors))
    )
