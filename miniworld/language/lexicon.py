"""The classes and forms of English words, from LemmInflect's tables."""

import gzip
import re
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.util import find_spec
from os.path import commonprefix
from pathlib import Path


@cache
def _table(name: str) -> list[str]:
    # LemmInflect's own loader takes a second and 60 MB, and the world would stand still for it.
    package = find_spec("lemminflect")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'lemminflect'")
    packed = Path(package.origin).with_name("resources") / f"{name}_lu.csv.gz"
    return sorted(gzip.decompress(packed.read_bytes()).decode().splitlines())


@lru_cache(maxsize=16_384)
def _entry(table: str, word: str) -> dict[str, list[list[str]]]:
    """Read a word's rows, such as `dive,verb,dived/dove,dived,diving,dives`, by word class."""
    lines = _table(table)
    rows = (
        line.split(",") for line in lines[bisect_left(lines, f"{word},") : bisect_left(lines, f"{word}-")]
    )
    return {kind: [column.split("/") for column in columns] for _, kind, *columns in rows}


def classes(word: str) -> set[str]:
    """Which of `noun`, `verb`, `aux`, `adj` and `adv` a word in small letters can be."""
    return set(_entry("lemma", word))


def lemmas(word: str, kind: str = "verb") -> list[str]:
    return _entry("lemma", word).get(kind, [[]])[0]


def _verb_forms(word: str, column: int) -> list[str]:
    rows = (_entry("infl", lemma).get("verb") for lemma in lemmas(word))
    return [form for row in rows if row for form in row[column]]


def is_base(word: str) -> bool:
    """Whether it is a verb's plain form. `found` and `saw` are far likelier the past of other verbs."""
    is_ambiguous = len(lemmas(word)) > 1 and is_past(word) and word not in ("feed", "resent", "bore")
    return word in lemmas(word) and not is_ambiguous


def is_past(word: str) -> bool:
    """Whether it can be a verb in the simple past."""
    return word in _verb_forms(word, 0) if classes(word) else len(word) > 4 and word.endswith("ed")


def is_third_person(word: str) -> bool:
    return word in _verb_forms(word, 3)


def third_person(verb: str) -> str:
    row = _entry("infl", verb).get("verb")
    return row[3][0] if row and row[3][0] else _with_s(verb)


def gerund(verb: str) -> str:
    row = _entry("infl", verb).get("verb")
    return row[2][0] if row and row[2][0] else re.sub(r"(?<=[^aeiou])e$", "", verb) + "ing"


def _with_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "sh", "ch", "x", "z")) else "s")


@lru_cache(maxsize=4096)
def plural(name: str) -> str:
    """`foxes`, `Bread Knives`, `pieces of eight`. A name that is plural already stays as it is."""
    head = re.search(r"[^\W\d_]+(?=[ -](?:of|in|on|at|with|from|for)[ -]| \(|$)", name, re.IGNORECASE)
    if head is None:
        return name + "s"
    word = head[0].lower()
    if row := _entry("infl", word).get("noun"):
        many = next((form for form in row[0] if form != word), word) if word.endswith("s") else row[0][0]
        many = many or word
    else:
        many = word if word.endswith("s") or lemmas(word, "noun") else _with_s(word)
    kept = len(commonprefix([word, many]))
    return name[: head.start() + kept] + many[kept:] + name[head.end() :]
