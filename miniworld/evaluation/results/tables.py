"""Writes the results as JSON, and as tidy tables in CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from miniworld.evaluation.records import Row, write_json, write_text
from miniworld.evaluation.results.arms import Run, arms_of, measure_names, variant_name

_FIGURES = ("turns", "decisions", "legal", "repeats", "prompt_tokens", "output_tokens", "seconds", "score")
_RUN = ("run_id", "condition", "model", "without", "seed", "variant")
_SAMPLE = ("measure", "who", "step", "turn", "seconds", "value")
_GROUP, _ESTIMATE = ("condition", "model", "without", "measure"), ("n", "mean", "sd", "ci_low", "ci_high")
_SUMMARY = (*_GROUP, *_ESTIMATE, "compared_with", "difference", "difference_low", "difference_high")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 9)
    # A spreadsheet would run text that begins like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value


def _as_csv(heads: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in (heads, *rows))
    return text.getvalue()


def _named(result: Row, heads: Sequence[str] = _RUN) -> list[object]:
    flat = result | {"without": " ".join(result["without"]), "variant": variant_name(result)}
    return [flat[head] for head in heads]


def _results(runs: Sequence[Run]) -> str:
    """The first release's columns keep their places, and the newer ones come last."""
    first, last = (
        ("scenario", "model", "llm", "without", "seed", *_FIGURES),
        ("run_id", "condition", "variant"),
    )
    names = measure_names(runs)
    rows = (
        [
            *_named(result, first),
            *(result["measures"].get(name, {}).get("value") for name in names),
            *_named(result, last),
        ]
        for arm in arms_of(runs)
        for result, _ in arm.runs
    )
    return _as_csv(
        [*first, *(f"measure_{name}" if name in first + last else name for name in names), *last], rows
    )


def _summary(runs: Sequence[Run]) -> Iterator[list[object]]:
    for arm in arms_of(runs):
        for name in measure_names(runs):
            if own := arm.estimate(name):
                gap = arm.difference(name)
                compared = (
                    (arm.baseline.name, gap.mean, *gap.interval) if gap and arm.baseline else [None] * 4
                )
                yield [
                    arm.condition,
                    arm.model,
                    " ".join(arm.without),
                    name,
                    *own[:3],
                    *own.interval,
                    *compared,
                ]


def _over_time(runs: Sequence[Run]) -> Iterator[list[object]]:
    for arm in arms_of(runs):
        for name in measure_names(runs):
            for step, own in arm.over_time(name).items():
                yield [arm.condition, arm.model, " ".join(arm.without), name, step, *own[:3], *own.interval]


def write_tables(runs: Sequence[Run], folder: Path) -> None:
    if not runs:
        return
    measures = (
        [*_named(result), name, measure["value"]]
        for result, _ in runs
        for name, measure in result["measures"].items()
        if measure["value"] is not None
    )
    samples = (
        [*named, *(row[head] for head in _SAMPLE)]
        for run in runs
        for named in [_named(run.result)]
        for row in run.samples
    )
    write_json(folder / "results.json", {"runs": [run.result for run in runs]})
    write_text(folder / "results.csv", _results(runs))
    write_text(folder / "measures.csv", _as_csv((*_RUN, "measure", "value"), measures))
    write_text(folder / "samples.csv", _as_csv((*_RUN, *_SAMPLE), samples))
    write_text(folder / "summary.csv", _as_csv(_SUMMARY, _summary(runs)))
    write_text(folder / "over_time.csv", _as_csv((*_GROUP, "step", *_ESTIMATE), _over_time(runs)))
