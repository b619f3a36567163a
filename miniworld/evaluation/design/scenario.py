"""A scenario: a markdown file whose front matter says who takes part, what happens and what is counted."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from miniworld.bundled import bundled, bundled_worlds
from miniworld.errors import UserError
from miniworld.evaluation.design.conditions import Condition, Setup, read_conditions, read_setup
from miniworld.evaluation.design.events import ScriptedStep, read_events
from miniworld.evaluation.design.measures import PROPERTY, Measure, Rhythm, read_measure, read_rhythm
from miniworld.evaluation.design.reading import Time, Value, digest
from miniworld.evaluation.design.scripts import Choice, read_known, read_script
from miniworld.minds.aids import AIDS
from miniworld.storage.disk.faults import MAX_FILE_BYTES, Unreadable
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.yaml.read import plain
from miniworld.world.components.thinker import MINDS
from miniworld.world.text import listing
from miniworld.world.values import read_seconds

# What all runs in one folder must share. Their order is part of the fingerprints that folders hold.
_SHARED_KEYS = (
    *("world", "clock", "turns", "until", "cast", "aids", "settings"),
    *("variants", "events", "measures", "score"),
    *("values", "policy", "set", "known", "every", "simultaneous"),
)
_KEYS = (*_SHARED_KEYS, "conditions", "policies")
# Obsidian and its users put these in any note.
_NOTE_KEYS = ("tags", "aliases", "cssclasses", "title", "created", "updated")
_DEFAULT_TURNS = 50


@dataclass(frozen=True)
class Part:
    """A member of the cast. What is not given stays as their file has it."""

    name: Value
    location: Value | None
    fields: dict[str, Any]


@dataclass(frozen=True)
class Scenario:
    """The file as one condition and one seed play it."""

    name: str
    #: Changes when the meaning of the file does, and not with its prose, layout, conditions or scripts.
    fingerprint: str
    condition: Condition
    world: Path | None
    variant: dict[str, str]
    clock: Time | None
    turns: int
    until: Measure | Time | None
    #: Whether everybody decides before anybody acts.
    simultaneous: bool
    cast: list[Part]
    #: The scenario's own, and then those of the condition's lineage.
    setups: list[Setup]
    steps: list[ScriptedStep]
    known: dict[str, Value]
    scripts: dict[str, list[Choice]]
    measures: dict[str, Measure]
    rhythm: Rhythm
    score: str | None
    #: The aids that the command line switches off, whatever the file says.
    never: tuple[str, ...] = ()

    @property
    def without(self) -> list[str]:
        """The aids that are off at the start, apart from any that only a condition switches off."""
        return [aid for aid in AIDS if aid in self.never or not self.setups[0].aids.get(aid, True)]

    @property
    def policy_names(self) -> dict[str, Value]:
        """Each policy that somebody is given at some time, with where it is named."""
        return {name.text(): name for setup in self.setups for _, name in setup.policies}


def bundled_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("scenarios").glob("*.md"))}


def find_scenario(name: str) -> Path:
    path, known = Path(name).expanduser(), bundled_scenarios()
    if path.is_file():
        return path
    if name not in known:
        raise UserError(f'There is no scenario file "{name}". The bundled ones are {listing(known)}.')
    return known[name]


class ScenarioFile:
    def __init__(self, path: Path) -> None:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB, the most for a scenario.")
        try:
            document = Document(path.read_bytes())
        except Unreadable as error:
            raise UserError(str(error.at(str(path)))) from None
        for key, line in document.repeated:
            raise UserError(f"{path}:{line}: `{key}` is given twice. Keep one.")
        self._whole = Value(document.data, path, document)
        if not document.data:
            self._whole.fail("A scenario starts with `key: value` lines between two lines of `---`.")
        self._unfilled = self._whole.keyed(_KEYS, _NOTE_KEYS)
        self.conditions = read_conditions(self._unfilled["conditions"])

    def as_played(self, condition: Condition, seed: int) -> Scenario:
        """Seed 1 has the first variant, and so on round."""
        variants = [_texts(each) for each in self._unfilled["variants"].items()]
        variant = variants[(seed - 1) % len(variants)] if variants else {}
        variables = _texts(self._unfilled["values"]) | variant
        for each in condition.lineage:
            variables |= self._values_of(each)
        keys = replace(self._whole, variables=variables).keyed(_KEYS, _NOTE_KEYS)
        layers = [(0, keys), *((each.since, each.keys(variables)) for each in condition.lineage)]
        measures: dict[str, Measure] = {}
        for name, value in keys["measures"].entries().items():
            measures[name] = read_measure(name, value, measures)
        score = keys["score"].text() or next(iter(measures), None)
        if score and score not in measures:
            keys["score"].expected("the name of one of the `measures`")
        dice, turns, known = Random(seed), keys["turns"].whole(_DEFAULT_TURNS), read_known(keys["known"])
        return Scenario(
            self._whole.path.stem,
            digest(plain({key: keys[key].raw for key in _SHARED_KEYS if keys[key]})),
            condition,
            _world(keys["world"]),
            variant,
            keys["clock"].time(),
            turns,
            _until(keys["until"]),
            keys["simultaneous"].flag(),
            _cast(next((layer["cast"] for _, layer in layers[::-1] if layer["cast"]), keys["cast"])),
            [read_setup(layer, turn) for turn, layer in layers],
            [
                replace(step, since=turn) if turn else step
                for turn, layer in layers
                for step in read_events(layer["events"], dice)
            ],
            known,
            {name: read_script(name, script, known) for name, script in keys["policies"].entries().items()},
            measures,
            read_rhythm(keys["every"], turns),
            score,
        )

    def _values_of(self, condition: Condition) -> dict[str, str]:
        """Refuse one that nothing uses, which would leave its condition the same as the others."""
        stated = condition.keys()["values"]
        texts = repr([self._whole.raw, condition.body.raw])
        for name, value in stated.entries().items():
            if f"{{{name}}}" not in texts and repr({name: ""}) not in texts:
                value.fail(f"Nothing in the scenario uses {{{name}}}. To change a property, use `set`.")
        return _texts(stated)


def read_scenario(path: Path, seed: int) -> Scenario:
    """Read the scenario as its first condition plays it."""
    file = ScenarioFile(path)
    return file.as_played(next(iter(file.conditions.values())), seed)


def _texts(values: Value) -> dict[str, str]:
    return {name: value.text() for name, value in values.entries().items()}


def _until(until: Value) -> Measure | Time | None:
    if not until:
        return None
    if not until.is_mapping:
        is_time = re.fullmatch(r"\d[\w:. ]*", until.text()) and not re.search(r"\b(?:is|in)\b", until.text())
        return until.time() if is_time else read_measure("until", until, {})
    keys = until.keyed((PROPERTY, "who"))
    if not keys[PROPERTY]:
        until.expected("a time, a condition, or a `property` and perhaps `who` has it")
    return Measure("until", PROPERTY, keys)


def _world(value: Value) -> Path | None:
    if not value:
        return None
    worlds, folder = bundled_worlds(), value.path.parent / Path(value.text()).expanduser()
    if value.text() in worlds:
        return worlds[value.text()]
    if folder.is_dir():
        return folder
    worlds |= {path.name: path for path in sorted(bundled("scenarios").iterdir()) if path.is_dir()}
    return worlds.get(value.text()) or value.expected(
        f"a world's folder, relative to this file, or one of {listing(worlds, 'or')}"
    )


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
