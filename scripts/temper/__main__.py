"""Fits the weights that tell an unwilling profile, to the model-written lines beside this file.

Run `python -m scripts.temper`. It takes about a minute.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from sentence_transformers import SentenceTransformer

from miniworld.bundled import bundled
from miniworld.config import Config
from miniworld.language.lexicon import third_person
from miniworld.minds.policies.favours.temper import WEIGHTS, clauses_of, features

_RIDGE, _NEWTON_STEPS = 0.1, 10
_UNWILLING, _OBLIGING, _NEITHER = (1, 0), (0, 1), (0, 0)
_SHUNNING = (
    "You refuse to",
    "He refuses to",
    "She hates to",
    "You are too lazy to",
    "You find excuses not to",
    "You won't",
)
_Example = tuple[str, tuple[int, int]]


def _lists() -> dict[str, list[str]]:
    _, *parts = re.split(r"(?m)^## (.+)\n", Path(__file__).with_name("lines.md").read_text("utf-8"))
    return {
        title: re.findall(r"(?m)^- (.+)", body) or re.split(r",\s+", body.strip())
        for title, body in zip(parts[::2], parts[1::2], strict=True)
    }


def examples() -> Iterator[_Example]:
    lists, dice = _lists(), Random(0)
    for title, label in (("Unwilling", _UNWILLING), ("Obliging", _OBLIGING), ("Neither", _NEITHER)):
        yield from ((line, label) for line in lists[title] * 3)
    for kind, label, denied in (
        ("Unwilling", _UNWILLING, _OBLIGING),
        ("Obliging", _OBLIGING, _UNWILLING),
        ("Other", _NEITHER, _NEITHER),
    ):
        for quality in lists[f"{kind} qualities"]:
            other, (one, two, three) = dice.choice(lists["Other qualities"]), dice.sample(lists["Trades"], 3)
            article = "an" if quality[0] in "aeiou" else "a"
            for line in (
                f"You are {quality}.",
                f"You are {quality} and {other}.",
                f"You are {article} {quality} {one}.",
                f"You are the {two}, {other} and {quality}.",
                f"{dice.choice(('He', 'She'))} is {article} {quality} {three}.",
            ):
                yield line, label
            yield f"You are not {quality}.", denied if kind == "Obliging" else _NEITHER
        for deed in lists[f"{kind} deeds"]:
            yield from ((f"{lead} {deed}.", label) for lead in ("You", "You always", "You often"))
            yield from (
                (f"{lead} {deed}.", denied) for lead in ("You never", "You do not", "you would never")
            )
            verb, _, rest = deed.partition(" ")
            does = f"{dice.choice(('He', 'She'))} {{}}{third_person(verb)} {rest}".strip() + "."
            yield from ((does.format(""), label), (does.format("never "), denied))
            shunning = dice.sample(_SHUNNING, 3) if kind != "Unwilling" else ()
            yield from ((f"{lead} {deed}.", denied) for lead in shunning)
    # Hardly a clause of a real profile is about favours, and the bundled ones show what else they say.
    for path in sorted(bundled("worlds").glob("*/characters/*.md")):
        text = path.read_text("utf-8")
        if (profile := re.search(r"(?s)## Profile\n(.*?)(?:\n## |\Z)", text)) and "helpfulness:" not in text:
            yield from ((line, _NEITHER) for line in clauses_of(" ".join(profile[1].split()), path.stem) * 3)


def _logistic(rows: np.ndarray, labels: np.ndarray) -> list[float]:
    weights = np.zeros(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        odds = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * (odds * (1 - odds))) @ rows + _RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, rows.T @ (odds - labels) + _RIDGE * weights)
    return [round(weight, 2) for weight in weights.tolist()]


def main() -> None:
    lines, labels = zip(*examples(), strict=True)
    vectors = SentenceTransformer(Config.embedder.default).encode(list(lines), normalize_embeddings=True)
    rows = np.array([features(line, vector.tolist()) for line, vector in zip(lines, vectors, strict=True)])
    unwilling, obliging = (_logistic(rows, column) for column in np.array(labels).T)
    weights = {"unwilling": unwilling, "obliging": obliging}
    WEIGHTS.write_text(json.dumps(weights, separators=(",", ":")) + "\n", "utf-8")
    print(f"Fitted to {len(lines):,} lines.")


if __name__ == "__main__":
    main()
