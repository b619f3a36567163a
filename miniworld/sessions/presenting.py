"""What a reply or an event gains on its way to a screen: the author's emphasis, and who is away."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from miniworld.commands.engine.appearance import description_of
from miniworld.commands.looking.shapes import ShownScene
from miniworld.daemons.hub import Message
from miniworld.daemons.world_keeper.daemon import Reply
from miniworld.sessions.emphasis import emphasis_in
from miniworld.world.components.location import Location
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach
from miniworld.world.text import fill, listing
from miniworld.world.transaction import Transaction

# Kinds of event that are in an author's words. Speech is never among them, so it stays as it was typed.
_AUTHORED = frozenset(("rule", "happening", "examine", "read", "edit"))


def _prose(tx: Transaction, reader: WorldObject) -> Iterator[str]:
    """Yield all that an author wrote which this reply may be quoting."""
    yield from (event.text_for(reader.id) for event in tx.events if event.kind in _AUTHORED)
    yield from (description_of(obj, reader) for obj in (reader, *in_reach(reader)))
    if room := reader.room:
        yield description_of(room, reader)
        yield from (way.get("description", "") for way in Location(room).exits.values())


def with_emphasis(reply: Reply, tx: Transaction) -> Reply:
    """Add `emphasis` to the reply's data, if it has any. What the sender has just typed has none."""
    reader = tx.world.get(tx.input.actor)
    if reader is None or not ("*" in reply.output or "_" in reply.output):
        return reply
    found = emphasis_in(_prose(tx, reader), reply.output)
    found = {passage: runs for passage, runs in found.items() if passage not in tx.input.line}
    return replace(reply, data={**reply.data, "emphasis": found}) if found else reply


def add_emphasis(event: Message) -> None:
    if event["kind"] in _AUTHORED and (found := emphasis_in([event["text"]], event["text"])):
        event["emphasis"] = found


def noting_absence(text: str, scene: ShownScene, reader: WorldObject, is_away: Callable[[int], bool]) -> str:
    """Add to a room's text which of those in it nobody is playing. It goes before the exits."""
    names = [other["name"] for other in scene["here"] if is_away(other["id"])]
    if not names or "\n" not in text:
        return text
    note = fill(reader.world.text(f"text:away.{'many' if names[1:] else 'one'}"), {"names": listing(names)})
    before, exits, rest = text.rpartition("\nExits:")
    return f"{before}\n{note}{exits}{rest}" if exits else f"{text}\n{note}"


def in_passing(reply: Reply) -> Reply:
    """Leave out the description of a room that is only walked through."""
    data = dict(reply.data)
    scene = data.pop("scene", None)
    return (
        replace(reply, output=reply.output.replace(f"\n{scene['text']}", ""), data=data) if scene else reply
    )


def joined(replies: list[Reply]) -> Reply:
    """Make one reply of those to a line's commands. It is `ok` only if all of them were."""
    data = {key: value for reply in replies for key, value in reply.data.items()}
    if emphasis := {key: runs for reply in replies for key, runs in reply.data.get("emphasis", {}).items()}:
        data["emphasis"] = emphasis
    output = "\n".join(reply.output for reply in replies if reply.output)
    return replace(replies[-1], ok=all(reply.ok for reply in replies), output=output, data=data)
