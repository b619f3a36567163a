"""Three-way merging of a person's edit with what the engine has done meanwhile."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.yaml.edit import same
from miniworld.world.components import possible_field
from miniworld.world.fields import Kind

_BY_ENTRY = (Kind.EXITS, Kind.MAP, Kind.SECTIONS)
_COMMENT = re.compile(r"(?:^|[ \t])#(?!\d).*", re.MULTILINE)


class Conflict(NamedTuple):
    """A value that lost to what a person typed, or one of theirs that the engine could not keep."""

    path: str
    where: tuple[str, ...]
    value: Any
    why: str = "your edit replaced what the world had"


def _leaves(value: Any, where: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*where, key))
    else:
        yield where, value


def _parts(document: Document) -> dict[tuple[str, ...], Any]:
    parts = dict(_leaves(document.data, ("front",)))
    parts["comments",] = _COMMENT.findall(document.front.replace("\r", ""))
    for section in document.parts:
        key = ("body", section.title or "")
        parts[key] = parts.get(key, []) + document.body[section.start : section.end].split()
    return parts


def likely_ancestors(edited: Document, versions: Sequence[Document]) -> list[Document]:
    """The versions that an editor may have started from, newest first. `versions` is oldest first.

    A file put back just as it once was is no stale buffer, for nothing was typed into it: it is a
    decision to go back, and is measured against the latest version.
    """
    if len(versions) == 1:
        return list(versions)
    typed = _parts(edited)
    distances = []
    for version in versions:
        parts = _parts(version)
        distances.append(sum(parts.get(key) != typed.get(key) for key in parts.keys() | typed.keys()))
    least = min(distances)
    if least == 0:
        return [versions[-1]]
    return [version for version, distance in zip(versions, distances, strict=True) if distance == least][::-1]


def merges_by_entry(type: str, key: str) -> bool:
    field = possible_field(type, key)
    return field is not None and field.kind in _BY_ENTRY


class Merge:
    def __init__(self, path: str, type: str) -> None:
        self.path, self.type = path, type
        self.conflicts: list[Conflict] = []

    def fields(
        self, bases: Sequence[Mapping[str, Any]], typed: Mapping[str, Any], ours: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The fields that the world must change, with None for those to unset."""
        changes = {}
        for key in {**bases[0], **typed}:
            earlier = [base.get(key) for base in bases]
            value = self.value((key,), earlier, typed.get(key), ours.get(key))
            if not same(value, ours.get(key)):
                changes[key] = value
        return changes

    def value(self, where: tuple[str, ...], bases: Sequence[Any], typed: Any, ours: Any) -> Any:
        if same(typed, bases[0]) or same(typed, ours):
            return ours
        whole_field = len(where) == 1
        if merges_by_entry(self.type, where[0]) and (
            whole_field or all(isinstance(side, dict) for side in (bases[0], typed, ours))
        ):
            bases = [base if isinstance(base, dict) else {} for base in bases]
            typed, ours = typed or {}, ours or {}
            merged = {
                name: self.value(
                    (*where, name), [base.get(name) for base in bases], typed.get(name), ours.get(name)
                )
                for name in typed | ours
            }
            merged = {name: value for name, value in merged.items() if value is not None}
            return (merged or None) if whole_field else merged
        if ours is not None and not all(same(ours, base) for base in bases):
            self.conflicts.append(Conflict(self.path, where, ours))
        return typed
