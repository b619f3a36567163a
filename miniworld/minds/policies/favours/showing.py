"""Shows a free model what it is being asked."""

from __future__ import annotations

from contextlib import suppress

from miniworld.minds.moment import Moment, Urge
from miniworld.minds.policies.choosing import policy_for
from miniworld.minds.policies.favours.requests import request_in
from miniworld.minds.understanding.service import Understanding
from miniworld.minds.understanding.shapes import Kind
from miniworld.world import conditions
from miniworld.world.components.thinker import FREE
from miniworld.world.conditions import BadCondition
from miniworld.world.pursuits import may_pursue


async def show_requests(understanding: Understanding, moment: Moment) -> None:
    """Tell a free model what it is being asked, and how it could take that on. The choice is its own."""
    if policy_for(moment.agent, moment.mind, moment.model).name != FREE or not may_pursue(moment.agent):
        return
    asked = await request_in(moment, understanding, None)
    if asked is None or asked.understood.kind != Kind.REQUEST:
        return
    for wish in asked.understood.wishes:
        with suppress(BadCondition):
            task, condition = conditions.as_task(wish, moment.world), conditions.written(wish, moment.world)
            text = moment.words("text:favour.asked", asker=asked.asker.name, task=task, condition=condition)
            moment.urges.append(Urge(text, source="request"))
