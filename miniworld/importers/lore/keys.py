"""Turns a lorebook's keys into ours, which are plain words and never patterns."""

import re

from miniworld.importers.draft import Draft
from miniworld.world.values import WIDE_COMMAS

_DELIMITED = re.compile(r"/(.+)/([dgimsuvy]*)")
_PATTERN_MARKS = re.compile(r"[\\|()\[\]{}*+?^$]")
_GROUP = re.compile(r"\((?:\?:)?(.*)\)")
# A plural ending is dropped because plurals count anyway.
_WORDS = re.compile(r"([\w' -]+?)(?:s\?)?")


def _alternatives(pattern: str) -> list[str]:
    """Give the words of a pattern such as `\\b(inn|taverns?)\\b`, or none if it says more than that."""
    bare = pattern.replace(r"\b", "")
    group = _GROUP.fullmatch(bare)
    words = [_WORDS.fullmatch(part) for part in (group[1] if group else bare).split("|")]
    return [word[1].strip() for word in words if word and word[1].strip()] if all(words) else []


def parted(item: str) -> list[str]:
    """Part a list's item as a lore note will, at the commas of other scripts."""
    return [part.strip() for part in WIDE_COMMAS.split(item) if part.strip()]


def plain_keys(draft: Draft, keys: list[str], title: str, *, patterns: bool, wildcards: bool) -> list[str]:
    """`patterns` says that a key may be one without its slashes, and `wildcards` that `*` and `?` are."""
    plain = []
    for key in keys:
        words, delimited = [key], _DELIMITED.fullmatch(key)
        if delimited or (patterns and _PATTERN_MARKS.search(key)):
            words = _alternatives(delimited[1] if delimited else key)
        elif wildcards and re.search(r"[*?]", key):
            words = [stem] if re.fullmatch(r"[^*?]+", stem := key.strip("*? ")) else []
        words = [part for word in words for part in parted(word)]
        if not words:
            draft.change(f"the key {key} of {title}", "kept, but matched letter for letter, not as a pattern")
        elif words != [key]:
            draft.change(f"the key {key} of {title}", f"matched as whole words: {', '.join(words)}")
        plain += words or parted(key)
    return list(dict.fromkeys(plain))
