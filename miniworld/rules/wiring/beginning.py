"""The opening of a game: `When someone begins` fires once for each person, before their first line."""

from collections.abc import Mapping
from typing import Any

from miniworld.commands.engine.deeds import Deed
from miniworld.commands.engine.registry import Registry, job, reaction
from miniworld.rules.book import book_of
from miniworld.rules.running.runner import Runner
from miniworld.rules.running.timers import fire_firsts
from miniworld.rules.running.triggers import cues_of_deed
from miniworld.world.components.rules import Contestant
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction

BEGIN = "begin"


def awaits_opening(character: WorldObject) -> bool:
    book = book_of(character.world)
    if not (BEGIN in book.by_kind or book.firsts) or not character.has(Contestant):
        return False
    return Thinker(character).is_person and not Contestant(character).has_begun


@job(BEGIN)
def begin(tx: Transaction, data: Mapping[str, Any]) -> None:
    if person := tx.world.get(tx.input.actor):
        tx.set(person, Contestant.has_begun, True)


@reaction(order=49)
def open_the_game(tx: Transaction, registry: Registry) -> None:
    if tx.input.kind == BEGIN and (person := tx.world.get(tx.input.actor)):
        fire_firsts(Runner.of(tx, registry))
        for cue in cues_of_deed(book_of(tx.world), Deed(BEGIN, person, person)):
            Runner.of(tx, registry).offer(*cue)
