"""Commands that objects supply to whoever is near them."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from miniworld.commands.call import Call
from miniworld.commands.deeds import Deed, Verb
from miniworld.commands.items_matching import handle, matches, pick
from miniworld.commands.matching import company, plain
from miniworld.commands.registry import Move, verb_source
from miniworld.errors import Refusal
from miniworld.rules.book import Rule, book_of
from miniworld.rules.runner import Broken, Runner
from miniworld.world.fields import CHARACTER, ITEM
from miniworld.world.goods import named
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach

CATEGORY = "nearby"
IT, THING, PERSON, WORDS = "it", "something", "someone", "..."
_USAGES = {THING: "<thing>", PERSON: "<someone>", WORDS: "<words>"}
_ARTICLES = ("the", "a", "an", "my", "some")
_LONGEST_NAME = 8  # words
# Above walking, since a builder put it there to be used.
_WEIGHT = 1.5


class Phrase(NamedTuple):
    """One way to type a verb, such as `pour something into it`."""

    verb: str
    parts: tuple[str, ...]


@lru_cache(maxsize=4_096)
def read_phrase(text: str) -> Phrase:
    verb, *parts = text.casefold().replace("…", WORDS).replace(WORDS, f" {WORDS} ").split()
    return Phrase(verb, tuple(parts))


def phrases_of(rule: Rule) -> list[Phrase]:
    return [read_phrase(text) for text in rule.trigger.slots["quotes"]]


def _rules_near(actor: WorldObject) -> list[Rule]:
    book = book_of(actor.world)
    if "verb" not in book.by_kind:
        return []
    holders = dict.fromkeys([*in_reach(actor), actor, actor.room, actor.world.root])
    return [rule for holder in holders if holder for rule in book.rules_of(holder, "verb")]


def _fit(actor: WorldObject, holder: WorldObject, parts: tuple[str, ...], words: list[str]) -> Deed | None:
    """Reads typed words by a phrase's parts. Articles may be put in or left out."""
    if not parts:
        return None if words else Deed("verb", actor, holder)
    part, rest = parts[0], parts[1:]
    if part in _ARTICLES:
        return _fit(actor, holder, rest, words)
    if part not in (IT, *_USAGES):
        words = words[1:] if words and words[0].casefold() in _ARTICLES else words
        return _fit(actor, holder, rest, words[1:]) if words and plain(words[0]) == plain(part) else None
    lengths = range(1, min(len(words), _LONGEST_NAME) + 1)
    if part == WORDS:
        lengths = range(max(1, len(words) - _LONGEST_NAME * len(rest)), len(words) + 1)
    for length in reversed(lengths):
        text = " ".join(words[:length])
        reach = [] if part == WORDS else company(actor) if part == PERSON else in_reach(actor)
        if part == IT:
            fits = text.casefold() == IT or holder in matches(text, [*reach, holder])
        else:
            fits = part == WORDS or bool(matches(text, reach))
        if fits and (deed := _fit(actor, holder, rest, words[length:])):
            if part == WORDS:
                return deed._replace(words=text)
            return deed if part == IT else deed._replace(thing=pick(text, reach))
    return None


def _reading(holder: WorldObject, phrase: Phrase, actor: WorldObject, args: str) -> Deed | None:
    """`wind` alone will do for `wind it`."""
    if not args and phrase.parts == (IT,):
        return Deed("verb", actor, holder)
    return _fit(actor, holder, phrase.parts, args.split())


def _accepts(holder: WorldObject, phrase: Phrase, actor: WorldObject, args: str) -> bool:
    return _reading(holder, phrase, actor, args) is not None


def _use(call: Call) -> None:
    """Where several rules fit the words, the first that does not refuse is the one."""
    tx, runner = call.tx, Runner.of(call.tx, call.registry)
    refusals = []
    for rule in _rules_near(call.actor):
        phrases = (phrase for phrase in phrases_of(rule) if phrase.verb == call.command.name)
        deed = next(
            filter(None, (_reading(rule.holder, phrase, call.actor, call.args) for phrase in phrases)), None
        )
        if deed is None:
            continue
        shown = len(tx.output)
        try:
            runner.fire(rule, deed)
        except Broken as failure:
            raise runner.with_trace(str(failure)) from None
        except Refusal as refusal:
            refusals.append(str(refusal))
        else:
            tx.scratch["used verb"] = True
            if len(tx.output) == shown:
                call.reply("Done.")
            return
    raise runner.with_trace(next(filter(None, refusals), "Nothing happens."))


def _worded(phrase: Phrase, names: dict[str, str]) -> str:
    return " ".join(names.get(part, part) for part in phrase.parts)


def _offers(holder: WorldObject, phrase: Phrase, actor: WorldObject) -> Iterator[Move]:
    if WORDS in phrase.parts[:-1]:
        return
    reach = in_reach(actor)
    wanted = CHARACTER if PERSON in phrase.parts else ITEM if THING in phrase.parts else None
    things = [obj for obj in reach if obj.type == wanted and obj is not holder] if wanted else [holder]
    for thing in things:
        typed = {IT: handle(holder, reach), **dict.fromkeys((THING, PERSON), handle(thing, reach)), WORDS: ""}
        told = {IT: named(holder), **dict.fromkeys((THING, PERSON), named(thing)), WORDS: "something"}
        line = f"{phrase.verb} {_worded(phrase, typed)}"
        free = WORDS in phrase.parts
        yield Move(
            line if free else line.strip(),
            f"{phrase.verb} {_worded(phrase, told)}".strip(),
            writes="name" if free else "",
            target=holder.id,
            weight=_WEIGHT,
        )


def _help(rule: Rule) -> str:
    texts = [step.slots["text"] for step in rule.trigger.steps if step.kind == "help"]
    written = " ".join(
        "".join(part if isinstance(part, str) else part.source for part in text) for text in texts
    )
    with_it = f"with {named(rule.holder)}" if rule.holder.type in (ITEM, CHARACTER) else "here"
    return written or f"Something to do {with_it}."


@verb_source
def verbs_near(actor: WorldObject) -> Iterator[Verb]:
    offered = set()
    for rule in _rules_near(actor):
        holder, help = rule.holder, _help(rule)
        for index, phrase in enumerate(phrases_of(rule)):
            usage = _worded(phrase, {IT: holder.name, **_USAGES})
            if (phrase.verb, usage, holder if IT in phrase.parts else None) in offered:
                continue
            offered.add((phrase.verb, usage, holder if IT in phrase.parts else None))
            yield Verb(
                phrase.verb,
                _use,
                help,
                CATEGORY,
                usage,
                offers=None if index else partial(_offers, holder, phrase),
                accepts=partial(_accepts, holder, phrase),
                holder=holder,
                synonym=index > 0,
            )
