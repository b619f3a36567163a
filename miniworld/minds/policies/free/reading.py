"""Finds the line that a model typed, in whatever it wrapped it."""

import re
from collections.abc import Iterator

from miniworld.commands.engine.inputs import match_command
from miniworld.commands.engine.item_matching import handle
from miniworld.commands.engine.parser import compose, parse
from miniworld.commands.engine.registry import Command, Registry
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
_SPOKEN = ("say", "talk", "whisper")


def command_in(line: str, agent: WorldObject, registry: Registry) -> Command | None:
    """Give the command that the line would run, unless it reads as a sentence, as "I go north" does."""
    try:
        verb, args, _ = parse(line)
    except Refusal:
        return None
    command, rest = match_command(registry, agent, verb, args) or (None, "")
    if command is None:
        return next((near for near in registry.verbs_near(agent) if near.name == verb), None)
    return None if rest and not command.usage else command


def typed_line(reply: Completion, observed: Observation, registry: Registry) -> str:
    """Give the first command, preferring one with a reason. Failing that, any line with a reason."""
    agent = observed.agent
    lines = list(_candidates(reply.text, agent, observed.others))
    commands = {line: command_in(line, agent, registry) for line in lines}
    # A quotation mark is the parser's short form of `say`, but from a model it is as often an aside.
    ranked = sorted(lines, key=lambda line: (not commands[line], "|" not in line, line[0] in "\"':?"))
    if (
        not any(commands.values())
        and lines
        and observed.addressed
        and observed.asker
        and _SENTENCE.match(lines[0])
    ):
        # Asked something, it has simply answered.
        words, _, reason = lines[0].partition("|")
        said = speech.spoken(words, agent.name, cut_off=reply.cut_off and len(lines) == 1 and not reason)
        verb = "whisper" if observed.addressed.kind == "confided" else "talk"
        asker = handle(observed.asker, observed.company)
        return compose(f"{verb} to {asker} -> {said}", reason.strip()) if said else ""
    if not ranked or not (commands[ranked[0]] or "|" in ranked[0]):
        return ""
    line, command = ranked[0], commands[ranked[0]]
    if command and command.name in _SPOKEN:
        # A long speech may run over several paragraphs, up to its reason.
        line = _with_paragraphs(lines[lines.index(line) :], commands)
        line = _QUOTED_SPEECH.sub(r"\1\2", line, count=1)
    if reply.cut_off and line.endswith(lines[-1]):
        body, bar, reason = line.partition("|")
        line = f"{body}| {speech.reason(reason, cut_off=True)}" if bar else speech.whole(line, True)
    return line.rstrip("| ")


def _candidates(text: str, agent: WorldObject, others: list[str]) -> Iterator[str]:
    fields = json_fields(text)
    if move := next((fields[key][0] for key in ("line", "command", "move", "action") if key in fields), ""):
        words, reason = (fields.get(key, ("",))[0] for key in ("words", "reason"))
        rest = fields.get("args", (words,))[0]
        yield compose(f"{move} {rest}".strip(), reason) if rest or reason else move
    else:
        yield from undecorated_lines(own_part(text, others), agent.name)


def _with_paragraphs(lines: list[str], commands: dict[str, Command | None]) -> str:
    for count, line in enumerate(lines, 1):
        if count > 1 and commands[line] and line[0].islower():
            break
        if "|" in line:
            return " ".join(lines[:count])
    return lines[0]
