"""Keeps words and deeds in agreement: a yes must not sound like a no, nor a promise like a thing done.

These judge a model's own short lines, in English. Sentences are only ever taken away.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from miniworld.language import lexicon
from miniworld.language.grammar import tagged
from miniworld.language.meaning import understand
from miniworld.language.words import gist, pattern_for, plain_words, sentences
from miniworld.world.objects import WorldObject
from miniworld.world.pursuits import all_pursuits

_MOST_SENTENCES = 2
_REASSURING = re.compile(r"(?i)\b(?:no|not a|not any|don['’]t|never) (?:problem|trouble|bother|worr\w+|fear)")
_REGRET = re.compile(r"(?i)\b(?:sorry|afraid|refuse|decline|unable|impossible|rather|alas|but|never mind)\b")
_ASSENT = re.compile(
    r"(?i)^\W*(?:(?:oh|ah|well|why)\W+)?(?:yes|aye|yeah|sure|okay|ok|fine|certainly|absolutely|gladly"
    r"|of course|all right|alright|very well|right|with pleasure|as you|no problem|no trouble)\b"
)
_INTENDS = re.compile(
    r"(?i)\bI(?:['’]ll| will| shall| can\b|['’]d be| would be|(?:['’]m| am) going to| promise)"
)
_PRESENTS = re.compile(
    r"(?i)\b(?:(?:here|there) (?:you (?:go|are)|(?:it|they) (?:is|are))|here(?:['’]s| is| are)"
    r"|(?:['’]s|is|are|all) (?:already |now |all )?(?:done|finished|yours))\b|^\W*done\b"
)
_STATES = ("be", "think", "know", "want", "hope", "wonder", "hear", "say", "promise", "like", "love", "mean")


def denies(sentence: str) -> bool:
    return any(token.denies for token in tagged(_REASSURING.sub("", sentence)))


def sounds_like_no(sentence: str) -> bool:
    return denies(sentence) or bool(_REGRET.search(sentence))


def sounds_like_yes(sentence: str) -> bool:
    return bool(_ASSENT.search(sentence) or _INTENDS.search(sentence)) and not denies(sentence)


def claims_a_deed(sentence: str) -> bool:
    """Tell whether the speaker says that something has been done, or holds it out."""
    if denies(sentence) or sentence.endswith("?"):
        return False
    for token in tagged(sentence):
        if token.word in ("i", "i've"):
            verb = token.past_adverbs()
            verb = verb.past_adverbs() if verb.word in ("have", "ve", "had") else verb
            has_it = verb.part == "determiner" and verb.before.word in ("have", "i've")
            if has_it or (lexicon.is_past(verb.word) and verb.part != "modal" and verb.lemma not in _STATES):
                return True
    return bool(_PRESENTS.search(sentence))


def speaks_past(sentence: str, listener: str) -> bool:
    """Tell whether it speaks of the listener to someone else, as a small model does after its prompt."""
    name = pattern_for([listener], sentence)
    return bool(
        re.search(
            rf"\b(?:to|for|with|tell|give|ask|follow|bring) {name}\b|\b{name}(?:['’]s)? [a-z]", sentence
        )
    )


def calls(sentence: str, name: str) -> bool:
    return understand(sentence, name).unaddressed != sentence


def kept_while(line: str, is_sound: Callable[[str], bool], most: int = _MOST_SENTENCES) -> str:
    """Keep the first sentences, for as long as each is sound and adds something."""
    kept: list[str] = []
    for sentence in sentences(line):
        said = {*plain_words(" ".join(kept))}
        is_stale = {*plain_words(sentence)} <= said or (
            gist(sentence) and gist(sentence) <= gist(" ".join(kept))
        )
        if not is_sound(sentence) or (kept and is_stale):
            break
        kept.append(sentence)
        # A bare "No." or "Of course, dear." leaves room for one more.
        if sum(len(plain_words(each)) > 3 for each in kept) >= most:
            break
    return " ".join(kept)


def mentions(line: str, name: str) -> bool:
    return bool(gist(name) & gist(line)) or name.casefold() in line.casefold()


def claims_a_promise_kept(speaker: WorldObject, line: str) -> bool:
    """Tell whether a line of ordinary talk has it that an open promise about a thing is kept."""
    things = [each.wish.thing.name for each in all_pursuits(speaker) if each.asker and each.wish.thing]
    return any(
        claims_a_deed(sentence)
        and (_PRESENTS.search(sentence) or any(mentions(sentence, it) for it in things))
        for sentence in (sentences(line) if things else ())
    )
