"""Has the model word the fact that answers a question, or say that the character does not know."""

from __future__ import annotations

import re
from dataclasses import replace

from miniworld.language.retelling import as_said
from miniworld.language.words import has_ended, sentences
from miniworld.minds.knowing import checking
from miniworld.minds.knowing.asking import Asked
from miniworld.minds.knowing.facts import Source
from miniworld.minds.knowing.finding import Finding, who_might_know
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.patterns import ANY_LINE, LINE, SENTENCE
from miniworld.minds.policies.guided.voicing import Intent, Voiced, voice
from miniworld.minds.policy import Means
from miniworld.minds.words.wording import shorten
from miniworld.world.goods import opening
from miniworld.world.objects import WorldObject

_QUESTION_TOKENS = 60
_RAMBLING = 14  # words
#: How often an admission is begun so as to name who might know. A small model never does so unaided.
_POINTS_TO_ANOTHER = 0.6
#: On its last try the model is given so many words of the fact to begin with.
_WORDS_TO_BEGIN = 3
#: The words of its own that a clause may add, for a small model and for a large one. More are invention.
_MOST_NEW = {True: 1, False: 6}


def intent_for(moment: Moment, asked: Asked, found: Finding, listener: WorldObject) -> Intent:
    return (
        _telling(moment, asked, found, listener) if found.fact else _admitting(moment, asked, found, listener)
    )


async def answer(moment: Moment, means: Means, intent: Intent, asked: Asked, found: Finding) -> Voiced:
    """Give words that are fit to speak, or none."""
    voiced = await voice(moment, means, intent)
    if voiced.flaw not in ("", "empty"):
        openings = intent.openings
        if found.fact and intent.shape != ANY_LINE:
            fact = sentences(_to_be_said(asked, found))[-1]
            openings = (
                [start] if (start := " ".join(fact.split()[:-1][:_WORDS_TO_BEGIN]).rstrip(",:")) else []
            )
        again = moment.words("text:cue.keep-to-it" if found.fact else "text:cue.do-not-guess")
        voiced = await voice(
            moment,
            means,
            replace(intent, direction=f"{intent.direction}\n{again}", openings=openings, tries=2),
        )
    return voiced._replace(words="") if voiced.flaw else voiced


def _to_be_said(asked: Asked, found: Finding) -> str:
    """Give the fact as the agent would put it. Of someone's rambling, that is only the words that answer."""
    assert found.fact
    text = found.fact.text
    if found.fact.source in (Source.NOTE, Source.LORE, Source.SEEN, Source.SECRET):
        title, _, rest = text.partition(": ")
        # The title helped to find it, and is no part of what is said.
        text = rest if rest[:1].isupper() and len(title.split()) < 5 and found.answer in rest else text
    rambles = found.fact.source is Source.HEARD and len(text.split()) > _RAMBLING
    if rambles and found.answer and found.answer in text and found.answer != found.fact.teller:
        text = opening(found.answer) + "." * (not has_ended(found.answer))
    return as_said(text, asked.agent.name, asked.question.asker)


def _telling(moment: Moment, asked: Asked, found: Finding, listener: WorldObject) -> Intent:
    assert found.fact
    question, names = asked.question, (asked.agent.name, asked.question.asker)
    fact, wanted = _to_be_said(asked, found), as_said(found.answer, *names)
    given = " ".join((question.line, *names, found.fact.teller, found.fact.text))

    async def check(words: str) -> str:
        if asked.discretion.would_tell(words) and not asked.discretion.would_tell(fact):
            return "indiscreet"
        if not found.is_sure:  # The fact may be beside the point, so the model need not state it.
            return "invented" if checking.inventions(words, f"{fact} {given}") else ""
        return checking.flaw_in_answer(words, fact, wanted, given, is_polar=question.is_polar)

    # What she says of her own feelings and aims is hers to colour.
    is_of_the_heart = not found.answer and found.fact.source in (Source.GOAL, Source.FEELING)
    # A second sentence would mostly be cut off again, and `Mr. Lee` or `3.50` fits no pattern for sentences.
    is_one = len(sentences(fact)) == 1
    shape = (
        ANY_LINE
        if is_one and re.search(r"[.!?]\s*\w", fact)
        else SENTENCE
        if is_one and found.answer
        else LINE
    )
    put = shorten(question.as_put, _QUESTION_TOKENS)
    return Intent(
        moment.words("prompt:answer", facts=fact, asker=question.asker, question=put),
        listener,
        cue=moment.words("text:cue.tell", listener=question.asker),
        # Told `You come from Ayr`, a small model is apt to say where it comes from itself.
        openings=[first for first in fact.split()[:1] if first in ("You", "Your") and shape != ANY_LINE],
        shape=shape,
        check=check,
        trim=lambda words: checking.without_embroidery(
            words, f"{fact} {given}", _MOST_NEW[moment.small and not is_of_the_heart]
        ),
        shows=lambda draft: checking.so_far_faithful(draft, f"{fact} {given}"),
        tries=1,
        reason=moment.words("text:cue.answering", listener=question.asker),
    )


def _admitting(moment: Moment, asked: Asked, found: Finding, listener: WorldObject) -> Intent:
    question, other = asked.question, who_might_know(asked, found)
    given = " ".join((question.line, asked.agent.name, question.asker, other))

    async def check(words: str) -> str:
        return checking.flaw_in_admission(words, given)

    hint = moment.words("text:cue.might-know", other=other) if other else ""
    put = shorten(question.as_put, _QUESTION_TOKENS)
    is_personal = not other and bool(re.search(r"(?i)\byour?\b", question.core))
    cue = "text:cue.admissions-of-self" if is_personal else "text:cue.admissions"
    openings = [opening.strip() for opening in moment.words(cue).split("|")]
    openings = moment.random.sample(openings, min(len(openings), 2))
    if other and moment.random.random() < _POINTS_TO_ANOTHER:
        openings = [
            moment.words("text:cue.admission-and-hint", opening=each, other=other) for each in openings
        ]
    return Intent(
        moment.words("prompt:answer-unknown", asker=question.asker, question=put, hint=hint).strip(),
        listener,
        cue=moment.words("text:cue.tell", listener=question.asker),
        openings=openings,
        check=check,
        trim=lambda words: checking.up_to_a_guess(words, given),
        shows=lambda draft: checking.so_far_faithful(draft, " ".join((given, *openings))),
        tries=1,
        reason=moment.words("text:cue.admitting", listener=question.asker),
    )
