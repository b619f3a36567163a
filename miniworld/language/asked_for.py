"""What a question needs of the statement that answers it: its names, its things, and a kind of answer."""

import calendar
import re
from functools import lru_cache
from typing import NamedTuple

from miniworld.language import lexicon
from miniworld.language.grammar import Token, tagged
from miniworld.language.words import plain_words, stems

_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand"""
FIGURES = dict(zip(_NUMBERS.split(), map(str, (*range(21), *range(30, 101, 10), 1000)), strict=True))
# They carry a question's grammar, and its answer need not have them.
_LIGHT = stems(
    """get happen kind sort type thing ever still really exactly else many much know currently recently
    usually now today anywhere anyone someone yet already tell according"""
)
_LIKING = stems("like love enjoy prefer favourite favorite")
_VIEWS = frozenset(
    """say tell ask according describe mention call advise advice suggest recommend warn promise think believe
    opinion view attitude feel react reaction compare""".split()  # noqa: SIM905
)
_DAYS = {name.lower() for name in (*calendar.day_name, *calendar.month_name[1:])}
_TIMES = stems(
    """today tomorrow yesterday tonight morning noon midday afternoon evening night midnight dawn dusk sunrise
    sunset hour minute day week weekend fortnight month year century spring summer autumn fall winter
    midwinter midsummer ago soon later early late last next every time age breakfast lunch supper dinner"""
)

_PLACING = re.compile(
    r"(?i)\b(?:in|into|inside|at|on|to|from|by|near|under|beneath|below|over|above|behind|beside|between|across"
    r"|along|around|outside|past|through|up|down|here|there|home|has|have"
    r"|north|south|east|west|visit\w*|leaves? for)\b"
)


class Needs(NamedTuple):
    names: tuple[str, ...]
    #: The words for what it asks about, as `mill` and `old` in `Who bought the old mill?`
    things: tuple[str, ...]
    #: The words for what it asks of them, which an answer is freer to put otherwise.
    sense: tuple[str, ...]


@lru_cache(maxsize=8192)
def terms(text: str) -> frozenset[str]:
    """Its stems, with `took` as `take`, `geese` as `goose` and `seven` as `7`."""
    bases = (
        FIGURES.get(word) or next(iter(lexicon.lemmas(word) or lexicon.lemmas(word, "noun")), word)
        for word in plain_words(text)
        if stems(word) or word in ("up", "down", "out")
    )
    return frozenset(stem for base in bases for stem in stems(base) or (base,))


@lru_cache(maxsize=256)
def needs_of(question: str) -> Needs:
    tokens = tagged(question)
    names: list[str] = []
    things: list[str] = []
    sense: list[str] = []
    attribute = _attribute(tokens)
    for token in tokens:
        word = token.host
        if not terms(word) or token.part in ("mark", "preposition") or terms(word) <= _LIGHT:
            continue
        if word in _DAYS or token.part == "number":
            sense.append(word)  # A fact may be dated in other words, or by when it was heard.
        elif token.before.word and question[token.start].isupper():
            if names and question[token.before.start].isupper() and token.before.word == token.before.host:
                names[-1] += f" {word}"
            else:
                names.append(word)
        elif token not in attribute and (token.word != word or _is_in_a_noun_phrase(token)):
            things.append(word)
        else:
            sense.append(word)
    if any(token.word == "or" for token in tokens):
        # An answer has only one of the choices.
        choices = {token.host for token in tokens if "or" in (token.before.word, token.after.word)}
        things, sense = ([word for word in each if word not in choices] for each in (things, sense))
    if things or not all(terms(word) <= _LIKING for word in sense):
        # Whatever is said of the thing itself shows what someone thinks of it.
        sense = [word for word in sense if not terms(word) <= _LIKING]
    things = [word for word in things if not terms(word) <= _LIKING] or things
    return Needs(tuple(names), tuple(things), tuple(sense))


def _attribute(tokens: tuple[Token, ...]) -> list[Token]:
    """Find `job` in `What is Bo's job?` and `price` in `What is the price of tea?`"""
    if (
        len(tokens) < 4
        or tokens[0].word != "what"
        or tokens[1].part != "auxiliary"
        or tokens[1].lemma != "be"
    ):
        return []
    if tokens[-2].part == "preposition":
        return []  # `What is the postman afraid of?`
    phrase: list[Token] = []
    for token in tokens[2:]:
        if token.word == "called" or (token.part == "preposition" and token.word not in ("of", "for")):
            return []
        if token.part in ("preposition", "mark"):
            break
        phrase = [] if token.part == "determiner" else [*phrase, token]
    return phrase


def _is_in_a_noun_phrase(token: Token) -> bool:
    """Tell `old` and `mill` in `Did the old mill burn?`, and not `burn`."""
    before = token.before
    if before.part == "determiner":
        return True
    is_a_noun = token.can_be("noun") or not lexicon.classes(token.word)
    follows_an_adjective = (
        before.before.part == "determiner" and before.part == "open" and before.can_be("adj")
    )
    return is_a_noun and follows_an_adjective and not (before.can_be("noun") and token.can_be("verb"))


def has_another_owner(question: str, passage: str) -> bool:
    """Tell whether one speaks of `Bo's sister`, and the other only of `Al's sister`."""
    stated = re.findall(r"((?:\w+ )?\w+)['’]s (\w+)", passage.lower())
    for owner, thing in re.findall(r"(\w+)['’]s (\w+)", question.lower()):
        others = [whose.split() for whose, its in stated if its == thing]
        if others and not any(owner in whose for whose in others):
            return True
    return False


@lru_cache(maxsize=256)
def asks_for_a_view(question: str) -> bool:
    """Tell `What did Bo say of the mill?` from `When did Bo buy the mill?`"""
    return any({word, *lexicon.lemmas(word)} & _VIEWS for word in plain_words(question))


def names_a_kind(question: str) -> bool:
    """Tell `What tree is that?` and `Which cabin?` from `What happened?`"""
    first = tagged(question)[0]
    return first.word in ("what", "which") and first.after.part == "open" and first.after.can_be("noun")


def only_wonders(question: str, passage: str) -> bool:
    """Tell whether the passage asks the same, as `Bo wants to know who took it` does."""
    asking = re.escape(question.split()[0].lower())
    found = re.search(rf"\b(?:know|out|wonder\w*|learn|discover|ask\w*) {asking} (.+)", passage)
    return bool(found and terms(question) <= terms(found[1]))


def counts_the_same(question: str, answer: str, passage: str) -> bool:
    """Tell whether it asks how many there are of a thing, and the passage has a figure and that thing."""
    counted = re.match(r"(?i)how (?:many|much) (\w+)", question)
    return bool(counted and terms(counted[1]) & terms(passage) and _has_a_figure(answer))


def _has_a_figure(text: str) -> bool:
    return any(word in FIGURES or word[0].isdigit() for word in plain_words(text))


def fits_the_kind(question: str, answer: str, sentence: str) -> bool:
    """Tell whether it could be the time, place, amount, cause or name that is asked for."""
    asked, found = question.lower(), set(plain_words(answer))
    is_a_date = bool(found & _DAYS)
    if re.search(r"\bhow (?:many|old)\b", asked):
        return _has_a_figure(answer) or bool(found & {"a", "no", "few", "several", "some", "dozen", "many"})
    if re.match(r"when\b|what time\b", asked):
        is_a_clause = re.search(r"\b(?:when|after|before|until|while|during|once|on)\b", sentence)
        return is_a_date or _has_a_figure(answer) or bool(stems(answer) & _TIMES or is_a_clause)
    if asked.startswith("where") and not _PLACING.search(sentence):
        return False
    if re.match(r"where\b|who\b", asked):
        return not (is_a_date and found <= {*_DAYS, "on", "in"} - {"may", "june", "april"})
    if re.match(r"what (?:is|are) (?:there )?in(?:side)?\b", asked):
        return bool(re.search(r"(?i)\b(?:in|inside|within|full|(?:hold|held|contain|fill)\w*)\b", sentence))
    if asked.startswith("why"):
        return bool(
            re.search(r"(?i)\b(?:because|since|so|as|to(?= \w)|for|after|due|when)\b|[.;:] ", sentence)
        )
    if re.search(r"\b(?:name|called|named)\b", asked):
        return not answer.islower() or bool(re.search(r"\b(?:name|call|known as)", sentence))
    return True
