"""Measures and shortens text for prompts."""

import re
from functools import lru_cache

from miniworld.language.words import sentences

_PIECES = re.compile(r"[A-Za-z]{1,8}|[^\sA-Za-z]|\n")


@lru_cache(maxsize=8192)
def count_tokens(text: str) -> int:
    """An estimate that errs high, since each model has its own tokenizer and a server does not lend it."""
    return len(_PIECES.findall(text)) + (len(text.encode()) - len(text)) // 2


def shorten(text: str, tokens: int) -> str:
    """The whole sentences that fit; failing that, the whole words."""
    if count_tokens(text) <= tokens:
        return text
    kept: list[str] = []
    for sentence in sentences(text):
        tokens -= count_tokens(sentence)
        if tokens < 0:
            return " ".join(kept) or _first_words(sentence, tokens + count_tokens(sentence))
        kept.append(sentence)
    return " ".join(kept)


def _first_words(text: str, tokens: int) -> str:
    text = text[: max(tokens, 0) * 9]
    while text and count_tokens(text) >= tokens:
        text = text.rpartition(" ")[0] or text[: len(text) * 3 // 4]
    return f"{text}…" if text else ""


def harmless(text: str) -> str:
    """Keeps words such as `<|im_end|>` in the world's text from being read as a model's control tokens."""
    return re.sub(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn)|\[(?=/?INST\])", r"\g<0> ", text)
