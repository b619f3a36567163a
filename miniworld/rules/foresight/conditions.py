"""What a lone condition asks for, and the limits that rules such as `When damage reaches 40` wait for."""

from collections.abc import Iterator

from miniworld.commands.engine.deeds import Deed
from miniworld.commands.engine.inputs import TICK
from miniworld.commands.engine.registry import Registry
from miniworld.rules.book import Rule, book_of
from miniworld.rules.errors import RuleError
from miniworld.rules.foresight.course import REFUSED, Course
from miniworld.rules.foresight.estimates import Believer
from miniworld.rules.foresight.steps import Foresight
from miniworld.rules.reading.expressions import Expression
from miniworld.rules.reading.grammar import Sentence
from miniworld.rules.reading.spelling import spelling
from miniworld.rules.running.firing import Firing
from miniworld.world.facts import PLUS, Aspect, Fact, Truth
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Input, Transaction

_REACHED = {"reaches": ">=", "falls": "<=", "becomes": "=="}


def _firing(registry: Registry, actor: WorldObject, rule: Rule) -> Firing:
    tx = Transaction(actor.world, Input(TICK, actor.world.clock))
    return Firing(tx, registry, rule, Deed("verb", actor, actor))


def ways_to_meet(
    registry: Registry, actor: WorldObject, condition: Expression, believed: Believer | None = None
) -> list[tuple[Fact, ...]]:
    """List the sets of facts that would each make it true. One that rests on dice or the hour is left out."""
    require = Sentence("require", 0, condition.source, {"value": condition})
    rule = Rule(actor, actor, Sentence("verb", 0, condition.source, steps=(require,)))
    believed = believed or Truth(actor.world).value
    courses = Foresight(_firing(registry, actor, rule), None, Course(actor.world), believed).courses()
    met = (course.needs for course in courses if course.end != REFUSED)
    return [needs for needs in met if all(need.aspect != Aspect.UNKNOWN for need in needs)]


def crossing(firing: Firing, effect: Fact) -> tuple[Fact, ...] | None:
    """Give what must hold beforehand for the effect to set this rule off, or None if it never would."""
    trigger, before = firing.rule.trigger, effect._replace(relation="==")
    try:
        if firing.object(trigger, "owner").id != effect.subject:
            return None
        if trigger.kind == "changes":
            return () if effect.relation == PLUS else (before.negated(),)
        limit = firing.value(trigger)
    except RuleError:
        return None
    if not isinstance(limit, str | int | float) or set(trigger.slots["value"].names()) - {"true", "false"}:
        return None
    reached = before._replace(value=limit, relation=_REACHED[trigger.kind])
    if effect.relation != PLUS:
        return (reached.negated(),) if reached.admits(effect.value) else None
    if isinstance(limit, str) or not isinstance(effect.value, int | float):
        return None
    return reached.negated(), reached._replace(value=limit - effect.value)


def perils_of(registry: Registry, actor: WorldObject) -> Iterator[Fact]:
    """Yield each state of its own properties, such as `damage >= 40`, at which a rule makes it lose."""
    for rule in book_of(actor.world).rules_of(actor, "threshold"):
        trigger = rule.trigger
        if trigger.kind in ("reaches", "falls") and any(step.kind == "lose" for step in trigger.walk()):
            firing = _firing(registry, actor, rule)
            try:
                limit = firing.scope.number(firing.value(trigger))
            except RuleError:
                continue
            key = spelling(actor.props, trigger.slots["property"])
            yield Fact(Aspect.PROPERTY, actor.id, key, limit, _REACHED[trigger.kind])
