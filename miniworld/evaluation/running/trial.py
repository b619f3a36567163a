"""One run: a scenario, a model and a seed, on a copy of a world."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Callable
from contextlib import aclosing
from importlib import metadata
from pathlib import Path

from miniworld.commands.requests import Interview
from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.evaluation.design.reading import Time
from miniworld.evaluation.design.scenario import (
    ASK,
    PRESENT,
    REMEMBER,
    RESTART,
    WAIT,
    Measure,
    Scenario,
    ScriptedStep,
)
from miniworld.evaluation.records import Row, read_json, write_json
from miniworld.evaluation.running import staging
from miniworld.evaluation.running.measures import mentions, property_of, subjects, take_measures, turn_figures
from miniworld.evaluation.running.recorder import Recorder
from miniworld.minds.aids import AIDS
from miniworld.models.protocol import Model, ModelError
from miniworld.runtime import Runtime
from miniworld.sessions.session import DEFAULT_STEP
from miniworld.world.clock import timestamp
from miniworld.world.components.universe import Universe
from miniworld.world.fields import CHARACTER, ROOM
from miniworld.world.world import World

RESULT = "result.json"
# The user's settings that can change what a run does. Addresses stay out, since results get shared.
_SETTINGS = ("temperature", "context_tokens", "think", "think_tokens", "reasoning_effort", "embedder")


def _version() -> str:
    try:
        return metadata.version("miniworld-moo")
    except metadata.PackageNotFoundError:
        return "unknown"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def prompt_hashes(world: World) -> dict[str, str]:
    """One for each prompt in force, and one for all the messages, which reach a model as its memories."""
    keys = sorted({*world.default_texts, *world.root.fields})
    hashes = {
        key.removeprefix("prompt:"): _digest(world.text(key)) for key in keys if key.startswith("prompt:")
    }
    messages = {key: world.text(key) for key in keys if key.startswith("text:")}
    return {**hashes, "(messages)": _digest(json.dumps(messages))}


class Trial:
    def __init__(
        self,
        scenario: Scenario,
        world: dict[str, bytes],
        config: Config,
        folder: Path,
        report: Callable[[str], None],
    ) -> None:
        self._scenario = scenario
        self._files = world
        self._config = config
        self._folder = folder
        self._report = report
        self._plan = {
            "scenario": scenario.name,
            "scenario_hash": scenario.fingerprint,
            "world_hash": staging.fingerprint(world),
            "seed": config.seed,
            "variant": scenario.variant,
            "turns": scenario.turns,
            "without": [aid for aid in AIDS if not scenario.aids.get(aid, True)],
            "settings": {name: config.get(name) for name in _SETTINGS},
        }
        self._manifest = read_json(folder / "manifest.json")
        # Its keys: `start` on the world clock, the `steps` done, the `visits` seen and what was `refused`.
        self._progress = read_json(folder / "progress.json")

    async def result(self) -> Row:
        """Runs whatever is left to run."""
        if self._progress:
            self._require_same(self._plan)
            if finished := read_json(self._folder / RESULT):
                return finished
        else:
            staging.write_world(self._files, self._folder / "vault")
        self._log = Recorder(self._folder)
        self._waiting = dict(enumerate(self._scenario.steps))
        for first, last in self._progress.get("steps", ()):
            for index in range(first, last + 1):
                del self._waiting[index]
        resumed, result = bool(self._progress), None
        while result is None:
            async with Runtime(self._folder / "vault", self._config, live=False) as self._runtime:
                await self._open(resumed)
                resumed = False
                if await self._play():
                    result = await self._conclude()
        self._log.flush()
        write_json(self._folder / RESULT, result)
        return result

    def _require_same(self, facts: Row) -> None:
        for key, value in facts.items():
            recorded = self._manifest.get(key)
            if key == "settings" and recorded:
                # An unset context was recorded as what the model had, and older runs lack newer settings.
                value = value | {"context_tokens": value["context_tokens"] or recorded["context_tokens"]}
                value = {name: value.get(name) for name in recorded}
            if recorded != value:
                raise UserError(
                    f"The run in {self._folder} was made with another {key.replace('_hash', '')}. "
                    "Choose another --out folder, or delete that run."
                )

    async def _open(self, resumed: bool) -> None:
        runtime, scenario = self._runtime, self._scenario
        hub, world = runtime.hub, runtime.world
        if not self._progress:
            staging.set_stage(runtime, scenario)
        hub.status_listeners.append(self._report_trouble)
        model = await self._model()
        facts = {"model": model.name, "llm": model.kind, "prompt_hashes": prompt_hashes(world)}
        if self._progress:
            self._require_same(facts)
            if resumed:
                self._manifest["resumed_after"].append(self._turn)
        else:
            self._manifest = {
                "miniworld": _version(),
                **self._plan,
                "settings": {name: self._config.get(name) for name in _SETTINGS}
                | {"context_tokens": self._config.context_tokens or model.context_tokens},
                **facts,
                "world_settings": Universe(world.root).settings,
                "start": timestamp(world.clock),
                "resumed_after": [],
            }
            self._progress = {"start": world.clock, "steps": [], "visits": {}, "refused": []}
        write_json(self._folder / "manifest.json", self._manifest)
        self._note_progress()
        hub.listeners.append(self._log.note_outcome)
        runtime.residents.observers.append(self._log.note_turn)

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
        world = self._runtime.world
        while True:
            if not await self._intervene():
                return False
            if self._is_over():
                return True
            until = min((at for at in self._alarms() if at > world.clock), default=math.inf)
            self._log.begin_turn()
            async with aclosing(self._runtime.residents.turns(until)) as turns:
                record = await anext(turns, None)
            if record:
                self._report(f"turn {self._turn} of {self._scenario.turns}")
                for attempt in record.attempts:
                    _require_model(self._manifest["model"], attempt.reply.model)
            elif until == math.inf:
                return True
            else:
                self._runtime.keeper.pass_time(until - world.clock)
            self._note_progress()

    def _is_over(self) -> bool:
        until = self._scenario.until
        if until and property_of(self._runtime.world, until):
            return True
        return self._turn >= self._scenario.turns

    @property
    def _turn(self) -> int:
        return len(self._log.turns.rows)

    def _has_come(self, turn: int, at: Time | None) -> bool:
        return turn <= self._turn and (
            not at or at.after(self._progress["start"]) <= self._runtime.world.clock
        )

    def _alarms(self) -> list[float]:
        """The times at which something is to be done or counted."""
        times = [step.at for step in self._waiting.values()]
        for measure in self._scenario.measures.values():
            times += [measure.keys[key].time() for key in ("at", "from") if key in measure.keys]
        return [time.after(self._progress["start"]) for time in times if time]

    async def _intervene(self) -> bool:
        for index, step in list(self._waiting.items()):
            if self._has_come(step.turn, step.at):
                if step.action != RESTART:
                    await self._take(step)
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
        write_json(self._folder / "progress.json", self._progress)

    async def _conclude(self) -> Row:
        scenario, world = self._scenario, self._runtime.world
        for measure in scenario.measures.values():
            if measure.kind == ASK:
                await self._interview(measure)
        measures = take_measures(
            world,
            scenario.measures,
            self._log.events.rows,
            self._log.interviews.rows,
            self._progress["visits"],
        )
        warnings = [
            *self._progress["refused"],
            *(str(f) for f in self._runtime.vault.faults if not f.warning),
        ]
        if problem := self._runtime.librarian.recall.problem:
            warnings.append(f"Recall was by words only. {problem}")
        if self._waiting:
            warnings.append(f"The run ended before {len(self._waiting)} of its events were due.")
        if any(at > world.clock for at in self._alarms()):
            warnings.append(
                f"The run ended at {timestamp(world.clock)}, before a time that the scenario names."
            )
        return {
            **{
                key: self._manifest[key] for key in ("scenario", "model", "llm", "without", "seed", "variant")
            },
            **turn_figures(self._log.turns.rows),
            "score": measures[scenario.score]["value"] if scenario.score else None,
            "measures": measures,
            "end": timestamp(world.clock),
            "warnings": warnings,
        }


def _require_model(wanted: str, answering: str) -> None:
    if wanted.casefold().removesuffix(":latest") != answering.casefold().removesuffix(":latest"):
        raise UserError(
            f"{wanted} is not available, and eval does not let {answering} stand in for it. "
            "Check the name, and say where it runs with --llm."
        )
