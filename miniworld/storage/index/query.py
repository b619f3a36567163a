"""Reads a question: whom it names, when it means, and what is left to search for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from miniworld.storage.index.records import Question
from miniworld.storage.index.terms import STOP_WORDS, search_terms, words
from miniworld.world.clock import from_datetime, to_datetime

DAY = 86_400
# People speak of a day for a while afterwards.
_TOLD_WITHIN = 7 * DAY
_MOST_TERMS = 32
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_DATE = re.compile(
    r"\b(?:(?P<lead>in|on|of|during|last|this) |(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"(?P<month>{'|'.join(_MONTHS)})\b(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>\d{{4}})\b)?"
)
_ISO_DATE = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)\b")
# The first and last day meant, counted back from today.
_DAYS_AGO = {"today": (0, 0), "yesterday": (1, 1), "last week": (13, 1), "last month": (61, 7)}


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
        for word in re.findall(r"\w+", name):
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
        list(_periods(question.text.casefold(), question.now, years)),
    )


def _telling(terms: list[str]) -> list[str]:
    return [term for term in terms if term not in STOP_WORDS]


def _periods(text: str, now: float, years: range) -> Iterator[tuple[float, float]]:
    midnight = now - now % DAY
    for phrase, (first, last) in _DAYS_AGO.items():
        if re.search(rf"\b{phrase}\b", text):
            yield midnight - first * DAY, midnight + (1 - last) * DAY
    for year, month, day in _ISO_DATE.findall(text):
        yield from _period(int(year), int(month), int(day))
    for date in _DATE.finditer(text):
        day = date["before"] or date["after"]
        if day or date["year"] or date["lead"]:  # Alone, `may` and `march` are seldom months.
            for year in [int(date["year"])] if date["year"] else years:
                yield from _period(year, _MONTHS.index(date["month"]) + 1, int(day or 0))


def _period(year: int, month: int, day: int) -> list[tuple[float, float]]:
    try:
        start = datetime(year, month, day or 1)
        end = start + timedelta(1) if day else (start + timedelta(31)).replace(day=1)
    except (ValueError, OverflowError):
        return []
    return [(from_datetime(start), from_datetime(end) + _TOLD_WITHIN)]


def years_between(first: float, last: float) -> range:
    """At most the latest twenty."""
    end = to_datetime(last).year + 1
    return range(max(to_datetime(first).year, end - 20), end)
