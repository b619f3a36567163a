"""Turns text into search terms."""

import re
import unicodedata

STOP_WORDS = frozenset(
    """a about after again all also am an and any anything are as at be been before being both but by can
    could d did do does doing during each for from had has have having he her here hers him his how i if in
    into is it its just ll m me more most my no nor not of off on once only or other our out over own re s
    said same say says she should so some something such t than that the their them then there these they
    this those through to too under until up us ve very was we were what when where which while who whom
    whose why will with would you your""".split()  # noqa: SIM905 - a list would take 130 lines
)
_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han have no spaces, and Korean joins particles to its words.
UNSPACED_SCRIPTS = (
    f"\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\uac00-\ud7a3{_HAN}"
)
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]+")
_IDEOGRAPH = re.compile(f"[{_HAN}]")
# A capitalised word inside a sentence or at its head, unlike the name in `Thanks, Moss!`.
_SPOKEN_OF = re.compile(r"\b([^\W\d_a-z]\w*)(?=['’]s\b| \w)|\b[a-z]+ (?=([^\W\d_a-z]\w*))")


def indexable(text: str) -> str:
    """The text, with each unspaced run spelled out as its characters and their pairs."""
    if text.isascii():
        return text
    normal = unicodedata.normalize("NFKC", text).casefold()
    return _UNSPACED.sub(lambda run: f" {' '.join([*run[0], *_pairs(run[0])])} ", normal)


def spoken_of(text: str) -> str:
    """The words that may name who speaks, acts or is talked about, rather than who is greeted."""
    return " ".join([head or inner for head, inner in _SPOKEN_OF.findall(text)])


def words(text: str) -> list[str]:
    """Runs of letters, digits and marks, in their own letter case."""
    normal = unicodedata.normalize("NFKC", text)
    return "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in normal).split()


def search_terms(text: str) -> list[str]:
    """Its distinct terms, stop words included."""

    def spell_out(run: re.Match[str]) -> str:
        return f" {' '.join([*(_pairs(run[0]) or [run[0]]), *_IDEOGRAPH.findall(run[0])])} "

    return list(dict.fromkeys(_UNSPACED.sub(spell_out, " ".join(words(text)).casefold()).split()))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]
