"""look and examine, and the description of a room that every front end shares."""

from collections.abc import Iterator

from miniworld.commands.engine.appearance import description_of
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.cast import Cast
from miniworld.commands.engine.deeds import Deed, Verb, done
from miniworld.commands.engine.item_matching import name_matches, pick, unseen
from miniworld.commands.engine.matching import best_matches, company, exit_called, match_exit, match_near
from miniworld.commands.engine.registry import Action, Move, Registry, command
from miniworld.commands.engine.rights import Right
from miniworld.commands.engine.scenery import Scenery, detail, namesakes, scenery
from miniworld.commands.looking.occupation import busy_with
from miniworld.commands.looking.shapes import Scene, ShownScene, Thing
from miniworld.errors import Refusal
from miniworld.world.components.actor import Actor, Walker
from miniworld.world.components.item import CLOSED, LOCKED, Carrier, Item
from miniworld.world.components.location import BARE_ROOM, OPPOSITES, Location, spell_out
from miniworld.world.components.rules import Contestant
from miniworld.world.events import Remembered
from miniworld.world.facts import Aspect, Fact, reaches
from miniworld.world.goods import named, with_article
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach, is_dark, things_in, visible_exits
from miniworld.world.rights import is_wizard
from miniworld.world.text import listing

COULD_TRY = "You could try: "
_DARKNESS = "It is too dark to see. You would need a light."
_FIRST_STEPS = ("build", "files", "game", "share")
_DEEPEST_SHOWN = 4
_MOST_BUSY = 5
_LONGEST_MEMORY = 1_500


def _entries(holder: WorldObject, depth: int = 0) -> list[Thing]:
    entries = []
    for thing in things_in(holder):
        item = Item(thing)
        entry: Thing = {"id": thing.id, "name": thing.name, "count": item.count}
        if item.count > 1:
            entry["plural"] = item.plural
        if item.is_open and depth < _DEEPEST_SHOWN:
            entry["contents"] = _entries(thing, depth + 1)
        entries.append(entry)
    return entries


def label(entry: Thing) -> str:
    """One of a scene's `things` or `inventory` in words: `3 Coins`, `the Chest (holding the Key)`."""
    name = f"{entry['count']:,} {entry['plural']}" if "plural" in entry else with_article(entry["name"])
    inside = entry.get("contents")
    return f"{name} (holding {listing(map(label, inside))})" if inside else name


def describe_things(holder: WorldObject) -> str:
    """What it holds, as part of a sentence; empty if nothing."""
    return listing(map(label, _entries(holder)))


def scene(viewer: WorldObject) -> Scene:
    """The viewer's room and state as they perceive them, as plain data."""
    room = viewer.room
    objects = viewer.world.objects
    dark = room is not None and is_dark(room)
    contestant = Contestant(viewer)
    return {
        "id": room.id if room else None,
        "name": room.name if room else "Nowhere",
        "description": _DARKNESS if dark else description_of(room, viewer) if room else "",
        "dark": dark,
        "exits": [
            {
                "name": name,
                "to": objects[way["to"]].name,
                "to_id": way["to"],
                "locked": bool(way.get("locked")),
            }
            for name, way in visible_exits(viewer).items()
        ],
        "here": [
            {"id": other.id, "name": other.name, "busy": busy_with(other, viewer)}
            for other in company(viewer)
        ],
        "things": [each for each in _entries(room) if each["id"] != viewer.id] if room and not dark else [],
        "inventory": _entries(viewer),
        "score": contestant.score,
        "ending": contestant.ending,
    }


def describe_scene(seen: Scene | ShownScene) -> str:
    exits = ", ".join([f"{way['name']} ({way['to']}{', locked' * way['locked']})" for way in seen["exits"]])
    listed = {entry["id"] for entry in (*seen["things"], *seen["inventory"])}
    here = [other["name"] for other in seen["here"] if other["id"] not in listed]
    busy = [f"{other['name']} is {other['busy']}." for other in seen["here"] if other["busy"]]
    lines = [
        seen["name"],
        seen["description"],
        f"You see {listing(map(label, seen['things']))}." if seen["things"] else "",
        f"{listing(here)} {'is' if len(here) == 1 else 'are'} here." if here else "",
        " ".join(busy[:_MOST_BUSY]),
        f"Exits: {exits}" if exits else "There is no way out that you can see.",
    ]
    return "\n".join(filter(None, lines))


def show_room(call: Call, *, arrived: bool = False) -> None:
    """Replies with the room. `scene` in the reply's data lets a front end draw it in its own way."""
    if call.actor.id == call.tx.input.actor:
        seen = scene(call.actor)
        text = describe_scene(seen)
        call.reply(text)
        shown: ShownScene = {**seen, "text": text, "arrived": arrived}
        call.tx.data["scene"] = shown
        if seen["description"] == BARE_ROOM and call.actor is call.world.player and is_wizard(call.actor):
            call.reply("\n".join(call.world.text(f"text:first-steps.{step}") for step in _FIRST_STEPS))
    room = call.actor.room
    if room and not is_dark(room):
        done(call, Deed("look", call.actor, room))


def _appearance(viewer: WorldObject, obj: WorldObject) -> str:
    room = viewer.room
    if room and is_dark(room) and viewer not in obj.surroundings():
        raise Refusal("It is too dark to see.")
    item, state = Item(obj), ""
    if obj.has(Carrier) and (things := describe_things(obj)):
        state = f"Carrying {things}."
    elif item.container in (CLOSED, LOCKED):
        state = f"It is {item.container}."
    elif item.is_open:
        state = f"It holds {describe_things(obj) or 'nothing'}."
    elif item.count > 1:
        state = f"There are {item.count:,}."
    if obj.has(Location) and obj is not room and item.container not in (CLOSED, LOCKED):
        aboard = [other.name for other in obj.occupants if other.has(Walker) and obj.admits(viewer)]
        state = f"{state} Inside: {listing(aboard)}.".strip() if aboard else state
    return " ".join(filter(None, [description_of(obj, viewer), state])) or "You see nothing special."


def own_verbs_hint(registry: Registry, actor: WorldObject, obj: WorldObject) -> str:
    verbs = [verb for verb in registry.verbs_near(actor) if isinstance(verb, Verb)]
    usages = dict.fromkeys(verb.synopsis for verb in verbs if verb.holder is obj and not verb.synonym)
    return COULD_TRY + ", ".join(usages) if usages else ""


def noticed(call: Call, obj: WorldObject) -> None:
    """Lists the object's own verbs, and lets its rules add to what was seen."""
    if hint := own_verbs_hint(call.registry, call.actor, obj):
        call.reply(hint)
    done(call, Deed("look", call.actor, obj))


def studied(call: Call, sight: Scenery) -> None:
    if sight.holder:
        done(call, Deed("detail", call.actor, sight.holder, words=sight.called))


def _look_through(call: Call, name: str) -> None:
    way = visible_exits(call.actor)[name]
    beyond = call.world.objects[way["to"]]
    locked = " It is locked." if way.get("locked") else ""
    call.reply((way.get("description") or f"That way lies {beyond.name}.") + locked)


def sight_of(actor: WorldObject, words: str) -> WorldObject | str | Scenery:
    """An object, the name of an exit, or a noun from the prose."""
    if spell_out(words) in OPPOSITES:
        if name := exit_called(actor, words):
            return name
        raise Refusal("There is no way out in that direction.")
    reach, own = in_reach(actor), detail(actor, words, exact=True)
    found = (
        (match_near(actor, words) if words.casefold() in ("me", "myself", "self", "here") else None)
        or (None if best_matches(words, reach, exact=True) else exit_called(actor, words))
        or (own if own and not namesakes(words, [*reach, actor]) else None)
        or (pick(words, [*reach, actor]) if name_matches(words, [*reach, actor]) else None)
        or match_near(actor, words)
        or match_exit(actor, words)
        or pick(words, reach)
        or scenery(actor, words)
    )
    if found is None:
        raise unseen(actor, words)
    return found


@command("look", "[<thing>]", category="social", rights=Right.BY_RULES | Right.BODILESS, aliases=["l"])
def look(call: Call) -> None:
    """Look around, at someone or something, or through an exit.

    `look`, `look at Moss`, `look in chest`, `look north`.
    """
    first, _, rest = call.args.partition(" ")
    words = rest.strip() if rest and first.casefold() in ("at", "in", "inside", "into", "to") else call.args
    sight = sight_of(call.actor, words) if words and words.casefold() != "around" else None
    if isinstance(sight, str):
        _look_through(call, sight)
    elif isinstance(sight, Scenery):
        if sight.text:
            call.reply(sight.text)
        studied(call, sight)
    elif sight is None or sight is call.actor.room:
        show_room(call)
    else:
        call.reply(f"{sight.name}\n{_appearance(call.actor, sight)}")
        noticed(call, sight)


def _examining(cast: Cast) -> Iterator[Action]:
    actor = cast.actor
    for obj in cast.tangible:
        weight = 0.3 if obj.has(Actor) else 0.15 if obj.location is actor else 0.6
        move = Move(f"examine {cast.handle(obj)}", f"look closely at {named(obj)}", "", obj.id, weight)
        yield Action(move, (Fact(Aspect.LIT, actor.id), reaches(actor, obj)), (), (Deed("look", actor, obj),))


@command(
    "examine",
    "<thing>",
    category="social",
    rights=Right.BY_RULES,
    aliases=["ex", "x"],
    actions=_examining,
)
def examine(call: Call) -> None:
    """Study someone or something closely.

    Others see you do it, and you remember what you saw. It lists what else you could do with it.
    """
    obj = sight_of(call.actor, call.required())
    if isinstance(obj, str):
        _look_through(call, obj)
        return
    if isinstance(obj, Scenery):
        call.tx.narrate("examine", call.actor, {"description": obj.text, "target": obj.name})
        studied(call, obj)
        return
    values = {"description": _appearance(call.actor, obj), "target": named(obj)}
    message = "examine.self" if obj is call.actor else "read" if call.command.name == "read" else "examine"
    memories = call.tx.memories
    known = len(memories)
    call.tx.narrate(message, call.actor, values, target=obj, thing=obj if obj.has(Item) else None)
    for index, (memory, owners) in enumerate(memories[known:], known):
        if len(memory.text) > _LONGEST_MEMORY:
            memories[index] = Remembered(memory._replace(text=memory.text[:_LONGEST_MEMORY] + "…"), owners)
    noticed(call, obj)


@command("read", "<thing>", category="items", rights=Right.HANDLING, overridable=True)
def read(call: Call) -> None:
    """Read something. Of a long text you remember the beginning."""
    examine.run(call)
