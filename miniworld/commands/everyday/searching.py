"""Going through a room or a thing. What is hidden stays so until a rule reveals it."""

import re

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.item_matching import matches, unseen
from miniworld.commands.engine.matching import match_exit
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.commands.engine.scenery import Scenery, scenery
from miniworld.commands.looking.scenes import describe_things, noticed, sight_of, studied
from miniworld.errors import Refusal
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import CLOSED, LOCKED, Item
from miniworld.world.goods import named, opening
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach, is_dark
from miniworld.world.text import listing

_THE_ROOM = re.compile(r"(?i)|around|everywhere|(?:the |this )?(?:room|area|place)")
_WITHIN = re.compile(r"(?i)^(?:in|inside|through|under|behind|among|around) ")


def _whereabouts(actor: WorldObject, obj: WorldObject) -> str:
    holder = obj.location
    if holder is actor:
        return f"You have {named(obj)}."
    place = f"in {named(holder)}" if holder and holder is not actor.room else "here"
    return f"{opening(named(obj))} {'are' if Item(obj).count > 1 else 'is'} {place}."


def _findings(call: Call, words: str) -> str:
    actor, text = call.actor, call.world.text
    if found := matches(words, in_reach(actor)):
        return " ".join(_whereabouts(actor, obj) for obj in found)
    if way := match_exit(actor, words):
        return f"The way there is {way}."
    prose = scenery(actor, words)
    return prose.text or f"{opening(prose.name)} is here." if prose else text("text:search.not-found")


def _search_room(call: Call, wanted: str) -> None:
    things = describe_things(call.room)
    shut = [named(obj) for obj in in_reach(call.actor) if Item(obj).container in (CLOSED, LOCKED)]
    found = _findings(call, wanted) if wanted else f"You find {things or 'nothing'}."
    call.tx.narrate("search.room", call.actor, {"found": found})
    if shut:
        call.reply(f"You cannot see into {listing(shut, 'or')}.")


@command("search", "[<thing>]", category="items", rights=Right.HANDLING)
def search(call: Call) -> None:
    """Go through the room, or something in it.

    `search`, `search chest`, `search for the key`.
    """
    actor = call.actor
    words, _, wanted = f" {call.args}".partition(" for ")
    words = _WITHIN.sub("", words.strip())
    if is_dark(call.room):
        raise unseen(actor, words)
    sight = call.room if _THE_ROOM.fullmatch(words) else sight_of(actor, words)
    if sight is call.room:
        _search_room(call, wanted)
    elif isinstance(sight, str):
        raise Refusal(f"You would have to go there first: `go {sight}`.")
    elif isinstance(sight, Scenery) and sight.holder:
        call.tx.narrate("search", actor, {"thing": sight.name, "found": sight.text})
        studied(call, sight)
    elif isinstance(sight, Scenery):
        call.tx.narrate("search.scenery", actor, {"thing": sight.name, "description": sight.text})
    elif Item(sight).container in (CLOSED, LOCKED):
        raise Refusal(f"{opening(named(sight))} is {Item(sight).container}.")
    elif sight is not actor and sight.has(Actor) and not sight.has(Item):
        carried = describe_things(sight)
        raise Refusal(f"{sight.name} would not like that. You can see {carried or 'nothing'} on them.")
    else:
        inside = describe_things(sight) if sight is actor or Item(sight).is_open else ""
        thing = "your pockets" if sight is actor else named(sight)
        message = "search.self" if sight is actor else "search"
        values = {"thing": thing, "found": f"You find {inside or 'nothing'}."}
        call.tx.narrate(message, actor, values, thing=sight if sight.has(Item) else None)
        noticed(call, sight)
