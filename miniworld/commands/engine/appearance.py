"""How things look just now. Rules may vary that, and commands ask here without knowing about rules."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from miniworld.world.objects import WorldObject


class Describer(NamedTuple):
    """Neither function may change the world: screens and minds call them too."""

    #: Given an object, a viewer, the name of a detail or "", and the prose, it gives the text to show.
    #: That is None if there is nothing to say.
    text: Callable[[WorldObject, WorldObject | None, str, str], str | None]
    #: The names of an object's details.
    details: Callable[[WorldObject], Iterable[str]]


_describers: list[Describer] = []


def add_describer(describer: Describer) -> None:
    _describers.append(describer)


def description_of(obj: WorldObject, viewer: WorldObject | None) -> str:
    return _varied(obj, viewer, "", obj.description) or ""


def details_of(obj: WorldObject) -> list[str]:
    return [name for describer in _describers for name in describer.details(obj)]


def detail_text(obj: WorldObject, viewer: WorldObject, name: str, prose: str) -> str:
    """It is empty if the detail's rule will do the telling itself."""
    text = _varied(obj, viewer, name, prose)
    return obj.world.text("text:scenery.plain") if text is None else text


def _varied(obj: WorldObject, viewer: WorldObject | None, detail: str, prose: str) -> str | None:
    text: str | None = prose
    for describer in _describers:
        text = describer.text(obj, viewer, detail, text or "")
    return text
