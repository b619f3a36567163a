"""Every run of one `eval`: each model with each seed."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.evaluation.design.scenario import Scenario, read_scenario
from miniworld.evaluation.records import Row, read_json
from miniworld.evaluation.results.report import arm_name, write_reports
from miniworld.evaluation.running.staging import fingerprint, read_world
from miniworld.evaluation.running.trial import RESULT, Trial
from miniworld.minds.aids import AIDS
from miniworld.storage.disk.files import safe_stem


@dataclass(frozen=True)
class Experiment:
    scenario: Path
    #: Gives the world's folder, from the one that the scenario names, if any.
    choose_world: Callable[[Path | None], Path]
    #: The model flags, but for the model and the seed.
    flags: Mapping[str, object]
    models: Sequence[str]
    seeds: Sequence[int]
    turns: int | None = None
    without: Sequence[str] = ()

    def _scenario_for(self, seed: int) -> Scenario:
        scenario = read_scenario(self.scenario, seed)
        turns = scenario.turns if self.turns is None else self.turns
        return replace(scenario, turns=turns, aids=scenario.aids | dict.fromkeys(self.without, False))

    async def run(self, out: Path, report: Callable[[str], None]) -> AsyncIterator[Row]:
        """Each run's result. What `out` already holds is not run again."""
        scenarios = {seed: self._scenario_for(seed) for seed in self.seeds}
        sources = {seed: self.choose_world(scenario.world) for seed, scenario in scenarios.items()}
        worlds = {source: read_world(source) for source in dict.fromkeys(sources.values())}
        if any(out.resolve().is_relative_to(source.resolve()) for source in worlds):
            raise UserError(f"{out} is inside the world that is to be copied. Choose a folder outside it.")
        out.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(out / ".lock").acquire(blocking=False)
        except Timeout:
            raise UserError(f"Another eval is writing to {out}.") from None
        with lock:
            first = scenarios[self.seeds[0]]
            _require_one_experiment(out, first, {fingerprint(files) for files in worlds.values()})
            for model in dict.fromkeys(self.models or [""]):
                for seed, scenario in scenarios.items():
                    # Naming the model as its own fallback keeps any other from answering for it.
                    fallback = model or Config.load(self.flags).model
                    config = Config.load(
                        {**self.flags, "model": model, "fallback_model": fallback, "seed": seed}
                    )
                    without = [aid for aid in AIDS if not scenario.aids.get(aid, True)]
                    name = arm_name(model or "default", without)
                    folder = out / "-".join(safe_stem(name).replace(",", "").split()) / f"seed-{seed}"
                    label = f"{name}, seed {seed}"
                    trial = Trial(scenario, worlds[sources[seed]], config, folder, _labelled(report, label))
                    result = await trial.result()
                    write_reports(finished_runs(out), out)
                    yield result


def _labelled(report: Callable[[str], None], label: str) -> Callable[[str], None]:
    return lambda text: report(f"{label}: {text}")


def finished_runs(out: Path) -> list[Row]:
    return [read_json(path) for path in sorted(out.glob(f"*/seed-*/{RESULT}"))]


def _require_one_experiment(out: Path, scenario: Scenario, worlds: set[str]) -> None:
    """The runs in a folder share one table, so they must be comparable."""
    for path in sorted(out.glob("*/seed-*/manifest.json")):
        manifest = read_json(path)
        same = {
            "scenario": manifest.get("scenario_hash") == scenario.fingerprint,
            "number of turns": manifest.get("turns") == scenario.turns,
            "world": manifest.get("world_hash") in worlds or manifest.get("variant") != scenario.variant,
        }
        for what in (what for what, is_same in same.items() if not is_same):
            raise UserError(f"{out} holds runs with another {what}. Choose another --out folder.")
