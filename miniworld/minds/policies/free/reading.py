"""Finds the line that a model typed, in whatever it wrapped it."""

import re
from collections.abc import Iterator
from itertools import takewhile

from miniworld.commands.engine.inputs import match_command
from miniworld.commands.engine.item_matching import handle
from miniworld.commands.engine.parser import compose, parse, split_reason
from miniworld.commands.engine.registry import Command, Registry
from miniworld.commands.engine.rights import Right
from miniworld.commands.everyday.standard import standard_verb
from miniworld.commands.everyday.vocabulary import vocabulary_of
from miniworld.errors import Refusal
from miniworld.minds.observation import Observation
from miniworld.minds.words import speech
from miniworld.minds.words.replies import json_fields, own_part, undecorated_lines
from miniworld.models.protocol import Completion
from miniworld.world.objects import WorldObject

_QUOTED_SPEECH = re.compile(
    r'^((?:say|(?:talk|ask|tell|whisper)\b[^"“|]*?) +)["“]([^"“”]*)["”](?= *(?:\||$))'
)
_SENTENCE = re.compile(r"[^a-z@{][^|]*[.!?…。！？]")
# A sentence with no reason after it, unless it is a speech command with a capital: `Say Hello.`
_PROSE = re.compile(r"(?!(?i:say|talk to|whisper) [A-Z\"“])[A-Z][a-z][^|]*[.!?…]")
_QUOTES = ('"', "'", "“", "”")
_SPOKEN = ("say", "talk", "whisper")


def command_in(line: str, agent: WorldObject, registry: Registry) -> Command | None:
    """Give the command that the line would run, unless it reads as a sentence, as "I go north" does."""
    try:
        verb, args, _ = parse(line)
    except Refusal:
        return None
    command, rest = match_command(registry, agent, verb, args) or (None, "")
    if command is None:
        near = (near for near in registry.verbs_near(agent) if near.name == verb)
        return next(near, None) or _in_other_words(line, agent, registry)
    return None if rest and not command.usage else command


def _in_other_words(line: str, agent: WorldObject, registry: Registry) -> Command | None:
    """Give the deed that a line such as `grab the tongs` or `wave` stands for. With a capital it is prose."""
    read = vocabulary_of(agent.world).read(split_reason(line)[0]) if line[:1].islower() else None
    if read is None:
        return None
    standard = standard_verb.function(registry, agent, read[0].name)
    command = registry.find(read[0].name) or (standard[0] if standard else None)
    return command if command and Right.LOOKUP not in command.rights else None


def typed_line(reply: Completion, observed: Observation, registry: Registry) -> str:
    """Give the line that the model means to type, or nothing if the reply holds none."""
    agent = observed.agent

    def is_command(line: str) -> bool:
        # A quotation mark is the parser's short form of `say`, but from a model it only shows speech.
        return line[:1] not in _QUOTES and command_in(line, agent, registry) is not None

    def is_typed(line: str) -> bool:
        return not line[0].isupper() and (is_command(line) or (line[0].islower() and "|" in line))

    def unquoted(line: str) -> str:
        inner = line[1:-1].strip() if line[0] in _QUOTES and line[-1] in _QUOTES else ""
        return inner if inner and is_typed(inner) else line

    lines = [unquoted(line) for line in _candidates(reply.text, agent, observed.others)]
    # "Think nothing of it." and "Who wants to know?" begin with commands, and are answers.
    answers = [line for line in lines if observed.asker and _PROSE.fullmatch(line)]
    capitalised = (line for line in lines if is_command(line) and line not in answers)
    line = next(filter(is_typed, lines), "") or next(capitalised, "")
    if not line and lines and observed.asker and _SENTENCE.match(lines[0]):
        return _as_answer(" ".join(lines), reply.cut_off, observed, observed.asker)
    line = line or next((line for line in lines if "|" in line or line[0] in _QUOTES), "")
    if (command := command_in(line, agent, registry)) and command.name in _SPOKEN:
        rest = lines[lines.index(line) :]
        line = _with_paragraphs([line, *takewhile(lambda each: not is_typed(each), rest[1:])], reply.cut_off)
        line = _QUOTED_SPEECH.sub(r"\1\2", line, count=1)
    if reply.cut_off and lines and line.endswith(lines[-1]):
        body, bar, reason = line.partition("|")
        line = f"{body}| {speech.reason(reason, cut_off=True)}" if bar else speech.whole(line, True)
    return line.rstrip("| ")


def _candidates(text: str, agent: WorldObject, others: list[str]) -> Iterator[str]:
    fields = {key: value for key, (value, _) in json_fields(text).items()}
    if move := next((fields[key] for key in ("line", "command", "move", "action") if key in fields), ""):
        move, _, reason = map(str.strip, move.partition("|"))
        rest = fields.get("args") or fields.get("words", "")
        yield compose(f"{move} {rest}".strip(), reason or fields.get("reason", "")) or "{}"
    else:
        yield from undecorated_lines(own_part(text, others), agent.name)


def _as_answer(text: str, cut_off: bool, observed: Observation, asker: WorldObject) -> str:
    """Have plain words go to whoever asked, in a whisper if the question was one."""
    words, _, reason = text.partition("|")
    said = speech.spoken(words, observed.agent.name, cut_off=cut_off and not reason)
    verb = "whisper" if observed.addressed and observed.addressed.kind == "confided" else "talk"
    return compose(f"{verb} to {handle(asker, observed.company)} -> {said}", reason.strip()) if said else ""


def _with_paragraphs(lines: list[str], cut_off: bool) -> str:
    """Join a speech's paragraphs up to its reason. With no reason to end them, they may be private asides."""
    last = next((at for at, line in enumerate(lines) if "|" in line), len(lines) if cut_off else 0)
    return " ".join(lines[: last + 1])
