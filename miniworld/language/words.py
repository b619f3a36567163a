"""Splits text into sentences, words and stems, in any script."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import Stemmer

STOP_WORDS = frozenset(
    """a about after again all also am an and any anything are as at be been before being both but by can
    could d did do does doing during each for from had has have having he her here hers him his how i if in
    into is it its just ll m me more most my no nor not of off on once only or other our out over own re s
    said same say says she should so some something such t than that the their them then there these they
    this those through to too under until up us ve very was we were what when where which while who whom
    whose why will with would you your""".split()  # noqa: SIM905 - a list would take 130 lines
)
# These are worth searching for, but a line made of them alone says nothing.
_PLEASANTRIES = frozenset(
    """absolutely actually agree agreed ah always aren because bit certainly come couldn course dear
    definitely didn doesn don even ever exactly fine get glad go going good got great hear idea indeed isn
    know let like little make may maybe mean might much must nice now oh ok okay one perhaps please point
    quite really remember right see shall sorry sounds sure tell thank thanks thing things think true wasn
    well won wonderful yeah yes""".split()  # noqa: SIM905
)
_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han have no spaces, and Korean joins particles to its words.
UNSPACED_SCRIPTS = (
    f"\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\uac00-\ud7a3{_HAN}"
)
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]+")
_IDEOGRAPH = re.compile(f"[{_HAN}]")
_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)*|\S")
_SENTENCE_BREAK = re.compile(
    r"(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\bMrs\.)"
    r"(?:(?<=[.!?])(?!(?<=[ap]\.m\.) [^A-Z])\s+|(?<=[。！？]))|\s*\n\s*(?:[-*] )?"
)
_ENDED = re.compile(r"[.!?…。！？][\"”’')]*$")
_stem = Stemmer.Stemmer("english").stemWords


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_BREAK.split(text.strip().removeprefix("- ")) if part.strip()]


def sentence_ends(text: str) -> list[int]:
    return [found.start() for found in _SENTENCE_BREAK.finditer(text)]


def has_ended(text: str) -> bool:
    """Whether its last sentence has a final mark."""
    return bool(_ENDED.search(text))


def token_spans(text: str) -> list[tuple[int, int]]:
    """Find where each word or punctuation mark starts and ends. A contraction is one token."""
    if not text.isascii():  # To `re`, the vowel signs of many scripts are no part of a word.
        text = "".join("a" if unicodedata.category(char)[0] == "M" else char for char in text)
    return [found.span() for found in _TOKEN.finditer(text)]


def words(text: str) -> list[str]:
    """Runs of letters, digits and marks, in their own letter case."""
    text = unicodedata.normalize("NFKC", text).replace("'", " ").replace("’", " ")
    return [text[start:end] for start, end in token_spans(text) if text[start].isalnum()]


@lru_cache(maxsize=4096)
def plain_words(text: str) -> tuple[str, ...]:
    """Its words without letter case or accents. Each character of Chinese or Japanese is one word."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return tuple(words(re.sub("[\u3040-\u9fff]", r" \g<0> ", unicodedata.normalize("NFC", letters))))


def search_terms(text: str) -> list[str]:
    """Its distinct terms, stop words included."""

    def spell_out(run: re.Match[str]) -> str:
        return f" {' '.join([*(_pairs(run[0]) or [run[0]]), *_IDEOGRAPH.findall(run[0])])} "

    return list(dict.fromkeys(_UNSPACED.sub(spell_out, " ".join(words(text)).casefold()).split()))


def indexable(text: str) -> str:
    """The text, with each unspaced run spelled out as its characters and their pairs."""
    if text.isascii():
        return text
    normal = unicodedata.normalize("NFKC", text).casefold()
    return _UNSPACED.sub(lambda run: f" {' '.join([*run[0], *_pairs(run[0])])} ", normal)


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """The stems of all but its stop words."""
    return frozenset(_stem([term for term in search_terms(text) if term not in STOP_WORDS]))


@lru_cache(maxsize=4096)
def gist(text: str) -> frozenset[str]:
    """The stems that carry a line's meaning."""
    return stems(" ".join(word for word in words(text) if word.casefold() not in _PLEASANTRIES))


def pattern_for(names: Iterable[str], text: str) -> str:
    """Give a regular expression for any of the names, as far as this text goes.

    Most texts hold none of them and so share one pattern, where a crowd's would each have to be compiled.
    """
    return "|".join(re.escape(name) for name in names if name in text) or "(?!)"
