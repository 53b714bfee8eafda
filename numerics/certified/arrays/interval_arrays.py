"""Terms on whole arrays of float64 intervals, for enclosures that need millions of evaluations.

An interval holds every value that the term takes where it is defined. Arithmetic and square roots rest on IEEE 754.
NumPy's elementary functions are taken to be within `LIBRARY_ERROR`, 64 units in the last place, which the tests check
against Arb. Every other function goes through Arb, one distinct argument at a time.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from ....theory.terms.term import PrivateOperation, Term, all_subterms
from ..arb import arb, precision
from ..array import Array
from ..enclosure import INTERVALS
from ..interval import UNKNOWN, Interval, UndefinedError
from ..program import OPERATORS, Arithmetic, Program, folded

EPSILON = 2.0**-52
LIBRARY_ERROR = 2.0**-46
_UNDERFLOW = 1e-300
_ARB_BITS = 80
# z^v K_v(z) for a number v > 0, which unlike its two factors is bounded and continuous at z = 0.
SCALED_BESSELK = PrivateOperation("scaled_besselk")


class Intervals:
    """The arrays `lo` and `hi` broadcast. An end that is NaN says nothing, and is stored as infinite."""

    __slots__ = ("hi", "lo")

    def __init__(self, lo: Array, hi: Array) -> None:
        self.lo, self.hi = np.fmax(lo, -np.inf), np.fmin(hi, np.inf)

    @staticmethod
    def rounded(lo: Array, hi: Array, error: float = EPSILON) -> "Intervals":
        """Around ends that were computed to a relative `error`."""
        return Intervals(lo - (abs(lo) * error + _UNDERFLOW), hi + (abs(hi) * error + _UNDERFLOW))

    @staticmethod
    def of(value: Interval | Fraction | int) -> "Intervals":
        interval = value if isinstance(value, Interval) else Interval.of(value)
        lo, hi = float(interval.lo), float(interval.hi)
        if interval.is_bounded and arb(lo) == interval.lo and arb(hi) == interval.hi:
            return Intervals(lo, hi)
        return Intervals.rounded(lo, hi)

    @property
    def middle(self) -> Array:
        return self.lo / 2 + self.hi / 2

    @property
    def radius(self) -> Array:
        """The distance from `middle`, as it is computed, to the farther end."""
        return np.fmin(np.maximum(self.hi - self.middle, self.middle - self.lo) * (1 + 2 * EPSILON), np.inf)

    @property
    def magnitude(self) -> Array:
        return np.maximum(-self.lo, self.hi)

    def rearranged(self, change: Callable[[Array], Array]) -> "Intervals":
        return Intervals(change(self.lo), change(self.hi))

    def where(self, known: Array) -> "Intervals":
        return self.rearranged(lambda end: np.where(known, end, np.nan))

    def increasing(self, function: Callable[[Array], Array], lo: float = -np.inf, hi: float = np.inf) -> "Intervals":
        """The image under one of NumPy's functions, which increases on its domain from `lo` to `hi`."""
        return Intervals.rounded(function(np.maximum(self.lo, lo)), function(np.minimum(self.hi, hi)), LIBRARY_ERROR)

    def clamped(self, lo: Array, hi: Array) -> "Intervals":
        return Intervals(np.maximum(self.lo, lo), np.minimum(self.hi, hi))

    def __neg__(self) -> "Intervals":
        return Intervals(-self.hi, -self.lo)

    def __abs__(self) -> "Intervals":
        return Intervals(np.maximum(np.maximum(self.lo, -self.hi), 0), self.magnitude)

    def __add__(self, other: "Intervals") -> "Intervals":
        if not isinstance(other, Intervals):
            return NotImplemented
        return Intervals.rounded(self.lo + other.lo, self.hi + other.hi)

    def __sub__(self, other: "Intervals") -> "Intervals":
        return self + -other

    def __mul__(self, other: "Intervals") -> "Intervals":
        if not isinstance(other, Intervals):
            return NotImplemented
        a, b, c, d = self.lo * other.lo, self.lo * other.hi, self.hi * other.lo, self.hi * other.hi
        lo, hi = np.minimum(np.minimum(a, b), np.minimum(c, d)), np.maximum(np.maximum(a, b), np.maximum(c, d))
        return Intervals.rounded(lo, hi)

    def __truediv__(self, other: Any) -> "Intervals":
        return self * other.reciprocal()

    def reciprocal(self) -> "Intervals":
        return Intervals.rounded(1 / self.hi, 1 / self.lo).where((self.lo > 0) | (self.hi < 0))

    def __pow__(self, n: int) -> "Intervals":
        if n <= 0:
            return (self**-n).reciprocal() if n else ONE
        return (self if n % 2 else abs(self)).increasing(lambda end: end * end if n == 2 else end ** float(n))


ZERO, ONE, HALF = Intervals(0.0, 0.0), Intervals(1.0, 1.0), Intervals(0.5, 0.5)


def _wave(x: Intervals, function: Callable[[Array], Array], peak: float) -> Intervals:
    """Sine or cosine, whose maxima are at (`peak` + 2k) pi."""
    pad = (x.magnitude + 1) * LIBRARY_ERROR
    first, last = np.ceil(x.lo / math.pi - peak - pad), np.floor(x.hi / math.pi - peak + pad)
    both, one, odd = ~(last <= first), last == first, first / 2 != np.floor(first / 2)
    a, b = function(x.lo), function(x.hi)
    lo = np.where(both | (one & odd), -1, np.minimum(a, b) - LIBRARY_ERROR)
    return Intervals(lo, np.where(both | (one & ~odd), 1, np.maximum(a, b) + LIBRARY_ERROR)).clamped(-1, 1)


def _power(base: Intervals, exponent: Intervals) -> Intervals:
    if np.ndim(exponent.lo) == 0 and exponent.lo == exponent.hi and float(exponent.lo).is_integer():
        return base ** int(exponent.lo)
    lo, hi = np.maximum(base.lo, 0), base.hi
    corners = np.broadcast_arrays(*(end**power for end in (lo, hi) for power in (exponent.lo, exponent.hi)))
    image = Intervals.rounded(np.min(corners, axis=0), np.max(corners, axis=0), LIBRARY_ERROR)
    return image.where((base.lo >= 0) | (np.ceil(exponent.lo) > exponent.hi))


def _scaled_besselk(order: Interval, z: Interval) -> Interval:
    def at(end: Any) -> Any:  # It decreases in z (DLMF 10.29.4) from this limit (DLMF 10.30.2).
        v = order.ball
        return end**v * end.bessel_k(v) if end > 0 else 2 ** (v - 1) * v.gamma()

    return z.decreasing(at)


def _through_arb(function: Callable[..., Interval]) -> Callable[..., Intervals]:
    @lru_cache(maxsize=2**16)
    def image(*ends: float) -> tuple[float, float]:
        try:
            with precision(_ARB_BITS):
                value = function(*(Interval(arb(lo), arb(hi)) for lo, hi in zip(ends[::2], ends[1::2], strict=True)))
        except UndefinedError:
            value = UNKNOWN
        return float(value.lo), float(value.hi)

    def coarsened(x: Intervals) -> list[Array]:
        """Widened by an eighth at most, to ends that many intervals share."""
        step = np.exp2(np.floor(np.log2((x.hi - x.lo) / 16)))
        wide = np.isfinite(step) & (step > x.magnitude * EPSILON)
        return [np.where(wide, np.floor(x.lo / step) * step, x.lo), np.where(wide, np.ceil(x.hi / step) * step, x.hi)]

    def on_arrays(*xs: Intervals) -> Intervals:
        ends = np.stack(np.broadcast_arrays(*(end for x in xs for end in coarsened(x))), axis=-1)
        rows = ends.reshape(-1, ends.shape[-1]).tolist()
        lo, hi = np.array([image(*row) for row in rows]).T.reshape(2, *ends.shape[:-1])
        return Intervals.rounded(lo, hi)

    return on_arrays


_VECTORISED: dict[str, Callable[..., Intervals]] = {
    "exp": lambda x: x.increasing(np.exp).clamped(0, np.inf),
    "log": lambda x: x.increasing(np.log, 0),
    "sqrt": lambda x: x.increasing(np.sqrt, 0).clamped(0, np.inf),
    "sin": lambda x: _wave(x, np.sin, 0.5),
    "cos": lambda x: _wave(x, np.cos, 0),
    "tan": lambda x: _wave(x, np.sin, 0.5) / _wave(x, np.cos, 0),
    "asin": lambda x: x.increasing(np.arcsin, -1, 1),
    "acos": lambda x: (-x).increasing(lambda end: np.arccos(-end), -1, 1),
    "atan": lambda x: x.increasing(np.arctan),
    "sinh": lambda x: x.increasing(np.sinh),
    "cosh": lambda x: abs(x).increasing(np.cosh),
    "tanh": lambda x: x.increasing(np.tanh).clamped(-1, 1),
    "floor": lambda x: x.rearranged(np.floor),
    "ceiling": lambda x: x.rearranged(np.ceil),
    "min": folded(lambda a, b: Intervals(np.minimum(a.lo, b.lo), np.minimum(a.hi, b.hi))),
    "max": folded(lambda a, b: Intervals(np.maximum(a.lo, b.lo), np.maximum(a.hi, b.hi))),
    "abs": Intervals.__abs__,
    "pow": _power,
    **OPERATORS,
    **{op: lambda op=op: Intervals.of(INTERVALS.operations[op]()) for op in ("pi", "E", "oo")},
}
_THROUGH_ARB = {
    op: _through_arb(function)
    for op, function in {**INTERVALS.operations, SCALED_BESSELK: _scaled_besselk}.items()
    if op not in _VECTORISED
}
INTERVAL_ARRAYS: Arithmetic[Intervals] = Arithmetic(
    Intervals.of, _VECTORISED | _THROUGH_ARB, Intervals.__pow__, lambda node, values: Intervals(np.nan, np.nan)
)


def is_slow(term: Term) -> bool:
    """Whether the term calls Arb for each element, at about a hundred times the usual cost."""
    return any(node.op in _THROUGH_ARB and node.free for node in all_subterms(term))


@lru_cache(maxsize=256)
def array_program(arithmetic: Arithmetic[Any], *terms: Term) -> Callable[[Mapping[str, Any]], list[Any]]:
    quiet = np.errstate(all="ignore")
    with precision(_ARB_BITS):
        return quiet(quiet(Program)(terms, arithmetic).__call__)


def enclose_arrays(term: Term, values: Mapping[str, Intervals]) -> Intervals:
    """The term on all the boxes that `values` broadcast to."""
    shape = np.broadcast_shapes(*(np.shape(value.lo) for value in values.values()))
    return array_program(INTERVAL_ARRAYS, term)(values)[0].rearranged(lambda end: np.broadcast_to(end, shape))


def tensor_grid(names: Sequence[str], axes: Sequence[Intervals]) -> dict[str, Intervals]:
    """Values that broadcast to the product of the one-dimensional `axes`."""
    los, his = (np.ix_(*ends) for ends in ([axis.lo for axis in axes], [axis.hi for axis in axes]))
    return {name: Intervals(lo, hi) for name, lo, hi in zip(names, los, his, strict=True)}


def between(breaks: Array) -> Intervals:
    """The cells of a partition."""
    return Intervals(breaks[:-1], breaks[1:])


def intervals_around(balls: Sequence[Any]) -> Intervals:
    return Intervals.rounded(np.array([float(x.lower()) for x in balls]), np.array([float(x.upper()) for x in balls]))
