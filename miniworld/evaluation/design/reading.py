"""Reads the values of a scenario file, and words each mistake with its line."""

from __future__ import annotations

import difflib
import hashlib
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from miniworld.errors import UserError
from miniworld.language.times import DAY
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.expressions import Expression, read_expression
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.yaml.read import Bare, is_blank
from miniworld.world.fields import key_spelling
from miniworld.world.link_forms import is_link, target_of
from miniworld.world.text import clean, fill, listing
from miniworld.world.values import read_flag, read_number, read_seconds

_TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?")


@dataclass(frozen=True)
class Time:
    """A time of day, or a span from the start of the run."""

    seconds: float
    of_day: bool

    def after(self, start: float) -> float:
        return start + ((self.seconds - start) % DAY if self.of_day else self.seconds)


@dataclass(frozen=True)
class Value:
    """One value of the front matter, which knows where it stands."""

    raw: Any
    path: Path
    document: Document
    where: tuple[str | int, ...] = ()
    #: What each `{name}` stands for; None while they are still being read.
    variables: Mapping[str, str] | None = None
    #: Where it was typed, if that was on the command line and not in the file.
    flag_name: str = ""

    def __bool__(self) -> bool:
        return not is_blank(self.raw)

    def fail(self, cause: str) -> NoReturn:
        raise UserError(f"{self.place}: {cause}")

    @property
    def place(self) -> str:
        return self.flag_name or f"{self.path}:{self.document.line_of(*self.where)}"

    def expected(self, what: str) -> NoReturn:
        key = next((part for part in reversed(self.where) if isinstance(part, str)), "this")
        self.fail(f"`{key}` takes {what}.")

    def _inner(self, raw: Any, step: str | int) -> Value:
        return replace(self, raw=raw, where=(*self.where, step))

    def _filled(self, text: str) -> str:
        if self.variables is None:
            return clean(text).strip()
        for name in re.findall(r"\{([^\W\d]\w*)\}", text):
            if name not in self.variables:
                self.fail(
                    f"Nothing stands for {{{name}}}. Give it under `values`, or in each of the `variants`."
                )
        return clean(fill(text, self.variables)).strip()

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.raw, dict) and not self._is_variable

    @property
    def _is_variable(self) -> bool:
        """YAML reads an unquoted `{name}` as a mapping with one key and no value."""
        raw = self.raw
        return (
            isinstance(raw, dict)
            and len(raw) == 1
            and all(k.isidentifier() and v == "" and self.variables for k, v in raw.items())
        )

    def entries(self) -> dict[str, Value]:
        """A mapping whose keys are the user's."""
        if self and not self.is_mapping:
            self.expected("indented `name: value` lines")
        return {self._filled(key): self._inner(raw, key) for key, raw in (self.raw if self else {}).items()}

    def keyed(self, known: Collection[str], others: Collection[str] = ()) -> dict[str, Value]:
        """A mapping with these keys, of which a missing one is blank. `others` are passed over."""
        found = {key: replace(self, raw=None) for key in known}
        for key, value in self.entries().items():
            if key_spelling(key) in known:
                found[key_spelling(key)] = value
            elif key_spelling(key) not in others:
                close = difflib.get_close_matches(key_spelling(key), known, 1)
                hint = f"Did you mean `{close[0]}`?" if close else f"The keys here are {listing(known)}."
                value.fail(f"`{key}` means nothing here. {hint}")
        return found

    def items(self) -> list[Value]:
        """A list, or a single value as a list of one."""
        if isinstance(self.raw, list):
            return [self._inner(raw, index) for index, raw in enumerate(self.raw) if not is_blank(raw)]
        return [self] if self else []

    def text(self) -> str:
        if self._is_variable:
            return self._filled(f"{{{next(iter(self.raw))}}}")
        if self and not isinstance(self.raw, str):
            self.expected("text; put it in quotes if it holds a colon or starts with a bracket")
        return self._filled(self.raw) if self else ""

    def name(self) -> str:
        return without_link(self.text())

    def names(self) -> list[Value]:
        """A list, which may also be typed as `Ada, Tom`."""
        if type(self.raw) is Bare and "," in self.raw:
            parts = filter(str.strip, self.raw.split(","))
            return [replace(self, raw=part) for part in parts]
        return self.items()

    def whole(self, default: int, most: int = 10_000_000) -> int:
        number = read_number(self.text()) if self else default
        if not isinstance(number, int) or not 0 <= number <= most:
            self.expected(f"a whole number from 0 to {most}")
        return number

    def flag(self) -> bool:
        flag = read_flag(self.text()) if self else False
        return self.expected("on or off") if flag is None else flag

    def choice(self, choices: Sequence[str]) -> str:
        """One of these words, by default the first."""
        word = self.text().lower() or choices[0]
        return word if word in choices else self.expected(listing(choices, "or"))

    def expression(self) -> Expression:
        try:
            return read_expression(self.text())
        except RuleError as error:
            self.fail(str(error))

    def time(self) -> Time | None:
        if not self:
            return None
        if found := _TIME_OF_DAY.fullmatch(self.text()):
            return Time(int(found[1]) * 3600 + int(found[2]) * 60 + int(found[3] or 0), True)
        # A bare 5 could be five seconds or five o'clock.
        seconds = read_seconds(self.text()) if read_number(self.text()) is None else None
        if seconds is None:
            self.expected("a time of day such as 17:00, or a span such as 10m")
        return Time(seconds, False)


def digest(meaning: object) -> str:
    return hashlib.sha256(json.dumps(meaning).encode()).hexdigest()


def without_link(text: str) -> str:
    return target_of(text).rpartition("/")[2] if is_link(text) else text
