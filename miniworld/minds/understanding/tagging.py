"""Reads lines with the tagger, a small network on the default embedder."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from miniworld.language.grammar import tagged
from miniworld.language.words import plain_words, sentences, token_spans
from miniworld.minds.understanding.phrases import noun_phrase
from miniworld.minds.understanding.shapes import GOAL_MARK, Errand, Kind, Reading, Role, Span, Tone

#: The odds of each head's labels, and the role of each word.
Tags = tuple[Mapping[str, Mapping[str, float]], Sequence[str]]
Tag = Callable[[list[list[str]]], Awaitable[list[Tags]]]

# Acting on a remark is worse than missing a request, and a wrong slight is worse than a missed one.
_SURE_OF_REQUEST, _SURE_OF_TONE = 0.6, 0.7
#: A line that opens with a bare verb needs less.
_SURE_OF_ORDER = 0.2
_STAYING = {"wait", "stay", "remain", "stand", "linger", "hang"}
#: The tagger learnt from lines of up to about this many words. A longer one is read a sentence at a time.
_LONGEST_WHOLE = 32
_MOST_PARTS = 6
_THEN = re.compile(r"(?i),? and then |[,;] (?:and )?then |, and |; ")
_ANY_CLAUSE = re.compile(rf"{_THEN.pattern}|,? (?:but|because) |, ")
# `Can the gate be opened from outside?` asks what is possible, and the tagger takes it for `Can you open…`.
_ASKS_IF_POSSIBLE = re.compile(
    r"(?i)(?!.*\b(?:please|me|us)\b)(?:can|could) (?:the|an?|th\w+|it)(?: \w+){0,3} be \w"
)
_ARTICLES = {"the", "a", "an"}


async def read_line(tag: Tag, line: str, *, is_goal: bool) -> list[Reading]:
    """Give one reading, or one for each request where the line makes several."""
    denies = any(token.denies for token in tagged(line))
    joint = _ANY_CLAUSE if denies else _THEN
    parts = [part for sentence in sentences(line) for part in joint.split(sentence) if part][-_MOST_PARTS:]
    whole, *apart = await _read_each(tag, [line, *parts] if len(parts) > 1 else [line], as_goals=is_goal)
    apart = [replace(part, tone=whole.tone) for part in apart if _stands_alone(part)]
    requests = [part for part in apart if part.kind == Kind.REQUEST]
    if requests and len(plain_words(line)) > _LONGEST_WHOLE:
        return requests
    if whole.kind not in (Kind.REQUEST, Kind.PROHIBITION):
        return [whole]
    # Beside a second clause a "don't" is easily lost, or spread to both, so its own clause has the last word.
    if forbidden := [part for part in apart if part.kind == Kind.PROHIBITION and denies]:
        same = [part for part in forbidden if {*part.spans} & {*whole.spans}]
        return requests or same[:1] or [whole]
    return requests if len(requests) > 1 and whole.kind == Kind.REQUEST else [whole]


def _stands_alone(part: Reading) -> bool:
    """Tell "Bring the rope" from "Would you?" and "Put it back", which lean on the rest of the line."""
    if part.errand in (Errand.GO, Errand.TELL):
        return bool(part.first(Role.TO))
    return part.errand == Errand.FOLLOW or any(noun_phrase(words).name for words in part.all(Role.THING))


async def _read_each(tag: Tag, lines: Sequence[str], *, as_goals: bool) -> list[Reading]:
    mark = list(GOAL_MARK) if as_goals else []
    plain = [line.replace("’", "'") for line in lines]
    words = [[*mark, *(line[start:end] for start, end in token_spans(line))] for line in plain]
    tags = await tag(words)
    return [
        _reading(line, odds, roles[len(mark) :], as_goals)
        for line, (odds, roles) in zip(lines, tags, strict=True)
    ]


def _kind(line: str, odds: Mapping[str, float], errand: Errand, is_goal: bool) -> Kind:
    tokens = tagged(line)
    is_an_order = not is_goal and bool(tokens) and tokens[0].part == "imperative"
    if _ASKS_IF_POSSIBLE.match(line):
        return Kind.QUESTION
    if odds[Kind.REQUEST] >= (_SURE_OF_ORDER if is_an_order else _SURE_OF_REQUEST):
        kind = Kind.REQUEST
    else:
        kind = Kind(_likeliest({kind: p for kind, p in odds.items() if kind != Kind.REQUEST}))
    denial = next((token for token in tokens[:2] if token.denies), None)
    if denial and errand == Errand.WAIT and kind in (Kind.REQUEST, Kind.PROHIBITION):
        # "Don't stay" and "don't move" are both about waiting, and the tagger mixes up their signs.
        return Kind.PROHIBITION if denial.after.lemma in _STAYING else Kind.REQUEST
    return kind


def _reading(
    line: str, odds: Mapping[str, Mapping[str, float]], roles: Sequence[str], is_goal: bool
) -> Reading:
    errand = Errand(_likeliest(odds["errand"]))
    tone = _likeliest(odds["tone"])
    return Reading(
        _kind(line, odds["kind"], errand, is_goal),
        Tone(tone) if odds["tone"][tone] >= _SURE_OF_TONE else Tone.PLAIN,
        errand,
        _spans(line, roles),
    )


def _likeliest(odds: Mapping[str, float]) -> str:
    return max(odds, key=odds.__getitem__)


def _spans(line: str, roles: Sequence[str]) -> tuple[Span, ...]:
    runs = []
    for role, group in groupby(zip(roles, token_spans(line), strict=True), key=lambda pair: pair[0]):
        places = [place for _, place in group]
        runs.append((Role(role), places[0][0], places[-1][1]))
    spans = [Span(role, line[start:end]) for role, start, end in runs if role not in (Role.NONE, Role.WORDS)]
    if worded := [at for at, run in enumerate(runs) if run[0] == Role.WORDS]:
        # A message is kept whole, with any thing that is named inside it or at its end.
        last = worded[-1] + any(run[0] == Role.THING for run in runs[worded[-1] + 1 :][:1])
        spans.append(Span(Role.WORDS, line[runs[worded[0]][1] : runs[last][2]]))
    return tuple(span for span in spans if {*plain_words(span.text)} - _ARTICLES)
