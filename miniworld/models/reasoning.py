"""Tells a model's reasoning from its reply, where the server has left the two in one text."""

from __future__ import annotations

import re
from typing import NamedTuple

_TAGS = ("think", "thinking", "reasoning", "thought", "seed:think", "mm:think")
#: What opens and closes reasoning, as each family's chat template spells it.
_PAIRS = (
    *((f"<{tag}>", f"</{tag}>") for tag in _TAGS),
    ("[THINK]", "[/THINK]"),  # Mistral
    ("<|channel|>", "<|channel|>final<|message|>"),  # gpt-oss
    ("<|channel|>", "<|channel|>final <|constrain|>json<|message|>"),
    ("<|channel>thought", "<channel|>"),  # Gemma
    ("<|START_THINKING|>", "<|END_THINKING|>"),  # Command
    ("<|begin_of_thought|>", "<|end_of_thought|>"),  # OpenThinker
    ("<|inner_prefix|>", "<|inner_suffix|>"),  # Apertus
    ("<|think|>", "<|content|>"),  # Solar
    ("◁think▷", "◁/think▷"),  # Kimi
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),  # Apriel
    ("Here is my thought process:", "Here is my response:"),  # Granite 3.2
)
#: What the same templates put between or around the parts.
_FRAMING = (
    *("<response>", "</response>", "<answer>", "</answer>", "[END FINAL RESPONSE]"),
    *("<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|begin_of_solution|>", "<|end_of_solution|>"),
    *("<|start|>assistant", "<|begin|>assistant", "analysis<|message|>", "<|end|>", "<|return|>"),
)
_OPENING, _CLOSING = ({mark.lower() for mark in marks} for marks in zip(*_PAIRS, strict=True))
_MARKS = sorted(_OPENING | _CLOSING | {mark.lower() for mark in _FRAMING}, key=len, reverse=True)
_MARK = re.compile(f"({'|'.join(map(re.escape, _MARKS))})", re.IGNORECASE | re.ASCII)
#: A server that drops gpt-oss's special tokens leaves the names of its channels run into the text.
_BARE_CHANNELS = re.compile(r"\s*analysis(?=[A-Z])")
_BARE_CLOSING = "assistantfinal"

#: The marks that a tokenizer may take for control tokens.
CONTROL_MARKS = tuple(mark for mark in _MARKS if mark[0] in "<[◁")
#: Every beginning of a mark, in small letters: what a stream must hold back until it has seen more.
HALF_MARKS = frozenset(mark[:size] for mark in _MARKS for size in range(1, len(mark)))


class Parts(NamedTuple):
    reply: str
    reasoning: str
    #: Whether there was any reasoning, even an empty stretch.
    reasoned: bool
    #: Whether the text ends in the middle of it.
    unfinished: bool


def split_reasoning(text: str) -> Parts:
    """Splits a text, also where the template supplied the opening mark or the cap cut off the closing one."""
    if bare := _BARE_CHANNELS.match(text):
        text = "<think>" + text[bare.end() :].replace(_BARE_CLOSING, "</think>", 1)
    reply, *rest = _MARK.split(text)
    reasoning = ""
    inside = reasoned = False
    for mark, following in zip(map(str.lower, rest[::2]), rest[1::2], strict=True):
        if mark in _CLOSING and not inside:
            reply, reasoning = "", reasoning + reply
        inside = mark not in _CLOSING and (inside or mark in _OPENING)
        reasoned = reasoned or inside or mark in _CLOSING
        if inside:
            reasoning += following
        else:
            reply += following
    return Parts(reply.lstrip() if rest else reply, reasoning.strip(), reasoned, inside)


def may_complete_mark(text: str, piece: str) -> bool:
    """Whether adding a piece to a text could add a mark, so that the whole needs to be split again."""
    ending = text[-len(_MARKS[0]) :] + piece
    return bool(_MARK.search(ending)) or _BARE_CLOSING in ending


def shows_reasoning(template: str) -> bool:
    """Whether a chat template provides for reasoning."""
    return "enable_thinking" in template or any(mark.lower() in _OPENING for mark in _MARK.findall(template))
