"""Reads the `Describe` steps of `When someone looks at` rules, and carries out none of their other steps."""

from contextlib import suppress

from miniworld.commands.engine.appearance import Describer, add_describer
from miniworld.commands.engine.deeds import Deed
from miniworld.commands.engine.inputs import TICK
from miniworld.commands.engine.registry import Registry
from miniworld.errors import Refusal
from miniworld.rules.book import book_of
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.grammar import DESCRIBING
from miniworld.rules.running.firing import Firing
from miniworld.rules.running.triggers import cues_of_deed
from miniworld.rules.values.scope import bounded
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Input, Transaction

_NO_COMMANDS = Registry()
_TELLING = ("tell", "announce", "announce everywhere")


def _text(obj: WorldObject, viewer: WorldObject | None, detail: str, prose: str) -> str | None:
    world, book = obj.world, book_of(obj.world)
    if not detail and not book.describes:
        return prose
    deed = Deed("detail" if detail else "look", viewer, obj, words=detail)
    rules = [rule for rule, _ in cues_of_deed(book, deed)]
    # Lent rules and a prototype's go first, so that a thing's own have the last word.
    lineage = list(obj.lineage())
    rules.sort(key=lambda rule: -(len(lineage) if rule.trigger.group else lineage.index(rule.source)))
    added: list[str] = []
    tells = False
    for rule in rules:
        firing = Firing(Transaction(world, Input(TICK, world.clock)), _NO_COMMANDS, rule, deed)
        # A mistake is reported when the rule fires.
        with suppress(RuleError, Refusal):
            for step in firing.effects():
                tells = tells or step.kind in _TELLING
                if step.kind == "describe":
                    prose = firing.text(step)
                elif step.kind in DESCRIBING:
                    bounded(" ".join([*added, more := firing.text(step)]))
                    added.append(more)
    return " ".join(filter(None, [prose, *added])) or ("" if tells else None)


def _details(obj: WorldObject) -> list[str]:
    rules = book_of(obj.world).rules_of(obj, "detail")
    return [name for rule in rules for name in rule.trigger.slots["quotes"]]


add_describer(Describer(_text, _details))
