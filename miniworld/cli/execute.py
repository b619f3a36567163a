"""`miniworld exec`: runs command lines with no screen."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, suppress

import click

from miniworld.cli.common import REFUSED, Options, world_options
from miniworld.cli.output import print_json, warn, warn_of_faults
from miniworld.errors import UserError
from miniworld.sessions.protocol import Reply, SessionLike
from miniworld.sessions.views.status import status_view

# The extras of a reply that are part of the JSON contract. The rest are for our own front ends.
_PUBLISHED_DATA = ("hits", "answer")
_PROGRESS_SECONDS = 3.0


def reply_json(reply: Reply) -> dict[str, object]:
    return {
        "ok": reply.ok,
        "actor": reply.actor,
        "actor_id": reply.actor_id,
        "output": reply.output,
        "room": reply.room,
        "room_id": reply.room_id,
        **{key: reply.data[key] for key in _PUBLISHED_DATA if key in reply.data},
    }


async def typed_lines() -> AsyncIterator[str]:
    """Lines of standard input as they arrive, while the event loop goes on saving and watching."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def read() -> None:
        # Its own file object: a thread blocked on `sys.stdin` would stall the interpreter's exit.
        with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as stream:
            try:
                for line in stream:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
                loop.call_soon_threadsafe(lines.put_nowait, None)
            except RuntimeError:  # The loop has closed: the world was left before the input ended.
                pass

    threading.Thread(target=read, daemon=True).start()
    while (line := await lines.get()) is not None:
        if line.strip():
            yield line.strip()


async def _given_lines(lines: Sequence[str]) -> AsyncIterator[str]:
    for line in lines:
        yield line


async def _show_progress(session: SessionLike) -> None:
    """Tells on stderr of work that holds a command up, such as indexing."""
    shown = ""
    with suppress(UserError):
        while True:
            await asyncio.sleep(_PROGRESS_SECONDS)
            parts = (await status_view.fetch(session))["parts"]
            busy = [
                part["text"] for name, part in parts.items() if part["level"] == "busy" and name != "queue"
            ]
            if busy and busy[0] != shown:
                warn(shown := busy[0])


async def _execute(options: Options, name: str | None, as_json: bool, lines: Sequence[str]) -> int:
    status = 0
    async with options.join(character=name, live=False) as session, AsyncExitStack() as exits:
        warn_of_faults((await status_view.fetch(session))["parts"])
        exits.callback(asyncio.create_task(_show_progress(session)).cancel)
        async for line in _given_lines(lines) if lines else typed_lines():
            reply = await session.send(line)
            if as_json:
                print_json(reply_json(reply))
            elif reply.output:
                click.echo(reply.output)
            if not reply.ok:
                status = REFUSED
            if reply.data.get("quit"):
                break
            # A long script must not keep the daemons from syncing and saving.
            await asyncio.sleep(0)
    return status


@click.command("exec")
@click.argument("lines", nargs=-1, metavar="[LINE]...")
@click.option("--as", "name", metavar="NAME", help="The character who acts; by default the player.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each line.")
@world_options(thinks=True, scratch=True, plays=True)
def execute(options: Options, name: str | None, as_json: bool, lines: tuple[str, ...]) -> int:
    """Run command lines, from standard input if none are given. Agents take no turns."""
    return asyncio.run(_execute(options, name, as_json, lines))
