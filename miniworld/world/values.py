"""Reads numbers, flags and durations as people type them."""

import math
import re
from typing import Any, TypeVar

from miniworld.typography import plain_marks

T = TypeVar("T", bool, int, float, str)

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(\d{1,18}|\d{0,18}\.\d{1,18})", re.ASCII)
WIDE_COMMAS = re.compile("[，、､﹐،]")
_COMMAS = re.compile(f",|{WIDE_COMMAS.pattern}")
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_SPAN = r"(\d{1,12}(?:\.\d+)?|\.\d+)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?|d(?:ays?)?)\s*"


def read_flag(value: object) -> bool | None:
    return _FLAGS.get(plain_marks(str(value)).strip().lower())


def read_number(value: object) -> int | float | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value if math.isfinite(value) else None
    text = plain_marks(str(value)).strip()
    if not _NUMBER.fullmatch(text):
        return None
    return float(text) if "." in text else int(text)


def read_seconds(value: object) -> int | float | None:
    """`8`, `8s`, `2 minutes` or `1h30m` as seconds; None unless it is above zero."""
    seconds = read_number(value)
    text = plain_marks(str(value)).strip().lower()
    if seconds is None and re.fullmatch(f"(?:{_SPAN})+", text):
        seconds = sum(float(amount) * _UNITS[unit[0]] for amount, unit in re.findall(_SPAN, text))
    if seconds is None or seconds <= 0:
        return None
    return int(seconds) if seconds == int(seconds) else seconds


def read_scalar(text: str) -> bool | int | float | str:
    """A property's value: a number or flag if it would be written back the same, else the text."""
    if text in ("true", "false"):
        return text == "true"
    number = read_number(text)
    return number if number is not None and str(number) == text else text


def convert_like(default: T, value: object) -> T:
    """The value in the default's type, or the default where it does not fit."""
    if value is None or isinstance(value, list | dict):
        return default
    converted: Any
    if isinstance(default, bool):
        converted = read_flag(value)
    elif isinstance(default, str):
        converted = str(value)
    else:
        number = read_number(value)
        converted = read_seconds(value) if number is None else number
    return default if converted is None else type(default)(converted)


def split_commas(text: str, most: int = 0) -> list[str]:
    """Part a list that was typed on one line, in any script. Past `most` parts, the rest stays as one."""
    return [part.strip() for part in _COMMAS.split(text, maxsplit=most) if part.strip()]
