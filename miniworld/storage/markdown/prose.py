"""The body of a file: its sections, what of them may be shown, and how shown text is written back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from miniworld.world.text import clean

WIKILINK = re.compile(r"\[\[([^\[\]|#\n]*)(#[^\[\]|\n]*)?(\|[^\[\]\n]*)?\]\]")
TAG = r"#(?=[\w/-]*[^\W\d])[\w/-]+"

_ESCAPE = r"\\(?P<escaped>[!-/:-@\[-`{-~])"
_COMMENT = r"%%[\s\S]*?(?:%%|\Z)|<!--[\s\S]*?(?:-->|\Z)"
_QUERY = (
    r"^[ >]*(?P<mark>```|~~~)[`~]*[ \t]*(?i:query|dataview|dataviewjs|tasks|base)\b"
    r"[\s\S]*?(?:^[ >]*(?P=mark)[`~]*|\Z)"
)
# Fenced code hides headings from Obsidian but not from us: a stray fence must not make `## GM` public.
_STRUCTURE = re.compile(
    rf"{_ESCAPE}|{_COMMENT}|{_QUERY}"
    rf"|^ {{0,3}}(?P<level>#{{1,6}})(?:[^\S\r\n]+|(?<=##)(?=[^#\s])|(?=\r?$))(?=(?P<title>.*))",
    re.MULTILINE,
)
_INLINE = re.compile(
    rf"{_ESCAPE}|(?P<hidden>{_COMMENT}|{_QUERY}|`\$?=[^`\n]+`|!\[\[[^\[\]\n]*\]\]"
    rf"|!\[[^\[\]\n]*\]\([^()\n]*\)|^(?:{TAG}[ \t]*)++$)"
    r"|\[\[(?P<link>[^\[\]\n]+)\]\]|\[(?P<label>[^\[\]\n]+)\]\([^()\s]+\)|&#(?P<space>\d{1,5});",
    re.MULTILINE,
)
_MARKUP = re.compile(r"[\\%<`~\[#]")
_TO_ESCAPE = re.compile(
    r"(?=[\\%<`~&\[(#-])(?:"  # This passes over most characters at once, and every memory comes through here.
    r"\\(?=[!-/:-@\[-`{-~\s])|%(?=%)|(?<=%)%|<(?=!--)|`(?=\$?=|``)|~(?=~~)|&(?=#)|\[(?=\[)|(?<=\[)\[|(?<=\])\("
    r"|\A-(?=--)|^<(?=<{6})"
    r"|(?:^|(?<=^ )|(?<=^  )|(?<=^   ))#)",
    re.MULTILINE,
)
_TITLE = re.compile(r"\A\s*# .*\n?")
_GM = re.compile(r"[\W_]*gm(?![^\W_])", re.IGNORECASE)


class Section(NamedTuple):
    """The text under a heading. The public part, before any heading, has None for its title."""

    title: str | None
    heading_start: int
    start: int
    end: int


def _headings(text: str) -> Iterator[tuple[int, str, int, int]]:
    if "#" in text:
        for match in _STRUCTURE.finditer(text):
            if match["level"]:
                title = _inline(match["title"].strip().rstrip("#"), [])
                yield len(match["level"]), title, match.start(), min(match.end("title") + 1, len(text))


def sections(body: str) -> list[Section]:
    found: list[Section] = []
    current, depth = Section(None, 0, 0, len(body)), 6
    for level, title, start, end in _headings(body):
        is_gm = bool(_GM.match(title))
        if level <= depth and (level > 1 or is_gm or current.title is not None):
            found.append(current._replace(end=start))
            current, depth = Section(title, start, end, len(body)), level if is_gm else max(level, 2)
    return [*found, current]


def is_secret(title: str | None) -> bool:
    return title is not None and bool(_GM.match(title))


def without_gm(text: str, hidden: list[str]) -> str:
    kept, position, depth = [], 0, 0
    for level, title, start, _ in _headings(text):
        if depth and level <= depth:
            hidden.append(text[position:start].rstrip())
            position, depth = start, 0
        if not depth and _GM.match(title):
            kept.append(text[position:start])
            position, depth = start, level
    (hidden if depth else kept).append(text[position:].rstrip())
    return "".join(kept)


def label_of(link: str) -> str:
    target, _, label = link.partition("|")
    name, _, heading = target.partition("#")
    return label.strip() or name.rpartition("/")[2].strip().removesuffix(".md") or heading


def _inline(text: str, hidden: list[str]) -> str:
    def shown(match: re.Match[str]) -> str:
        if match["hidden"]:
            hidden.append(match[0])
            return "\0"
        if match["space"]:
            # Marked, so that it outlasts the trimming below.
            return f"\1{space}\1" if (space := chr(int(match["space"]))).isspace() else match[0]
        return match["escaped"] or match["label"] or label_of(match["link"])

    text = _INLINE.sub(shown, text)
    if "\0" in text:
        text = re.sub(r" ?\0", "", re.sub(r"(?m)^[ \t]*+(?:\0[ \t]*+)++(?:\n+|\Z)", "", text))
    return clean(text.strip().replace("\1", ""))


def display(markdown: str, hidden: list[str] | None = None) -> str:
    """What a reader may see: links as labels, and no comment, query, embed or GM part.

    Those parts are added to `hidden`.
    """
    text = clean(markdown)
    if not _MARKUP.search(text):
        return text.strip()
    secret: list[str] = []
    hidden = [] if hidden is None else hidden
    shown = _inline(without_gm(text, secret), hidden)
    hidden += secret
    return shown


def split_title(markdown: str) -> tuple[str, str]:
    """Many notes open with their own name as a heading, which is no part of a description."""
    title = _TITLE.match(markdown)
    if not title or _GM.match(title[0]) or "%%" in title[0] or "<!--" in title[0]:
        return "", markdown
    return title[0], markdown[title.end() :]


def escape(text: str) -> str:
    """Markdown that `display` turns back into exactly this text."""
    text = _TO_ESCAPE.sub(r"\\\g<0>", text)
    if text[:1].isspace():
        text = f"&#{ord(text[0])};{text[1:]}"
    if text[-1:].isspace():
        text = f"{text[:-1]}&#{ord(text[-1])};"
    return text


def close_hidden(markdown: str) -> str:
    """Ends a comment or query that was left open, which would swallow whatever is added after it."""
    for closer in ("", "%%\n", "-->\n", "```\n", "~~~\n"):
        if any(title == "\u2063" for _, title, _, _ in _headings(f"{markdown}{closer}\n## \u2063")):
            return markdown + closer
    return markdown


def rewrite(markdown: str, text: str, newline: str) -> str:
    """Markdown that shows `text` in place of what this showed, keeping what was hidden in it."""
    old = clean(markdown)
    hidden: list[str] = []
    shown = display(old, hidden)
    lead = old[: len(old) - len(old.lstrip("\n"))] if old.strip() else ""
    tail = old[len(old.rstrip("\n")) :] if old.strip() else "\n"
    # Lines that stay keep their links.
    linked = (line for line in old.split("\n") if "[" in line and "%%" not in line and display(line))
    typed = {line[: len(line) - len(line.lstrip())] + display(line): line for line in linked}
    lines = zip(text.split("\n"), escape(text).split("\n"), strict=False)
    relinked = "\n".join(typed.get(line, escaped) for line, escaped in lines)
    candidates = ["\n\n".join(filter(None, [words, *hidden])) for words in (relinked, escape(text))]
    if shown and text.startswith(shown + "\n"):
        candidates.insert(0, old.strip("\n") + "\n" + escape(text[len(shown) + 1 :]))
    if shown and old.count(shown) == 1:
        candidates.insert(0, old.strip("\n").replace(shown, escape(text)))
    for result in candidates:
        kept: list[str] = []
        if display(result, kept) == text and kept == hidden:
            break
    return (lead + result + tail if result else tail[1:]).replace("\n", newline)


def replace_source(markdown: str, source: str, newline: str) -> str:
    secret: list[str] = []
    without_gm(clean(markdown), secret)
    kept = "\n\n".join(filter(None, [source, *secret]))
    return (kept + "\n").replace("\n", newline) if kept else ""
