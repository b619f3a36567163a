"""What a character has to hand, and has room for."""

from miniworld.world.components.item import Carrier
from miniworld.world.goods import is_kind_of, stack_to_join
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exposed_in, things_in


def key_for(actor: WorldObject, key_id: int | None) -> WorldObject | None:
    """The key, or a copy of it, if the actor has one to hand."""
    key = actor.world.get(key_id)
    return next((thing for thing in exposed_in(actor) if is_kind_of(thing, key)), None) if key else None


def has_room_for(character: WorldObject, thing: WorldObject) -> bool:
    if not character.has(Carrier):
        return False
    return len(things_in(character)) < Carrier(character).limit or stack_to_join(thing, character) is not None
