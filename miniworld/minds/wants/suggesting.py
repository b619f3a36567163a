"""Gathers what a resident might want next, and draws the few that its model picks from."""

from collections.abc import Iterable

from miniworld.commands.engine.registry import Registry
from miniworld.commands.pursuing.ticking import is_met
from miniworld.minds.observation import Observation
from miniworld.minds.planning.wording import plain_obstacle
from miniworld.minds.wants.balance import own_chance
from miniworld.minds.wants.duties import duties
from miniworld.minds.wants.want import Prospect, Want
from miniworld.minds.wants.whims import whims
from miniworld.minds.words.meaning import Meanings
from miniworld.world.goals import OPEN, goals_of

_OFFERED = 3
#: A whim is less likely in the first turns in a room, so that nobody is for ever on the stairs.
_SETTLING = 5
#: With no duty due, the most that a whim is likely in one turn: alone, and in company.
_ALONE, _IN_COMPANY = 0.9, 0.35


async def suggestions(observed: Observation, registry: Registry, meanings: Meanings) -> list[Want]:
    """List the duties that are due, or else the whims, the weightiest first. It changes nothing."""
    agent, prospect = observed.agent, Prospect(observed, registry)

    def worthwhile(wants: Iterable[Want], stale: set[str]) -> list[Want]:
        kept = {
            want.words: want
            for want in wants
            if want.words not in stale
            and f"plan {want.words}" not in observed.mind.lines
            and not (want.wish and is_met(agent, want.wish))
            and not (want.wish and plain_obstacle(agent, want.wish, prospect.beliefs, registry))
        }
        return sorted(kept.values(), key=lambda want: -want.weight)

    goals = goals_of(agent)
    standing = {goal.text for goal in goals if goal.state == OPEN and not goal.motive}
    lately = {goal.text for goal in goals}
    return worthwhile(duties(prospect), standing) or worthwhile(await whims(prospect, meanings), lately)


def drawn(observed: Observation, wants: list[Want]) -> list[Want]:
    """Draw a few by weight, or none if no whim takes its fancy this turn."""
    random, settled = own_chance(observed, "wants"), min((observed.mind.turns_here + 1) / _SETTLING, 1.0)
    fancy = min(sum(want.weight for want in wants), 1.0) * settled
    fancy *= _IN_COMPANY if observed.company else _ALONE
    if not wants or (wants[0].weight < 1 and random.random() >= fancy):
        return []
    lead, *rest = sorted(wants, key=lambda want: random.expovariate(want.weight))
    # A model cannot see the weights, so a faint whim is left out as often as it is faint.
    return [lead, *(want for want in rest if want.weight >= lead.weight * random.random())][:_OFFERED]
