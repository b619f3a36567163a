"""The policies that need no model: reflexes, and walking on."""

from miniworld.minds.observation import Observation
from miniworld.minds.policy import Decision, Means, policy
from miniworld.minds.routes import first_step
from miniworld.rules.wiring.reflexes import reflex_of


@policy("rule", order=10)
async def reflex(observed: Observation, means: Means) -> Decision | None:
    """Do what a `Before it thinks` rule says, and keep any destination for later."""
    line = reflex_of(means.registry, observed.agent)
    return Decision(line, heeds=False, destination=observed.mind.destination) if line else None


@policy("route", order=20)
async def walk_on(observed: Observation, means: Means) -> Decision | None:
    """Take the next step to a distant room that an earlier turn chose, unless a person waits."""
    destination = observed.mind.destination
    step = None if destination is None or observed.person_waits else first_step(observed.agent, destination)
    return Decision(step, heeds=False, destination=destination) if step else None
