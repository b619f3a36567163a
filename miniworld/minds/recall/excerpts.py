"""Words what was recalled: short for a prompt, dated for a reader."""

import re

from miniworld.minds.words.speech import with_whole_contractions
from miniworld.minds.words.wording import sentences
from miniworld.storage.index.records import Hit
from miniworld.storage.index.terms import STOP_WORDS, search_terms
from miniworld.world.clock import to_datetime
from miniworld.world.components.vector_store import Passage
from miniworld.world.text import clean

_SPEECH = re.compile(r'([^"\n]{1,80}, ")(.*)"', re.DOTALL)
# With its space. Counting by characters also serves scripts that have no spaces.
_WORD_LENGTH = 6
_ENDED = re.compile(r"[.!?…。！？][\"”’)]*$")
_MARKS = {"dream": "(a dream) ", "summary": "(a summary) "}


def excerpt(text: str, topic: str, words: int) -> str:
    """About so many words of a text: the sentences that bear most on the topic, else the first."""
    room = words * _WORD_LENGTH
    if len(text) <= room:
        return " ".join(text.split())
    if speech := _SPEECH.fullmatch(text):
        return f'{speech[1]}{excerpt(speech[2], topic, words)}"'
    wanted = stems(topic)
    kept: dict[int, str] = {}
    for number, sentence in sorted(enumerate(sentences(text)), key=lambda it: -len(wanted & stems(it[1]))):
        if len(sentence) > room:
            if not kept:
                kept[number] = (sentence[:room].rpartition(" ")[0] or sentence[:room]) + "…"
            break
        kept[number] = sentence
        room -= len(sentence) + 1
    return " ".join(kept[number] for number in sorted(kept))


def stems(text: str) -> set[str]:
    """Rough, but enough to tell whether two texts touch."""
    return {term.removesuffix("s")[:5] for term in search_terms(text) if term not in STOP_WORDS}


def whole_sentences(written: str, cut_off: bool, most: int) -> str:
    """A model's text without repeats, or the stump that its token cap left."""
    kept = list(dict.fromkeys(sentences(with_whole_contractions(clean(written)))))
    if kept and cut_off and not _ENDED.search(kept[-1]):
        stump = kept.pop()
        kept = kept or [stump.rpartition(" ")[0] + "…"]
    return " ".join(kept[:most])


def for_prompt(hit: Hit, topic: str, words: int) -> str:
    mark = _MARKS.get(hit.entry.kind, "") if isinstance(hit.entry, Passage) else ""
    return mark + excerpt(hit.text, topic, words)


def is_retold(text: str) -> bool:
    """Whether `for_prompt` marked this as a dream or a summary."""
    return text.startswith(tuple(_MARKS.values()))


def for_reader(hit: Hit) -> str:
    entry = hit.entry
    if isinstance(entry, Passage):
        label = entry.kind
    else:
        label = "memory" if entry.at is None else f"{to_datetime(entry.at):%Y-%m-%d %H:%M}"
    return f"  ({label}) " + hit.text.replace("\n", "\n    ")
