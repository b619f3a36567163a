"""Fits a line to a world's own verb, where it is worded otherwise than the author thought of."""

import re
from collections.abc import Iterator

from miniworld.commands.engine.deeds import Verb
from miniworld.commands.engine.inputs import match_command
from miniworld.commands.engine.item_matching import handle, matches
from miniworld.commands.engine.loose_matching import PREPOSITIONS, content_words, name_words
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.registry import Registry
from miniworld.commands.engine.reserved import RESERVED
from miniworld.commands.engine.scenery import scenery
from miniworld.commands.everyday.vocabulary import vocabulary_of
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import Item
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach

_JOINT = re.compile(rf"(?i)(?:^|\s)(?:(?:{'|'.join(PREPOSITIONS)})(?: of)?(?:\s|$))+")
_BLANK = re.compile("<thing>|<someone>")
_MOST_TRIED = 200
#: These may stand for a plainer verb, which never stands for them: whoever gives does not mean to sell.
_GOING_FURTHER = frozenset(("sell", "trade", "steal", "snatch", "force", "force open"))


def _nouns(args: str) -> list[str]:
    return [noun.strip() for noun in _JOINT.split(args) if noun.strip()][:4]


def mentioned(actor: WorldObject, args: str) -> list[WorldObject]:
    """Find what the words between the prepositions name, in their order."""
    reach = in_reach(actor)
    whole = matches(args, reach, exact=True)
    return list(dict.fromkeys(whole or (obj for noun in _nouns(args) for obj in matches(noun, reach))))


def _fitted(actor: WorldObject, verb: Verb, args: str, named: list[WorldObject]) -> tuple[int, str] | None:
    """Give the verb's own wording if the line holds all of its parts, with how many those are."""
    holder, reach, nouns = verb.holder, in_reach(actor), _nouns(args)
    if holder is None or "<words>" in verb.usage:
        return None
    before, it, after = verb.usage.partition(holder.name) if holder.name else (verb.usage, "", "")
    spelt_out = set(content_words(_BLANK.sub("", f"{before} {after}"))).difference(PREPOSITIONS)
    typed = set(content_words(args)).union(*map(name_words, named))
    # `sign in` will do for `sign it`, `tie rope` for `tie rope to it`, and `boil kettle` for `make tea`.
    is_understood = holder in named or len(nouns) == bool(spelt_out)
    is_its_purpose = named == [holder] and len(nouns) == 1 and holder.has(Item) and verb.name not in RESERVED
    if not (spelt_out <= typed or is_its_purpose) or (it and not is_understood):
        return None
    spare = [obj for obj in named if obj is not holder and not name_words(obj) & spelt_out]
    usage = verb.usage
    if _BLANK.search(usage):
        if not spare:
            return None
        before, after = (_BLANK.sub(f"#{spare[0].id}", side) for side in (before, after))
        spare.pop(0)
    elif not (it or spelt_out):
        # `dig` will do for `dig in the sand`, and `drink` will not for `drink the poison`.
        is_a_place = bool(nouns) and (bool(_JOINT.match(args)) or scenery(actor, nouns[0]) is not None)
        if spare or (nouns and not is_a_place and nouns[0].casefold() not in ("here", "room", "the room")):
            return None
    # A tool may be named besides, but not another thing to do it to, nor another person.
    done_to = matches(nouns[0], reach) if nouns else []
    if any(obj.has(Actor) for obj in spare) or (done_to and all(obj in spare for obj in done_to)):
        return None
    return len(spelt_out & typed) + (
        holder in named
    ), f"{verb.name} {before}{it and handle(holder, reach)}{after}".strip()


def _candidates(registry: Registry, actor: WorldObject, form: str) -> Iterator[tuple[int, str]]:
    word, args, _ = parse(form)
    vocabulary = vocabulary_of(actor.world)
    entry = vocabulary.by_wording.get(word)
    readings = [(entry.typed if entry else (word,), args)]
    if (read := vocabulary.read(form)) and read[0] is not entry:
        readings.append((read[0].typed, read[1]))
    near = [verb for verb in registry.verbs_near(actor) if isinstance(verb, Verb)]
    for synonyms, words in readings:
        if word not in _GOING_FURTHER:
            synonyms = tuple(each for each in synonyms if each not in _GOING_FURTHER)
        named = mentioned(actor, words)
        # In `pour water on the tree`, the tree's own verb is the noun.
        inner = content_words(words)[:1] if _nouns(words)[1:] and word not in RESERVED else ()
        alike = [verb for verb in near if verb.name in (*synonyms, *inner) or _is_phrasal(verb, synonyms)]
        for verb in alike[:_MOST_TRIED]:
            if verb.usage and not (_nouns(words) or (words and verb.name == word)):
                continue  # A bare `push` is no reason to press whatever can be pressed.
            if verb.name in synonyms and verb.accepts and verb.accepts(actor, words):
                yield _MOST_TRIED, f"{verb.name} {words}".strip()
            elif fitted := _fitted(actor, verb, _nouns(words)[1] if verb.name in inner else words, named):
                yield fitted


def _is_phrasal(verb: Verb, synonyms: tuple[str, ...]) -> bool:
    parts = verb.usage.split() or [""]
    return f"{verb.name} {parts[0]}" in synonyms or f"{verb.name} {parts[-1]}" in synonyms


def own_wording(registry: Registry, actor: WorldObject, form: str) -> str | None:
    """Give the line as the verb's author would have typed it, if some verb in reach is meant."""
    for _, line in sorted(_candidates(registry, actor, form), key=lambda found: -found[0]):
        # A rule may call its verb `snapshot`, and the line would then run the built-in.
        found = match_command(registry, actor, *parse(line)[:2])
        if found and isinstance(found[0], Verb):
            return line
    return None
