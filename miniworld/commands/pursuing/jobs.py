"""Applies what a character has resolved on, whether a policy decided it or it was typed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from miniworld.commands import resolves
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import best_matches, company, the_one
from miniworld.commands.engine.registry import command, job
from miniworld.commands.pursuing import closing
from miniworld.errors import Refusal
from miniworld.world import conditions
from miniworld.world.components.society import Society
from miniworld.world.conditions import NOTHING, BadCondition
from miniworld.world.goals import goals_of
from miniworld.world.goods import named
from miniworld.world.hearsay import tell_whereabouts
from miniworld.world.objects import WorldObject
from miniworld.world.pursuits import all_pursuits, may_pursue, progress_key
from miniworld.world.text import listing
from miniworld.world.transaction import Transaction
from miniworld.world.wishes import Named, Wish, WishKind

_Data = Mapping[str, Any]


def _existing(tx: Transaction, id: int | None) -> WorldObject:
    found = tx.world.get(id)
    if found is None:
        raise Refusal("That is no longer in the world.")
    return found


def _character(tx: Transaction) -> WorldObject:
    return _existing(tx, tx.input.actor)


@job(resolves.GROUND)
def ground(tx: Transaction, data: _Data) -> None:
    character = _character(tx)
    goal = closing.open_goal(character, data["goal"])
    try:
        stages = [conditions.written(Wish.from_data(wish), tx.world) for wish in data["wishes"]]
        for stage in stages:
            conditions.read(stage, tx.world)
    except BadCondition:
        stages = []
    condition = conditions.THEN.join(stages) or NOTHING
    current = {key for each in goals_of(character) for key in (each.text, progress_key(each))}
    kept = {text: meant for text, meant in Society(character).understood.items() if text in current}
    tx.set(character, Society.understood, kept | {goal.text: condition})


@job(resolves.ADOPT)
def adopt(tx: Transaction, data: _Data) -> None:
    closing.add_goal(tx, _character(tx), data["goal"], Wish.from_data(data["wish"]))


@job(resolves.GIVE_UP)
def give_up(tx: Transaction, data: _Data) -> None:
    character = _character(tx)
    closing.abandon(tx, character, closing.open_goal(character, data["goal"]), data["reason"])


@job(resolves.ACHIEVE)
def achieve(tx: Transaction, data: _Data) -> None:
    character = _character(tx)
    closing.fulfil(tx, character, closing.open_goal(character, data["goal"]), data.get("finding", ""))


@job(resolves.ASK)
def ask(tx: Transaction, data: _Data) -> None:
    asker, thing = _character(tx), _existing(tx, data["thing"])
    wish = Wish(WishKind.BRING, Named.of(thing), data["amount"], person=Named.of(asker))
    closing.tell_of(tx, "request", asker, _existing(tx, data["other"]), wish)


@job(resolves.PROMISE)
def agree(tx: Transaction, data: _Data) -> None:
    closing.make_promise(tx, _character(tx), _existing(tx, data["other"]), Wish.from_data(data["wish"]))


@job(resolves.DECLINE)
def decline(tx: Transaction, data: _Data) -> None:
    wish = Wish.from_data(data["wish"]) if data["wish"] else None
    message = "decline.unable" if data["obstacle"] else "decline" if wish else "decline.vague"
    closing.tell_of(tx, message, _character(tx), _existing(tx, data["other"]), wish, data["obstacle"])


@job(resolves.WONDER)
def wonder(tx: Transaction, data: _Data) -> None:
    character, asker = _character(tx), _existing(tx, data["other"])
    things = listing((named(_existing(tx, id), 1) for id in data["things"]), "or")
    if asker.room is character.room:
        tx.narrate("wonder", character, {"things": things}, target=asker, remembered=False)


@job(resolves.RELEASE)
def release(tx: Transaction, data: _Data) -> None:
    character = _character(tx)
    closing.release(tx, character, closing.open_goal(character, data["goal"]))


@job(resolves.HEAR_OF)
def hear_of(tx: Transaction, data: _Data) -> None:
    thing, place, teller = (_existing(tx, data[key]) for key in ("thing", "place", "other"))
    tell_whereabouts(tx, _character(tx), thing, place, teller)


@command("promise", "<someone> -> <condition>", category="memory")
def promise(call: Call) -> None:
    """Promise someone a deed, such as `promise Moss -> bring Lamp to Moss`.

    It joins your goals, and is ticked when done. `@drop-goal` breaks it. You can promise to have, bring or
    put a thing, to be or wait in a room, to follow, to tell, or to use a verb: `use ring on Bell`.
    """
    name, condition = call.arrow()
    asker = the_one(best_matches(name, company(call.actor)))
    if asker is None:
        raise Refusal("Nobody of that name is here.")
    if not may_pursue(call.actor):
        raise Refusal("Your goals are locked, or this world has none.")
    wish = conditions.read(condition, call.world)
    # Its ticking would tell of places that the promiser cannot see.
    if wish.kind == WishKind.CONDITION:
        raise Refusal("Only a character's file can hold a condition that begins with `if`.")
    if any(each.asker is asker and each.wish == wish for each in all_pursuits(call.actor)):
        raise Refusal("You have promised that already.")
    closing.make_promise(call.tx, call.actor, asker, wish)
