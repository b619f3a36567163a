"""Reads how a remark says that one feels about a person, with VADER's ratings of words."""

from functools import cache

from miniworld.language.grammar import Token, tagged
from miniworld.language.words import plain_words

# VADER rates words from -4 to 4 by how pleasant they are. These say more, or less, when said of a person.
_OF_A_PERSON = {
    -2.0: "rival foe wary afraid mistrust detest cold grudge shun resent concern",
    2.0: "ally miss pity warm owe confide rely",
    0.0: "no well pretty sure want wish hope help stop",
}
_SLIGHT, _STRONG = 1.0, 3.0
_SELF = ("i", "you", "we", "me", "us", "my", "your", "our", "mine")
# Verbs that pass their subject on to the word of feeling: `I find her rude`, `I have grown to love him`.
_LINKING = "be have feel seem find think make grow come become use help stop keep begin"
# After these, a feeling is not one that is felt now.
_UNREAL = ("used", "wish", "pretend", "tried", "want")
_WEIGHT_AFTER = {"but": 3.0, "yet": 3.0, "though": 0.3, "although": 0.3}


@cache
def _ratings() -> dict[str, float]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    ours = {word: rating for rating, words in _OF_A_PERSON.items() for word in words.split()}
    return {**SentimentIntensityAnalyzer().lexicon, **ours}


def pleasantness(line: str) -> int:
    """1 or -1 for a line whose words are strongly pleasant or painful to hear, and otherwise 0."""
    words = plain_words(line)
    rated = (_ratings().get(word, 0.0) for word in words)
    total = 0.0 if any(token.denies for token in tagged(line)) else sum(rated)
    return (total >= _STRONG) - (total <= -_STRONG)


def feeling_in(text: str) -> int | None:
    """1 if warm, -1 if cold, 0 if a feeling is only denied or two cancel out, and None if none is named.

    What one feels oneself outweighs what is said of the other, and what follows `but` outweighs the rest.
    """
    own: list[float] = []
    described: list[float] = []
    weight, subject = 1.0, "i"
    for token in tagged(text):
        weight = _WEIGHT_AFTER.get(token.word, max(weight, 1.0) if token.part == "mark" else weight)
        subject = token.host if _is_subject(token) else subject
        if (rating := _rating(token)) is None:
            continue
        is_own = subject in _SELF or any(each.word in _SELF for each in token.backward())
        if is_own or (weight > 1 and _affects_self(token)):
            # Of two feelings in one breath, the first is the main one.
            own.append(rating * weight / (1 + len(own) / 2))
        elif _describes(token) and (subject not in ("his", "her", "their") or _affects_self(token)):
            described.append(rating * weight)
    total = sum(own or described)
    return (total > 0) - (total < 0) if own or described else None


def _is_subject(token: Token) -> bool:
    if token.host in ("i", "he", "she", "we", "they", "who", "whose"):
        return True
    has_a_verb = token.past_adverbs().has_tense or token.after.after.has_tense or "'" in token.word
    return has_a_verb and (token.host == "you" or (token.before.divides and not token.has_tense))


def _affects_self(token: Token) -> bool:
    return any(each.word in _SELF for each in [*token.onward()][:3])


def _describes(token: Token) -> bool:
    """Whether it tells what the other is, or does to oneself, rather than what they feel or suffer."""
    return _affects_self(token) or (token.part != "verb" and token.after.word not in ("of", "about", "with"))


def _rating(token: Token) -> int | None:
    """Rate a word as 1, 0 or -1 if it is what its clause says of the subject."""
    if token.part not in ("open", "verb", "imperative"):
        return None
    rating = _ratings().get(token.lemma, _ratings().get(token.word, 0.0))
    is_endurance = token.lemma in ("stand", "bear", "abide")
    if abs(rating) < _SLIGHT and not is_endurance and token.word not in ("sorry", "like"):
        return None
    earlier, after = [*token.backward()], token.after
    words = {each.word for each in earlier}
    denials = sum(each.denies or each.lemma in ("stop", "help") for each in earlier)
    denials += token.before.word == "nor"
    denied = denials % 2 and "only" not in words and not any(each.word == "more" for each in token.onward())
    if is_endurance:
        return -1 if denied else None
    if not _is_predicate(token, earlier) or (token.word, after.word) in (("kind", "of"), ("hate", "to")):
        return None
    if rating < 0 and _is_sympathy(token):
        return 0 if denied else 1
    # `sad that she is leaving` and `afraid of losing her` are about what happens, and not about her.
    has_a_cause = after.word == "that" or (after.word == "of" and after.after.word.endswith("ing"))
    if rating < 0 and has_a_cause and not token.has_tense:
        return None
    # Not to like someone is to dislike them, but not to hate them is no liking.
    if words & {*_UNREAL} or (denied and rating < 0):
        return 0
    return 1 if rating > 0 and not denied else -1


def _is_predicate(token: Token, earlier: list[Token]) -> bool:
    """Tell `I love clocks` and `a true friend` from `I bought a broken clock` and `like a heron`."""
    if token.has_tense:
        return True
    if token.word == "like" and not any(each.denies or each.part == "modal" for each in earlier):
        return not earlier or token.before.word in ("to", "do")
    for each in earlier:
        is_verb = each.has_tense or each.before.part == "modal" or each.after.word == "to"
        if is_verb and each.can_be("verb") and each.lemma not in _LINKING.split():
            return False
        if each.part == "preposition" and each.word != "to":
            return False
    return True


def _is_sympathy(token: Token) -> bool:
    """Whether a pain is felt on the other's behalf: `I fear for him`, but not `I have contempt for him`."""
    if token.lemma in ("worry", "fret", "anxious", "concern") or token.before.lemma == "worry":
        return True
    return token.after.word == "for" and (token.has_tense or token.can_be("adj", "verb"))
