"""Every profile that a character has had, kept under `## Profile history` in its file."""

import difflib
import re
from typing import NamedTuple

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.registry import command
from miniworld.commands.goals import whose_mind
from miniworld.errors import Refusal
from miniworld.language.words import sentences
from miniworld.world.clock import timestamp
from miniworld.world.components.society import Society
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import Field
from miniworld.world.objects import WorldObject
from miniworld.world.rights import require_rewrite
from miniworld.world.text import counted, one_line

_ITEM = re.compile(r"^(?:[0-9]+[.)]|[-*+]) +(.*)((?:\n(?:[ \t].*)?$)*)", re.MULTILINE)
_NAME_AND_NUMBERS = re.compile(r"(.*?)\s*(?:->|→)?((?:\s*(?<![^\s>→])[0-9]{1,9}){0,2})")
_FROM_THE_FILE = "From the file"
_PREVIEW = 90


class Version(NamedTuple):
    origin: str
    text: str


def _stored(character: WorldObject) -> list[Version]:
    items = _ITEM.findall(Society(character).profile_history)
    bodies = ((head, re.sub(r"(?m)^(?: {1,4}|\t)", "", body).strip()) for head, body in items)
    return [Version(head, body) if body else Version(_FROM_THE_FILE, head) for head, body in bodies]


def versions_of(character: WorldObject) -> list[Version]:
    """The oldest first. The last is the profile in force, even if it was typed into the file."""
    versions, current = _stored(character), Thinker(character).profile.strip()
    if current and (not versions or versions[-1].text != current):
        versions.append(Version(_FROM_THE_FILE, current))
    return versions


def with_profile(character: WorldObject, text: str, author: str) -> dict[Field[str], str]:
    """Give the fields to write for a new profile, which keep the old one."""
    versions = versions_of(character)
    if versions and versions[-1].text == text == Thinker(character).stated_profile:
        return {}
    moment = timestamp(character.world.clock).replace("T", " ")[:-3]
    versions.append(Version(f"{moment}, by {one_line(author)}", text))
    history = Society(character).profile_history
    for number, version in list(enumerate(versions, 1))[len(_stored(character)) :]:
        history += f"\n{number}. {version.origin}\n" + re.sub(r"(?m)^(?=.)", "    ", version.text)
    return {Society.profile_history: history.lstrip("\n"), Thinker.stated_profile: text}


def rewrite_profile(call: Call, character: WorldObject, text: str, remark: str = "") -> None:
    require_rewrite(call.actor, character)
    for field, value in with_profile(character, text, call.actor.name + remark).items():
        call.tx.set(character, field, value)


def _subject_and_numbers(call: Call) -> tuple[WorldObject, list[Version], list[int]]:
    parts = _NAME_AND_NUMBERS.fullmatch(" ".join(call.args.split()))
    assert parts
    character = whose_mind(call, parts[1])
    versions, numbers = versions_of(character), [int(number) for number in parts[2].split()]
    for number in numbers:
        if not 1 <= number <= len(versions):
            had = counted(len(versions), "profile")
            raise Refusal(f"There is no version {number}: {character.name} has had {had}.")
    return character, versions, numbers


@command("@profile-history", "[<character>] [<number>]", category="self")
def profile_history(call: Call) -> None:
    """List every profile that you have had, or read one in full.

    A wizard can name anyone.
    """
    character, versions, numbers = _subject_and_numbers(call)
    lines = []
    for number in numbers or range(1, len(versions) + 1):
        origin, text = versions[number - 1]
        if not numbers:
            text = one_line(text) if len(text) <= _PREVIEW else one_line(text[:_PREVIEW]) + "…"
        lines.append(f"{number}. {origin}{' (current)' * (number == len(versions))}\n   {text}")
    call.reply("\n".join(lines) or f"{character.name} has never had a profile.")


@command("@profile-diff", "[<character>] [<number> [<number>]]", category="self")
def profile_diff(call: Call) -> None:
    """Compare two versions of your profile, sentence by sentence.

    With one number it compares that version with the current one, and with none the last two.
    """
    character, versions, numbers = _subject_and_numbers(call)
    if len(versions) < 2:
        raise Refusal(f"The profile of {character.name} has never changed.")
    old, new = [*(numbers or [len(versions) - 1]), len(versions)][:2]
    before, after = (sentences(versions[n - 1].text) for n in (old, new))
    lines = [f"From version {old} to version {new}:"]
    for change, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        lines += [f"{' ' if change == 'equal' else '-'} {sentence}" for sentence in before[start:end]]
        lines += [f"+ {sentence}" for sentence in after[new_start:new_end] if change != "equal"]
    call.reply("\n".join(lines) if before != after else f"Versions {old} and {new} are the same.")


@command("@revert-profile", "[<character>] <number>", category="self", undoable=True)
def revert_profile(call: Call) -> None:
    """Go back to an earlier profile. The one that it replaces is kept too."""
    character, versions, numbers = _subject_and_numbers(call)
    if len(numbers) != 1:
        call.refuse_usage()
    rewrite_profile(call, character, versions[numbers[0] - 1].text, f", back to version {numbers[0]}")
    call.reply(f"The profile of {character.name} is now that of version {numbers[0]}.")
