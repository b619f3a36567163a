"""The grammar of a question: what is left once the courtesies are off, and what kind of answer it wants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from miniworld.language import lexicon
from miniworld.language.grammar import NOTHING, Token, tagged
from miniworld.language.meaning import understand
from miniworld.language.retelling import i_as, you_as
from miniworld.language.words import gist, sentences

_ASKING = ("who", "whose", "whom", "what", "when", "where", "why", "which", "how")
# All that stands before the question proper in `So could you please remind me where I left it?`
_LEAD_IN = re.compile(
    r"(?i)(?:(?:and|so|but|well|then|now|oh|hey|hi|hello|ok|okay|sorry|please|excuse me|by the way)\b[ ,!]*)*"
    r"(?:(?:(?:can|could|would|will|do|did|have) you |I )(?:please |happen to |\w+ly )?"
    r"(?:know|remember|recall|say|heard?|wonder|forget|any idea)\b[ ,]*(?=wh|how|if)"
    r"|(?:(?:can|could|would|will) you (?:please )?)?(?:tell|remind) me\b[ ,]*|any idea )?"
)
_TOPIC = re.compile(
    r"(?i)(?:(?:more|something|anything|all) )?about (.+)"
    r"|(?:what (?:else )?)?(?:do|did|can|have) you (?:know|remember|heard?|tell me) (?:anything )?"
    r"(?:about|of) (.+)"
)
_SOURCE = re.compile(
    r"(?i)(?:who (?:told you|said|says)|says who|how (?:do|did) you (?:know|hear|learn|find out)"
    r"|(?:where|who|from whom) did you (?:hear|learn|get (?=th)))\b(?: (?:about|of|that(?= \w+ \w))\b)?(.*)"
)
_POINTING = ("he", "him", "his", "she", "her", "it", "its", "they", "them", "their", "that", "those", "there")
_ANYONE = r"(?:can|could|do|does|would|might|will) (?:I|we|one)"
_LONGEST = 300


@dataclass(frozen=True)
class Question:
    line: str
    hearer: str
    asker: str

    @cached_property
    def as_put(self) -> str:
        """The last sentence that asks, without the `Tom,` that calls its hearer."""
        parts = sentences(self.line[-_LONGEST:]) or [""]
        asking = [part for part in parts if understand(part).sounds_like_a_question] or parts
        text = understand(asking[-1], self.hearer, self.hearer.split()[0]).unaddressed
        return text[:1].upper() + text[1:]

    @cached_property
    def core(self) -> str:
        """The question proper, without `Do you know`."""
        text = self.as_put
        lead_in = _LEAD_IN.match(text)
        text = (text[lead_in.end() :] if lead_in else "").rstrip("?？.! ") or text.rstrip("?？.! ")
        text = re.sub(r"(?i)\b(what|who|where|when|how)['’]?s\b", r"\1 is", text)
        # Here `I` is anyone at all.
        text = re.sub(
            rf"(?i)^where {_ANYONE} (?:find|see|buy|borrow|get(?= an? | some )) ", "Where is ", text
        )
        text = re.sub(rf"(?i)^how {_ANYONE} (?:get to|reach|find|go to) ", "How to get to ", text)
        text = re.sub(r"(?i)^(?:which way (?:is|are|to)|what is the way to) ", "How to get to ", text)
        text = re.sub(r"(?i)^have you seen (.+?)(?: anywhere| around| lately| today)*$", r"Where is \1", text)
        text = re.sub(r"(?i)^did you (hear|see|notice) anything\b", r"What did you \1", text)
        text = re.sub(r"(?i)^did you (hear|see|notice|meet) any(?:one|body)\b", r"Who did you \1", text)
        text = re.sub(r"(?i)^was any(?:one|body)(?: else)? (?=with )", "Who was ", text)
        text = re.sub(r"(?i)^where did you (?:last )?see ", "Where is ", text)
        text = re.sub(r"(?i)^what (do|does|did) (.+) do for (?:a living|work)$", r"What \1 \2 work as", text)
        text = re.sub(
            r"(?i)^what do you do (?:here|(?:on|at|around) (?:here|the \w+|this \w+))$",
            "What do you do",
            text,
        )
        return re.sub(r"\bi\b", "I", text[:1].upper() + text[1:]) + "?"

    @cached_property
    def topic(self) -> str:
        """What an open question such as `Tell me about the mill` is about, or else nothing."""
        found = _TOPIC.fullmatch(self.core[:-1])
        named = re.fullmatch(
            r"(?:Who|What) (?:is|was|are) ((?:the )?[A-Z][\w-]*(?: [A-Z][\w-]*)*)\?", self.core
        )
        return self.with_names(found[1] or found[2]) if found else named[1] if named else ""

    @cached_property
    def source_of(self) -> str | None:
        """What it asks the source of, as `Who told you about the mill?` does, or else None."""
        found = _SOURCE.match(self.core[:-1])
        return self.with_names(found[1].strip()) if found else None

    @cached_property
    def resolved(self) -> str:
        """The question as a third party would put it."""
        return self.with_names(self.core)

    def with_the_person(self, before: Sequence[str]) -> str:
        """Put the one who was last named for `he` or `she`. Give nothing if there is no such word or name."""
        ours = f"{self.hearer} {self.asker}"
        named = [name for line in before for name in _people_in(line) if name not in ours]
        asked_about = _people_in(before[0]) if before else []
        name = next((name for name in named if name not in asked_about), named[0] if named else "")
        filled = re.sub(
            r"\b(?:his|her)\b(?= (?:[a-z]+\b)(?<!\bto)(?<!\bthe))", lambda _: f"{name}'s", self.resolved
        )
        filled = re.sub(r"\b(?:he|she|him|her)\b", lambda _: name, filled)
        return filled if name and filled != self.resolved else ""

    def following(self, before: Sequence[str]) -> str:
        """Fill out a bare `Why?` from the question before it."""
        last = next((line for line in before if line.endswith("?")), "")
        tensed = next((token for token in tagged(last) if token.has_tense), None)
        is_bare = len(tagged(self.core)) <= 3 and not any(token.has_tense for token in tagged(self.core))
        return f"{self.core[:-1]} {last[tensed.start :]}" if tensed and is_bare else self.resolved

    def with_names(self, text: str) -> str:
        return i_as(self.asker, you_as(self.hearer, text))

    @property
    def is_asked(self) -> bool:
        """Whether it asks at all, even if it was typed without a question mark."""
        if re.search(r"(?i)[?？]|\b(?:tell|remind) me\b", self.line):
            return True
        first = next(iter(tagged(self.core)), NOTHING)
        is_inverted = first.part in ("auxiliary", "modal") and first.after.part in (
            "subject",
            "determiner",
            "name",
        )
        # `When it rains, we stay in.` and `What a day!` ask nothing.
        is_left_open = self.line.rstrip()[-1:] not in ".!" or first.after.has_tense
        return is_left_open and (
            first.host in _ASKING or (is_inverted and first.word not in ("do", "have")) or self._asks_you
        )

    @property
    def _asks_you(self) -> bool:
        return bool(re.match(r"(?i)(?:do|have) (?:you|I|we)\b", self.core))

    @property
    def is_polar(self) -> bool:
        """Whether yes or no would answer it."""
        return not self.topic and not any(token.host in _ASKING for token in tagged(self.core))

    @property
    def asks_what_the_hearer_has(self) -> bool:
        return bool(re.match(r"(?i)(?:do you (?:\w+ )?have|have you (?:still )?(?:got|an?y?))\b", self.core))

    @property
    def is_for_the_hearer_to_decide(self) -> bool:
        """Whether it seeks advice, or so asks after the hearer or the talk that `I don't know` is absurd."""
        of_the_hearer = self.is_polar and re.match(
            r"(?i)\S+ you (?!.*\b(?:seen?|know|heard?|remember|me[e]?t))", self.core
        )
        is_advice = re.search(r"(?i)\b(?:should|shall) (?:I|we)\b|\bwould you\b", self.core)
        is_bare = not gist(self.core) and self.refers_back and (self.is_polar or self.core.startswith("Why"))
        return bool(of_the_hearer or is_advice or is_bare)

    @property
    def refers_back(self) -> bool:
        """Whether it makes sense only after what was last said, as `And where is that?` does."""
        tokens = tagged(self.core)
        first = next((token for token in tokens if _points(token)), None)
        if first is None:
            return not gist(self.core) and (self.is_polar or not any(token.has_tense for token in tokens))
        # In `Where did Tom leave his hat?` the pronoun has its noun already.
        return not any(
            token.part == "name" or token.before.part == "determiner"
            for token in tokens[: tokens.index(first)]
        )


def _people_in(line: str) -> list[str]:
    """Give the names in a line, less those that `the` or `in` shows to be of things and places."""
    runs: list[list[Token]] = []
    for token in tagged(line):
        if line[token.start].isupper() and (token.part == "name" or token.after.part == "name"):
            runs += [] if runs and runs[-1][-1] is token.before else [[]]
            runs[-1].append(token)
    not_before = ("the", "a", "in", "at", "on", "to", "from")
    kept = (run for run in runs if not {run[0].word, run[0].before.word} & {*not_before})
    return [line[run[-1].start : run[-1].end] for run in kept]


def _points(token: Token) -> bool:
    if token.word == "that":
        return not any(each.part in ("determiner", "subject", "name") for each in token.onward())
    if token.word == "there":
        return "auxiliary" not in (token.before.part, token.after.part)
    return token.word in _POINTING


def leans_on_the_last(sentence: str) -> bool:
    """Whether a statement has a pronoun whose noun must be in the sentence before."""
    for token in tagged(sentence):
        if token.host in (*_POINTING, "this", "these") and token.word != "there":
            return True
        if token.has_tense and token.before.word:
            return token.after.word in ("it", "him", "her", "them")
    return False


def stated_of(name: str, sentence: str) -> str:
    """Make a line of something's description stand alone: `A tall woman.` as `Bo is a tall woman.`"""
    tokens = tagged(sentence)
    first = tokens[0]
    if first.word in ("he", "she", "it"):
        return name + sentence[first.end :]
    if first.word in ("his", "her", "its"):
        return f"{name}'s{sentence[first.end :]}"
    led_up_to = (t for t in tokens if t.word in ("he", "she", "it") and t.before.word == ",")
    if first.part == "preposition" and (subject := next(led_up_to, None)):
        return sentence[: subject.start] + name + sentence[subject.end :]
    clause = [first, *first.onward()]
    opener = next((at for at, token in enumerate(clause) if token.word in ("who", "that", "which")), None)
    is_an_epithet = first.can_be("adj") and first.after.word in (",", "and", ".")
    if not is_an_epithet and any(
        token.has_tense or lexicon.is_third_person(token.word) for token in clause[1:opener][:3]
    ):
        return sentence if name.casefold() in sentence.casefold() else f"{name}: {sentence}"
    return f"{name} is {sentence if first.part == 'name' else sentence[0].lower() + sentence[1:]}"
