"""Thoughts and notes: what a character keeps to themselves."""

from collections.abc import Iterator

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.registry import Move, command
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.world.components.memory import NOTE, Memories
from miniworld.world.objects import WorldObject
from miniworld.world.text import nested, one_line

MAX_TITLE = 200
MAX_NOTE = 200_000


def _any_thought(actor: WorldObject) -> Iterator[Move]:
    yield Move("think ", "think something over", writes="thought", weight=0.4)


@command("think", "<thought>", category="memory", rights=Right.BY_RULES, offers=_any_thought)
def think(call: Call) -> None:
    """Think something, and remember it.

    Others see that you think, never what.
    """
    call.tx.narrate("think", call.actor, {"secret": nested(one_line(call.required()))})


def _write_note(call: Call, *, append: bool) -> None:
    title, text = call.arrow()
    title = " ".join(title.split())
    if len(title) > MAX_TITLE:
        raise Refusal(f"A note's title can have {MAX_TITLE} characters at most.")
    key = Memories(call.actor).note_key(title)
    known = call.actor.fields.get(key, {})
    if append and known.get("text"):
        text = f"{known['text']}\n\n{text}"
    if len(text) > MAX_NOTE:
        raise Refusal(f"That note would pass {MAX_NOTE:,} characters. Start another, under a new title.")
    call.tx.put(call.actor.id, key, {**known, "text": text})
    message = ("note.added" if append else "note.replaced") if known else "note"
    call.tx.narrate(message, call.actor, {"secret_title": key.removeprefix(NOTE)})


def _any_note(actor: WorldObject) -> Iterator[Move]:
    yield Move("note ", "write a note", writes="note", weight=0.05)


@command("note", "<title> -> <text>", category="memory", offers=_any_note)
def note(call: Call) -> None:
    """Write a private note, or add to the one with that title.

    Each note is a markdown file of yours, and `recall` finds it by meaning.
    """
    _write_note(call, append=True)


@command("@overwrite-note", "<title> -> <text>", category="memory", undoable=True)
def overwrite_note(call: Call) -> None:
    """Replace the whole text of a note."""
    _write_note(call, append=False)


@command("notes", "[<title>]", category="memory", rights=Right.LOOKUP)
def notes(call: Call) -> None:
    """List your notes, or read one."""
    memories = Memories(call.actor)
    if not call.args:
        call.reply("\n".join(memories.notes) or "You have no notes. Write one: note <title> -> <text>")
        return
    key = memories.note_key(call.args)
    if key not in call.actor.fields:
        raise Refusal(f'You have no note called "{call.args}". `notes` lists them.')
    call.reply(f"{key.removeprefix(NOTE)}\n{call.actor.fields[key]['text']}")
