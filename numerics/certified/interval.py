"""Intervals with exact ends, which stay tight on wide and unbounded ranges where balls do not."""

from collections.abc import Callable
from fractions import Fraction

from .arb import INFINITY, Ball, arb, ball

_ZERO, _ONE, _MINUS_INFINITY = arb(0), arb(1), -INFINITY


class UndefinedError(ArithmeticError):
    """The term is certainly undefined at every point of the box."""


def lower_end(x: Ball) -> Ball:
    """An exact lower bound; minus infinity when `x` says nothing."""
    return x.lower() if x.is_finite() else x if x == INFINITY else _MINUS_INFINITY


def upper_end(x: Ball) -> Ball:
    return x.upper() if x.is_finite() else x if x == _MINUS_INFINITY else INFINITY


def _times(a: Ball, b: Ball) -> Ball:
    # An infinite end stands for large real numbers, so zero times it is zero.
    return _ZERO if a.is_zero() or b.is_zero() else a * b


class Interval:
    """Contains every value that a term takes where it is defined. `total` says that it is defined throughout.

    `lo` and `hi` are exact, so comparing them is two-valued.
    """

    __slots__ = ("hi", "lo", "total")

    def __init__(self, lo: Ball, hi: Ball, total: bool = True) -> None:
        self.lo, self.hi, self.total = lo, hi, total

    @staticmethod
    def between(low: Ball, high: Ball, total: bool = True) -> "Interval":
        """From below the ball `low` to above the ball `high`."""
        return Interval(lower_end(low), upper_end(high), total)

    @staticmethod
    def of(value: Ball | Fraction | int | float) -> "Interval":
        """Around a number or a ball. A ball that is not finite says nothing, not even that there is a value."""
        x: Ball = value if isinstance(value, arb) else ball(value)
        if not x.is_finite():
            return UNKNOWN
        return Interval(x, x) if x.is_exact() else Interval(x.lower(), x.upper())

    @property
    def is_bounded(self) -> bool:
        return self.lo.is_finite() and self.hi.is_finite()

    @property
    def is_point(self) -> bool:
        return self.lo == self.hi

    @property
    def ball(self) -> Ball:
        """A ball that contains the interval; NaN when it is unbounded."""
        return self.lo if self.is_point else self.lo.union(self.hi) if self.is_bounded else arb.nan()

    @property
    def signs(self) -> frozenset[int]:
        """The signs that a value inside may have."""
        possible = {-1: self.lo < 0, 0: self.lo <= 0 <= self.hi, 1: self.hi > 0}
        return frozenset(sign for sign, found in possible.items() if found)

    def __contains__(self, value: Ball | Fraction | int | float) -> bool:
        inner = Interval.of(value)
        return self.lo <= inner.lo and inner.hi <= self.hi

    def __repr__(self) -> str:
        return f"Interval({self.lo.str(20, radius=False)}, {self.hi.str(20, radius=False)}, total={self.total})"

    def with_total(self, total: bool) -> "Interval":
        return Interval(self.lo, self.hi, total)

    def hull(self, other: "Interval") -> "Interval":
        return Interval(min(self.lo, other.lo), max(self.hi, other.hi), self.total and other.total)

    def clamped(self, lo: Ball, hi: Ball) -> "Interval":
        """Narrowed by exact bounds that every value is known to obey."""
        return Interval(max(self.lo, lo), min(self.hi, hi), self.total)

    def increasing(self, function: Callable[[Ball], Ball]) -> "Interval":
        """The image under an increasing function that takes balls, and infinities where it has limits there."""
        low = function(self.lo)
        return Interval.between(low, low if self.is_point else function(self.hi), self.total)

    def decreasing(self, function: Callable[[Ball], Ball]) -> "Interval":
        high = function(self.lo)
        return Interval.between(high if self.is_point else function(self.hi), high, self.total)

    def __neg__(self) -> "Interval":
        return Interval(self.hi.neg(exact=True), self.lo.neg(exact=True), self.total)

    def __abs__(self) -> "Interval":
        if self.lo >= 0:
            return self
        return -self if self.hi <= 0 else Interval(_ZERO, max(self.lo.neg(exact=True), self.hi), self.total)

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(lower_end(self.lo + other.lo), upper_end(self.hi + other.hi), self.total and other.total)

    def __sub__(self, other: "Interval") -> "Interval":
        return self + -other

    def __mul__(self, other: "Interval") -> "Interval":
        a, b, c, d, total = self.lo, self.hi, other.lo, other.hi, self.total and other.total
        if a >= 0:
            return Interval.between(_times(a if c >= 0 else b, c), _times(b if d >= 0 else a, d), total)
        if b <= 0:
            return Interval.between(_times(a if d >= 0 else b, d), _times(b if c >= 0 else a, c), total)
        if c >= 0 or d <= 0:
            return other * self
        return Interval.between(a * d, b * d, total).hull(Interval.between(b * c, a * c))

    def __truediv__(self, other: "Interval") -> "Interval":
        if other.is_point and not other.lo.is_zero():
            quotient = self.increasing if other.lo > 0 else self.decreasing
            return quotient(lambda end: end / other.lo).with_total(self.total and other.total)
        return self * other.reciprocal()

    def reciprocal(self) -> "Interval":
        lo, hi = self.lo, self.hi
        if lo > 0 or hi < 0:
            return self.decreasing(lambda end: 1 / end)
        if lo.is_zero() and hi.is_zero():
            raise UndefinedError("division by zero")
        if lo.is_zero():
            return Interval(lower_end(1 / hi), INFINITY, False)
        return Interval(_MINUS_INFINITY, upper_end(1 / lo), False) if hi.is_zero() else UNKNOWN

    def __pow__(self, n: int) -> "Interval":
        if n <= 0:
            return (self**-n).reciprocal() if n else Interval(_ONE, _ONE, self.total)
        if n % 2:
            return self.increasing(lambda end: end**n if end.is_finite() else end)
        return abs(self).increasing(lambda end: end**n if end.is_finite() else end).clamped(_ZERO, INFINITY)


REALS = Interval(_MINUS_INFINITY, INFINITY)
UNKNOWN = REALS.with_total(False)
