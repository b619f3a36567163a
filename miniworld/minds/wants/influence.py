"""How needs and routines bear on a turn in which no goal is picked."""

from miniworld.minds.moment import Moment
from miniworld.minds.wants.duties import felt_needs
from miniworld.rules.wiring.needs import verbs_of
from miniworld.world.perception import in_reach
from miniworld.world.routines import routines_of
from miniworld.world.text import listing

#: With no goal behind them, these only move things about.
_HANDLING = ("take", "drop", "put", "give", "open", "close", "lock", "unlock")
#: How much less likely someone with routines is to wander off, or to use whatever verb is near.
_STRAYING, _ANOTHERS_WORK = 0.1, 0.05
_MOST_ROUTINES = 6


async def mind_own_business(moment: Moment) -> None:
    agent = moment.agent
    if not moment.uses("wants"):
        return
    if moment.uses("goals") and agent is not moment.world.player:
        for verb in _HANDLING:
            moment.weigh(verb, 0)
    if routines_of(agent):
        if not moment.urges:
            moment.weigh("go", _STRAYING)
        for verb in (
            verb for thing in in_reach(agent) if thing.location is not agent for verb in verbs_of(thing)
        ):
            moment.weigh(verb, _ANOTHERS_WORK)
    if moment.small:
        return  # It would speak of them on every turn.
    for routine in routines_of(agent)[:_MOST_ROUTINES]:
        moment.know("routines", moment.words("text:want.routine", routine=routine.entry.text), stable=True)
    if felt := [need.name for need in felt_needs(agent)]:
        moment.know("needs", moment.words("text:want.need", need=listing(felt)))
