"""Being told where something is."""

from miniworld.world.beliefs.beliefs import TOLD
from miniworld.world.beliefs.wording import whereabouts
from miniworld.world.components.memory import Memories
from miniworld.world.events import Act, Remembered
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill
from miniworld.world.transaction import Transaction


def tell_whereabouts(
    tx: Transaction, listener: WorldObject, thing: WorldObject, place: WorldObject, teller: WorldObject
) -> None:
    """Have the listener take the teller's word, true or not, until their own eyes say otherwise."""
    if thing is listener or thing is place or not Memories.kept_by(listener):
        return
    values = {"teller": teller.name, "whereabouts": whereabouts(thing, place)}
    memory = tx.remember(
        listener, fill(tx.world.text("text:belief.told"), values), "learnt", source=teller.id
    )
    act = Act(TOLD, listener.room.id if listener.room else None, thing.id, place.id)
    tx.memories[-1] = Remembered(memory._replace(act=act), (listener.id,))
