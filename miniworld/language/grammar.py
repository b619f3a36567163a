"""Gives each word of a text the part that it plays there, as far as its neighbours tell."""

from dataclasses import dataclass
from functools import lru_cache

from miniworld.language import lexicon
from miniworld.language.words import token_spans

# The closed classes, which the lexicon leaves out.
_CLOSED = {
    "determiner": "a an the my your his her its our their this these those some any no every each another",
    "subject": "i you he she it we they there who nobody everyone everybody someone somebody",
    "object": "me him us them myself yourself himself herself itself nothing everything something anything",
    "preposition": "to at with for of in on by from into onto about behind beside near over under through "
    "towards toward past around upon against without between inside within beneath",
    "conjunction": "and or but so yet nor",
    "subordinator": "that which whom whose what when where why how if whether because though although while "
    "until unless since before after as than",
    "modal": "can cannot could will would shall should may might must ought ca wo sha ll d",
    "auxiliary": "am is are was were has have had do does did m re ve",
}
_PARTS = {word: part for part, listed in _CLOSED.items() for word in listed.split()}
# Verbs after which a new clause may begin without `that`.
_REPORTING = (
    "say think hear know believe hope guess suppose bet wish mean reckon swear feel fear realize doubt"
)
_ADVERBS_TOO = ("still", "even", "well", "better", "best", "further", "last", "long", "half")
_DENIALS = ("not", "never", "no", "nobody", "nothing", "neither", "nor", "cannot", "hardly", "scarcely")


@dataclass(frozen=True, slots=True)
class Token:
    start: int = 0
    end: int = 0
    #: In small letters, with a straight apostrophe.
    word: str = ""
    #: A closed class, `mark`, `number`, `name`, `verb` (with a tense), `imperative`, or else `open`.
    part: str = "mark"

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

    def can_be(self, *classes: str) -> bool:
        return self.part in ("open", "verb", "imperative") and bool(lexicon.classes(self.word) & {*classes})


NOTHING = Token()


def _closed_part(word: str) -> str | None:
    host, _, clitic = word.partition("'")
    if clitic == "t":
        return _PARTS.get(host[:-1], "modal")
    if clitic == "s":
        return (
            "auxiliary"
            if host in _PARTS or host == "here"
            else "imperative"
            if host == "let"
            else "determiner"
        )
    return _PARTS.get(clitic or host)


@lru_cache(maxsize=4096)
def tagged(text: str) -> tuple[Token, ...]:
    tokens: list[Token] = []
    for start, end in token_spans(text):
        word = text[start:end].lower().replace("’", "'")
        opens = not tokens or tokens[-1].word in '.!?:"“(*-—'
        part = "mark" if not word[0].isalnum() else "number" if word[0].isdigit() else _closed_part(word)
        if text[start].isupper() and part in (None, "modal") and "'" not in word:
            part = part if opens and (part or lexicon.classes(word)) else "name"
        tokens.append(Token(start, end, word, part or "open"))
    for at, token in enumerate(tokens):
        if token.part == "open":
            tokens[at] = Token(token.start, token.end, token.word, _open_part(tokens, at))
    return tuple(tokens)


def _is_adverb(token: Token, following: Token) -> bool:
    """Whether it could stand before a verb. `still` and `back` are verbs themselves if none follows."""
    if token.can_be("verb"):
        return token.word in _ADVERBS_TOO and (
            following.has_tense or following.can_be("verb") or following.denies
        )
    return token.can_be("adv") or token.word in ("no", "all", "both") or token.word.endswith("ly")


def _open_part(tokens: list[Token], at: int) -> str:
    word, after = tokens[at].word, tokens[at + 1] if at + 1 < len(tokens) else NOTHING
    if not (lexicon.lemmas(word) or lexicon.is_past(word)) or _is_adverb(tokens[at], after):
        return "open"
    while at and not tokens[at - 1].has_tense and _is_adverb(tokens[at - 1], tokens[at]):
        at -= 1
    before = tokens[at - 1] if at else NOTHING
    base, past = lexicon.is_base(word), lexicon.is_past(word)
    if before.part in ("mark", "conjunction") or before.word == "please":
        # `Roasted chestnuts` and `Dance is fun` begin with no verb.
        is_subject = after.has_tense or (tokens[at].can_be("noun") and lexicon.is_past(after.word))
        if (
            is_subject
            or not (base or past)
            or (not base and after.can_be("noun") and not after.can_be("adv"))
        ):
            return "open"
        return "imperative" if base else "verb"
    if not (past or lexicon.is_third_person(word) or (base and before.part == "subject")):
        return "open"
    if (
        before.part == "subject"
        or before.word in ("that", "which")
        or (
            before.part == "verb"
            and past
            and not base
            and any(token.word in ("that", "which", "who") for token in tokens[:at])
        )
    ):
        return "verb"
    # After a noun it has a tense only if the clause still lacks one: not in `There is a dance planned`.
    for earlier in reversed(tokens[:at]):
        if earlier.part in ("mark", "conjunction", "subordinator") or earlier.reports:
            break
        if earlier.has_tense:
            return "open"
    follows_a_noun = before.part in ("name", "number") or before.can_be("noun") or before.part == "open"
    return "verb" if follows_a_noun and not after.has_tense else "open"


def verb_after(tokens: tuple[Token, ...], at: int) -> int:
    """Find the place where a verb would stand after the token at `at`: past any adverbs."""
    padded = (*tokens, NOTHING, NOTHING, NOTHING)
    at += 1
    while True:
        token, following = padded[at : at + 2]
        if f"{token.word} {following.word}" in (
            "kind of",
            "sort of",
            "of course",
            "at once",
            "at last",
            "at least",
        ):
            at += 2
        elif _is_adverb(token, following) or (token.word == "," and padded[at + 2].word == ","):
            at += 3 if token.word == "," else 1
        else:
            return at
