"""Letting someone see a thing without giving it up."""

from collections.abc import Iterator
from itertools import product

from miniworld.commands.engine.appearance import description_of
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.cast import Cast
from miniworld.commands.engine.deeds import Deed, attempt, done
from miniworld.commands.engine.item_matching import not_held, pick
from miniworld.commands.engine.registry import Action, Move, command
from miniworld.commands.engine.rights import Right
from miniworld.commands.items.handling import thing_and_person
from miniworld.errors import Refusal
from miniworld.world.facts import Aspect, Fact, is_at, reaches
from miniworld.world.goods import named
from miniworld.world.perception import exposed_in, is_dark
from miniworld.world.secrets import note_shown

_MOST_SHOWN = 600  # characters


def _showing(cast: Cast) -> Iterator[Action]:
    actor = cast.actor
    for thing, other in product(cast.holdable, cast.people):
        line = f"show {cast.handle(thing)} to {cast.handle(other)}"
        move = Move(line, f"show {named(thing)} to {other.name}", target=other.id, weight=0)
        needs = (
            is_at(thing, actor),
            reaches(actor, thing),
            reaches(actor, other),
            Fact(Aspect.LIT, actor.id),
        )
        yield Action(move, needs, (), (Deed("show", actor, other, thing),))


@command("show", "<thing> to <someone>", category="items", rights=Right.HANDLING, actions=_showing)
def show(call: Call) -> None:
    """Let someone see what you hold, and keep it.

    `show letter to Moss`, `show Moss the letter`.
    """
    words, viewer = thing_and_person(call)
    thing = pick(words, exposed_in(call.actor))
    if thing is None:
        raise not_held(words)
    if is_dark(call.room):
        raise Refusal("It is too dark to see.")
    deed = Deed("show", call.actor, viewer, thing)
    attempt(call, deed)
    if thing.exists and viewer.exists:
        seen = description_of(thing, viewer)
        values = {"thing": named(thing), "description": seen[:_MOST_SHOWN] + "…" * (len(seen) > _MOST_SHOWN)}
        call.tx.narrate("show" if seen else "show.plain", call.actor, values, target=viewer, thing=thing)
        note_shown(call.tx, call.actor, viewer, thing)
        done(call, deed)
