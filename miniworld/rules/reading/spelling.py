"""How the name of a property in a rule finds its key in a file."""

import re
from functools import lru_cache
from typing import Any

from miniworld.typography import name_key


@lru_cache(maxsize=4_096)
def folded(key: str) -> str:
    return re.sub(r"[ -]", "_", name_key(key))


def spelling(props: dict[str, Any], name: str) -> str:
    """How a file spells a property: `lamp_oil` also finds `Lamp oil`."""
    if name in props:
        return name
    wanted = folded(name)
    return next((key for key in props if folded(key) == wanted), name)
