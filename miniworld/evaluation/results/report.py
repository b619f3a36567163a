"""Results as tables for the terminal."""

import math
import textwrap
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from miniworld.evaluation.design.conditions import DEFAULT
from miniworld.evaluation.records import Row
from miniworld.evaluation.results.arms import (
    CONFIDENCE,
    Arm,
    Estimate,
    Run,
    arms_of,
    measure_names,
    variant_name,
)
from miniworld.world.text import clean, one_line

_BAR = 30
_LONGEST_VARIANT, _NAME_WIDTH = 40, 48


class Column(NamedTuple):
    title: str
    read: Callable[[Row], float | None]
    format: str = "{:g}"

    def show(self, value: float | None) -> str:
        return "-" if value is None else self.format.format(value)

    def values(self, runs: Sequence[Row]) -> list[float]:
        return [value for run in runs if (value := self.read(run)) is not None]

    def median(self, runs: Sequence[Row]) -> float | None:
        values = self.values(runs)
        return median(values) if values else None


STANDARD = (
    Column("legal", lambda run: run["legal"], "{:.1%}"),
    Column("repeats", lambda run: run["repeats"], "{:.1%}"),
    Column(
        "tokens",
        lambda run: run["prompt_tokens"] + run["output_tokens"] if run["decisions"] else None,
        "{:.0f}",
    ),
    Column("seconds", lambda run: run["seconds"], "{:.2f}"),
)
_SCORE = Column("score", lambda run: run["score"])


def measure_column(name: str) -> Column:
    return Column(one_line(clean(name)), lambda run: run["measures"].get(name, {}).get("value"))


def results_of(arm: Arm) -> list[Row]:
    return [run.result for run in arm.runs]


def table(runs: Sequence[Run]) -> str:
    arms = arms_of(runs)
    if all(arm.condition == DEFAULT for arm in arms):
        return _by_run(runs, arms)
    return _by_condition(runs, arms)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]


def _by_run(runs: Sequence[Run], arms: list[Arm]) -> str:
    results = [run.result for run in runs]
    columns = [*STANDARD, *map(measure_column, measure_names(runs)), _SCORE]
    columns = [column for column in columns if column.values(results)]
    rows, variants = [["model", "seed", "turns", *(column.title for column in columns)]], ["variant"]
    for arm in arms:
        own = results_of(arm)
        for run in own:
            rows.append(
                [arm.name, str(run["seed"]), str(run["turns"]), *(c.show(c.read(run)) for c in columns)]
            )
            variants.append(one_line(variant_name(run))[:_LONGEST_VARIANT])
        if len(own) > 1:
            rows.append([arm.name, "median", "", *(column.show(column.median(own)) for column in columns)])
            variants.append("")
    lines = _aligned(rows)
    if any(variants[1:]):
        lines = [f"{line}  {variant}".rstrip() for line, variant in zip(lines, variants, strict=True)]
    if len(arms) > 1 and columns:
        charted = _SCORE if _SCORE in columns else columns[0]
        medians = {arm.name: charted.median(results_of(arm)) or 0 for arm in arms}
        lines += ["", f"median {charted.title}"]
        for name, value in medians.items():
            bar = "█" * round(_BAR * max(value, 0) / (max(*medians.values(), 0) or 1))
            lines.append(f"{name:{max(len(row[0]) for row in rows)}}  {bar} {charted.show(value)}")
    return "\n".join(lines)


def _figure(number: float, sign: str = "") -> str:
    return f"{number:{sign}.4g}" if abs(number) < 1000 else f"{number:{sign},.0f}"


def shown(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "-"
    if not estimate.margin:
        return _figure(estimate.mean, sign if estimate.mean else "")
    # As many places as give the margin two figures.
    places = max(0, 1 - math.floor(math.log10(estimate.margin)))
    return f"{estimate.mean:{sign},.{places}f} ± {estimate.margin:,.{places}f}"


def _by_condition(runs: Sequence[Run], arms: list[Arm]) -> str:
    names, results = measure_names(runs), [run.result for run in runs]
    costs = [column for column in STANDARD if column.values(results)]
    rows = [["condition", "seeds", *(one_line(clean(name)) for name in names), *(c.title for c in costs)]]
    for arm in arms:
        means = (Estimate.of(column.values(results_of(arm))) for column in costs)
        spent = (column.show(mean.mean if mean else None) for column, mean in zip(costs, means, strict=True))
        rows.append([arm.name, str(len(arm.runs)), *(shown(arm.estimate(name)) for name in names), *spent])
    blank = [""] * len(rows[0])
    for baseline in dict.fromkeys(arm.baseline for arm in arms if arm.baseline and names):
        rows += [blank, [f'compared with "{baseline.name}"', *blank[1:]]]
        for arm in (arm for arm in arms if arm.baseline is baseline):
            gaps = (shown(arm.difference(name), "+") for name in names)
            rows.append([f"  {arm.name}", "", *gaps, *blank[: len(costs)]])
    if max(len(arm.runs) for arm in arms) > 1:
        note = f"Means over seeds, with {CONFIDENCE:.0%} confidence intervals where seeds differ."
    else:
        note = "With --seeds N, each figure is a mean with a confidence interval."
    folded = [line for row in rows for line in _folded(row)]
    return "\n".join([*map(str.rstrip, _aligned(folded)), "", note])


def _folded(row: list[str]) -> list[list[str]]:
    """Carry a long name, such as a fork's, on to lines of its own."""
    first, *rest = textwrap.wrap(row[0], _NAME_WIDTH, subsequent_indent="    ") or [""]
    return [[first, *row[1:]], *([line, *[""] * len(row[1:])] for line in rest)]
