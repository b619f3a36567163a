"""Finds the one move in a reply: in the JSON that was asked for, or in whatever a server sent instead."""

from __future__ import annotations

import re
from collections.abc import Sequence

from miniworld.commands.engine.matching import match_exit, plain
from miniworld.commands.engine.parser import compose, parse
from miniworld.commands.engine.registry import Move, Registry
from miniworld.errors import Refusal
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.choice import Choice, chosen
from miniworld.minds.policies.guided.menu import Option, journey_to, legal_moves
from miniworld.minds.words import speech
from miniworld.minds.words.replies import json_fields, own_part, undecorated_lines
from miniworld.models.protocol import Completion
from miniworld.world.components.location import OPPOSITES, spell_out

#: The schema holds a reason to this length, at which it may break off anywhere.
REASON_LETTERS = 80


def read_reply(
    moment: Moment, menu: Sequence[Option], registry: Registry, reply: Completion
) -> Choice | None:
    fields = json_fields(reply.text)
    move = next((fields[key][0] for key in ("move", "command", "action") if key in fields), None)
    if move is None:
        return read_line(moment, menu, registry, reply.text, reply.cut_off)
    words, broken = fields.get("words", ("", False))
    why, unfinished = fields.get("reason", ("", False))
    why = speech.reason(why, cut_off=unfinished or len(why) == REASON_LETTERS)
    for option in menu:
        if plain(move) == plain(option.move.phrase):
            return chosen(moment, option, words, why, broken)
    return read_line(moment, menu, registry, compose(f"{move} {words}", why), broken)


def read_line(
    moment: Moment, menu: Sequence[Option], registry: Registry, text: str, cut_off: bool
) -> Choice | None:
    """The first command in free text. Failing that, speech, if nothing else was open to the agent."""
    lines = list(undecorated_lines(own_part(text, moment.others), moment.agent.name))
    for line in lines:
        try:
            choice = _command(moment, menu, registry, line, cut_off and line is lines[-1])
        except Refusal:
            continue
        if choice:
            return choice
    if lines and menu and all(option.is_speech for option in menu) and not lines[0].startswith("{"):
        words, _, why = lines[0].partition("|")
        return chosen(moment, menu[0], words, speech.reason(why), cut_off and len(lines) == 1 and not why)
    return None


def _command(
    moment: Moment, menu: Sequence[Option], registry: Registry, line: str, cut_off: bool
) -> Choice | None:
    agent = moment.agent
    verb, args, why = parse(line)
    broken, why = cut_off and not why, speech.reason(why, cut_off=cut_off)
    body = f"{verb} {args}".strip(" .")
    for option in (*menu, *legal_moves(agent, registry)):
        if not option.move.writes and plain(body) in (plain(option.move.phrase), plain(option.move.line)):
            return chosen(moment, option, "", why, False)
    if spell_out(body) in OPPOSITES:
        verb, args = "go", body
    command = registry.reserved(verb) or next(iter(registry.verbs_near(agent, verb)), registry.find(verb))
    name = command.name if command else ""
    # However it is worded, an agent gets no command that it would not be offered.
    offered = [option for option in legal_moves(agent, registry) if option.verb == name]
    if name == "say" and not offered and moment.company:
        offered = [Option(name, Move("say ", "speak", writes="speech"), 1)]
    if not offered:
        return None
    if not offered[0].move.writes:
        args = args.strip(" .\"'")
        distant = name == "go" and not match_exit(agent, args.removeprefix("to "))
        if distant and (journey := journey_to(agent, f"go {args}")):
            return chosen(moment, journey, "", why, False)
        return Choice(f"{name} {args}".strip(), why)
    if name == "say" and all(option.is_speech for option in menu) and len(menu) == 1:
        return chosen(moment, menu[0], args, why, broken)
    for option in offered:
        listener = agent.world.get(option.move.target) if option.is_speech and name != "say" else None
        named = rf"(?:to |with )?{re.escape(listener.name)}\b" if listener else ""
        if found := re.match(rf"{named}\s*(?:->|[:,])?\s*", args, re.IGNORECASE):
            return chosen(moment, option, args[found.end() :], why, broken)
    # It names nobody who is here. The world's refusal will tell it who is.
    return Choice(f"{name} {args}", why)
