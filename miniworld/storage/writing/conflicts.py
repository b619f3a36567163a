"""The file where a value goes when it loses to another, so that nothing is ever only overwritten."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from miniworld.storage.catalog import Catalog
from miniworld.storage.markdown.layout import CONFLICTS_FILE
from miniworld.storage.markdown.merge import Conflict
from miniworld.storage.markdown.yaml.edit import inline
from miniworld.world.components import possible_field
from miniworld.world.fields import Kind

_INTRODUCTION = (
    "Values that were replaced while two of you wrote at once. Take what you want, then delete this file.\n"
)


def _shown(catalog: Catalog, conflict: Conflict) -> str:
    value: Any = conflict.value
    record = catalog.files.get(conflict.path)
    field = possible_field(record.type, conflict.where[0]) if record else None
    if isinstance(value, dict) and "text" in value and not field:
        value = value["text"]
    elif type(value) is int and (conflict.where[-1] in ("to", "key") or (field and field.kind is Kind.LINK)):
        value = catalog.links.write(value) or f"#{value}"
    elif isinstance(value, dict) and type(value.get("to")) is int:
        value = value | {"to": catalog.links.write(value["to"])}
    return value if isinstance(value, str) else inline(value)


def keep(catalog: Catalog, conflicts: Iterable[Conflict]) -> None:
    text = "" if catalog.folder.exists(CONFLICTS_FILE) else _INTRODUCTION
    for conflict in conflicts:
        value = _shown(catalog, conflict)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", value))])
        text += f"\n## {conflict.path}: {'.'.join(conflict.where)}\n"
        text += f"{datetime.now():%Y-%m-%d %H:%M:%S}, {conflict.why}:\n{fence}\n{value}\n{fence}\n"
    catalog.folder.append(CONFLICTS_FILE, text.encode(errors="replace"))
