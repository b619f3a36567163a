"""Has a character answer a question that nobody in the world hears, as it would in talk."""

from miniworld.language.questions import Question
from miniworld.language.retelling import as_said
from miniworld.minds.discretion import Discretion
from miniworld.minds.knowing import facts
from miniworld.minds.knowing.asking import Asked
from miniworld.minds.knowing.finding import Finding
from miniworld.minds.mind import Mind
from miniworld.minds.moment import Moment
from miniworld.minds.mood import mood_facts
from miniworld.minds.observation import observe
from miniworld.minds.policies.guided.answers import answer, intent_for
from miniworld.minds.policies.guided.voicing import Intent, moment_of, voice
from miniworld.minds.policy import Means
from miniworld.minds.recall.excerpts import excerpt
from miniworld.minds.words.wording import shorten
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject

_MOST_GOALS = 2


def asked_aside(character: WorldObject, interviewer: WorldObject | None, line: str) -> Asked:
    """No secret is told in an interview, but whispers are drawn on, since only a wizard may hold one."""
    asker = interviewer.name if interviewer and interviewer is not character else "Visitor"
    return Asked(
        character, Question(line, character.name, asker), Discretion.of(character, ()), is_candid=True
    )


async def interview(means: Means, asked: Asked, found: Finding, interviewer: WorldObject | None) -> str:
    """Give the answer, or nothing if the model found no fit words."""
    character, listener = asked.agent, interviewer or asked.agent
    moment = await moment_of(observe(character, Mind(), 0, lambda id: True), means)
    is_known_or_not = (
        found.fact or found.is_unknown or (found.is_of_fact and moment.in_english and not found.near)
    )
    if is_known_or_not and "prompt:interview" not in character.world.root.fields:
        intent = intent_for(moment, asked, found, listener)
        return (await answer(moment, means, intent, asked, found)).words
    return (await voice(moment, means, _musing(moment, asked, found, listener))).words


def _musing(moment: Moment, asked: Asked, found: Finding, listener: WorldObject) -> Intent:
    """An opinion, or any answer in a vault that has its own prompt for interviews."""
    character, line = asked.agent, shorten(asked.question.line, moment.budget.line)
    known = [fact.text for fact in dict.fromkeys(filter(None, (found.fact, *found.near)))]
    known += [fact.text for fact in facts.wanted(character, asked.goals)][:_MOST_GOALS]
    known += mood_facts(character)
    lines = [f"- {as_said(text, character.name)}" for text in known if not asked.discretion.would_tell(text)]
    direction = moment.words(
        "prompt:interview",
        profile=excerpt(Thinker(character).profile, line, 30),
        # A model attends most to what stands nearest the question.
        memories="\n".join(reversed(lines)) or f"- {moment.words('text:interview.unknown')}",
        question=line,
    )
    return Intent(direction, listener, moment.words("text:cue.recall"), faithful=False, reason="-")
