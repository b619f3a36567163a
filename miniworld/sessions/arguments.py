"""Checks on what a view is asked, which may have come over a socket."""

from collections.abc import Mapping
from typing import Any, TypeVar

from miniworld.daemons.hub import Viewer
from miniworld.errors import UserError

T = TypeVar("T", int, str)


def argument(args: Mapping[str, Any], name: str, kind: type[T], default: T | None = None) -> T:
    value = default if args.get(name) is None else args[name]
    if not isinstance(value, kind):
        raise UserError(f"This view needs {name!r}, as {'text' if kind is str else 'a whole number'}.")
    return value


def require_wizard(viewer: Viewer | None) -> None:
    if viewer is None or not viewer.is_wizard:
        raise UserError("Only a wizard may see that.")
