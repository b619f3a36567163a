"""Where things stand, for someone coming back."""

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.registry import command
from miniworld.world.clock import to_datetime
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.goals import plans_of
from miniworld.world.objects import WorldObject
from miniworld.world.rights import is_wizard
from miniworld.world.text import counted, one_line

_LINES = 8
# How far back to look for talk, before comings and goings fill what room is left.
_LOOK_BACK = 30
_LINE_LENGTH = 200
_RESIDENTS = 25
_PLANS = 2


@command("recap", category="memory")
def recap(call: Call) -> None:
    """Go over what happened last.

    A wizard also learns who is where, and what they plan.
    """
    call.reply(recap_for(call.actor) or "Nothing has happened to you yet.")


def recap_for(character: WorldObject) -> str:
    parts = [_lately(character), _residents(character) if is_wizard(character) else []]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _lately(character: WorldObject) -> list[str]:
    recent = [memory for memory in Memories(character).recent if memory.kind != "reason"][-_LOOK_BACK:]
    latest = {memory.text: number for number, memory in enumerate(recent)}.values()
    chosen = sorted(latest, key=lambda number: (recent[number].kind not in ("saw", "did"), number))[-_LINES:]
    lines = [
        f"  {_when(recent[number], character.world.clock)}{_brief(recent[number].text)}"
        for number in sorted(chosen)
    ]
    return ["Lately:", *lines] if lines else []


def _when(memory: Memory, now: float) -> str:
    if memory.at is None:
        return ""
    moment = to_datetime(memory.at)
    return f"{moment:%H:%M} " if moment.date() == to_datetime(now).date() else f"{moment:%Y-%m-%d %H:%M} "


def _brief(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= _LINE_LENGTH else line[:_LINE_LENGTH].rstrip() + "…"


def _residents(wizard: WorldObject) -> list[str]:
    others = [
        other for other in wizard.world.all_with(Memories) if other is not wizard and Memories.kept_by(other)
    ]
    others.sort(key=lambda other: (other.room is not wizard.room, not Thinker(other).uses_model))
    lines = [f"  {_whereabouts(other)}" for other in others[:_RESIDENTS]]
    if len(others) > _RESIDENTS:
        lines.append(f"  And {counted(len(others) - _RESIDENTS, 'other')}; `who` lists everyone.")
    return ["Who is where:", *lines] if lines else []


def _whereabouts(character: WorldObject) -> str:
    room = character.room
    where = f"{character.name} is {f'in {room.name}' if room else 'nowhere'}."
    plans = [_brief(plan).rstrip(".") for plan in plans_of(character)[:_PLANS]]
    return f"{where} Plans: {'; '.join(plans)}." if plans else where
