"""Crosses conditions with seeds and models, and checks every run before any is made."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.evaluation.code import Code
from miniworld.evaluation.design.conditions import DEFAULT, MODEL, Condition, changed, chosen
from miniworld.evaluation.design.measures import ASK
from miniworld.evaluation.design.reading import digest
from miniworld.evaluation.design.scenario import Scenario, ScenarioFile
from miniworld.evaluation.records import read_json
from miniworld.evaluation.results.arms import arm_name
from miniworld.evaluation.running import staging
from miniworld.evaluation.running.manifest import MANIFEST, NO_MODEL, RESULT, Plan
from miniworld.evaluation.running.players import casting
from miniworld.rules.errors import suggestion
from miniworld.runtime import Runtime
from miniworld.storage.disk.files import safe_stem
from miniworld.world.text import listing

_WITH_NO_MODEL = {"llm": "off", "embedder": "off", "reader": "off"}
_LONGEST_SLUG = 40


@dataclass(frozen=True)
class Request:
    """What the command line asks for."""

    scenario: Path
    #: Gives the world's folder, from the one that the scenario names, if any.
    choose_world: Callable[[Path | None], Path]
    #: The model flags, but for the model and the seed.
    flags: Mapping[str, object]
    models: Sequence[str]
    seeds: Sequence[int]
    turns: int | None = None
    without: Sequence[str] = ()
    conditions: Sequence[str] = ()
    #: Lines of a condition to lay over each of those, and the turn at which they branch off.
    changes: Sequence[str] = ()
    fork: int | None = None
    policies: Mapping[str, Code] = field(default_factory=dict)
    measures: Mapping[str, Code] = field(default_factory=dict)
    jobs: int | None = None
    redo: bool = False


class Planner:
    def __init__(self, request: Request, out: Path) -> None:
        self._request, self._out = request, out
        self.file = ScenarioFile(request.scenario)
        self._worlds: dict[Path, dict[str, bytes]] = {}
        self._needs_model: dict[tuple[str, str], bool] = {}
        self._plans: dict[Path, Plan] = {}

    async def plans(self) -> list[Plan]:
        """Give each run once, and a fork after the run that it branches from."""
        request = self._request
        conditions = chosen(self.file.conditions, list(request.conditions))
        if request.changes or request.fork is not None:
            conditions = [
                each
                for base in conditions
                for each in (base, changed(base, list(request.changes), request.fork))
            ]
        self._check_code([*self.file.conditions.values(), *conditions])
        for model in dict.fromkeys(request.models or [""]):
            for condition in conditions:
                for seed in request.seeds:
                    await self._plan(condition, model, seed)
        return list(self._plans.values())

    def _check_code(self, conditions: list[Condition]) -> None:
        request = self._request
        scenarios = [self.file.as_played(each, request.seeds[0]) for each in conditions if request.policies]
        for name in request.policies:
            if name == MODEL or name in scenarios[0].scripts:
                raise UserError(
                    f"The scenario has a policy `{name}` already. Use --policy NAME=FILE.py:FUNCTION."
                )
            if not any(name in scenario.policy_names for scenario in scenarios):
                raise UserError(
                    f"Nobody is given the policy `{name}`. Name it under `policy` in the scenario, "
                    f'or add --change "policy: {{CHARACTER: {name}}}".'
                )
        for name in request.measures:
            if name in self.file.as_played(conditions[0], request.seeds[0]).measures:
                raise UserError(
                    f"The scenario has a measure `{name}` already. Use --measure NAME=FILE.py:FUNCTION."
                )

    async def _plan(self, condition: Condition, model: str, seed: int) -> Plan:
        request, fork = self._request, condition.fork
        parent = await self._plan(fork.parent, model, seed) if fork and fork.parent else None
        scenario = replace(self.file.as_played(condition, seed), never=tuple(request.without))
        scenario = scenario if request.turns is None else replace(scenario, turns=request.turns)
        if condition.since > scenario.turns:
            raise UserError(f"A run of {scenario.turns} turns cannot be forked at turn {condition.since}.")
        self._check_policies(scenario)
        world = self._world_of(scenario)
        if needs_model := await self._rehearse(scenario, world):
            # Naming the model as its own fallback keeps any other from answering for it.
            settings: Mapping[str, object] = {
                "model": model,
                "fallback_model": model or Config.load(request.flags).model,
            }
            arm = arm_name(model or "default", scenario.without)
        else:
            settings, arm = _WITH_NO_MODEL, arm_name(NO_MODEL, scenario.without)
        config = Config.load({**request.flags, **settings, "seed": seed})
        stem, label = "-".join(safe_stem(arm).replace(",", "").split()), f"{arm}, seed {seed}"
        if condition.name != DEFAULT:
            stem = (
                f"{_slug(condition.name)}--{stem}"
                if needs_model or scenario.without
                else _slug(condition.name)
            )
            label = f"{condition.name}, {label if needs_model else f'seed {seed}'}"
        folder = self._out / stem / f"seed-{seed}"
        plan = Plan(scenario, world, request.policies, config, needs_model, folder, label, model, parent)
        return self._plans.setdefault(folder, plan)

    def _check_policies(self, scenario: Scenario) -> None:
        known = [MODEL, *scenario.scripts, *self._request.policies]
        for name, value in scenario.policy_names.items():
            if name not in known:
                hint = suggestion(name, known, f"There {'are' if known[1:] else 'is'} {listing(known)}.")
                value.fail(
                    f"There is no policy `{name}`. {hint} "
                    f'For a function, add --policy "{name}=FILE.py:FUNCTION".'
                )

    def _world_of(self, scenario: Scenario) -> dict[str, bytes]:
        source = self._request.choose_world(scenario.world)
        if self._out.resolve().is_relative_to(source.resolve()):
            raise UserError(
                f"{self._out} is inside the world that is to be copied. Choose a folder outside it."
            )
        if source not in self._worlds:
            self._worlds[source] = staging.read_world(source)
        return self._worlds[source]

    async def _rehearse(self, scenario: Scenario, world: dict[str, bytes]) -> bool:
        """Set a condition up on a copy, which finds its mistakes, and tell whether it needs a model."""
        if scenario.condition.name == DEFAULT and not scenario.policy_names:
            return True
        key = scenario.condition.name, digest(scenario.variant)
        if key not in self._needs_model:
            needed = any(measure.kind == ASK for measure in scenario.measures.values())
            with TemporaryDirectory(prefix="miniworld-") as folder:
                staging.write_world(world, Path(folder, "vault"))
                async with Runtime(Path(folder, "vault"), Config.load(_WITH_NO_MODEL), live=False) as runtime:
                    staging.set_stage(runtime, scenario)
                    for turn in sorted({setup.turn for setup in scenario.setups}):
                        so_far = [setup for setup in scenario.setups if setup.turn <= turn]
                        for setup in so_far:
                            staging.arrange(runtime, setup, scenario.never)
                        needed |= MODEL in casting(runtime.world, so_far).values()
            self._needs_model[key] = needed
        return self._needs_model[key]


def _slug(name: str) -> str:
    """Give a folder's name for a condition, which no other condition's can equal."""
    slug = safe_stem("-".join(re.findall(r"\w+", name))[:_LONGEST_SLUG].strip("-"))
    return slug if slug.replace("-", " ") == name and name != NO_MODEL else f"{slug}-{digest(name)[:6]}"


def clear_the_way(out: Path, plans: Sequence[Plan], *, redo: bool) -> None:
    """Refuse runs in the folder that these could not share a table with, or with `redo` delete them."""
    outdated = []
    for path in sorted(out.glob(f"*/seed-*/{MANIFEST}")):
        manifest = read_json(path)
        name = manifest.get("condition", DEFAULT)
        peers = [plan.facts for plan in plans if plan.facts["condition"] == name]
        twins = [facts for facts in peers if facts["variant"] == manifest.get("variant")]
        compared = {
            "another scenario": ("scenario_hash", [plans[0].facts]),
            "another number of turns": ("turns", peers),
            "another world": ("world_hash", twins),
            f"another version of the condition `{name}` or of its policies": ("condition_hash", twins),
        }
        for what, (key, others) in compared.items():
            if others and all(facts[key] != manifest.get(key) for facts in others):
                is_ours = manifest.get("scenario") == plans[0].facts["scenario"]
                # What a faulty policy cut short is worth nothing once the policy is mended.
                is_a_stub = manifest.get("model") == NO_MODEL and not path.with_name(RESULT).exists()
                if not (is_ours and (redo or is_a_stub)):
                    remedy = ", or add --redo to delete those runs" if is_ours else ""
                    raise UserError(f"{out} holds runs with {what}. Choose another --out folder{remedy}.")
                outdated.append(path.parent)
                break
    for folder in outdated:
        shutil.rmtree(folder)
