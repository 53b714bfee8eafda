"""Sets: listed ones, and those given by a condition. Balls, cubes, half-spaces and hyperplanes have projections."""

from collections.abc import Callable
from dataclasses import dataclass

from ....theory.terms.propositions import conjuncts
from ....theory.terms.term import ONE, OO, ZERO, Term, num
from ..goal import RejectedError, require
from .cases import NoValueError
from .folding import folded, minus, over, plus
from .tensors import Tensor, are_equal, each, inner, length, scaled
from .world import FACTS, VALUES, Bound, Value, Wanted, World, handles

Projection = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Listed:
    members: list[Value]  # Distinct, if they are numbers, vectors or matrices.


@dataclass(frozen=True)
class Described:
    condition: Term
    variable: Term
    bound: Bound


@handles(VALUES, "members")
def _listed(world: World, node: Term, bound: Bound) -> Listed:
    members: list[Value] = []
    for member in world.arguments(node, bound):
        if not node.sort.inner.is_linear or not any(are_equal(world.cases, member, other) for other in members):
            members.append(member)
    return Listed(members)


@handles(VALUES, "set")
def _described(_: World, node: Term, bound: Bound) -> Described:
    return Described(node.args[0], node.args[1], bound)


def distinct_members(world: World, members: Term, bound: Bound) -> list[Value]:
    """For counting and summing. Functions are told apart by their values at zero and at the picks."""
    found, sort = world.value(members, bound), members.sort.inner
    require(isinstance(found, Listed), "only a listed set can be counted or summed over")
    if not sort.is_linear and len(found.members) > 1:
        require(sort.kind == "function" and sort.inner.is_linear, "these members cannot be told apart")
        points = world.picks(members.name, sort.domain)
        tables = [tuple(f(x) for x in points) for f in found.members]
        are_alike = any(are_equal(world.cases, a, b) for i, a in enumerate(tables) for b in tables[:i])
        require(not are_alike, "two members are not known to differ")
    return found.members


@handles(VALUES, "card")
def _count(world: World, node: Term, bound: Bound) -> Term:
    return num(len(distinct_members(world, node.args[0], bound)))


def contains(world: World, members: Listed | Described, x: Value) -> bool:
    if isinstance(members, Listed):
        return any(are_equal(world.cases, x, member) for member in members.members)
    if members.variable.sort.whole and not world.cases.holds(world.cases.apply("floor", x), "==", x):
        return False
    return world.condition(members.condition, {**members.bound, members.variable.name: x})


@handles(FACTS, "in")
def _membership(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    x, members = world.arguments(node, bound)
    if node.args[0].sort.is_linear:
        return contains(world, members, x) == wanted.value
    if not isinstance(members, Listed):
        return False

    def agrees(member: Value) -> bool:
        sort = node.args[0].sort
        require(sort.kind == "function" and sort.inner.is_linear, "these members cannot be compared")
        return world.every(sort.domain, lambda point: are_equal(world.cases, x(point), member(point)))

    return wanted.value and (x in members.members or any(map(agrees, members.members)))


def _clipped(x: Term, low: Term, high: Term) -> Term:
    return folded("max", low, folded("min", x, high))


def _onto_ball(world: World, centre: Tensor, radius: Term, is_cube: bool) -> Projection:
    require(world.cases.holds(radius, ">=", ZERO), "the set is empty")

    def projection(x: Tensor) -> Tensor:
        if is_cube:
            return each(lambda entry, c: _clipped(entry, minus(c, radius), plus(c, radius)), x, centre)
        offset = each(minus, x, centre)
        if world.cases.holds(inner(offset, offset), "<=", inner(radius, radius)):
            return x
        return each(plus, centre, scaled(over(radius, length(offset)), offset))

    return projection


def _onto_half_space(world: World, normal: Tensor, op: str, level: Term) -> Projection:
    require(world.cases.holds(inner(normal, normal), ">", ZERO), "a half-space needs a direction")

    def projection(x: Tensor) -> Tensor:
        if op != "==" and world.cases.holds(inner(normal, x), op, level):
            return x
        return each(plus, x, scaled(over(minus(level, inner(normal, x)), inner(normal, normal)), normal))

    return projection


def projection_onto(world: World, members: Listed | Described) -> Projection | None:
    """None for a listed set that is not convex. A described one must be closed, convex and not empty by its form."""
    if isinstance(members, Listed):
        return (lambda _: members.members[0]) if len(members.members) == 1 else None
    z, facts = members.variable, conjuncts(members.condition)
    require(not z.sort.whole, "a set of integers is not known to be convex")
    if not facts:
        return lambda x: x

    def fixed(term: Term) -> Tensor:
        require(z.name not in term.free, "the set is not known to be convex")
        return world.value(term, members.bound)

    if len(facts) == 2 and z.sort.kind == "real" and all(fact.op == "<=" for fact in facts):
        require(facts[0].args[1] is z is facts[1].args[0], "the set is not known to be convex")
        low, high = fixed(facts[0].args[0]), fixed(facts[1].args[1])
        require(world.cases.holds(low, "<=", high), "the set is empty")
        return lambda x: _clipped(x, low, high)
    if len(facts) == 1 and facts[0].op in ("<=", ">=", "==") and facts[0].args[1].op not in ("oo", "neg"):
        op, (measure, limit) = facts[0].op, facts[0].args
        if measure is z and z.sort.kind == "real":
            return _onto_half_space(world, ONE, op, fixed(limit))
        if measure.op == "dot" and measure.args[1] is z:
            return _onto_half_space(world, fixed(measure.args[0]), op, fixed(limit))
        is_cube = measure.op == "pnorm" and measure.args[1] is OO
        if op == "<=" and (is_cube or measure.op in ("norm", "abs", "frobenius")):
            first, *rest = measure.args[0].args if measure.args[0].op == "add" else measure.args[:1]
            if first is z and len(rest) <= 1:
                return _onto_ball(world, fixed(-rest[0]) if rest else world.zero(z.sort), fixed(limit), is_cube)
    raise RejectedError("the set is not known to be convex")


@handles(FACTS, "convex_set")
def _convexity(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    return (projection_onto(world, world.value(node.args[0], bound)) is not None) == wanted.value


@handles(VALUES, "proj")
def _projection(world: World, node: Term, bound: Bound) -> Tensor:
    members, x = world.arguments(node, bound)
    projection = projection_onto(world, members)
    if projection is None:
        raise NoValueError
    return projection(x)


def is_inhabited(world: World, name: str, members: Listed | Described) -> bool:
    if isinstance(members, Listed) or any(
        contains(world, members, x) for x in world.picks(name, members.variable.sort)
    ):
        return True
    return projection_onto(world, members) is not None
