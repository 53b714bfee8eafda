"""Rules that rewrite or compare sums, products, integrals and derivatives."""

from math import ceil, floor
from typing import Literal

from ....numerics.certified.derivative import derivative
from ....theory.terms.definedness import is_integer
from ....theory.terms.relation import Relation, below, equal, positive
from ....theory.terms.term import MINUS_OO, ONE, OO, ZERO, Term, add, is_infinite, mul, num, substitute
from ..facts.fact_table import FACTS
from ..goal import RANGED, Goal, Regular, RejectedError, require
from ..limits.at_infinity import TRUSTS
from ..normal.context import context_of
from ..parameters import Text
from ..scope import Scope
from ..theorem import rule
from .binder_regularity import smooth_at
from .classical import instance_of
from .logic import changed_target

MAX_WRITTEN_TERMS = 200
# A constant factor, a fact's name, and values for its variables.
Instance = tuple[Term, Text, dict[str, Term]]


def _times(factor: Term, term: Term) -> Term:
    return term if factor is ONE else factor * term


def evaluated(goal: Goal, part: Term, value: Term) -> list[Goal]:
    """For a rule whose other subgoals show: wherever `value` is defined, `part` is defined and equal to it."""
    rest = goal.showing(changed_target(goal, part, value))
    return list(dict.fromkeys([goal.defined(value), rest]))


@rule("Differentiate in {part}.", method="differentiation")
def differentiate(goal: Goal, part: Term) -> list[Goal]:
    require(part.op == "Derivative", "this is about derivatives")
    body, variable, point = part.args
    formula = substitute(derivative(body, variable.name), {variable.name: point})
    return [*smooth_at(goal, body, variable, point), *evaluated(goal, part, formula)]


@rule("Write out {part} term by term.")
def write_out(goal: Goal, part: Term) -> list[Goal]:
    scope = Scope(goal, part)
    require(not scope.is_integral and not any(map(is_infinite, part.args[2:])), "it has no list of terms")
    first, last = (context_of(goal).normal.form(end).value for end in part.args[2:])
    if first is None or last is None or last - first > MAX_WRITTEN_TERMS:
        raise RejectedError("the limits are not numbers, or are far apart")
    terms = (scope.at(num(k)) for k in range(int(ceil(first)), int(floor(last)) + 1))
    return [*scope.limits_are_defined(), *evaluated(goal, part, add(*terms) if part.op == "Sum" else mul(*terms))]


@rule("Apply linearity to {part}.")
def linearity(goal: Goal, part: Term, parts: tuple[tuple[Term, Term], ...]) -> list[Goal]:
    """The body is a combination of other bodies, with constant factors."""
    scope = Scope(goal, part)
    require(part.op != "Product", "products are not linear")
    scope.require_constant(*(factor for factor, _ in parts))
    same = equal(scope.body, add(*(_times(factor, body) for factor, body in parts)))
    value = add(*(_times(factor, scope.of(body)) for factor, body in parts))
    return [*scope.throughout(same), *evaluated(goal, part, value)]


@rule("Split {part} at {at}.")
def split_range(goal: Goal, part: Term, at: Term, extend: bool) -> list[Goal]:
    """The second piece of a sum starts with `at`. To `extend` a sum is to start it earlier, and subtract."""
    scope = Scope(goal, part)
    require(not is_infinite(at), "a range is split at a number")
    lower, upper, body = scope.lower, scope.upper, scope.body
    if scope.is_integral:
        return evaluated(goal, part, scope.of(body, lower, at) + scope.of(body, at, upper))
    require(lower is not OO and upper is not MINUS_OO, "the limits are the wrong way round")
    require(not extend or (part.op == "Sum" and not is_infinite(lower)), "only a sum with a first term is extended")
    cut, start = (lower, at) if extend else (at, lower)
    order = [below(a, b) for a, b, end in ((start, cut, start), (cut, upper + 1, upper)) if not is_infinite(end)]
    head, rest = scope.of(body, start, cut - 1), scope.of(body, at, upper)
    value = rest - head if extend else head + rest if part.op == "Sum" else head * rest
    return [*goal.establish(is_integer(cut), *order), *evaluated(goal, part, value)]


@rule("Turn round the limits of {part}.")
def reverse_range(goal: Goal, part: Term) -> list[Goal]:
    scope = Scope(goal, part)
    require(scope.is_integral, "only integrals are oriented")
    return evaluated(goal, part, -scope.of(scope.body, scope.upper, scope.lower))


def _substitution(part: Term, shift: Term, scale: Term, way: int) -> str:
    image = _times(scale, part.args[1] if way == 1 else -part.args[1])
    return f"In {part}, put {image if shift is ZERO else image + shift} for {part.args[1]}."


@rule(_substitution, method="substitution")
def change_variable(goal: Goal, part: Term, shift: Term, scale: Term, way: Literal[1, -1]) -> list[Goal]:
    """The old variable is shift + way*scale*(the new one). In a sum the shift is an integer, and the scale 1."""
    scope = Scope(goal, part)
    scope.require_constant(shift, scale)
    require(scope.is_integral or scale.value == 1, "an index cannot be scaled")
    conditions = positive(scale) if scope.is_integral else is_integer(shift)

    def new_end(end: Term) -> Term:
        if is_infinite(end):
            return end if way == 1 else -end
        return context_of(goal).normal.simplified(way * (end - shift) / scale)

    lower, upper = [new_end(end) for end in part.args[2:]][::way]
    moved = _times(scale, scope.x if way == 1 else -scope.x)
    value = _times(scale, scope.of(scope.at(moved if shift is ZERO else moved + shift), lower, upper))
    needs = [*scope.limits_are_defined(), goal.defined(shift), *goal.establish(conditions)]
    return [*needs, *evaluated(goal, part, value)]


@rule(
    "In {part}, the integrand has the antiderivative {primitive}.",
    method="antiderivative",
    trusts=lambda closed, **_: "" if all(closed) else TRUSTS,
)
def antiderivative(goal: Goal, part: Term, primitive: Term, closed: tuple[bool, bool]) -> list[Goal]:
    """The primitive is continuous up to each `closed` end, and has a finite limit at the others."""
    scope = Scope(goal, part)
    require(scope.is_integral, "this is about integrals")
    values = []
    for end, way, is_closed in ((scope.lower, 1, closed[0]), (scope.upper, -1, closed[1])):
        require(not (is_closed and is_infinite(end)), "oo is no number")
        values.append(scope.at(end, primitive) if is_closed else scope.limit(scope.towards(primitive, end, way)))
    require(not any(map(is_infinite, values)), "the integral diverges")
    name, inside = scope.x.name, scope.inside()
    return [
        *scope.is_ordered(strict=not all(closed)),
        inside.showing(Regular(primitive, "differentiable", name)),
        *([scope.inside(closed).showing(Regular(primitive, "continuous", name))] if any(closed) else []),
        *inside.establish(equal(derivative(primitive, name), scope.body)),
        *evaluated(goal, part, values[1] - values[0]),
    ]


def _cited(instances: tuple[Instance, ...], **_: object) -> str:
    names = dict.fromkeys(name for _, name, _ in instances)
    return "; ".join(FACTS[name].cited for name in names)


@rule(lambda part, instances: f"Rewrite {part} by {_cited(instances)}.", method="classical facts", trusts=_cited)
def tabulated(goal: Goal, part: Term, instances: tuple[Instance, ...]) -> list[Goal]:
    """`part` is a combination of the left sides of classical equations, so put the right sides in its place."""
    require(instances, "there is no fact")
    goals: list[Goal] = []
    equations: list[tuple[Term, Relation]] = []
    for factor, name, values in instances:
        (equation, *_), conditions = instance_of(goal, name, values)
        require(equation.op == "==" and equation.lhs.op == part.op, f"{name} is about something else")
        goals += conditions
        equations.append((factor, equation))
    if part.op in RANGED:
        scope = Scope(goal, part)
        require(part.op != "Product" or [factor for factor, _ in equations] == [ONE], "products are not linear")
        scope.require_constant(*(term for factor, equation in equations for term in (factor, equation.lhs)))
        bodies = (factor * substitute(e.lhs.args[0], {e.lhs.args[1].name: scope.x}) for factor, e in equations)
        goals += scope.throughout(equal(scope.body, add(*bodies)))
        pairs = [pair for _, e in equations for pair in zip(part.args[2:], e.lhs.args[2:], strict=True)]
        require(all(a is b or not (is_infinite(a) or is_infinite(b)) for a, b in pairs), "the limits differ")
    else:
        pairs = [(part, add(*(_times(factor, equation.lhs) for factor, equation in equations)))]
    goals += goal.establish(*(equal(a, b) for a, b in pairs if a is not b))
    return [*goals, *evaluated(goal, part, add(*(_times(factor, equation.rhs) for factor, equation in equations)))]


@rule("Compare the two sides term by term, or point by point.", method="comparison")
def compare_bodies(goal: Goal) -> list[Goal]:
    """Two sums or two integrals with the same limits; or one, and zero."""
    relation = goal.relation
    require(relation.op != "!=", "this proves inequalities and identities")
    scope = Scope(goal, relation.lhs if relation.lhs.op in RANGED else relation.rhs)
    require(scope.part.op != "Product", "products are not monotone in their factors")

    def body(side: Term) -> Term:
        require(side is ZERO or (side.op, side.args[2:]) == (scope.part.op, scope.part.args[2:]), "the ranges differ")
        return ZERO if side is ZERO else substitute(side.args[0], {side.args[1].name: scope.x})

    return [*scope.is_ordered(relation.is_strict), scope.inside().showing(relation.map(body))]
