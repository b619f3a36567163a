"""Components. A module in this package is all that a new one needs."""

import pkgutil
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import import_module
from types import MappingProxyType
from typing import Any

from miniworld.world.fields import WORLD, Component, Field

# The key under which an object lists the components that it has beyond those of its type.
GIVEN = "components"


@cache
def _declared() -> list[type[Component]]:
    modules = [import_module(f"{__name__}.{info.name}") for info in pkgutil.iter_modules(__path__)]
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Component) and value.__module__ == module.__name__
    ]


@cache
def optional() -> Mapping[str, type[Component]]:
    """The components that a file can give to an object, by the name that it lists them under."""
    return {each.__name__.lower(): each for each in _declared() if each.optional or not each.types}


@lru_cache(maxsize=1024)
def components_of(type_name: str, *given: str) -> frozenset[type[Component]]:
    """Those of the type, those given by name, and all that they bring. An unknown name gives nothing."""
    found = [each for each in _declared() if type_name in each.types]
    if type_name not in ("", WORLD):
        found += [optional()[name] for name in map(str.lower, given) if name in optional()]
    for component in found:
        found += [each for each in component.brings if each not in found]
    return frozenset(found)


@lru_cache(maxsize=1024)
def fields_of(type_name: str, *given: str) -> Mapping[str, Field[Any]]:
    """Every field of those components, by key."""
    held = components_of(type_name, *given)
    return MappingProxyType({f.key: f for each in _declared() if each in held for f in each.declared()})


def possible_field(type_name: str, key: str) -> Field[Any] | None:
    """The field that this key would be if an object of this type were given every component."""
    return fields_of(type_name, *optional()).get(key)
