"""The planner as a free model's tool: `@how` shows the steps to something, and `@pursue` has them taken."""

from miniworld.commands import resolves
from miniworld.commands.engine.parser import parse
from miniworld.errors import Refusal, UserError
from miniworld.minds.intentions import UNWRITTEN, intention_for
from miniworld.minds.observation import Observation
from miniworld.minds.planning.wording import phrase
from miniworld.minds.policy import Decision, Means
from miniworld.minds.words.replies import undecorated_lines
from miniworld.world import conditions
from miniworld.world.goals import OPEN, Goal, goals_of
from miniworld.world.pursuits import Pursuit, asker_of, may_pursue, wish_of

HOW, PURSUE = "@how", "@pursue"


def tool_line(reply: str, name: str) -> str:
    """Give the reply's first line if that calls the planner."""
    first = next(iter(undecorated_lines(reply, name)), "")
    return first if first.partition(" ")[0].casefold() in (HOW, PURSUE) else ""


async def consult(line: str, observed: Observation, means: Means) -> str | Decision:
    """Give what the model is to read, or the decision to leave a goal to the planner."""
    world = observed.world
    try:
        verb, args, _ = parse(line)
        pursuit = _pursuit(args, observed)
    except UserError as error:
        return f"{error} {phrase(world, 'tool.usage')}"
    intended = await intention_for(observed, means.registry, pursuit)
    plan = intended.plan
    if plan.obstacle:
        return phrase(world, "tool.obstacle", obstacle=plan.obstacle)
    if not plan.steps:
        return phrase(world, "tool.no-steps")
    if verb == HOW or not may_pursue(observed.agent):
        steps = (f"{number}. {step} | {reason}" for number, (step, reason) in enumerate(intended.steps, 1))
        return "\n".join([phrase(world, "tool.searching" if plan.searching else "tool.steps"), *steps])
    text, is_new = pursuit.goal.text, pursuit.goal.line == UNWRITTEN
    return Decision(
        error=phrase(world, "tool.entrusted", goal=text),
        resolves=(resolves.adopt(text, pursuit.wish),) if is_new else (),
        on_outcome=lambda accepted: observed.mind.entrusted.add(text),
    )


def _pursuit(words: str, observed: Observation) -> Pursuit:
    """Read a goal's number, or a condition."""
    agent, world = observed.agent, observed.world
    goals = {str(n): goal for n, goal in enumerate((g for g in goals_of(agent) if g.state == OPEN), 1)}
    if words.isdecimal():
        wish = wish_of(agent, goals[words]) if words in goals else None
        if wish is None:
            raise Refusal(phrase(world, "tool.vague" if words in goals else "tool.no-goal"))
        return Pursuit(goals[words], wish, asker_of(agent, goals[words]))
    wish = conditions.read(words, world)
    text = conditions.written(wish, world)
    goal = next((goal for goal in goals.values() if wish_of(agent, goal) == wish), None)
    return Pursuit(goal or Goal(UNWRITTEN, text[:1].upper() + text[1:]), wish)
