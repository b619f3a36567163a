"""Gives each word of a text the part that it plays there, as far as its neighbours tell."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from miniworld.language import lexicon
from miniworld.language.words import token_spans

# The closed classes, which the lexicon leaves out. `ca` and `ll` are halves of `can't` and `I'll`.
_CLOSED = {
    "determiner": "a an the my your his her its our their this these those some any no every each another",
    "subject": "i you he she it we they there who nobody everyone everybody someone somebody",
    "object": "me him us them myself yourself himself herself itself nothing everything something anything",
    "preposition": "to at with for of in on by from into onto about behind beside near over under through "
    "towards toward past around upon against without between inside within beneath despite",
    "conjunction": "and or but so yet nor",
    "subordinator": "that which whom whose what when where why how if whether because though although while "
    "until unless since before after as than",
    "modal": "can cannot could will would shall should may might must ought ca wo sha ll d",
    "auxiliary": "am is are was were has have had do does did m re ve",
}
_PARTS = {word: part for part, listed in _CLOSED.items() for word in listed.split()}
_DENIALS = ("not", "never", "no", "nobody", "nothing", "neither", "nor", "cannot", "hardly", "scarcely")
# Verbs after which a new clause may begin without `that`.
_REPORTING = "say think hear know believe hope guess suppose bet wish mean reckon swear feel fear doubt"
# What may stand between a subject and its verb, though the lexicon calls it a verb or no adverb.
_ALSO_VERBS = ("still", "even", "well", "better", "best", "further", "last", "long", "half")
_LIKE_ADVERBS = ("no", "all", "both", "either", "neither", "myself", "yourself")
_ADVERB_PAIRS = ("kind of", "sort of", "of course", "at once", "at last", "at least", "just about")
# How far along a sentence a word looks, so that no line costs more than its length.
_REACH = 60


class Token:
    """A word or a mark. Beyond either end of a text lies `NOTHING`, which counts as a mark."""

    __slots__ = ("after", "before", "end", "part", "start", "word")

    def __init__(self, word: str = "", start: int = 0, end: int = 0) -> None:
        self.word, self.start, self.end = word.lower().replace("’", "'"), start, end
        #: A closed class, `mark`, `number`, `name`, `verb` (with a tense), `imperative`, or else `open`.
        self.part = "mark"
        self.before = self.after = NOTHING if word else self

    @property
    def host(self) -> str:
        """The `it` of `it's`."""
        return self.word.partition("'")[0]

    @property
    def lemma(self) -> str:
        return next(iter(lexicon.lemmas(self.word)), self.word)

    @property
    def denies(self) -> bool:
        return self.word in _DENIALS or self.word.endswith("n't")

    @property
    def reports(self) -> bool:
        return self.lemma in _REPORTING.split()

    @property
    def has_tense(self) -> bool:
        return self.part in ("modal", "auxiliary", "verb", "imperative")

    @property
    def divides(self) -> bool:
        """Whether a clause may begin after it."""
        return self.part in ("mark", "conjunction", "subordinator")

    @property
    def is_adverb(self) -> bool:
        """Whether it could stand before a verb. `still` is a verb itself if none follows."""
        if self.can_be("verb"):
            after = self.after
            return self.word in _ALSO_VERBS and (after.has_tense or after.can_be("verb") or after.denies)
        return self.can_be("adv") or self.word in _LIKE_ADVERBS or self.word.endswith("ly")

    def can_be(self, *classes: str) -> bool:
        return self.part in ("open", "verb", "imperative") and bool(lexicon.classes(self.word) & {*classes})

    def onward(self) -> Iterator[Token]:
        """Go through the rest of its sentence."""
        token = self
        for _ in range(_REACH):
            if (token := token.after).word in ".!?;:":
                return
            yield token

    def backward(self) -> Iterator[Token]:
        """Go back to the start of its clause."""
        token = self
        for _ in range(_REACH):
            if (token := token.before).divides:
                return
            yield token

    def past_adverbs(self) -> Token:
        """Find the next token that is no adverb, which is a subject's verb."""
        token = self.after
        for _ in range(_REACH):
            after = token.after
            is_joint = token.word == "and" and token.before.is_adverb and after.is_adverb
            if f"{token.word} {after.word}" in _ADVERB_PAIRS:
                token = after.after
            elif token.word == "," == after.after.word and after.is_adverb:
                token = after.after.after
            elif token.is_adverb or is_joint:
                token = after
            else:
                break
        return token


NOTHING: Token = Token()


@lru_cache(maxsize=1024)
def tagged(text: str) -> tuple[Token, ...]:
    tokens = tuple(Token(text[start:end], start, end) for start, end in token_spans(text))
    for before, token in zip((NOTHING, *tokens), tokens, strict=False):
        if before is not NOTHING:
            before.after, token.before = token, before
        token.part = _part_alone(token, capital=text[token.start].isupper())
    for token in tokens:
        if token.part == "open" and (lexicon.lemmas(token.word) or lexicon.is_past(token.word)):
            token.part = "open" if token.is_adverb else _part_of_verb(token)
    return tokens


def _part_alone(token: Token, *, capital: bool) -> str:
    host, _, clitic = token.word.partition("'")
    if not host[:1].isalpha():
        return "number" if host[:1].isdigit() else "mark"
    if clitic == "t":
        return _PARTS.get(host[:-1], "modal")
    if clitic == "s":
        return "imperative" if host == "let" else "auxiliary" if host in (*_PARTS, "here") else "determiner"
    part = _PARTS.get(clitic or host, "open")
    is_first = token.before.word in '.!?:"“(*-—' and (part == "modal" or lexicon.classes(host))
    return "name" if capital and not clitic and part in ("open", "modal") and not is_first else part


def _part_of_verb(token: Token) -> str:
    """Decide whether a word that can be a verb is the verb of a clause here."""
    before = next((each for each in token.backward() if not each.is_adverb), NOTHING)
    after, base, past = token.after, lexicon.is_base(token.word), lexicon.is_past(token.word)
    if before is NOTHING or before.word == "please":
        if token.before.word in ("that", "which") and (past or lexicon.is_third_person(token.word)):
            return "verb"
        # `Dance is fun`, `Fire broke out` and `Roasted chestnuts` begin with no verb.
        may_be_a_subject = token.can_be("noun", "adj") or not after.after.can_be("noun")
        if after.has_tense or (may_be_a_subject and lexicon.is_past(after.word)):
            return "open"
        qualifies = after.can_be("noun") and not after.can_be("adv")
        return "imperative" if base else "verb" if past and not qualifies else "open"
    if before.part == "subject":
        return "verb" if base or past or lexicon.is_third_person(token.word) else "open"
    if not (past or lexicon.is_third_person(token.word)) or after.has_tense:
        return "open"
    # After a noun it has a tense only if its clause still lacks one: not in `There is a dance planned`.
    for earlier in token.backward():
        if earlier.reports or (earlier.word == "the" and earlier.before.can_be("noun", "adj")):
            break
        if earlier.has_tense:
            ends_a_relative = earlier is before and [*token.backward()][-1].before.word in ("that", "which")
            return "verb" if ends_a_relative else "open"
    return "verb" if before.part in ("name", "number", "open") else "open"
