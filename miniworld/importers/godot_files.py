"""The markdown of a Godot Miniworld vault, whose frontmatter only looks like YAML."""

import re
from dataclasses import dataclass
from pathlib import Path

from miniworld.importers.draft import as_name, read_text

_FRONTMATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"^# +(.*)\n?", re.MULTILINE)
# A profile may have headings of its own, so only these end one.
_HEADING = re.compile(
    r"^## +(Description|Aliases|Properties|Flags|Components|Exits|Connections|Contents)[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_PROFILE = re.compile(r"^[-*+] +thinker\.profile:(.*?)(?=^[-*+] +thinker\.|\Z)", re.DOTALL | re.MULTILINE)
_BULLET = re.compile(r"^[ \t]*[-*+] +(.*\S)", re.MULTILINE)
_LINK = re.compile(r"\[\[([^\]|]*)(?:\|[^\]]*)?\]\]")


def linked_name(text: str) -> str:
    link = _LINK.search(text)
    return as_name(link[1] if link else text)


def _pairs(lines: list[str]) -> dict[str, str]:
    split = (line.partition(":") for line in lines)
    return {key.strip().lower(): value.strip() for key, colon, value in split if colon}


@dataclass
class GodotPage:
    path: Path
    keys: dict[str, str]
    title: str
    body: str

    @classmethod
    def read(cls, path: Path) -> "GodotPage":
        text = read_text(path).replace("\xa0", " ")
        frontmatter = _FRONTMATTER.match(text)
        keys = _pairs(frontmatter[1].split("\n")) if frontmatter else {}
        body = text[frontmatter.end() :] if frontmatter else text
        title = _TITLE.search(body)
        if title:
            body = body[: title.start()] + body[title.end() :]
        return cls(path, keys, as_name(title[1]) if title else "", body.strip())

    def key(self, name: str) -> str:
        value = self.keys.get(name, "")
        return value[1:-1] if len(value) > 1 and value[0] == value[-1] == '"' else value

    def section(self, name: str) -> str:
        _, *parts = _HEADING.split(self.body)
        texts = (
            text for heading, text in zip(parts[::2], parts[1::2], strict=True) if heading.lower() == name
        )
        return "\n".join(texts).strip()

    def bullets(self, name: str) -> list[str]:
        return _BULLET.findall(_PROFILE.sub("", self.section(name)))

    @property
    def properties(self) -> dict[str, str]:
        return _pairs(self.bullets("properties"))

    @property
    def profile(self) -> str:
        found = (_PROFILE.search(self.section(name)) for name in ("properties", "components"))
        return next((match[1].strip() for match in found if match), "")
