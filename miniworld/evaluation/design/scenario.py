"""A scenario: a markdown file whose front matter says who takes part, what happens and what is counted."""

import hashlib
import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any

from miniworld.bundled import bundled, bundled_worlds
from miniworld.errors import UserError
from miniworld.evaluation.design.reading import Time, Value
from miniworld.language.times import DAY
from miniworld.minds.aids import AIDS
from miniworld.storage.disk.faults import MAX_FILE_BYTES, Unreadable
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.yaml.read import plain
from miniworld.world.components.thinker import MINDS
from miniworld.world.fields import key_spelling
from miniworld.world.settings import setting_mistake
from miniworld.world.text import listing
from miniworld.world.values import read_seconds

DO, REMEMBER, WAIT, RESTART = ACTIONS = ("do", "remember", "wait", "restart")
ASK, HEARD, PRESENT, PROPERTY = "ask", "heard", "present", "property"

_KEYS = (
    *("world", "clock", "turns", "until", "cast", "aids", "settings"),
    *("variants", "events", "measures", "score"),
)
# Obsidian and its users put these in any note.
_NOTE_KEYS = ("tags", "aliases", "cssclasses", "title", "created", "updated")
_MEASURE_KEYS = {
    ASK: ("who", "except", "among", "turn", "at"),
    HEARD: ("who", "except", "among", "hops"),
    PRESENT: ("who", "except", "among", "from", "until"),
    PROPERTY: ("who",),
}
_CHOICES = re.compile(r"\{([^{}]*\|[^{}]*)\}")
_DEFAULT_TURNS = 50
_MOST_TIMES, _MOST_STEPS = 100_000, 1_000_000
_EVENT_KEYS = ("turn", "at", "who", "times", *ACTIONS)
_LONGEST_WAIT = 3653 * DAY


@dataclass(frozen=True)
class Part:
    """A member of the cast. What is not given stays as their file has it."""

    name: Value
    location: Value | None
    fields: dict[str, Any]


@dataclass(frozen=True)
class ScriptedStep:
    """One intervention. It is due once both its turn and its time have come."""

    action: str
    who: Value
    text: str
    turn: int
    at: Time | None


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
class Scenario:
    name: str
    #: Changes when the meaning of the file does, and not when its prose or layout does.
    fingerprint: str
    world: Path | None
    variant: dict[str, str]
    clock: Time | None
    turns: int
    until: Measure | None
    cast: list[Part]
    aids: dict[str, bool]
    settings: dict[str, Any]
    steps: list[ScriptedStep]
    measures: dict[str, Measure]
    score: str | None


def bundled_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("scenarios").glob("*.md"))}


def find_scenario(name: str) -> Path:
    path, known = Path(name).expanduser(), bundled_scenarios()
    if path.is_file():
        return path
    if name not in known:
        raise UserError(f'There is no scenario file "{name}". The bundled ones are {listing(known)}.')
    return known[name]


def read_scenario(path: Path, seed: int) -> Scenario:
    """The scenario as this seed plays it: seed 1 has the first variant, and so on round."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB, the most for a scenario.")
    try:
        document = Document(path.read_bytes())
    except Unreadable as error:
        raise UserError(str(error.at(str(path)))) from None
    for key, line in document.repeated:
        raise UserError(f"{path}:{line}: `{key}` is given twice. Keep one.")
    whole = Value(document.data, path, document)
    if not document.data:
        whole.fail("A scenario starts with `key: value` lines between two lines of `---`.")
    variants = [
        {name: value.text() for name, value in each.entries().items()}
        for each in whole.keyed(_KEYS, _NOTE_KEYS)["variants"].items()
    ]
    variant = variants[(seed - 1) % len(variants)] if variants else {}
    keys = replace(whole, variables=variant).keyed(_KEYS, _NOTE_KEYS)
    measures: dict[str, Measure] = {}
    for name, value in keys["measures"].entries().items():
        measures[name] = _measure(name, value, measures)
    score = keys["score"].text() or next(iter(measures), None)
    if score and score not in measures:
        keys["score"].expected("the name of one of the `measures`")
    until = keys["until"].keyed((PROPERTY, "who"))
    if keys["until"] and not until[PROPERTY]:
        keys["until"].expected("a `property`, and perhaps `who` has it")
    meaning = json.dumps(plain({key: value.raw for key, value in keys.items() if value}))
    dice = Random(seed)
    return Scenario(
        path.stem,
        hashlib.sha256(meaning.encode()).hexdigest(),
        _world(keys["world"]),
        variant,
        keys["clock"].time(),
        keys["turns"].whole(_DEFAULT_TURNS),
        Measure("until", PROPERTY, until) if keys["until"] else None,
        _cast(keys["cast"]),
        {name: value.flag() for name, value in keys["aids"].keyed(AIDS).items() if value},
        _settings(keys["settings"]),
        _script(keys["events"], dice),
        measures,
        score,
    )


def _settings(settings: Value) -> dict[str, Any]:
    stated = {key_spelling(name): value for name, value in settings.entries().items()}
    for name, value in stated.items():
        if value and (mistake := setting_mistake(name, plain(value.raw))):
            value.fail(" ".join(mistake))
    return {name: plain(value.raw) for name, value in stated.items()}


def _script(events: Value, dice: Random) -> list[ScriptedStep]:
    """Count before building, since a few lines can ask for millions of steps."""
    count = 0
    for event in filter(lambda event: event.is_mapping, events.items()):
        keys = event.keyed(_EVENT_KEYS)
        texts = sum(len(keys[action].items()) for action in ACTIONS)
        count += texts * keys["times"].whole(1, _MOST_TIMES) * len(keys["who"].names())
        if count > _MOST_STEPS:
            event.fail(f"The events come to more than {_MOST_STEPS:,} steps.")
    return [step for event in events.items() for step in _steps(event, dice)]


def _world(value: Value) -> Path | None:
    if not value:
        return None
    worlds, folder = bundled_worlds(), value.path.parent / Path(value.text()).expanduser()
    if value.text() in worlds:
        return worlds[value.text()]
    if not folder.is_dir():
        value.expected(f"a world's folder, relative to this file, or one of {listing(worlds, 'or')}")
    return folder


def _cast(cast: Value) -> list[Part]:
    if not cast.is_mapping:
        return [Part(name, None, {}) for name in cast.names()]
    parts = []
    for name, value in cast.entries().items():
        named = replace(value, raw=name)
        if not value.is_mapping:
            parts.append(Part(named, value or None, {}))
            continue
        keys = value.keyed(("location", "mind", "think_interval"))
        fields: dict[str, Any] = {}
        if mind := keys["mind"].text().lower():
            fields["mind"] = mind if mind in MINDS else keys["mind"].expected(listing(MINDS, "or"))
        if interval := keys["think_interval"]:
            fields["think_interval"] = read_seconds(interval.text()) or interval.expected("a time such as 8s")
        parts.append(Part(named, keys["location"] or None, fields))
    return parts


def _steps(event: Value, dice: Random) -> list[ScriptedStep]:
    if not event.is_mapping:
        event.expected("a list of items such as `- {turn: 0, who: Ada, do: say Hello.}`")
    keys = event.keyed(_EVENT_KEYS)
    actions = [action for action in ACTIONS if keys[action]]
    if len(actions) != 1:
        event.fail("An event has exactly one of `do`, `remember`, `wait` and `restart`.")
    action, who, turn, at = actions[0], keys["who"], keys["turn"].whole(0), keys["at"].time()
    if action == RESTART:
        return [ScriptedStep(RESTART, who, "", turn, at)] if keys[RESTART].flag() else []
    if action == WAIT:
        seconds = read_seconds(keys[WAIT].text()) or 0
        if not 0 < seconds <= _LONGEST_WAIT:
            keys[WAIT].expected("a span such as 2h or 30d, of ten years at most")
        return [ScriptedStep(WAIT, who, str(seconds), turn, at)]
    if not who:
        event.fail(f"Say `who` is to {action} this.")
    texts = [item.text() for item in keys[action].items()] * keys["times"].whole(1, _MOST_TIMES)
    return [
        ScriptedStep(
            action, name, _CHOICES.sub(lambda found: dice.choice(found[1].split("|")), text), turn, at
        )
        for text in texts
        for name in who.names()
    ]


def _measure(name: str, value: Value, earlier: dict[str, Measure]) -> Measure:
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
        elif key == "among" and given_value:
            other = earlier.get(given_value.text())
            if other is None or other.kind == PROPERTY:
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
