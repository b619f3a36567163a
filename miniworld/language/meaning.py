"""What a line means: whether it asks, tells, invites or calls something off."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from miniworld.language.feelings import feeling_in
from miniworld.language.grammar import Token, tagged
from miniworld.language.invitations import calls_off, described_by, invites
from miniworld.language.times import When, read_when
from miniworld.language.words import gist, pattern_for, plain_words, sentences

_PREAMBLE = re.compile(
    r"(?i)^(?:(?:oh|hey|hi|hello|well|listen|so|and|by the way)\b[ ,!]*)*"
    r"(?:(?:did|have|do) you (?:heard?|know)|I(?:['’]ve| have)?(?: just)? heard?|guess what|remember)"
    r"(?: that\b|(?: this)?[:,!?])? (?!about|of|wh|how|if)"
)
_COURTESY = re.compile(r"(?i)(?:please|let['’]?s|thanks?|hello|hi|good|nice|sorry)\b")
_SECRET = re.compile(
    r"(?i)\b(?:(?:do not|don['’]t|never) tell|tell no ?(?:one|body)|between (?:us|you and me)|a secret)"
)
_ASKING = "who|whose|whom|what|when|where|why|which|how"
_ABOUT_THE_HEARER = re.compile(
    r"(?i)\b(?:your(?:self)?|(?:do|would) you (?:think|like|want|feel|do)|are you)\b"
)
_POINTING = {"that", "this", "it", "those", "these", "they", "them", "he", "him", "she", "her", "there", "so"}


@lru_cache(maxsize=8192)
def understand(line: str, *names: str) -> "Meaning":
    """Read a line. `names` are of those in the talk, who may be called by name in it."""
    return Meaning(line, names)


@dataclass(frozen=True)
class Meaning:
    """Each part is worked out when it is first asked for."""

    line: str
    names: tuple[str, ...]

    @cached_property
    def unaddressed(self) -> str:
        """The line without the `Tom,` that calls its hearer."""
        called = pattern_for(self.names, self.line)
        return re.sub(rf"^(?:\w+,? )?(?:{called})[,:] *|, (?:{called})(?=[.!?]*$)", "", self.line)

    @cached_property
    def points(self) -> list[str]:
        """Its sentences that say something, without `Tom,` and `Have you heard that`."""
        points = []
        for sentence in sentences(self.line):
            sentence = understand(sentence, *self.names).unaddressed
            if preamble := _PREAMBLE.match(sentence):
                sentence = re.sub(r"\?$", ".", sentence[preamble.end() :])
            if gist(sentence) - gist(" ".join(self.names)):
                points.append(sentence[0].upper() + sentence[1:])
        return points

    @cached_property
    def claim(self) -> str:
        """What it asserts: its points, less questions, orders and courtesies."""
        told = (point for point in self.points if point[-1] not in "?？" and not _COURTESY.match(point))
        return " ".join(point for point in told if not _is_an_order(point))

    @cached_property
    def details(self) -> int:
        """How many names and figures its claim has, besides those of the people talking."""
        capitalized = (it for it in tagged(self.claim) if self.claim[it.start].isupper() and it.host != "i")
        named = {it.host for it in capitalized if it.before.part != "mark" or _names_a_subject(it)}
        named |= {token.word for token in tagged(self.claim) if token.part == "number"}
        return len(named - {*plain_words(" ".join(self.names))})

    @cached_property
    def invitation(self) -> tuple[str, When, str] | None:
        """The sentence that asks its hearers to be somewhere, the time, and what that sentence describes."""
        when = read_when(self.line)
        if when is None or self.cancellation:
            return None
        timed = next((sentence for sentence in sentences(self.line) if read_when(sentence)), self.line)
        return (timed, when, described_by(timed)) if invites(timed) else None

    @cached_property
    def cancellation(self) -> str:
        """The sentence that says that something will not happen after all."""
        return next(filter(calls_off, sentences(self.line)), "")

    @cached_property
    def feeling(self) -> int | None:
        """Toward the person whom it is about: 1, 0 or -1, or None if it names none."""
        return feeling_in(self.line)

    @property
    def is_secret(self) -> bool:
        return bool(_SECRET.search(self.line))

    @property
    def sounds_like_a_question(self) -> bool:
        """Whether it asks, even if it was typed without a question mark."""
        return bool(re.search(rf"(?i)[?？]|(?:^|[,.!] )(?:{_ASKING}|(?:tell|remind) me)\b", self.line))

    @property
    def asks_for_a_fact(self) -> bool:
        return bool(re.search(rf"(?i)\b(?:{_ASKING}|remember|remind|recall)\b", self.line))

    @property
    def is_about_the_hearer(self) -> bool:
        return bool(_ABOUT_THE_HEARER.search(self.line))

    @property
    def is_about_the_speaker(self) -> bool:
        return bool(re.search(r"\b(?:I|[Mm]y|me)\b", self.line))

    @property
    def refers_back(self) -> bool:
        """Whether it makes sense only beside what was just said, as `Why is that?` does."""
        return bool({*_POINTING, "mean"} & {*plain_words(self.line)}) or len(self.line.split()) < 4


def _names_a_subject(first: Token) -> bool:
    return (first.part in ("name", "open") and first.after.has_tense) or (
        first.part == "determiner" and "'" in first.word
    )


def _is_an_order(sentence: str) -> bool:
    """Tell `Bring the rope` from `Storm clouds gather`."""
    first = tagged(sentence)[0]
    return first.part == "imperative" and not (first.can_be("noun", "adj") and first.after.can_be("noun"))
