"""Results as a table for the terminal, and as JSON, CSV and a chart for a folder."""

import csv
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from miniworld.evaluation.records import Row, write_json, write_text
from miniworld.world.text import clean, one_line

_FIGURES = ("turns", "decisions", "legal", "repeats", "prompt_tokens", "output_tokens", "seconds", "score")
_BAR = 30
_COLOURS = ("#3b6ea5", "#d9822b", "#4f9a5b", "#b5475b", "#7b62a3", "#8a7a5c")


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


_STANDARD = (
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


def _measure_column(name: str) -> Column:
    return Column(name, lambda run: run["measures"][name]["value"])


def _columns(runs: Sequence[Row]) -> list[Column]:
    columns = [*_STANDARD, *map(_measure_column, runs[0]["measures"]), _SCORE]
    return [column for column in columns if column.values(runs)]


def arm_name(model: str, without: Sequence[str]) -> str:
    return one_line(clean(model)) + (f" without {', '.join(without)}" if without else "")


def _arms(runs: Sequence[Row]) -> dict[str, list[Row]]:
    """The runs that differ only in their seed."""
    arms: dict[str, list[Row]] = {}
    for run in sorted(runs, key=lambda run: run["seed"]):
        arms.setdefault(arm_name(run["model"], run["without"]), []).append(run)
    return arms


def table(runs: Sequence[Row]) -> str:
    columns, arms = _columns(runs), _arms(runs)
    rows = [["model", "seed", "turns", *(column.title for column in columns)]]
    for name, own in arms.items():
        for run in own:
            rows.append([name, str(run["seed"]), str(run["turns"]), *(c.show(c.read(run)) for c in columns)])
        if len(own) > 1:
            rows.append([name, "median", "", *(column.show(column.median(own)) for column in columns)])
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    if len(arms) > 1 and columns:
        charted = _SCORE if _SCORE in columns else columns[0]
        medians = {name: charted.median(own) or 0 for name, own in arms.items()}
        lines += ["", f"median {charted.title}"]
        for name, value in medians.items():
            bar = "█" * round(_BAR * max(value, 0) / (max(*medians.values(), 0) or 1))
            lines.append(f"{name:{widths[0]}}  {bar} {charted.show(value)}")
    return "\n".join(lines)


def as_csv(runs: Sequence[Row]) -> str:
    def cell(value: object) -> object:
        # A spreadsheet would run text that begins like a formula.
        return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value

    text = io.StringIO()
    writer = csv.writer(text)
    heads = ("scenario", "model", "llm", "without", "seed", *_FIGURES)
    names = [f"measure_{name}" if name in heads else name for name in runs[0]["measures"]]
    writer.writerow(map(cell, (*heads, *names)))
    for run in (run for own in _arms(runs).values() for run in own):
        flat = {**run, "without": " ".join(run["without"])}
        values = [measure["value"] for measure in run["measures"].values()]
        writer.writerow(map(cell, (*(flat[head] for head in heads), *values)))
    return text.getvalue()


def chart(runs: Sequence[Row]) -> str:
    """An SVG with a panel for each column: a bar for each model's median, and a dot for each seed."""
    arms = _arms(runs)
    left, span, pitch = 24 + 7 * max(map(len, arms)), 360, 22
    svg = Element(
        "svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif", "font-size": "12"}
    )
    SubElement(svg, "rect", width="100%", height="100%", fill="white")

    def add(tag: str, text: str = "", **attributes: object) -> None:
        spelled = {key.replace("_", "-"): str(value) for key, value in attributes.items()}
        SubElement(svg, tag, spelled).text = one_line(clean(text))

    add("text", runs[0]["scenario"], x=12, y=24, font_size=16, font_weight="bold")
    add("text", "Bars are medians, and dots are seeds.", x=12, y=42, fill="#555")
    y = 52
    for column in sorted(_columns(runs), key=lambda column: (column is not _SCORE, column in _STANDARD)):
        values = [0.0, *column.values(runs), *([1.0] if "%" in column.format else [])]
        scale = span / ((max(values) - min(values)) or 1)
        zero = left - min(values) * scale
        add("text", column.title, x=12, y=y + 20, font_weight="bold")
        y += 26
        for number, (name, own) in enumerate(arms.items()):
            length = (column.median(own) or 0) * scale
            colour = _COLOURS[number % len(_COLOURS)]
            add("text", name, x=left - 10, y=y + 13, text_anchor="end")
            add(
                "rect",
                x=round(zero + min(length, 0), 1),
                y=y,
                width=round(max(abs(length), 1), 1),
                height=17,
                fill=colour,
            )
            for value in column.values(own) if len(own) > 1 else ():
                add(
                    "circle",
                    cx=round(zero + value * scale, 1),
                    cy=y + 8.5,
                    r=3.5,
                    fill="white",
                    stroke="#222",
                )
            add("text", column.show(column.median(own)), x=left + span + 12, y=y + 13)
            y += pitch
    width, height = left + span + 80, y + 12
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    return tostring(svg, encoding="unicode") + "\n"


def write_reports(runs: Sequence[Row], folder: Path) -> None:
    write_json(folder / "results.json", {"runs": runs})
    write_text(folder / "results.csv", as_csv(runs))
    write_text(folder / "chart.svg", chart(runs))
