"""How a thing meets a need, and the record of when each need was last met."""

from collections.abc import Iterator

from miniworld.commands.engine.deeds import USES
from miniworld.commands.engine.registry import Registry, reaction
from miniworld.rules.book import book_of
from miniworld.rules.reading.phrases import IT
from miniworld.rules.wiring.verbs import phrases_of
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.components.needs import Needy, Provider
from miniworld.world.fields import CHARACTER, ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction
from miniworld.world.wishes import Named, Wish, WishKind

#: The built-in commands that `meets` may name.
BUILT_IN_VERBS = ("read", "examine", "open")
#: A need is not met again this early in its period, so that staying near its source rewrites no file.
_SATED = 0.25


def verbs_of(obj: WorldObject) -> list[str]:
    """List the first word of each of its markdown verbs."""
    return [phrases_of(rule)[0].verb for rule in book_of(obj.world).rules_of(obj, "verb")]


def first_wording(obj: WorldObject, verb: str, called: str) -> str:
    """Give a verb as its builder put it, such as `play the Drum Kit`."""
    phrases = (phrases_of(rule)[0] for rule in book_of(obj.world).rules_of(obj, "verb"))
    parts = next((phrase.parts for phrase in phrases if phrase.verb == verb), (IT,))
    return " ".join([verb, *(called if part == IT else part for part in parts)])


def remedy(source: WorldObject, need: str) -> Wish | None:
    """Give what to do with something that meets a need. For a person that is to be with them."""
    verb = Provider(source).meets.get(need)
    if verb is None:
        return None
    if not verb and source.type not in (ROOM, CHARACTER) and not source.has(Location):
        verb = next(iter(verbs_of(source)), "examine" if Item(source).fixed else "")
    if verb:
        return Wish(WishKind.USE, thing=Named.of(source), verb=verb)
    if source.type == CHARACTER:
        return Wish(WishKind.BE, person=Named.of(source))
    if source.has(Location):
        return Wish(WishKind.BE, place=Named.of(source))
    return Wish(WishKind.HAVE, thing=Named.of(source))


def _enjoyed(tx: Transaction, character: WorldObject) -> Iterator[tuple[WorldObject, str]]:
    """Give each source that the character had to do with in this input, and the verb, if it used one."""
    yield from ((use.holder, use.verb) for use in tx.scratch.get(USES, ()) if use.actor is character)
    for event in tx.events:
        if event.actor == character.id and event.act and (thing := tx.world.get(event.act.thing)):
            yield thing, event.kind
    room = character.room
    for source in (room, *room.occupants, *character.contents) if room else ():
        if source is not character:
            yield source, ""


@reaction(order=55)
def meet_needs(tx: Transaction, registry: Registry) -> None:
    character = tx.world.get(tx.input.actor) if tx.events or tx.scratch.get(USES) else None
    if character is None or not character.get(Needy.stated_needs) or not character.has(Needy):
        return
    needy = Needy(character)
    for need in (need for need in needy.needs if needy.pressure(need) >= _SATED):
        wishes = ((remedy(source, need.name), verb) for source, verb in _enjoyed(tx, character))
        if any(wish and wish.verb == verb for wish, verb in wishes):
            tx.set_entry(character, Needy.last_met, need.name, int(tx.world.clock // 1))
