"""Finds the **bold** and *italics* in an author's prose, so that no front end need read markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

#: Some words, and "bold", "italic", both or neither.
Run = tuple[str, str]
#: For each marked passage as it was typed, the runs to show in its place. No passage spans a line's end.
Emphasis = dict[str, list[Run]]

_WEIGHTS = {"strong": "bold", "em": "italic"}
_LONGEST_PARAGRAPH = 20_000


@cache
def _reader() -> MarkdownIt:
    from markdown_it import MarkdownIt  # Most worlds never need it.

    return MarkdownIt("zero").enable(["emphasis", "escape", "backticks"]).disable("text_join")


def _pieces(paragraph: str) -> Iterator[tuple[str, str, str, bool]]:
    """Yield each piece's source, its shown text, its weight, and whether it is part of a marked passage."""
    opened: list[str] = []
    for token in _reader().parseInline(paragraph)[0].children or ():
        weight = " ".join(sorted(set(opened)))
        if token.nesting:
            opened = [*opened, _WEIGHTS[token.tag]] if token.nesting > 0 else opened[:-1]
            yield token.markup, "", weight, True
        elif token.type == "text_special" and token.content in ("*", "_"):
            yield token.markup, token.content, weight, True
        else:
            code = token.markup + token.content + token.markup
            source = {"code_inline": code, "text_special": token.markup}.get(token.type, token.content)
            if source:
                yield source, source, weight, bool(opened)


@lru_cache(maxsize=512)
def _passages(paragraph: str) -> Emphasis:
    found: Emphasis = {}
    passage = ""
    runs: list[Run] = []
    for source, text, weight, is_marked in (*_pieces(paragraph), ("", "", "", False)):
        for at, row in enumerate(source.split("\n")):
            if at or not is_marked:
                if runs:
                    found[passage] = runs
                passage, runs = "", []
            if is_marked:
                passage += row
                runs += [(row if text == source else text, weight)] if row and text else []
    return found


def emphasis_in(prose: Iterable[str], shown: str) -> Emphasis:
    """Find the marked passages of the prose that are part of what is shown."""
    if "*" not in shown and "_" not in shown:
        return {}
    paragraphs = (part for text in prose if "*" in text or "_" in text for part in text.split("\n\n"))
    return {
        passage: runs
        for paragraph in paragraphs
        if len(paragraph) <= _LONGEST_PARAGRAPH
        for passage, runs in _passages(paragraph).items()
        if passage in shown
    }


def runs_of(text: str, emphasis: Emphasis | None) -> list[Run]:
    """Split a text into runs, without the marks of its marked passages."""
    if not emphasis:
        return [(text, "")]
    pattern = "|".join(map(re.escape, sorted(emphasis, key=len, reverse=True)))
    pieces = enumerate(re.split(f"({pattern})", text))
    return [run for at, piece in pieces if piece for run in (emphasis[piece] if at % 2 else [(piece, "")])]
