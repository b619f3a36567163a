"""Words what was recalled: whole for the index, short for a prompt, dated for a reader."""

import re

from miniworld.storage.index.records import Hit, Passage
from miniworld.storage.index.terms import STOP_WORDS, search_terms
from miniworld.world.clock import to_datetime
from miniworld.world.components.memory import Memories
from miniworld.world.objects import WorldObject

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[.!?…][\"”])\s+|(?<=[。！？])|\s*\n\s*")
_SPEECH = re.compile(r'([^"\n]{1,80}, ")(.*)"', re.DOTALL)
# An embedder reads a few hundred tokens, and blurs what it is given into one point.
_PASSAGE_LENGTH = 500
# With its space. Counting by characters also serves scripts that have no spaces.
_WORD_LENGTH = 6
_MARKS = {"dream": "(a dream) ", "summary": "(a summary) "}


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text.strip()) if sentence]


def passages_of(character: WorldObject) -> tuple[Passage, ...]:
    """Its notes, each long one in parts that all carry the title."""
    passages = []
    for title, note in Memories(character).notes.items():
        kind = note.get("kind")
        for part in _parts(str(note.get("text", ""))):
            if kind in ("dream", "summary"):
                passages.append(Passage(title, part, kind))
            else:
                passages.append(Passage(title, f"{title}: {part}" if part else title))
    return tuple(passages)


def _parts(text: str) -> list[str]:
    if len(text) <= _PASSAGE_LENGTH:
        return [text]
    parts = [""]
    for sentence in sentences(text):
        if parts[-1] and len(parts[-1]) + len(sentence) > _PASSAGE_LENGTH:
            parts.append("")
        parts[-1] = f"{parts[-1]} {sentence}".lstrip()
    return parts


def excerpt(text: str, topic: str, words: int) -> str:
    """About so many words of a text: the sentences that bear most on the topic, else the first."""
    room = words * _WORD_LENGTH
    if len(text) <= room:
        return " ".join(text.split())
    if speech := _SPEECH.fullmatch(text):
        return f'{speech[1]}{excerpt(speech[2], topic, words)}"'
    wanted = _stems(topic)
    kept: dict[int, str] = {}
    for number, sentence in sorted(enumerate(sentences(text)), key=lambda it: -len(wanted & _stems(it[1]))):
        if len(sentence) > room:
            if not kept:
                kept[number] = (sentence[:room].rpartition(" ")[0] or sentence[:room]) + "…"
            break
        kept[number] = sentence
        room -= len(sentence) + 1
    return " ".join(kept[number] for number in sorted(kept))


def _stems(text: str) -> set[str]:
    return {term[:5] for term in search_terms(text) if term not in STOP_WORDS}


def for_prompt(hit: Hit, topic: str, words: int) -> str:
    mark = _MARKS.get(hit.entry.kind, "") if isinstance(hit.entry, Passage) else ""
    return mark + excerpt(hit.text, topic, words)


def for_reader(hit: Hit) -> str:
    entry = hit.entry
    if isinstance(entry, Passage):
        label = entry.kind
    else:
        label = "memory" if entry.at is None else f"{to_datetime(entry.at):%Y-%m-%d %H:%M}"
    return f"  ({label}) " + entry.text.replace("\n", "\n    ")
