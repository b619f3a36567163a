"""A builder's own condition for a goal, written as a rule's `If` would be."""

from __future__ import annotations

import re
from random import Random

from miniworld.commands.engine.inputs import LINE
from miniworld.commands.engine.registry import Registry, reaction
from miniworld.commands.pursuing.closing import fulfil
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.expressions import LINK, QUOTED, Expression, read_expression
from miniworld.rules.values.scope import Scope, ref
from miniworld.world.components.society import GOALS
from miniworld.world.objects import WorldObject
from miniworld.world.pursuits import all_pursuits
from miniworld.world.transaction import Transaction
from miniworld.world.wishes import Wish, WishKind
from miniworld.world.world import World

_LONGEST_NAME = 8  # words
_PIECE = re.compile(rf"{LINK}|{QUOTED}|\.\w+|[\w'’-]+|.")


def expression_of(wish: Wish, world: World) -> Expression:
    """Read the condition, or raise `RuleError`. `it` and `actor` both stand for whoever has the goal."""
    # The section is held as it is shown, without the brackets of its links, so names are linked again.
    pieces, linked = _PIECE.findall(wish.words), ""
    while pieces:
        runs = ("".join(pieces[:end]) for end in range(min(len(pieces), 2 * _LONGEST_NAME), 0, -1))
        name = next((run for run in runs if any(obj.name == run for obj in world.named(run))), None)
        linked += f"[[{name}]]" if name else pieces[0]
        del pieces[: len(_PIECE.findall(name)) if name else 1]
    return read_expression(linked)


def holds(character: WorldObject, wish: Wish) -> bool:
    """Work the condition out, or raise `RuleError`."""
    world = character.world
    names = {"it": character, "actor": character, "world": world.root, "here": character.room}
    scope = Scope(world, lambda: Random(world.next_event), character, {k: ref(v) for k, v in names.items()})
    return bool(scope.value(expression_of(wish, world)))


@reaction(order=72)
def tick_builders_conditions(tx: Transaction, registry: Registry) -> None:
    if not tx.world.having(GOALS):
        return
    character = tx.world.get(tx.input.actor) if tx.input.kind == LINE and (tx.changes or tx.events) else None
    for pursuit in all_pursuits(character) if character else ():
        try:
            if character and pursuit.wish.kind == WishKind.CONDITION and holds(character, pursuit.wish):
                fulfil(tx, character, pursuit.goal)
        except RuleError:
            continue  # `check` reports it.
