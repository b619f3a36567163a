"""Commands that objects supply to whoever is near them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from random import Random
from typing import Any

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.deeds import CATCH_ALL, USES, Deed, Use, Verb
from miniworld.commands.engine.item_matching import handle, matches
from miniworld.commands.engine.matching import exit_called
from miniworld.commands.engine.refusals import Ambiguous, Unclear
from miniworld.commands.engine.registry import Move, verb_source, verb_words
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.rules.book import Rule, book_of
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.phrases import IT, PERSON, THING, WORDS, Phrase, read_phrase, reading
from miniworld.rules.running.authority import Authority
from miniworld.rules.running.runner import Broken, Runner
from miniworld.rules.values.lists import Ref, lots_of
from miniworld.rules.values.scope import Scope, ref
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Placed
from miniworld.world.components.item import Item
from miniworld.world.events import Act, Remembered
from miniworld.world.goods import named, original_of
from miniworld.world.keeping import is_kept_from
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach
from miniworld.world.text import listing
from miniworld.world.world import World

CATEGORY = "nearby"
#: A key of `tx.scratch`: the verb that was typed `Takes no turn`.
FREE = "free verb"
_USAGES = {THING: "<thing>", PERSON: "<someone>", WORDS: "<words>"}
# Above walking, since a builder put it there to be used.
_WEIGHT = 1.5
_FEWEST_FILLINGS, _MOST_FILLINGS = 3, 2_500
_MOST_ASKED = 12


def phrases_of(rule: Rule) -> list[Phrase]:
    return [read_phrase(text) for text in rule.trigger.slots["quotes"]]


def rules_near(actor: WorldObject, word: str) -> tuple[list[Rule], list[WorldObject]]:
    """Give the verbs' rules, only those of `word` if there is one, and what is in reach."""
    book = book_of(actor.world)
    if "verb" not in book.by_kind or not actor.exists:
        return [], []
    reach = in_reach(actor)
    holders = dict.fromkeys([*reach, actor, actor.room, actor.world.root])
    rules = [rule for holder in holders if holder for rule in book.rules_of(holder, "verb")]
    return [rule for rule in rules if not word or word in _verbs_of(*rule.trigger.slots["quotes"])], reach


@lru_cache(maxsize=16_384)
def _verbs_of(*phrases: str) -> set[str]:
    return {read_phrase(text).verb for text in phrases}


def is_free(rule: Rule) -> bool:
    return any(step.kind == "free" for step in rule.trigger.steps)


def nameable(rule: Rule, actor: WorldObject, *, preferred: bool = False) -> list[WorldObject] | None:
    """Give what its `naming one of` lists, or None if a blank takes whatever is in reach."""
    slots, world = rule.trigger.slots, actor.world
    if "value" not in slots:
        return None
    names = {"it": rule.holder, "actor": actor, "here": actor.room, "world": world.root}
    scope = Scope(world, lambda: Random(0), rule.holder, {name: ref(obj) for name, obj in names.items()})

    def fits(thing: Any) -> bool:
        scope.names["thing"] = thing
        return isinstance(thing, Ref) and (not preferred or scope.value(slots["preference"]))

    try:
        things = [lot.thing for lot in lots_of(world, scope.value(slots["value"])) if fits(lot.thing)]
    except RuleError:
        return []  # `check` reports it.
    return list(dict.fromkeys(map(scope.object, things)))


def deed_of(
    rule: Rule, phrase: Phrase, actor: WorldObject, args: str, reach: list[WorldObject]
) -> Deed | None:
    """Read the words for this rule. Where just one thing is preferred, it need not be named."""
    holder, listed = rule.holder, nameable(rule, actor)
    likely = nameable(rule, actor, preferred=True) if "preference" in rule.trigger.slots else None
    try:
        if likely:
            if not args and phrase.parts == (THING,) and len(likely) == 1:
                return Deed("verb", actor, holder, likely[0])
            exact = matches(args, listed or [], exact=True)
            means_another = exact and not set(exact).intersection(likely)
            if not means_another and (deed := reading(holder, phrase, actor, args, reach, likely)):
                return deed
        return reading(holder, phrase, actor, args, reach, listed)
    except Ambiguous as doubt:
        if listed is None:
            raise
        raise _which_of(doubt, listed if likely is None else likely) from None


def _which_of(doubt: Ambiguous, shown: list[WorldObject]) -> Ambiguous:
    """Ask by name alone, and name nothing that is not preferred: it may be a secret."""
    options = [obj for obj in shown if obj in doubt.options]
    if not options:
        return Ambiguous("Which one do you mean? Give its whole name.", ())
    names = {obj.name: None for obj in options}
    if len(names) < len(doubt.options) or len(names) > _MOST_ASKED:
        return doubt
    return Ambiguous(f"Which one do you mean: {listing(names, 'or')}?", options)


def _accepts(rule: Rule, phrase: Phrase, reach: list[WorldObject], actor: WorldObject, args: str) -> bool:
    return deed_of(rule, phrase, actor, args, reach) is not None


def _displaced(call: Call) -> Call | None:
    """The built-in command or the exit that these words would otherwise mean."""
    if built_in := call.registry.reserved(call.command.name):
        return replace(call, command=built_in)
    way = f"{call.command.name} {call.args}".strip()
    return (
        replace(call, command=call.registry.commands["go"], args=way)
        if exit_called(call.actor, way)
        else None
    )


def _candidates(call: Call, displaced: Call | None) -> Iterator[tuple[Rule, Deed]]:
    rules, reach = rules_near(call.actor, call.command.name)
    for rule in rules:
        for phrase in phrases_of(rule):
            deed = (
                deed_of(rule, phrase, call.actor, call.args, reach)
                if phrase.verb == call.command.name
                else None
            )
            # In another's room, a builder's item takes over only what is done to that item.
            modest = not displaced or (IT in phrase.parts and Right.ON_ITEMS in displaced.command.rights)
            modest = modest and not (deed and deed.words and phrase.verb == CATCH_ALL)
            if deed and (modest or Authority(rule).may_change(call.room)):
                yield rule, deed
                break


def _use(call: Call) -> None:
    """Where several rules fit the words, the first that does not refuse is the one."""
    tx, runner, displaced = call.tx, Runner.of(call.tx, call.registry), _displaced(call)
    refusals = []
    for rule, deed in _candidates(call, displaced):
        shown, events, original = len(tx.output), len(tx.events), original_of(rule.holder)
        if any(is_kept_from(call.actor, obj) for obj in (rule.holder, deed.thing) if obj):
            refusals.append(call.world.text("text:kept.verb"))
            continue
        try:
            runner.fire(rule, deed)
        except Broken as failure:
            raise runner.with_trace(str(failure)) from None
        except Refusal as refusal:
            refusals.append(str(refusal))
        else:
            holder = rule.holder if rule.holder.exists else original
            _record(call, Use(call.actor, holder, phrases_of(rule)[0].verb, deed.thing), rule, events)
            if is_free(rule) and call.actor.id == tx.input.actor and not runner.is_busy:
                tx.scratch[FREE] = True
            if len(tx.output) == shown:
                call.reply("Done.")
            return
    if call.command.name == CATCH_ALL and not any(refusals):
        raise Unclear("Nothing happens.")
    if refusals or not displaced:
        raise runner.with_trace(next(filter(None, refusals), "Nothing happens."))
    displaced.command.run(displaced)


def _record(call: Call, use: Use, rule: Rule, first_event: int) -> None:
    """Note the use for reactions. If onlookers were told of it, what everyone remembers says what it was."""
    tx = call.tx
    tx.scratch.setdefault(USES, []).append(use)
    told = [
        event for event in tx.events[first_event:] if event.kind == "rule" and event.actor == use.actor.id
    ]
    if any(event.others_text for event in told):
        acts = {}
        for event in told:
            wording = rule.trigger.slots["quotes"][0].casefold()
            event.act = acts[event.number] = Act.of_verb(wording, event.room, use.holder.id)
        for index, (memory, owners) in enumerate(tx.memories):
            if memory.id in acts:
                tx.memories[index] = Remembered(memory._replace(act=acts[memory.id]), owners)


def _worded(phrase: Phrase, names: dict[str, str]) -> str:
    return " ".join(names.get(part, part) for part in phrase.parts)


def _offers(rule: Rule, phrase: Phrase, reach: list[WorldObject], actor: WorldObject) -> list[Move]:
    # Many verbs with a blank, times many things to fill it, would be too many. The things take turns.
    most = max(_FEWEST_FILLINGS, _MOST_FILLINGS // max(len(reach), 1))
    first = actor.world.next_event % len(reach) if len(reach) > most else 0
    return [move for move, _ in wordings(rule, phrase, actor, reach, reach[first : first + most])]


def wordings(
    rule: Rule,
    phrase: Phrase,
    actor: WorldObject,
    reach: list[WorldObject],
    among: list[WorldObject] | None = None,
) -> Iterator[tuple[Move, WorldObject | None]]:
    """Each way to fill the phrase in, with whoever or whatever fills its blank."""
    if WORDS in phrase.parts[:-1] or phrase.verb == CATCH_ALL:
        return
    wanted = Actor if PERSON in phrase.parts else Item if THING in phrase.parts else None
    holder, listed = rule.holder, nameable(rule, actor) if wanted else None
    things = [obj for obj in among or reach if obj.has(wanted) and obj is not holder] if wanted else [holder]
    for thing in things if listed is None else listed:
        word, called = (
            (handle(thing, listed), named(thing, 1)) if listed else (handle(thing, reach), named(thing))
        )
        typed = {IT: handle(holder, reach), **dict.fromkeys((THING, PERSON), word), WORDS: ""}
        told = {IT: named(holder), **dict.fromkeys((THING, PERSON), called), WORDS: "something"}
        line = f"{phrase.verb} {_worded(phrase, typed)}"
        free = WORDS in phrase.parts
        move = Move(
            line if free else line.strip(),
            f"{phrase.verb} {_worded(phrase, told)}".strip(),
            writes="name" if free else "",
            target=holder.id,
            weight=_WEIGHT,
        )
        yield move, thing if wanted else None


def _help(rule: Rule) -> str:
    texts = [step.slots["text"] for step in rule.trigger.steps if step.kind == "help"]
    written = " ".join(
        "".join(part if isinstance(part, str) else part.source for part in text) for text in texts
    )
    with_it = f"with {named(rule.holder)}" if rule.holder.has(Placed) else "here"
    return written or f"Something to do {with_it}."


@verb_words(order=10)
def verbs_anywhere(world: World) -> set[str]:
    return set(book_of(world).verbs)


@verb_source(order=10)
def verbs_near(actor: WorldObject, word: str) -> Iterator[Verb]:
    seen: set[tuple[Phrase, WorldObject | None]] = set()
    rules, reach = rules_near(actor, word)
    for rule in rules:
        holder, help = rule.holder, _help(rule)
        for index, phrase in enumerate(phrases_of(rule)):
            if phrase.verb == CATCH_ALL and not word:
                continue  # It is nothing to list or to offer.
            likeness = (
                phrase,
                original_of(holder) if IT in phrase.parts or "value" in rule.trigger.slots else None,
            )
            yield Verb(
                phrase.verb,
                _use,
                help,
                CATEGORY,
                _worded(phrase, {IT: holder.name, **_USAGES}),
                rights=Right.DEED,
                offers=None
                if index or likeness in seen or is_free(rule)
                else partial(_offers, rule, phrase, reach),
                accepts=partial(_accepts, rule, phrase, reach),
                holder=holder,
                synonym=index > 0,
                explained=any(step.kind == "help" for step in rule.trigger.steps),
            )
            if not index:
                seen.add(likeness)
