"""Tells an invitation from a report, a question or a warning that also names a time."""

import re
from itertools import pairwise

from miniworld.language import lexicon
from miniworld.language.grammar import Token, tagged
from miniworld.language.times import read_when

_CALLED_OFF = re.compile(r"(?i)\b(?:cancell?ed|called off|is off|no longer|postponed)\b")
# These invite, or do not, whatever their grammar says.
_PROPOSES = re.compile(
    r"(?i)(?:why (?:not|don['’]t)|(?:how|what) about|n[o'’]t (?:forget|miss|be late|wait)|invite you)\b"
)
_INVITES_NOBODY = re.compile(
    r"(?i)\b(?:clos(?:es?|ed|ing)(?! to)|shuts?|avoid|(?:stay|keep) (?:away|out|clear)|doubt|usually|always"
    r"|often|yesterday|ago|earlier|last (?:night|week|month|year|\w+day)|(?:for|remember) \w+ing)\b"
)
_ASKING = ("who", "whose", "what", "when", "where", "why", "how", "which", "if", "whether")
_JOINING = ("come", "join", "meet", "want", "fancy", "care", "free", "go")

Clause = tuple[Token, ...]


def calls_off(sentence: str) -> bool:
    found = _CALLED_OFF.search(sentence)
    if not found or sentence.endswith("?"):
        return False
    return not any(token.denies for token in tagged(sentence[: found.start()])[-2:])


def invites(sentence: str) -> bool:
    """Whether a sentence that names a time asks or expects its hearers to be somewhere then."""
    if _CALLED_OFF.search(sentence):
        return False
    clause = _timed_clause(sentence)
    text = sentence[clause[0].start : clause[-1].end]
    if _PROPOSES.search(text) or _INVITES_NOBODY.search(text):
        return bool(_PROPOSES.search(text))
    clause = _without_lead_in(clause)
    first = clause[0]
    if first.host in _ASKING or (first.part in ("auxiliary", "modal") and first.host not in ("there", "it")):
        subject = first if first.host == "who" else first.after
        if subject.host in ("you", "we", "who", "anyone"):
            is_request = first.part == "modal" or subject.part == "modal" or subject.after.part == "modal"
            joins = is_request or any(token.lemma in _JOINING for token in clause[1:4])
            return joins and not _is_past(clause)
        if first.host in _ASKING or sentence.endswith("?"):
            return False
    if any(token.denies for token in clause[:6]):
        return False
    when = read_when(text)
    return not _is_past(clause) or bool(when and (when.days_ahead or when.delay))


def described_by(sentence: str) -> str:
    """The last word of its subject if it only says what that is or does, as `The Mill is empty` does."""
    verb = next((token for token in tagged(sentence) if token.has_tense), None)
    if verb is None or any(token.word in ("a", "an", "you", "us", "where") for token in verb.onward()):
        return ""
    return "" if any(token.part == "preposition" for token in verb.backward()) else verb.before.word


def _timed_clause(sentence: str) -> Clause:
    """Find the clause that names the time. A phrase without a verb belongs to the clause before it."""
    tokens = tagged(sentence)
    joints = [
        at for at, it in enumerate(tokens) if it.word in (*",;—–", "because") or it.part == "conjunction"
    ]
    clauses: list[Clause] = []
    for start, end in pairwise([0, *joints, len(tokens)]):
        phrase = tokens[start:end]
        stands_alone = all(any(token.has_tense for token in each) for each in (*clauses[-1:], phrase))
        if clauses and not stands_alone:
            clauses[-1] += phrase
        elif phrase := phrase[bool(clauses) :]:
            clauses.append(phrase)
    return next((each for each in clauses if read_when(sentence[each[0].start : each[-1].end])), tokens)


def _without_lead_in(clause: Clause) -> Clause:
    """Drop `Tom,`, `I heard that` and `I'm sure`, which leaves what is said of the time."""
    verbs = [at for at, token in enumerate(clause) if token.has_tense]
    start = 0
    for at, token in enumerate(clause[: verbs[-1]] if verbs else ()):
        embeds = token.reports or token.lemma in ("tell", "wonder", "ask", "remember", "sure", "pity")
        embeds = embeds or (token.word == "that" and token.before.has_tense)
        is_preface = at < verbs[0] and (token.word == "," or (at == 0 and token.part == "conjunction"))
        if embeds or is_preface or (at == start > 0 and token.word in ("me", "us", "that")):
            start = at + 1
    return clause[start:]


def _is_past(clause: Clause) -> bool:
    verbs = [token for token in clause if token.has_tense]
    # The first verb of `the dance that Nell planned is` is not that of the clause.
    if len(verbs) > 1 and any(
        token.word in ("that", "which", "who") for token in clause[1:] if token.start < verbs[0].start
    ):
        del verbs[0]
    if not verbs:
        return False
    verb = verbs[0]
    if verb.part == "modal":  # `should have been`, but not `will have tea`
        rest = (token.after for token in verb.onward() if token.word == "have")
        return any(token.lemma != token.word and not token.can_be("noun") for token in rest)
    if verb.part == "auxiliary":
        return verb.word.removesuffix("n't") in ("was", "were", "did", "had")
    is_a_plan = verb.before.word == "we" and lexicon.is_base(verb.word)  # `We set off at five`
    return verb.part == "verb" and lexicon.is_past(verb.word) and not is_a_plan
