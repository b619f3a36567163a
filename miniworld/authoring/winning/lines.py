"""The lines that could make a difference where the player stands. Words to say come from the rules."""

import ast
import math
from collections.abc import Iterator

from miniworld.authoring.winning.sandbox import Sandbox, State
from miniworld.commands.engine.cast import Cast
from miniworld.commands.engine.deeds import CATCH_ALL
from miniworld.commands.engine.parser import compose
from miniworld.commands.engine.registry import Action, Registry
from miniworld.language.times import DAY
from miniworld.rules.book import Book, Rule, book_of
from miniworld.rules.reading.grammar import DESCRIBING
from miniworld.rules.reading.phrases import WORDS, Phrase
from miniworld.rules.reading.spelling import folded
from miniworld.rules.running.timers import next_alarm
from miniworld.rules.running.triggers import cues_of_deed
from miniworld.rules.wiring.verbs import phrases_of, rules_near, wordings
from miniworld.sessions.session import DEFAULT_STEP
from miniworld.world.carrying import has_room_for
from miniworld.world.clock import to_datetime
from miniworld.world.components.item import Item
from miniworld.world.facts import Truth
from miniworld.world.objects import WorldObject

_ALWAYS = ("go", "take", "open", "unlock")
#: These only lead anywhere if a rule is waiting for them.
_IF_HEEDED = ("give", "show", "put", "drop", "close", "lock")
#: Steps that change nothing.
_IDLE = (
    "require", "refuse", "players only", "if", "otherwise", "pick", "weight", "stop", "help", "tell",
    "tell others", "announce", "announce everywhere", "roll", "let", "each", "repeat", *DESCRIBING,
)  # fmt: skip
_MOST_WORDS, _HOUR = 8, 3600


def _words_for(rule: Rule) -> list[str]:
    """Guess what the rule wants to be told: whatever stands in an expression beside `words`."""
    found: list[object] = []
    for each in (each for step in rule.trigger.walk() for each in step.expressions()):
        if "words" in (names := each.names()):
            found += (node.value for node in ast.walk(each.tree) if isinstance(node, ast.Constant))
            holders = (rule.holder, rule.holder.world.root)
            found += (value for obj in holders for key, value in obj.props.items() if folded(key) in names)
    plain = (str(value) for value in found if type(value) in (str, int, float) and value != "")
    return list(dict.fromkeys(plain))[:_MOST_WORDS]


def _quoted(rule: Rule) -> list[str]:
    """Any one of a trigger's quotes sets it off."""
    quotes = [text for text in rule.trigger.slots.get("quotes", ()) if text != CATCH_ALL]
    return [*quotes[:1], *_words_for(rule)] or ["anything"]


def _built_in(registry: Registry, cast: Cast, book: Book) -> Iterator[str]:
    actor, holds = cast.actor, Truth(cast.actor.world).holds
    is_laden = any(thing.location is not actor and not has_room_for(actor, thing) for thing in cast.things)

    def is_heeded(action: Action) -> bool:
        return any(cues_of_deed(book, deed, before=early) for deed in action.deeds for early in (False, True))

    for name in (*_ALWAYS, *_IF_HEEDED):
        is_wanted = name in _ALWAYS or (name == "drop" and is_laden)
        declare = registry.commands[name].actions
        if declare and (is_wanted or {name, f"before {name}"} & book.by_kind.keys()):
            possible = (action for action in declare(cast) if all(map(holds, action.needs)))
            yield from (action.move.line for action in possible if is_wanted or is_heeded(action))


def _acts(rule: Rule) -> bool:
    return any(part.kind not in _IDLE for step in rule.trigger.steps for part in step.walk())


def _talking_and_looking(cast: Cast, book: Book) -> Iterator[str]:
    actor = cast.actor
    unseen = [obj for obj in actor.room.contents if Item(obj).hidden] if actor.room else []
    for holder in (*cast.objects, actor, actor.world.root, *unseen):
        name = cast.handle(holder) if holder in cast.tangible else ""
        openings = {"hear": "say", "talk": f"talk to {name}", "ask": f"ask {name} about", "detail": "examine"}
        for kind in ("hear",) if holder in unseen else openings:
            for rule in filter(_acts, book.rules_of(holder, kind)):
                yield from (f"{openings[kind]} {words}" for words in _quoted(rule))
        if holder not in unseen and any(map(_acts, book.rules_of(holder, "look"))):
            yield f"examine {name}" if name else "look"


def _verbs(actor: WorldObject) -> Iterator[str]:
    rules, reach = rules_near(actor, "")
    for rule in filter(_acts, rules):
        phrase = phrases_of(rule)[0]
        for words in _words_for(rule) if WORDS in (phrase.verb, *phrase.parts) else [WORDS]:
            verb, *parts = (words if part == WORDS else part for part in (phrase.verb, *phrase.parts))
            yield from (move.line for move, _ in wordings(rule, Phrase(verb, tuple(parts)), actor, reach))


def lines_for(registry: Registry, actor: WorldObject) -> list[str]:
    cast, book = Cast.at_hand(actor), book_of(actor.world)
    by_rules = map(compose, (*_verbs(actor), *_talking_and_looking(cast, book)))
    return list(dict.fromkeys([*by_rules, *_built_in(registry, cast, book)]))


def _line_to_wait(actor: WorldObject) -> str | None:
    """Give the line that waits for the next thing that could happen by itself, if anything could."""
    world, book = actor.world, book_of(actor.world)
    begins = world.clock + world.setting("step", DEFAULT_STEP)
    dues = [next_alarm(world), *(begins + span for span in book.periodic)]
    if "hour" in book.names_read:
        dues.append((begins // _HOUR + 1) * _HOUR)
    due = min(dues)
    if due == math.inf:
        return "wait" if "turn" in book.by_kind else None
    if due - begins <= 60:
        return "wait"
    return "wait 24 hours" if due - begins >= DAY - 60 else f"wait until {to_datetime(due + 59):%H:%M}"


def after_waiting(sandbox: Sandbox, state: State) -> State | None:
    sandbox.go_to(state)
    line = _line_to_wait(sandbox.player)
    # A game's own `wait` may take no hour.
    return (sandbox.after(state, line) or sandbox.after(state, "wait")) if line else None
