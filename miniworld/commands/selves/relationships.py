"""Whom a character knows, and what they make of them."""

from collections.abc import Iterator
from itertools import islice

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import company, find_anywhere
from miniworld.commands.engine.registry import Move, Registry, command, reaction
from miniworld.commands.engine.rights import Right
from miniworld.commands.goals import whose_mind
from miniworld.errors import Refusal
from miniworld.world.components.identity import Identity
from miniworld.world.components.memory import Memories
from miniworld.world.components.society import Society
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import CHARACTER
from miniworld.world.objects import WorldObject
from miniworld.world.regard import regard as regard_of
from miniworld.world.relationships import relationship, with_remark
from miniworld.world.rights import may_rewrite, require_rewrite
from miniworld.world.text import fill, one_line
from miniworld.world.transaction import Transaction

# An opinion needs grounds: so many lines from that person, among so many of the latest memories.
_LINES_HEARD, _MEMORIES_SEARCHED = 3, 30


@command("relationships", "[<character>]", category="memory", rights=Right.LOOKUP)
def relationships(call: Call) -> None:
    """List whom you know, how you feel about them, and why.

    A wizard can name anyone. This is the `## Relationships` section of a character's file.
    """
    character = whose_mind(call, call.args)
    nobody = "You know nobody yet." if character is call.actor else f"{character.name} knows nobody yet."
    call.reply(Society(character).relationships or nobody)
    everyone = character.world.all_with(Society)
    if felt := [f"{other.name} {value:+}" for other in everyone if (value := regard_of(character, other))]:
        call.reply(f"Regard, from -10 to +10: {', '.join(felt)}.")


def _anyone_to_judge(actor: WorldObject) -> Iterator[Move]:
    heard: list[int | None] = []
    for memory in islice(reversed(Memories(actor).recent), _MEMORIES_SEARCHED):
        if memory.kind == "did" and memory.to is not None:
            break  # They have weighed somebody up since then.
        if memory.kind in ("heard", "confided") and memory.to == actor.id:
            heard.append(memory.source)
    for other in company(actor) if len(heard) >= _LINES_HEARD and may_rewrite(actor, actor) else ():
        if heard.count(other.id) >= _LINES_HEARD:
            phrase = f"form an opinion of {other.name}"
            yield Move(f"@regard {other.name} -> ", phrase, writes="opinion", target=other.id, weight=0.4)


@command("@regard", "<character> -> <feeling>", category="memory", offers=_anyone_to_judge, undoable=True)
def regard(call: Call) -> None:
    """Set down how you feel about someone, and why. They are not told.

    `@regard Moss -> I trust Moss, who kept my secret.`
    """
    name, feeling = call.arrow()
    other = find_anywhere(call.actor, name, (CHARACTER,))
    if other is call.actor:
        raise Refusal("Name someone other than yourself.")
    require_rewrite(call.actor, call.actor)
    call.tx.set(call.actor, Society.relationships, with_remark(call.actor, other, one_line(feeling)))
    call.tx.narrate("regard", call.actor, {"secret": one_line(feeling)}, target=other)


@reaction(order=30)
def get_acquainted(tx: Transaction, registry: Registry) -> None:
    for event in tx.events:
        if event.target is None:
            continue
        actor, target = tx.world.get(event.actor), tx.world.get(event.target)
        if (
            actor is None
            or target is None
            or not (actor.has(Society) and target.has(Society))
            or target is actor
        ):
            continue
        meets = event.kind in ("say", "whisper") and Thinker(actor).uses_model and not Identity(actor).locked
        if meets and actor.room and relationship(actor, target) is None:
            words = fill(
                tx.world.text("text:relationship.met"), {"name": target.name, "room": actor.room.name}
            )
            tx.set(actor, Society.relationships, with_remark(actor, target, one_line(words)))
