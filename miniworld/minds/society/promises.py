"""How promises bear on a turn that is about something else."""

from miniworld.minds.moment import Moment
from miniworld.minds.observation import Observation
from miniworld.world.pursuits import pursuits_of

#: World seconds for which an answer is waited for.
WAITS_FOR_AN_ANSWER = 90.0


def awaits_an_answer(observed: Observation) -> bool:
    questions, since = observed.mind.dealings.questions, observed.world.clock - WAITS_FOR_AN_ANSWER
    put = (questions.get(pursuit.goal.text, {}) for pursuit in pursuits_of(observed.agent))
    return any(at > since for asked in put for _, at in asked.values())


async def mind_promises(moment: Moment) -> None:
    """Keep a guided resident where it has to be, and have it give nothing away by chance."""
    moment.weigh("give", 0)
    if any(each.asker or each.is_standing for each in pursuits_of(moment.agent)) or awaits_an_answer(moment):
        for verb in ("go", "drop", "put"):
            moment.weigh(verb, 0)
