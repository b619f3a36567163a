"""Tells an invitation from a report, a question or a warning that also names a time."""

import re

from miniworld.language import lexicon
from miniworld.language.grammar import NOTHING, Token, tagged, verb_after
from miniworld.language.times import read_when

_GONE_BY = re.compile(r"(?i)\b(?:yesterday|ago|earlier|last (?:night|week|month|year|\w+day))\b")
_HABIT = ("usually", "always", "often", "sometimes", "normally", "seldom", "rarely")
_KEEPS_AWAY = re.compile(
    r"(?i)\b(?:clos(?:es?|ed|ing)|shuts?|avoid|(?:stay|keep) (?:away|out|clear))\b(?! to\b)"
)
_CALLED_OFF = re.compile(r"(?i)\b(?:cancell?ed|called off|is off|no longer|postponed)\b")
_PROPOSES = re.compile(
    r"(?i)\b(?:why (?:not|don['’]t)|(?:how|what) about|(?:do not|don['’]t) (?:forget|miss|be late))\b"
)
_ASKING = ("who", "what", "when", "where", "why", "how", "which")
_JOINING = ("come", "join", "meet", "want", "fancy", "care", "free", "go")


def calls_off(sentence: str) -> bool:
    found = _CALLED_OFF.search(sentence)
    if not found or sentence.endswith("?"):
        return False
    return not any(token.denies for token in tagged(sentence[: found.start()])[-2:])


def invites(sentence: str) -> bool:
    """Whether a sentence that names a time asks or expects its hearers to be somewhere then."""
    if _CALLED_OFF.search(sentence):
        return False
    if _PROPOSES.search(sentence):
        return True
    clause = _timed_clause(sentence)
    if not clause:
        return True
    text = sentence[clause[0].start : clause[-1].end]
    if _KEEPS_AWAY.search(text) or _GONE_BY.search(text):
        return False
    clause = _from_its_subject(clause)
    words = [token.word for token in clause]
    if "you" in words[:3] and clause[0].part == "modal":  # `Will you` and `Won't you` are requests.
        return "have" not in words[:3]
    if (
        any(token.denies and token.word != "no" or token.word in _HABIT for token in clause)
        or "no" in words[:4]
    ):
        return "wait" in words
    asks = clause[0].part in ("auxiliary", "modal") or words[0].partition("'")[0] in _ASKING
    if asks and (sentence.endswith("?") or words[0] in _ASKING) and words[0] not in ("there's", "it's"):
        to_hearers = {"you", "we", "who", "who's", "anyone", "anybody"} & {*words[:2]}
        joins = clause[0].part == "modal" or any(token.lemma in _JOINING for token in clause[1:4])
        return bool(to_hearers) and joins and not _is_past(clause)
    if words[0] in ("if", "whether"):
        return any(token.part == "modal" for token in clause[:3]) and any(
            w.startswith("you") for w in words[:2]
        )
    when = read_when(text)
    return not _is_past(clause) or bool(when and (when.days_ahead or when.delay))


def described_by(sentence: str) -> str:
    """The last word of its subject if it only says what that is or does, as `The Mill is empty` does."""
    tokens = tagged(sentence)
    at = next((at for at, token in enumerate(tokens) if token.has_tense), 0)
    brings_in_more = any(token.word in ("a", "an", "you", "us", "where") for token in tokens[at:])
    has_a_place = any(token.part in ("preposition", "mark") for token in tokens[:at])
    return tokens[at - 1].word if at and not (brings_in_more or has_a_place) else ""


def _timed_clause(sentence: str) -> tuple[Token, ...]:
    """Find the clause that names the time. A phrase without a verb belongs to its neighbour."""
    tokens = tagged(sentence)
    clauses: list[list[Token]] = [[]]
    for at, token in enumerate(tokens):
        is_joint = token.word in ",;—–" or token.part == "conjunction" or token.word == "because"
        rest = re.split(r"[,;—–]| (?:and|but|so|or|because) ", sentence[token.end :], maxsplit=1)[0]
        verb_follows = any(each.has_tense for each in tokens[at + 1 :] if each.start < token.end + len(rest))
        if is_joint and verb_follows and any(each.has_tense for each in clauses[-1]):
            clauses.append([])
        elif clauses[-1] or token.part not in ("mark", "conjunction"):
            clauses[-1].append(token)
    timed = (clause for clause in clauses if clause and read_when(sentence[clause[0].start : clause[-1].end]))
    return tuple(next(timed, tokens))


def _from_its_subject(clause: tuple[Token, ...]) -> tuple[Token, ...]:
    """Drop `Tom,` and `I heard that`, which leaves what is said of the time."""
    for at, token in enumerate(clause[:-1]):
        rest = clause[at + 1 :]
        embeds = token.reports or token.lemma in ("tell", "wonder", "ask", "remember", "promise")
        if embeds and any(each.has_tense for each in rest):
            return _from_its_subject(rest[rest[0].word in ("me", "us", "that") :])
        if token.word == "," and at < 3 and not any(each.has_tense for each in clause[:at]):
            return _from_its_subject(rest)
    return clause


def _is_past(clause: tuple[Token, ...]) -> bool:
    verbs = [at for at, token in enumerate(clause) if token.has_tense]
    # The verb of `the dance that Nell planned` is not that of the clause.
    if len(verbs) > 1 and any(token.word in ("that", "which", "who") for token in clause[1 : verbs[0]]):
        del verbs[0]
    if not verbs:
        return False
    verb, subject = clause[verbs[0]], clause[verbs[0] - 1] if verbs[0] else NOTHING
    if verb.part == "modal":
        return any(token.word == "have" for token in clause[verb_after(clause, verbs[0]) :][:1]) and any(
            token.word == "been" or lexicon.is_past(token.word)
            for token in clause[verbs[0] + 2 : verbs[0] + 3]
        )
    if verb.part == "auxiliary":
        return verb.word.removesuffix("n't") in ("was", "were", "did", "had")
    # `We set off at five` may be either.
    return (
        verb.part == "verb"
        and lexicon.is_past(verb.word)
        and not (subject.word == "we" and verb.lemma == verb.word)
    )
