"""Puts right the slips in front matter that have only one meaning. Every line keeps its number.

Below the top level, only Miniworld's own keys are looked at: under a person's, such a line may be prose.
"""

import re
from functools import cache

from miniworld.typography import BULLETS, SPACES
from miniworld.world.components import fields_of
from miniworld.world.fields import CHARACTER, ITEM, ROOM, WORLD, Kind, key_spelling

_SLIP = re.compile(rf"(?m)：|^[ {SPACES}]*+(?:[\w -]++:\S|[{BULLETS}*]|-[^\s-])")
_INDENT = re.compile(rf"[ {SPACES}]*")
_TIGHT_COLON = re.compile(r"([^\W\d][\w -]{0,60}?)(?: ?：[^\S\r]*|:(?![\s:]|//|$))(.*)")
_ODD_BULLET = re.compile(rf"(?:[{BULLETS}][^\S\r]*|\* +|-(?=[^\W\d]|[\[\"]))(?=\S)")
_OPEN_KEY = re.compile(r"([\w -]+):\s*(?:#\s.*)?")


@cache
def _kinds() -> dict[str, Kind]:
    kinds = {key: f.kind for type in (WORLD, ROOM, CHARACTER, ITEM) for key, f in fields_of(type).items()}
    of_lore = ("keys", "secondary_keys", "characters", "except_characters")
    return kinds | {"types": Kind.MAP} | dict.fromkeys(of_lore, Kind.NAMES)


def _with_colon(text: str) -> str:
    tight = _TIGHT_COLON.fullmatch(text)
    # In `a:b: c`, the key is `a:b`.
    is_sound = tight and text[tight.end(1)] == ":" and re.match(r"[^\s\"'\[{]*:(?:\s|$)", tight[2])
    return text if is_sound or not tight else f"{tight[1]}: {tight[2]}"


def without_slips(front: str) -> str:
    """Mend a full-width colon, a colon with no space after it, and a list item with another bullet."""
    if not _SLIP.search(front):
        return front
    lines = front.split("\n")
    kind: Kind | None = None
    depth = 0
    for number, line in enumerate(lines):
        indent = len(line) - len(text := _INDENT.sub("", line, count=1))
        if not text.strip() or text.startswith("#"):
            continue
        depth = depth or indent
        lists = kind in (Kind.NAMES, Kind.LINKS, Kind.COMPONENTS, Kind.EXITS)
        if lists and indent == depth and (bullet := _ODD_BULLET.match(text)):
            text = "- " + text[bullet.end() :]
        elif not indent and not text.startswith("- "):
            text = _with_colon(text)
            key = _OPEN_KEY.fullmatch(text)
            kind, depth = _kinds().get(key_spelling(key[1])) if key else None, 0
        elif kind in (Kind.EXITS, Kind.MAP) and indent == depth:
            text = _with_colon(text)
        lines[number] = line[:indent] + text
    return "\n".join(lines)
