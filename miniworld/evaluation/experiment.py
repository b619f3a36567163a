"""Makes the runs of one `eval`, side by side, and gathers what the folder then holds."""

import asyncio
import math
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing, suppress
from itertools import groupby
from numbers import Real
from pathlib import Path
from reprlib import repr as shortened

from filelock import FileLock, Timeout

from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.evaluation.design.conditions import DEFAULT
from miniworld.evaluation.planning import Planner, Request, clear_the_way
from miniworld.evaluation.records import Row, read_json, read_rows, write_json
from miniworld.evaluation.results.arms import Run, measure_names
from miniworld.evaluation.results.tables import write_tables
from miniworld.evaluation.running.manifest import MANIFEST, RESULT, Plan, run_id
from miniworld.evaluation.running.trial import Trial
from miniworld.minds.policies.own.calling import described

_USUAL_JOBS = 4
#: What the user's measures gave for a run, by name.
_MEASURED = "measured.json"


class Experiment:
    def __init__(self, request: Request, out: Path, report: Callable[[str], None]) -> None:
        self._request, self._out, self._report = request, out, report
        self._planner = Planner(request, out)
        self._runs: dict[Path, Run] = {}
        #: The runs in the tables that it last wrote.
        self.tabled: list[Run] = []

    async def run(self) -> AsyncGenerator[Row, None]:
        """Give each run's result, in a fixed order. What the folder already holds is not run again."""
        out, plans = self._out, await self._planner.plans()
        out.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(out / ".lock").acquire(blocking=False)
        except Timeout:
            raise UserError(f"Another eval is writing to {out}.") from None
        with lock:
            clear_the_way(out, plans, redo=self._request.redo)
            try:
                # One model at a time, since a server may have room for no more.
                for _, together in groupby(plans, key=lambda plan: plan.batch):
                    async with aclosing(self._side_by_side(list(together))) as finished:
                        async for plan in finished:
                            if plan.needs_model:  # Such runs are slow, and are read as they come.
                                self._write_tables()
                            yield self._run_in(plan.folder).result
            except BaseException:
                with suppress(UserError):
                    self._write_tables()
                raise
            self._write_tables()

    def _write_tables(self) -> None:
        runs = self.finished_runs()
        # Only once every run is measured, so that a function that fails leaves no mix of old and new values.
        for folder, run in self._runs.items() if self._request.measures else ():
            kept = read_json(folder / _MEASURED)
            values = kept | {name: run.result["measures"][name]["value"] for name in self._request.measures}
            if values != kept:
                write_json(folder / _MEASURED, values)
        write_tables(runs, self._out)
        self.tabled = runs

    def warnings(self) -> list[str]:
        """Name each measure of an earlier command's that some runs lack."""
        runs = self.finished_runs()
        return [
            f"The measure `{name}` is missing from {lacking} of the {len(runs)} runs. "
            f'To fill it in, add --measure "{name}=FILE.py:FUNCTION".'
            for name in measure_names(runs)
            if (lacking := sum(name not in run.result["measures"] for run in runs))
        ]

    async def _side_by_side(self, plans: Sequence[Plan]) -> AsyncGenerator[Plan, None]:
        config = Config.load(self._request.flags)
        slots = asyncio.Semaphore(config.parallel * max(len(config.host), 1))
        has_a_server = config.llm in ("ollama", "openai") or (config.llm == "auto" and bool(config.host))
        # Each run would load an embedded model of its own, and a server's one slot is busy with one run.
        is_worth_it = (has_a_server and config.parallel > 1) or not any(plan.needs_model for plan in plans)
        places = asyncio.Semaphore(self._request.jobs or (_USUAL_JOBS if is_worth_it else 1))
        tasks: dict[Plan, asyncio.Task[None]] = {}

        async def make(plan: Plan) -> None:
            if plan.parent in tasks:
                await asyncio.shield(tasks[plan.parent])
            async with places:
                await Trial(plan, slots, lambda text: self._report(f"{plan.label}: {text}")).play()

        tasks |= {plan: asyncio.create_task(make(plan)) for plan in plans}
        pending = set(tasks.values())
        try:
            for plan, task in tasks.items():
                while task in pending:
                    done, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
                    for each in done:
                        each.result()
                yield plan
        finally:
            for task in pending:
                task.cancel()
            await asyncio.gather(*tasks.values(), return_exceptions=True)

    def finished_runs(self) -> list[Run]:
        """Give all that the folder holds, in the order of the scenario's conditions."""
        runs = [self._run_in(path.parent) for path in sorted(self._out.glob(f"*/seed-*/{RESULT}"))]
        declared = list(self._planner.file.conditions)

        def place(run: Run) -> tuple[int, str, int]:
            name = run.result["condition"]
            bases = (index for index, base in enumerate(declared) if f"{name} + ".startswith(f"{base} + "))
            return next(bases, len(declared)), name, run.result["seed"]

        return sorted(runs, key=place)

    def _run_in(self, folder: Path) -> Run:
        if folder not in self._runs:
            # The first release named no conditions, and gave no ids.
            implied = {"run_id": run_id(read_json(folder / MANIFEST)), "condition": DEFAULT, "fork": None}
            result = read_json(folder / RESULT)
            result |= {key: value for key, value in implied.items() if key not in result}
            measured = {name for name, measure in result["measures"].items() if measure["value"] is not None}
            samples = [row for row in read_rows(folder / "samples.jsonl") if row["measure"] in measured]
            fresh = {name: self._measure(name, folder, result) for name in self._request.measures}
            for name, value in (read_json(folder / _MEASURED) | fresh).items():
                result["measures"][name] = {"value": value, "of": None, "who": []}
            self._runs[folder] = Run(result, samples)
        return self._runs[folder]

    def _measure(self, name: str, folder: Path, result: Row) -> float | None:
        """Call a function of the user's on a run's records, which it is given afresh."""
        run = {key: result[key] for key in ("run_id", "condition", "model", "seed")}
        run |= {table: read_rows(folder / f"{table}.jsonl") for table in ("turns", "events", "samples")}
        who = f"The measure `{name}`, on {result['condition']} with seed {result['seed']},"
        try:
            value = self._request.measures[name].function(run | {"props": read_json(folder / "props.json")})
        except (Exception, SystemExit) as error:  # noqa: BLE001 - It is the user's code.
            raise UserError(f"{who} raised {described(error)}") from None
        if value is not None and not isinstance(value, Real):
            getattr(value, "close", lambda: None)()  # A coroutine would complain of never being awaited.
            raise UserError(
                f"{who} returned {shortened(value)}. It is a plain function that gives a number or None."
            )
        return None if value is None or not math.isfinite(value) else float(value)
