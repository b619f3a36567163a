"""Tells the steps that only tell, and work things out to that end, from those that change something."""

from collections.abc import Iterator

from miniworld.rules.book import book_of
from miniworld.rules.reading.grammar import CALLS, DESCRIBING, LOOPS, Sentence
from miniworld.rules.running.swaying import SWAYING
from miniworld.world.objects import WorldObject

# No fact speaks of what these do.
NARRATION = (
    "tell",
    "tell others",
    "announce",
    "announce everywhere",
    "help",
    "free",
    "score",
    *DESCRIBING,
    *SWAYING,
)
_QUIET = (*NARRATION, "if", "otherwise", "pick", "weight", "let", *LOOPS)


def parts_of(step: Sentence) -> Iterator[Sentence]:
    return (part for inner in step.steps for part in inner.walk())


def only_narrates(step: Sentence, source: WorldObject) -> bool:
    """Tell whether nothing under this step changes the world. `source` is where it is written."""
    waiting, seen = [(step, source)], {step}
    for sentence, file in waiting:
        for part in parts_of(sentence):
            if part.kind in CALLS:
                summons = book_of(file.world).summoned(part.slots["words"], file)
                if (summons is None and part.kind == "now") or (summons and summons.trigger.mistake):
                    return False
                if summons and summons.trigger not in seen:
                    seen.add(summons.trigger)
                    waiting.append((summons.trigger, summons.source))
            elif part.kind not in _QUIET and not (part.kind == "stop" and sentence is not step):
                return False
    return True
