"""Retells a text from another point of view: `I drop my cup` as `Bo drops Bo's cup`."""

import re
from functools import lru_cache

from miniworld.language import lexicon
from miniworld.language.grammar import NOTHING, Token, tagged, verb_after

# Subject, object, possessive, possessive on its own, reflexive.
_I = ("I", "me", "my", "mine", "myself")
_YOU = ("you", "you", "your", "yours", "yourself")
_CONTRACTED = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}
_AGREEING = {
    "I": {"are": "am", "were": "was", "aren't": "am not", "weren't": "wasn't"},
    "you": {"am": "are", "was": "were", "wasn't": "weren't"},
}
_THIRD_PERSON = {
    "am": "is", "are": "is", "were": "was", "have": "has", "do": "does",
    "aren't": "isn't", "weren't": "wasn't", "haven't": "hasn't", "don't": "doesn't",
}  # fmt: skip


def you_as(name: str, text: str) -> str:
    """`You go north.` as `Eliza goes north.` Quoted words stay as they are."""
    return _retold(text, _YOU, _forms(name))


def i_as(name: str, text: str) -> str:
    """What someone said of themselves, as a statement about them."""
    return _retold(text, _I, _forms(name))


def you_as_i(text: str) -> str:
    """A line of a profile, as its owner would say it."""
    return _retold(text, _YOU, _I)


def i_as_you(text: str) -> str:
    """What someone said of themselves, as it would be said back to them."""
    return _retold(text, _I, _YOU)


def _forms(name: str) -> tuple[str, ...]:
    return name, name, f"{name}'s", f"{name}'s", name


@lru_cache(maxsize=8192)
def _retold(text: str, old: tuple[str, ...], new: tuple[str, ...]) -> str:
    if quoted := re.search(r'"(?:.*"|.*)', text, re.DOTALL):
        return _retold(text[: quoted.start()], old, new) + quoted[0] + _retold(text[quoted.end() :], old, new)
    text = re.sub(
        rf"(?i)\b({old[0]})['’](m|re|ve|ll|d)\b", lambda it: f"{it[1]} {_CONTRACTED[it[2].lower()]}", text
    )
    forms = [form.lower() for form in old]
    if not re.search(rf"\b(?:{'|'.join(forms)})\b", text.lower()):
        return text
    tokens = tagged(text)
    changes: dict[Token, str] = {}
    for at, token in enumerate(tokens):
        before = tokens[at - 1] if at else NOTHING
        if token.word not in forms or text[token.start : token.end] == "i":
            continue
        role = forms.index(token.word)
        if token.word == "mine" and (token.part == "name" or _is_noun(tokens, at)):
            continue
        if token.word == "you" and _is_object(tokens, at):
            role = 1
        changes[token] = new[role]
        if role == 0:
            changes |= {verb: _agreeing(verb, new[0]) for verb in _verbs_of(tokens, at)}
        if new in (_I, _YOU) and before.word in ".!?":
            changes[token] = new[role].capitalize()
    for token in sorted(changes, key=lambda token: -token.start):
        word = changes[token]
        if word != token.word:
            capital = token.part == "auxiliary" and text[token.start].isupper()
            text = text[: token.start] + (word.capitalize() if capital else word) + text[token.end :]
    return text


def _is_noun(tokens: tuple[Token, ...], at: int) -> bool:
    """Tell `the old mine` and `I mine coal` from `it is mine`."""
    near = [token.part for token in tokens[max(0, at - 2) : at]]
    return near[-1:] == ["determiner"] or near == ["determiner", "open"] or tokens[at].part == "verb"


def _at(tokens: tuple[Token, ...], at: int) -> Token:
    return tokens[at] if 0 <= at < len(tokens) else NOTHING


def _is_inverted(tokens: tuple[Token, ...], at: int) -> bool:
    """Whether the verb comes before this subject, as in `Why do you ask?`"""
    opening = (
        _at(tokens, at - 2).part in ("mark", "subordinator", "conjunction")
        or _at(tokens, at - 2).word == "who"
    )
    asks = next((token.word for token in tokens[at:] if token.word in ".!?"), "") == "?"
    return _at(tokens, at - 1).part in ("auxiliary", "modal") and (opening or asks)


def _is_object(tokens: tuple[Token, ...], at: int) -> bool:
    before, verb = _at(tokens, at - 1), _at(tokens, verb_after(tokens, at))
    if before.part == "preposition":
        return True
    if _is_inverted(tokens, at) or verb.part in ("auxiliary", "modal"):
        return False
    acts_on_it = before.has_tense or (before.can_be("verb") and _at(tokens, at - 2).part != "determiner")
    if acts_on_it and not before.reports and not (before.part == "open" and before.can_be("adj", "adv")):
        return True
    return before is not NOTHING and before.word not in ".!?" and verb.part not in ("verb", "open")


def _verbs_of(tokens: tuple[Token, ...], at: int) -> list[Token]:
    """Find the verbs that must agree with the subject at `at`."""
    if _is_inverted(tokens, at):
        return [tokens[at - 1]]
    joined = _at(tokens, at - 1).word == "and" and _at(tokens, at - 3).part in ("mark", "subordinator")
    if joined and _at(tokens, at - 2).part in ("name", "subject", "open"):
        return []  # `Tom and I walk` is plural, whoever tells it.
    first = verb_after(tokens, at)
    verbs = [_at(tokens, first)]
    # What follows `and` in `I can sing and dance` or `I like to sing and dance` has no tense of its own.
    governed = verbs[0].part == "modal" or verbs[0].word in ("do", "don't", "did", "didn't")
    if verbs[0].reports and _at(tokens, first + 1).part in ("determiner", "subordinator"):
        return verbs  # The verbs in `I think the hens eat and sleep` have a subject of their own.
    # After `If you are stuck,` another clause begins.
    ends = ".!?;:," if _at(tokens, at - 1).part == "subordinator" else ".!?;:"
    is_aside = False
    for place, token in enumerate(tokens[first + 1 :], first + 1):
        following = verb_after(tokens, place)
        verb = _at(tokens, following)
        if token.word in ends or (token.part == "subject" and verb.has_tense and verb.part != "imperative"):
            if token.word != "who":
                break
            is_aside = True
        governed = (governed and token.word != "but") or (token.word == "to" and verb.can_be("verb"))
        joins = token.part == "conjunction" or token.word in (",", "then")
        is_aside = is_aside and token.word != ","
        if (
            joins
            and not is_aside
            and (not governed or verb.part == "auxiliary")
            and _is_second_verb(tokens, place, following, verbs)
        ):
            verbs.append(verb)
    return verbs


def _is_second_verb(tokens: tuple[Token, ...], joint: int, at: int, verbs: list[Token]) -> bool:
    """Tell `I take the cup and smile` from `I sell bread and milk`."""
    token, before, after = _at(tokens, at), tokens[joint - 1], _at(tokens, at + 1)
    if token.part == "auxiliary":
        return after.part != "subject" or after.word == "it"
    if not lexicon.is_base(token.word) or token.part == "name" or after.part in ("auxiliary", "modal"):
        return False
    if after.part in ("determiner", "object", "subject", "name") or (
        before in verbs and before.lemma != "be"
    ):
        return token.word != "please"
    if token.can_be("adj") or token.word == "please":
        return False
    follows_an_adverb = at > joint + 1 and (
        tokens[at - 1].word == "still" or not tokens[at - 1].can_be("noun")
    )
    if follows_an_adverb or not (token.can_be("noun") and before.can_be("noun")) or after.can_be("adv"):
        return True
    # A bare noun seldom pairs with one that has a determiner.
    return "determiner" in (_at(tokens, joint - 2).part, _at(tokens, joint - 3).part) or before.can_be("adv")


def _agreeing(verb: Token, subject: str) -> str:
    word = verb.word
    if subject in _AGREEING or verb.part not in ("verb", "imperative", "open"):
        return _AGREEING.get(subject, _THIRD_PERSON).get(word, word)
    is_unknown = not (lexicon.classes(word) or lexicon.is_past(word))
    return lexicon.third_person(word) if lexicon.is_base(word) or is_unknown else word
