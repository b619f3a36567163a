"""Copying, counting and moving items. All changes of hands come through here."""

import re
from collections.abc import Iterable

from miniworld.errors import Refusal
from miniworld.world.components import GIVEN
from miniworld.world.components.item import Item
from miniworld.world.fields import ITEM
from miniworld.world.lifecycle import destroy, put_ashore
from miniworld.world.objects import WorldObject
from miniworld.world.rights import require_quota
from miniworld.world.transaction import Transaction

_NEEDS_NO_ARTICLE = re.compile(r"(?:the|an?|some|your) |\S+['’]s ", re.IGNORECASE)
_PLACEMENT = ("type", "name", "prototype", "location", "count", "owner", GIVEN)


def original_of(obj: WorldObject) -> WorldObject:
    """A copy bears the name of its prototype. Anything else is an original, which links may point to."""
    prototype = obj.world.get(obj.fields.get("prototype"))
    return prototype if prototype and prototype.name == obj.name else obj


def is_copy(obj: WorldObject) -> bool:
    return original_of(obj) is not obj


def is_kind_of(obj: WorldObject, kind: WorldObject) -> bool:
    return obj is kind or ("prototype" in obj.fields and kind in obj.lineage())


def is_within(obj: WorldObject, holder: WorldObject) -> bool:
    return obj is not holder and holder in obj.surroundings()


def everything_in(holder: WorldObject) -> list[WorldObject]:
    found = holder.contents
    for obj in found:
        found += [inner for inner in obj.contents if inner is not holder]
    return found


def held(holder: WorldObject, kind: WorldObject) -> list[WorldObject]:
    """Each thing of this kind that it holds, at any depth, outermost first."""
    return [obj for obj in everything_in(holder) if is_kind_of(obj, kind)]


def total(things: Iterable[WorldObject]) -> int:
    return sum(Item(thing).count for thing in things)


def named(obj: WorldObject, amount: int | None = None) -> str:
    """As it reads in a sentence: "the Lantern", "3 Coins", "Eliza"."""
    amount = Item(obj).count if amount is None else amount
    if amount > 1:
        return f"{amount:,} {Item(obj).plural}"
    return with_article(obj.name) if obj.type == ITEM else obj.name


def with_article(name: str) -> str:
    return name if _NEEDS_NO_ARTICLE.match(name) else f"the {name}"


def opening(words: str) -> str:
    return words[:1].upper() + words[1:]


def _distinctions(obj: WorldObject) -> dict[str, object]:
    own = obj.fields if is_copy(obj) else {}
    return {key: value for key, value in own.items() if key not in _PLACEMENT}


def stack_to_join(obj: WorldObject, destination: WorldObject) -> WorldObject | None:
    if not Item(obj).is_stack or obj.contents or Item(obj).hidden:
        return None
    likeness = original_of(obj), _distinctions(obj)
    others = (other for other in destination.contents if other is not obj and not Item(other).hidden)
    alike = (other for other in others if (original_of(other), _distinctions(other)) == likeness)
    return next((other for other in alike if not other.contents), None)


def _split(tx: Transaction, stack: WorldObject, amount: int) -> WorldObject:
    original, owner = original_of(stack), tx.world.get(stack.fields.get("owner"))
    if owner and owner.id == tx.input.actor:
        require_quota(owner)  # A part can be renamed, and is then as good as a new thing.
    left = Item(stack).count - amount
    fields = {**_distinctions(stack), "prototype": original.id}
    fields.update((key, stack.fields.get(key)) for key in ("owner", GIVEN))
    tx.set(stack, Item.stated_count, left)
    return tx.create(ITEM, stack.name, {**fields, "count": amount})


def transfer(
    tx: Transaction, obj: WorldObject, destination: WorldObject, amount: int | None = None
) -> WorldObject:
    """Moves an item, or part of a stack, and returns what now stands for it: stacks that meet become one."""
    if obj in destination.surroundings():
        raise Refusal(f"{opening(named(obj))} cannot go inside itself.")
    if amount is not None and amount < Item(obj).count:
        obj = _split(tx, obj, amount)
    elif Item(obj).is_stack:
        # An inherited count would change with its prototype's.
        tx.set(obj, Item.stated_count, Item(obj).count)
    tx.move(obj, destination)
    other = stack_to_join(obj, destination)
    if other is None:
        return obj
    kept, absorbed = (other, obj) if is_copy(obj) else (obj, other)
    tx.set(kept, Item.stated_count, total((kept, absorbed)))
    tx.erase(absorbed)
    return kept


def use_up(tx: Transaction, obj: WorldObject, amount: int | None = None) -> None:
    """Takes it out of play. An original goes nowhere and keeps its file, so that links to it still hold."""
    if amount is not None and amount < Item(obj).count:
        tx.set(obj, Item.stated_count, Item(obj).count - amount)
    elif is_copy(obj) and not obj.world.heirs_of(obj.id):
        destroy(tx, obj)
    else:
        put_ashore(tx, obj)
        for inner in obj.contents:
            tx.move(inner, obj.location)
        tx.move(obj, None)
