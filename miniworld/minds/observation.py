"""The first step of a turn: what an agent may know at this instant."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from miniworld.commands.engine.matching import company
from miniworld.commands.looking.scenes import scene
from miniworld.commands.looking.shapes import Scene
from miniworld.minds.hearing import from_person, unanswered
from miniworld.minds.mind import Mind
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.world import World


@dataclass
class Observation:
    agent: WorldObject
    mind: Mind
    room: WorldObject | None
    #: The room as the agent perceives it.
    seen: Scene
    #: A line that was aimed at the agent and has had no answer.
    addressed: Memory | None
    #: People's characters whom nobody is playing. They are no company.
    absent: frozenset[int]
    #: Whether anyone is playing a character.
    attended: Callable[[int], bool]
    #: The number of the last event before it.
    last_event: int
    #: The only chance that a policy may use, so that a seeded run can be repeated.
    random: Random

    @property
    def world(self) -> World:
        return self.agent.world

    @property
    def company(self) -> list[WorldObject]:
        return [other for other in company(self.agent) if other.id not in self.absent]

    @property
    def others(self) -> list[str]:
        """The names of those present, with and without any article."""
        return [name for other in self.company for name in (other.name, other.name.removeprefix("The "))]

    @property
    def asker(self) -> WorldObject | None:
        return self.world.get(self.addressed.source) if self.addressed else None

    @property
    def person_waits(self) -> bool:
        return from_person(self.agent, self.addressed)

    def lively(self, room: WorldObject) -> bool:
        """Tell whether a room holds anyone to talk to."""
        return any(not Thinker(other).is_person or self.attended(other.id) for other in room.occupants)


def observe(agent: WorldObject, mind: Mind, seed: int, attended: Callable[[int], bool]) -> Observation:
    """Look through the agent's eyes, changing nothing."""
    addressed = unanswered(agent, mind)
    idle = {other.id for other in company(agent) if Thinker(other).is_person and not attended(other.id)}
    return Observation(
        agent,
        mind,
        agent.room,
        scene(agent),
        addressed,
        frozenset(idle - {addressed.source if addressed else None}),
        attended,
        agent.world.next_event - 1,
        Random(f"{seed} {agent.id} {mind.turns} {mind.opened_at}"),
    )
