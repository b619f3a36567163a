"""Makes labelled lines from the patterns in `lines/`."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from lemminflect import getInflection

from miniworld.language.words import token_spans
from miniworld.minds.understanding.shapes import GOAL_MARK, Errand, Kind, Role, Tone

_LINES = Path(__file__).with_name("lines")
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")
_MARKED = re.compile(r"\[(\w+) ([^\[\]]*)\]")
_DEED = re.compile(r"(<I>)?<(do|did|done|doing|does)>")
_TENSES = {"did": "VBD", "done": "VBN", "doing": "VBG", "does": "VBZ"}
_THING = "(the|the|the|the|the|a|a|that|this|my|your|your|some|)( {adjective}||||) {noun}"
_ROOM = "(the|the|the|the|the|the {adjective}|your|{name}'s|) {room}"
_HOLDER = "(the|the|the|the|the|a|that|my|your|)( {adjective}||||) ({holder}|{holder}|{holder}|{noun})"
_PERSON = "({name}|{name}|{name}|{role})"
_GOODS = (
    f"({_THING}|{_THING}|{_THING}|{_THING}|{_THING}|(the|my|your|some|those|a set of) {{plural}}"
    "|({number} {plural}|{number} {plural}|one {noun}|one of your {plural}"
    "|{name}'s {noun}|that {noun} of yours)"
    "|the {adjective} (one|thing|object|{adjective} {noun})"
    "|the {noun} with the {adjective} (handle|lid|top|label)"
    "|(the|a) ({noun} {noun}|{holder}|{noun} {holder}|{fixture}))"
)
#: The slots that are phrases. Any other is a list in words.txt.
_PHRASES = {
    "thing": f"[thing {_GOODS}]",
    "things": f"[thing {_THING}](, [thing {_THING}]||) and [thing {_GOODS}]",
    "bare": "[thing ({noun}|{noun}|{adjective} {noun}|{number} {plural}|one {noun})]",
    "product": "[thing (a|a|some|a fresh|another|) {noun}]",
    "fixture": "[thing (the|the|the|that|my|your|the {adjective}) {fixture}]",
    "tool": f"[tool {_THING}]",
    "holder": f"[to {_HOLDER}]",
    "room": f"[to {_ROOM}]",
    "person": f"[to {_PERSON}]",
    "whom": f"[thing {_PERSON}]",
    "owner": f"[from {_PERSON}]",
    "from": f"[from ({_HOLDER}|{_ROOM})]",
    "fromroom": f"[from {_ROOM}]",
    "aside": f"[none ({_ROOM}|{_ROOM}|{_HOLDER})]",
}
# How often each errand is drawn for a frame.
_ERRANDS = {
    Errand.BRING: 26, Errand.TAKE: 5, Errand.PUT: 22, Errand.USE: 17, Errand.FOLLOW: 6, Errand.UNFOLLOW: 2,
    Errand.GO: 8, Errand.WAIT: 3, Errand.TELL: 7, Errand.FIND_OUT: 5,
}  # fmt: skip
_WITH_ROLES = (Kind.REQUEST, Kind.PROHIBITION, Kind.WHEREABOUTS)
_NAMED_BY_GOALS = re.compile(r"\b(?:me|us|here|it|that|them|this)\]?$|^\S+ (?:me|us)\b")


class Example(NamedTuple):
    words: list[str]
    kind: Kind
    tone: Tone
    #: None where the line has no errand or no roles to learn.
    errand: Errand | None
    roles: list[Role] | None


class _Group(NamedTuple):
    tags: list[str]
    share: float
    patterns: list[str]


@cache
def sections(name: str) -> list[tuple[str, list[str]]]:
    parts = (part.strip().split("\n") for part in (_LINES / name).read_text("utf-8").split("\n## ")[1:])
    return [(heading, [line for line in lines if line]) for heading, *lines in parts]


class Writer:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._words = {name: ", ".join(lines).split(", ") for name, lines in sections("words.txt")}
        self._deeds = dict(sections("deeds.txt"))
        self._groups = [
            _Group(heading.partition("*")[0].split(), float(heading.partition("*")[2]), patterns)
            for heading, patterns in (*sections("frames.txt"), *sections("whole.txt"))
        ]

    def examples(self, count: int) -> Iterator[Example]:
        for _ in range(count):
            group = self._group()
            text, errand = self._sentence(group)
            kind, tone = self._kind(group), self._tone(group)
            if "goal" not in group.tags:
                text, tone = self._in_company(text, kind, tone)
            words, roles = _labelled(self._as_typed(text))
            if "goal" in group.tags:
                words, roles = [*GOAL_MARK, *words], [*(Role.NONE for _ in GOAL_MARK), *roles]
            has_roles = kind in _WITH_ROLES
            yield Example(words, kind, tone, errand if has_roles else None, roles if has_roles else None)

    def _group(self, *wanted: str) -> _Group:
        groups = [group for group in self._groups if not wanted or " ".join(group.tags) in wanted]
        return self._random.choices(groups, [group.share for group in groups])[0]

    @staticmethod
    def _kind(group: _Group) -> Kind:
        return next(kind for kind in Kind if kind in group.tags)

    @staticmethod
    def _tone(group: _Group) -> Tone:
        return next((tone for tone in Tone if tone in group.tags), Tone.PLAIN)

    def _pick(self, patterns: list[str]) -> str:
        """Favour patterns with more choices in them, which hold more ways of speaking."""
        return self._random.choices(patterns, [(2 + line.count("|")) ** 0.5 for line in patterns])[0]

    def _sentence(self, group: _Group) -> tuple[str, Errand | None]:
        text = self._chosen(self._pick(group.patterns))
        errand = next((errand for errand in Errand if errand in group.tags), None)
        if gap := _DEED.search(text):
            errands = {
                errand: share
                for errand, share in _ERRANDS.items()
                if errand != Errand.UNFOLLOW or group.tags == ["request"]
            }
            errand = self._random.choices(list(errands), list(errands.values()))[0]
            deed = self._deed(errand, is_goal="goal" in group.tags)
            deed = re.sub(r"\b(?:me|us)\b", "you", deed) if gap[1] else deed
            text = text[: gap.start()] + _inflected(deed, gap[2]) + text[gap.end() :]
        return self._filled(text.replace("<I>", "")), errand

    def _deed(self, errand: Errand, *, is_goal: bool) -> str:
        while True:
            deed = self._filled(self._pick(self._deeds[errand]))
            if not (is_goal and _NAMED_BY_GOALS.search(deed)):
                return deed

    def _chosen(self, text: str) -> str:
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda found: self._random.choice(found[1].split("|")), text)
        return text

    def _filled(self, text: str) -> str:
        def phrase(slot: re.Match[str]) -> str:
            return self._chosen(_PHRASES[slot[1]]) if slot[1] in _PHRASES else slot[0]

        text = _SLOT.sub(phrase, self._chosen(text))
        return _SLOT.sub(lambda slot: self._random.choice(self._words[slot[1]]), text)

    def _in_company(self, text: str, kind: Kind, tone: Tone) -> tuple[str, Tone]:
        """Add what people say around a line: the hearer's name, an opening word, a second sentence."""
        chance = self._random.random
        if (roll := chance()) < 0.17:
            text = self._filled("({name}|{name}|{name}|{name}|{fond}|{opener} {name}), ") + text
        elif roll < 0.26:
            called = self._filled(", ({name}|{name}|{fond})")
            text = re.sub(r"[.!?]*$", lambda end: called + end[0], text, count=1)
        elif roll < 0.34:
            text = self._filled("{opener}(,|) ") + text
        if chance() < (0.2 if kind == Kind.REQUEST else 0.12):
            toned = [f"remark {other}" for other in Tone] if tone == Tone.PLAIN and chance() < 0.3 else []
            greets = ["greeting"] if kind not in (Kind.REMARK, Kind.FAREWELL) else []
            beside = self._group(*(toned or ["remark", *greets]))
            if beside.tags == ["remark"] or kind not in (Kind.GREETING, Kind.FAREWELL, Kind.YES, Kind.NO):
                other = _MARKED.sub(r"\2", self._sentence(beside)[0])
                first, second = (other, text) if chance() < 0.55 else (text, other)
                first = re.sub(r"\.$", ",", first) if chance() < 0.35 else first
                return f"{first} {second}", self._tone(beside) if toned else tone
        return text, tone

    def _as_typed(self, text: str) -> str:
        """Drop marks and letters, as someone in a hurry does."""
        if (roll := self._random.random()) < 0.15:
            text = re.sub(r"[.!?,]", "", text)
        elif roll < 0.3:
            text = text.rstrip(".!?")
        elif roll < 0.36:
            text = re.sub(r"\?$", ".", text)
        if self._random.random() < 0.05:
            text = text.replace("n't", "nt")
        if self._random.random() < 0.04 and (long := list(re.finditer(r"(?<![\[\w])[a-z]{6,}", text))):
            at = self._random.randrange(*self._random.choice(long).span())
            text = text[:at] + text[at + 1 :]
        return text


def _inflected(deed: str, form: str) -> str:
    def inflect(verb: re.Match[str]) -> str:
        return verb[1] + (getInflection(verb[2], _TENSES[form], inflect_oov=False) or (verb[2],))[0]

    return deed if form == "do" else re.sub(r"((?:^|\band |\bthen )(?:\[verb )?)([a-z]+)", inflect, deed)


def _labelled(text: str) -> tuple[list[str], list[Role]]:
    words: list[str] = []
    roles: list[Role] = []
    outside, *marked = _MARKED.split(text)
    parts = [(Role.NONE, outside)]
    for at in range(0, len(marked), 3):
        parts += [(Role(marked[at]), marked[at + 1]), (Role.NONE, marked[at + 2])]
    for role, part in parts:
        found = [part[start:end] for start, end in token_spans(part)]
        words += found
        roles += [role] * len(found)
    return words, roles
