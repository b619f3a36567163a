"""The turn of a guided agent who has been asked something: it says what it knows, or that it does not."""

from dataclasses import replace

from miniworld.commands.engine.matching import company
from miniworld.minds.knowing.asking import asked_in
from miniworld.minds.knowing.discretion import Discretion
from miniworld.minds.observation import Observation
from miniworld.minds.policies.guided.answers import answer, intent_for
from miniworld.minds.policies.guided.voicing import is_guided, moment_of, spoken
from miniworld.minds.policy import Decision, Means, policy


@policy("model", order=75, uses_model=True)
async def answering(observed: Observation, means: Means) -> Decision | None:
    await means.finder.expect_questions()
    agent, asker = observed.agent, observed.asker
    if not (asker and is_guided(observed, means) and (asked := asked_in(observed, in_whispers=True))):
        return None
    found = await means.finder.find(asked)
    if not (found.fact or found.is_unknown):
        return None  # An opinion or small talk, which is answered in character like any remark.
    moment = await moment_of(observed, means)
    intent = intent_for(moment, asked, found, asker)
    voiced = await answer(moment, means, intent, asked, found)
    if voiced.flaw not in ("", "empty", "unreadable"):
        return Decision(error="The model's answers did not keep to what the character knows.")
    decision = spoken(moment, intent, voiced)

    def still_fits() -> bool:
        """Someone may have come in meanwhile, from whom a secret is kept."""
        now = Discretion.of(agent, [asker] if asked.confidant else company(agent))
        return decision.still_fits() and now.shut == asked.discretion.shut

    return replace(decision, still_fits=still_fits)
