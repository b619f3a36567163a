"""Reads how a remark says that one feels about a person, with VADER's ratings of words."""

from functools import cache

from miniworld.language.grammar import NOTHING, Token, tagged

# VADER rates words from -4 to 4 by how pleasant they are. These say more, or less, when said of a person.
_OF_A_PERSON = {
    **dict.fromkeys(
        ["rival", "foe", "wary", "afraid", "mistrust", "detest", "cold", "grudge", "shun", "resent"], -2.0
    ),
    **dict.fromkeys(["ally", "miss", "pity", "warm", "owe", "confide", "rely"], 2.0),
    **dict.fromkeys(["no", "well", "pretty", "sure", "want", "wish", "hope", "help"], 0.0),
}
# To feel one of these for or about someone is to be on their side.
_CONCERN = (
    "fear",
    "afraid",
    "worry",
    "worried",
    "sorry",
    "anxious",
    "grieve",
    "sad",
    "scare",
    "frighten",
    "bad",
)
_SELF = ("i", "you", "we", "me", "us", "my", "your", "our")
_SLIGHT = 1.0
_WEIGHT_AFTER = {"but": 3.0, "yet": 3.0, "though": 0.3, "although": 0.3}
_IDIOMS = (("kind", "of"), ("hate", "to"))


@cache
def _ratings() -> dict[str, float]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return {**SentimentIntensityAnalyzer().lexicon, **_OF_A_PERSON}


def feeling_in(text: str) -> int | None:
    """1 if warm, -1 if cold, 0 if a feeling is only denied or the two cancel out, and None if none is named.

    What one feels oneself outweighs what is said of the other, and what follows `but` outweighs the rest.
    """
    tokens = (*tagged(text), NOTHING, NOTHING)
    own: list[float] = []
    described: list[float] = []
    clause, weight, subject = 0, 1.0, ""
    for at, token in enumerate(tokens):
        if token.part in ("mark", "subordinator", "conjunction") or token.word == "who":
            clause = at + 1
            weight = _WEIGHT_AFTER.get(token.word, max(weight, 1.0) if token.part == "mark" else weight)
        if _is_subject(token, tokens[at + 1 : at + 3], opens=at == clause):
            subject = token.word.partition("'")[0]
        if (rating := _rating(tokens[clause:at], token, tokens[at + 1 : at + 3])) is None:
            continue
        if (
            tokens[at - 1].word in ("him", "her", "them")
            and token.can_be("verb")
            and not token.can_be("noun", "adj")
        ):
            continue  # In `to see her suffer` the verb is hers.
        if subject in ("", *_SELF) or any(each.word in _SELF for each in tokens[clause:at]):
            own.append(rating * weight / (1 + len(own) / 2))
        # What the other is, or does to oneself, counts. What they feel or suffer does not.
        elif any(each.word in _SELF for each in tokens[at + 1 : at + 4]) or (
            token.lemma == token.word and subject not in ("his", "her", "their")
        ):
            described.append(rating * weight)
    total = sum(own or described)
    return (total > 0) - (total < 0) if own or described else None


def _is_subject(token: Token, after: tuple[Token, ...], *, opens: bool) -> bool:
    if token.word.partition("'")[0] in ("i", "he", "she", "we", "they", "who", "whose", "you"):
        return token.word != "you" or opens or any(each.has_tense for each in after[:1])
    return opens and not token.has_tense and any(each.has_tense for each in after)


def _rating(before: tuple[Token, ...], token: Token, after: tuple[Token, ...]) -> int | None:
    """Rate one word, given its clause so far and the two tokens after it."""
    if token.part not in ("open", "verb", "imperative") or (token.word, after[0].word) in _IDIOMS:
        return None
    words = [each.word for each in before]
    denied = sum(each.denies for each in before[-5:]) % 2 and not {"only", "help"} & {*words}
    if token.lemma in ("stand", "bear", "abide") and denied:
        return -1
    if token.lemma in _CONCERN and after[0].word in ("for", "about", "over"):
        return 0 if denied else 1
    is_a_verb = (
        not before or token.has_tense or denied or before[-1].part in ("auxiliary", "modal", "preposition")
    )
    if token.word == "like" and not is_a_verb:
        return None  # `She looks like a heron.`
    rating = _ratings().get(token.lemma, _ratings().get(token.word, 0.0))
    if abs(rating) < _SLIGHT:
        return None
    # Not to like someone is to dislike them, but not to hate them is no liking. Nor is what used to be.
    if words[-2:] == ["used", "to"] or (denied and rating < 0):
        return 0
    return 1 if rating > 0 and not denied else -1
