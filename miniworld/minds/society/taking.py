"""How an agent takes the lines that are aimed at it: as insults, apologies or kind words."""

from itertools import islice

from miniworld.commands.resolves import Resolve
from miniworld.commands.selves.feelings import APOLOGY, TAKEN
from miniworld.minds.conversation import Purpose
from miniworld.minds.hearing import from_person, unanswered
from miniworld.minds.mind import Mind
from miniworld.minds.understanding.service import Understanding
from miniworld.minds.understanding.shapes import Tone
from miniworld.world.components.memory import Memories
from miniworld.world.objects import WorldObject
from miniworld.world.regard import INSULT, KINDNESS

_DEEDS = {Tone.INSULT: INSULT, Tone.APOLOGY: APOLOGY, Tone.COMPLIMENT: KINDNESS}
_LOOKS_BACK = 16


async def taken_to_heart(agent: WorldObject, mind: Mind, understanding: Understanding) -> list[Resolve]:
    """Read the tone of each line that was aimed at the agent since it last did so."""
    since = max(mind.felt_up_to, mind.opened_at - 1)
    latest, waiting = agent.world.next_event - 1, unanswered(agent, mind)
    lines = [
        memory
        for memory in islice(reversed(Memories(agent).recent), _LOOKS_BACK)
        if (memory.id or 0) > since
        and memory.kind in ("heard", "confided")
        and memory.source != agent.id
        and (memory.to == agent.id or memory == waiting)
    ]
    taken = []
    for line in reversed(lines):
        deed = _DEEDS.get((await understanding.read(line.words)).tone)
        going = mind.conversations.going(line.source or 0, mind.turns)
        # Hard words from a resident in a quarrel are no new wrong, or no quarrel would ever end.
        is_retort = going and going.purpose is Purpose.QUARREL and not from_person(agent, line)
        if deed and not (is_retort and deed == INSULT):
            taken.append(Resolve(TAKEN, {"speaker": line.source, "deed": deed, "line": line.id}))
    mind.felt_up_to = latest  # Only now, so that a turn which is cut short reads them again.
    return taken
