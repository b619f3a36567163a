"""The regular expressions that hold a small model to one line and its reason."""

import re

from miniworld.minds.words import speech
from miniworld.models.protocol import Completion

# These keep to what both llguidance and llama.cpp understand.
LETTER = r'[^"\n.!?*()<>]'
SENTENCE = rf"[A-Z]{LETTER}+[.!?]"
# Only a short sentence may be followed by another, which keeps a line to about twenty words.
LINE = rf"([A-Z]{LETTER}{{1,44}}[.!?] ){{0,2}}{SENTENCE}"
ANY_LINE = r'[^"\n]+'
# A limit in words would have the model run them together, so it is in letters, and `speech` mends the cut.
_REASON_LETTERS = 52
REASON = rf"[a-z][a-zA-Z' ]{{2,{_REASON_LETTERS}}}[.,]"
# Held to "hopes to", a small model sometimes goes on as if after "hops to" or "says to".
_NO_AIM = re.compile(r"to (?:the|an?|his|her|him|you|your|me|my|us|our|them|their|its?|\w+sel(?:f|ves))\b")


def literal(text: str) -> str:
    """A pattern for this text. What either engine might misread matches any character instead."""
    return "".join(
        letter if letter.isalnum() or letter in " ',:-" else "[.]" if letter == "." else r'[^"\n]'
        for letter in text
    )


def reason_in(text: str, reply: Completion) -> str:
    if _NO_AIM.match(text):
        return ""
    return speech.reason(text, cut_off=reply.cut_off or len(text) > _REASON_LETTERS)
