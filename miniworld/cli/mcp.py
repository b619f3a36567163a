"""`miniworld mcp`: lets an assistant play, over standard input and output."""

import asyncio
import os
from contextlib import nullcontext

import click

from miniworld.cli.common import Options, world_options
from miniworld.gateways.signals import stop_requests


async def _serve(options: Options, name: str | None) -> None:
    from miniworld.cli.scratch import on_a_copy
    from miniworld.gateways.mcp.stdio import table_at
    from miniworld.gateways.mcp.tools import build_server

    config = options.config
    vault = options.existing_vault()
    with stop_requests() as stop, on_a_copy(vault, options.keep) if options.keep else nullcontext() as kept:
        is_scratch = options.scratch and not kept
        path = vault if is_scratch else options.to_play(kept or vault)
        async with table_at(path, config, name, scratch=is_scratch) as table:
            serving = asyncio.create_task(build_server(table).run_stdio_async())
            serving.add_done_callback(lambda _: stop.set())
            await stop.wait()
    if serving.done():
        serving.result()
    else:
        # The world is saved. The SDK's thread is stuck reading stdin, and would hold up an ordinary exit.
        os._exit(0)


@click.command()
@click.option("--as", "name", metavar="NAME", help="The character to play; by default the player.")
@world_options(thinks=True, scratch=True, plays=True)
def mcp(options: Options, name: str | None) -> None:
    """Let an MCP client play a character, over stdio. For HTTP, see `serve`."""
    asyncio.run(_serve(options, name))
