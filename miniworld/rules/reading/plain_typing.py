"""Respells a rule's sentence in the marks that the grammar knows. The text after its colon is left alone."""

import re

from miniworld.rules.reading.expressions import LINK
from miniworld.typography import IN_QUOTES, plain_marks, unquoted
from miniworld.world.link_forms import MARKDOWN_LINK, file_of

_PIECE = re.compile(rf"(?P<link>{LINK})|(?P<quoted>{IN_QUOTES})|(?P<colon>[:：])|.")
_LINK_OR_HEAD = re.compile(rf"""["“„«「'‘]({LINK})["”“»」'’]|{LINK}|{IN_QUOTES}|[:：].*""")
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,3}|`|==)(?=\S)(.{1,5000}?)\1(?![*_])")
# Longer than this, a sentence is refused whatever its marks are.
_LONGEST = 5_000


def _as_wikilink(link: re.Match[str]) -> str:
    path = file_of(link["address"])
    is_file = path.lower().endswith(".md") and not re.search(r"://|[\[\]|\n]", path)
    return f"[[{path}|{link['label']}]]" if is_file else link[0]


def with_wikilinks(text: str, *, keep_quotes: bool) -> str:
    """Turn markdown links into `[[links]]`, and take off the quotes that front matter wants round one."""
    if len(text) > _LONGEST:
        return text
    if "](" in text:
        text = MARKDOWN_LINK.sub(_as_wikilink, text)
    if keep_quotes or "[[" not in text:
        return text
    return _LINK_OR_HEAD.sub(lambda match: match[1] or match[0], text)


def as_plainly_typed(text: str) -> str:
    if len(text) > _LONGEST:
        return text
    if emphasis := _EMPHASIS.match(text):
        text = emphasis[2] + text[emphasis.end() :]
    head = ""
    for piece in _PIECE.finditer(text):
        if piece["colon"]:
            return f"{head}:{text[piece.end() :]}"
        if piece["quoted"]:
            words = unquoted(piece[0])

            head += f"“{words}”" if '"' in words else f'"{words}"'
        else:
            head += piece["link"] or plain_marks(piece[0])
    return head.strip()
