"""`miniworld eval`: runs an experiment."""

from __future__ import annotations

import asyncio
import shlex
import shutil
import sys
import time
from contextlib import ExitStack, aclosing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from miniworld.cli.common import Options, world_options
from miniworld.cli.output import print_json, warn
from miniworld.config import LLM_CHOICES, Config
from miniworld.errors import UserError
from miniworld.minds.aids import AIDS
from miniworld.world.text import clean, listing, one_line

if TYPE_CHECKING:
    from miniworld.evaluation.experiment import Experiment
    from miniworld.evaluation.results.arms import Run

# Seconds between lines of progress that go to a file or a pipe.
_PROGRESS_EVERY = 20.0
_CODE = "[NAME=]FILE.py:FUNCTION"
_MOST_WARNINGS = 10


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
@click.option(
    "--condition", "conditions", metavar="NAME", multiple=True, help="Run only this one; repeatable."
)
@click.option("--policy", "policies", metavar=_CODE, multiple=True, help="A policy of your own; repeatable.")
@click.option(
    "--measure", "measures", metavar=_CODE, multiple=True, help="A measure of your own; repeatable."
)
@click.option(
    "--change",
    "changes",
    metavar="LINE",
    multiple=True,
    help='Also run with a change: "policy: {Ada: mine}".',
)
@click.option("--fork", type=click.IntRange(0), metavar="TURN", help="Make that change after so many turns.")
@click.option(
    "--seeds", type=click.IntRange(1, 1000), default=1, metavar="N", help="Runs for each condition and model."
)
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
@click.option("--redo", is_flag=True, help="Delete the runs in --out that an edit has outdated.")
@click.option("--jobs", type=click.IntRange(1, 64), metavar="N", help="Runs to make side by side.")
@click.option(
    "--copy",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="Copy the scenario and its world here to edit, and run nothing.",
)
@click.option("--json", "as_json", is_flag=True, help="Print each run's result as a line of JSON.")
@click.option("--llm", type=click.Choice(LLM_CHOICES), help="Where agents think.")
@click.option("--host", metavar="URL", multiple=True, help="A model server; repeat for several.")
@world_options()
def evaluate(
    options: Options,
    scenario: str,
    models: tuple[str, ...],
    policies: tuple[str, ...],
    measures: tuple[str, ...],
    seeds: int,
    seed: int | None,
    out: Path | None,
    copy: Path | None,
    as_json: bool,
    llm: str | None,
    host: tuple[str, ...],
    **asked: Any,
) -> int:
    """Run an experiment: each condition with each model and seed, on its own copy of a world.

    SCENARIO is a file, or the name of a bundled one such as `public-goods` or `rumour`.
    """
    from miniworld.evaluation.code import Loader
    from miniworld.evaluation.design.scenario import find_scenario
    from miniworld.evaluation.experiment import Experiment
    from miniworld.evaluation.planning import Request
    from miniworld.evaluation.results.report import table

    if copy:
        return _copy(find_scenario(scenario), copy.expanduser())
    options.flags |= {name: value for name, value in {"llm": llm, "host": host}.items() if value}
    for warning in Config.load(options.flags).warnings:
        warn(warning)
    first, loader = options.flags.get("seed", 1) if seed is None else seed, Loader()
    request = Request(
        find_scenario(scenario),
        lambda named: named if named and not options.vault else options.existing_vault(),
        options.flags,
        models or ([options.flags["model"]] if "model" in options.flags else []),
        range(first, first + seeds),
        policies=loader.load("--policy", policies),
        measures=loader.load("--measure", measures),
        **asked,
    )
    with ExitStack() as stack:
        folder = (
            out.expanduser() if out else Path(stack.enter_context(TemporaryDirectory(prefix="miniworld-")))
        )
        progress = _Progress()
        experiment = Experiment(request, folder.absolute(), progress.show)
        try:
            asyncio.run(_run(experiment, progress, as_json))
        except (KeyboardInterrupt, UserError) as error:
            if isinstance(error, KeyboardInterrupt):
                advice = "The same command resumes." if out else "With --out DIR, runs can be resumed."
                warn(f"Stopped. {advice}")
            with suppress(UserError):
                if out and experiment.tabled:
                    _draw(experiment.tabled, folder)
            raise
        runs = experiment.finished_runs()
        for warning in experiment.warnings():
            warn(warning)
    if not as_json:
        click.echo(table(runs))
    if models and all(run.result["llm"] == "off" for run in runs):
        warn("No model was used, since everybody in these conditions has a policy.")
    if out:
        warn(f"The runs, summary.csv and the other tables, and {listing(_draw(runs, folder))} are in {out}")
    return 0


def _draw(runs: list[Run], folder: Path) -> list[str]:
    from miniworld.evaluation.results.plots import draw  # Slow to import.

    return draw(runs, folder)


async def _run(experiment: Experiment, progress: _Progress, as_json: bool) -> None:
    said: set[tuple[str, str]] = set()
    try:
        async with aclosing(experiment.run()) as results:
            async for result in results:
                progress.show("")
                names = [result["condition"], result["model"]]
                arm = ", ".join(name for name in names if name not in ("default", "none")) or "none"
                for warning in result["warnings"][:_MOST_WARNINGS]:
                    if (arm, warning) not in said:
                        said.add((arm, warning))
                        warn(f"{arm}, seed {result['seed']}: {warning}")
                if as_json:
                    print_json(result)
    finally:
        progress.show("")


def _copy(scenario: Path, folder: Path) -> int:
    """Copy a scenario, and the world of the same name beside it if it has one."""
    sources = [path for path in (scenario, scenario.with_suffix("")) if path.exists()]
    for taken in (folder / path.name for path in sources if (folder / path.name).exists()):
        raise UserError(f"{taken} is there already. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for source in dict.fromkeys(sources):
        files = [source] if source.is_file() else sorted(source.rglob("*.md"))
        for file in files:
            target = folder / file.relative_to(source.parent)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.read_bytes())
    click.echo(f"Edit it, and then: miniworld eval {shlex.quote(str(folder / scenario.name))}")
    return 0
