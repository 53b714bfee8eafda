"""Bounds on unbounded regions: interval arithmetic whose ends are functions of two scales x, y >= 1.

An end is c x^p e^(a(x-1)) y^q e^(b(y-1)). Its `slopes` are (a + p, a, b + q, b): the derivatives of its logarithm at 1
and at infinity. Such a derivative is linear in 1/x, so smaller slopes mean a smaller function everywhere.
"""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from ....theory.terms.term import Term
from ...certified.arb import INFINITY, Ball, arb, fmpq, fraction
from ...certified.interval import Interval, lower_end, upper_end
from ...certified.program import OPERATORS, Arithmetic, compiled
from .evaluators import FORM_INTERVALS, Operations
from .regular import Regular

Slopes = tuple[Any, ...]
_FLAT: Slopes = (fmpq(0),) * 4
LINEAR_IN_X: Slopes = (fmpq(1), *_FLAT[1:])
LINEAR_IN_Y: Slopes = (*_FLAT[:2], fmpq(1), fmpq(0))
LINEAR_IN_BOTH: Slopes = (*LINEAR_IN_X[:2], *LINEAR_IN_Y[2:])
_STEEPEST = arb(2) ** 200
_ZERO, _ONE = arb(0), arb(1)


def _at_most(a: Slopes, b: Slopes) -> bool:
    return all(map(operator.le, a, b))


def _far_order(slopes: Slopes) -> tuple[Any, Any]:
    """Sorts ends by their size far along x = y."""
    return slopes[1] + slopes[3], slopes[0] + slopes[2]


class End(NamedTuple):
    """`c` is exact or infinite. The operations give upper bounds."""

    c: Ball
    slopes: Slopes = _FLAT

    def negated(self) -> "End":
        return End(self.c.neg(exact=True), self.slopes)

    def plus(self, other: "End") -> "End":
        low, high = (self, other) if self.c <= other.c else (other, self)
        if low.c.is_zero() or high.c.is_zero():
            return high if low.c.is_zero() else low
        c = upper_end(low.c + high.c)
        if low.c > 0 or low.slopes == high.slopes:
            return End(c, tuple(map(max, low.slopes, high.slopes)))
        if high.c < 0:
            return max(low, high, key=lambda end: _far_order(end.slopes))
        return End(c, low.slopes if c < 0 else high.slopes) if _at_most(high.slopes, low.slopes) else high

    def times(self, other: "End") -> "End":
        if self.c.is_zero() or other.c.is_zero():
            return End(_ZERO)
        return End(upper_end(self.c * other.c), tuple(map(operator.add, self.slopes, other.slopes)))

    def hull(self, other: "End") -> "End":
        low, high = (self, other) if self.c <= other.c else (other, self)
        if low.c > 0 or high.c < 0:
            return End(high.c, tuple(map(max if low.c > 0 else min, low.slopes, high.slopes)))
        return high

    def exp(self) -> "End":
        c = max(self.c, -_STEEPEST)
        if c.is_zero() or not c < _STEEPEST:
            return End(_ONE if c.is_zero() else INFINITY)
        rate = fraction(c if abs(c) * _STEEPEST > 1 else _ZERO if c < 0 else 1 / _STEEPEST)
        # x y is at least 1 + (x - 1) + (y - 1).
        shapes = [LINEAR_IN_BOTH, LINEAR_IN_X, LINEAR_IN_Y] if c < 0 else [_FLAT, LINEAR_IN_X, LINEAR_IN_Y]
        for shape in shapes:
            if _at_most(shape, self.slopes) if c < 0 else _at_most(self.slopes, shape):
                x, y = (fmpq(rate.numerator, rate.denominator) * linear for linear in shape[::2])
                return End(upper_end(c.exp()), (x, x, y, y))
        if c < 0 and _at_most(_FLAT, self.slopes):
            # A stretched exponential is below a power, since x^p y^q is at least 1 + p log(x) + q log(y).
            p, q = (fmpq(rate.numerator, rate.denominator) * near for near in self.slopes[::2])
            return End(upper_end(c.exp()), (p, fmpq(0), q, fmpq(0)))
        return End(_ONE if c < 0 else INFINITY)

    @property
    def trend(self) -> int:
        """Whether its size tends to 0 (-1), a constant (0) or infinity (1), where only x varies."""
        order = _far_order(self.slopes)
        return -1 if self.c.is_zero() else 1 if not self.c.is_finite() or order > (0, 0) else -(order < (0, 0))

    @property
    def supremum(self) -> Ball:
        if self.c <= 0:
            return self.c if _at_most(_FLAT, self.slopes) else _ZERO
        peak = self.c
        for near, far in (self.slopes[:2], self.slopes[2:]):
            if far > 0 or (near > 0 and far == 0):
                return INFINITY
            if near > 0:
                peak *= arb(1 - near / far) ** arb(near - far) * arb(-near).exp()
        return upper_end(peak)


def _best(end: End, limit: Ball) -> End:
    """`end`, unless the constant bound `limit` is better far out."""
    if end.slopes == _FLAT:
        return End(min(end.c, limit))
    if end.c > 0:
        return End(limit) if limit <= 0 or (limit.is_finite() and not end.supremum.is_finite()) else end
    return End(limit) if limit < 0 and not end.supremum < 0 else end


class Growth:
    """A function f has f <= `above` and -f <= `below`, and its values lie in `plain`."""

    def __init__(self, plain: Interval, above: End | None = None, below: End | None = None) -> None:
        floor = plain.lo.neg(exact=True)
        self.above, self.below = _best(above or End(INFINITY), plain.hi), _best(below or End(INFINITY), floor)
        self.plain = plain.clamped(self.below.supremum.neg(exact=True), self.above.supremum)

    @staticmethod
    def linear(low: float, high: float, slopes: Slopes = LINEAR_IN_X) -> "Growth":
        """Between `low` and `high` times a scale, for 0 <= low <= high."""
        return Growth(Interval(arb(low), INFINITY), End(arb(high), slopes), End(arb(-low), slopes))

    @staticmethod
    def shrinking(start: float, slopes: Slopes) -> "Growth":
        """`start` divided by a scale."""
        return Growth(Interval.of(start)) / Growth.linear(1, 1, slopes)

    @property
    def size(self) -> End:
        return self.above.hull(self.below)

    def __neg__(self) -> "Growth":
        return Growth(-self.plain, self.below, self.above)

    def __add__(self, other: "Growth") -> "Growth":
        return Growth(self.plain + other.plain, self.above.plus(other.above), self.below.plus(other.below))

    def __mul__(self, other: "Growth") -> "Growth":
        mine, theirs = (self.above, self.below.negated()), (other.above, other.below.negated())
        above = reduce(End.hull, (a.times(b) for a in mine for b in theirs))
        below = reduce(End.hull, (a.negated().times(b) for a in mine for b in theirs))
        return Growth(self.plain * other.plain, above, below)

    def __truediv__(self, other: "Growth") -> "Growth":
        return self * other**-1

    def __abs__(self) -> "Growth":
        return Growth(abs(self.plain), self.size, min(self.above, self.below, End(_ZERO), key=lambda end: end.c))

    def __pow__(self, n: int) -> "Growth":
        if n % 2 == 0 or self.below.c <= 0:
            return abs(self).raised(Fraction(n))
        if self.above.c <= 0:
            return -(abs(self) ** n)
        return self * self ** (n - 1) if n > 0 else Growth(self.plain**n)

    def raised(self, power: Fraction) -> "Growth":
        """For a function that is not negative."""
        exponent = Interval.of(power)

        def image(end: End) -> tuple[Interval, Slopes]:
            slopes = tuple(slope * fmpq(power.numerator, power.denominator) for slope in end.slopes)
            return FORM_INTERVALS.operations["pow"](Interval(end.c, end.c), exponent), slopes

        low, high = self.below.negated(), self.above
        small, large = (low, high) if power > 0 else (high, low)
        above = below = None
        if 0 < large.c < INFINITY:
            value, slopes = image(large)
            above = End(value.hi, slopes)
        if 0 < small.c < INFINITY:
            value, slopes = image(small)
            below = End(value.lo, slopes).negated()
        plain = FORM_INTERVALS.operations["pow"](self.plain, exponent)
        return Growth(plain.with_total(plain.total or (self.plain.total and low.c > 0)), above, below)


def _number(value: Fraction | int) -> Growth:
    return Growth(Interval.of(value))


def _plainly(op: str) -> Callable[..., Growth]:
    return lambda *xs: Growth(FORM_INTERVALS.operations[op](*(x.plain for x in xs)))


def _exp(x: Growth) -> Growth:
    inverse = x.below.exp()
    below = End(lower_end(1 / inverse.c), tuple(-slope for slope in inverse.slopes)).negated()
    return Growth(_plainly("exp")(x).plain, x.above.exp(), below)


def _power(base: Growth, exponent: Growth) -> Growth:
    # A form's exponents are rational numbers. Those that are not exact here lie between two that are.
    ends = [base.raised(fraction(end)) for end in (exponent.plain.lo, exponent.plain.hi)]
    return _union(*ends)


def _union(a: Growth, b: Growth) -> Growth:
    return Growth(a.plain.hull(b.plain), a.above.hull(b.above), a.below.hull(b.below))


def _log_above(x: Growth) -> End:
    """log f <= 8 f^(1/8) if f grows like a power; otherwise log f is at most linear."""
    c, slopes = x.above
    if slopes[1] <= 0 and slopes[3] <= 0:
        return (_number(8) * x.raised(Fraction(1, 8))).above
    in_x, in_y = (upper_end(arb(max(*pair, fmpq(0)))) for pair in (slopes[:2], slopes[2:]))
    return End(upper_end(c.log())).plus(End(in_x, LINEAR_IN_X)).plus(End(in_y, LINEAR_IN_Y))


def _log(x: Growth) -> Growth:
    return Growth(_plainly("log")(x).plain, _log_above(x), _log_above(abs(x) ** -1))


def _under(op: str, majorant: Callable[..., Growth | None]) -> Callable[..., Growth]:
    """For a function whose size is at most the majorant, where there is one."""

    def apply(*xs: Growth) -> Growth:
        plain, bound = _plainly(op)(*xs).plain, majorant(*xs)
        return Growth(plain) if bound is None else Growth(plain, bound.above, bound.above)

    return apply


def _bessel_k_majorant(order: Growth, x: Growth) -> Growth | None:
    """e^x K(x) decreases (DLMF 10.32.9)."""
    start = Growth(Interval(x.plain.lo, x.plain.lo))
    return _plainly("besselk")(order, start) * _exp(start) * _exp(-x) if x.plain.lo > 0 else None


def _bessel_i_majorant(order: Growth, x: Growth) -> Growth | None:
    """DLMF 10.32.3, and 10.37 for orders that are not whole."""
    whole = order.plain.is_point and order.plain.lo.is_integer()
    return _exp(abs(x)) if whole or order.plain.lo >= 0 else None


def _gamma(x: Growth) -> Growth:
    """Its logarithm is convex, so it lies above its tangent where x starts."""
    plain, start = _plainly("gamma")(x), Growth(Interval(x.plain.lo, x.plain.lo))
    if not x.plain.lo > 2:
        return plain
    slope = _plainly("polygamma")(_number(0), start)
    tangent = _plainly("gamma")(start) * _exp(-slope * start) * _exp(slope * x)
    return Growth(plain.plain, None, tangent.below)


def _regular(function: Regular) -> Callable[[Growth], Growth]:
    def apply(x: Growth) -> Growth:
        reach, far = function.reach, compiled((function.formula,), GROWTH)
        x = Growth(function.inside(x.plain), x.above, x.below)
        pieces = [_plainly(function)(Growth(x.plain.clamped(-reach, reach)))] if abs(x.plain).lo <= reach else []
        if x.plain.hi > reach:
            pieces += far({"x": Growth(x.plain.clamped(reach, INFINITY), x.above, x.below)})
        if x.plain.lo < -reach:
            pieces += far({"x": Growth(x.plain.clamped(-INFINITY, -reach), x.above, x.below)})
        return reduce(_union, pieces)

    return apply


_LISTED: dict[str, Callable[..., Growth]] = {
    **OPERATORS,
    "exp": _exp,
    "log": _log,
    "abs": Growth.__abs__,
    "pow": _power,
    "cosh": lambda x: _exp(abs(x)) * (_number(1) + _exp(_number(-2) * abs(x))) / _number(2),
    "sinh": lambda x: (_exp(x) + -_exp(-x)) / _number(2),
    "floor": lambda x: x + Growth(Interval(-_ONE, _ZERO)),
    "erfc": _under("erfc", lambda x: _exp(-(x**2)) if x.plain.lo >= 0 else None),
    "gamma": _gamma,
    "loggamma": _under("loggamma", lambda x: x**2 if x.plain.lo >= 1 else None),
    "polygamma": _under("polygamma", lambda n, x: x if n.plain.hi == 0 and x.plain.lo >= 1 else None),
    "LambertW": _under("LambertW", lambda x: x if x.plain.lo >= 0 else None),
    "besselk": _under("besselk", _bessel_k_majorant),
    "besseli": _under("besseli", _bessel_i_majorant),
}
GROWTH: Arithmetic[Growth] = Arithmetic(
    _number,
    Operations(_LISTED, lambda op: _regular(op) if isinstance(op, Regular) else _plainly(op)),
    operator.pow,
    lambda node, values: Growth(FORM_INTERVALS.binder(node, {})),
)


def growth(term: Term, region: Mapping[str, Growth]) -> Growth:
    return compiled((term,), GROWTH)(region)[0]
