"""Has a user's function take a character's turns."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any

from miniworld.commands.engine.registry import Registry
from miniworld.minds import observation
from miniworld.minds.policies.own.observing import Observation, as_plain_data
from miniworld.minds.policy import Decision, Means, policy
from miniworld.world.objects import WorldObject

OWN = "policy"


@dataclass
class Player:
    """One character's policy, with what it carries from turn to turn."""

    ask: Callable[[Observation], Awaitable[str]]
    known: Callable[[WorldObject], dict[str, Any]] = lambda character: {}
    state: dict[str, Any] = field(default_factory=dict)
    #: The number of the last event before its last turn, and whether that turn came to a line.
    seen_up_to: int = 0
    has_typed: bool = False

    async def decide(self, observed: observation.Observation, registry: Registry) -> Decision:
        last = observed.mind.exchanges[-1] if self.has_typed and observed.mind.exchanges else None
        seen = replace(
            as_plain_data(observed, registry, self.seen_up_to),
            ok=last.ok if last else True,
            reply=last.shown if last else "",
            known=self.known(observed.agent),
            state=self.state,
        )
        line = await self.ask(seen)

        def note(accepted: bool) -> None:
            self.seen_up_to, self.has_typed = observed.last_event, bool(line)

        return Decision(line, on_outcome=note)


@policy(OWN, order=11)
async def ask_the_user(observed: observation.Observation, means: Means) -> Decision | None:
    """Always decide for a character who was given a policy, so that no model is asked for it."""
    player = means.own.get(observed.agent.id)
    return await player.decide(observed, means.registry) if player else None
