"""Finds what the modules of a package declare, so that adding a file is all the registering there is."""

import pkgutil
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")


def declared_in(package: str, kind: type[T]) -> list[T]:
    """Give each module-level value of this kind once, in the order of the modules' names."""
    found: dict[int, T] = {}
    for info in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        values = vars(import_module(info.name)).values()
        found.update((id(value), value) for value in values if isinstance(value, kind))
    return list(found.values())
