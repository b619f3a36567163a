"""`miniworld run`: agents live with no screen."""

import asyncio
import time
from contextlib import aclosing, suppress

import click

from miniworld.cli.common import Options, world_options
from miniworld.cli.output import print_json, warn
from miniworld.daemons.hub import Hub
from miniworld.daemons.residents.log import TurnRecord
from miniworld.errors import UserError
from miniworld.latency import hurry_on, run_quickly
from miniworld.models.protocol import ModelError
from miniworld.runtime import Runtime
from miniworld.world.clock import to_datetime
from miniworld.world.components.thinker import Thinker
from miniworld.world.text import clean, one_line
from miniworld.world.values import read_seconds

#: Progress, such as a download's, is shown no more often than this.
_PROGRESS_SECONDS = 3.0


def _show_status(hub: Hub) -> None:
    """Tells on stderr what the status line would: the model, trouble, and work that takes a while."""
    shown: dict[str, str] = {}
    progress_at = time.monotonic()

    def changed() -> None:
        nonlocal progress_at
        for part, entry in hub.status.items():
            text, level = entry["text"], entry["level"]
            if shown.get(part) == text or part == "queue" or (level == "ok" and part != "model"):
                continue
            if level == "busy":
                if time.monotonic() - progress_at < _PROGRESS_SECONDS:
                    continue
                progress_at = time.monotonic()
            shown[part] = text
            warn(text)

    hub.status_listeners.append(changed)


def _in_words(record: TurnRecord) -> str:
    if not record.command:
        happened = f"({record.actor} does nothing. {record.error})"
    elif not record.ok:
        happened = f"({record.actor} tries `{record.command}`. {record.output})"
    elif record.seen and not record.command.startswith(("think ", "note ", "plan ", "whisper ")):
        happened = record.seen.partition("\n")[0]
    else:
        happened = f"{record.actor}: {record.command}"
    reason = f"  | {record.reason}" if record.reason else ""
    return clean(one_line(f"{to_datetime(record.at):%H:%M:%S} [{record.origin}] {happened}{reason}"))


async def _prepare(runtime: Runtime) -> None:
    if not any(Thinker(each).uses_model for each in runtime.world.all_with(Thinker)):
        raise UserError("This world has no agents. Add one: miniworld exec '@spawn <name> -> <profile>'")
    if runtime.hub.config.llm != "off":
        try:
            await runtime.shoggoth.warm_up()
        except ModelError as error:
            raise UserError(str(error)) from None


async def _run(options: Options, turns: int | None, seconds: float | None, as_json: bool) -> None:
    async with options.runtime(live=False) as runtime:
        _show_status(runtime.hub)
        await _prepare(runtime)
        hurry_on()
        taken = 0
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), aclosing(runtime.residents.turns(count=turns)) as records:
                async for record in records:
                    taken += 1
                    if as_json:
                        print_json(record.summary())
                    else:
                        click.echo(_in_words(record))
                    if taken == turns:
                        return
                if not taken and runtime.shoggoth.problem:
                    raise UserError(str(runtime.shoggoth.problem))
                warn("Nobody has anything more to do.")


def _duration(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    seconds = None if text is None else read_seconds(text)
    if text is not None and seconds is None:
        raise click.BadParameter(f"{text!r} is not a length of time, such as 90s, 30m or 1h30m.")
    return seconds


@click.command("run")
@click.option("--turns", type=click.IntRange(1), metavar="N", help="Stop after this many turns in all.")
@click.option("--duration", metavar="TIME", callback=_duration, help="Stop after this much real time: 30m.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each turn.")
@world_options(thinks=True, scratch=True, plays=True)
def run(options: Options, turns: int | None, duration: float | None, as_json: bool) -> None:
    """Let the agents live with no screen, as fast as the model allows.

    With neither limit it goes on until Ctrl-C. The world is saved either way, and
    `miniworld chronicle` tells what came of it.
    """
    run_quickly(_run(options, turns, duration, as_json))
