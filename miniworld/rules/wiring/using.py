"""`use`: finds what a thing is for among the verbs in reach, and does that."""

from collections.abc import Iterator, Sequence

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.deeds import Verb
from miniworld.commands.engine.inputs import match_command, run_line, try_line
from miniworld.commands.engine.item_matching import halves, handle, matches
from miniworld.commands.engine.parser import compose, parse
from miniworld.commands.engine.refusals import Unclear
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.commands.engine.scenery import Scenery
from miniworld.commands.looking.scenes import sight_of
from miniworld.errors import Refusal
from miniworld.rules.book import Rule, find_link
from miniworld.rules.reading.phrases import WORDS
from miniworld.rules.wiring.verbs import phrases_of, rules_near, wordings
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import CLOSED, LOCKED, Item
from miniworld.world.goods import is_kind_of, named
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach, visible_exits
from miniworld.world.text import listing

_JOINTS = "on|with|in|into|onto|at|to open|to unlock|to"
_MOST_TRIED = 8


def _required_by(rule: Rule) -> list[WorldObject | None]:
    steps = (step for step in rule.trigger.walk() if step.kind == "require")
    links = (link for step in steps for expression in step.expressions() for link in expression.links)
    return [find_link(rule.holder.world, link) for link in links]


def _verbs_for(call: Call, things: Sequence[WorldObject]) -> list[str]:
    """The lines of the verbs that involve all of the things. A thing's own go before those that need it."""
    rules, reach = rules_near(call.actor, "")
    own: list[str] = []
    others: list[str] = []
    for rule in rules:
        phrase, required = phrases_of(rule)[0], _required_by(rule)
        if WORDS in phrase.parts or phrase.verb == call.command.name:
            continue
        for move, filler in wordings(rule, phrase, call.actor, reach, list(things)):
            involved = list(filter(None, [rule.holder, filler, *required]))
            if all(any(is_kind_of(thing, kind) for kind in involved) for thing in things):
                (own if rule.holder in things else others).append(compose(move.line))

    def is_a_verb(line: str) -> bool:
        # A rule may call its verb `@destroy`, and the line would then run the built-in.
        found = match_command(call.registry, call.actor, *parse(line)[:2])
        return bool(found and isinstance(found[0], Verb))

    return list(filter(is_a_verb, list(dict.fromkeys(own or others))[:_MOST_TRIED]))


def _ordinary_uses(actor: WorldObject, tool: WorldObject, target: WorldObject | str | None) -> Iterator[str]:
    reach = in_reach(actor)
    name = handle(tool, reach)
    locks: list[tuple[WorldObject | str, int | None, bool]] = [
        *((way, door.get("key"), bool(door.get("locked"))) for way, door in visible_exits(actor).items()),
        *((box, Item(box).key, Item(box).container == LOCKED) for box in reach),
    ]
    for lock, key_id, is_locked in locks:
        key = actor.world.get(key_id)
        if key and (lock == target or (target is None and is_kind_of(tool, key))):
            words = lock if isinstance(lock, str) else handle(lock, reach)
            yield f"{'unlock' if is_locked else 'lock'} {words} with {name}"
    if target is None and Item(tool).container in (CLOSED, LOCKED):
        yield f"open {name}"
    elif isinstance(target, WorldObject) and Item(target).is_open:
        yield f"put {name} in {handle(target, reach)}"
    elif isinstance(target, WorldObject) and target.has(Actor) and target is not actor:
        yield f"show {name} to {handle(target, reach)}"


@command("use", "<thing> [on <thing>]", category="items", rights=Right.HANDLING)
def use(call: Call) -> None:
    """Do with something whatever it is for.

    `use kettle`, `use key on door`.
    """
    actor, words = call.actor, call.required()
    readings = [] if matches(words, in_reach(actor), exact=True) else halves(words, _JOINTS)
    first, second = readings[0] if readings else (words, "")
    tool, target = sight_of(actor, first), sight_of(actor, second) if second else None
    if isinstance(tool, str):
        lines = [compose(f"go {tool}")]
    elif isinstance(tool, Scenery):
        raise Refusal("That is only part of the scenery.")
    else:
        things = [tool, target] if isinstance(target, WorldObject) else [tool]
        ordinary = [] if isinstance(target, Scenery) else [*map(compose, _ordinary_uses(actor, tool, target))]
        lines = ordinary if isinstance(target, str) and ordinary else _verbs_for(call, things) or ordinary
        if not lines:
            raise Refusal(f"You can think of no way to use {named(tool)} {'on that' if target else 'here'}.")
    possible = [line for line in lines if try_line(call.registry, actor, line)[0]] if lines[1:] else lines
    if possible[1:]:
        raise Unclear(f"You could {listing((f'`{line}`' for line in possible), 'or')}.")
    run_line(call.tx, call.registry, actor, (possible or lines)[0])
