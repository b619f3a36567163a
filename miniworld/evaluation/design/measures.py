"""A scenario's `measures`, and how often they are sampled."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from miniworld.evaluation.design.reading import Value
from miniworld.world.text import listing
from miniworld.world.values import read_number, read_seconds

ASK, HEARD, PRESENT, PROPERTY, VALUE = "ask", "heard", "present", "property", "value"

_MEASURE_KEYS = {
    ASK: ("who", "except", "among", "turn", "at"),
    HEARD: ("who", "except", "among", "hops"),
    PRESENT: ("who", "except", "among", "from", "until"),
    PROPERTY: ("who",),
    VALUE: ("who", "except", "across", "over_time"),
}
SUMMARIES: dict[str, Callable[[Sequence[float]], float]] = {
    "mean": fmean, "sum": sum, "min": min, "max": max,
}  # fmt: skip
ACROSS, OVER_TIME = ("mean", "sum", "min", "max"), ("last", "mean", "sum", "min", "max")
_USUAL_SAMPLES = 100


@dataclass(frozen=True)
class Measure:
    name: str
    kind: str
    keys: dict[str, Value]
    #: For `ask`: each question, with the answers that count as right.
    questions: dict[str, list[str]] = field(default_factory=dict)

    @property
    def subject(self) -> Value:
        return self.keys[self.kind]


@dataclass(frozen=True)
class Rhythm:
    """When samples are taken: every so many turns or seconds, or whenever an expression changes."""

    #: What a sample's step counts, for a plot's axis.
    unit: str
    turns: int = 0
    seconds: float = 0
    changes: Value | None = None


def read_rhythm(every: Value, turns: int) -> Rhythm:
    text = every.text()
    if not text:
        return Rhythm("turn", turns=max(1, turns // _USUAL_SAMPLES))
    if found := re.fullmatch(r"(?i)(?:([1-9]\d{0,8}) *)?turns?", text):
        return Rhythm("turn", turns=int(found[1] or 1))
    if not text[0].isdigit():
        every.expression()
        return Rhythm(text.removeprefix("world."), changes=every)
    seconds = read_seconds(text) if read_number(text) is None else None
    return Rhythm(
        "seconds", seconds=seconds or every.expected("`5 turns`, a span such as 1m, or an expression")
    )


def read_measure(name: str, value: Value, earlier: dict[str, Measure]) -> Measure:
    if value and not value.is_mapping:
        value = replace(value, raw={VALUE: value.raw})
    given = {key.lower() for key, inner in value.entries().items() if inner}
    kinds = [kind for kind in _MEASURE_KEYS if kind in given]
    if len(kinds) != 1:
        value.fail(f"The measure `{name}` needs exactly one of {listing(_MEASURE_KEYS)}.")
    keys = value.keyed((kinds[0], *_MEASURE_KEYS[kinds[0]]))
    measure = Measure(name, kinds[0], keys)
    for key, given_value in keys.items():
        if key in ("turn", "hops"):
            given_value.whole(0)
        elif key in ("at", "from", "until"):
            given_value.time()
        elif key in ("across", "over_time"):
            given_value.choice(ACROSS if key == "across" else OVER_TIME)
        elif key == VALUE:
            given_value.expression()
        elif key == "among" and given_value:
            other = earlier.get(given_value.text())
            if other is None or other.kind in (PROPERTY, VALUE):
                given_value.expected("the name of an earlier measure that counts characters")
    if measure.kind == ASK:
        if not measure.subject.is_mapping:
            measure.subject.expected("lines such as `Where is the party?: Cafe`")
        for question, answers in measure.subject.entries().items():
            right = [answer.name() for answer in answers.items()]
            measure.questions[question] = right or answers.fail("Give the right answer after the question.")
    elif not all(item.text() for item in measure.subject.items()):
        measure.subject.expected("some words")
    return measure
