"""Scores every entry of a shelf against a question.

The unit of all weights is one standard deviation of meaning: how far an entry's similarity to the
question stands above that of the character's other entries.
"""

from collections.abc import Iterator
from math import log

import numpy as np
from numpy.typing import NDArray

from miniworld.language.times import DAY
from miniworld.storage.index.query import Query
from miniworld.storage.index.records import Hit, Question
from miniworld.storage.index.shelf import ASKS, AT, IMPORTANCE, LENGTH, SOURCE, Shelf
from miniworld.storage.index.words import WordIndex
from miniworld.world.components.vector_store import Passage

Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

# For each point of BM25.
_WORDS = 0.5
# A line shares in the score of the one before, more so if that asked something, and of the one after.
_PREVIOUS, _ANSWER, _NEXT = 0.1, 0.3, 0.2
# It also shares in the best score within a few lines, which tells what the talk was about.
_TOPIC, _TOPIC_LINES = 0.4, 3
# Lines further apart than this belong to different conversations.
_PAUSE = 3600
_NAMED = 3.0
_DATED = 3.5
# The most that importance adds, and that age takes from what has none.
_IMPORTANT, _FADED = 0.5, 1.0
_HALF_LIFE = 30 * DAY
# The least cosine that counts as related without a word in common: in a search, and in a prompt with and
# without a question to answer.
_RELATED, _ANSWERING, _CLOSELY_RELATED = 0.12, 0.25, 0.35


def rank(
    shelf: Shelf, words: WordIndex, question: Question, query: Query, cosines: Scores | None
) -> list[Hit]:
    if not len(shelf):
        return []
    wording, coverage = _wording(shelf, words, query)
    direct = _WORDS * wording
    related = coverage > (0.5 if question.strict else 0)
    if cosines is not None:
        direct += _standardised(cosines)
        close = _ANSWERING if question.text.rstrip().endswith(("?", "？")) else _CLOSELY_RELATED
        related |= cosines > (close if question.strict else _RELATED)
    dated = _dated(shelf, query)
    named = _named(shelf, words, query)
    scores = _in_context(shelf, direct) + _NAMED * named + _DATED * dated + _standing(shelf, question.now)
    related = _with_answers(shelf, related)
    if not question.strict:
        related |= dated | (named > 0)
    return _best(shelf, question, scores, related)


def _wording(shelf: Shelf, words: WordIndex, query: Query) -> tuple[Scores, Scores]:
    """BM25 over this character's entries alone, and the share of the query's weight that each matches.

    Chroma's text search would only filter, with no score, and a Chroma server would have to see the words.
    """
    matched = np.zeros(len(shelf.texts), np.float32)
    texts, whole = int(shelf.in_use.sum()), 0.0
    for term in query.terms:
        holds = words.containing(term, shelf.text_ids) & shelf.in_use
        count = np.count_nonzero(holds)
        rarity = log(1 + (texts - count + 0.5) / (count + 0.5))
        matched[holds] += rarity
        whole += rarity
    matched = matched[shelf.rows]
    length = shelf.table[LENGTH].astype(np.float32)
    # A term seldom comes twice in one line, so its count is taken as one; k1 is 1.2 and b is 0.4.
    return matched * 2.2 / (1.72 + 0.48 * length / max(float(length.mean()), 1)), matched / (whole or 1)


def _standardised(cosines: Scores) -> Scores:
    missing = np.isnan(cosines)
    known = cosines[~missing]
    if not len(known):
        return np.zeros_like(cosines)
    scores: Scores = (cosines - known.mean()) / (known.std() + np.float32(1e-6))
    scores[missing] = 0
    return scores


def _follows(shelf: Shelf) -> Mask:
    """For each entry but the first, whether it carries on from the one before."""
    follows: Mask = ~(np.abs(np.diff(shelf.table[AT])) > _PAUSE)
    follows[max(shelf.memories - 1, 0) :] = False
    return follows


def _in_context(shelf: Shelf, direct: Scores) -> Scores:
    follows = _follows(shelf)
    lent = np.maximum(direct, 0)
    topic = lent.copy()
    for _ in range(_TOPIC_LINES):
        from_before, from_after = topic[:-1] * follows, topic[1:] * follows
        np.maximum(topic[1:], from_before, out=topic[1:])
        np.maximum(topic[:-1], from_after, out=topic[:-1])
    # What stands alone, as a note does, is its own neighbour.
    before, after = lent.copy(), lent.copy()
    np.copyto(before[1:], lent[:-1], where=follows)
    np.copyto(after[:-1], lent[1:], where=follows)
    scores = (direct + _TOPIC * topic + _PREVIOUS * before + _NEXT * after).astype(np.float32, copy=False)
    scores[1:] += _ANSWER * lent[:-1] * (follows & (shelf.table[ASKS, :-1] > 0))
    return scores


def _with_answers(shelf: Shelf, related: Mask) -> Mask:
    """`The cellar.` has nothing in common with `Where is the key?`, and is what was wanted."""
    widened = related.copy()
    widened[1:] |= related[:-1] & _follows(shelf) & (shelf.table[ASKS, :-1] > 0)
    return widened


def _named(shelf: Shelf, words: WordIndex, query: Query) -> Scores:
    """Near 1 for entries by or about somebody whom the question names, and 1 if that is all of them."""
    count = np.zeros(len(shelf), np.float32)
    for name, bearers in query.names.items():
        count += words.about(name, shelf.text_ids)[shelf.rows] | np.isin(shelf.table[SOURCE], bearers)
    return np.where(count > 0, 0.5 + 0.5 * count / max(len(query.names), 1), 0).astype(np.float32)


def _dated(shelf: Shelf, query: Query) -> Mask:
    at = shelf.table[AT]
    within = np.zeros(len(shelf), bool)
    for start, end in query.periods:
        within |= (at >= start) & (at < end)
    return within


def _standing(shelf: Shelf, now: float) -> Scores:
    """What an entry brings to any question. A memory of no date counts as old."""
    weight = shelf.table[IMPORTANCE].astype(np.float32)
    half_lives = np.fmin((now - shelf.table[AT]) / _HALF_LIFE, 20).clip(0).astype(np.float32)
    standing: Scores = _IMPORTANT * weight - _FADED * (1 - weight) * (1 - np.exp2(-half_lives))
    return standing


def _best(shelf: Shelf, question: Question, scores: Scores, related: Mask) -> list[Hit]:
    derived = np.zeros(len(shelf), bool)
    derived[shelf.memories :] = [passage.kind != "note" for passage in shelf.passages]
    witnessed = _distinct(shelf, question, scores, related & ~derived)
    # Second-hand accounts take the places that the facts leave, but for a well-matched one at the end.
    retold = _distinct(shelf, question, scores, related & derived)
    if len(witnessed) == question.limit > 2 and retold and retold[0].score > witnessed[-1].score:
        witnessed.pop()
    return [*witnessed, *retold][: question.limit]


def _distinct(shelf: Shelf, question: Question, scores: Scores, allowed: Mask) -> list[Hit]:
    """The best entries, with each text and each note only once."""
    hits: dict[tuple[bool, str], Hit] = {}
    for position in _descending(shelf, scores, allowed):
        entry = shelf[position]
        hit = Hit(entry, float(scores[position]))
        if hit.text not in question.known:
            hits.setdefault((True, entry.title) if isinstance(entry, Passage) else (False, entry.text), hit)
        if len(hits) == question.limit:
            break
    return list(hits.values())


def _descending(shelf: Shelf, scores: Scores, allowed: Mask) -> Iterator[int]:
    """Positions from the best down, the later of equals first, sorting only as many as are taken."""
    left = np.flatnonzero(allowed)
    while len(left):
        least = np.partition(scores[left], -min(len(left), 64))[-min(len(left), 64)]
        top = left[scores[left] >= least]
        top = top[np.argsort(scores[top], kind="stable")][::-1]
        yield from top[np.sort(np.unique(shelf.rows[top], return_index=True)[1])].tolist()
        left = left[~np.isin(shelf.rows[left], shelf.rows[top])]
