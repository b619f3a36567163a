"""Splits a line into its commands: `n. e`, `take cup and go north`, `drop cup and plate`."""

import re
from enum import Enum, auto
from typing import NamedTuple

from miniworld.commands.dialogue.phrasings import forms, tidied
from miniworld.commands.dialogue.speech import reads_as_speech
from miniworld.commands.engine.inputs import match_command
from miniworld.commands.engine.item_matching import halves, matches, unseen
from miniworld.commands.engine.matching import unpunctuated
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.registry import Command, Registry
from miniworld.commands.engine.scenery import scenery
from miniworld.commands.everyday.vocabulary import names_in
from miniworld.errors import Refusal
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach

MOST_PARTS = 20
_AGAIN = ("again", "g", "repeat", "do it again", "do that again", "once more", "same again", "try again")
_TOO_MANY = f"That line has too many commands; the limit is {MOST_PARTS}."
_FREE_TEXT = re.compile(r"<(?:text|thought|action|goal|query|title|words)>")
_BREAK = re.compile(
    r"(?i)(?P<firm>(?<!\bmr)(?<!\bmrs)(?<!\bdr)(?<!\bst)(?<!\d)[.;!。]+\s*(?:(?:and )?then,? |and )?"
    r"|,? (?:and )?(?:then|after that),? )|,? (?:and|&&?) |, ?"
)
_IN_A_LIST = re.compile(r"(?i),? (?:and|&) |, ?")


class Origin(Enum):
    #: The whole line, as it was sent.
    TYPED = auto()
    #: One of the commands in a line. It is never taken for speech.
    CHAINED = auto()
    #: A command for one thing in a list. The others are tried even if it is refused.
    LISTED = auto()
    #: A step on the way to a distant room.
    WALKED = auto()


class Part(NamedTuple):
    line: str
    origin: Origin = Origin.TYPED
    #: The room in which alone it makes sense, if there is one.
    room: int | None = None


def means_again(body: str) -> bool:
    return unpunctuated(body).casefold().removeprefix("please ").removesuffix(" please") in _AGAIN


def takes_free_text(command: Command) -> bool:
    return command.name[0] == "@" or bool(_FREE_TEXT.search(command.usage))


def _command_of(registry: Registry, actor: WorldObject, text: str) -> Command | None:
    verb, args, _ = parse(text)
    found = match_command(registry, actor, verb, args) if verb else None
    return found[0] if found and (found[0].usage or not found[1]) else None


def begins_like_a_command(registry: Registry, actor: WorldObject, text: str) -> bool:
    if means_again(text) or _command_of(registry, actor, text):
        return True
    return any(
        _command_of(registry, actor, form)
        or verb in names_in(actor.world)
        or registry.verbs_near(actor, verb)
        for form in forms(actor, text)
        if (verb := parse(form).verb)
    )


def _keeps_the_rest(registry: Registry, actor: WorldObject, text: str) -> bool:
    """Tell whether the text begins with speech, a note or the like, in which nothing divides."""
    wordings = (text, tidied(text), *forms(actor, text))
    commands = (_command_of(registry, actor, wording) for wording in wordings)
    return text.startswith("@") or any(command and takes_free_text(command) for command in commands)


def chained(registry: Registry, actor: WorldObject, body: str) -> list[str]:
    """Give the line's commands, or none unless it is several commands and nothing else."""
    parts: list[str] = []
    start, breaks = 0, [found for found in _BREAK.finditer(body) if found.end() < len(body)]
    if len(breaks) > 2 * MOST_PARTS and begins_like_a_command(registry, actor, body[: breaks[0].start()]):
        raise Refusal(_TOO_MANY)
    for index, found in enumerate(breaks[: 2 * MOST_PARTS]):
        before = body[start : found.start()].strip()
        after = body[found.end() : breaks[index + 1].start() if breaks[index + 1 :] else None].strip()
        if _keeps_the_rest(registry, actor, before):
            break
        if not tidied(before) or not tidied(after):
            continue
        is_command = begins_like_a_command(registry, actor, after)
        if found["firm"] and not is_command and reads_as_speech(after):
            return []
        # In `take rope and ring`, the ring is a thing.
        if found["firm"] or (is_command and not matches(after, in_reach(actor), exact=True)):
            parts.append(before)
            start = found.end()
    if not parts or not begins_like_a_command(registry, actor, parts[0]):
        return []
    if len(parts) >= MOST_PARTS:
        raise Refusal(_TOO_MANY)
    return [*parts, body[start:].strip()]


def listed(actor: WorldObject, form: str) -> list[str]:
    """Give a command for each thing of `put cup and plate in box`, or none if that is no list."""
    verb, args, _ = parse(form)
    lead = re.match(r"(?i)(?:(?:at|to|in|on) )?", args)
    prefix, args = (lead[0], args[lead.end() :]) if lead else ("", args)
    if not _IN_A_LIST.search(args) or re.match(r"(?i)(?:all|everything) ", args):
        return []
    reach = in_reach(actor)
    ends = [len(left) for left, _ in halves(args, "in|into|inside|on|onto|to|from|out of|off|with")]
    missing = ""
    for end in (len(args), *reversed(ends)):
        if matches(args[:end], reach, exact=True):
            return []
        names = [name.strip() for name in _IN_A_LIST.split(args[:end]) if name.strip()]
        bare = [re.sub(r"(?i)^(?:\d+|an?|one|two|three|all)(?: of)? ", "", name) for name in names]
        unknown = [name for name in bare if not (matches(name, reach) or scenery(actor, name))]
        if len(names) > MOST_PARTS:
            raise Refusal(f"That line names {len(names)} things; the limit is {MOST_PARTS}.")
        if names[1:] and not unknown:
            return [f"{verb} {prefix}{name}{args[end:]}" for name in names]
        if len(unknown) < len(names) > 1:
            missing = unknown[0]
    if missing:
        raise unseen(actor, missing)
    return []
