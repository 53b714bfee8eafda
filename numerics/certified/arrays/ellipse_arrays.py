"""How well polynomials approximate a term in one variable, on many cells at once, from its size on Bernstein ellipses.

A piecewise term is continued from the piece that holds on the real cell, so a cell may end right beside a kink.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ....theory.terms.term import Term
from ..array import Array
from ..program import OPERATORS, Arithmetic, folded
from .interval_arrays import HALF, INTERVAL_ARRAYS, ONE, ZERO, Intervals, array_program

_REAL = INTERVAL_ARRAYS.operations
_UNKNOWN = Intervals(np.nan, np.nan)
Rectangle = tuple[Intervals, Intervals]


@dataclass(frozen=True)
class Continued:
    """A value on the real cell, and its continuation's two parts on the ellipse: bounded only if it is holomorphic."""

    real: Intervals
    re: Intervals
    im: Intervals

    def __neg__(self) -> "Continued":
        return Continued(-self.real, -self.re, -self.im)

    def __add__(self, other: "Value") -> "Continued":
        z = _lifted(other)
        return Continued(self.real + z.real, self.re + z.re, self.im + z.im)

    def __mul__(self, z: "Value") -> "Continued":
        if isinstance(z, Intervals):
            return Continued(self.real * z, self.re * z, self.im * z)
        return Continued(self.real * z.real, self.re * z.re - self.im * z.im, self.re * z.im + self.im * z.re)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: "Value") -> "Continued":
        return self * other.reciprocal()

    def reciprocal(self) -> "Continued":
        if_bounded = (self.re**2 + self.im**2).reciprocal().where(self.bounded)
        return Continued(self.real.reciprocal(), self.re * if_bounded, -self.im * if_bounded)

    def __pow__(self, n: int) -> "Value":
        if n <= 1:
            return self if n == 1 else (self**-n).reciprocal() if n else ONE
        square = Continued(self.real**2, self.re**2 - self.im**2, self.re * (self.im + self.im))
        return square ** (n // 2) * self if n % 2 else square ** (n // 2)

    @property
    def bounded(self) -> Array:
        return np.isfinite(self.re.magnitude) & np.isfinite(self.im.magnitude)


# Plain `Intervals` are values that do not depend on the variable.
Value = Continued | Intervals


def _lifted(x: Value) -> Continued:
    return x if isinstance(x, Continued) else Continued(x, x, ZERO)


def _exp(z: Continued) -> Rectangle:
    size = _REAL["exp"](z.re)
    return size * _REAL["cos"](z.im), size * _REAL["sin"](z.im)


def _log(z: Continued) -> Rectangle:
    return HALF * _REAL["log"](z.re**2 + z.im**2).where(z.re.lo > 0), _REAL["atan"](z.im / z.re)


def _parts(z: Any) -> Rectangle:
    return z.re, z.im


def _power(base: Value, exponent: Value) -> Rectangle:
    return _parts(_apply("exp", exponent * _apply("log", base)))


def _atan(z: Continued) -> Rectangle:
    (a, b), (c, d) = _log(Continued(ONE, ONE + z.im, -z.re)), _log(Continued(ONE, ONE - z.im, z.re))
    return HALF * (d - b), HALF * (a - c)


def _disc(size: Intervals) -> Rectangle:
    side = Intervals(-size.hi, size.hi)
    return side, side


def _erf(z: Continued) -> Rectangle:
    """The slope is at most 2 exp(im^2)/sqrt(pi), along the way from the real axis."""
    return _disc(ONE + abs(z.im + z.im) * _REAL["exp"](z.im**2))


def _bessel(order: Value, growth: Intervals) -> Rectangle:
    """For an integer order, Bessel's integral bounds J by exp|im| and I by exp|re|."""
    whole = isinstance(order, Intervals) and (order.lo == order.hi) & (order.lo == np.floor(order.lo))
    return _disc(_REAL["exp"](abs(growth)).where(whole))


def _choice(a: Value, b: Value, take_a: Array, take_b: Array) -> Rectangle:
    def chosen(x: Intervals, y: Intervals) -> Intervals:
        return Intervals(np.where(take_a, x.lo, y.lo), np.where(take_a, x.hi, y.hi)).where(take_a | take_b)

    a, b = _lifted(a), _lifted(b)
    return chosen(a.re, b.re), chosen(a.im, b.im)


def _larger(a: Value, b: Value) -> Value:
    if isinstance(a, Intervals) and isinstance(b, Intervals):
        return _REAL["max"](a, b)
    x, y = _lifted(a).real, _lifted(b).real
    return Continued(_REAL["max"](x, y), *_choice(a, b, x.lo >= y.hi, y.lo >= x.hi))


def _step(op: str) -> Callable[[Continued], Rectangle]:
    def constant(z: Continued) -> Rectangle:
        value = _REAL[op](z.real)
        return value.where(value.lo == value.hi), ZERO

    return constant


_CONTINUATIONS: dict[str, Callable[..., Rectangle]] = {
    "exp": _exp,
    "log": _log,
    "pow": _power,
    "sqrt": lambda z: _power(z, HALF),
    "sin": lambda z: (_REAL["sin"](z.re) * _REAL["cosh"](z.im), _REAL["cos"](z.re) * _REAL["sinh"](z.im)),
    "cos": lambda z: (_REAL["cos"](z.re) * _REAL["cosh"](z.im), -_REAL["sin"](z.re) * _REAL["sinh"](z.im)),
    "sinh": lambda z: (_REAL["sinh"](z.re) * _REAL["cos"](z.im), _REAL["cosh"](z.re) * _REAL["sin"](z.im)),
    "cosh": lambda z: (_REAL["cosh"](z.re) * _REAL["cos"](z.im), _REAL["sinh"](z.re) * _REAL["sin"](z.im)),
    "tan": lambda z: _parts(_apply("sin", z) / _apply("cos", z)),
    "tanh": lambda z: _parts(_apply("sinh", z + z) / (_apply("cosh", z + z) + ONE)),
    "atan": _atan,
    "erf": _erf,
    "erfc": lambda z: (_erf(z)[0] + ONE, _erf(z)[1]),
    "besselj": lambda v, z: _bessel(v, _lifted(z).im),
    "besseli": lambda v, z: _bessel(v, _lifted(z).re),
    "floor": _step("floor"),
    "ceiling": _step("ceiling"),
}


def _apply(op: str, *xs: Value) -> Value:
    real = _REAL[op](*(_lifted(x).real for x in xs))
    if all(isinstance(x, Intervals) for x in xs):
        return real
    re, im = _CONTINUATIONS[op](*xs) if op in _CONTINUATIONS else (_UNKNOWN, _UNKNOWN)
    # A bounded function of an argument that is not holomorphic is not holomorphic either.
    holomorphic = reduce(np.logical_and, (x.bounded for x in xs if isinstance(x, Continued)))
    return Continued(real, re.where(holomorphic), im)


_ELLIPSES: Arithmetic[Any] = Arithmetic(
    Intervals.of,
    {op: lambda *xs, op=op: _apply(op, *xs) for op in _REAL}
    | OPERATORS
    | {
        "abs": lambda x: abs(x) if isinstance(x, Intervals) else _larger(x, -x),
        "max": folded(_larger),
        "min": folded(lambda a, b: -_larger(-a, -b)),
    },
    lambda x, n: x**n,
    INTERVAL_ARRAYS.binder,
)


@dataclass(frozen=True)
class Decay:
    """On each cell the term is within `spread` of a constant, and within `sizes[i]` of one on the ellipse `rhos[i]`."""

    spread: Array
    rhos: Array
    sizes: Array

    def truncation(self, degree: int) -> Array:
        """Bounds the tail of the Chebyshev series (Trefethen, Approximation Theory and Approximation Practice, 8.2)."""
        factors = np.maximum(self.rhos ** -float(degree), 1e-290) * 2.001 / (self.rhos - 1)
        return (self.sizes * factors).min(axis=0)

    def distance(self, degree: int) -> Array:
        """Bounds the uniform distance from the polynomials of this degree."""
        return np.minimum(self.spread, self.truncation(degree))


def decay(term: Term, cells: Mapping[str, Intervals], name: str, rhos: Array) -> Decay:
    """In the variable `name`, while the others range over their real cells."""
    shape = np.broadcast_shapes(*(np.shape(cell.lo) for cell in cells.values()))
    rhos = np.reshape(rhos, (-1,) + (1,) * len(shape))
    cell = cells[name]
    across, up = ((rhos + sign / rhos) / 2 * cell.radius * (1 + 2**-20) for sign in (1, -1))
    centre = Intervals.rounded(cell.middle, cell.middle)
    z = Continued(cell, centre + Intervals(-across, across), Intervals(-up, up))
    (value,) = array_program(_ELLIPSES, term)({**cells, name: z})
    if isinstance(value, Intervals):
        return Decay(np.zeros(shape), rhos, np.zeros(rhos.shape[:1] + shape))
    with np.errstate(all="ignore"):
        sizes = np.hypot(value.re.radius, value.im.radius)
        return Decay(np.broadcast_to(value.real.radius, shape), rhos, np.broadcast_to(sizes, rhos.shape[:1] + shape))


def lebesgue_constant(degree: int) -> float:
    """Bounds it for the extreme points of a Chebyshev polynomial (Trefethen, Theorem 15.2)."""
    return 1.0001 + 2 / math.pi * math.log(degree + 1)


# From barely off the interval, for nearby poles, to far away, for polynomials.
MANY_RHOS = 1 + np.concatenate([np.geomspace(0.01, 30, 48), [1e2, 1e3, 1e5]])
FEW_RHOS = np.array([1.5, 2.5, 5.0, 12.0, 60.0, 1e5])
