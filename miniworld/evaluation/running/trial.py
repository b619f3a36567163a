"""One run: a scenario's condition, a model and a seed, on a copy of a world."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable
from contextlib import aclosing

from miniworld.commands.requests import Interview
from miniworld.daemons.residents.log import TurnRecord
from miniworld.errors import UserError
from miniworld.evaluation.design.conditions import MODEL, Setup
from miniworld.evaluation.design.events import REMEMBER, RESTART, WAIT, ScriptedStep
from miniworld.evaluation.design.measures import ASK, PRESENT, PROPERTY, VALUE, Measure
from miniworld.evaluation.design.reading import Time
from miniworld.evaluation.records import Row, read_json, read_rows, write_json
from miniworld.evaluation.running import staging
from miniworld.evaluation.running.formulas import Formulas
from miniworld.evaluation.running.manifest import (
    MANIFEST,
    NO_MODEL,
    RESULT,
    Plan,
    prompt_hashes,
    run_id,
    version,
)
from miniworld.evaluation.running.measures import count_characters, mentions, refusals, subjects, turn_figures
from miniworld.evaluation.running.players import Players
from miniworld.evaluation.running.recorder import Recorder
from miniworld.evaluation.running.sampling import Sampler, across
from miniworld.evaluation.running.tape import REPLIES, Tape
from miniworld.models.protocol import Model, ModelError
from miniworld.runtime import Runtime
from miniworld.sessions.session import DEFAULT_STEP
from miniworld.world.clock import timestamp
from miniworld.world.components.universe import Universe
from miniworld.world.fields import CHARACTER, ROOM

_PROGRESS = "progress.json"
_NAMED_IN_A_RESULT = ("scenario", "model", "llm", "without", "seed", "variant")


class Trial:
    def __init__(self, plan: Plan, slots: asyncio.Semaphore, report: Callable[[str], None]) -> None:
        self._plan, self._slots, self._report = plan, slots, report
        self._scenario, self._config, self._folder = plan.scenario, plan.config, plan.folder
        self._manifest = read_json(plan.folder / MANIFEST)
        # Its keys: `start` on the world clock, the `steps` done, how many setups were `arranged`, the
        # `visits` seen, what was `refused`, the `step` of the last sample, the turn after which it `forked`,
        # the turn at which the last round ended (`boundary`), and what was `put_off` until a round's end.
        self._progress = read_json(plan.folder / _PROGRESS)
        #: The turns that it must come to again: a fork's up to the branching, or its own after a crash.
        self._trodden: list[Row] = []
        self._has_crashed = False
        #: The latest time at which it paused without moving the clock.
        self._paused_at = -math.inf

    async def play(self) -> None:
        """Run whatever is left to run, and write the result."""
        if self._progress:
            self._plan.require_same(self._manifest, self._plan.facts)
            if read_json(self._folder / RESULT):
                return
        if not await self._attempt():
            self._has_crashed, self._trodden = True, read_rows(self._folder / "turns.jsonl")
            self._manifest["resumed_after"].append(len(self._trodden))
            await self._attempt()

    async def _attempt(self) -> bool:
        """Give False if a crash has lost the minds, so that only playing again can go on exactly."""
        is_taped = (self._folder / REPLIES).exists()
        self._set_out(self._has_crashed or not self._progress)
        resumed, result = bool(self._progress), None
        while result is None:
            async with Runtime(self._folder / "vault", self._config, live=False) as self._runtime:
                if resumed and is_taped and not self._runtime.residents.resumed:
                    return False
                await self._open(resumed)
                resumed = False
                if await self._play():
                    result = await self._conclude()
        self._log.flush()
        write_json(self._folder / RESULT, result)
        return True

    def _set_out(self, afresh: bool) -> None:
        folder, scenario, parent = self._folder, self._scenario, self._plan.parent
        if afresh:
            self._progress = {}
            for name in (_PROGRESS, "turns.jsonl", "events.jsonl", "interviews.jsonl", "samples.jsonl"):
                (folder / name).unlink(missing_ok=True)
            if not self._has_crashed:
                (folder / REPLIES).unlink(missing_ok=True)
            staging.write_world(self._plan.world, folder / "vault")
        self._follows_parent = bool(parent and not self._trodden)
        if parent and self._follows_parent:
            self._trodden = read_rows(parent.folder / "turns.jsonl")[: self._forked_at]
        self._log, self._noted = Recorder(folder), ""
        self._tape = Tape(folder, read_rows(parent.folder / REPLIES) if parent else [], self._slots)
        self._formulas = Formulas(self._config.seed)
        self._players = Players(scenario, self._plan.code, self._formulas, self._tape)
        self._waiting = dict(enumerate(scenario.steps))
        for first, last in self._progress.get("steps", ()):
            for index in range(first, last + 1):
                del self._waiting[index]

    async def _open(self, resumed: bool) -> None:
        runtime, scenario, plan = self._runtime, self._scenario, self._plan
        hub, world = runtime.hub, runtime.world
        if not self._progress:
            staging.set_stage(runtime, scenario)
        hub.status_listeners.append(self._report_trouble)
        model = await self._model() if plan.needs_model else None
        facts: Row = {"model": NO_MODEL, "llm": "off"}
        if model:
            facts = {"model": model.name, "llm": model.kind, "prompt_hashes": prompt_hashes(world)}
        if self._progress or self._has_crashed:
            plan.require_same(self._manifest, facts)
            if resumed:
                self._manifest["resumed_after"].append(self._turn)
        else:
            self._manifest = {"miniworld": version(), **plan.facts, **facts}
            if model and not self._config.context_tokens:
                self._manifest["settings"] = plan.facts["settings"] | {"context_tokens": model.context_tokens}
            self._manifest |= {
                "run_id": run_id(self._manifest),
                "world_settings": Universe(world.root).settings,
                "start": timestamp(world.clock),
                "resumed_after": [],
            }
        self._progress = self._progress or {"start": world.clock, "steps": [], "visits": {}, "refused": []}
        self._progress.setdefault("arranged", sum(not setup.turn for setup in scenario.setups))
        write_json(self._folder / MANIFEST, self._manifest)
        self._players.seat(runtime, self._arranged)
        self._sampler = Sampler(scenario, self._formulas, self._log, self._progress)
        self._sampler.look(world)
        self._note_progress()
        runtime.shoggoth.pass_calls_through(self._tape.complete)
        runtime.residents.together = scenario.simultaneous
        hub.listeners += [self._log.note_outcome, lambda outcome: self._sampler.look(world)]
        runtime.residents.observers.append(self._note_turn)

    async def _model(self) -> Model:
        try:
            await self._runtime.shoggoth.warm_up()
        except ModelError as error:
            remedy = "Name one with --llm and --model." if self._config.llm == "off" else error.remedy
            raise UserError(f"eval needs a language model. {error.cause} {remedy}") from None
        model = self._runtime.shoggoth.model_for("eval")
        assert model
        if self._config.model and self._config.source("model") == "flag":
            _require_model(self._config.model, model.name)
        return model

    def _report_trouble(self) -> None:
        for part in ("model", "memory"):
            status = self._runtime.hub.status.get(part)
            if status and status["level"] != "ok":
                self._report(status["text"])

    async def _play(self) -> bool:
        """False if the world is to be closed and opened again first."""
        world, scenario = self._runtime.world, self._scenario
        while True:
            self._tape.retracing = self._turn < len(self._trodden)
            # A round is one move of everybody's, so only the limit on turns may cut into it.
            if not self._runtime.residents.is_mid_round or self._turn >= scenario.turns:
                self._note_boundary()
                if not await self._intervene():
                    return False
                if self._is_over():
                    return True
            alarm = min((at for at in self._alarms() if at > world.clock), default=math.inf)
            pause = min((at for at in self._interview_times() if at > self._now), default=math.inf)
            self._log.begin_turn()
            turns = self._runtime.residents.turns(
                min(alarm, pause), count=scenario.turns - self._turn, move_clock=alarm <= pause
            )
            async with aclosing(turns):
                record = await anext(turns, None)
            if record:
                self._check(record)
                self._report(f"turn {self._turn} of {scenario.turns}")
            elif pause < alarm:
                self._paused_at = pause
            elif alarm == math.inf:
                return True
            self._note_progress()

    def _note_boundary(self) -> None:
        """Note each turn that the scenario or a fork names inside the round that has just ended."""
        scenario, began = self._scenario, self._progress.get("boundary", 0)
        if not scenario.simultaneous or began == self._turn:
            return
        self._progress["boundary"] = self._turn
        asking = (measure for measure in scenario.measures.values() if measure.kind == ASK)
        named = {("the fork", setup.turn) for setup in scenario.setups}
        named |= {("an event", step.turn) for step in self._waiting.values() if step.turn > step.since}
        named |= {(f"the measure `{measure.name}`", measure.keys["turn"].whole(0)) for measure in asking}
        for what, turn in sorted(named):
            if began < turn < self._turn:
                self._progress.setdefault("put_off", []).append(
                    f"Turn {turn} is inside a simultaneous round, so {what} waited until after turn "
                    f"{self._turn}. To come before that round, name turn {began}."
                )

    def _note_turn(self, record: TurnRecord) -> None:
        self._log.note_turn(record, self._players.names.get(record.actor_id, MODEL))
        self._sampler.look(self._runtime.world)

    def _check(self, record: TurnRecord) -> None:
        for attempt in record.attempts:
            _require_model(self._manifest["model"], attempt.reply.model)
        for before in self._trodden[self._turn - 1 : self._turn]:
            if (before["actor_id"], before["command"]) != (record.actor_id, record.command):
                (self._folder / _PROGRESS).unlink()
                raise UserError(
                    f"{self._plan.label} cannot retrace the earlier run. Its turn {self._turn} was "
                    f"`{before['command']}` by {before['actor']}, and is now `{record.command}` by "
                    f"{record.actor}. It may be from another version of Miniworld. Choose another --out."
                )

    def _is_over(self) -> bool:
        until, world = self._scenario.until, self._runtime.world
        if isinstance(until, Measure) and self._sampler.holds(world, until):
            return True
        is_time = isinstance(until, Time) and until.after(self._progress["start"]) <= world.clock
        return is_time or self._turn >= self._scenario.turns

    @property
    def _turn(self) -> int:
        return len(self._log.turns.rows)

    @property
    def _forked_at(self) -> int:
        """Give the last turn that it shares with its parent, which until it has forked may be any."""
        return self._scenario.condition.since and int(self._progress.get("forked", self._scenario.turns))

    @property
    def _now(self) -> float:
        return max(self._runtime.world.clock, self._paused_at)

    @property
    def _arranged(self) -> list[Setup]:
        return self._scenario.setups[: self._progress["arranged"]]

    def _has_come(self, turn: int, at: Time | None) -> bool:
        return turn <= self._turn and (not at or at.after(self._progress["start"]) <= self._now)

    def _alarms(self) -> list[float]:
        """The times to which the clock is brought, for something to be done or counted."""
        until, measures = self._scenario.until, self._scenario.measures.values()
        times = [step.at for step in self._waiting.values() if step.since <= self._turn]
        times += [measure.keys["from"].time() for measure in measures if measure.kind == PRESENT]
        return [time.after(self._progress["start"]) for time in (*times, until) if isinstance(time, Time)]

    def _interview_times(self) -> list[float]:
        asking = (measure for measure in self._scenario.measures.values() if measure.kind == ASK)
        return [time.after(self._progress["start"]) for each in asking if (time := each.keys["at"].time())]

    async def _intervene(self) -> bool:
        runtime, scenario = self._runtime, self._scenario
        for setup in scenario.setups[self._progress["arranged"] :]:
            if setup.turn <= self._turn:
                staging.arrange(runtime, setup, scenario.never)
                self._progress["arranged"] += 1
                if setup.turn == scenario.condition.since:
                    self._branch_off()
                self._players.seat(runtime, self._arranged)
                if setup.policies or setup.props or setup.aids or setup.settings:
                    runtime.residents.reconsider()
                self._note_progress()
        for index, step in list(self._waiting.items()):
            if self._has_come(max(step.turn, step.since), step.at):
                if step.action != RESTART:
                    await self._take(step)
                if step.since:
                    runtime.residents.reconsider()
                del self._waiting[index]
                done = self._progress["steps"]
                done.append([done.pop()[0] if done and done[-1][1] == index - 1 else index, index])
                self._note_progress()
                if step.action == RESTART:
                    return False
        for measure in self._scenario.measures.values():
            keys = measure.keys
            is_timed = measure.kind == ASK and (keys["turn"] or keys["at"])
            if is_timed and self._has_come(keys["turn"].whole(0), keys["at"].time()):
                await self._interview(measure)
        return True

    def _branch_off(self) -> None:
        self._progress["forked"] = self._turn
        if self._follows_parent:
            del self._trodden[self._turn :]
            self._tape.retracing = False

    async def _take(self, step: ScriptedStep) -> None:
        runtime = self._runtime
        if step.action == WAIT:
            runtime.keeper.pass_time(float(step.text))
            return
        actor = staging.find(runtime.world, step.who, CHARACTER)
        if step.action == REMEMBER:
            staging.apply(runtime, remember=[[actor.id, step.text]])
            return
        runtime.keeper.clock.advance(runtime.world.setting("step", DEFAULT_STEP))
        # With no viewer, so that a scenario cannot do what only a wizard at the keyboard may.
        reply = await runtime.keeper.perform(actor.id, step.text)
        if not reply.ok:
            self._progress["refused"].append(f"{actor.name} could not `{step.text}`: {reply.output}")

    async def _interview(self, measure: Measure) -> None:
        hub = self._runtime.hub
        asked = {
            (row["actor_id"], row["question"])
            for row in self._log.interviews.rows
            if row["measure"] == measure.name
        }
        for character in subjects(hub.world, measure):
            for question, answers in measure.questions.items():
                if (character.id, question) in asked:
                    continue
                self._report(f"asking {character.name}")
                request = Interview(character.id, question)
                try:
                    answer = (await hub.answer(request)).data["answer"]
                except UserError as error:
                    raise UserError(f"{error} {self._runtime.shoggoth.problem or ''}".strip()) from None
                row = {"measure": measure.name, "turn": self._turn, "actor": character.name}
                row |= {"actor_id": character.id, "question": question, "answer": answer}
                self._log.interviews.add(row | {"right": any(mentions(answer, right) for right in answers)})

    def _note_progress(self) -> None:
        world, start = self._runtime.world, self._progress["start"]
        for name, measure in self._scenario.measures.items():
            if measure.kind == PRESENT:
                since, until = measure.keys["from"].time(), measure.keys["until"].time()
                opens = since.after(start) if since else start
                closes = until.after(opens if until.of_day else start) if until else math.inf
                if opens <= world.clock <= closes:
                    there = [obj.id for obj in staging.find(world, measure.subject, ROOM).occupants]
                    self._progress["visits"][name] = sorted({*self._progress["visits"].get(name, ()), *there})
        self._log.flush()
        self._tape.log.flush()
        if (noted := repr(self._progress)) != self._noted:
            write_json(self._folder / _PROGRESS, self._progress)
            self._noted = noted

    async def _conclude(self) -> Row:
        scenario, world, log = self._scenario, self._runtime.world, self._log
        warnings: list[str] = []
        measures: dict[str, Row] = {}
        for name, measure in scenario.measures.items():
            if measure.kind == ASK:
                await self._interview(measure)
            if measure.kind in (PROPERTY, VALUE):
                measures[name] = self._sampler.conclude(world, measure, warnings.append)
                measures[name] |= {"across": across(measure)}
            else:
                rows = log.events.rows, log.interviews.rows
                measures[name] = count_characters(world, measure, measures, *rows, self._progress["visits"])
        # Of several with one name, the oldest is the original.
        holders = (obj for obj in reversed(world.objects.values()) if obj.props and obj is not world.root)
        props = {obj.name: obj.props for obj in holders}
        write_json(self._folder / "props.json", props | {"world": world.root.props})
        fork = self._plan.facts["fork"]
        return {
            **{key: self._manifest[key] for key in _NAMED_IN_A_RESULT},
            "run_id": run_id(self._manifest),
            "condition": self._plan.facts["condition"],
            "fork": fork and fork | {"turn": self._progress.get("forked", fork["turn"])},
            "policies": {
                obj.name: name for id, name in self._players.names.items() if (obj := world.get(id))
            },
            **turn_figures(log.turns.rows),
            "score": measures[scenario.score]["value"] if scenario.score else None,
            "measures": measures,
            "every": scenario.rhythm.unit,
            "end": timestamp(world.clock),
            "warnings": [*self._formulas.warnings(), *warnings, *self._warnings()],
        }

    def _warnings(self) -> list[str]:
        runtime, since = self._runtime, self._scenario.condition.since
        warnings = [*self._progress.get("put_off", ()), *self._progress["refused"]]
        warnings += refusals(self._log.turns.rows)
        warnings += [str(fault) for fault in runtime.vault.faults if not fault.warning]
        if self._plan.needs_model and (problem := runtime.librarian.recall.problem):
            warnings.append(f"Recall was by words only. {problem}")
        if since and self._forked_at >= self._turn:
            warnings.append(f"The run ended at turn {self._turn}, so a fork at turn {since} changed no turn.")
        elif self._waiting:
            warnings.append(f"The run ended before {len(self._waiting)} of its events were due.")
        advice = " Give it more `turns`." if self._turn >= self._scenario.turns else ""
        until = self._scenario.until
        if isinstance(until, Measure) and not self._sampler.holds(runtime.world, until):
            warnings.append(f"The run ended at turn {self._turn}, before its `until` held.{advice}")
        if runtime.residents.is_mid_round:
            warnings.append(f"The run ended at turn {self._turn}, inside a simultaneous round.{advice}")
        if any(at > self._now for at in (*self._alarms(), *self._interview_times())):
            ended = timestamp(runtime.world.clock)
            warnings.append(f"The run ended at {ended}, before a time that the scenario names.{advice}")
        return warnings


def _require_model(wanted: str, answering: str) -> None:
    if wanted.casefold().removesuffix(":latest") != answering.casefold().removesuffix(":latest"):
        raise UserError(
            f"{wanted} is not available, and eval does not let {answering} stand in for it. "
            "Check the name, and say where it runs with --llm."
        )
