"""Works out what an entry of release 0.1.0 leaves unsaid: which event a line of the story is, and its act.

It goes by the command that was typed and by what changed, and leaves out what those do not settle.
"""

from collections.abc import Callable
from typing import Any

from miniworld.chronicle.log.records import NEWS
from miniworld.commands.engine.inputs import LINE
from miniworld.commands.engine.parser import parse
from miniworld.world.events import Act, Memory
from miniworld.world.fields import ITEM

#: By an event's number, its memories, each with its owners.
Held = dict[int, list[tuple[Memory, list[int]]]]
#: By the number of an event that onlookers could see: its kind, actor, target, room, and what they were told.
Shown = dict[int, tuple[str, Any, Any, Any, str]]

SPOKEN = {"said": "say", "heard": "say", "confided": "whisper"}
_BY_VERB = {"get": "take", "pick": "take", "pose": "emote", "@event": NEWS} | {
    verb: verb for verb in ("take", "drop", "put", "give", "emote")
}


def _move(entry: dict[str, Any], kind: str, type_of: Callable[[int], str]) -> Act | None:
    """Give the act of a command that moved one thing, into its actor's hands or out of them."""
    moves = [change for change in entry.get("changes", ()) if change[1] == "location"]
    if len(moves) != 1:
        return None
    thing, _, before, after = moves[0]
    hands, elsewhere = (after, before) if kind == "take" else (before, after)
    if hands != entry["input"][3] or type_of(thing) != ITEM or None in (before, after):
        return None
    box = elsewhere if type_of(elsewhere) == ITEM else None
    return Act("drop" if kind == "put" and box is None else kind, None, thing, box)


def shown_in(entry: dict[str, Any], held: Held, type_of: Callable[[int], str]) -> Shown:
    """Match the story's lines to events, and give the memories in `held` their acts."""
    input_kind, _, _, actor, line = entry["input"][:5]
    typed = _BY_VERB.get(parse(line).verb.casefold(), "") if input_kind == LINE else ""
    has_walked = any(change[:2] == [actor, "location"] for change in entry.get("changes", ()))
    lines, unseen = list(entry["story"]), []
    kinds: dict[int, tuple[str, Any, Any]] = {}
    shown: Shown = {}
    for number, memories in sorted(held.items()):
        first, texts = memories[0][0], [memory.text for memory, _ in memories]
        act, kind = None, SPOKEN.get(first.kind, "")
        if first.source is None:
            kind = NEWS if typed == NEWS else "rule"
        elif not kind and first.source == actor:
            if first.kind == "saw" and not has_walked:
                # Leaving apart, only a rule tells onlookers of a deed and its actor nothing.
                act, kind = Act("use_it"), "rule"
            elif typed == "emote":
                kind = typed
            elif typed and len(held) == 1 and (act := _move(entry, typed, type_of)):
                kind = act.verb
        memories[0] = (first._replace(act=first.act or act), memories[0][1])
        kinds[number] = (kind, first.source, first.to)
        if seen := next((each for each in lines if each[1] in texts), None):
            lines.remove(seen)
            shown[number] = (*kinds[number], seen[0], seen[1])
        elif kind:
            unseen.append(number)
    # With nobody looking on, no memory has a line's words, and only their order pairs them.
    if len(unseen) == len(lines):
        shown |= {
            number: (*kinds[number], seen[0], seen[1]) for number, seen in zip(unseen, lines, strict=True)
        }
    return shown
