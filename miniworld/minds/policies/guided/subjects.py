"""Gives talk something to be about, from the character's own file and surroundings."""

import re

from miniworld.language.meaning import understand
from miniworld.language.retelling import i_as
from miniworld.language.words import gist, sentences
from miniworld.minds.moment import Moment
from miniworld.minds.recall.excerpts import was_told_by
from miniworld.minds.recall.relevance import just_met
from miniworld.minds.words.novelty import SPOKEN
from miniworld.minds.words.wording import shorten
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject

# How someone talks is no subject, and what they hide is not to be prompted out of them.
_NO_SUBJECT = re.compile(
    r"\b(?:speak|talk|say|answer|repl|sentence|word|voice|listen|question|secret|hid|conceal|admit|confess)"
    r"|\b(?:never|not|nobody|no one)\b.*\b(?:tell|told|know|mention|reveal)|^You are \w+[.,]",
    re.IGNORECASE,
)


def once_told(moment: Moment, listener: WorldObject) -> str:
    """Something that a person told the agent on an earlier visit, to open the talk with."""
    if moment.question or not Thinker(listener).is_person or just_met(moment) != listener.id:
        return ""
    recalled = (item.origin for item in moment.knowledge if isinstance(item.origin, Memory))
    lines = (
        memory.words for memory in recalled if memory.kind != "confided" and was_told_by(memory, listener)
    )
    told = (i_as(listener.name, understand(line, moment.agent.name).unaddressed) for line in lines)
    return next((line for line in told if line not in moment.mind.subjects), "")


def subject(moment: Moment) -> str:
    """Something to bring up when nothing has been said yet, or nothing new for a while."""
    agent = moment.agent
    if not moment.uses("novelty") or moment.question or moment.person_waits:
        return ""
    talking = any(memory.kind in SPOKEN and memory.source != agent.id for memory in moment.history[-3:])
    if talking and moment.random.random() > 0.25 + moment.staleness:
        return ""
    goals = [known.text for known in moment.knowledge if known.name == "goals"]
    own = [line for text in (Thinker(agent).profile, *goals) for line in sentences(text)]
    own = [line for line in own if not _NO_SUBJECT.search(line)]
    things = [
        agent.world.objects[seen["id"]]
        for seen in moment.seen["things"][:8]
        if seen["id"] in agent.world.objects
    ]
    around = [
        *sentences(moment.seen["description"])[:4],
        *(
            f"{thing.name}: {sentences(thing.description)[0]}"
            for thing in things
            if thing.description.strip()
        ),
    ]
    worn = gist(" ".join((*moment.spoken, *moment.mind.subjects)))
    # A character's own concerns make better talk than the furniture.
    lines = [shorten(line, 40) for line in (*own, *own, *around) if len(gist(line)) > 1]
    weights = [(len(gist(line) - worn) / len(gist(line) or "1")) ** 3 + 0.01 for line in lines]
    return moment.random.choices(lines, weights)[0] if lines else ""
