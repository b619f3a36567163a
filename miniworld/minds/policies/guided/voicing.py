"""Has the model word what the engine has decided that an agent means, checks the words, and tries again."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from miniworld.commands.engine.matching import company
from miniworld.commands.engine.parser import compose
from miniworld.commands.resolves import Resolve
from miniworld.commands.social import called_among
from miniworld.minds.conversation import Purpose
from miniworld.minds.moment import Moment
from miniworld.minds.observation import Observation
from miniworld.minds.policies.choosing import policy_for
from miniworld.minds.policies.guided.patterns import ANY_LINE, LETTER, LINE, REASON, literal, reason_in
from miniworld.minds.policies.guided.script import script_persona
from miniworld.minds.policy import Decision, Means
from miniworld.minds.prompt import Prompt
from miniworld.minds.recall.voice import example_turns
from miniworld.minds.window import worded
from miniworld.minds.words import speech
from miniworld.minds.words.replies import json_fields, own_part
from miniworld.minds.words.wording import harmless
from miniworld.models.protocol import ChatMessage, Completion, Model, ModelCall
from miniworld.world.components.thinker import GUIDED, Thinker
from miniworld.world.objects import WorldObject

_MOST_TOKENS, _MOST_CHAT_TOKENS = 64, 160
#: Facts come out right only when the model takes its likeliest words. A second try must differ, though.
_FAITHFUL, _WARMER = 0.3, 0.25
_LINES_OF_SCENE = 8
NO_WORDS = ("empty", "unreadable")


@dataclass(frozen=True)
class Intent:
    """Something that an agent means to say."""

    #: What the model is told to say, with the facts that it needs.
    direction: str
    listener: WorldObject
    #: For a script, the narration that leads up to the quote. By default it is "She says to him:".
    cue: str = ""
    #: Where the model can be held to a pattern, it chooses one of these to begin with.
    openings: Sequence[str] = ()
    #: Where it can be so held, an opening goes on to ask for a choice among these, in this order.
    naming: Sequence[str] = ()
    #: The pattern that it is held to if there are no openings.
    shape: str = LINE
    #: Names what is wrong with the words, or gives nothing if they will do.
    check: Callable[[str], Awaitable[str]] | None = None
    #: Gives the part of the words that is worth keeping, before they are checked.
    trim: Callable[[str], str] = str
    #: Gives the part of a line still being written that may be shown, though the whole may fail its check.
    shows: Callable[[str], str] | None = None
    #: Whether there are facts to get right.
    faithful: bool = True
    #: Whether the last few lines are shown. A small model often copies one in place of an answer.
    with_scene: bool = False
    tries: int = 2
    #: The private reason for the line. Without one the model gives it, which takes half as long again.
    reason: str = ""
    #: Whether to whisper. An answer to a whisper is one anyway.
    whispered: bool = False


class Voiced(NamedTuple):
    words: str
    reason: str
    #: What is wrong with the words, if no try passed. They are then those of the first try that had any.
    flaw: str = ""


def is_guided(observed: Observation, means: Means) -> bool:
    return policy_for(observed.agent, observed.mind, means.model).name == GUIDED


async def moment_of(observed: Observation, means: Means, model: Model | None = None) -> Moment:
    model = model or means.model
    # With no pattern to hold it, a script would give neither a legal move nor a reason.
    form = observed.world.setting("prompt_form", "script" if model.is_small and model.regex else "chat")
    scripted = form == "script" and model.prefill
    return await means.bring_to_mind(Moment.of(observed, model, scripted=scripted))


async def voice(moment: Moment, means: Means, intent: Intent) -> Voiced:
    tried: list[Voiced] = []
    for number in range(intent.tries):
        attempt = await means.ask(voicing_prompt(moment, intent, number))
        words, reason = _read(moment, attempt.reply)
        if not (words := intent.trim(words)):
            attempt.flaw = "unreadable" if attempt.reply.text.strip() else "empty"
        elif intent.check:
            attempt.flaw = await intent.check(words)
        tried.append(Voiced(words, intent.reason or reason, attempt.flaw))
        if not attempt.flaw:
            return tried[-1]
        if attempt.flaw == "empty":
            break  # A model or a setting is at fault, which asking again would not mend.
    return next((each for each in tried if each.words), tried[-1])


def spoken(moment: Moment, intent: Intent, voiced: Voiced, resolves: Sequence[Resolve] = ()) -> Decision:
    """Make the decision to say the words, flawed or not."""
    agent, listener = moment.agent, intent.listener
    if not voiced.words:
        return Decision(
            error=f"The model gave {'an empty reply' if voiced.flaw == 'empty' else 'no speech'}."
        )
    answers = listener is moment.asker
    if intent.whispered or (answers and moment.addressed and moment.addressed.kind == "confided"):
        line = f"whisper to {called_among(listener, company(agent))} -> "
    elif len(company(agent)) > 1:
        line = f"talk to {called_among(listener, company(agent))} -> "
    else:
        line = "say "
    return Decision(
        compose(line + voiced.words, voiced.reason),
        still_fits=lambda: listener.room is agent.room,
        heeds=answers,
        purpose=Purpose.ANSWER if answers else Purpose.REQUEST,
        listener=listener.id,
        resolves=tuple(resolves),
    )


def voicing_prompt(moment: Moment, intent: Intent, tried: int = 0) -> Prompt:
    sections, system = script_persona(moment)
    name = moment.agent.name if moment.scripted else ""
    lines = moment.history[-_LINES_OF_SCENE:] if intent.with_scene else []
    history = "\n".join(worded(memory, name, moment.budget) for memory in lines)
    sections |= {"history": history, "direction": intent.direction}
    usual = min(moment.temperature, _FAITHFUL) if intent.faithful else moment.temperature
    temperature = min(usual + _WARMER * tried, max(usual, 1.0))
    # Words that may yet be turned down are not shown as they are written.
    shows = intent.shows or (lambda words: "" if intent.check or not moment.scripted else words)
    if not moment.scripted:
        cue = "text:cue.words-alone" if intent.reason else "text:cue.only-words"
        sections["cue"] = moment.words(cue, listener=intent.listener.name)
        asked = "\n\n".join(filter(None, (history, intent.direction, sections["cue"])))
        messages = ChatMessage("system", harmless(system.content)), ChatMessage("user", harmless(asked))
        request = ModelCall(messages, max_tokens=_MOST_CHAT_TOKENS, temperature=temperature)
        return Prompt(
            request=request, sections=sections, draft=lambda t: shows(speech.parted(t)[0].strip('" '))
        )

    sections["cue"] = intent.cue or moment.words("text:cue.speech", listener=intent.listener.name)
    asked = "\n".join(filter(None, (history, intent.direction)))
    request = ModelCall(
        (
            ChatMessage("system", harmless(system.content)),
            *example_turns(moment),
            ChatMessage("user", harmless(asked)),
        ),
        # After a space, the quote would be a token that Ollama's constraint cannot begin with.
        prefill=harmless(sections["cue"]) + '\n"',
        regex=_pattern(moment, intent) if moment.model.regex else None,
        stop=("\n",),
        max_tokens=_MOST_TOKENS,
        temperature=temperature,
        top_p=0.9,
        repeat_penalty=1.0 if intent.faithful else 1.1,
    )
    return Prompt(request=request, sections=sections, draft=lambda text: shows(text.split('"')[0]))


def _pattern(moment: Moment, intent: Intent) -> str:
    body = intent.shape if moment.in_english else ANY_LINE
    if intent.openings and moment.in_english:
        body = (
            rf"({'|'.join(map(literal, intent.openings))})([ ,]{LETTER}+[.!?]|[.!?]( [A-Z]{LETTER}+[.!?])?)"
        )
    if intent.naming and moment.in_english:
        names = "(,|,? or)( the)? ".join(map(literal, intent.naming))
        body = rf"({'|'.join(map(literal, intent.openings))})( the)? {names}(, [A-Za-z]+)?[?]"
    if intent.reason:
        return rf'{body}"\n'
    return rf'{body}" {literal(moment.words("text:cue.aim"))} to {REASON}\n'


def _read(moment: Moment, reply: Completion) -> tuple[str, str]:
    """Give the words in a reply, and its reason."""
    if moment.scripted:
        text, closed, rest = reply.text.partition('"')
        found = re.search(rf"{literal(moment.words('text:cue.aim'))} (.+)", rest)
        reason = reason_in(found[1], reply) if found else ""
    elif "words" in (fields := json_fields(reply.text)):
        text, closed, reason = fields["words"][0], "}", speech.reason(fields.get("reason", ("", False))[0])
    else:
        text, closed, rest = speech.parted(reply.text)
        reason = speech.reason(rest, cut_off=reply.cut_off)
    agent = moment.agent
    words = speech.spoken(
        own_part(text, moment.others),
        agent.name,
        cut_off=reply.cut_off and not closed,
        profile=Thinker(agent).profile,
    )
    return words, reason
