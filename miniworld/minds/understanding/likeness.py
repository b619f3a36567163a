"""How well some words fit a name, by spelling and by meaning."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache

from miniworld.language.words import STOP_WORDS, plain_words, stems
from miniworld.minds.words.meaning import Meanings

# Any word is somewhat like any name, so a likeness counts only if few of these everyday words come closer.
COMMON_NOUNS = """
    apple axe bag ball banana basket bed bell belt bicycle bird blanket boat bone book boot bottle bowl box
    bread brick bridge broom brush bucket butter cake camera candle car card carpet castle cat chain chair
    cheese chicken church clock cloth coat coffee coin comb computer cow crown cup cupboard curtain desk
    diamond dog doll door dragon dress drum egg engine envelope farm feather fence fire fish flag flower
    forest fork garden glass glove gold guitar gun hammer hat horse hospital house ink jar jewel kettle key
    kitchen knife ladder lake lamp leaf letter lock map market meat medicine milk mirror money moon mountain
    nail necklace needle net newspaper oil oven paint pan paper pen phone piano picture pie pillow pipe plate
    potato radio ring river road rock rope salt sandwich saw school scissors sea shelf shield ship shirt shoe
    shop shovel sink soap sock sofa soup spoon stick sugar sword table tea telescope tent ticket tower towel
    toy train tree trumpet umbrella wagon wall wallet watch water wheel window wine wire wood
""".split()  # noqa: SIM905 - a list would take 170 lines
COMMON_VERBS = """
    bake break build burn buy carry catch clean climb close cook count cover cut dance dig draw drink drop
    eat empty feed fill fold hang hide hit hold kick kill kiss lift light listen lock lower measure mend mix
    move open paint plant play polish pour pray pull push read ride ring rub search sell sew shake sharpen
    shoot sign sing sit sleep smell start steal stop swim taste tear throw tie touch turn wash watch water
    wear weigh wind wrap write
""".split()  # noqa: SIM905
_SLIP = 0.84


class Spelling(IntEnum):
    UNLIKE = 0
    SOME_WORD = 1  # "tea pot" for Tea Tray
    HEAD = 2  # "red key" for Brass Key, "tub" for Bathtub
    ALL_WORDS = 3  # "key" for Brass Key
    SAME = 4


@lru_cache(maxsize=16_384)
def _terms(text: str) -> tuple[str, ...]:
    words = plain_words(text)
    return tuple(stem for word in words for stem in stems(word)) or words


def _heads(text: str) -> set[str]:
    """Give the last word of each part: a "cup of tea" is called a cup, and also tea."""
    words = plain_words(text)
    last = (word for word, after in zip(words, (*words[1:], "of"), strict=False) if after in STOP_WORDS)
    return {stem for word in last for stem in stems(word)}


def _is_slip(typed: str, meant: str) -> bool:
    is_close = min(len(typed), len(meant)) > 4 and typed[0] == meant[0] and abs(len(typed) - len(meant)) < 2
    return is_close and SequenceMatcher(None, typed, meant).ratio() >= _SLIP


def spelling(words: str, name: str) -> Spelling:
    said, called = _terms(words), _terms(name)
    if not (said and called):
        return Spelling.UNLIKE
    if {*said} == {*called} or _terms("".join(said)) == _terms("".join(called)):
        return Spelling.SAME
    shared = {term for term in said if any(term == other or _is_slip(term, other) for other in called)}
    if shared == {*said}:
        return Spelling.ALL_WORDS
    heads = _heads(words)
    ends = (
        len(head) > 2 and len(term) > len(head) + 2 and term.endswith(head)
        for head in heads
        for term in called
    )
    if shared & heads or any(ends):
        return Spelling.HEAD
    return Spelling.SOME_WORD if shared else Spelling.UNLIKE


def is_mentioned(name: str, line: str) -> bool:
    return bool(_heads(name) & stems(line))


async def rivals(meanings: Meanings, words: str, likeness: float, common: Sequence[str]) -> int:
    """Count the everyday words, other than its own, that are more like `words` than this."""
    own = stems(words)
    others = [word for word in common if not stems(word) & own]
    return sum(score > likeness for score in await meanings.likeness(words, others))
