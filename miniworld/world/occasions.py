"""Occasions: something that will happen in a room at a time, as told in a line of speech."""

import re
from typing import NamedTuple

from miniworld.world.mentions import room_named_in
from miniworld.world.objects import WorldObject
from miniworld.world.times import read_when
from miniworld.world.world import World

_SENTENCES = re.compile(r"(?<=[.!?])(?<![ap]\.m\.)\s+")
_PAST = re.compile(r"\b(?:was|were|went|saw|found|lost|met|yesterday|ago|last (?:night|week|\w+day))\b", re.I)
_STILL_TO_COME = re.compile(
    r"\b(?:will|is|are|going to|come|join|meet|tomorrow)\b|['’](?:ll|re)\b|there['’]s", re.I
)
_CALLED_OFF = re.compile(r"\b(?:cancell?ed|called off|is off|no longer|postponed)\b", re.I)
_NO_INVITATION = re.compile(
    r"\b(?:closes?|closed|closing|shuts?|avoid|(?:stay|keep) (?:away|out))\b"
    r"|(?:\bnot|\bnever|\bcannot|n['’]t) (?:go|going|come|coming|be|make it)\b",
    re.I,
)


class Occasion(NamedTuple):
    room: WorldObject
    start: float
    end: float


def occasion_in(world: World, words: str, spoken: float, here: WorldObject | None = None) -> Occasion | None:
    """What the words invite one to, if it was not over when they were spoken."""
    when = read_when(words)
    if when is None or _CALLED_OFF.search(words):
        return None
    timed = next((sentence for sentence in _SENTENCES.split(words) if read_when(sentence)), words)
    if _NO_INVITATION.search(timed) or (_PAST.search(timed) and not _STILL_TO_COME.search(timed)):
        return None
    room = room_named_in(world, timed) or room_named_in(world, words)
    if room is None and re.search(r"(?i)\bhere\b(?!['’])", timed):
        room = here
    start = when.meant_at(spoken)
    if room is None or start is None or start + when.length <= spoken:
        return None
    return Occasion(room, start, start + when.length)


def called_off_in(world: World, words: str) -> WorldObject | None:
    """The room where, the words say, something will not happen after all."""
    for sentence in _SENTENCES.split(words) if _CALLED_OFF.search(words) else ():
        denied = re.search(r"(?i)(?:\bnot|n['’]t) (?:been )?(?:cancel|called|post)|\?$", sentence)
        if _CALLED_OFF.search(sentence) and not denied:
            return room_named_in(world, sentence) or room_named_in(world, words)
    return None
