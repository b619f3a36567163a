"""`miniworld play`, or no subcommand: play or watch, on a full screen or in plain lines."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from miniworld.cli.common import Options, world_options
from miniworld.errors import UserError
from miniworld.latency import start_up
from miniworld.tui.preferences import Preferences

if TYPE_CHECKING:
    from miniworld.sessions.protocol import Message, Reply, SessionLike


class _Awaited:
    """Stands in for a session that is opened once the screen, already drawn, first asks for it."""

    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        self.wanted: asyncio.Future[None] = loop.create_future()
        self._opened: asyncio.Future[SessionLike | None] = loop.create_future()

    def settle(self, session: SessionLike | None) -> None:
        if not self._opened.done():
            self._opened.set_result(session)

    async def _session(self) -> SessionLike:
        if not self.wanted.done():
            self.wanted.set_result(None)
        session = await asyncio.shield(self._opened)
        if session is None:
            raise UserError("The world did not open.")
        return session

    async def send(self, line: str) -> Reply:
        return await (await self._session()).send(line)

    async def view(self, name: str, /, **args: Any) -> Message:
        return await (await self._session()).view(name, **args)

    async def messages(self) -> AsyncIterator[Message]:
        with suppress(UserError):
            async for message in (await self._session()).messages():
                yield message

    async def close(self) -> None:
        self.settle(None)
        if session := self._opened.result():
            await session.close()


def _can_draw() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


async def show(session: SessionLike, *, plain: bool) -> int:
    """Runs a front end on the session. Without a terminal that can draw, it is the plain one."""
    loop, closing = asyncio.get_running_loop(), []
    for name in ("SIGTERM", "SIGHUP"):
        # Closing the session ends the front end, so the world is saved. Windows has no such handlers.
        with suppress(NotImplementedError, AttributeError):
            loop.add_signal_handler(
                getattr(signal, name), lambda: closing.append(loop.create_task(session.close()))
            )
    preferences = Preferences.load()
    try:
        if _can_draw() and not plain:
            from miniworld.tui.app import MiniworldApp

            app = MiniworldApp(session, preferences)
            await app.run_async()
            return app.return_code or 0
        from miniworld.cli.execute import typed_lines
        from miniworld.tui.plain import LineMode

        await LineMode(session, preferences, partial(print, flush=True)).run(typed_lines())
        return 0
    finally:
        preferences.save()


async def _play(options: Options, plain: bool, watch: bool) -> int:
    async with options.join(bodiless=watch, live=True) as session:
        return await show(session, plain=plain)


async def _draw_then_open(options: Options, watch: bool) -> int:
    """A large world takes seconds to load, and the terminal should not sit blank for them."""
    _ = options.config, options.existing_vault()  # What these have to say would be hidden by the screen.
    start_up()  # Drawing the first frame gains by it too.
    awaited = _Awaited()
    screen = asyncio.create_task(show(awaited, plain=False))
    try:
        await asyncio.wait((screen, awaited.wanted), return_when=asyncio.FIRST_COMPLETED)
        if not screen.done():
            async with options.join(bodiless=watch, live=True) as session:
                awaited.settle(session)
                await screen
    finally:
        awaited.settle(None)
        status = await screen  # The terminal is given back before any error is printed on it.
    return status


def play(options: Options, *, plain: bool, watch: bool) -> None:
    at_once = _can_draw() and not (plain or options.scratch or options.keep)
    work = _draw_then_open(options, watch) if at_once else _play(options, plain, watch)
    click.get_current_context().exit(asyncio.run(work))


@click.command("play")
@click.argument("what", required=False, type=click.Path(exists=True, path_type=Path), metavar="[PACK]")
@click.option("--plain", is_flag=True, help="Play in plain lines, for screen readers and simple terminals.")
@world_options(thinks=True, scratch=True, plays=True)
def play_pack(options: Options, what: Path | None, plain: bool) -> None:
    """Play a pack, or a world's folder. Your progress is kept for the next time."""
    outer = click.get_current_context().find_root().params
    options.vault = what or options.vault
    play(options, plain=plain or outer["plain"], watch=outer["watch"])
