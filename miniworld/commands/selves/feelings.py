"""What residents make of the gifts and thefts that they witness, and of the tone of what is said to them."""

from collections.abc import Mapping
from typing import Any

from miniworld.commands.engine.registry import Registry, job, reaction
from miniworld.language.feelings import pleasantness
from miniworld.world.components.item import Item
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Event
from miniworld.world.goods import named
from miniworld.world.objects import WorldObject
from miniworld.world.regard import AMENDS, BROKEN_PROMISE, GIFT, INSULT, THEFT, THEFT_SEEN, feel, merits
from miniworld.world.text import fill
from miniworld.world.transaction import Transaction

TAKEN, APOLOGY = "line.taken", "apology"


@job(TAKEN)
def take_a_line(tx: Transaction, data: Mapping[str, Any]) -> None:
    """Count what a line was understood to be. An apology counts only where there is something to forgive."""
    hearer, speaker = tx.world.get(tx.input.actor), tx.world.get(data["speaker"])
    if hearer is None or speaker is None:
        return
    if data["deed"] != APOLOGY:
        feel(tx, hearer, speaker, data["deed"])
    elif any(merits(hearer, speaker, wrong) for wrong in (INSULT, BROKEN_PROMISE, THEFT)):
        feel(tx, hearer, speaker, AMENDS, what=tx.world.text("text:amends.apologised"))


@reaction(order=35)
def take_to_heart(tx: Transaction, registry: Registry) -> None:
    for event in tx.events:
        if event.target is None and event.kind != "take":
            continue
        actor, target = tx.world.get(event.actor), tx.world.get(event.target)
        thing = tx.world.get(event.act.thing) if event.act else None
        if actor is None:
            continue
        if event.kind == "give" and target:
            _receive(tx, event, actor, target, thing)
        elif event.kind == "take" and thing:
            _see_taken(tx, event, actor, thing)
        elif event.kind in ("say", "whisper") and target and Thinker(target).uses_model:
            tx.colour(target, event, pleasantness(event.words or event.secret))


def _receive(
    tx: Transaction, event: Event, giver: WorldObject, receiver: WorldObject, thing: WorldObject | None
) -> None:
    keeper = Item(thing).belongs_to if thing else None
    if thing and keeper == receiver.id:
        returned = fill(tx.world.text("text:amends.returned"), {"item": named(thing, 1)})
        for witness in filter(None, map(tx.world.get, event.witnesses)):
            wrongs = len(merits(witness, giver, THEFT)) + len(merits(witness, giver, THEFT_SEEN))
            if wrongs > len(merits(witness, giver, AMENDS)):
                feel(tx, witness, giver, AMENDS, event=event, what=returned)
        return
    if thing and keeper == giver.id:
        tx.set(thing, Item.belongs_to, receiver.id)
    if Thinker(receiver).uses_model and not (thing and _had_before(receiver, thing)):
        feel(tx, receiver, giver, GIFT, event=event, item=event.thing_name)


def _had_before(receiver: WorldObject, thing: WorldObject) -> bool:
    """Tell whether the thing is only coming back. Part of a stack loses its id when it rejoins the rest."""
    for memory in Memories(receiver).recent:
        if memory.source == receiver.id and memory.act and memory.act.verb in ("give", "drop", "put"):
            parted_with = receiver.world.get(memory.act.thing)
            if parted_with.name == thing.name if parted_with else Item(thing).is_stack:
                return True
    return False


def _see_taken(tx: Transaction, event: Event, taker: WorldObject, thing: WorldObject) -> None:
    keeper = tx.world.get(Item(thing).belongs_to)
    if keeper is None or keeper is taker:
        return
    for witness in filter(None, map(tx.world.get, event.onlookers)):
        kind = THEFT if witness is keeper else THEFT_SEEN
        feel(tx, witness, taker, kind, event=event, item=thing.name, keeper=keeper.name)
