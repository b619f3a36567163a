"""Reads a rule's expressions as objects, constants and facts."""

import ast
from typing import Any

from miniworld.rules.foresight.course import Course
from miniworld.rules.foresight.estimates import (
    WHEREABOUTS,
    Estimate,
    Inexpressible,
    is_settled,
    variable,
)
from miniworld.rules.reading.expressions import PREFIX, Expression
from miniworld.rules.running.firing import Firing
from miniworld.rules.values.lists import Ref
from miniworld.rules.values.scope import SUBJECTS, read_property, ref
from miniworld.world.facts import Aspect, Fact, is_in
from miniworld.world.fields import ROOM
from miniworld.world.objects import WorldObject

_RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.GtE: ">=", ast.Gt: ">", ast.LtE: "<=", ast.Lt: "<"}
_MIRRORED = str.maketrans("<>", "><")


class Terms:
    """The expressions of one step. What had to be taken as given in reading them is left in `assumed`."""

    def __init__(
        self, firing: Firing, course: Course, estimate: Estimate, room: WorldObject | None, *, astray: bool
    ) -> None:
        """`room` is `here` where that is settled. If `astray`, it may not be the actor's room."""
        self.firing, self._room, self._astray = firing, room, astray
        self._course, self._estimate = course, estimate
        self.assumed: list[Fact] = []
        #: Whether a number was taken from the middle of the dice.
        self.is_rough = False
        self._expression: Expression

    def tree(self, expression: Expression) -> ast.expr:
        self._expression = expression
        return expression.tree

    def here(self) -> WorldObject:
        if self._room:
            return self._room
        actor, room = self.firing.actor, self.firing.here
        if self._astray or not actor or not room:
            raise Inexpressible
        self.assumed.append(is_in(actor, room))
        return room

    def object(self, node: ast.expr) -> WorldObject:
        found = self.estimate(node)
        if not isinstance(found, Ref):
            raise Inexpressible
        return self.firing.scope.object(found)

    def number(self, node: ast.expr, *, roughly: bool = False) -> float:
        try:
            found = self.estimate(node)
        except Inexpressible:
            if not roughly:
                raise
            found, self.is_rough = self.estimate(node, roughly=True), True
        if not isinstance(found, int | float):
            raise Inexpressible
        return found

    def estimate(self, node: ast.expr, *, roughly: bool = False) -> Any:
        """Work it out as things are believed to stand, and assume that they do."""
        scope = self.scope(roughly=roughly)
        value = scope.value(Expression(self._expression.source, node, self._expression.links))
        self.assumed += scope.assumed
        return value

    def scope(self, *, roughly: bool = False) -> Estimate:
        return self._estimate.at(self._course, self.here, roughly=roughly)

    def term(self, node: ast.expr) -> Any:
        """An object, a constant, or a `Fact` that stands for its variable."""
        firing, name = self.firing, _name(node)
        match node:
            case ast.Call(ast.Name("count"), [kind, holder]):
                return Fact(Aspect.HAS, self.object(holder).id, self.object(kind).id)
            case ast.Call(ast.Name("keyed"), [owner, key]) if named := self.estimate(key):
                return self._property(node, self.object(owner), firing.scope.key(named))
            case ast.Attribute(owner, attribute):
                return self._property(node, self.object(owner), attribute.removeprefix(PREFIX))
            case ast.Name() if name == "here" and firing.actor and (self._room or not self._astray):
                return self._room or Fact(Aspect.ROOM, firing.actor.id)
            case ast.Name() if name not in SUBJECTS and name not in firing.scope.names:
                return self._property(node, firing.it, name)
        return self._constant(node)

    def _constant(self, node: ast.expr) -> Any:
        value = self.estimate(node)
        return self.firing.scope.object(value) if isinstance(value, Ref) else value

    def _property(self, node: ast.expr, obj: WorldObject, name: str) -> Any:
        value, firing = read_property(obj, name), self.firing
        is_plain = isinstance(value, int | float) or (isinstance(value, str) and "[[" not in value)
        # A rule that is written for many things reads each one's properties as its settings.
        is_shared = firing.rule.trigger.group or firing.source is not firing.rule.source
        if (is_settled(obj, name) and (is_shared or not is_plain)) or (name, obj.type) == ("room", ROOM):
            return self._constant(node)
        return variable(obj, name)

    def test(self, node: ast.expr) -> Fact | bool:
        """The fact that a condition with no `and`, `or` or `not` asks for, or its answer if that is fixed."""
        match node:
            case ast.BinOp(holder, ast.MatMult(), ast.Call(ast.Name("some"), [ast.Constant(None), kind])):
                return self._has(holder, kind, 1).negated()
            case ast.BinOp(holder, ast.MatMult(), ast.Call(ast.Name("some"), [amount, kind])):
                return self._has(holder, kind, self.number(amount))
            case ast.Compare(_, [ast.In() | ast.NotIn()], [whole]) if not self._is_a_thing(whole):
                pass
            case ast.BinOp(holder, ast.MatMult(), kind) | ast.Compare(kind, [ast.In()], [holder]):
                return self._has(holder, kind, 1)
            case ast.Compare(kind, [ast.NotIn()], [holder]):
                return self._has(holder, kind, 1).negated()
            case ast.Compare(left, [sign], [right]) if type(sign) in _RELATIONS:
                return self._weigh(left, _RELATIONS[type(sign)], right)
        return self._weigh(node, "!=", ast.Constant(False))

    def _weigh(self, left: ast.expr, relation: str, right: ast.expr) -> Fact | bool:
        """Keep one variable free, the actor's if there is one, and take the rest as they stand."""
        before, actor = len(self.assumed), self.firing.actor
        (one, extra), (other, more) = self._sum(left), self._sum(right)
        if isinstance(other, Fact) and (
            not isinstance(one, Fact) or (actor and other.subject == actor.id != one.subject)
        ):
            one, extra, right, other, more = other, more, left, one, extra
            relation = relation.translate(_MIRRORED)
        if isinstance(other, Fact):
            other = self._constant(right)
        if extra:
            if not isinstance(other, int | float):
                raise Inexpressible
            other -= extra
        if not isinstance(one, Fact) and any(fact.detail is not None for fact in self.assumed[before:]):
            raise Inexpressible  # It may well come out otherwise by then, and no fact says when.
        return self._compare(one, relation, other)

    def _sum(self, node: ast.expr) -> tuple[Any, float]:
        """Read `gold - price` as a variable and what is added to it."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            first, extra = self._sum(node.left)
            if isinstance(first, Fact) and isinstance(self._estimate.believed(first) or 0, int | float):
                return first, extra + self.number(node.right) * (1 if isinstance(node.op, ast.Add) else -1)
        return self.term(node), 0

    def _is_a_thing(self, node: ast.expr) -> bool:
        return isinstance(self.estimate(node), Ref)

    def _has(self, holder: ast.expr, kind: ast.expr, amount: float) -> Fact:
        return Fact(Aspect.HAS, self.object(holder).id, self.object(kind).id, amount, ">=")

    def _compare(self, left: Any, relation: str, right: Any) -> Fact | bool:
        ordering = relation not in ("==", "!=")
        if isinstance(right, list | dict) or (ordering and not isinstance(right, int | float)):
            raise Inexpressible
        if isinstance(left, WorldObject) or (isinstance(right, WorldObject) and not isinstance(left, Fact)):
            if ordering:
                raise Inexpressible
            sides = (ref(side) if isinstance(side, WorldObject) else side for side in (left, right))
            return self.firing.scope.same(*sides) == (relation == "==")
        if not isinstance(left, Fact):
            return Fact(Aspect.UNKNOWN, 0, None, right, relation).admits(left)
        # A place is compared only with a place. One with heirs stands for all of them, which no fact can.
        is_place = isinstance(right, WorldObject) and not right.world.heirs_of(right.id)
        if left.aspect in WHEREABOUTS.values() and is_place:
            right = right.id
        elif isinstance(right, WorldObject) or (left.aspect in WHEREABOUTS.values() and (right or ordering)):
            raise Inexpressible
        return left._replace(value=right, relation=relation)


def _name(node: ast.expr) -> str:
    return node.id.removeprefix(PREFIX) if isinstance(node, ast.Name) else ""
