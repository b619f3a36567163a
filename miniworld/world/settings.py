"""What may stand under `settings:` in world.md. Whoever reads a setting gives its default."""

import difflib
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from miniworld.config import Config
from miniworld.world.fields import key_spelling
from miniworld.world.text import listing
from miniworld.world.values import read_flag, read_number, read_seconds


class Setting(NamedTuple):
    # Gives None for a value that it cannot use.
    read: Callable[[Any], Any]
    takes: str


def _number(most: float = math.inf) -> Setting:
    def read(value: object) -> float | None:
        number = read_number(value)
        return number if number is not None and 0 <= number <= most else None

    return Setting(read, "a number from 0" + (" up" if most == math.inf else f" to {most}"))


def _choice(*choices: str) -> Setting:
    def read(value: object) -> str | None:
        return word if (word := str(value).strip().lower()) in choices else None

    return Setting(read, listing(choices, "or"))


_SWITCH = Setting(read_flag, "on or off")
_SPAN = Setting(lambda value: 0 if read_number(value) == 0 else read_seconds(value), "a time such as 10s")
_TEXT = Setting(lambda value: value if isinstance(value, str) else None, "a word or two")

SETTINGS = {
    **dict.fromkeys(("menu", "novelty", "recall", "lore", "goals", "wants", "sharing", "dreaming"), _SWITCH),
    **dict.fromkeys(("carry_limit", "max_score", "quota"), _number()),
    **dict.fromkeys(("autosave", "step"), _SPAN),
    "residents_win": _SWITCH,
    "game": _SWITCH,
    "spoilers": _SWITCH,
    "narrator": _SWITCH,
    "stir": _SPAN,
    "language": _TEXT,
    "lookups": _number(10),
    "temperature": _number(2),
    "policy": _choice("auto", "guided", "free"),
    "prompt_form": _choice("script", "chat"),
}


def read_setting(stated: Mapping[str, Any], name: str) -> Any:
    """Give a setting's value however its name is spelt, or None if it is missing or unusable."""
    value = stated.get(name)
    if value is None:
        value = next((inner for key, inner in stated.items() if key_spelling(key) == name), None)
    return None if value is None else SETTINGS[name].read(value)


def setting_mistake(typed: str, value: object) -> tuple[str, str] | None:
    """Give the cause and the remedy, if this setting would do nothing."""
    name = key_spelling(typed)
    if name in SETTINGS:
        if SETTINGS[name].read(value) is not None:
            return None
        return f"`{typed}` cannot be `{str(value)[:60]}`.", f"It takes {SETTINGS[name].takes}."
    if name in Config.settings():
        return f"`{name}` is yours to choose, and not a world's.", f"Use `miniworld config {name}`."
    close = difflib.get_close_matches(name[:60], SETTINGS, 1)
    remedy = f"Did you mean `{close[0]}`?" if close else f"There are {listing(sorted(SETTINGS))}."
    return f"There is no setting called `{typed[:60]}`.", remedy
