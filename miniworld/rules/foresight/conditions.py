"""What a lone condition asks for, and the limits at which a character's own rules end its game."""

from collections.abc import Iterator

from miniworld.commands.engine.deeds import Deed
from miniworld.commands.engine.inputs import TICK
from miniworld.commands.engine.registry import Registry
from miniworld.rules.book import Rule, book_of
from miniworld.rules.errors import RuleError
from miniworld.rules.expressions import Expression
from miniworld.rules.firing import Firing
from miniworld.rules.foresight.course import REFUSED, Course
from miniworld.rules.foresight.steps import Foresight
from miniworld.rules.grammar import Sentence
from miniworld.rules.scope import spelling
from miniworld.world.facts import Aspect, Fact
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Input, Transaction


def _firing(registry: Registry, actor: WorldObject, rule: Rule) -> Firing:
    tx = Transaction(actor.world, Input(TICK, actor.world.clock))
    return Firing(tx, registry, rule, Deed("verb", actor, actor))


def ways_to_meet(registry: Registry, actor: WorldObject, condition: Expression) -> list[tuple[Fact, ...]]:
    """List the sets of facts that would each make it true. One that rests on dice or the hour is left out."""
    require = Sentence("require", 0, condition.source, {"value": condition})
    rule = Rule(actor, actor, Sentence("verb", 0, condition.source, steps=(require,)))
    courses = Foresight(_firing(registry, actor, rule), None, Course(actor.world)).courses()
    met = (course.needs for course in courses if course.end != REFUSED)
    return [needs for needs in met if all(need.aspect != Aspect.UNKNOWN for need in needs)]


def perils_of(registry: Registry, actor: WorldObject) -> Iterator[Fact]:
    """Yield each state of its own properties, such as `thirst >= 40`, at which a rule makes it lose."""
    for rule in book_of(actor.world).rules_of(actor, "threshold"):
        trigger = rule.trigger
        if trigger.kind in ("reaches", "falls") and any(step.kind == "lose" for step in trigger.walk()):
            firing = _firing(registry, actor, rule)
            try:
                limit = firing.scope.number(firing.value(trigger))
            except RuleError:
                continue
            key = spelling(actor.props, trigger.slots["property"])
            yield Fact(Aspect.PROPERTY, actor.id, key, limit, ">=" if trigger.kind == "reaches" else "<=")
