"""Miniworld: a living text world, kept as a folder of markdown.

The names in `__all__` are the Python API. Every other module and name is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from miniworld.api import open
    from miniworld.commands.engine.call import Call
    from miniworld.errors import Refusal, UserError
    from miniworld.gateways.wire.remote import connect
    from miniworld.minds.policies.own.observing import Observation
    from miniworld.runtime import Runtime
    from miniworld.sessions.protocol import Reply
    from miniworld.sessions.session import Session

__all__ = ["Call", "Observation", "Refusal", "Reply", "Runtime", "Session", "UserError", "connect", "open"]

# Imported on first use: worker processes import this package too, and need none of it.
_HOMES = {
    "Call": "commands.engine.call",
    "Observation": "minds.policies.own.observing",
    "Refusal": "errors",
    "Reply": "sessions.protocol",
    "Runtime": "runtime",
    "Session": "sessions.session",
    "UserError": "errors",
    "connect": "gateways.wire.remote",
    "open": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'miniworld' has no attribute {name!r}")
    return getattr(import_module(f"miniworld.{_HOMES[name]}"), name)
