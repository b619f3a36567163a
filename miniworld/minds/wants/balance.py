"""When a resident stops work to talk, and when it is free to think of something new to do."""

from itertools import islice
from random import Random

from miniworld.minds.aids import aid_on
from miniworld.minds.conversation import Stage
from miniworld.minds.observation import Observation
from miniworld.minds.society.influences import due_appointment, has_news_for
from miniworld.minds.society.topics import fresh_deed
from miniworld.world.clock import FIRST_MOMENT
from miniworld.world.components.actor import Walker
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.pursuits import may_pursue, pursuits_of

#: Times its talkativeness, the chance that a resident at work speaks to someone on meeting, and later on.
_ON_MEETING, _LATER = 0.6, 0.15
#: A visitor has a resident's attention for so many world seconds after arriving or speaking.
_ATTENTION = 30
_LOOK_BACK = 12
#: Times what its restlessness lacks of the usual 0.5, the turns for which it stays put before it picks.
_LINGERING = 15


def unspent(dice: Random) -> Random:
    """Give a copy to throw. `copy` would first seed it from the system, which takes far longer."""
    twin = Random.__new__(Random)
    twin.setstate(dice.getstate())
    return twin


def own_chance(observed: Observation, purpose: str) -> Random:
    """Give dice that follow from the turn's, and leave those unspent."""
    return Random(f"{unspent(observed.random).random()} {purpose}")


def attends_to_a_visitor(observed: Observation) -> bool:
    visitors = {other.id for other in observed.company if Thinker(other).is_person}
    since = observed.world.clock - _ATTENTION
    latest = islice(reversed(Memories(observed.agent).recent), _LOOK_BACK if visitors else 0)
    return any(
        memory.kind in ("heard", "confided") or (memory.act and memory.act.verb == "arrive")
        for memory in latest
        if memory.source in visitors and (memory.at or FIRST_MOMENT) >= since
    )


def would_rather_talk(observed: Observation) -> bool:
    """Tell whether its own goal can wait a turn. Asking twice in one turn gives the same answer."""
    agent, mind = observed.agent, observed.mind
    listeners = [other for other in observed.company if Thinker(other).uses_model or Thinker(other).is_person]
    if not listeners or not aid_on(agent.world, "wants"):
        return False
    if attends_to_a_visitor(observed) and all(pursuit.goal.motive for pursuit in pursuits_of(agent)):
        return True
    if any(fresh_deed(agent, other) for other in listeners) or has_news_for(agent, listeners):
        return True
    if not any(mind.conversations.stage(other.id, mind.turns) is Stage.OPEN for other in listeners):
        return False
    chance = _ON_MEETING if mind.turns_here <= 1 else _LATER
    return own_chance(observed, "talk").random() < chance * Thinker(agent).talkativeness


def is_at_leisure(observed: Observation) -> bool:
    """Tell whether it may take up a goal of its own, if it is at work on none."""
    agent = observed.agent
    if Thinker(agent).mind != AGENT or not (aid_on(agent.world, "wants") and may_pursue(agent)):
        return False
    if observed.mind.turns_here < _LINGERING * (0.5 - Thinker(agent).restlessness):
        return False
    bound = (
        Walker(agent).following or due_appointment(agent) or any(each.asker for each in pursuits_of(agent))
    )
    return not (bound or observed.person_waits or attends_to_a_visitor(observed))
