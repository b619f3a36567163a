"""Whether a fact is about what was asked, and whether some words of it are the kind of answer that is wanted.

The reader alone gives up on `What scares you?` beside `afraid of`, and takes a gift of one thing for another.
"""

from collections.abc import Sequence
from typing import NamedTuple

from miniworld.language.asked_for import (
    counts_the_same,
    fits_the_kind,
    has_another_owner,
    names_a_kind,
    needs_of,
    only_wonders,
    terms,
)
from miniworld.language.words import words
from miniworld.minds.words.meaning import Meanings
from miniworld.models.reader.client import Span

#: Two words whose embeddings are this alike may name one thing, say much the same, or be at all related.
_SAME_THING, _SAME_SENSE, _ANY_SENSE = 0.55, 0.45, 0.3
#: The reader's log-odds that suffice: where a thing has another name, where only what is said of it is worded
#: otherwise, where the fact has all of the question, and where it counts the very thing.
_SURE, _LIKELY, _POSSIBLE, _CONCEIVABLE = 6.0, -5.0, -12.0, -16.0
#: The ranker's log-odds at which a fact plainly bears on a question, and at which it says the same.
_PLAINLY_BEARS, _SAYS_THE_SAME = 1.5, 7.5
#: A fact with so many of a long question's words is read, whatever it lacks.
_MANY_WORDS = 3


class Fit(NamedTuple):
    """How well a passage has the question's words, from 0 to 1 for the one that it has least well."""

    things: float
    sense: float

    def suffices(self, rank: float) -> bool:
        """Tell whether it says what was asked, by its words or by the ranker's opinion."""
        return self.things == 1 and (self.sense >= _SAME_SENSE or rank > _SAYS_THE_SAME)

    def is_possible(self, rank: float) -> bool:
        return self.things >= _SAME_THING or (self.things > 0 and rank > _SURE)


async def fit_of(question: str, passage: str, meanings: Meanings) -> Fit:
    needs, present = needs_of(question), terms(passage)
    if any(not terms(name) & present for name in needs.names) or has_another_owner(question, passage):
        return Fit(0, 0)
    offered = [word for word in dict.fromkeys(words(passage.lower())) if terms(word) - terms(question)]

    async def least(wanted: Sequence[str]) -> float:
        missing = (word for word in wanted if not terms(word) <= present)
        return min([max(await meanings.likeness(word, offered), default=0) for word in missing], default=1)

    is_mostly_there = len(terms(" ".join((*needs.things, *needs.sense))) & present) >= _MANY_WORDS
    return Fit(max(await least(needs.things), _SAME_THING * is_mostly_there), await least(needs.sense))


def worth_of(span: Span, question: str, passage: str, fit: Fit, rank: float) -> float | None:
    """Give how good an answer it is, on the scale of the reader's odds. None if it is no answer."""
    needs, found = needs_of(question), terms(span.text)
    asked = terms(" ".join((*needs.things, *needs.sense)))
    is_the_question_again = not found - terms(question) or (len(asked) > 1 and asked <= found)
    if (
        is_the_question_again
        or only_wonders(question, passage)
        or not fits_the_kind(question, span.text, passage)
    ):
        return None
    if fit.things < 1:
        least = _SURE
    elif counts_the_same(question, span.text, passage) or (fit == (1, 1) and rank > _SAYS_THE_SAME and asked):
        least = _CONCEIVABLE
    elif fit.suffices(rank) and rank > _PLAINLY_BEARS and asked:
        least = _POSSIBLE
    else:
        least = (
            0 if fit.sense < _ANY_SENSE and names_a_kind(question) else _LIKELY if rank > 0 else _LIKELY / 2
        )
    return span.odds + rank + 6 * (fit.things + fit.sense) if span.odds > least else None


def answers_as_a_whole(question: str, passage: str, fit: Fit, rank: float) -> bool:
    """Tell whether it says what was asked, in words so different that the reader finds nothing."""
    is_open = question.startswith("What") and fit.sense < 1
    return is_open and fit.suffices(rank) and rank > _SURE and fits_the_kind(question, passage, passage)
