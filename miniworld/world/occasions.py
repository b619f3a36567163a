"""Occasions: something that will happen in a room at a time, as told in a line of speech."""

import re
from typing import NamedTuple

from miniworld.language.meaning import understand
from miniworld.language.words import plain_words
from miniworld.world.mentions import room_named_in
from miniworld.world.objects import WorldObject
from miniworld.world.world import World


class Occasion(NamedTuple):
    room: WorldObject
    start: float
    end: float


def occasion_in(world: World, words: str, spoken: float, here: WorldObject | None = None) -> Occasion | None:
    """What the words invite one to, if it was not over when they were spoken."""
    invitation = understand(words).invitation
    if invitation is None:
        return None
    sentence, when, described = invitation
    room = room_named_in(world, sentence) or room_named_in(world, words)
    if room and described and plain_words(described)[-1:] == plain_words(room.name)[-1:]:
        return None  # `The Mill is empty at five` tells of the room, and of nothing that happens in it.
    if room is None and re.search(r"(?i)\bhere\b(?!['’])", sentence):
        room = here
    start = when.meant_at(spoken)
    if room is None or start is None or start + when.length <= spoken:
        return None
    return Occasion(room, start, start + when.length)


def called_off_in(world: World, words: str) -> WorldObject | None:
    """The room where, the words say, something will not happen after all."""
    sentence = understand(words).cancellation
    return (room_named_in(world, sentence) or room_named_in(world, words)) if sentence else None
