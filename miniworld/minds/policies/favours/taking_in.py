"""What an agent makes of its goals' words, and of being told where things are, before it takes a turn."""

from __future__ import annotations

from collections.abc import AsyncIterator
from itertools import islice, takewhile

from miniworld.commands import resolves
from miniworld.commands.resolves import Resolve
from miniworld.minds.mind import Mind
from miniworld.minds.observation import Observation
from miniworld.minds.policies.guided.voicing import is_guided
from miniworld.minds.policy import Decision, Means, policy
from miniworld.minds.understanding.service import Understanding
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.pursuits import ungrounded

#: A turn takes in no more goals than this, and looks no further back among the memories.
_MOST_GOALS, _ATTENTION = 8, 16


async def taken_in(agent: WorldObject, mind: Mind, understanding: Understanding) -> AsyncIterator[Resolve]:
    for source in (_groundings(agent, understanding), _hearsay(agent, mind, understanding)):
        async for resolve in source:
            yield resolve


async def _groundings(agent: WorldObject, understanding: Understanding) -> AsyncIterator[Resolve]:
    for goal in ungrounded(agent)[:_MOST_GOALS]:
        understood = await understanding.goal(agent, goal.aim)
        if not understood.is_read:
            return
        yield resolves.ground(goal, *understood.wishes)


async def _hearsay(agent: WorldObject, mind: Mind, understanding: Understanding) -> AsyncIterator[Resolve]:
    """Believe people about where things are. A small model's talk is too often made up."""
    latest, noted = islice(reversed(Memories(agent).recent), _ATTENTION), mind.dealings.noted_up_to
    mind.dealings.noted_up_to = agent.world.next_event - 1

    def is_new(memory: Memory) -> bool:
        return (
            (memory.id or 0) > noted if noted else not (memory.source == agent.id or memory.kind == "learnt")
        )

    for memory in reversed(list(takewhile(is_new, latest))):
        teller = agent.world.get(memory.source) if memory.kind in ("heard", "confided") else None
        if teller is None or not Thinker(teller).is_person:
            continue
        if sighting := (await understanding.line(agent, teller, memory.words)).sighting:
            yield resolves.hear_of(teller, *sighting)


@policy("model", order=65, uses_model=True)
async def ground_by_asking(observed: Observation, means: Means) -> Decision | None:
    """Where the embedder cannot read goals, a large model reads them, and is asked only once for each."""
    failures = observed.mind.dealings.failures
    goal = next((goal for goal in ungrounded(observed.agent) if not failures[goal.text]), None)
    if goal is None or observed.addressed or means.model.is_small or not is_guided(observed, means):
        return None
    understood = await means.understanding.goal(observed.agent, goal.aim, means.seat)
    if not understood.is_read:
        return Decision(heeds=False, on_outcome=lambda accepted: failures.update([goal.text]))
    return Decision(heeds=False, resolves=(resolves.ground(goal, *understood.wishes),))
