"""Draws the results: each measure's mean for each arm, and its course over time."""

from __future__ import annotations

import math
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from miniworld.errors import UserError
from miniworld.evaluation.results.arms import CONFIDENCE, Arm, Estimate, Run, arms_of, measure_names
from miniworld.evaluation.results.report import STANDARD, Column, measure_column, results_of, shown
from miniworld.world.text import clean, one_line

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
# Lines that coincide still show through each other.
_DASHES = ("-", "--", "-.", ":")
_STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "miniworld",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 10,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
}
_MOST_PANELS, _MOST_ARMS, _MOST_MARKERS = 24, 40, 25
_NAME_WIDTH = 34


def draw(runs: Sequence[Run], folder: Path) -> list[str]:
    """Write each plot as SVG and PNG, and give their names."""
    arms, written = arms_of(runs)[:_MOST_ARMS], []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The SVG leaves letters to its reader's fonts, so it has those that the PNG lacks.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        for name, figure in {"chart": _means(runs, arms), "over_time": _courses(runs, arms)}.items():
            try:
                if figure is None:
                    for kind in ("svg", "png"):
                        (folder / f"{name}.{kind}").unlink(missing_ok=True)
                    continue
                figure.savefig(folder / f"{name}.png", dpi=120)
                figure.set_layout_engine("none")
                figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
            except OSError as error:
                raise UserError(f"{folder / name} cannot be written: {error.strerror}.") from None
            written.append(f"{name}.png")
    return written


def _wrapped(name: str) -> str:
    return textwrap.fill(name, _NAME_WIDTH, max_lines=3, placeholder=" …")


def _panels(count: int, margin: float, height: float, title: str, note: str) -> tuple[Figure, list[Axes]]:
    across = 2 if count == 4 else min(max(count, 1), 3)
    down = math.ceil(count / across)
    figure = Figure((max(margin + 3.7 * across, 7), 0.8 + height * down), layout="constrained")
    figure.suptitle(f"{one_line(clean(title))}\n{note}", x=0.01, ha="left", fontsize=11)
    return figure, [figure.add_subplot(down, across, number + 1) for number in range(count)]


def _means(runs: Sequence[Run], arms: list[Arm]) -> Figure:
    results = [run.result for run in runs]
    columns = [*map(measure_column, measure_names(runs)), *STANDARD]
    columns = [column for column in columns if column.values(results)][:_MOST_PANELS]
    names = [_wrapped(arm.name) for arm in arms]
    widest = max(len(line) for name in names for line in name.splitlines() or [""])
    pitch = 0.2 + 0.16 * max(name.count("\n") + 1 for name in names)
    note = f"Bars are means, lines are {CONFIDENCE:.0%} confidence intervals, and dots are seeds."
    note = note if len(runs) > len(arms) else "One seed each."
    figure, panels = _panels(
        len(columns), 0.08 * widest, 0.7 + pitch * len(arms), results[0]["scenario"], note
    )
    for axes, column in zip(panels, columns, strict=True):
        _bars(axes, column, arms)
        spec = axes.get_subplotspec()
        axes.set_yticks(range(len(arms)), names if spec and spec.is_first_col() else [""] * len(arms))
        axes.tick_params(axis="y", length=0)
        axes.set(title=_wrapped(column.title), ylim=(len(arms) - 0.4, -0.6))
        axes.grid(axis="x")
    return figure


def _bars(axes: Axes, column: Column, arms: list[Arm]) -> None:
    is_share = "%" in column.format
    for row, arm in enumerate(arms):
        values = column.values(results_of(arm))
        if (estimate := Estimate.of(values)) is None:
            continue
        axes.barh(row, estimate.mean, 0.66, color=_COLOURS[row % len(_COLOURS)], alpha=0.6)
        if estimate.margin:
            axes.errorbar(estimate.mean, row, xerr=estimate.margin, color="#222", capsize=3, linewidth=1.2)
            axes.scatter(values, [row + 0.2] * len(values), 9, "#222", alpha=0.5, linewidths=0, zorder=3)
        label = column.show(estimate.mean) if is_share else shown(estimate)
        end = max(0, *values, estimate.mean + (estimate.margin or 0))
        axes.annotate(label, (end, row), (5, 0), textcoords="offset points", va="center", fontsize=9)
    low, high = min(axes.dataLim.x0, 0), max(axes.dataLim.x1, 0)
    axes.set_xlim(1.05 * low, high + 0.35 * (high - low) if high > low else 1)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if is_share:
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def _courses(runs: Sequence[Run], arms: list[Arm]) -> Figure | None:
    sampled = {row["measure"] for run in runs for row in run.samples}
    names = [name for name in measure_names(runs) if name in sampled][:_MOST_PANELS]
    if not names:
        return None
    note = f"Lines are means, and bands are {CONFIDENCE:.0%} confidence intervals."
    note = note if len(runs) > len(arms) else "One seed each."
    height = max(2.9, 0.4 * len(arms))
    figure, panels = _panels(len(names), 2.8, height, runs[0].result["scenario"], note)
    unit = next(run.result["every"] for run in runs if run.samples)
    lines: dict[Arm, Line2D] = {}
    for axes, name in zip(panels, names, strict=True):
        for number, arm in enumerate(arms):
            if course := arm.over_time(name):
                lines[arm] = _line(axes, course, number)
            if fork := arm.runs[0].result["fork"]:
                before = [row["step"] for row in arm.runs[0].samples if row["turn"] <= fork["turn"]]
                if before and isinstance(before[-1], int | float):
                    axes.axvline(before[-1], color="#999", linewidth=0.8, linestyle=":")
        axes.set(title=_wrapped(one_line(clean(name))), xlabel=_wrapped(one_line(clean(unit))))
        axes.grid(axis="y")
    figure.legend(
        lines.values(), [_wrapped(arm.name) for arm in lines], loc="outside right center", frameon=False
    )
    return figure


def _line(axes: Axes, course: dict[float | str, Estimate], number: int) -> Line2D:
    is_numeric = not any(isinstance(step, str) for step in course)
    keys = sorted(course, key=float) if is_numeric else list(course)
    steps: list[Any] = keys if is_numeric else [_wrapped(one_line(clean(str(key)))) for key in keys]
    means, margins = [course[key].mean for key in keys], [course[key].margin or 0 for key in keys]
    colour, marker = _COLOURS[number % len(_COLOURS)], "o" if len(steps) <= _MOST_MARKERS else ""
    (line,) = axes.plot(
        steps, means, color=colour, linestyle=_DASHES[number % len(_DASHES)], marker=marker, markersize=3
    )
    low, high = (
        [mean + side * margin for mean, margin in zip(means, margins, strict=True)] for side in (-1, 1)
    )
    axes.fill_between(steps, low, high, color=colour, alpha=0.16, linewidth=0)
    if is_numeric:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=all(float(step).is_integer() for step in steps)))
    return line
