"""What an author keeps from residents: things, exits and endings, and what a character will not part with."""

from collections.abc import Mapping
from typing import Any

from miniworld.world.components.item import Carrier, Item
from miniworld.world.components.thinker import Thinker
from miniworld.world.goods import everything_in, is_kind_of
from miniworld.world.objects import WorldObject

PLAYERS_ONLY = "players_only"


def is_resident(actor: WorldObject) -> bool:
    """Tell whether a model drives it. The world's own player is none, whoever plays that part."""
    return actor is not actor.world.player and Thinker(actor).uses_model


def is_kept_from(actor: WorldObject, thing: WorldObject) -> bool:
    return thing.has(Item) and Item(thing).players_only and is_resident(actor)


def is_way_kept_from(actor: WorldObject, way: Mapping[str, Any]) -> bool:
    return bool(way.get(PLAYERS_ONLY)) and is_resident(actor)


def will_part_with(character: WorldObject, thing: WorldObject) -> bool:
    """Tell whether neither the thing nor anything inside it is among what the character `keeps`."""
    kinds = [kind for id in Carrier(character).keeps if (kind := character.world.get(id))]
    return not any(is_kind_of(each, kind) for kind in kinds for each in (thing, *everything_in(thing)))


def may_win(actor: WorldObject) -> bool:
    """Tell whether it may reach a rule's `Win`. Where nobody plays, there is no game to spoil."""
    world = actor.world
    if not is_resident(actor) or world.setting("residents_win", False):
        return True
    return not any(Thinker(other).is_person for other in world.all_with(Thinker))
