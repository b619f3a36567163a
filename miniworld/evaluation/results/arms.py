"""Groups runs that differ only in their seed, and says how sure their means are."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import NamedTuple

from miniworld.evaluation.design.conditions import DEFAULT
from miniworld.evaluation.design.measures import SUMMARIES
from miniworld.evaluation.records import Row
from miniworld.evaluation.running.manifest import NO_MODEL
from miniworld.world.text import clean, one_line

CONFIDENCE = 0.95


class Run(NamedTuple):
    result: Row
    samples: list[Row]


class Estimate(NamedTuple):
    """A mean over seeds, with Student's t interval. One seed gives no spread and no interval."""

    n: int
    mean: float
    sd: float | None
    margin: float | None

    @classmethod
    def of(cls, values: Sequence[float]) -> Estimate | None:
        if len(values) < 2:
            return cls(1, values[0], None, None) if values else None
        if not (sd := stdev(values)):
            return cls(len(values), values[0], 0, 0)
        from scipy.special import stdtrit  # Slow to import.

        t = float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2))
        return cls(len(values), fmean(values), sd, t * sd / math.sqrt(len(values)))

    @property
    def interval(self) -> tuple[float | None, float | None]:
        return (None, None) if self.margin is None else (self.mean - self.margin, self.mean + self.margin)


@dataclass(eq=False)
class Arm:
    condition: str
    model: str
    without: tuple[str, ...]
    runs: list[Run] = field(default_factory=list)
    #: What sets it apart from the other arms, and the arm that it is compared with.
    name: str = ""
    baseline: Arm | None = None

    def values(self, measure: str) -> dict[int, float]:
        """Give a measure's value by seed."""
        found = {
            run.result["seed"]: run.result["measures"].get(measure, {}).get("value") for run in self.runs
        }
        return {seed: value for seed, value in found.items() if value is not None}

    def estimate(self, measure: str) -> Estimate | None:
        return Estimate.of(list(self.values(measure).values()))

    def difference(self, measure: str) -> Estimate | None:
        """Estimate how far it lies above its baseline, pairing the runs that share a seed."""
        own, other = self.values(measure), self.baseline.values(measure) if self.baseline else {}
        return Estimate.of([round(own[seed] - other[seed], 9) for seed in own if seed in other])

    def over_time(self, measure: str) -> dict[float | str, Estimate]:
        """Give an estimate for each step, over the runs that were sampled at it."""
        steps: defaultdict[float | str, list[float]] = defaultdict(list)
        for result, samples in self.runs:
            moments: defaultdict[tuple[float | str, int, float], list[float]] = defaultdict(list)
            for row in (row for row in samples if row["measure"] == measure):
                step = row["step"] if isinstance(row["step"], int | float) else str(row["step"])
                moments[step, row["turn"], row["seconds"]].append(row["value"])
            sum_up = SUMMARIES[result["measures"].get(measure, {}).get("across", "mean")]
            # A step that comes round again still counts once for its run.
            for step, value in {moment[0]: sum_up(values) for moment, values in moments.items()}.items():
                steps[step].append(value)
        return {step: estimate for step, values in steps.items() if (estimate := Estimate.of(values))}


def arm_name(model: str, without: Sequence[str]) -> str:
    return one_line(clean(model)) + (f" without {', '.join(without)}" if without else "")


def arms_of(runs: Sequence[Run]) -> list[Arm]:
    found: dict[tuple[str, str, tuple[str, ...]], Arm] = {}
    for run in runs:
        key = run.result["condition"], run.result["model"], tuple(run.result["without"])
        found.setdefault(key, Arm(*key)).runs.append(run)
    arms = list(found.values())
    has_conditions = any(arm.condition != DEFAULT for arm in arms)
    has_models = len({(arm.model, arm.without) for arm in arms}) > 1
    for arm in arms:
        is_telling = has_models and (arm.model != NO_MODEL or arm.without)
        parts = [one_line(clean(arm.condition))] if has_conditions else []
        parts += [arm_name(arm.model, arm.without)] if is_telling or not has_conditions else []
        arm.name, arm.baseline = ", ".join(parts), _baseline(arm, arms)
    return arms


def _baseline(arm: Arm, arms: list[Arm]) -> Arm | None:
    """Find what it was forked or changed from, or else the first condition, or else the first model."""
    fork, base = arm.runs[0].result["fork"], arm.condition.partition(" + ")[0]
    for wanted in (fork["of"] if fork else base, arms[0].condition):
        others = [other for other in arms if other.condition == wanted != arm.condition]
        alike = [other for other in others if (other.model, other.without) == (arm.model, arm.without)]
        if others:
            return (alike or others)[0]
    return None if arm is arms[0] else arms[0]


def measure_names(runs: Sequence[Run]) -> list[str]:
    return list(dict.fromkeys(name for run in runs for name in run.result["measures"]))


def variant_name(result: Row) -> str:
    return "; ".join(f"{name}: {value}" for name, value in result["variant"].items())
