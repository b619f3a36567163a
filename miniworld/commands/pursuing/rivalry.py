"""A resident who sees someone carry off what it was after takes that badly, and so has words with them."""

from collections.abc import Iterator

from miniworld.commands.engine.registry import Registry, reaction
from miniworld.world.components.item import Item
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Act
from miniworld.world.objects import WorldObject
from miniworld.world.pursuits import all_pursuits
from miniworld.world.routines import routines_of
from miniworld.world.transaction import Transaction
from miniworld.world.wishes import Wish, WishKind

#: Enough for a quarrel. It leaves regard as it was, since the thing was nobody's.
_THWARTED = -2


def _designs(witness: WorldObject, act: Act) -> Iterator[Wish]:
    """Yield the wishes that a taking could spoil: open goals, and routines whose work it undoes."""
    yield from (pursuit.wish for pursuit in all_pursuits(witness) if pursuit.wish.kind != WishKind.FIND_OUT)
    for wish in (routine.wish(witness.world) for routine in routines_of(witness)):
        if wish and wish.kind == WishKind.PUT and wish.place and wish.place.id == (act.other or act.room):
            yield wish


@reaction(order=37)
def resent_rivals(tx: Transaction, registry: Registry) -> None:
    for event in tx.events:
        thing = tx.world.get(event.act.thing) if event.kind == "take" and event.act else None
        if thing is None or event.act is None or Item(thing).belongs_to is not None or Item(thing).is_stack:
            continue
        for witness in filter(None, map(tx.world.get, event.onlookers)):
            wishes = _designs(witness, event.act) if Thinker(witness).uses_model else ()
            spoilt = (w for w in wishes if not (w.person and w.person.id == event.actor))
            if any(wish.thing and wish.thing.fits(thing) for wish in spoilt):
                tx.colour(witness, event, _THWARTED)
