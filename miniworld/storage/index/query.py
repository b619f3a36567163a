"""Reads a question: whom it names, when it means, and what is left to search for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from miniworld.language.times import DAY, days_in
from miniworld.language.words import STOP_WORDS, search_terms, words
from miniworld.storage.index.records import Question
from miniworld.world.clock import to_datetime

# People speak of a day for a while afterwards.
_TOLD_WITHIN = 7 * DAY
_MOST_TERMS = 32


@dataclass(frozen=True)
class Query:
    # For the embedder. Names would drown the subject, so they are matched by themselves.
    topic: str
    terms: list[str]
    # Each word of a name, with the ids of the characters who bear it.
    names: dict[str, list[int]]
    periods: list[tuple[float, float]]


def read_query(question: Question, speakers: Iterable[str], years: range) -> Query:
    """`speakers` are names seen in the memories, and `years` those that a date without one may mean."""
    typed = words(question.text)
    wanted = {word.casefold() for word in typed} - STOP_WORDS
    names: dict[str, list[int]] = {}
    for id, name in [*question.names.items(), *((None, speaker) for speaker in speakers)]:
        for word in _words_of(name):
            if word.casefold() in wanted and word[0].isupper():
                names.setdefault(word, []).extend([] if id is None else [id])
    # In small letters, `moss` may be the plant as well as the resident, so it stays in the topic.
    topic = question.text
    for word in names:
        topic = re.sub(rf"\b{word}(?:['’]s)?\b", "", topic)
    if not _telling(search_terms(topic)):
        topic = question.text
    terms = search_terms(topic)
    return Query(
        " ".join(topic.split()),
        (_telling(terms) or ([] if question.strict else terms))[:_MOST_TERMS],
        names,
        list(days_in(question.text, question.now, years, _TOLD_WITHIN)),
    )


@lru_cache(maxsize=4096)
def _words_of(name: str) -> tuple[str, ...]:
    return tuple(words(name))


def _telling(terms: list[str]) -> list[str]:
    return [term for term in terms if term not in STOP_WORDS]


def years_between(first: float, last: float) -> range:
    """At most the latest twenty."""
    end = to_datetime(last).year + 1
    return range(max(to_datetime(first).year, end - 20), end)
