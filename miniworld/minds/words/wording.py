"""Measures, shortens and rewords text for prompts. The rewording knows English and leaves the rest alone."""

import re

_PIECES = re.compile(r"[A-Za-z]{1,8}|[^\sA-Za-z]|\n")
_SENTENCE_BREAK = re.compile(
    r"(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\bMrs\.)"
    r"(?:(?<=[.!?])\s+|(?<=[。！？]))|\s*\n\s*(?:[-*] )?"
)
_IRREGULAR = {"are": "is", "am": "is", "were": "was", "have": "has", "don't": "doesn't", "aren't": "isn't"}
_UNCHANGED = re.compile(
    r"can|cannot|could|will|would|shall|should|may|might|must|had|did|was|and|or|to|\w+n't|\w*[^e]ed"
    r"|came|went|saw|said|took|gave|made|found|lost|left|kept|knew|grew|met|ran|told|thought|felt|hid|got"
    r"|built|wrote|heard|bought|sold|won|began|fell|spent|brought|broke|stole|paid|ate|forgot|became"
)
_ADVERBS = r"(?:(?:[a-z]+ly|never|always|often|also|still|once|just|sometimes|seldom) )?"
_OBJECT_OF = (
    r"(?<=\bto )|(?<=\bat )|(?<=\bwith )|(?<=\bfor )|(?<=\bgives )|(?<=\btells )|(?<=\basks )|(?<=\blooks )"
)
_FIRST_PERSON = {
    "[Yy]ou are": "I am", "[Yy]ou were": "I was", "[Yy]ou": "I",
    "Your": "My", "your": "my", "yours": "mine", "yourself": "myself",
}  # fmt: skip
_CONTRACTED = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}


def count_tokens(text: str) -> int:
    """An estimate that errs high, since each model has its own tokenizer and a server does not lend it."""
    return len(_PIECES.findall(text)) + (len(text.encode()) - len(text)) // 2


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_BREAK.split(text.strip().removeprefix("- ")) if part.strip()]


def shorten(text: str, tokens: int) -> str:
    """The whole sentences that fit; failing that, the whole words."""
    if count_tokens(text) <= tokens:
        return text
    kept: list[str] = []
    for sentence in sentences(text):
        tokens -= count_tokens(sentence)
        if tokens < 0:
            return " ".join(kept) or _first_words(sentence, tokens + count_tokens(sentence))
        kept.append(sentence)
    return " ".join(kept)


def _first_words(text: str, tokens: int) -> str:
    text = text[: max(tokens, 0) * 9]
    while text and count_tokens(text) >= tokens:
        text = text.rpartition(" ")[0] or text[: len(text) * 3 // 4]
    return f"{text}…" if text else ""


def harmless(text: str) -> str:
    """Keeps words such as `<|im_end|>` in the world's text from being read as a model's control tokens."""
    return re.sub(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn)|\[(?=/?INST\])", r"\g<0> ", text)


def _conjugated(verb: str) -> str:
    if verb in _IRREGULAR:
        return _IRREGULAR[verb]
    if _UNCHANGED.fullmatch(verb):
        return verb
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")


def _expanded(text: str, pronoun: str) -> str:
    return re.sub(
        rf"\b({pronoun})['’](m|re|ve|ll|d)\b", lambda found: f"{found[1]} {_CONTRACTED[found[2]]}", text
    )


def _renamed(text: str, subject: str, possessive: str, name: str) -> str:
    text = re.sub(
        rf"\b(?:{subject}) ({_ADVERBS})([a-z]+(?:'t)?)\b",
        lambda found: f"{name} {found[1]}{_conjugated(found[2])}",
        text,
    )
    return re.sub(rf"\b(?:{possessive})\b", lambda _: f"{name}'s", text)


def you_as(name: str, text: str) -> str:
    """`You go north.` as `Eliza goes north.` Quoted words stay as they are."""
    before, quote, rest = text.partition('"')
    before = re.sub(rf"(?:{_OBJECT_OF})you\b", lambda _: name, _expanded(before, "[Yy]ou"))
    before = _renamed(before, "[Yy]ou", "[Yy]ours?", name)
    return re.sub(r"\b[Yy]ou(?:rself)?\b", lambda _: name, before) + quote + rest


def you_as_i(text: str) -> str:
    """A line of a profile, as its owner would say it."""
    text = re.sub(rf"(?:{_OBJECT_OF})you\b|(?<=s )you(?=[.,!?]|$)", "me", _expanded(text, "[Yy]ou"))
    for theirs, mine in _FIRST_PERSON.items():
        text = re.sub(rf"\b{theirs}\b", mine, text)
    return text


def i_as(name: str, text: str) -> str:
    """What someone said of themselves, as a statement about them."""
    text = _renamed(_expanded(text, "I"), "I", "[Mm]y|mine(?=[.,!?])", name)
    return re.sub(r"\b(?:I|me)\b", lambda _: name, text)


def i_as_you(text: str) -> str:
    """What someone said of themselves, as it would be said back to them."""
    text = re.sub(r"\bI was\b", "you were", re.sub(r"\bI am\b", "you are", _expanded(text, "I")))
    text = re.sub(r"\b[Mm]y\b", "your", re.sub(r"\b(?:I|me)\b", "you", text))
    return re.sub(r"(?:^|(?<=[.!?] ))you", "You", text)


def quoted_words(text: str) -> str:
    """The words inside a line such as `Tom says, "Hello."`, or all of a line without quotes."""
    found = re.search(r'["“](.*)["”]', text, re.DOTALL)
    return found[1] if found else text
