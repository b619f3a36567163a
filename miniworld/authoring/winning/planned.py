"""Has the residents' planner play the game, as a player who reads the rules of whatever comes into view."""

from collections.abc import AsyncIterator

from miniworld.authoring.winning.lines import after_waiting
from miniworld.authoring.winning.sandbox import Sandbox, State
from miniworld.minds.planning.effort import Effort
from miniworld.minds.planning.planner import plan_for
from miniworld.world.beliefs.beliefs import Belief, Beliefs
from miniworld.world.sight.sightings import look_around, look_at, look_into
from miniworld.world.wishes import Wish, WishKind

#: With nothing to do but wait, it lets so many turns go by.
_PATIENCE = 60


async def planned_states(sandbox: Sandbox, state: State) -> AsyncIterator[State]:
    """Yield each state that it comes to, until the game ends or it has nothing left to try."""
    world, player = sandbox.world, sandbox.player
    wish, beliefs, idle = Wish(WishKind.WIN), Beliefs(player.id), 0
    effort = Effort(world.next_event, wish)
    while not state.ending and idle < _PATIENCE:
        sandbox.require_time()
        sandbox.go_to(state)
        seen = [*look_around(player), look_at(player), *look_into(player)]
        now = Belief(None, world.clock, world.next_event)
        beliefs.see(seen, now)
        believed = beliefs.copy()
        believed.see(seen, now._replace(in_sight=True))
        plan = await plan_for(player, wish, sandbox.registry, believed, effort, "")
        if plan.obstacle:
            return
        if plan.steps:
            # A step with no line is to ask a resident for something, which takes a model.
            reached = sandbox.after(state, line) if (line := plan.steps[0].step.line) else None
            effort.note(plan, reached is not None, world.clock, world.next_event - 1)
        elif reached := after_waiting(sandbox, state):
            idle += 1
        else:
            return
        if reached:
            yield (state := reached)
