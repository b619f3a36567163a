"""Reads from a profile whether its owner is unwilling to do favours. `scripts/temper` trains the weights."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import cache
from operator import mul
from pathlib import Path

from miniworld.language.grammar import tagged
from miniworld.language.words import sentences
from miniworld.minds.words.meaning import Meanings

WEIGHTS = Path(__file__).with_name("temper.json")
#: In log-odds. A wrong refusal spoils more than a wrong yes, so a clause must be past even.
_SURE = 0.3
_MOST_CLAUSES = 40
_JOINT = re.compile(
    r",? (?:but|yet|though|although) |; |,? and (?=you |s?he |never |will |do |won't |would )"
)


def clauses_of(profile: str, name: str) -> list[str]:
    """Split a profile so that each denial stays with what it denies, and leave out its owner's name."""
    unnamed = re.sub(rf"(?<=You are ){re.escape(name)}, (?=an? |the )", "", profile)
    unnamed = re.sub(rf"\b{re.escape(name)} is\b", "You are", unnamed)
    found = (part for sentence in sentences(unnamed) for part in _JOINT.split(sentence))
    return [part for part in found if part.strip(" .") != f"You are {name}"][:_MOST_CLAUSES]


def features(clause: str, vector: Sequence[float]) -> list[float]:
    """An embedding hardly tells "refuses" from "never refuses", so denials have weights of their own."""
    denied = any(token.denies for token in tagged(clause) if token.before.lemma != "say")
    return [*vector, *(value * denied for value in vector), float(denied), 1.0]


@cache
def _weights() -> dict[str, list[float]]:
    weights: dict[str, list[float]] = json.loads(WEIGHTS.read_text("utf-8"))
    return weights


async def unwilling_clauses(meanings: Meanings, profile: str, name: str) -> list[str] | None:
    """Give the clauses that say so, unless a later one takes them back. None if nothing could read them."""
    clauses = clauses_of(profile, name)
    vectors = await meanings.vectors(clauses)
    if vectors is None:
        return None
    found: list[str] = []
    for clause, vector in zip(clauses, vectors, strict=True):
        values = features(clause, vector)
        unwilling, obliging = (sum(map(mul, values, _weights()[key])) for key in ("unwilling", "obliging"))
        if unwilling >= _SURE and unwilling > obliging:
            found.append(clause)
        elif obliging >= _SURE:
            found.clear()
    return found
