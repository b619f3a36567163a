"""Who may do what. Commands, rules and views all ask here."""

from miniworld.errors import Refusal
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Identity
from miniworld.world.components.location import Location
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import BUILDER, WIZARD
from miniworld.world.objects import WorldObject

DEFAULT_QUOTA = 50


def is_wizard(actor: WorldObject) -> bool:
    return Actor(actor).has_role(WIZARD)


def may_change(actor: WorldObject, obj: WorldObject) -> bool:
    """Wizards change anything and builders what they own. What has no owner is the wizards'.

    So is a builder's creature once it has been made a wizard, or its maker could act through it.
    """
    if is_wizard(actor):
        return True
    outranks = obj.has(Actor) and is_wizard(obj)
    return Actor(actor).has_role(BUILDER) and Identity(obj).owner == actor.id and not outranks


def may_open_exits(actor: WorldObject, room: WorldObject) -> bool:
    return may_change(actor, room) or (Location(room).buildable and Actor(actor).has_role(BUILDER))


def may_read_mind(actor: WorldObject, character: WorldObject) -> bool:
    return actor is character or is_wizard(actor)


def may_enter(actor: WorldObject, room: WorldObject) -> bool:
    return room.admits(actor)


def may_rewrite(actor: WorldObject, obj: WorldObject) -> bool:
    """Whether `locked: true` lets this character replace the object's prose."""
    return not Identity(obj).locked or Thinker(actor).is_person


def require_change(actor: WorldObject, obj: WorldObject) -> None:
    if not may_change(actor, obj):
        raise Refusal(f"{obj.name} is not yours to change.")


def require_rewrite(actor: WorldObject, obj: WorldObject) -> None:
    if not may_rewrite(actor, obj):
        raise Refusal(f"The words of {obj.name} are locked.")


def require_quota(actor: WorldObject) -> None:
    quota = actor.world.setting("quota", DEFAULT_QUOTA)
    if not is_wizard(actor) and len(actor.world.owned_by(actor.id)) >= quota:
        raise Refusal(f"You have reached your quota of {quota}. @destroy something of yours first.")
