"""Changes front matter by splicing, so that every byte which need not change stays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.markdown.yaml.read import Bare, events, plain, read_yaml, scalar_of

_SAFE = re.compile(r"[^\W\d_][\w .'’()/!+-]*(?<! )")
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f-\xa0\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
# Other YAML readers take these for flags or nothing.
_RESERVED = {"true", "false", "yes", "no", "on", "off", "null"}
_FLOW_WIDTH = 100
# A longer key must be introduced by `?`.
_MAX_SIMPLE_KEY = 250


@dataclass
class _Span:
    """Where a value stands in the text."""

    start: int
    end: int
    column: int
    block: bool = False
    entries: dict[str, tuple["_Span", "_Span"]] = field(default_factory=dict)
    items: list["_Span"] = field(default_factory=list)


def same(one: Any, other: Any) -> bool:
    """Equality that tells 1 from true and a quoted number from a bare one."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(value, other[key]) for key, value in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    one, other = plain(one), plain(other)
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key, ' ')}: {inline(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(inline, value))
        # Without the spaces, a list in a list would read as a link.
        return f"[ {items} ]" if items.startswith("[") else f"[{items}]"
    if isinstance(value, Bare) and (re.fullmatch(r"[\w.+-]+(:\d\d)*", value) and value != "-"):
        return str(value)
    if isinstance(value, Bare):
        value = plain(value)
    if isinstance(value, str):
        if _SAFE.fullmatch(value) and value.lower() not in _RESERVED:
            return value
        return '"' + _NEEDS_ESCAPE.sub(lambda m: _ESCAPES.get(m[0], f"\\u{ord(m[0]):04x}"), value) + '"'
    return "null" if value is None else str(value).lower()


def _key(key: str, separator: str) -> str:
    text = inline(str(key))
    return f"? {text}{separator}" if len(text) > _MAX_SIMPLE_KEY else text


def _entry(key: str, value: Any, column: int, newline: str) -> str:
    """One `key: value`, from its first character to its last."""
    head = _key(key, newline + " " * column) + ":"
    flow = inline(value)
    if not value or not isinstance(value, dict | list):
        return f"{head} {flow}"
    indent = newline + " " * (column + 2)
    fits = column + len(head) + len(flow) < _FLOW_WIDTH
    if isinstance(value, dict) and not (column and fits):
        return head + "".join(indent + _entry(k, v, column + 2, newline) for k, v in value.items())
    if isinstance(value, list) and not fits:
        return head + "".join(f"{indent}- {inline(item)}" for item in value)
    return f"{head} {flow}"


def _span(event: Any, stream: Iterator[Any], text: str) -> _Span:
    span = _Span(event.start_mark.index, event.end_mark.index, event.start_mark.column)
    if not isinstance(event, yaml.CollectionStartEvent):
        span.end = span.start + len(text[span.start : span.end].rstrip(" \t\r\n"))
        span.block = getattr(event, "style", "") in ("|", ">")
        return span
    span.block = not event.flow_style
    for inner in stream:
        end = inner.end_mark.index
        if isinstance(inner, yaml.CollectionEndEvent):
            break
        last = _span(inner, stream, text)
        if isinstance(event, yaml.MappingStartEvent):
            key, last = last, _span(next(stream), stream, text)
            span.entries[scalar_of(inner)] = key, last
        else:
            span.items.append(last)
        span.end = last.end
    if not span.block:
        span.end = end
    return span


def _top(text: str) -> _Span:
    stream = events(text)
    for event in stream:
        if isinstance(event, yaml.MappingStartEvent):
            return _span(event, stream, text)
    return _Span(len(text), len(text), 0, block=True)


def line_of(text: str, path: tuple[str | int, ...]) -> int:
    """The line, counted from 0, of the deepest part of a path of keys and list positions that exists."""
    span, position = _top(text), 0
    for step in path:
        keys = {key.casefold(): entry for key, entry in span.entries.items()}
        if isinstance(step, int) and step < len(span.items):
            span = span.items[step]
            position = span.start
        elif entry := span.entries.get(str(step)) or keys.get(str(step).casefold()):
            position, span = entry[0].start, entry[1]
        else:
            break
    return text.count("\n", 0, position)


def _line_end(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)


def _scalars(span: _Span) -> Iterator[_Span]:
    inner = [*span.items, *(part for entry in span.entries.values() for part in entry)]
    for part in inner:
        yield from _scalars(part)
    if not inner:
        yield span


def _comments(text: str, key: _Span, value: _Span) -> list[str]:
    """Those on the lines of an entry. They outlive it."""
    gaps, position = [], key.end
    for scalar in _scalars(value):
        gaps.append(text[position : scalar.start])
        position = scalar.end
    gaps.append(text[position : _line_end(text, value.end)])
    return re.findall(r"#[^\r\n]*", "\n".join(gaps))


def _splices(
    text: str, span: _Span, old: dict[str, Any], new: dict[str, Any], newline: str
) -> Iterator[tuple[int, int, str]]:
    column = next(iter(span.entries.values()))[0].column if span.entries else 0
    added = ""
    for name, (key, value) in span.entries.items():
        if name in old and name not in new:
            comments = "".join(" " * column + comment + newline for comment in _comments(text, key, value))
            yield text.rfind("\n", 0, key.start) + 1, _line_end(text, value.end), comments
    for name, wanted in new.items():
        if name in old and same(old[name], wanted):
            continue
        if name not in span.entries:
            line = " " * column + _entry(name, wanted, column, newline) + newline
            if name == "id" and span.entries and span.column == 0:
                first = text.rfind("\n", 0, span.start) + 1
                yield first, first, line
            else:
                added += line
            continue
        key, value = span.entries[name]
        nested = isinstance(wanted, dict) and isinstance(old[name], dict) and wanted and value.entries
        if nested and (value.block or wanted.keys() == old[name].keys()):
            yield from _splices(text, value, old[name], wanted, newline)
        elif value.block and value.items and isinstance(wanted, list) and wanted:
            yield from _list_splices(text, value, old[name], wanted, newline)
        elif not span.block or (value.start < value.end and not value.block and old[name]):
            yield value.start, value.end, inline(wanted)
        else:
            yield key.start, value.end, _entry(name, wanted, column, newline)
    if added:
        end = _line_end(text, span.end)
        yield end, end, added


def _list_splices(
    text: str, span: _Span, old: list[Any], new: list[Any], newline: str
) -> Iterator[tuple[int, int, str]]:
    for item, before, after in zip(span.items, old, new, strict=False):
        if same(before, after):
            continue
        if item.entries and isinstance(after, dict) and after.keys() == before.keys():
            yield from _splices(text, item, before, after, newline)
        else:
            yield item.start, item.end, inline(after)
    start = _line_end(text, span.items[min(len(old), len(new)) - 1].end)
    dash = " " * max(0, text.rfind("-", 0, span.items[0].start) - text.rfind("\n", 0, span.start) - 1)
    if len(old) != len(new):
        added = "".join(f"{dash}- {inline(item)}{newline}" for item in new[len(old) :])
        yield start, _line_end(text, span.end), added


def _apply(text: str, splices: list[tuple[int, int, str]]) -> str:
    pieces, position = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def _attempts(text: str, old: dict[str, Any], new: dict[str, Any], newline: str) -> Iterator[str]:
    top = _top(text)
    if top.block:
        yield _apply(text, list(_splices(text, top, old, new, newline)))
        # Anchors or repeated keys got in the way: write out the keys concerned, leaving the comments.
        changed = {
            key for key in old | new if key not in old or key not in new or not same(old[key], new[key])
        }
        kept = {key: value for key, value in old.items() if key not in changed}
        cut = _apply(text, list(_splices(text, top, old, kept, newline)))
        yield cut + "".join(_entry(k, v, 0, newline) + newline for k, v in new.items() if k in changed)
    comments = re.findall(r"(?m)^[ \t]*(#.*\n)", text)
    yield "".join(comments) + "".join(_entry(key, value, 0, newline) + newline for key, value in new.items())


def edit_yaml(
    text: str, old: dict[str, Any], new: dict[str, Any], newline: str
) -> tuple[str, dict[str, Any]]:
    """Text that reads as `new`, and what it reads as. No result is trusted until it has been read back."""
    problem = Unreadable("The front matter cannot hold a value.", "Give it a simpler one.")
    for attempt in _attempts(text, old, new, newline):
        try:
            result, _ = read_yaml(attempt)
        except Unreadable as error:
            problem = error
            continue
        if same(result, new):
            return attempt, result
    raise problem
