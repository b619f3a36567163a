"""Which goal an agent is at work on, and how it keeps to that from one turn to the next."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from miniworld.commands.engine.registry import Registry
from miniworld.minds.mind import Mind
from miniworld.minds.observation import Observation
from miniworld.minds.planning.effort import Effort, Plan
from miniworld.minds.planning.outlook import situation_of
from miniworld.minds.planning.planner import plan_for
from miniworld.minds.planning.situation import PLACE
from miniworld.minds.planning.wording import phrase, plain_obstacle
from miniworld.rules.book import book_of
from miniworld.world.beliefs.beliefs import Beliefs
from miniworld.world.beliefs.recollection import beliefs_of
from miniworld.world.beliefs.wording import source_of, worded
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.facts import Aspect
from miniworld.world.goals import OPEN, Goal, goals_of
from miniworld.world.objects import WorldObject
from miniworld.world.pursuits import Pursuit, pursuits_of
from miniworld.world.wishes import Named, Wish, WishKind

#: The line of a goal that stands in no file.
UNWRITTEN = -1
#: A turn looks no further down the goals than this for one that it can work at.
_MOST_GOALS = 4
#: Wishes that are served by staying, once the agent has got there.
_STAYING = (WishKind.WAIT, WishKind.FOLLOW, WishKind.TELL, WishKind.FIND_OUT)


class Request(NamedTuple):
    holder: WorldObject
    thing: Named
    amount: int


@dataclass(frozen=True)
class Intention:
    pursuit: Pursuit
    plan: Plan
    effort: Effort
    #: The belief behind the next deed, with how it is known.
    rests_on: str = ""
    #: What the next step is, if that is to ask someone present for a thing.
    ask: Request | None = None

    @property
    def goal(self) -> str:
        return self.pursuit.goal.text

    @property
    def steps(self) -> list[tuple[str, str]]:
        """Each step's command, or for a request its gist, and its reason."""
        return [(step.line or step.phrase, reason) for step, reason, _ in self.plan.steps]

    def can_go_on(self, agent: WorldObject) -> bool:
        """Tell whether the next step's needs hold, as far as the agent now believes."""
        beliefs = beliefs_of(agent)
        self.effort.revise(beliefs)
        return all(map(situation_of(agent, beliefs).holds, self.plan.steps[0].step.needs))

    @property
    def busy_with(self) -> str:
        """The next deed that is more than walking, as in "pick up the Lamp"; empty if there is none."""
        steps = [planned.step for planned in self.plan.steps]
        deeds = [step for step in steps if step.verb != "go"] or steps[-1:]
        return deeds[0].phrase if deeds else ""


def obstacle(observed: Observation, registry: Registry, wish: Wish) -> str:
    """Say what rules the wish out, or nothing if it can be planned or searched for."""
    return plain_obstacle(observed.agent, wish, beliefs_of(observed.agent), registry)


def pursuits_in_mind(agent: WorldObject) -> list[Pursuit]:
    """List its goals. An agent that has the player's part in a game needs no goal to want to win."""
    world, pursuits = agent.world, pursuits_of(agent)
    plays = agent is world.player and Thinker(agent).mind == AGENT and world.setting("goals", True)
    if plays and book_of(world).can_be_won and all(each.wish.kind != WishKind.WIN for each in pursuits):
        return [*pursuits, Pursuit(Goal(UNWRITTEN, phrase(world, "winning")), Wish(WishKind.WIN))]
    return pursuits


def forget_closed_goals(agent: WorldObject, mind: Mind) -> None:
    """Let a goal that is taken up again start afresh."""
    if mind.efforts or mind.entrusted:
        still_open = {goal.text for goal in goals_of(agent) if goal.state == OPEN}
        still_open.add(phrase(agent.world, "winning"))
        mind.efforts = {text: effort for text, effort in mind.efforts.items() if text in still_open}
        mind.entrusted &= still_open


async def intention(
    observed: Observation, registry: Registry, among: list[Pursuit] | None = None
) -> Intention | None:
    """Give the first goal that there is something to do about, with its plan. It changes nothing."""
    for pursuit in (pursuits_in_mind(observed.agent) if among is None else among)[:_MOST_GOALS]:
        found = await intention_for(observed, registry, pursuit)
        plan = found.plan
        if plan.obstacle and pursuit.goal.line == UNWRITTEN:
            continue
        if plan.steps or plan.obstacle or (plan.arrived and pursuit.wish.kind in _STAYING):
            return found
    return None


async def intention_for(observed: Observation, registry: Registry, pursuit: Pursuit) -> Intention:
    agent, goal = observed.agent, pursuit.goal
    effort, beliefs = observed.mind.efforts.get(goal.text), beliefs_of(agent)
    if effort is None or effort.wish != pursuit.wish:
        effort = Effort(agent.world.next_event, pursuit.wish)
    purpose = (
        phrase(agent.world, "promised", goal=goal.aim.rstrip(".!"), asker=pursuit.asker.name)
        if pursuit.asker
        else goal.aim
    )
    plan = await plan_for(agent, pursuit.wish, registry, beliefs, effort, purpose)
    step = plan.steps[0].step if plan.steps else None
    holder, thing = (agent.world.get(step.target), agent.world.get(step.thing)) if step else (None, None)
    ask = None
    if step and step.is_request and holder and thing:
        wished = pursuit.wish.thing and pursuit.wish.thing.fits(thing)
        ask = Request(holder, Named.of(thing), pursuit.wish.amount if wished else 1)
    return Intention(pursuit, plan, effort, _grounds(agent, pursuit.wish, plan, beliefs), ask)


def _grounds(agent: WorldObject, wish: Wish, plan: Plan, beliefs: Beliefs) -> str:
    """Word where the object of the next deed is thought to be, or else what makes the next walk possible."""
    steps = [planned.step for planned in plan.steps]
    deed = next((step for step in steps if step.verb != "go"), None)
    ids = [deed.thing if deed.is_request else deed.target] if deed else []
    ids += [name.id for name in (wish.thing, wish.person) if name and steps]
    variables = [(PLACE, id, None) for id in ids if id is not None and id not in beliefs.visited]
    locks = (need.variable for step in steps for need in step.needs if need.aspect == Aspect.EXIT_LOCKED)
    for variable in (*variables, *locks):
        if (belief := beliefs.facts.get(variable)) and (words := worded(agent.world, variable, belief)):
            return f"{words} ({source_of(agent.world, belief)})"
    return ""
