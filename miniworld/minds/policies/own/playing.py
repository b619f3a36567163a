"""Has a user's function take a character's turns."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from miniworld.minds import observation
from miniworld.minds.mind import OwnTurns
from miniworld.minds.policies.own.calling import Answer
from miniworld.minds.policies.own.observing import Observation, as_plain_data
from miniworld.minds.policy import Decision, Means, policy
from miniworld.world.objects import WorldObject

OWN = "policy"


@dataclass(frozen=True)
class Player:
    """One character's policy, and how to work out what a scenario lets the character know."""

    ask: Callable[[Observation], Awaitable[Answer]]
    known: Callable[[WorldObject], dict[str, Any]] = lambda character: {}


@policy(OWN, order=11)
async def ask_the_user(observed: observation.Observation, means: Means) -> Decision | None:
    """Always decide for a character who was given a policy, so that no model is asked for it."""
    if (player := means.own.get(observed.agent.id)) is None:
        return None
    mind = observed.mind
    last = mind.exchanges[-1] if mind.own.has_typed and mind.exchanges else None
    seen = replace(
        as_plain_data(observed, means.registry, mind.own.shown_up_to),
        ok=last.ok if last else True,
        reply=last.shown if last else "",
        known=player.known(observed.agent),
        state=json.loads(mind.own.state),
    )
    # A copy, so that a call which is cut short and made again starts from the same state.
    answer: Answer = await means.apart(lambda: player.ask(deepcopy(seen)))

    def note(accepted: bool) -> None:
        mind.own = OwnTurns(answer.state, observed.last_event, bool(answer.line))

    return Decision(answer.line, on_outcome=note)
