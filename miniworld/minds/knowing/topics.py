"""Questions that share no words with their answers, such as `What do you do?`, and the facts for them."""

import re
from typing import NamedTuple

from miniworld.language.asked_for import needs_of, terms
from miniworld.language.words import pattern_for, plain_words
from miniworld.minds.knowing import facts
from miniworld.minds.knowing.asking import Asked
from miniworld.minds.knowing.facts import Known, Source
from miniworld.minds.mood import mood_facts
from miniworld.minds.words.meaning import Meanings
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import ITEM
from miniworld.world.objects import WorldObject

_TOPICS = (
    "pockets",
    "identity",
    "looks",
    "goal",
    "mood",
    "regard",
    "secret",
    "room",
    "ways",
    "company",
    "time",
    "asker",
)


class Topic(NamedTuple):
    #: How like the nearest of its examples the question is, up to 1.
    likeness: float
    fact: Known | None
    #: Whether something that was said would answer better, as a name that the asker gave would.
    is_last_resort: bool


async def nearest_topic(asked: Asked, meanings: Meanings) -> Topic:
    agent, question = asked.agent, asked.question.core
    examples = {
        example.strip(): topic
        for topic in _TOPICS
        for example in agent.world.text(f"text:asks.{topic}").split("|")
    }
    person = next((other for other in agent.world.all_with(Thinker) if _names(question, other)), None)
    if person and person is not agent:
        # `What do you think of Tom?` is asked as `What do you think of me?` is.
        question = question.replace(person.name, "me")
        examples = {example: topic for example, topic in examples.items() if topic == "regard"}
    likeness = await meanings.likeness(question, list(examples))
    like, topic = max(
        (1.0 if plain_words(example) == plain_words(question) else like, topic)
        for like, (example, topic) in zip(likeness, examples.items(), strict=True)
    )
    other = (
        person
        if person is not agent and person
        else next(iter(agent.world.named(asked.question.asker)), None)
    )
    fact = _fact_of(topic, asked, other)
    # A mood is told with its cause, which may be something that was said of a secret.
    is_kept = fact and fact.source is Source.FEELING and asked.discretion.would_tell(fact.text)
    return Topic(like, None if is_kept else fact, topic == "asker")


def _names(question: str, person: WorldObject) -> bool:
    return bool(re.search(rf"(?<!\w){pattern_for([person.name], question)}(?![\w'’])", question))


def _fact_of(topic: str, asked: Asked, other: WorldObject | None) -> Known | None:
    agent = asked.agent
    match topic:
        case "pockets":
            return facts.carried(agent)
        case "identity":
            lines = facts.in_third_person(agent, Thinker(agent).profile)[:1]
            return Known(" ".join((facts.worded(agent, "name"), *lines)), Source.SELF)
        case "looks":
            return _joined(facts.looks(agent)[:2], Source.SELF)
        case "goal":
            return _joined([fact.text for fact in facts.wanted(agent, asked.goals)][:2], Source.GOAL)
        case "mood":
            return _joined(mood_facts(agent), Source.FEELING)
        case "regard":
            return _joined(_regard(agent, other) if other else [], Source.FEELING)
        case "secret":
            told = [
                text for secret, text in asked.discretion.sayable(agent) if secret in asked.discretion.open
            ]
            return _joined(list(facts.statements(" ".join(told))[:1]), Source.SECRET)
        case "room":
            return facts.whereabouts(agent)
        case "ways":
            return facts.ways_on(agent)
        case "company":
            return facts.company(agent)
        case "time":
            return facts.the_time(agent)
    return Known(facts.worded(agent, "asker", asker=asked.question.asker), Source.SEEN)


def _regard(agent: WorldObject, other: WorldObject) -> list[str]:
    lines = facts.felt_for(agent, other)
    return lines[:1] if lines and "because" in lines[0] else lines[1:2] or lines


def _joined(lines: list[str], source: Source) -> Known | None:
    return Known(" ".join(lines), source) if lines else None


async def asks_for_a_thing(asked: Asked, meanings: Meanings) -> bool:
    """Tell `Have you a key?`, which her pockets answer, from `Have you a sister?`"""
    world, wanted = asked.agent.world, " ".join(needs_of(asked.question.resolved).things)
    if not (wanted and asked.question.asks_what_the_hearer_has):
        return False
    if any(terms(wanted) & terms(thing.name) for thing in world.of_type(ITEM)):
        return True
    carried, other = [
        max(await meanings.likeness(wanted, world.text(key).split(", ")), default=0)
        for key in ("text:asks.things-carried", "text:asks.things-not-carried")
    ]
    return carried > other
