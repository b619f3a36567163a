"""Retells a text from another point of view: `I drop my cup` as `Bo drops Bo's cup`."""

import re
from functools import lru_cache

from miniworld.language import lexicon
from miniworld.language.grammar import Token, tagged

# Subject, object, possessive, possessive on its own, reflexive.
_I = ("I", "me", "my", "mine", "myself")
_YOU = ("you", "you", "your", "yours", "yourself")
_THEY = ("they", "them", "their", "theirs", "themselves")
_CONTRACTED = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}
# After these, `to` leads to a place.
_GOING = ("go", "walk", "run", "ride", "return")
_AGREEING = {
    "I": {"are": "am", "were": "was", "aren't": "am not", "weren't": "wasn't"},
    **{plural: {"am": "are", "was": "were", "wasn't": "weren't"} for plural in ("you", "they")},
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


def i_as_they(text: str) -> str:
    """What someone said of themselves, once they have been named."""
    return _retold(text, _I, _THEY)


def we_as(name: str, text: str) -> str:
    """Give an overheard `we` as the speaker and others, so that whoever retells it is not taken for one."""
    text = re.sub(r"(?i)\b(we)['’](re|ve|ll|d)\b", _expanded, text)
    text = re.sub(r"\b(?:[Ww]e|us)\b", lambda _: f"{name} and others", text, count=1)
    text = re.sub(r"\b[Oo]ur\b", lambda _: f"{name}'s", text, count=1) if name not in text else text
    plural = {
        "we": "they",
        "We": "They",
        "us": "them",
        "our": "their",
        "Our": "Their",
        "ourselves": "themselves",
    }
    return re.sub(rf"\b(?:{'|'.join(plural)})\b", lambda found: plural[found[0]], text)


def _forms(name: str) -> tuple[str, ...]:
    return name, name, f"{name}'s", f"{name}'s", name


@lru_cache(maxsize=8192)
def _retold(text: str, old: tuple[str, ...], new: tuple[str, ...]) -> str:
    if quoted := re.search(r'"(?:.*"|.*)', text, re.DOTALL):
        return _retold(text[: quoted.start()], old, new) + quoted[0] + _retold(text[quoted.end() :], old, new)
    if not re.search(rf"(?i)\b(?:{'|'.join(old)})\b", text):
        return text
    text = re.sub(rf"(?i)\b({old[0]})['’](m|re|ve|ll|d)\b", _expanded, text)
    roles = {form.lower(): old.index(form) for form in old}
    changes: dict[Token, str] = {}
    for token in tagged(text):
        if token.word not in roles or text[token.start : token.end] == "i" or _is_a_mine(token):
            continue
        word = new[1 if token.word == "you" and _is_object(token) else roles[token.word]]
        changes[token] = word.capitalize() if new in (_I, _YOU) and token.before.word in ".!?" else word
        if token.word == "i" or (token.word == "you" and not _is_object(token)):
            changes |= {verb: _agreeing(verb, new[0]) for verb in _verbs_of(token)}
        elif token.word.endswith("self") and token.before.word == old[0].lower() and new not in (_I, _YOU):
            changes[token] = "personally"
    for token, word in sorted(changes.items(), key=lambda change: -change[0].start):
        if word != token.word:
            capital = token.part == "auxiliary" and text[token.start].isupper()
            text = text[: token.start] + (word.capitalize() if capital else word) + text[token.end :]
    return text


def _expanded(contraction: re.Match[str]) -> str:
    return f"{contraction[1]} {_CONTRACTED[contraction[2].lower()]}"


def _is_a_mine(token: Token) -> bool:
    """Tell `the old mine` and `I mine coal` from `it is mine`."""
    before = token.before.before if token.before.part == "open" else token.before
    return token.word == "mine" and (before.part == "determiner" or token.part in ("name", "verb"))


def _is_inverted(subject: Token) -> bool:
    """Whether its verb comes before it, as in `Why do you ask?`"""
    verb = subject.before
    asks = [subject, *subject.onward()][-1].after.word == "?"
    return verb.part in ("auxiliary", "modal") and (verb.before.divides or asks)


def _is_object(you: Token) -> bool:
    before, verb = you.before, you.past_adverbs()
    if before.part == "preposition":
        return True
    if _is_inverted(you) or verb.part in ("auxiliary", "modal") or before.word in ".!?":
        return False
    is_a_verb = (
        before.can_be("verb") and not before.can_be("adj", "adv") and before.before.part != "determiner"
    )
    return ((before.has_tense or is_a_verb) and not before.reports) or verb.part not in ("verb", "open")


def _verbs_of(subject: Token) -> list[Token]:
    """Find the verbs that must agree with it."""
    if _is_inverted(subject):
        return [subject.before]
    partner = subject.before.before
    if (
        subject.before.word == "and"
        and partner.before.divides
        and partner.part in ("name", "subject", "open")
    ):
        return []  # `Tom and I walk` is plural, whoever tells it.
    verbs = [first := subject.past_adverbs()]
    if first.reports and first.after.part in ("determiner", "subordinator"):
        return verbs  # The verbs in `I think the hens eat and sleep` have a subject of their own.
    # What follows `and` in `I can sing and dance` or `I like to sing and dance` has no tense of its own.
    governed = first.part == "modal" or first.word in ("do", "don't", "did", "didn't")
    is_aside = False
    for token in first.onward():
        verb = token.past_adverbs()
        begins_a_clause = token.part == "subject" and token.word != "who" and verb.has_tense
        if begins_a_clause or (token.word == "," and subject.before.part == "subordinator"):
            break
        is_aside = token.word == "who" or (is_aside and token.word != ",")
        is_infinitive = token.word == "to" and verb.can_be("verb") and token.before.lemma not in _GOING
        is_watched = (
            token.part == "object" and token.after.can_be("verb") and not token.after.can_be("noun", "adv")
        )
        governed = (governed and token.word != "but") or is_infinitive or is_watched
        joins = (token.part == "conjunction" or token.word in (",", "then")) and not is_aside
        if joins and (verb.part == "auxiliary" or not governed) and _is_second_verb(verb, token, verbs[-1]):
            verbs.append(verb)
    return verbs


def _is_second_verb(token: Token, joint: Token, previous_verb: Token) -> bool:
    """Tell `I take the cup and smile` from `I sell bread and milk`."""
    before, after = joint.before, token.after
    if token.part == "auxiliary":
        return after.part != "subject" or after.word == "it"
    if not (token.can_be("verb") and lexicon.is_base(token.word)) or token.word == "please":
        return False
    if after.part in ("determiner", "object", "subject", "name") or before is previous_verb:
        return True
    if token.can_be("adj") or after.part in ("auxiliary", "modal"):
        return False
    follows_an_adverb = token.before is not joint and not token.before.can_be("noun")
    could_pair = token.can_be("noun") and before.can_be("noun") and not before.can_be("adv")
    if follows_an_adverb or after.can_be("adv", "noun") or not could_pair:
        return True
    # A bare noun pairs with another, or with one after `a`, and seldom with one after `the` or `to`.
    leads = (before.before, before.before.before)
    return any(
        lead.part in ("determiner", "preposition") and lead.word not in ("a", "an", "of") for lead in leads
    )


def _agreeing(verb: Token, subject: str) -> str:
    word = verb.word
    if subject in _AGREEING or verb.part not in ("verb", "imperative", "open"):
        return _AGREEING.get(subject, _THIRD_PERSON).get(word, word)
    is_unknown = not (lexicon.classes(word) or lexicon.is_past(word))
    return lexicon.third_person(word) if lexicon.is_base(word) or is_unknown else word


def as_said(text: str, speaker: str, listener: str = "") -> str:
    """`Bo has Al's cup` as Bo would say it to Al: `I have your cup`."""
    for name, forms in sorted(((speaker, _I), (listener, _YOU)), key=lambda pair: -len(pair[0])):
        text = _name_as(name, forms, text) if name else text
    return text


def _name_as(name: str, forms: tuple[str, ...], text: str) -> str:
    # One word stands in for the name, which may have several. `Bo is called Bo` keeps the second.
    stand_in = "Xyzzy"
    marked = re.sub(rf"(?<!\w)(?<!name is )(?<!called ){_either_article(name)}(?![\w:])", stand_in, text)
    changes: dict[Token, str] = {}
    for token in tagged(marked):
        if token.host != stand_in.lower():
            continue
        verb, before = token.past_adverbs(), token.before
        is_paired = "and" in (token.after.word, before.word) and before.before.word != ","
        has_verb = verb.has_tense or lexicon.is_third_person(verb.word) or lexicon.is_past(verb.word)
        if token.word != token.host:
            word = forms[2]
        elif before.part != "preposition" and (has_verb or (is_paired and before.divides)):
            word = forms[0]
            changes |= {each: _uninflected(each, word) for each in _third_person_verbs(verb)}
        else:
            word = forms[1]
        changes[token] = word.capitalize() if before.word in ".!?" else word
    for token, word in sorted(changes.items(), key=lambda change: -change[0].start):
        if word != token.word:
            marked = marked[: token.start] + word + marked[token.end :]
    return marked.replace(stand_in, name)


def _either_article(name: str) -> str:
    return re.sub("^The(?=\\\\ )", "[Tt]he", re.escape(name))


def _third_person_verbs(first: Token) -> list[Token]:
    """Find the verbs of `Bo sings, and plays the flute`, given the first."""
    verbs = [first]
    for token in first.onward():
        if token.part in ("subordinator", "subject"):
            break
        verb = token.past_adverbs()
        is_verb = verb.part == "auxiliary" or (
            lexicon.is_third_person(verb.word)
            and (not verb.can_be("noun") or verb.after.part in ("determiner", "name", "object"))
        )
        if token.part == "conjunction" and is_verb:
            verbs.append(verb)
    return verbs


def _uninflected(verb: Token, subject: str) -> str:
    plain = {third: other for other, third in _THIRD_PERSON.items()}
    word = plain.get(verb.word) or (verb.lemma if lexicon.is_third_person(verb.word) else verb.word)
    return _AGREEING[subject].get(word, word)
