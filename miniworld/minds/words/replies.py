"""Takes the wrapping off a model's reply: JSON, markdown, and lines that it wrote for other people."""

import json
import re
from collections.abc import Iterator, Sequence

from miniworld.language.words import pattern_for

# Matches one field at a time, so that JSON cut short or wrapped in prose still gives what it has.
_FIELD = re.compile(r'"(\w+)"\s*:\s*"((?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*)("?)')
_DECORATION = re.compile(
    r"^(?:[\s>`#•]|[-*+]\s|\d+[.)]\s|\**(?:command|action|move|response|output)\**\s*:\**)+", re.IGNORECASE
)


def json_fields(text: str) -> dict[str, tuple[str, bool]]:
    """Give each text field, and whether it was cut short."""
    return {
        key.lower(): (json.loads(f'"{value}"', strict=False), not closed)
        for key, value, closed in _FIELD.findall(text)
    }


def own_part(text: str, others: Sequence[str]) -> str:
    """Cut a reply where the model goes on to write someone else's turn."""
    names = pattern_for((*others, "User", "Player", "Human"), text)
    # Within a line only a label counts, since a speaker may well report what another says.
    turn = re.search(
        rf"\n[\s*>]*(?:{names})\b\**(?::| (?:says|asks|replies|answers|whispers)\b)"
        rf'|(?<=[.!?…"”]) +\**(?:{names})\**:',
        text,
    )
    return text[: turn.start()] if turn and text[: turn.start()].strip() else text


def undecorated_lines(text: str, name: str) -> Iterator[str]:
    """Give each line without its bullet, fence, emphasis or label."""
    for line in text.splitlines():
        line = (
            _DECORATION.sub("", line) if not line.lstrip().startswith("```") or line.count("```") > 1 else ""
        )
        line = re.sub(rf"^\**{pattern_for([name], line)}\**:\**\s*", "", line).strip(" `")
        line = re.sub(r"^\*{1,2}(.+)\*{1,2}$", r"\1", line) if line.count("*") in (2, 4) else line
        if line := re.sub(r"^[*_]*(@?[\w-]+)[*_]*:?[*_]*(?=\s|$)", r"\1", line).strip():
            yield line
