"""The body of a file: its sections, what of them may be shown, and how shown text is written back."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from miniworld.storage.markdown import titles
from miniworld.storage.markdown.titles import HINT, UNDERLINE, is_gm
from miniworld.world.link_forms import DESTINATION, label_of
from miniworld.world.text import clean

TAG = r"#(?=[\w/-]*[^\W\d])[\w/-]+"

_ESCAPE = r"\\(?P<escaped>[!-/:-@\[-`{-~])"
COMMENT = r"%%[\s\S]*?(?:%%|\Z)|<!--[\s\S]*?(?:-->|\Z)"
_QUERY = (
    r"^[ >]*(?P<mark>```|~~~)[`~]*[ \t]*(?i:query|dataview|dataviewjs|tasks|base)\b"
    r"[\s\S]*?(?:^[ >]*(?P=mark)[`~]*|\Z)"
)
_HIDDEN = (
    rf"{COMMENT}|{_QUERY}|`\$?=[^`\n]+`|!\[\[[^\[\]\n]*\]\]|!\[[^\[\]\n]*\](?:{DESTINATION}|\([^()\n]*\))"
)
_LINK = rf"(?P<link>\[\[[^\[\]\n]+\]\])|\[(?P<label>[^\[\]\n]+)\]{DESTINATION}"
# Both patterns pass over the same spans, or one would see a comment open where the other sees a link.
# Fenced code hides headings from Obsidian but not from us: a stray fence must not make `## GM` public.
_STRUCTURE = re.compile(
    rf"{_ESCAPE}|{_HIDDEN}|{_LINK}"
    rf"|^ {{0,3}}(?P<level>#{{1,6}})(?:[^\S\r\n]+|(?<=##)(?=[^#\s])|(?=\r?$))(?=(?P<title>.*))"
    rf"|^(?![ \t]*+[-*+] \w)(?=(?P<over>.{{1,80}}+)\n(?P<under>{UNDERLINE})|.{{0,60}}?(?:{HINT}))",
    re.MULTILINE,
)
_INLINE = re.compile(
    rf"{_ESCAPE}|(?P<hidden>{_HIDDEN}|^(?:{TAG}[ \t]*)++$)|{_LINK}|&#(?P<code>[0-9]{{1,6}});", re.MULTILINE
)
_MARKUP = re.compile(r"[\\%<`~\[#]")
_UNDERLINE = re.compile(UNDERLINE)
_NO_TITLE = re.compile(r"^[\\<`~\[#]|%%|<!--")
_BEFORE_A_RULE = re.compile(r"(?i)[\W_]{0,200}(?:\d+\W+)?(?:when|before|every)\s")
_PARAGRAPH = re.compile(
    rf"(?:{_ESCAPE}|{_HIDDEN}|{_LINK}|.|\n(?![ \t]*$|#))*+(?:\n[ \t]*$)?\n?", re.MULTILINE
)
_TO_ESCAPE = re.compile(
    r"(?=[\\%<`~&\[(#-])(?:"  # This passes over most characters at once, and every memory comes through here.
    r"\\(?=[!-/:-@\[-`{-~\s])|%(?=%)|(?<=%)%|<(?=!--)|`(?=\$?=|``)|~(?=~~)|&(?=#)|\[(?=\[)|(?<=\[)\[|(?<=\])\("
    r"|\A-(?=--)|^<(?=<{6})"
    r"|(?:^|(?<=^ )|(?<=^  )|(?<=^   ))#)",
    re.MULTILINE,
)
_TITLE = re.compile(r"\A\s*(?:#[^\S\r\n].*|[^\s\\%<`~\[#>].{0,79}\n {0,3}={3,}[ \t\r]*$)\n?", re.MULTILINE)


class Form(Enum):
    """How a heading was typed."""

    HASHES = auto()
    UNDERLINED = auto()
    # A line in bold or in brackets.
    MARKED = auto()
    # The same, with its text on the same line.
    RUN_IN = auto()
    # Only its words suggest that it is a heading.
    PLAIN = auto()


class Heading(NamedTuple):
    level: int
    title: str
    start: int
    end: int
    form: Form


class Section(NamedTuple):
    """The text under a heading. The public part, before any heading, has None for its title."""

    title: str | None
    heading_start: int
    start: int
    end: int
    form: Form = Form.PLAIN


def _with_hashes(text: str, match: re.Match[str]) -> Heading:
    end = min(match.end("title") + 1, len(text))
    for span in _INLINE.finditer(match["title"]):
        # A comment that runs on past the heading belongs to the section, or its end would be shown.
        if is_open_comment(span[0]):
            end = match.start("title") + span.start()
    title = _inline(match["title"].strip().rstrip("#"), [])
    return Heading(len(match["level"]), title, match.start(), end, Form.HASHES)


def is_open_comment(span: str) -> bool:
    pairs = (("%%", "%%"), ("<!--", "-->"))
    return any(
        span.startswith(opener) and not span[len(opener) :].endswith(closer) for opener, closer in pairs
    )


def _informal(text: str, match: re.Match[str]) -> Heading | None:
    start = match.start()
    line_end = text.find("\n", start) + 1 or len(text)
    label = titles.label_in(text[start:line_end])
    over = match["over"] if label is None or label.alone else None
    if over and titles.could_be_underlined(over) and not _NO_TITLE.search(over):
        follows_gap = not text[max(0, start - 3) : start].removesuffix("\n").rpartition("\n")[2].strip()
        if follows_gap or titles.is_private(over):
            end = min(match.end("under") + 1, len(text))
            return Heading(2, _inline(over, []), start, end, Form.UNDERLINED)
    if label is None:
        return None
    end = start + label.length
    if not text[end:line_end].strip():
        end = line_end
    # A sign on a wall may be headed `Rules` too.
    if titles.field_title(label.title) == "Rules" and not _BEFORE_A_RULE.match(text, end):
        return None
    alone = label.alone and "[!" not in label.title
    form = Form.PLAIN if not label.marked else Form.MARKED if alone else Form.RUN_IN
    return Heading(2, clean(label.title), start, end, form)


def headings(text: str) -> Iterator[Heading]:
    if "#" in text or "--" in text or "==" in text or titles.may_have_label(text):
        read_to = 0
        for match in _STRUCTURE.finditer(text):
            if match["level"]:
                yield _with_hashes(text, match)
            elif not match[0] and match.start() >= read_to and (heading := _informal(text, match)):
                read_to = heading.end
                yield heading


def _ends_public_part(heading: Heading, is_first: bool) -> bool:
    """The first thing in a file is usually its own name, and `# Appearance` is plainly for everyone."""
    if heading.form not in (Form.HASHES, Form.UNDERLINED) or titles.is_private(heading.title):
        return True
    if heading.form is Form.HASHES and heading.level > 1:
        return True
    return not is_first and not titles.is_public(heading.title)


def _ends_section(heading: Heading, current: Section, depth: int) -> bool:
    """Under a real heading, a line such as `Goals:` is part of the text, as it is in many a profile."""
    if heading.form is Form.HASHES:
        return heading.level <= depth
    is_reserved = bool(titles.field_title(heading.title))
    if current.form is Form.HASHES:
        return heading.form is Form.UNDERLINED and is_reserved and not is_gm(current.title)
    if heading.form is Form.UNDERLINED:
        return True
    if current.form is Form.UNDERLINED and is_gm(current.title):
        return False
    return is_reserved or is_gm(heading.title)


def sections(body: str) -> list[Section]:
    found: list[Section] = []
    current, depth, is_first = Section(None, 0, 0, len(body)), 6, True
    for heading in headings(body):
        level, title, start, end, form = heading
        if current.title is None:
            may_be_title = is_first and (level == 1 or form is Form.UNDERLINED)
            splits = _ends_public_part(heading, may_be_title and not display(body[:start]))
            is_first = False
        else:
            splits = _ends_section(heading, current, depth)
        if splits:
            found.append(current._replace(end=start))
            current = Section(title, start, end, len(body), form)
            depth = level if is_gm(title) else max(level, 2)
    return [*found, current]


def without_gm(text: str, hidden: list[str]) -> str:
    kept, position = [], 0
    hiding: Heading | None = None
    for heading in headings(text) if titles.may_name_gm(text) else ():
        ends_it = hiding and heading.form in (Form.HASHES, hiding.form) and heading.form is not Form.MARKED
        if hiding and ends_it and heading.level <= hiding.level:
            hidden.append(text[position : heading.start].rstrip())
            position, hiding = heading.start, None
        if hiding or heading.start < position or heading.form is Form.PLAIN or not is_gm(heading.title):
            continue
        kept.append(text[position : heading.start])
        position, hiding = heading.start, heading
        if heading.form is Form.RUN_IN and (paragraph := _PARAGRAPH.match(text, position)):
            hidden.append(paragraph[0].rstrip())
            position, hiding = paragraph.end(), None
    (hidden if hiding else kept).append(text[position:].rstrip())
    return "".join(kept)


def _inline(text: str, hidden: list[str]) -> str:
    def shown(match: re.Match[str]) -> str:
        if match["hidden"]:
            hidden.append(match[0])
            return "\0"
        if match["code"]:
            # Marked, so that a space outlasts the trimming below.
            character = chr(int(match["code"]))
            return f"\1{character}\1" if character.isspace() or character.isalnum() else match[0]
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
    if not _MARKUP.search(text) and not titles.may_name_gm(text):
        return text.strip()
    secret: list[str] = []
    hidden = [] if hidden is None else hidden
    shown = _inline(without_gm(text, secret), hidden)
    hidden += secret
    return shown


def split_title(markdown: str) -> tuple[str, str]:
    """Many notes open with their own name as a heading, which is no part of a description."""
    title = _TITLE.match(markdown)
    if not title or is_gm(title[0]) or "%%" in title[0] or "<!--" in title[0]:
        return "", markdown
    return title[0], markdown[title.end() :]


def _without_headings(text: str, labels: bool) -> str:
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if _UNDERLINE.match(line) and (not number or lines[number - 1].strip()):
            lines[number] = re.sub("[-=]", r"\\\g<0>", line, count=1)
        elif (label := titles.label_in(line)) and (labels or (label.marked and is_gm(label.title))):
            lines[number] = titles.defused(line)
    return "\n".join(lines)


def escape(text: str, *, labels: bool = False) -> str:
    """Markdown that `display` turns back into exactly this text.

    `labels` is for text under no real heading, where a line such as `Goals:` would begin a section.
    """
    text = _TO_ESCAPE.sub(lambda mark: "\\" + mark[0], text)
    if text[:1].isspace():
        text = f"&#{ord(text[0])};{text[1:]}"
    if text[-1:].isspace():
        text = f"{text[:-1]}&#{ord(text[-1])};"
    if labels or "--" in text or "==" in text or titles.may_name_gm(text):
        text = _without_headings(text, labels)
    return text


def close_hidden(markdown: str) -> str:
    """Ends a comment or query that was left open, which would swallow whatever is added after it."""
    for closer in ("", "%%\n", "-->\n", "```\n", "~~~\n"):
        if any(heading.title == "\u2063" for heading in headings(f"{markdown}{closer}\n## \u2063")):
            return markdown + closer
    return markdown


def rewrite(markdown: str, text: str, newline: str, *, labels: bool = False) -> str:
    """Markdown that shows `text` in place of what this showed, keeping what was hidden in it."""
    old = clean(markdown)
    hidden: list[str] = []
    shown = display(old, hidden)
    lead = old[: len(old) - len(old.lstrip("\n"))] if old.strip() else ""
    tail = old[len(old.rstrip("\n")) :] if old.strip() else "\n"
    # Lines that stay keep their links.
    linked = (line for line in old.split("\n") if "[" in line and "%%" not in line and display(line))
    typed = {line[: len(line) - len(line.lstrip())] + display(line): line for line in linked}
    written = escape(text, labels=labels)
    lines = zip(text.split("\n"), written.split("\n"), strict=False)
    relinked = "\n".join(typed.get(line, escaped) for line, escaped in lines)
    candidates = ["\n\n".join(filter(None, [words, *hidden])) for words in (relinked, written)]
    if shown and text.startswith(shown + "\n"):
        added = text[len(shown) + 1 :]
        # The indent of a nested item needs no escaping, since it does not begin the text.
        indent = added[: len(added) - len(added.lstrip(" "))]
        endings = indent + escape(added.lstrip(" "), labels=labels), escape(added, labels=labels)
        candidates[:0] = [old.strip("\n") + "\n" + ending for ending in endings]
    if shown and old.count(shown) == 1:
        candidates.insert(0, old.strip("\n").replace(shown, written))
    for result in candidates:
        kept: list[str] = []
        splits = labels and sections(f"Text.\n\n{result}")[1:]
        if not splits and display(result, kept) == text and kept == hidden:
            break
    return (lead + result + tail if result else tail[1:]).replace("\n", newline)


def replace_source(markdown: str, source: str, newline: str) -> str:
    secret: list[str] = []
    without_gm(clean(markdown), secret)
    kept = "\n\n".join(filter(None, [source, *secret]))
    return (kept + "\n").replace("\n", newline) if kept else ""
