"""Reads a rule's expressions as objects, constants and facts."""

import ast
from typing import Any

from miniworld.rules.book import follow_link
from miniworld.rules.expressions import PREFIX, Expression
from miniworld.rules.firing import Firing
from miniworld.rules.scope import FACTS, SUBJECTS, ref, spelling
from miniworld.world.facts import STATES, Aspect, Fact, is_in
from miniworld.world.fields import CHARACTER, ROOM
from miniworld.world.objects import WorldObject

_RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.GtE: ">=", ast.Gt: ">", ast.LtE: "<=", ast.Lt: "<"}
_MIRRORED = str.maketrans("<>", "><")
_WHEREABOUTS = {"location": Aspect.PLACE, "room": Aspect.ROOM}


class Inexpressible(Exception):
    """The vocabulary has no way to say it, as with dice, the hour, or a sum of two properties."""


class Terms:
    """The expressions of one step. What had to be taken as given in reading them is left in `assumed`."""

    def __init__(self, firing: Firing, room: WorldObject | None, *, astray: bool) -> None:
        """`room` is `here` where that is settled. If `astray`, it may not be the actor's room."""
        self.firing, self._room, self._astray = firing, room, astray
        self.assumed: list[Fact] = []
        self._links: tuple[str, ...] = ()

    def tree(self, expression: Expression) -> ast.expr:
        self._links = expression.links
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
        found = self.here() if _name(node) == "here" else self.term(node)
        if not isinstance(found, WorldObject):
            raise Inexpressible
        return found

    def number(self, node: ast.expr) -> float:
        found = self.term(node)
        if not isinstance(found, int | float):
            raise Inexpressible
        return found

    def term(self, node: ast.expr) -> Any:
        """An object, a constant, or a `Fact` that stands for its variable."""
        firing, name = self.firing, _name(node)
        match node:
            case ast.Constant(value):
                return value
            case ast.UnaryOp(ast.USub(), operand):
                return -self.number(operand)
            case ast.Call(ast.Name("link"), [index]):
                return follow_link(firing.world, self._links[ast.literal_eval(index)])
            case ast.Call(ast.Name("count"), [kind, holder]):
                return Fact(Aspect.HAS, self.object(holder).id, self.object(kind).id)
            case ast.Attribute(owner, attribute):
                return variable(self.object(owner), attribute.removeprefix(PREFIX))
            case ast.Name() if name == "here" and firing.actor and (self._room or not self._astray):
                return self._room or Fact(Aspect.ROOM, firing.actor.id)
            case ast.Name() if name in ("it", "actor", "thing", "world") and name in firing.scope.names:
                return firing.scope.object(firing.scope.names[name])
            case ast.Name() if name == "amount":
                return firing.deed.amount
            case ast.Name() if name not in SUBJECTS:
                return variable(firing.it, name)
        raise Inexpressible

    def test(self, node: ast.expr) -> Fact | bool:
        """The fact that a condition with no `and`, `or` or `not` asks for, or its answer if that is fixed."""
        match node:
            case ast.BinOp(holder, ast.MatMult(), ast.Call(ast.Name("some"), [ast.Constant(None), kind])):
                return self._has(holder, kind, 1).negated()
            case ast.BinOp(holder, ast.MatMult(), ast.Call(ast.Name("some"), [amount, kind])):
                return self._has(holder, kind, self.number(amount))
            case ast.BinOp(holder, ast.MatMult(), kind) | ast.Compare(kind, [ast.In()], [holder]):
                return self._has(holder, kind, 1)
            case ast.Compare(kind, [ast.NotIn()], [holder]):
                return self._has(holder, kind, 1).negated()
            case ast.Compare(left, [sign], [right]) if type(sign) in _RELATIONS:
                return self._compare(self.term(left), _RELATIONS[type(sign)], self.term(right))
        return self._compare(self.term(node), "!=", False)

    def _has(self, holder: ast.expr, kind: ast.expr, amount: float) -> Fact:
        return Fact(Aspect.HAS, self.object(holder).id, self.object(kind).id, amount, ">=")

    def _compare(self, left: Any, relation: str, right: Any) -> Fact | bool:
        if isinstance(right, Fact) and not isinstance(left, Fact):
            left, relation, right = right, relation.translate(_MIRRORED), left
        ordering = relation not in ("==", "!=")
        if isinstance(right, Fact) or (ordering and not isinstance(right, int | float)):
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
        if left.aspect in _WHEREABOUTS.values() and is_place:
            right = right.id
        elif isinstance(right, WorldObject) or (left.aspect in _WHEREABOUTS.values() and (right or ordering)):
            raise Inexpressible
        return left._replace(value=right, relation=relation)


def _name(node: ast.expr) -> str:
    return node.id.removeprefix(PREFIX) if isinstance(node, ast.Name) else ""


def variable(obj: WorldObject, name: str) -> Fact:
    props = obj.props
    key = spelling(props, name)
    if key in props or name not in FACTS:
        value = props.get(key, 0)
        if isinstance(value, int | float) or (isinstance(value, str) and not value.startswith("[[")):
            return Fact(Aspect.PROPERTY, obj.id, key)
    elif name in STATES:
        return Fact(Aspect.STATE, obj.id, name)
    elif name in _WHEREABOUTS and obj.type != ROOM:
        # Where a character is has one variable, whichever way a rule asks.
        return Fact(Aspect.ROOM if obj.type == CHARACTER else _WHEREABOUTS[name], obj.id)
    raise Inexpressible
