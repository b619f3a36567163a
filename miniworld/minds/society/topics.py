"""What an agent means by speaking to someone: a purpose and a subject, from its goals, regard and profile."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from miniworld.commands.engine.appearance import description_of
from miniworld.language.meaning import understand
from miniworld.language.retelling import i_as
from miniworld.language.words import gist, sentences
from miniworld.minds.conversation import Purpose
from miniworld.minds.moment import Moment
from miniworld.minds.recall.excerpts import was_told_by
from miniworld.minds.recall.relevance import just_met
from miniworld.minds.words.novelty import SPOKEN
from miniworld.minds.words.wording import shorten
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.goals import OPEN, goals_of
from miniworld.world.objects import WorldObject
from miniworld.world.regard import DISLIKED, LIKED, merits, reasons, regard

# How someone talks is no subject, and what they hide is not to be prompted out of them.
_NO_SUBJECT = re.compile(
    r"\b(?:speak|talk|say|answer|repl|sentence|word|voice|listen|question|secret|hid|conceal|admit|confess)"
    r"|\b(?:never|not|nobody|no one)\b.*\b(?:tell|told|said|know|mention|reveal)|^You are \w+[.,]"
    r"|\bkeep\b.*\bfrom\b|\bchange the subject|\bkeep (?:it|that|this) quiet|\bden(?:y|ies)\b|\bpretend",
    re.IGNORECASE,
)
_WONDERING = re.compile(r"(?i)(?:find out|learn|discover|ask)\b|.*\b(?:suspect|wonder)")
_SHRINKING = re.compile(r"(?i)\b(?:afraid|fear|avoid|wary|scared|guilt|ashamed)")
#: A deed is worth bringing up until this many memories have come after it.
_FRESH = 30
_SUBJECT_TOKENS = 40
#: Against 1 for a line of its own profile.
_GOAL, _OF_THE_LISTENER, _GRUDGE, _CONFIDENCE, _OFFER, _SURROUNDINGS = 1.5, 3.0, 2.0, 2.0, 1.0, 0.04
_ERRAND = 10.0


class Topic(NamedTuple):
    purpose: Purpose
    #: In the second person, as a profile is. An answer's is what is on the answerer's own mind.
    subject: str
    #: Whether the subject is something that the listener once said.
    recalled: bool = False


def fresh_deed(agent: WorldObject, other: WorldObject) -> Topic | None:
    """Thanks or a quarrel, for something that the other has done since the agent last spoke to them."""
    for memory in islice(reversed(Memories(agent).recent), _FRESH):
        if memory.kind in ("said", "confided") and (memory.source, memory.to) == (agent.id, other.id):
            break
        if memory.kind == "said" and memory.to is None:
            break
        if memory.source == other.id and abs(memory.valence) > 1:
            alike = [merit.text for merit in merits(agent, other) if merit.worth * memory.valence > 0]
            purpose = Purpose.THANK if memory.valence > 0 else Purpose.QUARREL
            return Topic(purpose, alike[-1] if alike else memory.text)
    return None


def topic_for(moment: Moment, listener: WorldObject) -> Topic | None:
    """None if the agent is left to carry on the scene as it likes."""
    deed = fresh_deed(moment.agent, listener)
    if listener is moment.asker and moment.question:
        return None if moment.person_waits else _answer(moment, listener)
    if deed:
        return deed
    if told := _once_told(moment, listener):
        return Topic(Purpose.ASK, told, recalled=True)
    if listener is moment.asker:
        return None if moment.person_waits else _answer(moment, listener)
    return _drawn(moment, list(_openings(moment, listener))) if moment.uses("novelty") else None


def musing(moment: Moment) -> str:
    """Something for a thought or a note to be about."""
    lines = [(Topic(Purpose.TELL, line), 2.0) for line in (*_profile(moment), *_goals(moment))]
    lines += [(Topic(Purpose.TELL, line), 1.0) for line in _surroundings(moment)]
    topic = _drawn(moment, lines) if moment.uses("novelty") else None
    return topic.subject if topic else ""


def lines_between(moment: Moment, other: WorldObject, most: int) -> list[Memory]:
    """The latest lines that the two spoke to each other, and nobody else's."""
    pair = {moment.agent.id, other.id}
    lines = [
        memory
        for memory in moment.history
        if (memory.kind in SPOKEN and memory.source in pair and memory.to in (None, *pair))
        or memory == moment.addressed
    ]
    return lines[-most:]


def _answer(moment: Moment, listener: WorldObject) -> Topic:
    """Keep to the subject that the agent opened with, or else bring the concern that fits what was said."""
    going = moment.mind.conversations.going(listener.id, moment.mind.turns)
    if going and going.subject:
        return Topic(Purpose.QUARREL if going.purpose is Purpose.QUARREL else Purpose.ANSWER, going.subject)
    heard = gist(f"{moment.addressed.words if moment.addressed else ''} {listener.name}")
    own = [(Topic(Purpose.ANSWER, line), 10.0 ** len(gist(line) & heard)) for line in _profile(moment)]
    own += [
        (Topic(Purpose.ANSWER, line), _ERRAND * 3.0 ** len(gist(line) & heard)) for line in _errands(moment)
    ]
    return _drawn(moment, own, worn=False) or Topic(Purpose.ANSWER, "")


def _openings(moment: Moment, listener: WorldObject) -> Iterator[tuple[Topic, float]]:
    agent, felt = moment.agent, regard(moment.agent, listener)
    called = gist(listener.name)
    for line in _profile(moment):
        purpose = Purpose.ASK if _WONDERING.match(line) else Purpose.TELL
        yield Topic(purpose, line), _OF_THE_LISTENER if gist(line) & called else 1.0
    for line in _errands(moment):
        yield Topic(Purpose.TELL, line), _ERRAND
    for line in _goals(moment):
        named = bool(gist(line) & called)
        if _WONDERING.match(line):
            yield Topic(Purpose.ASK, line), _GOAL
        elif named or felt > DISLIKED:
            yield Topic(Purpose.REQUEST, line), _OF_THE_LISTENER if named else _GOAL
    if felt <= DISLIKED:
        for why in reasons(agent, listener)[:1]:
            if not (_SHRINKING.search(why) or _NO_SUBJECT.search(why)):
                yield Topic(Purpose.QUARREL, why), _GRUDGE
    if felt >= LIKED:
        # What others have done to it is told to friends alone.
        for other in agent.world.all_with(Thinker):
            for merit in merits(agent, other)[-1:] if other is not listener else ():
                if abs(merit.worth) > 1:
                    yield Topic(Purpose.TELL, merit.text), _CONFIDENCE
        if trouble := _trouble_of(moment, listener):
            yield Topic(Purpose.OFFER, trouble), _OFFER
    for line in _surroundings(moment):
        # Told to mention the room, a small model reads its description aloud.
        yield Topic(Purpose.ASK, line), _SURROUNDINGS


def _drawn(moment: Moment, among: list[tuple[Topic, float]], *, worn: bool = True) -> Topic | None:
    """Draw one by its weight, and unless told otherwise by how little has been said of it."""
    among = [(topic, weight) for topic, weight in among if len(gist(topic.subject)) > 1]
    among = [pair for pair in among if not moment.discretion.would_tell(pair[0].subject)]
    said = gist(" ".join((*moment.spoken, *moment.mind.subjects) if worn else moment.mind.subjects))
    weights = [
        weight * ((len(gist(topic.subject) - said) / len(gist(topic.subject))) ** 3 + 0.01)
        for topic, weight in among
    ]
    if not among:
        return None
    ((topic, _),) = moment.random.choices(among, weights)
    return topic._replace(subject=shorten(topic.subject, _SUBJECT_TOKENS))


def _profile(moment: Moment) -> list[str]:
    profile = shorten(Thinker(moment.agent).profile, moment.budget.profile)
    return [line for line in sentences(profile) if not _NO_SUBJECT.search(line)]


def _goals(moment: Moment) -> list[str]:
    agent = moment.agent
    own = (goal for goal in goals_of(agent) if goal.state == OPEN and not goal.motive)
    wanted = (goal.text for goal in own if not (goal.occasion(agent) or goal.entrusted_by))
    return [line for line in wanted if not _NO_SUBJECT.search(line, 4)] if moment.uses("goals") else []


def _errands(moment: Moment) -> list[str]:
    """What it has picked to do, and is in the middle of."""
    picked = (goal.text for goal in goals_of(moment.agent) if goal.state == OPEN and goal.motive)
    return [moment.words("text:want.errand", goal=text[:1].lower() + text[1:]) for text in picked]


def _surroundings(moment: Moment) -> list[str]:
    things = filter(None, (moment.world.get(seen["id"]) for seen in moment.seen["things"][:8]))
    looks = ((it.name, description_of(it, moment.agent)) for it in things)
    described = (f"{name}: {sentences(text)[0]}" for name, text in looks if text.strip())
    return [*sentences(moment.seen["description"])[:4], *described]


def _trouble_of(moment: Moment, listener: WorldObject) -> str:
    """Something unhappy that the listener has lately said of themselves."""
    for memory in islice(reversed(Memories(moment.agent).recent), _FRESH):
        if memory.kind == "heard" and memory.source == listener.id and memory.valence < 0:
            meaning = understand(memory.words, moment.agent.name)
            if meaning.is_about_the_speaker and not meaning.is_about_the_hearer:
                return i_as(listener.name, meaning.claim)
    return ""


def _once_told(moment: Moment, listener: WorldObject) -> str:
    """Something that a person told the agent on an earlier visit, to open the talk with."""
    if moment.question or not Thinker(listener).is_person or just_met(moment) != listener.id:
        return ""
    recalled = (item.origin for item in moment.knowledge if isinstance(item.origin, Memory))
    lines = (
        memory.words for memory in recalled if memory.kind != "confided" and was_told_by(memory, listener)
    )
    told = (i_as(listener.name, understand(line, moment.agent.name).unaddressed) for line in lines)
    return next((line for line in told if line not in moment.mind.subjects), "")
