"""The policy that takes a plan's next step. It asks no model."""

from miniworld.commands import resolves
from miniworld.commands.engine.parser import compose
from miniworld.minds.intentions import Intention, intention, pursuits_in_mind
from miniworld.minds.observation import Observation
from miniworld.minds.planning.wording import phrase
from miniworld.minds.policies.choosing import policy_for
from miniworld.minds.policy import Decision, Means, policy
from miniworld.minds.society.influences import due_appointment
from miniworld.minds.wants.balance import would_rather_talk
from miniworld.world.components.thinker import FREE
from miniworld.world.goals import Goal

PLAN = "plan"


@policy(PLAN, order=15)
async def follow_plan(observed: Observation, means: Means) -> Decision | None:
    """Work at the first goal that can be worked at. Speech and answers are left to a model."""
    agent, mind = observed.agent, observed.mind
    pursuits = pursuits_in_mind(agent)
    if not pursuits:
        return None
    model = await means.model_for(agent)
    if model and observed.addressed:
        return None
    if model and policy_for(agent, mind, model).name == FREE:
        pursuits = [pursuit for pursuit in pursuits if pursuit.goal.text in mind.entrusted]
    elif model and (due_appointment(agent) or would_rather_talk(observed)):
        pursuits = [pursuit for pursuit in pursuits if pursuit.asker]
    intended = await intention(observed, means.registry, pursuits)
    return decision_for(observed, intended) if intended else None


def giving_up(observed: Observation, goal: Goal, obstacle: str) -> Decision:
    why = phrase(observed.world, "given-up", goal=goal.aim, obstacle=obstacle)
    return Decision(error=why, heeds=False, resolves=(resolves.give_up(goal, obstacle),))


def decision_for(observed: Observation, intended: Intention) -> Decision | None:
    plan, mind, world = intended.plan, observed.mind, observed.world
    if plan.obstacle:
        return giving_up(observed, intended.pursuit.goal, plan.obstacle)
    if not plan.steps or not plan.steps[0].step.line:
        return None

    def take_note(accepted: bool) -> None:
        intended.effort.note(plan, accepted, world.clock, world.next_event - 1)
        mind.efforts[intended.goal] = intended.effort

    def still_fits() -> bool:
        """The world runs on during a long search, and a refusal would count against the step."""
        return world.next_event - 1 == observed.last_event or intended.can_go_on(observed.agent)

    step, reason, _ = plan.steps[0]
    return Decision(compose(step.line, reason), still_fits=still_fits, heeds=False, on_outcome=take_note)
