"""What makes a line unfit to be spoken as the answer, or as an admission that there is none."""

import re
from itertools import takewhile

from miniworld.language.asked_for import FIGURES, terms
from miniworld.language.grammar import tagged
from miniworld.language.words import gist, plain_words, sentences

_ADMITS = re.compile(
    r"(?i)(?:n['’]t|\bnot|\bnever|cannot) (?:\w+ ){0,2}"
    r"(?:know|sure|certain|recall|remember|heard|say|tell|told)\b"
    r"|\bno (?:idea|clue)\b|\b(?:nobody|no one) (?:has |ever )*told"
)
_DEFERS = re.compile(r"(?i)\b(?:ask|asking|(?:might|may|would|could) know|find out)\b")
_OWN = re.compile(r"(?i)\b(my|your) (\w+)")


def inventions(line: str, given: str) -> list[str]:
    """Give the names and figures in a line that are nowhere in what the speaker was given."""
    known = {FIGURES.get(word, word) for word in plain_words(given)} | {"i", "1"}
    found = []
    for token in tagged(line):
        is_name = line[token.start].isupper() and (token.before.part != "mark" or token.part == "name")
        if is_name or token.part == "number" or token.word in FIGURES:
            found += [word for word in plain_words(token.host) if FIGURES.get(word, word) not in known]
    return found


def up_to_an_invention(line: str, given: str) -> str:
    """Keep the first sentence, and those after it until one has a name or a figure from nowhere."""
    first, *rest = sentences(line) or [""]
    return " ".join((first, *takewhile(lambda part: not inventions(part, given), rest)))


def up_to_a_guess(line: str, given: str) -> str:
    """Keep an admission, less the `but I think…` that a small model likes to add."""
    kept = []
    for part in sentences(line):
        clause, *rest = re.split(r",? (?:but|though|although)\b|;", part, maxsplit=1)
        if kept and not (admits(clause) or _DEFERS.search(clause) or not gist(clause)):
            break
        if rest and not _DEFERS.search(rest[0]):
            return " ".join((*kept, f"{clause}."))
        kept.append(part)
    return up_to_an_invention(" ".join(kept), given)


def so_far_faithful(draft: str, given: str) -> str:
    """Give as much of a line that is still being written as has no word of substance but those given."""
    known = terms(given)
    strange = (token for token in tagged(draft) if gist(token.word) and not terms(token.host) <= known)
    return draft[: next((token.start for token in strange), None)].rstrip()


def admits(line: str) -> bool:
    return bool(_ADMITS.search(line))


def _denies(text: str) -> bool:
    return any(token.denies for token in tagged(text))


def flaw_in_answer(line: str, fact: str, answer: str, given: str, *, is_polar: bool = False) -> str:
    """`fact` and `answer` are as the speaker would put them. `given` is the rest that it may draw on."""
    if inventions(line, f"{fact} {given}"):
        return "invented"
    said, wanted = terms(line), terms(answer) or terms(fact)
    is_there = len(said & wanted) >= min(len(wanted) * 0.6, 3) or (answer and answer.lower() in line.lower())
    if (
        not is_there
        or (admits(line) and not admits(fact))
        or line.rstrip().endswith("?")
        and len(sentences(line)) == 1
    ):
        return "evasive"
    # `No, it is shut` denies the question, and not the fact.
    claims = [re.sub(r"(?i)^no[,.!]", "", part) for part in sentences(line) if terms(part) & wanted]
    is_turned = claims and _denies(claims[0]) != _denies(fact) and (_denies(claims[0]) or not answer)
    owners = {noun: owner for owner, noun in _OWN.findall(fact.lower())}
    is_swapped = any(owners.get(noun, owner) != owner for owner, noun in _OWN.findall(line.lower()))
    if is_turned or is_swapped or (is_polar and _denies(fact) and re.match(r"(?i)yes\b", line)):
        return "contrary"
    return ""


def flaw_in_admission(line: str, given: str) -> str:
    if inventions(line, given):
        return "invented"
    return "" if admits(line) else "guessed"
