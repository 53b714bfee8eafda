"""N(w)/w^k as an analytic function of x = w or x = w^2, evaluated across x = 0 by its power series."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from ....theory.terms.term import Term, substitute, sym
from ...certified.arb import NAN, Ball, acb, acb_poly, arb, arb_poly, current_precision, precision
from ...certified.array import Array
from ...certified.balls import complex_balls
from ...certified.enclosure import enclose
from ...certified.interval import Interval
from ...certified.interval_functions import restricted
from ...certified.program import compiled
from ...certified.taylor import taylor_coefficients
from .form import Special, form_of

W = sym("w")
_TERMS = 96
_RADII = [2.0**k for k in range(3, -12, -1)]
_MAX_GROWTH = 2**20
_MAX_SPLITS = 8
_SERIES_SHARE = 2.0**-4


def _complex_value(numerator: Term, w: acb) -> acb:
    return compiled((numerator,), complex_balls())({"w": w})[0]


@lru_cache(maxsize=256)
def disc(numerator: Term) -> tuple[float, Ball] | None:
    """A radius within which the term is holomorphic in w and not huge, and a bound on it there."""
    with precision(64):
        bounds = [_complex_value(numerator, acb(arb(0, r), arb(0, r))).abs_upper() for r in _RADII]
    limit = _MAX_GROWTH * bounds[-1].max(arb(1))
    return next(((r, bound) for r, bound in zip(_RADII, bounds, strict=True) if bound < limit), None)


@dataclass(frozen=True)
class _Series:
    """The function is within `tail` of the polynomial for |x| <= reach."""

    polynomial: arb_poly
    reach: Ball
    tail: Ball

    def around(self, x: Any) -> Any:
        """On a real or a complex ball. In centred form, since Horner's rule alone is poor on a wide ball."""
        polynomial = acb_poly(self.polynomial) if isinstance(x, acb) else self.polynomial
        centre, slope = x.mid(), polynomial.derivative()
        offset, error = x - centre, arb(0, self.tail)
        value = polynomial(centre) + offset * (slope(centre) + offset * slope.derivative()(x) / 2)
        return value + (acb(error, error) if isinstance(x, acb) else error)


class Regular(Special):
    """Derivative number `order`, in x, of numerator(w)/w^zeros, where x = w^root. The quotient is even if root is 2."""

    numerator: Term
    zeros: int
    root: int
    order: int

    def __new__(cls, numerator: Term, zeros: int, root: int, order: int = 0) -> "Regular":
        self = super().__new__(cls, f"regular[{numerator}, {zeros}, {root}, {order}]")
        self.numerator, self.zeros, self.root, self.order = numerator, zeros, root, order
        return self

    def slope(self) -> "Regular":
        return Regular(self.numerator, self.zeros, self.root, self.order + 1)

    @property
    def formula(self) -> Term:
        """In the variable x, away from 0."""
        return _formula(self)

    @property
    def reach(self) -> Ball:
        return _series(self, current_precision()).reach

    def on_balls(self, x: Array, evaluate: Callable[[Term, Array], Array]) -> Array:
        """`evaluate` gives a term in x on a vector of balls."""
        series, flat = _series(self, current_precision()), np.asarray(x, dtype=object).ravel()
        # Arb's radii take care of the cancellation in the formula, which is quicker than the series.
        near = (abs(flat) < np.array(series.reach * _SERIES_SHARE)).astype(bool)
        values = np.empty_like(flat)
        values[near] = [series.polynomial(ball) + arb(0, series.tail) for ball in flat[near]]
        if not near.all():
            values[~near] = evaluate(self.formula, flat[~near])
        return values.reshape(np.shape(x))[()]

    def inside(self, x: Interval) -> Interval:
        """The part of x where the series or the formula has a real value."""
        return x if self.root == 1 else restricted(x, -self.reach)

    def on_interval(self, x: Interval) -> Interval:
        series, x = _series(self, current_precision()), self.inside(x)
        ends = [x.lo, *(end for k in range(-8, 9) if x.lo < (end := series.reach * k / 8) < x.hi), x.hi]
        images = [
            Interval.of(series.around(piece.ball))
            if abs(piece).hi <= series.reach
            else enclose(self.formula, {"x": piece})
            for piece in map(Interval, ends, ends[1:])
        ]
        image = reduce(Interval.hull, images)
        return image.with_total(image.total and x.total)

    def on_complex(self, z: acb, splits: int = _MAX_SPLITS) -> acb:
        """Finite only where the function is holomorphic."""
        series = _series(self, current_precision())
        if self.order or not z.is_finite():
            return acb(NAN, NAN)
        if z.abs_upper() <= series.reach:
            return series.around(z)
        if z.abs_lower() > series.reach / 4 or not splits:
            # The quotient is even, so either square root will do.
            w = z if self.root == 1 else z.sqrt(analytic=True) if z.real.mid() > 0 else 1j * (-z).sqrt(analytic=True)
            value = _complex_value(self.numerator, w) * (1 / w) ** self.zeros
            if value.is_finite() or not splits:
                return value
        first, second = _halves(z)
        value = self.on_complex(first, splits - 1)
        return value.union(self.on_complex(second, splits - 1)) if value.is_finite() else value


def _halves(z: acb) -> list[acb]:
    wide = z.real.rad() > z.imag.rad()
    part = z.real if wide else z.imag
    halves = [part.mid().union(end) for end in (part.lower(), part.upper())]
    return [acb(half, z.imag) if wide else acb(z.real, half) for half in halves]


@lru_cache(maxsize=512)
def _formula(function: Regular) -> Term:
    quotient = substitute(function.numerator / W**function.zeros, {"w": sym("x") ** Fraction(1, function.root)})
    return form_of(quotient).derivative("x", function.order).term


@lru_cache(maxsize=128)
def _coefficients(numerator: Term, length: int, _bits: int) -> list[Ball]:
    return taylor_coefficients(numerator, {"w": [arb(0), arb(1)]}, length)


@lru_cache(maxsize=512)
def _series(function: Regular, bits: int) -> _Series:
    found = disc(function.numerator)
    assert found is not None
    radius, bound = arb(found[0]), found[1]
    zeros, root, order = function.zeros, function.root, function.order
    polynomial = arb_poly(_coefficients(function.numerator, zeros + root * _TERMS, bits)[zeros::root])
    for _ in range(order):
        polynomial = polynomial.derivative()
    # Cauchy's estimate. The ratio is at most 1/2, so the terms left out add up to less than four times the first.
    ratio, limit = arb(2) ** -((bits + 24) // _TERMS + 1), radius**root
    tail = 4 * bound / radius**zeros * (_TERMS / limit) ** order * ratio ** (_TERMS - order)
    return _Series(polynomial, ratio * limit, tail.upper())
