"""The turn of a guided agent who has been asked something: it says what it knows, or that it does not."""

from miniworld.minds.knowing.asking import Asked, asked_in
from miniworld.minds.knowing.finding import Finding
from miniworld.minds.observation import Observation
from miniworld.minds.policies.choosing import policy_for
from miniworld.minds.policies.guided.answers import answer, intent_for
from miniworld.minds.policies.guided.voicing import NO_WORDS, moment_of, spoken, voicing_prompt
from miniworld.minds.policy import Decision, Means, Preview, policy
from miniworld.models.protocol import Model
from miniworld.world.components.thinker import GUIDED


async def _looked_up(observed: Observation, means: Means, model: Model) -> tuple[Asked, Finding] | None:
    """Give None for an opinion or small talk too, which is answered in character like any remark."""
    is_guided = policy_for(observed.agent, observed.mind, model).name == GUIDED
    if not (is_guided and (asked := asked_in(observed, in_whispers=True))):
        return None
    found = await means.finder.find(asked)
    return (asked, found) if found.fact or found.is_unknown else None


async def _preview(observed: Observation, means: Means, model: Model) -> Preview | None:
    if not (observed.asker and (looked_up := await _looked_up(observed, means, model))):
        return None
    moment = await moment_of(observed, means, model)
    prompt = voicing_prompt(moment, intent_for(moment, *looked_up, observed.asker))
    return Preview(moment, prompt, [f"speak to {observed.asker.name}"])


@policy("model", order=75, uses_model=True, preview=_preview)
async def answering(observed: Observation, means: Means) -> Decision | None:
    await means.finder.expect_questions()
    if not (observed.asker and (looked_up := await _looked_up(observed, means, means.model))):
        return None
    moment = await moment_of(observed, means)
    intent = intent_for(moment, *looked_up, observed.asker)
    voiced = await answer(moment, means, intent, *looked_up)
    if voiced.flaw not in ("", *NO_WORDS):
        return Decision(error="The model's answers did not keep to what the character knows.")
    return spoken(moment, intent, voiced)
