"""Gives a person the author's written answer, where a small model would have to invent or there is none."""

from miniworld.minds.knowing.asking import asked_in
from miniworld.minds.observation import Observation
from miniworld.minds.policies.choosing import policy_for
from miniworld.minds.policy import Decision, Means, policy
from miniworld.minds.understanding.shapes import Kind
from miniworld.rules.wiring.topics import written_answer
from miniworld.world.components.thinker import GUIDED

_ABOUT_FAVOURS = (Kind.REQUEST, Kind.NEVER_MIND, Kind.PROHIBITION)


async def _is_for_the_model(observed: Observation, means: Means, words: str) -> bool:
    model = await means.model_for(observed.agent)
    if model is None:
        return False
    if policy_for(observed.agent, observed.mind, model).name != GUIDED:
        return True
    if (await means.understanding.read(words)).kind in _ABOUT_FAVOURS:
        return True
    await means.finder.expect_questions()
    asked = asked_in(observed)
    return bool(asked and (await means.finder.find(asked)).fact)


@policy("rule", order=13)
async def reciting(observed: Observation, means: Means) -> Decision | None:
    line, asker = observed.addressed, observed.asker
    if not (line and asker and observed.person_waits and line.kind == "heard"):
        return None
    answer = written_answer(means.registry, asker, observed.agent, line.words)
    if answer is None or await _is_for_the_model(observed, means, line.words):
        return None
    return Decision(resolves=(answer,))
