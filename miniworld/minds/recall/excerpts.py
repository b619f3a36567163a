"""Words what was recalled: short for a prompt, dated for a reader."""

from miniworld.language.words import sentences, stems
from miniworld.storage.index.records import Hit
from miniworld.world.clock import to_datetime
from miniworld.world.components.vector_store import DERIVED, Passage
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject

# With its space. Counting by characters also serves scripts that have no spaces.
_WORD_LENGTH = 6
# Characters of a memory outside its quoted words, past which it is no speech.
_LONGEST_FRAME = 84


def excerpt(text: str, topic: str, words: int) -> str:
    """About so many words of a text: the sentences that bear most on the topic, else the first."""
    room = words * _WORD_LENGTH
    if len(text) <= room:
        return " ".join(text.split())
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


def cut_down(entry: Memory | Passage, topic: str, words: int) -> Memory | Passage:
    """Shorten it to an excerpt. A speech keeps the words around it that say who spoke."""
    if isinstance(entry, Passage):
        return entry._replace(text=excerpt(entry.shown, topic, words), titled=True)
    before, said, after = entry.text.rpartition(entry.words or entry.text or " ")
    if len(before + after) > _LONGEST_FRAME:
        return entry._replace(text=excerpt(entry.text, topic, words), margins=None)
    said = excerpt(said, topic, words)
    return entry._replace(text=before + said + after, margins=(len(before), len(after)) if before else None)


def for_prompt(entry: Memory | Passage) -> str:
    return f"(a {entry.kind}) {entry.text}" if entry.kind in DERIVED else entry.text


def was_told_by(memory: Memory, teller: WorldObject) -> bool:
    """Tell whether these are that character's words. A line typed by hand has only its text to show it."""
    if memory.kind:
        return memory.kind in ("heard", "confided") and memory.source == teller.id
    return memory.text.startswith(f"{teller.name} ") and memory.words != memory.text


def for_reader(hit: Hit) -> str:
    entry = hit.entry
    if isinstance(entry, Passage):
        label = entry.kind
    else:
        label = "memory" if entry.at is None else f"{to_datetime(entry.at):%Y-%m-%d %H:%M}"
    return f"  ({label}) " + hit.text.replace("\n", "\n    ")
