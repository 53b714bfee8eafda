"""Sums, products and integrals: term by term, exactly, or as scalar ones where the body has one formula."""

import math
from collections.abc import Callable
from fractions import Fraction

from ....theory.terms.relation import Relation, below
from ....theory.terms.term import MINUS_OO, ONE, OO, PI, ZERO, Term, call, is_infinite, num, subterms
from ..goal import Regular, RejectedError, Undefined, require
from .cases import BreakError, Cases, NoValueError, Scope
from .folding import coefficients, degree, folded, minus, over, plus, raised, replaced, root, square, times, total
from .tensors import Tensor, each
from .truth_values import MAX_TERMS
from .world import FACTS, VALUES, Bound, Wanted, World, handles

Body = Callable[[Term], Tensor]
_MAX_DEGREE = 12
_TWO = num(2)
CONTINUOUS = frozenset({
    "num", "sym", "pi", "E", "add", "neg", "mul", "abs", "max", "min",
    "exp", "sin", "cos", "tanh", "atan", "sinh", "cosh", "erf",
})  # fmt: skip


def _range_facts(x: Term, low: Term, high: Term, strict: bool) -> list[Relation]:
    return [below(a, b, strict) for a, b in ((low, x), (x, high)) if not is_infinite(a) and not is_infinite(b)]


def _zeros(cases: Cases, gap: Term, x: Term) -> list[Term]:
    is_outer = cases.level(*(symbol for symbol in gap.symbols if symbol is not x)) < len(cases.scopes)
    require(degree(gap, x.free) in (1, 2) and is_outer, "the cases of a sum or an integral must be linear or quadratic")
    c, b, a = (*coefficients(gap, x), ZERO)[:3]
    if cases.holds(a, "==", ZERO):
        return [over(-c, b)] if cases.holds(b, "!=", ZERO) else []
    discriminant = minus(square(b), times(num(4), a, c))
    spreads = (root(discriminant), -root(discriminant)) if cases.holds(discriminant, ">=", ZERO) else ()
    return [over(minus(spread, b), times(_TWO, a)) for spread in spreads]


def _cut(cases: Cases, gap: Term, x: Term, low: Term, high: Term, op: str) -> Term:
    """A point of the range at which the gap is zero, or for a sum, its whole part. Any point would be sound."""
    for zero in _zeros(cases, gap, x):
        cut = cases.apply("floor", zero) if op == "<=" else zero
        if (is_infinite(low) or cases.holds(low, op, cut)) and (is_infinite(high) or cases.holds(cut, op, high)):
            return cut
    raise RejectedError("the range could not be cut")


def _kinkless(cases: Cases, gap: Term, scope: Scope) -> Term:
    """The gap with the branches that are taken, or that of a kink at which to cut first."""
    try:
        return _without_kinks(cases, gap, scope.variables[0])
    except BreakError as error:
        if error.scope is not scope:
            raise
        return error.gap


def _binder(cases: Cases, op: str, body: Term, x: Term, low: Term, high: Term) -> Term:
    node = call(op, body, x, low, high)
    is_finite = not is_infinite(low) and not is_infinite(high)
    if not is_finite or (op == "Integral" and not is_plainly_continuous(body)):
        cases.promise(Regular(node))
    return node


def is_plainly_continuous(term: Term) -> bool:
    return all(
        node.op in CONTINUOUS or not node.free or (node.op == "pow" and degree(node, node.free) < math.inf)
        or (node.op == "pow" and (n := node.args[1].value) is not None and n > 0 and n.denominator == 1)
        for node in subterms(term)
    )  # fmt: skip


def summed(cases: Cases, op: str, body: Body, low: Term, high: Term, empty: Tensor) -> Tensor:
    """`op` is Sum or Product, and the limits are whole or infinite."""
    join = plus if op == "Sum" else times
    if low.value is not None and high.value is not None:
        require(high.value - low.value < MAX_TERMS, f"a sum has at most {MAX_TERMS:,} terms")
        return each(join, empty, *(body(num(k)) for k in range(int(low.value), int(high.value) + 1)))
    is_finite = not is_infinite(low) and not is_infinite(high)
    if is_finite and cases.holds(high, "<=", low):
        return body(low) if cases.holds(high, "==", low) else empty
    with cases.scope([True]) as scope:
        (k,) = scope.variables
        scope.facts = _range_facts(k, low, high, strict=False)
        try:
            value, gap = body(k), None
        except BreakError as error:
            if error.scope is not scope:
                raise
            value, gap = None, _kinkless(cases, error.gap, scope)
    if gap:
        cut = _cut(cases, gap, k, low, high, "<=")
        before = summed(cases, op, body, low, minus(cut, ONE), empty)
        return each(join, before, body(cut), summed(cases, op, body, plus(cut, ONE), high, empty))

    def of_entry(entry: Term, unit: Term) -> Term:
        if entry is unit:
            return unit
        if op == "Sum" and is_finite and k.name not in entry.free:
            return times(plus(minus(high, low), ONE), entry)
        return _binder(cases, op, entry, k, low, high)

    return each(of_entry, value, empty)


def _without_kinks(cases: Cases, term: Term, x: Term) -> Term:
    """Those that are linear in the variable give way to the branch that is taken."""
    while kink := next((node for node in subterms(term) if _is_linear_kink(node, x)), None):
        term = replaced(term, {kink: branch(cases, kink.op, [*kink.args], [*kink.args])})
    return term


def _is_linear_kink(node: Term, x: Term) -> bool:
    is_kink = node.op in ("abs", "max", "min") and x.name in node.free
    return is_kink and all(degree(arg, x.free) <= 1 for arg in node.args)


def branch(cases: Cases, op: str, args: list[Term], values: list[Term]) -> Term:
    """What abs, max or min of the arguments comes to, where they have these values."""
    if op == "abs":
        return args[0] if cases.holds(values[0], ">=", ZERO) else -args[0]
    best = 0
    for place in range(1, len(args)):
        if not cases.holds(values[best], ">=" if op == "max" else "<=", values[place]):
            best = place
    return args[best]


def _density(x: Term) -> Term:
    return over(folded("exp", over(-square(x), _TWO)), root(times(_TWO, PI)))


def _normal_moments(count: int, end: Term) -> list[Term]:
    """The integrals of x^n times the standard normal density, from -oo to the end."""
    edge = ZERO if is_infinite(end) else _density(end)
    mass = (
        ZERO if end is MINUS_OO else ONE if end is OO else over(plus(ONE, folded("erf", over(end, root(_TWO)))), _TWO)
    )
    found = [mass, -edge]
    for n in range(2, count):
        found.append(
            minus(times(num(n - 1), found[n - 2]), edge if edge is ZERO else times(raised(end, num(n - 1)), edge))
        )
    return found[:count]


def _integral(cases: Cases, body: Term, x: Term, low: Term, high: Term, is_normal: bool) -> Term:
    if body is ZERO:
        return ZERO
    if degree(body, x.free) > _MAX_DEGREE or (not is_normal and (is_infinite(low) or is_infinite(high))):
        return _binder(cases, "Integral", times(body, _density(x)) if is_normal else body, x, low, high)
    factors = coefficients(body, x)
    if is_normal:
        upper, lower = (_normal_moments(len(factors), end) for end in (high, low))
    else:
        powers = range(1, len(factors) + 1)
        upper, lower = ([times(num(Fraction(1, n)), raised(end, num(n))) for n in powers] for end in (high, low))
    return total(times(factor, minus(b, a)) for factor, a, b in zip(factors, lower, upper, strict=True))


def integrated(cases: Cases, body: Body, low: Term, high: Term, is_normal: bool = False) -> Tensor:
    """For low < high; against the standard normal density, if it says so."""
    with cases.scope([False]) as scope:
        (x,) = scope.variables
        scope.facts = _range_facts(x, low, high, strict=True)
        try:
            value, gap = each(lambda entry: _without_kinks(cases, entry, x), body(x)), None
        except NoValueError:
            raise RejectedError("the body of an integral is undefined") from None
        except BreakError as error:
            if error.scope is not scope:
                raise
            value, gap = None, _kinkless(cases, error.gap, scope)
    if gap is None:
        return each(lambda entry: _integral(cases, entry, x, low, high, is_normal), value)
    cut = _cut(cases, gap, x, low, high, "<")
    return each(plus, integrated(cases, body, low, cut, is_normal), integrated(cases, body, cut, high, is_normal))


@handles(VALUES, "Sum", "Product", "Integral")
def _ranged(world: World, node: Term, bound: Bound) -> Tensor:
    (term, variable, *ends), cases = node.args, world.cases
    low, high = (end if is_infinite(end) else world.value(end, bound) for end in ends)

    def body(x: Term) -> Tensor:
        return world.value(term, {**bound, variable.name: x})

    if node.op != "Integral":
        for end, value in zip(ends, (low, high), strict=True):
            is_whole = is_infinite(end) or end.sort.whole or cases.holds(cases.apply("floor", value), "==", value)
            require(is_whole, "the limits of a sum must be whole")
        require(high is not MINUS_OO, "a sum cannot end at -oo")
        return summed(cases, node.op, body, low, high, world.zero(node.sort) if node.op == "Sum" else ONE)
    if low is MINUS_OO or high is OO or (low is not OO and high is not MINUS_OO and cases.holds(low, "<", high)):
        return integrated(cases, body, low, high)
    if not is_infinite(low) and not is_infinite(high) and cases.holds(low, "==", high):
        body(low)  # If it is undefined there, then it is not clear that the integral is.
        return world.zero(node.sort)
    return each(lambda entry: -entry, integrated(cases, body, high, low))


@handles(FACTS, "is finite")
def _finiteness(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    """For `node < oo`. It is untrue if the last piece of a series or an integral has no value."""
    cases, before = world.cases, len(world.cases.goals)
    if wanted.strictly and not wanted.value:
        return False
    value = world.value(node, bound)
    if wanted.value or node.op not in ("Sum", "Integral") or len(cases.goals) == before:
        return wanted.value
    goal = next(reversed(cases.goals))
    last = goal.target.term if isinstance(goal.target, Regular) else None
    if last is None or last.op != node.op or last not in (value.args if value.op == "add" else (value,)):
        return False
    # The pieces before it are finite by the other goals. No value that is remembered holds this one.
    del cases.goals[goal]
    cases.promise(Undefined(last))
    return True
