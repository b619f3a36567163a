"""`miniworld` with no subcommand: play or watch, on a full screen or in plain lines."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
from contextlib import suppress

import click

from miniworld.cli.common import Options
from miniworld.cli.execute import typed_lines
from miniworld.sessions.protocol import SessionLike
from miniworld.tui import run_tui
from miniworld.tui.plain import run_plain


async def show(session: SessionLike, *, plain: bool) -> int:
    """Runs a front end on the session. Without a terminal that can draw, it is the plain one."""
    loop, closing = asyncio.get_running_loop(), []
    for name in ("SIGTERM", "SIGHUP"):
        # Either front end ends with its session, and then the world is saved. Windows has neither hook.
        with suppress(NotImplementedError, AttributeError):
            loop.add_signal_handler(
                getattr(signal, name), lambda: closing.append(loop.create_task(session.close()))
            )
    if plain or not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        await run_plain(session, typed_lines())
        return 0
    return await run_tui(session)


async def _play(options: Options, plain: bool, watch: bool) -> int:
    async with options.join(bodiless=watch, live=True) as session:
        return await show(session, plain=plain)


def play(options: Options, *, plain: bool, watch: bool) -> None:
    click.get_current_context().exit(asyncio.run(_play(options, plain, watch)))
