"""The prompt for small models: a scene to be continued by one line.

Told to be a character, a small model narrates or offers help. Shown a script that breaks off at an opening
quote, it speaks the part. A regular expression ends the line and has it give its reason.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from miniworld.language.retelling import you_as
from miniworld.minds.conversation import Purpose
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.choice import Choice, MenuPrompt, chosen
from miniworld.minds.policies.guided.directing import Direction, script_direction
from miniworld.minds.policies.guided.menu import Option
from miniworld.minds.policies.guided.patterns import ANY_LINE, LINE, REASON, SENTENCE, literal, reason_in
from miniworld.minds.prompt import carried, introduced, known, persona
from miniworld.minds.recall.voice import example_turns
from miniworld.minds.society.topics import Topic, musing, topic_for
from miniworld.minds.window import worded
from miniworld.minds.words import speech
from miniworld.minds.words.wording import harmless, shorten
from miniworld.models.protocol import ChatMessage, Completion, ModelCall
from miniworld.world.text import listing, one_line

_GESTURE_LETTERS = 70
_MOST_TOKENS = 64
_GESTURES_OFFERED = 5
_LOOKS_TOKENS = 20
#: Facts come out right only when the model takes its likeliest words.
_FAITHFUL = 0.2
#: The share of its usual temperature at which it keeps to a subject.
_ON_SUBJECT = 0.7
_TAKE_A_SUBJECT = ("thought", "note", "query")


def script_persona(moment: Moment) -> tuple[dict[str, str], ChatMessage]:
    """Give the system message that every script opens with, and its sections."""
    sections = persona(moment)
    looks = shorten(one_line(moment.agent.description), _LOOKS_TOKENS)
    if looks.rstrip("…") not in one_line(sections["profile"]):
        # A profile says "you", so this is where the model learns whether to write "he" or "she".
        sections["looks"] = looks
    profile = "\n".join(map(one_line, filter(None, sections.values())))
    return sections, ChatMessage("system", introduced(moment, "prompt:script", profile))


def script_prompt(moment: Moment, menu: Sequence[Option], *, again: bool = False) -> MenuPrompt:
    option, budget = menu[0], moment.budget
    sections, system = script_persona(moment)
    description = shorten(one_line(moment.seen["description"]), budget.line * 2 // 3)
    setting = moment.words("prompt:script-scene", room=moment.seen["name"], description=description)
    setting = f"{setting} {sections.get('language', '')}".strip()
    history = "\n".join(worded(memory, moment.agent.name, budget) for memory in moment.history)
    sections |= {"setting": setting, "history": history}
    examples = example_turns(moment)
    sections["voice"] = "\n".join(turn.content for turn in examples)
    messages = [system, *examples, ChatMessage("user", setting)]

    topic = topic_for(moment, option.listener) if option.listener and not option.urge else None
    raised = musing(moment) if option.move.writes in _TAKE_A_SUBJECT and not option.urge else ""
    direction = _direction(moment, option, topic)
    topic = Topic(Purpose.TELL, raised) if raised else topic
    if direction:
        # A small model keeps to a fact or a subject only when it is asked for that and nothing else.
        if not direction.stands_alone:
            messages += [ChatMessage("assistant", history or "…"), ChatMessage("user", direction.text)]
        elif direction.faithful:
            messages[-1] = ChatMessage("user", direction.text)
            del sections["setting"], sections["history"]
        else:
            messages[-1] = ChatMessage("user", f"{setting}\n{direction.text}")
            del sections["history"]
        sections |= {"direction": direction.text, "cue": direction.cue}
        lines = [direction.cue]
    else:
        tail = _asides(moment, option, option.urge.text if option.urge else raised)
        tail["cue"] = _cue(moment, menu)
        sections |= tail
        lines = [history, *tail.values()]

    aim = moment.words("text:cue.aim")
    faithful = direction is not None and direction.faithful
    # The penalty on repeats would fall on the very words of the subject that it is to bring up.
    raises = direction is not None and option.listener is not moment.asker
    usual = moment.temperature * (_ON_SUBJECT if raises else 1)
    request = ModelCall(
        tuple(ChatMessage(message.role, harmless(message.content)) for message in messages),
        # After a space, the quote would be a token that Ollama's constraint cannot begin with.
        prefill=harmless("\n".join(filter(None, lines))) + '\n"',
        regex=_pattern(moment, menu, aim) if moment.model.regex else None,
        stop=("\n",),
        max_tokens=_MOST_TOKENS,
        temperature=min(moment.temperature, 0 if again else _FAITHFUL) if faithful else usual,
        top_p=0.9,
        repeat_penalty=1.0 if faithful or raises else 1.1,
    )
    return MenuPrompt(
        request=request,
        sections=sections,
        menu=menu,
        read=lambda reply: _read(moment, menu, aim, reply),
        draft=lambda text: text.partition('"')[0] if option.is_speech else "",
        topic=topic,
    )


def _direction(moment: Moment, option: Option, topic: Topic | None) -> Direction | None:
    if option.urge and not option.move.writes:
        # With the scene in view it makes up some other reason, which it would then remember as true.
        errand = moment.words("prompt:script-errand", thought=option.urge.text)
        return Direction(errand, moment.words("text:cue.recall"), True, True)
    if not option.listener:
        return None
    words = partial(moment.words, listener=option.listener.name)
    if option.urge:
        news = words("prompt:script-news", news=option.urge.text)
        return Direction(news, words("text:cue.tell"), True, True)
    return script_direction(moment, option.listener, topic) if topic else None


def _asides(moment: Moment, option: Option, raised: str) -> dict[str, str]:
    """What passes through the character's head, as lines of narration."""
    name = moment.agent.name
    asides: dict[str, str] = {}
    # Every token here is read afresh, and a gesture or a step gains nothing by a memory.
    for item in known(moment, stable=False) if option.move.writes not in ("", "gesture") else ():
        text = you_as(name, item.text)
        if item.name == "recalled":
            text = moment.words("text:cue.remembers", memory=text)
        part = f"{item.name} now"
        asides[part] = f"{asides.get(part, '')}\n{text}".strip()
    if not option.move.writes and (held := carried(moment)):
        asides["carrying"] = you_as(name, held)
    if moment.mind.glimpse and not moment.discretion.would_tell(moment.mind.glimpse):
        asides["glimpse"] = you_as(name, shorten(one_line(moment.mind.glimpse), moment.budget.passing))
    if raised:
        asides["subject"] = you_as(name, raised)
    return asides


def _cue(moment: Moment, menu: Sequence[Option]) -> str:
    option = menu[0]
    if not option.move.writes:
        return moment.words("text:cue.choose", moves=listing((each.move.phrase for each in menu), "or"))
    kind = option.move.writes
    if option.is_speech:
        if moment.question and option.listener is moment.asker:
            kind = "answer"
        elif option.verb == "whisper":
            kind = "whisper"
    values = {"listener": option.listener.name if option.listener else "", "move": option.move.phrase}
    return moment.words(f"text:cue.{kind}", **values) or moment.words("text:cue.write", **values)


def _gestures(moment: Moment) -> list[str]:
    """A few verbs to begin with. Given any verb, a small model narrates walks and deeds that never happen."""
    verbs = [verb for part in moment.words("text:cue.gestures").split(",") if (verb := part.strip())]
    return moment.random.sample(verbs, min(len(verbs), _GESTURES_OFFERED))


def _pattern(moment: Moment, menu: Sequence[Option], aim: str) -> str:
    writes = menu[0].move.writes
    if not writes:
        phrases = "|".join(literal(option.move.phrase) for option in menu)
        return rf"I will ({phrases}), because I want to {REASON}\n"
    if writes == "gesture":
        verbs = "|".join(map(literal, _gestures(moment))) or "[a-z]+s"
        body = rf"{literal(moment.agent.name)} ({verbs})([ ,][a-zA-Z', ]{{1,{_GESTURE_LETTERS}}})?[.]"
    elif writes == "name":
        body = "The( [A-Z][a-z]+){1,3}" if menu[0].verb.startswith("@") else "[a-zA-Z]+( [a-zA-Z]+){0,3}"
    elif not moment.in_english:
        body = ANY_LINE
    else:
        body = LINE if writes == "speech" else SENTENCE
    return rf'{body}" {literal(aim)} to {REASON}\n'


def _read(moment: Moment, menu: Sequence[Option], aim: str, reply: Completion) -> Choice | None:
    option = menu[0]
    if option.move.writes:
        words, closed, rest = reply.text.partition('"')
        found = re.search(rf"{literal(aim)} (.+)", rest)
        why = reason_in(found[1], reply) if found else ""
        if option.move.writes == "gesture" and len(words) > len(moment.agent.name) + _GESTURE_LETTERS:
            words = speech.last_whole_clause(words) + "."
        return chosen(moment, option, words, why, reply.cut_off and not closed)
    for option in sorted(menu, key=lambda each: -len(each.move.phrase)):
        if found := re.search(rf"{literal(option.move.phrase)}(?:,? because I want)?(.*)", reply.text, re.I):
            why = reason_in(found[1].partition('"')[0].lstrip(",. "), reply)
            return chosen(moment, option, "", why, False)
    return None
