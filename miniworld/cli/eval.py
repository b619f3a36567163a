"""`miniworld eval`: measures models on a scenario."""

import asyncio
import shutil
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from miniworld.cli.common import Options, world_options
from miniworld.cli.output import print_json, warn
from miniworld.config import LLM_CHOICES, Config
from miniworld.minds.aids import AIDS
from miniworld.world.text import clean, one_line

# Seconds between lines of progress that go to a file or a pipe.
_PROGRESS_EVERY = 20.0


class _Progress:
    """One line that is rewritten on a terminal, and an occasional line elsewhere."""

    def __init__(self) -> None:
        self._shown = ""
        self._shown_at = time.monotonic()
        self._pending: asyncio.TimerHandle | None = None

    def show(self, text: str) -> None:
        if self._pending:
            self._pending.cancel()
        if sys.stderr.isatty():
            text = one_line(clean(text))[: shutil.get_terminal_size().columns - 1]
            click.echo(f"\r{text:{len(self._shown)}}\r", err=True, nl=False)
            self._shown = text
        elif text and text != self._shown:
            # Too soon after the last line, it is printed later: it may explain a long silence.
            wait = self._shown_at + _PROGRESS_EVERY - time.monotonic()
            self._pending = asyncio.get_running_loop().call_later(wait, self._print, text)

    def _print(self, text: str) -> None:
        self._shown, self._shown_at = text, time.monotonic()
        warn(text)


@click.command("eval")
@click.argument("scenario")
@click.option("--model", "models", metavar="NAME", multiple=True, help="A model; repeat to compare several.")
@click.option("--seeds", type=click.IntRange(1, 1000), default=1, metavar="N", help="Runs for each model.")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="The first seed; 1 by default.")
@click.option(
    "--turns", type=click.IntRange(0), metavar="N", help="Turns in each run, if not the scenario's."
)
@click.option(
    "--without", type=click.Choice(list(AIDS)), multiple=True, help="Switch an aid off; repeatable."
)
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="Keep every run here, and resume from it.",
)
@click.option("--json", "as_json", is_flag=True, help="Print each run's result as a line of JSON.")
@click.option("--llm", type=click.Choice(LLM_CHOICES), help="Where agents think.")
@click.option("--host", metavar="URL", multiple=True, help="A model server; repeat for several.")
@world_options()
def evaluate(
    options: Options,
    scenario: str,
    models: tuple[str, ...],
    seeds: int,
    seed: int | None,
    turns: int | None,
    without: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    llm: str | None,
    host: tuple[str, ...],
) -> int:
    """Measure models on a scenario, each run on its own copy of a world.

    SCENARIO is a file, or the name of a bundled one such as `rumour` or `restart`.
    """
    from miniworld.evaluation.design.scenario import find_scenario
    from miniworld.evaluation.experiment import Experiment, finished_runs
    from miniworld.evaluation.results.report import table

    options.flags |= {name: value for name, value in {"llm": llm, "host": host}.items() if value}
    for warning in Config.load(options.flags).warnings:
        warn(warning)
    first = options.flags.get("seed", 1) if seed is None else seed
    experiment = Experiment(
        find_scenario(scenario),
        lambda named: named if named and not options.vault else options.existing_vault(),
        options.flags,
        models or ([options.flags["model"]] if "model" in options.flags else []),
        range(first, first + seeds),
        turns,
        without,
    )

    async def run(folder: Path) -> None:
        progress = _Progress()
        try:
            async for result in experiment.run(folder, progress.show):
                progress.show("")
                for warning in result["warnings"][:10]:
                    warn(f"{result['model']}, seed {result['seed']}: {warning}")
                if as_json:
                    print_json(result)
        finally:
            progress.show("")

    with ExitStack() as stack:
        folder = (
            out.expanduser() if out else Path(stack.enter_context(TemporaryDirectory(prefix="miniworld-")))
        )
        try:
            asyncio.run(run(folder.absolute()))
        except KeyboardInterrupt:
            warn(
                "Stopped. " + ("The same command resumes." if out else "With --out DIR, runs can be resumed.")
            )
            raise
        if not as_json:
            click.echo(table(finished_runs(folder)))
    if out:
        warn(f"The runs, results.csv, results.json and chart.svg are in {out}")
    return 0
