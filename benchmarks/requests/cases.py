"""The cases of each set. Every second one is held out from tuning."""

import json
from pathlib import Path
from typing import NamedTuple

from benchmarks.requests import worlds


class Case(NamedTuple):
    key: str
    is_held_out: bool
    group: str
    lines: list[str]
    #: What must come true, such as `has`, and of what.
    outcome: str
    parts: list[str]
    files: dict[str, str]


def _rows(name, alfred):
    if name == "alfred":
        rows = [json.loads(line) for line in alfred.read_text("utf-8").splitlines()]
        for number, row in enumerate(rows):
            yield "put", row["request"], f"in {row['thing']}, {row['place']}", worlds.flat(row, rows, number)
        return
    for line in Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            cells = [*line.split(" | "), *(["nothing"] if name == "remarks" else [])]
            yield *([name] if len(cells) == 2 else []), *cells, worlds.theatre()


def cases_of(name, alfred=None):
    for number, (group, said, expected, files) in enumerate(_rows(name, alfred)):
        outcome, _, parts = expected.partition(" ")
        # The first rows of ALFRED were read while the training lines were written.
        is_held_out = number % 2 == 1 and (name != "alfred" or number >= 20)
        lines = " ".join(said.split()).split(" >> ")
        yield Case(f"{name} {number}", is_held_out, group, lines, outcome, parts.split(", "), files)
