"""Gives a run's characters the policies that its scenario names: scripts, and the user's functions."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from miniworld.evaluation.code import Code
from miniworld.evaluation.design.conditions import MODEL, Setup
from miniworld.evaluation.design.scenario import Scenario
from miniworld.evaluation.design.scripts import Choice
from miniworld.evaluation.records import Row
from miniworld.evaluation.running.formulas import FAILED, Formulas
from miniworld.evaluation.running.staging import find
from miniworld.evaluation.running.tape import Tape
from miniworld.minds.policies.own.calling import Answer, answer_from
from miniworld.minds.policies.own.observing import Observation
from miniworld.minds.policies.own.playing import Player
from miniworld.rules.errors import RuleError
from miniworld.rules.values.scope import Scope
from miniworld.runtime import Runtime
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import CHARACTER
from miniworld.world.objects import WorldObject
from miniworld.world.world import World


def casting(world: World, setups: list[Setup]) -> dict[WorldObject, str]:
    """Name the policy of each who takes turns, once these setups have been applied."""
    cast = {obj: MODEL for obj in world.all_with(Thinker) if Thinker(obj).uses_model}
    for who, name in (pair for setup in setups for pair in setup.policies):
        cast |= dict.fromkeys([find(world, who, CHARACTER)] if who else cast, name.text())
    return cast


class Players:
    def __init__(self, scenario: Scenario, code: Mapping[str, Code], formulas: Formulas, tape: Tape) -> None:
        self._scenario, self._code, self._formulas, self._tape = scenario, code, formulas, tape
        #: Each character's policy, by id.
        self.names: dict[int, str] = {}

    def seat(self, runtime: Runtime, setups: list[Setup]) -> None:
        turns = runtime.residents.taker
        for character, name in casting(runtime.world, setups).items():
            if self.names.get(character.id, name) != name:
                mind = turns.mind_of(character)
                mind.own = mind.own._replace(state="{}")
            self.names[character.id] = name
            if name == MODEL:
                turns.means.own.pop(character.id, None)
            elif name in self._code:
                ask = partial(self._call, name, runtime.hub.config.timeout)
                turns.means.own[character.id] = Player(ask, self._known)
            else:
                turns.means.own[character.id] = Player(
                    partial(_follow, self._scenario.scripts[name]), self._known
                )

    def _known(self, character: WorldObject) -> dict[str, Any]:
        known = {
            name: self._formulas.work_out(f"The known value `{name}`", source, character)
            for name, source in self._scenario.known.items()
        }
        return {name: None if value is FAILED else value for name, value in known.items()}

    async def _call(self, name: str, seconds: float, seen: Observation) -> Answer:
        code = self._code[name]

        async def ask() -> Row:
            return (await answer_from(code.function, seen, name, seconds))._asdict()

        question = f"{code.fingerprint} {seen!r} {seen.random.getstate()[1][:4]}"
        return Answer(**await self._tape.answer(question, ask))


async def _follow(script: list[Choice], seen: Observation) -> Answer:
    """Work the script out on an empty world, so that it knows no more than a function would."""
    nowhere = World()
    names = {name.casefold(): value for name, value in seen.known.items()}
    scope = Scope(nowhere, lambda: seen.random, nowhere.root, names)
    for choice in script:
        try:
            if choice.when is None or scope.value(choice.when):
                return Answer(scope.fill(choice.line))
        except RuleError as error:
            choice.source.fail(f"{seen.name} cannot follow this. {error}")
    return Answer("")
