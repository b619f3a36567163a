"""Components. A module in this package is all that a new one needs."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import MappingProxyType
from typing import Any

from miniworld.world.fields import Component, Field


@cache
def fields_of(type_name: str) -> Mapping[str, Field[Any]]:
    """Every field declared for a type of object, by key."""
    fields: dict[str, Field[Any]] = {}
    for module_info in pkgutil.iter_modules(__path__):
        module = import_module(f"{__name__}.{module_info.name}")
        for value in vars(module).values():
            if isinstance(value, type) and issubclass(value, Component) and type_name in value.types:
                fields.update((field.key, field) for field in value.declared())
    return MappingProxyType(fields)
