"""One decision: one model call, and a second only if the first reply cannot be used."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from miniworld.commands.engine.registry import Registry
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.chat import chat_prompt
from miniworld.minds.policies.guided.menu import Option, draw, options
from miniworld.minds.policies.guided.prompt import Decision, Prompt
from miniworld.minds.policies.guided.script import script_prompt
from miniworld.minds.words import novelty
from miniworld.minds.words.meaning import Meanings
from miniworld.minds.words.wording import quoted_words
from miniworld.models.protocol import Completion, Seat
from miniworld.world.components.memory import Memories

#: Lines whose embeddings are this alike say the same thing. An answer is less like its question.
_PARAPHRASE = 0.85


@dataclass
class Attempt:
    prompt: Prompt
    reply: Completion
    decision: Decision | None
    #: Why the reply was not used.
    flaw: str = ""


@dataclass
class Deliberation:
    """Filled in as it goes, so that calls are accounted for even if a later one fails."""

    attempts: list[Attempt] = field(default_factory=list)
    decision: Decision | None = None


def _prompt(moment: Moment, menu: list[Option], registry: Registry, again: bool = False) -> Prompt | None:
    if not menu:
        return None
    if moment.form == "script":
        return script_prompt(moment, menu, again=again)
    return chat_prompt(moment, menu, registry, again=again)


def first_prompt(moment: Moment, registry: Registry) -> Prompt | None:
    """None if there is nothing that the agent could do."""
    return _prompt(moment, draw(moment, options(moment, registry)), registry)


def _second_prompt(moment: Moment, registry: Registry, first: Attempt) -> Prompt | None:
    menu = list(first.prompt.menu)
    if first.flaw == "repeat" and not moment.person_waits:
        # It has nothing new to say, so it does something else.
        deeds = [option for option in options(moment, registry) if not option.move.writes]
        menu = draw(moment, deeds) or menu
    return _prompt(moment, menu, registry, again=True)


def _is_stale(moment: Moment, words: str) -> bool:
    own = [m.text for m in list(Memories(moment.agent).recent)[-40:] if m.source == moment.agent.id]
    return moment.turn.uses("novelty") and novelty.repeats(words, [*moment.spoken, *map(quoted_words, own)])


async def _flaw(moment: Moment, attempt: Attempt, meanings: Meanings) -> str:
    decision = attempt.decision
    if decision is None:
        return "unreadable" if attempt.reply.text.strip() else "empty"
    if novelty.stutters(decision.words):
        return "repeat"
    option = decision.option
    if option and option.is_speech and option.urge:
        news = novelty.gist(option.urge.text)
        if len(news & novelty.gist(decision.words)) < min(len(news) / 2, 4):
            # Having lost the news, it has no excuse for saying an old line again.
            return "repeat" if _is_stale(moment, decision.words) else "garbled"
    if not decision.words or not moment.turn.uses("novelty"):
        return ""
    if moment.person_waits:
        # An answer may well repeat a fact, but never just the question.
        echoed = moment.turn.addressed and novelty.words_of(quoted_words(moment.turn.addressed.text))
        said = novelty.words_of(decision.words)
        return "repeat" if echoed and len(said) > 3 and said <= echoed and "?" in decision.words else ""
    if option and option.urge:
        return ""  # To whoever has not heard it, news is no repeat.
    if _is_stale(moment, decision.words):
        return "repeat"
    likeness = await meanings.likeness(decision.words, moment.spoken) if option and option.is_speech else []
    return "repeat" if max(likeness, default=0) >= _PARAPHRASE else ""


async def decide(
    seat: Seat,
    moment: Moment,
    registry: Registry,
    meanings: Meanings,
    into: Deliberation,
    on_draft: Callable[[str], None] | None = None,
) -> None:
    prompt = first_prompt(moment, registry)
    while prompt:
        draft = prompt.draft

        def on_text(text: str, draft: Callable[[str], str] = draft) -> None:
            if on_draft:
                on_draft(draft(text))

        reply = await seat.complete(prompt.request, on_text if on_draft else None)
        attempt = Attempt(prompt, reply, prompt.read(reply))
        attempt.flaw = await _flaw(moment, attempt, meanings)
        into.attempts.append(attempt)
        if not attempt.flaw or len(into.attempts) == 2:
            break
        # An empty reply means a model or a setting at fault, which asking again would not mend.
        prompt = None if attempt.flaw == "empty" else _second_prompt(moment, registry, attempt)
    # Garbled news is still speech, and a person would rather hear a repeat than nothing.
    passable = ("", "garbled", "repeat") if moment.person_waits else ("", "garbled")
    usable = [attempt for attempt in into.attempts if attempt.flaw in passable]
    into.decision = usable[-1].decision if usable else None
