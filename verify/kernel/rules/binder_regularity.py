"""Rules that show a sum, product, integral or derivative to be defined, smooth or undefined.

A proof of differentiability shows that each operation is smooth near the point. So differentiability in each of two
variables is smoothness in both together, which Leibniz's rule and mixed derivatives need.
"""

from itertools import product
from typing import Literal

from ....numerics.certified.arb import fraction
from ....numerics.certified.derivative import derivative
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import REALS, UndefinedError
from ....theory.terms.relation import below, equal, nonzero
from ....theory.terms.term import MINUS_OO, ONE, OO, ZERO, Term, call, fresh_name, is_infinite, num, substitute, sym
from ..goal import Goal, Regular, RejectedError, Undefined, require
from ..limits.at_infinity import TRUSTS, limit
from ..normal.context import context_of
from ..scope import Scope
from ..theorem import KERNEL_BITS, rule
from .regularity import regular_target, undefined_term

MAX_BITS = 4096
_FAR = 2.0**64


def smooth_at(goal: Goal, body: Term, variable: Term, point: Term, also: str = "") -> list[Goal]:
    """The body is differentiable in its variable at the point, and `also` in that free variable."""
    if point is variable:
        there, name = goal, variable.name
    else:
        name = fresh_name(variable.name, goal.names | point.free | (body.free - variable.free))
        there, body = goal.assuming(equal(sym(name), point)), substitute(body, {variable.name: sym(name)})
    names = dict.fromkeys(filter(None, (name, also)))
    return [goal.defined(point), *(there.showing(Regular(body, "differentiable", own)) for own in names)]


@rule()
def termwise(goal: Goal) -> list[Goal]:
    """A finite sum or product is as regular as its terms."""
    target = regular_target(goal)
    scope = Scope(goal, target.term)
    require(not scope.is_integral and not any(map(is_infinite, target.term.args[2:])), "it is not finite")
    moves = target.grade != "defined" and target.variable in scope.lower.free | scope.upper.free
    require(not moves, "the limits move")
    return [*scope.limits_are_defined(), scope.inside().showing(Regular(scope.body, target.grade, target.variable))]


def _existence(goal: Goal) -> tuple[Scope, Regular]:
    """The sum or integral that is to exist, and what its body must be between the limits."""
    target = regular_target(goal)
    scope = Scope(goal, target.term)
    require(target.grade == "defined" and target.term.op != "Product", "this shows a sum or an integral to exist")
    return scope, Regular(scope.body, "continuous", scope.x.name) if scope.is_integral else Regular(scope.body)


@rule(trusts=lambda powers: TRUSTS if any(powers) else "")
def convergent(goal: Goal, powers: tuple[Term | None, Term | None]) -> list[Goal]:
    """Towards each end with a power p > 1, moved to t = oo, the body is O(t^-p). It is continuous up to other ends."""
    scope, body = _existence(goal)
    goals = scope.is_ordered()
    for end, way, power in ((scope.lower, 1, powers[0]), (scope.upper, -1, powers[1])):
        require(power is not None or not is_infinite(end), "an infinite end needs a power")
        if power is not None:
            scope.require_constant(power)
            size = scope.limit(scope.tail(end, way) * scope.x**power)
            require(not is_infinite(size), "the body is too large")
            goals += [*goal.establish(below(ONE, power, strict=True)), goal.defined(size)]
    return [*goals, scope.inside((powers[0] is None, powers[1] is None)).showing(body)]


@rule("It converges by comparison with {bound}.", method="comparison")
def dominated(goal: Goal, bound: Term) -> list[Goal]:
    scope, body = _existence(goal)
    smaller = scope.throughout(below(call("abs", scope.body), bound))
    return [*smaller, scope.inside().showing(body), goal.defined(scope.of(bound))]


def _closing(goal: Goal) -> Goal | None:
    """For the continuity of an integral whose two limits move while its body stays: where the limits may be equal."""
    target = regular_target(goal)
    scope, name = Scope(goal, target.term), target.variable
    if target.grade != "continuous" or name in scope.body.free or name not in scope.lower.free & scope.upper.free:
        return None
    meeting = goal.assuming(equal(scope.lower, scope.upper))
    return None if context_of(meeting).contradictory else meeting


def likely_singular(goal: Goal) -> tuple[Term, ...] | None:
    """A guess for `smooth_integral`: zero, and the extremes of where the limits meet. None if they never do."""
    if (meeting := _closing(goal)) is None:
        return None
    place = context_of(meeting).range(regular_target(goal).term.args[2])
    ends = (num(fraction(end)) for end in (place.lo, place.hi) if _FAR**-1 < abs(end) < _FAR)
    return tuple(dict.fromkeys((ZERO, *ends)))


def _require_integrable(meeting: Goal, singular: tuple[Term, ...]) -> None:
    """At a distance h from where the limits meet, the body is O(1/(h*log(h)^2)). That place may be a `singular` one."""
    part = regular_target(meeting).term
    lower = part.args[2]
    require(all(context_of(meeting).range(point).total for point in singular), "a point may be undefined")
    places = [(point, meeting.assuming(equal(lower, point))) for point in singular]
    places.append((lower, meeting.assuming(*(nonzero(lower - point) for point in singular))))
    for (point, there), way in product(places, (1, -1)):
        if not context_of(there).contradictory:
            scope = Scope(there, part)
            size = scope.limit(scope.tail(point, way) * scope.x * call("log", scope.x) ** 2)
            require(not is_infinite(size), "the limits may meet at a pole")


@rule(trusts=lambda singular=None: "" if singular is None else TRUSTS)
def smooth_integral(goal: Goal, singular: tuple[Term, ...] | None = None) -> list[Goal]:
    """By the fundamental theorem of calculus, and by differentiation under an integral over a compact range.

    One moving limit leaves a vanishing piece of a convergent integral. Two can close on a pole, as x and 2*x do on
    that of 1/t: the integral is 0 there, and log(2) beside it.
    """
    target = regular_target(goal)
    scope, name = Scope(goal, target.term), target.variable
    require(scope.is_integral and target.grade != "defined", "this shows an integral to be smooth")
    if meeting := _closing(goal):
        require(singular is not None, "the limits may meet")
        _require_integrable(meeting, singular or ())
    moving = [end for end in (scope.lower, scope.upper) if name in end.free]
    goals = [goal.defined(target.term), *(goal.showing(Regular(end, target.grade, name)) for end in moving)]
    if name not in scope.body.free:
        ends = moving if target.grade == "differentiable" else ()
        return goals + [part for end in ends for part in smooth_at(goal, scope.body, scope.x, end)]
    ends = scope.lower, scope.upper
    require(not any(map(is_infinite, ends)), "the range must be compact")
    hull = goal.assuming(below(call("min", *ends), scope.x), below(scope.x, call("max", *ends)))
    return goals + [hull.showing(Regular(scope.body, "differentiable", own)) for own in (name, scope.x.name)]


@rule()
def smooth_derivative(goal: Goal) -> list[Goal]:
    """Near the point, the derivative is given by its formula."""
    target = regular_target(goal)
    require(target.term.op == "Derivative" and target.grade != "defined", "this shows a derivative to be smooth")
    body, variable, point = target.term.args
    formula = substitute(derivative(body, variable.name), {variable.name: point})
    moving = [goal.showing(Regular(term, "differentiable", target.variable)) for term in (point, formula)]
    return [*smooth_at(goal, body, variable, point, target.variable), *moving]


@rule("It diverges, meets an undefined term, or has no derivative there.", method="Arb")
def undefined_by_enclosure(goal: Goal) -> list[Goal]:
    term, box = undefined_term(goal), context_of(goal).box
    try:
        enclose(term, {name: box.get(name, REALS) for name in term.free})
    except UndefinedError:
        return []
    raise RejectedError("the enclosure does not show it")


@rule("The integral diverges at {at}.", method="limits", trusts=TRUSTS)
def pole(goal: Goal, at: Term, way: Literal[1, -1]) -> list[Goal]:
    """Just above (`way` 1) or below (-1) a point, inside the range, the integrand is as large as 1/(x - at)."""
    scope = Scope(goal, undefined_term(goal))
    require(scope.is_integral and not is_infinite(at), "this is about an integral near a number")
    require(scope.lower is not OO and scope.upper is not MINUS_OO, "the limits are the wrong way round")
    residue = scope.limit(scope.towards(scope.body, at, way) / scope.x)
    bounds = below(scope.lower, at, strict=way == -1), below(at, scope.upper, strict=way == 1)
    facts = [bound for bound in bounds if not any(map(is_infinite, bound.sides))]
    return [goal.defined(at), *goal.establish(*facts, *([] if is_infinite(residue) else [nonzero(residue)]))]


@rule("The integrand is undefined from {low} to {high}.")
def undefined_stretch(goal: Goal, low: Term, high: Term) -> list[Goal]:
    """An integral ignores only finitely many undefined points."""
    scope = Scope(goal, undefined_term(goal))
    ends = scope.lower, scope.upper
    require(scope.is_integral and not any(map(is_infinite, (*ends, low, high))), "this is about a finite range")
    scope.require_constant(low, high)
    within = below(call("min", *ends), low), below(low, high, strict=True), below(high, call("max", *ends))
    stretch = goal.assuming(below(low, scope.x, strict=True), below(scope.x, high, strict=True))
    return [*goal.establish(*within), stretch.showing(Undefined(scope.body))]


def _beside(goal: Goal, way: int, width: Term) -> tuple[Goal, Term, Term]:
    """For a derivative: the goal with a fresh variable just to one side of its point, that variable, and the body."""
    part = undefined_term(goal)
    require(part.op == "Derivative" and (width.value or 0) > 0, "this needs a derivative, and a positive width")
    body, variable, point = part.args
    x = sym(fresh_name(variable.name, goal.names))
    low, high = (point, point + width) if way == 1 else (point - width, point)
    near = goal.assuming(below(low, x, strict=True), below(x, high, strict=True))
    return near, x, substitute(body, {variable.name: x})


@rule("What is differentiated has no values on one side of the point.")
def one_sided(goal: Goal, way: Literal[1, -1], width: Term) -> list[Goal]:
    near, _, body = _beside(goal, way, width)
    return [near.showing(Undefined(body))]


@rule("Towards the point, the slope is unbounded or has two limits.", method="limits", trusts=TRUSTS)
def slope_jumps(goal: Goal, ways: tuple[Literal[1, -1], ...], width: Term) -> list[Goal]:
    """By the mean value theorem, a derivative that exists equals any limit that the slope has from either side."""
    goals, limits = [], []
    for way in ways:
        near, x, body = _beside(goal, way, width)
        slope = substitute(derivative(body, x.name), {x.name: undefined_term(goal).args[2] + way / x})
        goals.append(near.showing(Regular(body, "differentiable", x.name)))
        limits.append(limit(slope, x.name, context_of(goal)))
    if any(map(is_infinite, limits)):
        return goals
    require(len(limits) == 2, "one limit must be infinite, or two must differ")
    return [*goals, *goal.establish(nonzero(limits[0] - limits[1]))]


@rule("Evaluate both sides to {bits} bits.", method="Arb")
def precisely(goal: Goal, bits: int) -> list[Goal]:
    """Sums and integrals get more work, as well as more accuracy, at a higher precision."""
    require(KERNEL_BITS <= bits <= MAX_BITS, "the precision is out of range")
    if isinstance(goal.target, Regular):
        is_defined = goal.target.grade == "defined" and context_of(goal).range(goal.target.term, bits).total
        require(is_defined, "the enclosure is not total")
    else:
        require(context_of(goal).range(goal.relation.gap, bits).signs <= goal.relation.signs, "the enclosure is wide")
    return []
