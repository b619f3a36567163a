"""Styled text that is never parsed: the world's words reach the screen only as these."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from textual.content import Content
from textual.style import Style

from miniworld.sessions.emphasis import Emphasis, runs_of
from miniworld.world.text import clean


class Span(NamedTuple):
    text: str
    # A variable of the theme.
    ink: str = "ink"
    # "bold", "italic", or both.
    weight: str = ""
    # What a click sends: a command line, or `#id` for a character.
    link: str = ""


def printable(text: object) -> str:
    return clean(str(text)).replace("\t", "    ")


def content(spans: Iterable[Span]) -> Content:
    parts = []
    for span in spans:
        part = Content(printable(span.text)).stylize(f"${span.ink} {span.weight}".strip())
        parts.append(part.stylize(Style.from_meta({"link": span.link})) if span.link else part)
    return Content("").join(parts)


def lines(rows: Iterable[Iterable[Span]]) -> Content:
    return Content("\n").join(content(row) for row in rows)


def emphasised(spans: Iterable[Span], emphasis: Emphasis | None) -> list[Span]:
    """The spans, with an author's marked passages in bold or italics and their marks gone."""
    return [
        span._replace(text=printable(words), weight=f"{span.weight} {weight}".strip())
        for span in spans
        for words, weight in runs_of(span.text, emphasis)
    ]


def picked_out(base: Span, words: Mapping[str, Span]) -> list[Span]:
    """`base`, with the first whole-word use of each of these words in a style of its own."""
    text = base.text
    found: list[tuple[int, int, str]] = []
    for word in sorted(filter(None, words), key=len, reverse=True):
        start = text.find(word)
        while start >= 0:
            end = start + len(word)
            whole = not (_continues(text[start - 1 : start]) or _continues(text[end : end + 1]))
            if whole and all(end <= begun or start >= ended for begun, ended, _ in found):
                found.append((start, end, word))
                break
            start = text.find(word, start + 1)
    spans, at = [], 0
    for start, end, word in sorted(found):
        spans += [base._replace(text=text[at:start]), words[word]]
        at = end
    return [span for span in (*spans, base._replace(text=text[at:])) if span.text]


def _continues(neighbour: str) -> bool:
    # Scripts from U+2E80 on put no spaces between words.
    return neighbour.isalnum() and neighbour < "\u2e80"
