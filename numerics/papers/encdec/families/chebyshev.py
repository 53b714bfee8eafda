"""Enclosures for Jackson's theorem on [0, 1], for f(x) the sum of c_j T_j(2x - 1) with whole c_j."""

from collections.abc import Sequence
from typing import Any

from ....certified.arb import arb, fmpq, fmpz_poly
from ....certified.interval import Interval

_SAMPLES = 32


def best_approximation(coefficients: Sequence[int], degree: int) -> Interval:
    """The sup distance from the polynomials of that degree. A coefficient of f - p is at most 4/pi times its sup."""
    rest = [abs(c) for c in coefficients[degree + 1 :]]
    return Interval.between(arb.pi() / 4 * max(rest, default=0), arb(sum(rest)))


def derivative_range(coefficients: Sequence[int], order: int) -> tuple[Interval, Interval]:
    """The sup of the absolute value of a derivative, and its oscillation. Each T_j's derivatives are largest at 1."""
    parts = [fmpz_poly.chebyshev_t(j)(fmpz_poly([-1, 2])) * c for j, c in enumerate(coefficients)]
    for _ in range(order):
        parts = [part.derivative() for part in parts]
    derivative: Any = sum(parts, fmpz_poly())
    values = [derivative(fmpq(i, _SAMPLES)) for i in range(_SAMPLES + 1)]
    sizes = [abs(part(1)) for part in parts]
    return (
        Interval.between(arb(max(map(abs, values))), arb(sum(sizes))),
        Interval.between(arb(max(values) - min(values)), arb(2 * sum(sizes[order + 1 :]))),
    )
