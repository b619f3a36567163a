"""How much of a room a reader wants to be told on walking in."""

from miniworld.commands import requests
from miniworld.commands.engine.appearance import description_of
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import plain
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.commands.looking.scenes import describe_scene
from miniworld.commands.looking.shapes import ShownScene
from miniworld.errors import Refusal
from miniworld.world.objects import WorldObject
from miniworld.world.rights import is_wizard
from miniworld.world.text import listing

LEVELS = {
    "glyph": "one mark",
    "superbrief": "only its name",
    "brief": "its description the first time, and its name after that",
    "verbose": "its description every time",
    "infodump": "all there is to know",
}


@command("detail", "[<level>]", category="self", rights=Right.WATCHING, aliases=LEVELS, overridable=True)
def detail(call: Call) -> None:
    """Choose how much you are told of each room that you enter.

    The levels are glyph, superbrief, brief, verbose and infodump, and each works as a command by
    itself. `look` always shows it all.
    """
    verb = parse(call.tx.input.line).verb
    level = verb if verb in LEVELS else call.args.casefold()
    if level and level not in LEVELS:
        raise Refusal(f"The levels are {listing(LEVELS)}.")
    call.request(requests.SetDetail(level))


def glyph(obj: WorldObject) -> str:
    """Its `glyph` property, or else its initial."""
    return str(obj.props.get("glyph") or plain(obj.name)[:1].upper())


def _dump(reader: WorldObject, room: WorldObject, scene: ShownScene) -> str:
    world = reader.world
    present = [world.objects[seen["id"]] for seen in (*scene["here"], *scene["things"])]
    lines = [
        scene["text"],
        *(f"{obj.label}: {description_of(obj, reader) or 'Nothing special.'}" for obj in present),
    ]
    facts = [f"#{room.id}", *([f"also called {listing(room.aliases, 'or')}"] if room.aliases else [])]
    if is_wizard(reader):
        facts += [f"{name}: {value}" for name, value in room.props.items()]
    return "\n".join([*lines, f"({'; '.join(facts)})"])


def at_detail(reader: WorldObject, scene: ShownScene, level: str, *, seen_before: bool) -> str:
    """The text for the `scene` of a reply."""
    room = reader.world.get(scene["id"])
    if room and level == "infodump":
        return _dump(reader, room, scene)
    if room and scene["arrived"]:
        if level == "glyph":
            return glyph(room)
        if level == "superbrief":
            return room.name
        if level == "brief" and seen_before:
            # Who and what is there can have changed since; the last line lists the exits, which have not.
            return describe_scene({**scene, "description": ""}).rpartition("\n")[0]
    return scene["text"]
