"""What a heading's words mean, and the lines that people use as headings though markdown does not.

A secret shown by mistake cannot be taken back, so a doubtful line counts as a private heading.
"""

import difflib
import re
from functools import cache, lru_cache
from typing import NamedTuple

from miniworld.typography import BULLETS, name_key, plain_marks
from miniworld.world.components import fields_of
from miniworld.world.fields import CHARACTER

_GM_HINTS = ("gm", "dm", "g.m", "d.m", "master", "spoiler")
_HINTS = (
    *_GM_HINTS,
    *(
        "profil",
        "goals",
        "relationship",
        "rules",
        "greeting",
        "dialog",
        "notes",
        "secret",
        "private",
        "hidden",
    ),
    *("backstory", "##", "＃＃"),
)
#: Every line that `label_in` accepts holds one of these near its start.
HINT = f"(?i:{'|'.join(map(re.escape, _HINTS))})"
_ANY_HINT, _ANY_GM_HINT = (re.compile("|".join(map(re.escape, hints))) for hints in (_HINTS, _GM_HINTS))
UNDERLINE = r" {0,3}(?:={2,}|-{2,})[ \t\r]*$"

_ORNAMENT = re.compile(r"</?\w+>|\{#[^{}]*\}|\^\w+$|(?<=.{4})\((?:private|secret|hidden)\)|\[!\w+\](?=\W*\w)")
_GM = re.compile(
    r"gm(?: .*)?|(?:(?:notes? )?for (?:the )?)?(?:[gd] ?m|(?:game|dungeon) ?master)"
    r"(?:(?: s)? (?:notes?|secrets?|info|(?:eyes )?only))|(?:notes? )?for (?:the )?[gd]m|dm|[gd] m|spoilers?"
)
_WHOSE = r"(?:(?:\w+ ){1,3}s|my|his|her|their|character|npc|private|secret|hidden|personal) "
_PRIVATE = re.compile(
    rf"(?:\w+ ){{0,3}}profile(?: \w+){{0,3}}|(?:{_WHOSE})?(?:goals|relationships|backstory|secrets?)"
    r"|(?:private|secret|hidden)(?: (?:notes?|info|information|details))?"
)
# Without bold or brackets round it, a line must be exactly one of these.
_PLAIN_LABELS = (
    *("profile", "goals", "relationships", "rules", "secret", "secrets", "backstory", "private notes"),
    *("gm", "gm note", "gm notes", "gm only", "dm note", "dm notes", "dm only"),
)
_PUBLIC = ("", "description", "appearance", "overview", "summary")
_LIST_ITEM = re.compile(rf"\s*(?:[-*+{BULLETS}]|\d{{1,3}}[.)])\s+(?![\s#])")
_LABEL = re.compile(
    r"(?P<callout>[\s>]*\[!\w+\][-+]?)|\s*(?P<bold>\*\*|__)[^\n]{1,60}?(?P=bold)(?=\s*[-–—])[\s–—-]*"
    r"|[^:：]{1,70}[:：](?:\*{1,3}|_{1,3}|</\w+>)?"
)
_SHORT_TITLE = re.compile(r"\s*[^\s|]+(?: [^\s|]+){0,4}(?<![.!?,;…。！？\"”])\s*")


class Label(NamedTuple):
    """A line, or the start of one, that does a heading's work."""

    title: str
    length: int
    # It is set off by marks such as bold or brackets.
    marked: bool
    # It has its line to itself.
    alone: bool


@lru_cache(maxsize=4096)
def words_of(title: str) -> str:
    """Give a title's words without emphasis, emoji, numbering or punctuation."""
    words = re.findall(r"[^\W_]+", _ORNAMENT.sub(" ", name_key(title[:200])))
    return " ".join(words[1:] if words[1:] and words[0].isdecimal() else words)


@cache
def _field_titles() -> dict[str, str]:
    headings = [field.heading for field in fields_of(CHARACTER).values() if field.heading]
    return {words_of(heading).removesuffix("s"): heading for heading in headings}


@lru_cache(maxsize=4096)
def field_title(title: str) -> str | None:
    """Give the reserved section that a title names, as Miniworld spells it. One struck through names none."""
    return None if "~~" in title else _field_titles().get(words_of(title).removesuffix("s"))


@lru_cache(maxsize=4096)
def nearest_field_title(title: str) -> str | None:
    """Give the reserved section that a title is a slip of the fingers away from."""
    known = {words_of(heading): heading for heading in _field_titles().values()}
    close = difflib.get_close_matches(words_of(title), known, 1, 0.85)
    return known[close[0]] if close else None


def may_have_label(text: str) -> bool:
    """A quick test that spares most texts a closer look."""
    return bool(_ANY_HINT.search(text.lower()))


def may_name_gm(text: str) -> bool:
    return bool(_ANY_GM_HINT.search(text.lower()))


@lru_cache(maxsize=4096)
def is_gm(title: str | None) -> bool:
    return title is not None and bool(_GM.fullmatch(words_of(title)))


def is_private(title: str) -> bool:
    return bool(is_gm(title) or _PRIVATE.fullmatch(words_of(title)) or nearest_field_title(title))


def is_public(title: str) -> bool:
    return words_of(title) in _PUBLIC


def could_be_underlined(line: str) -> bool:
    """Tell a title over `---` from a paragraph that ends at a ruled line."""
    return bool(_SHORT_TITLE.fullmatch(line) and words_of(line) and not _LIST_ITEM.match(line))


def _as_label(typed: str, alone: bool) -> Label | None:
    text = plain_marks(typed).strip()
    words = words_of(text)
    is_prose = text.startswith(('"', "'", "|", "[[", "![")) or "](" in text or text.endswith(("!", "?", ","))
    if is_prose or "\\" in text or "&#" in text or (text.endswith(".") and words not in ("g m", "d m")):
        return None
    marked = not text.lstrip("> ")[:1].isalnum()
    if re.fullmatch(r"#[a-z][^ ]*(?: +#\S+)*|#\S+(?: +#\S+)+", text):
        # Tags such as `#secret` say what a whole note is.
        return Label(text, len(typed), False, alone) if words in ("profile", "gm") else None
    # `**GM** looks up` and `GM of the year` are prose, though `## GM of the year` hides its section.
    if words in _PLAIN_LABELS or (marked and not text[-1].isalnum() and words != "goal" and is_private(text)):
        return Label(text, len(typed), marked, alone)
    return None


def label_in(line: str) -> Label | None:
    """Read `**Profile**`, `SECRETS`, `> [!gm]` or `GM: he lies` as the heading that it was meant to be."""
    line = re.split(r"%%|<!--", line, maxsplit=1)[0].rstrip()
    if hashes := re.fullmatch(r"[\s>*+-]*#{2,6} +(\w[^\\&]*)", plain_marks(line[:200])):
        return Label(hashes[1], len(line), True, True)
    if _LIST_ITEM.match(line):
        return None
    start = _LABEL.match(line)
    rest = line[start.end() :] if start else ""
    if start and words_of(rest) and (label := _as_label(start[0].rstrip(" –—-"), False)):
        return label._replace(length=start.end())
    return _as_label(line, True) if len(line) <= 80 and words_of(line) else None


def defused(line: str) -> str:
    """Spell a line so that it shows the same and is no label."""
    label = label_in(line)
    if label is None:
        return line
    mark = re.search(r"[!-/:-@\[-`{-~]", line[: label.length])
    if mark and mark[0] not in "\\&":
        return f"{line[: mark.start()]}\\{line[mark.start() :]}"
    return re.sub(r"[^\W_]", lambda letter: f"&#{ord(letter[0])};", line, count=1)
