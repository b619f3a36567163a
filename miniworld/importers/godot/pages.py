"""The markdown of a Godot Miniworld vault, whose frontmatter only looks like YAML."""

import re
from pathlib import PurePosixPath

from miniworld.importers.draft import Draft
from miniworld.importers.stated import Stated

_FRONTMATTER = re.compile(r"\A\s*+---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"^ {0,3}# +(.*)\n?", re.MULTILINE)
_HEADING = re.compile(r" {0,3}## *+([^#].*)")
_SECTIONS = (
    "description",
    "aliases",
    "properties",
    "flags",
    "components",
    "exits",
    "connections",
    "contents",
)
_THINKER = re.compile(r"[-*+•–—] *thinker\.(profile:)?(.*)")
_BULLET = re.compile(r"[ \t]*+(?:[-*+•–—] ++|[-•–—](?=\[\[)|\d+\. ++)(.*)")
_LINK = re.compile(r"\[\[([^\[\]|]*+)(?:\|[^\[\]]*+)?\]\]")
_RULE = re.compile(r"[-*_ ]*")


def linked_name(text: str) -> str:
    link = _LINK.search(text)
    return " ".join((link[1] if link else text).split())


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] == '"' else value


class GodotPage:
    """One file: its keys, its title and the rest as `body`."""

    def __init__(self, draft: Draft, path: str, text: str, kind: str) -> None:
        self.draft, self.path = draft, PurePosixPath(path)
        text = text.replace("\xa0", " ")
        frontmatter = _FRONTMATTER.match(text)
        keys = self.pairs(frontmatter[1].split("\n")) if frontmatter else {}
        self.keys = Stated(draft, kind, path, {key: _unquoted(value) for key, value in keys.items()})
        body = text[frontmatter.end() :] if frontmatter else text
        if title := _TITLE.search(body):
            body = body[: title.start()] + body[title.end() :]
        self.title, self.body = draft.name(title[1]) if title else "", body.strip()

    def pairs(self, lines: list[str]) -> dict[str, str]:
        pairs: dict[str, str] = {}
        for line in filter(str.strip, lines):
            key, colon, value = (part.strip() for part in line.partition(":"))
            if not colon:
                self.skip(line, "it is not `key: value`")
                continue
            if pairs.get(key.lower(), value) != value:
                self.skip(f"{key}: {pairs[key.lower()]}", "given twice; the later counts")
            pairs[key.lower()] = value
        return pairs

    def skip(self, line: str, why: str) -> None:
        self.draft.leave_out(f'"{line.strip()[:60]}" in {self.path}', why)


class ObjectPage(GodotPage):
    """The file of a room, a character or an item. A section that nobody asks for is reported."""

    def __init__(self, draft: Draft, path: str, text: str, kind: str) -> None:
        super().__init__(draft, path, text, kind)
        heading, profile, in_profile = "", list[str](), False
        parts: dict[str, list[str]] = {}
        for line in self.body.split("\n"):
            found = _HEADING.match(line)
            title = found[1].strip("#:*_ \t").lower() if found else ""
            # A profile may have headings of its own, so only the format's own end one.
            if title in _SECTIONS or (title and not in_profile):
                heading, in_profile = title, False
                continue
            if heading in ("properties", "components") and (thinker := _THINKER.match(line)):
                in_profile = bool(thinker[1])
                line = thinker[2] if in_profile else line
            (profile if in_profile else parts.setdefault(heading, [])).append(line)
        self.profile = "\n".join(profile).strip()
        texts = {
            f"## {title}" if title else "text above any heading": "\n".join(lines)
            for title, lines in parts.items()
        }
        self._sections = Stated(draft, kind, path, texts)
        self.properties = self.pairs(self.bullets("properties"))

    def section(self, name: str) -> str:
        return self._sections.text(f"## {name}")

    def bullets(self, name: str) -> list[str]:
        items: list[str] = []
        for line in self.section(name).split("\n"):
            if bullet := _BULLET.match(line):
                items += filter(None, [bullet[1].strip()])
            elif not _RULE.fullmatch(line):
                self.skip(line, f"under {name.title()}, but not a list item")
        return items

    def forget(self) -> None:
        """Keep the keys and sections of a file out of the report, which names it as a whole instead."""
        self.keys.part.unread.clear()
        self._sections.part.unread.clear()
