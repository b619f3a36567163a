"""What the narrator may make happen: the author's rules to choose among, and the input that applies one."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from miniworld.commands.engine.deeds import Deed
from miniworld.commands.engine.registry import Registry, job, reaction
from miniworld.errors import Refusal
from miniworld.language.words import stems
from miniworld.rules.book import Rule, book_of
from miniworld.rules.reading.phrases import BLANK, IT, PERSON, THING
from miniworld.rules.running.runner import Broken, Runner
from miniworld.rules.running.scoring import require_game_on
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Placed
from miniworld.world.components.item import Item
from miniworld.world.goods import named
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach
from miniworld.world.transaction import Input, Transaction

#: The kinds of trigger, which are also the kinds of input.
RULING, STIR = "ruling", "stir"
_MOST_CHOICES, _MOST_TRIED = 24, 200


class Choice(NamedTuple):
    """An effect with its blanks filled in."""

    label: str
    rule: Rule
    thing: WorldObject | None

    def as_data(self) -> dict[str, Any]:
        thing = self.thing.id if self.thing else None
        return {"holder": self.rule.holder.id, "trigger": self.rule.trigger.source, "thing": thing}


def choices_for(registry: Registry, actor: WorldObject, kind: str, words: str = "") -> list[Choice]:
    """Give the effects whose rules would be accepted now. Those about what the words name come first."""
    said = stems(words)
    offered = sorted(_offered(actor, kind, said), key=lambda choice: not _is_named(choice.thing, said))
    found: dict[str, Choice] = {}
    for choice in offered[:_MOST_TRIED]:
        if len(found) < _MOST_CHOICES and choice.label not in found and _would_hold(registry, actor, choice):
            found[choice.label] = choice
    return list(found.values())


def _is_named(thing: WorldObject | None, said: frozenset[str]) -> bool:
    return thing is None or bool(said & stems(" ".join((thing.name, *thing.fields.get("aliases", ())))))


def _rules_near(actor: WorldObject, kind: str, reach: list[WorldObject]) -> list[Rule]:
    holders = dict.fromkeys([*reach, actor, actor.room, actor.world.root])
    return [rule for holder in holders if holder for rule in book_of(actor.world).rules_of(holder, kind)]


def _offered(actor: WorldObject, kind: str, said: frozenset[str]) -> Iterator[Choice]:
    reach = in_reach(actor)
    for rule in _rules_near(actor, kind, reach):
        for text in rule.trigger.slots["quotes"]:
            blanks = {blank.casefold() for blank in BLANK.findall(text)}
            wanted = Actor if PERSON in blanks else Item if THING in blanks else None
            things = [obj for obj in reach if wanted and obj.has(wanted) and obj not in (actor, rule.holder)]
            # An action that names some of them is about those, and a short list is chosen from better.
            things = [obj for obj in things if _is_named(obj, said)] or things
            for thing in things if wanted else (None,):
                yield Choice(_label(text, rule.holder, thing), rule, thing)


def _label(text: str, holder: WorldObject, thing: WorldObject | None) -> str:
    names = {IT: named(holder)} if holder.has(Placed) else {}
    names |= dict.fromkeys((THING, PERSON), named(thing)) if thing else {}
    return BLANK.sub(lambda blank: names.get(blank[0].casefold(), blank[0]), text)


def _would_hold(registry: Registry, actor: WorldObject, choice: Choice) -> bool:
    world, kind = actor.world, choice.rule.trigger.kind
    tx = Transaction(world, Input(kind, world.clock, world.next_event, actor.id))
    start = tx.savepoint()
    try:
        Runner.of(tx, registry).fire(choice.rule, Deed(kind, actor, choice.rule.holder, choice.thing))
    except Refusal as refusal:
        return isinstance(refusal, Broken)  # Its author should get to see the fault.
    finally:
        tx.rollback(start)
    return True


def _actor_in_scene(tx: Transaction, data: Mapping[str, Any]) -> WorldObject:
    actor = tx.world.get(tx.input.actor)
    if actor is None or actor.room is None or actor.room.id != data["room"]:
        raise Refusal(tx.world.text("text:narrator.too-late"))
    require_game_on(actor)
    return actor


@job(RULING)
def tell_the_attempt(tx: Transaction, data: Mapping[str, Any]) -> None:
    tx.emit("narration", _actor_in_scene(tx, data), actor_text=data["text"], others_text=data["seen"])


@job(STIR)
def tell_the_stirring(tx: Transaction, data: Mapping[str, Any]) -> None:
    tx.emit("narration", None, room=_actor_in_scene(tx, data).room, others_text=data["text"])


@reaction(order=48)
def apply_the_choice(tx: Transaction, registry: Registry) -> None:
    """Check it again, since the world went on while the model thought. A refusal takes the words back too."""
    chosen = (tx.input.data or {}).get("choice") if tx.input.kind in (RULING, STIR) else None
    if not chosen or not (actor := tx.world.get(tx.input.actor)):
        return
    reach, thing = in_reach(actor), tx.world.get(chosen["thing"])
    wanted = chosen["holder"], chosen["trigger"]
    rules = [
        rule
        for rule in _rules_near(actor, tx.input.kind, reach)
        if (rule.holder.id, rule.trigger.source) == wanted
    ]
    refusals = []
    for rule in rules if chosen["thing"] is None or thing in reach else ():
        try:
            Runner.of(tx, registry).fire(rule, Deed(tx.input.kind, actor, rule.holder, thing))
            return
        except Refusal as refusal:
            refusals.append(str(refusal))
    raise Refusal(next(filter(None, refusals), tx.world.text("text:narrator.too-late")))
