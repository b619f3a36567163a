"""Reads a markdown list into a tree. Whatever is not part of a list is a comment."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from miniworld.typography import BULLETS, INVISIBLE, SPACES

_COMMENT = re.compile(r"%%[\s\S]*?(?:%%|\Z)|<!--[\s\S]*?(?:-->|\Z)")
_ODD_INDENT = re.compile(rf"^[ \t{SPACES}{INVISIBLE}]+", re.MULTILINE)
_BULLET = re.compile(rf"([ \t]*)(?:[-*+•]|\d{{1,3}}[.)])(?:[ \t{SPACES}]+(.*)|$)")
# A dash may as well begin a line of speech, so one of these is a bullet only before a rule's first word.
_LIKELY_BULLET = re.compile(
    rf"([ \t]*)(?:\\?[-+{BULLETS}]{{1,2}}|\*(?![^*]*+\*\W*$|\*)|\d{{1,3}}[.)．）、]|[a-z][.)](?=\s))"
    rf"[\s{INVISIBLE}]*([*_`]*([^\W\d_]{{1,20}}).*)"
)


@dataclass
class Bullet:
    line: int
    text: str
    children: list["Bullet"] = field(default_factory=list)


class Loose(NamedTuple):
    """A line that has no bullet."""

    line: int
    text: str
    # It is read as more of the bullet above, and not as a comment.
    continues: bool


class Outline(NamedTuple):
    bullets: list[Bullet]
    loose: list[Loose]


def _plain_indent(indent: re.Match[str]) -> str:
    return re.sub(f"[{SPACES}]", " ", re.sub(f"[{INVISIBLE}]", "", indent[0]))


def read_outline(markdown: str, is_opener: Callable[[str], bool]) -> Outline:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), markdown)
    if not text.isascii():
        text = _ODD_INDENT.sub(_plain_indent, text.replace("\xa0", " "))
    top = Bullet(0, "")
    parents = [(-1, top)]
    loose: list[Loose] = []
    wrapped: list[tuple[Bullet, list[str]]] = []
    more: list[str] | None = None
    for number, line in enumerate(text.split("\n")):
        match = _BULLET.match(line)
        if not match and (likely := _LIKELY_BULLET.match(line)) and is_opener(likely[3].lower()):
            match = likely
        if match:
            if not (words := (match[2] or "").strip()):
                continue
            indent = len(match[1].expandtabs(4))
            while parents[-1][0] >= indent:
                parents.pop()
            bullet, more = Bullet(number, words), [words]
            parents[-1][1].children.append(bullet)
            parents.append((indent, bullet))
            wrapped.append((bullet, more))
        elif more and line[:1].isspace() and line.strip():
            more.append(line.strip())
            loose.append(Loose(number, line.strip(), True))
        else:
            more = None
            loose += [Loose(number, line.strip(), False)] if line.strip() else []
    for bullet, lines in wrapped:
        bullet.text = " ".join(lines)
    return Outline(top.children, loose)
