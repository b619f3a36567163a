"""Follows the measures that are values through a run, and sums them up at its end."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from miniworld.errors import UserError
from miniworld.evaluation.design.measures import ACROSS, HEARD, OVER_TIME, PROPERTY, SUMMARIES, VALUE, Measure
from miniworld.evaluation.design.scenario import Scenario
from miniworld.evaluation.records import Row
from miniworld.evaluation.running.formulas import FAILED, Formulas, as_number
from miniworld.evaluation.running.measures import hearers, subjects
from miniworld.evaluation.running.recorder import Recorder
from miniworld.world.objects import WorldObject
from miniworld.world.world import World

_DIGITS = 9


def _label(measure: Measure) -> str:
    return "`until`" if measure.name == "until" else f"The measure `{measure.name}`"


def across(measure: Measure) -> str:
    """Name the way in which the values of several subjects make one."""
    return measure.keys["across"].choice(ACROSS) if measure.kind == VALUE else ACROSS[0]


class Sampler:
    def __init__(self, scenario: Scenario, formulas: Formulas, log: Recorder, progress: Row) -> None:
        self._rhythm, self._formulas, self._log, self._progress = scenario.rhythm, formulas, log, progress
        self._measures = [
            measure
            for measure in scenario.measures.values()
            if measure.kind in (VALUE, PROPERTY) or (measure.kind == HEARD and not measure.keys["among"])
        ]
        self._subjects: dict[str, tuple[World, int, list[WorldObject]]] = {}

    def look(self, world: World) -> None:
        """Take a sample if one is due. It changes nothing, so it may follow any input."""
        if not self._measures:
            return
        rhythm, turn, seconds = self._rhythm, len(self._log.turns.rows), world.clock - self._progress["start"]
        if rhythm.changes:
            step = self._formulas.work_out("`every`", rhythm.changes, world.root)
        else:
            step = turn - turn % rhythm.turns if rhythm.turns else _tidy(seconds - seconds % rhythm.seconds)
        if step is FAILED or self._progress.setdefault("step", step) == step:
            return
        self._progress["step"] = step
        for measure in self._measures:
            if measure.kind == HEARD:
                heard = hearers(measure, self._log.events.rows)
                values = [("", float(sum(obj.id in heard for obj in self._subjects_of(world, measure))))]
            else:
                values = [(_name(obj), value) for obj, value in self._values(world, measure)]
            for who, value in values:
                when = {"step": step, "turn": turn, "seconds": _tidy(seconds)}
                self._log.samples.add({"measure": measure.name, "who": who, **when, "value": _tidy(value)})

    def holds(self, world: World, until: Measure) -> bool:
        return any(value for _, value in self._values(world, until))

    def conclude(self, world: World, measure: Measure, warn: Callable[[str], None]) -> Row:
        """Give no value, rather than 0, for one that never saw its property or was never sampled."""
        values = self._values(world, measure)
        over_time = measure.keys["over_time"].choice(OVER_TIME) if measure.kind == VALUE else OVER_TIME[0]
        ids = {_name(obj): obj.id for obj, _ in values}
        each = [(_name(obj), value) for obj, value in values]
        if over_time != OVER_TIME[0]:
            series: defaultdict[str, list[float]] = defaultdict(list)
            for row in self._log.samples.rows:
                if row["measure"] == measure.name:
                    series[row["who"]].append(row["value"])
            each = [(who, SUMMARIES[over_time](own)) for who, own in series.items()]
            if not each:
                warn(
                    f"{_label(measure)} has no {over_time} over time, since no sample was taken. See `every`."
                )
        if self._formulas.is_blind(_label(measure)) or not each:
            return {"value": None, "of": None, "who": []}
        who = [{"name": name, "id": ids.get(name), "value": _tidy(value)} for name, value in each if name]
        value = _tidy(SUMMARIES[across(measure)]([value for _, value in each]))
        return {"value": value, "of": None, "who": who if measure.kind == VALUE else []}

    def _values(self, world: World, measure: Measure) -> list[tuple[WorldObject, float]]:
        formulas, label, found = self._formulas, _label(measure), []
        for obj in self._subjects_of(world, measure):
            if measure.kind == PROPERTY:
                found.append((obj, as_number(formulas.property(label, measure.subject.text(), obj))))
            elif (value := formulas.work_out(label, measure.subject, obj)) is not FAILED:
                found.append((obj, as_number(value)))
        return found

    def _subjects_of(self, world: World, measure: Measure) -> list[WorldObject]:
        """Look names up again only when the cast may have changed. If one has gone, keep the rest."""
        revision = sum(world.revisions[key] for key in ("type", "mind"))
        kept = self._subjects.get(measure.name)
        if kept is None or kept[:2] != (world, revision):
            try:
                found = subjects(world, measure)
            except UserError:
                found = kept[2] if kept else []
            kept = self._subjects[measure.name] = world, revision, [obj for obj in found if obj.exists]
        return kept[2]


def _name(obj: WorldObject) -> str:
    return "" if obj is obj.world.root else obj.name


def _tidy(number: float) -> float:
    number = round(number, _DIGITS)
    return int(number) if number == int(number) else number
