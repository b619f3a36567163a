"""Has the model word the fact that answers a question, or say that the character does not know."""

from __future__ import annotations

from dataclasses import replace

from miniworld.language.retelling import as_said
from miniworld.language.words import sentences
from miniworld.minds.knowing import checking
from miniworld.minds.knowing.asking import Asked
from miniworld.minds.knowing.finding import Finding, who_might_know
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.voicing import Intent, Voiced, voice
from miniworld.minds.policy import Means
from miniworld.minds.words.wording import shorten
from miniworld.world.objects import WorldObject

_QUESTION_TOKENS = 60
#: On its last try the model is given so many words of the fact to begin with.
_WORDS_TO_BEGIN = 3


def intent_for(moment: Moment, asked: Asked, found: Finding, listener: WorldObject) -> Intent:
    return (
        _telling(moment, asked, found, listener) if found.fact else _admitting(moment, asked, found, listener)
    )


async def answer(moment: Moment, means: Means, intent: Intent, asked: Asked, found: Finding) -> Voiced:
    """Give words that are fit to speak, or none."""
    voiced = await voice(moment, means, intent)
    if voiced.flaw not in ("", "empty"):
        openings = intent.openings
        if found.fact:
            fact = as_said(sentences(found.fact.text)[-1], moment.agent.name, asked.question.asker)
            openings = [" ".join(fact.split()[:-1][:_WORDS_TO_BEGIN]).rstrip(",:")]
        again = moment.words("text:cue.keep-to-it" if found.fact else "text:cue.do-not-guess")
        voiced = await voice(
            moment,
            means,
            replace(intent, direction=f"{intent.direction}\n{again}", openings=openings, tries=2),
        )
    return voiced._replace(words="") if voiced.flaw else voiced


def _telling(moment: Moment, asked: Asked, found: Finding, listener: WorldObject) -> Intent:
    assert found.fact
    question, names = asked.question, (asked.agent.name, asked.question.asker)
    fact, wanted = as_said(found.fact.text, *names), as_said(found.answer, *names)
    given = " ".join((question.line, *names, found.fact.teller))

    async def check(words: str) -> str:
        if asked.discretion.would_tell(words) and not asked.discretion.would_tell(fact):
            return "indiscreet"
        if not found.is_sure:  # The fact may be beside the point, so the model need not state it.
            return "invented" if checking.inventions(words, f"{fact} {given}") else ""
        return checking.flaw_in_answer(words, fact, wanted, given, is_polar=question.is_polar)

    put = shorten(question.as_put, _QUESTION_TOKENS)
    return Intent(
        moment.words("prompt:answer", facts=fact, asker=question.asker, question=put),
        listener,
        cue=moment.words("text:cue.recall"),
        check=check,
        trim=lambda words: checking.up_to_an_invention(words, f"{fact} {given}"),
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
    openings = [opening.strip() for opening in moment.words("text:cue.admissions").split("|")]
    return Intent(
        moment.words("prompt:answer-unknown", asker=question.asker, question=put, hint=hint).strip(),
        listener,
        cue=moment.words("text:cue.recall"),
        openings=moment.random.sample(openings, min(len(openings), 2)),
        check=check,
        trim=lambda words: checking.up_to_a_guess(words, given),
        shows=lambda draft: checking.so_far_faithful(draft, " ".join((given, *openings))),
        tries=1,
        reason=moment.words("text:cue.admitting", listener=question.asker),
    )
