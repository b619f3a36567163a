"""Reads front matter as people type it. Every scalar stays text until a field gives it a meaning."""

import math
import re
from collections.abc import Iterator
from typing import Any

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent
from yaml import SequenceStartEvent as ListStartEvent

from miniworld.storage.disk.faults import MAX_YAML_DEPTH, MAX_YAML_VALUES, PastLimit, Unreadable
from miniworld.typography import SPACES, plain_marks, unquoted
from miniworld.world.link_forms import DESTINATION
from miniworld.world.text import clean

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

# YAML takes `#3` for a comment and `[[A]]` or `{{date}}` for nesting, and knows no curly quotes. Their
# punctuation is swapped for Unicode noncharacters while parsing; one for one, so that positions hold.
_PUNCTUATION = "[]{}#,:"
_STAND_INS = "".join(chr(0xFDD0 + index) for index in range(len(_PUNCTUATION)))
_MASK, _UNMASK = str.maketrans(_PUNCTUATION, _STAND_INS), str.maketrans(_STAND_INS, _PUNCTUATION)
_MISREAD = re.compile(
    r"""\[(?<!["']\[)\[(?!["'{])[^\[\]"\n]+\]\]"""
    rf"|\[(?<![\"']\[)[^\[\]\"\n]*+\]{DESTINATION}"
    r'|“[^“”"\n]*+”|„[^„“"\n]*+“|«[^«»"\n]*+»|「[^「」"\n]*+」|\{\{[^{}"\n]*\}\}'
    r"|#(?:(?<=[:,] #)|(?<=:  #)|(?<=\[#))(?=\d+[ \t]*(?:[,\]}#\r\n]|$))"
    r"|#(?:(?<=- #)|(?<=\[#)|(?<=, #))(?=[\w/-]+[ \t]*(?:[,\]\r\n]|$))"
)
# Text copied from a web page has no-break spaces where YAML needs plain ones.
_ODD_SPACE = re.compile(f"[{SPACES}]")
_PASTED_SPACE = re.compile(
    rf"^[ {SPACES}-]+|[:,\"'\]}}][{SPACES}](?=[ {SPACES}]*+(?:[\"'\[{{]|\r?$))|:[{SPACES}]", re.MULTILINE
)
_INTEGER = re.compile(r"0|-?[1-9]\d{0,99}", re.ASCII)
_DECIMAL = re.compile(r"-?(\d+\.\d*|\.\d+|\d+(?=e))(e[-+]\d+)?", re.ASCII)
NULLS = ("", "~", "null", "Null", "NULL")
_WORDS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}


class Bare(str):
    """A scalar that was typed without quotes, and so may be a number or a flag."""

    __slots__ = ()


def plain(value: Any) -> Any:
    """Plain data, with numbers, `true` and `false` read. `no`, `22:30` and `007` stay text."""
    if isinstance(value, Bare):
        if value in NULLS:
            return None
        digits = plain_marks(value)
        if _INTEGER.fullmatch(digits):
            return int(digits)
        if _DECIMAL.fullmatch(digits) and math.isfinite(number := float(digits)):
            return number
        return _WORDS.get(value, clean(str(value)))
    if isinstance(value, dict):
        return {clean(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [plain(inner) for inner in value]
    return clean(value) if isinstance(value, str) else value


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, Bare) and value in NULLS)


def mask(text: str) -> str:
    if not text.isascii():
        text = _PASTED_SPACE.sub(lambda match: _ODD_SPACE.sub(" ", match[0]), text)
    return _MISREAD.sub(lambda match: match[0].translate(_MASK), text)


def scalar_of(event: Any) -> str:
    """Give a key or a value as it was meant. Curly quotes round it do what straight ones would."""
    value: str = event.value
    if not value.isascii():
        value = value.translate(_UNMASK)
        if not event.style and (inner := unquoted(value)) != value:
            return inner
    return value if event.style else Bare(value)


def events(text: str) -> Iterator[Any]:
    return iter(_Loader(mask(text)).get_event, None)


def read_yaml(text: str, first_line: int = 1) -> tuple[dict[str, Any], list[tuple[str, int]]]:
    """The mapping, and each key that was given twice with its line. The later value counts."""
    try:
        return _build(text, first_line)
    except yaml.MarkedYAMLError as error:
        raise _explain(error, text, first_line) from error
    except yaml.reader.ReaderError as error:
        line = first_line + text.encode()[: error.position].count(b"\n")
        raise Unreadable("The front matter holds a control character.", "Delete it.", line) from error


def _build(text: str, first_line: int) -> tuple[dict[str, Any], list[tuple[str, int]]]:
    # Built from parser events: PyYAML's own loader recurses in C, where deep nesting crashes the process.
    top: list[Any] = []
    holder: Any = top
    key: str | None = None
    stack: list[tuple[Any, str | None, int]] = []
    anchors: dict[str, tuple[Any, int]] = {}
    repeated: list[tuple[str, int]] = []
    count = 0
    value: Any
    for event in events(text):
        kind = type(event)
        if kind is ScalarEvent:
            value = scalar_of(event)
            if key is None and holder.__class__ is dict:
                key = str(value)
                if key in holder:
                    repeated.append((value, first_line + event.start_mark.line))
                continue
            if event.anchor:
                anchors[event.anchor] = value, 1
        elif kind is MappingStartEvent or kind is ListStartEvent:
            value = {} if kind is MappingStartEvent else []
        elif kind is MappingEndEvent or kind is SequenceEndEvent:
            finished = holder
            holder, anchor, count_before = stack.pop()
            if anchor:
                anchors[anchor] = finished, count - count_before
            continue
        elif kind is AliasEvent:
            if event.anchor not in anchors:
                raise _refusal(f"*{event.anchor} names no anchor.", "Put it in quotes.", event, first_line)
            value, size = anchors[event.anchor]
            count += size
            if count <= MAX_YAML_VALUES and len(stack) + _depth(value) > MAX_YAML_DEPTH:
                raise _too_deep(event, first_line)
        else:
            continue
        count += 1
        if count > MAX_YAML_VALUES:
            cause = f"The front matter has more than {MAX_YAML_VALUES:,} values, aliases counted in full."
            raise PastLimit(cause, "Make it smaller.", first_line + event.start_mark.line)
        if holder.__class__ is list:
            holder.append(value)
        elif key is None:
            raise _refusal("A list or mapping is used as a key.", "Put it in quotes.", event, first_line)
        elif key == "<<" and kind is AliasEvent and isinstance(value, dict):
            holder.update({**value, **holder})
        else:
            holder[key] = value
        key = None
        if kind is MappingStartEvent or kind is ListStartEvent:
            stack.append((holder, event.anchor, count))
            holder = value
            if len(stack) > MAX_YAML_DEPTH:
                raise _too_deep(event, first_line)
    if not top or is_blank(top[0]):
        return {}, []
    if len(top) > 1 or not isinstance(top[0], dict):
        cause = "The front matter is not a list of `key: value` lines."
        raise Unreadable(cause, "Put a colon and a space after each key.", first_line)
    return top[0], repeated


def _depth(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None else 1 + max(map(_depth, inner), default=0)


def _refusal(cause: str, remedy: str, event: Any, first_line: int) -> Unreadable:
    return Unreadable(cause, remedy, first_line + event.start_mark.line)


def _too_deep(event: Any, first_line: int) -> Unreadable:
    cause = f"The front matter is nested more than {MAX_YAML_DEPTH} deep."
    return PastLimit(cause, "Flatten it.", first_line + event.start_mark.line)


def _explain(error: yaml.MarkedYAMLError, text: str, first_line: int) -> Unreadable:
    problem = error.problem or "it cannot be read"
    # An unclosed quote or bracket is noticed far from where it opened.
    opened = error.context_mark and re.search("flow|quoted|simple key", error.context or "")
    mark = error.context_mark if opened else error.problem_mark
    lines = text.split("\n")
    for suspect in (error.problem_mark, mark):
        if suspect and suspect.line < len(lines) and re.match(r" *\t", lines[suspect.line]):
            return Unreadable("A tab indents this line.", "Use spaces.", first_line + suspect.line)
    remedy = "Check the indentation, and put text that has punctuation in quotes."
    if "mapping values" in problem:
        remedy = "Put text that has a colon in quotes, or line the key up with its neighbours."
    elif opened:
        remedy = "Close the quote or bracket, or add the missing colon."
    return Unreadable(f"Broken YAML: {problem}.", remedy, first_line + (mark.line if mark else 0))
