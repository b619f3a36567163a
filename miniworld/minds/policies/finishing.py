"""Goes on with a line of several commands, one to a turn."""

from miniworld.minds.observation import Observation
from miniworld.minds.policy import Decision, Means, policy


@policy("route", order=12)
async def finish_the_line(observed: Observation, means: Means) -> Decision | None:
    """Take the next command of the agent's last line, unless a person waits."""
    rest = observed.mind.unfinished
    if not rest or observed.person_waits or rest[0].room not in (None, observed.room and observed.room.id):
        return None
    return Decision(rest[0].line, heeds=False)
