"""What a character needs or does again and again, and what meets a need."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from miniworld.typography import name_key
from miniworld.world.fields import CHARACTER, ITEM, ROOM, WIZARD, Component, Field, Kind
from miniworld.world.values import read_number, read_seconds

_USUAL_PERIOD = 3600
_EVERY = re.compile(r"[\s,(]+every\b", re.IGNORECASE)
_BY = re.compile(r"\s+by\b", re.IGNORECASE)


class Need(NamedTuple):
    name: str
    #: World seconds from being met to being felt again.
    period: float


def split_period(text: str) -> tuple[str, float | None]:
    """Part `tea every 20 minutes` or `tea every hour`. With no such ending, give the whole and None."""
    if marks := list(_EVERY.finditer(text)):
        span = text[marks[-1].end() :].strip(" .)")
        if period := read_seconds(span) or (span.isalpha() and read_seconds(f"1 {span}")):
            return text[: marks[-1].start()].strip(), period
    return text.strip(), None


def _mistake_in_needs(entries: Sequence[str]) -> tuple[str, str] | None:
    for entry in entries:
        name = split_period(entry)[0]
        if _EVERY.search(f" {name}") or name.rstrip("smhd ")[-1:].isdigit():
            return f"`{entry[:60]}` is no need.", "Write one as `tea`, or `tea every 20 minutes`."
    return None


def _mistake_in_meets(entries: Sequence[str]) -> tuple[str, str] | None:
    for entry in entries:
        if any(len(verb.split()) != 1 for verb in _BY.split(entry)[1:]):
            return f"`{entry[:60]}` names no one verb.", "Write `hunger`, or `hunger by eat`."
    return None


class Needy(Component):
    types = (CHARACTER,)

    stated_needs = Field[list[str]](
        Kind.NAMES,
        [],
        "What they need, such as `tea every 20 minutes`.",
        set_by=WIZARD,
        inherited=True,
        key="needs",
        mistake=_mistake_in_needs,
    )
    routines = Field(
        Kind.SECTION, "", "What they do again and again.", heading="Routines", set_by=None, inherited=True
    )
    last_met = Field[dict[str, Any]](
        Kind.MAP, {}, "When each need was last met and each routine begun, in world time.", set_by=None
    )

    @property
    def needs(self) -> list[Need]:
        parted = map(split_period, self.stated_needs)
        return [Need(name_key(name), period or _USUAL_PERIOD) for name, period in parted]

    def met_at(self, name: str) -> float | None:
        """When a need was met or a routine begun. A time after now, from a clock set back, is none."""
        at = read_number(self.last_met.get(name))
        return at if at is not None and at <= self.obj.world.clock else None

    def pressure(self, need: Need) -> float:
        """How many of its periods have passed: it is felt from 1. One that was never met is just due."""
        at = self.met_at(need.name)
        return 1.0 if at is None else (self.obj.world.clock - at) / need.period


class Provider(Component):
    types = (ROOM, CHARACTER, ITEM)

    stated_meets = Field[list[str]](
        Kind.NAMES,
        [],
        "The needs that it meets, such as `hunger` or `hunger by eat`.",
        inherited=True,
        key="meets",
        mistake=_mistake_in_meets,
    )

    @property
    def meets(self) -> dict[str, str]:
        """Each need, with the verb that meets it if one is named."""
        parted = ((*_BY.split(entry), "") for entry in self.stated_meets)
        return {name_key(need): name_key(verb) for need, verb, *_ in parted}
