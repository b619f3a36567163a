"""The prompt for models that follow instructions: the whole situation, and a menu to choose from."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from miniworld.commands.engine.parser import parse, split_arrow
from miniworld.commands.engine.registry import Registry
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.choice import MenuPrompt
from miniworld.minds.policies.guided.directing import chat_direction
from miniworld.minds.policies.guided.menu import Option
from miniworld.minds.policies.guided.reading import REASON_LETTERS, read_reply
from miniworld.minds.prompt import introduced, last_word, passing, perception, persona
from miniworld.minds.society.topics import topic_for
from miniworld.minds.transcript import as_chat
from miniworld.models.protocol import ModelCall

_MOST_TOKENS = 200


def _moves(moment: Moment, menu: Sequence[Option]) -> str:
    lines = []
    for option in menu:
        wanted = moment.words(f"text:words.{option.move.writes}") if option.move.writes else ""
        lines.append(f"- {option.move.phrase}" + (f" (words: {wanted})" if wanted else ""))
    return "\n".join([moment.words("text:cue.moves"), *lines])


def _on_mind(moment: Moment, menu: Sequence[Option], raised: str) -> str:
    lines = []
    for option in menu:
        if option.urge and option.listener:
            lines.append(moment.words("text:cue.news", listener=option.listener.name, news=option.urge.text))
        elif option.urge:
            lines.append(option.urge.text)
    lines += [raised, last_word(moment)]
    return "\n".join(filter(None, lines))


def _schema(menu: Sequence[Option]) -> dict[str, Any]:
    properties = {
        "move": {"type": "string", "enum": [option.move.phrase for option in menu]},
        "words": {"type": "string", "minLength": 1},
        "reason": {"type": "string", "maxLength": REASON_LETTERS},
    }
    if not any(option.move.writes for option in menu):
        del properties["words"]
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _as_reply(line: str) -> str:
    """Give a line that the agent typed in the form that it is asked to reply in."""
    verb, args, reason = parse(line)
    before, after = split_arrow(args)
    if verb in ("talk", "whisper") and after:
        move, words = f"{'speak' if verb == 'talk' else verb} {before}", after
    elif verb in ("say", "emote", "think"):
        move, words = "speak" if verb == "say" else verb, args
    else:
        move, words = f"{verb} {args}".strip(), "-"
    return json.dumps({"move": move, "words": words, "reason": reason}, ensure_ascii=False)


def _draft(text: str) -> str:
    found = re.search(r'"words"\s*:\s*"((?:[^"\\]|\\["\\nt/]|\\u[0-9a-fA-F]{4})*)', text)
    return str(json.loads(f'"{found[1]}"', strict=False)) if found else ""


def chat_prompt(
    moment: Moment, menu: Sequence[Option], registry: Registry, *, again: bool = False
) -> MenuPrompt:
    sections = persona(moment)
    profile = "\n".join(filter(None, sections.values()))
    system = introduced(moment, "prompt:turn", profile)
    sections["instructions"] = system.partition(profile)[2].strip() if profile else system

    ways = [] if any(option.urge for option in menu) else [option for option in menu if option.listener]
    listener = max(ways, key=lambda option: option.weight).listener if ways else None
    topic = topic_for(moment, listener) if listener else None
    raised = chat_direction(moment, listener, topic) if listener and topic else ""
    topic = topic if raised else None
    called_up = passing(moment)
    now = {"scene": perception(moment), "moves": _moves(moment, menu)}
    on_mind = called_up | {"on its mind": _on_mind(moment, menu, raised)}
    most = _MOST_TOKENS // 2 if moment.small else _MOST_TOKENS
    values = now | {"mind": "\n".join(filter(None, on_mind.values()))}
    messages, history = as_chat(moment, system, values, moment.model.room - most, _as_reply)
    parts = {"history": history} | now | on_mind
    request = ModelCall(
        messages, schema=_schema(menu), max_tokens=most, temperature=moment.temperature + 0.15 * again
    )
    return MenuPrompt(
        request=request,
        sections=sections | parts,
        menu=menu,
        read=lambda reply: read_reply(moment, menu, registry, reply),
        draft=_draft if all(option.is_speech for option in menu) else lambda text: "",
        topic=topic,
    )
