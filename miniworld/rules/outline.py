"""Reads a markdown list into a tree. Whatever is not part of a list is a comment."""

import re
from dataclasses import dataclass, field

_COMMENT = re.compile(r"%%[\s\S]*?(?:%%|\Z)|<!--[\s\S]*?(?:-->|\Z)")
_BULLET = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,3}[.)])(?:[ \t]+(.*)|$)")


@dataclass
class Bullet:
    line: int
    text: str
    children: list["Bullet"] = field(default_factory=list)


def read_outline(markdown: str) -> list[Bullet]:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), markdown).replace("\xa0", " ")
    top = Bullet(0, "")
    parents = [(-1, top)]
    continuable: Bullet | None = None
    for number, line in enumerate(text.split("\n")):
        if match := _BULLET.match(line):
            if not (words := (match[2] or "").strip()):
                continue
            indent = len(match[1].expandtabs(4))
            while parents[-1][0] >= indent:
                parents.pop()
            continuable = Bullet(number, words)
            parents[-1][1].children.append(continuable)
            parents.append((indent, continuable))
        elif continuable and line[:1].isspace() and line.strip():
            continuable.text += " " + line.strip()
        else:
            continuable = None
    return top.children
