"""What makes a line unfit to be spoken as the answer, or as an admission that there is none."""

import re

from miniworld.language.asked_for import FIGURES, terms
from miniworld.language.grammar import tagged
from miniworld.language.words import gist, has_ended, plain_words, sentences

_ADMITS = re.compile(
    r"(?i)(?:n['’]t|\bnot|\bnever|cannot) (?:\w+ ){0,2}"
    r"(?:know|sure|certain|recall|remember|heard|say|tell|told)\b"
    r"|\bno (?:idea|clue)\b|\b(?:nobody|no one) (?:has |ever )*told"
)
_DEFERS = re.compile(
    r"(?i)\b(?:ask|asking|might(?=[.!])|find out"
    r"|(?:might|may|would|could) (?:know|tell|be able|remember|help))\b"
)
_JOINT = re.compile(
    r"(?<=[.!?])(?= [A-Z])|(?=[,;] (?:but|and|which|who|when|where|as|so|though|a|an|the) )|(?<!,)(?= but )"
)
_FIRST_PERSON = re.compile(r"(?i)\b(?:I|me|my|mine|we|us|our)\b")
_KNOWING = (
    "know",
    "hear",
    "see",
    "think",
    "believe",
    "remember",
    "recall",
    "tell",
    "say",
    "understand",
    "gather",
    "reckon",
    "suppose",
    "afraid",
    "sure",
    "sorry",
)
_OWN = re.compile(r"(?i)\b(my|your) (\w+)")


def inventions(line: str, given: str) -> list[str]:
    """Give the names and figures in a line that are nowhere in what the speaker was given."""
    known = {FIGURES.get(word, word) for word in plain_words(given)} | {"i", "1"}
    found = []
    for token in tagged(line):
        # A sentence opens with a capital anyway, and the lexicon lacks `All`, `Aye` and `Hmm`.
        opens = token.before.part == "mark" and token.before.word != ","
        is_plain = (
            token.part != "name"
            or not gist(token.word)
            or (len(token.word) < 4 and token.after.part == "mark")
        )
        is_name = line[token.start].isupper() and not (opens and is_plain)
        if is_name or token.part == "number" or token.word in FIGURES:
            found += [word for word in plain_words(token.host) if FIGURES.get(word, word) not in known]
    return found


def without_embroidery(line: str, given: str, most_new: int) -> str:
    """Keep a line up to the first clause with a name or a figure from nowhere, or much else that is new."""
    known, kept = terms(given), ""
    for part in _JOINT.split(line):
        is_aside = part.endswith("?") and kept[-1:] in ".!?"
        is_new = (
            len({word for word in plain_words(part) if gist(word) and not terms(word) <= known}) > most_new
            and not is_aside
        )
        if len(gist(kept)) and (is_new or inventions(f"{kept}{part}", given)):
            return kept if has_ended(kept) else f"{kept}."
        kept += part
    return line


def up_to_a_guess(line: str, given: str) -> str:
    """Keep an admission and whom to ask, less the `but I think…` that a small model likes to add."""
    kept = ""
    for part in _JOINT.split(line):
        is_sound = _DEFERS.search(part) or not (gist(part) - gist(given) or " but " in part)
        if admits(kept) and (not is_sound or inventions(f"{kept}{part}", given)):
            return kept if has_ended(kept) else f"{kept}."
        kept += part
    return line


def so_far_faithful(draft: str, given: str) -> str:
    """Give as much of a line that is still being written as has no word of substance but those given."""
    known = terms(given)
    strange = (token for token in tagged(draft) if gist(token.word) and not terms(token.host) <= known)
    return draft[: next((token.start for token in strange), None)].rstrip()


def admits(line: str) -> bool:
    return bool(_ADMITS.search(line))


def _denies(text: str) -> bool:
    return any(token.denies for token in tagged(text))


def _claims_it(line: str, answer: frozenset[str]) -> bool:
    """Tell `I painted it` from `I hear that Bo painted it`, in the sentence that has the answer."""
    for sentence in (part for part in sentences(line) if terms(part) & answer):
        first, *rest = tagged(sentence)
        if first.host in ("i", "we") and not any(token.lemma in _KNOWING for token in rest[:3]):
            return True
    return False


def flaw_in_answer(line: str, fact: str, answer: str, given: str, *, is_polar: bool = False) -> str:
    """`fact` and `answer` are as the speaker would put them. `given` is the rest that it may draw on."""
    if inventions(line, f"{fact} {given}"):
        return "invented"
    said, wanted = terms(line), terms(answer) or terms(fact)
    is_there = len(said & wanted) >= min(len(wanted) * 0.6, 3 if answer else 2) or (
        answer and answer.lower() in line.lower()
    )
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
    if (
        is_turned
        or is_swapped
        or (_claims_it(line, wanted) and not _FIRST_PERSON.search(fact))
        or (is_polar and _denies(fact) and re.match(r"(?i)yes\b", line))
    ):
        return "contrary"
    return ""


def flaw_in_admission(line: str, given: str) -> str:
    if inventions(line, given):
        return "invented"
    return "" if admits(line) else "guessed"
