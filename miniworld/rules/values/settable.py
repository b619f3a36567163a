"""Which names a rule's `Set`, `Add` and `Subtract` may be given."""

from miniworld.rules.book import book_of
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.spelling import spelling
from miniworld.rules.values.scope import FACTS
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.fields import WORLD
from miniworld.world.objects import WorldObject
from miniworld.world.reserved import VAULT_KEYS, is_reserved
from miniworld.world.settings import SETTINGS

SWITCHES = {"light": (Item.light, Item), "fixed": (Item.fixed, Item), "dark": (Location.dark, Location)}
_NEVER_PROPERTIES = ("description", "profile", "rules", "exits")
_STEP_FOR = {"location": "Move", "hidden": "Hide", "container": "Open", "locked": "Lock", "score": "Score"}


def require_settable(obj: WorldObject, name: str) -> None:
    """Refuse a name that Miniworld keeps, where a property of that name would only seem to change it.

    A word such as `found` or `locked` is the builder's own if some rule reads it back.
    """
    of_vault = obj.type == WORLD and (name in VAULT_KEYS or name in SETTINGS)
    if name not in FACTS and name not in obj.declared and not is_reserved(name) and not of_vault:
        return
    props = obj.props
    is_stated = spelling(props, name) in props
    if name in FACTS:
        allowed = is_stated or (name in SWITCHES and obj.has(SWITCHES[name][1]))
    elif name in _NEVER_PROPERTIES:
        allowed = is_stated and name in book_of(obj.world).names_read
    else:
        allowed = is_stated or name in book_of(obj.world).names_read
    if not allowed:
        remedy = f"Use `{_STEP_FOR[name]}`, or give" if name in _STEP_FOR else "Give"
        raise RuleError(
            f"A rule cannot set the `{name}` of {obj.name or 'the world'}.",
            f"{remedy} a property of your own another name.",
        )
