"""Gamma of a mixture, from tables in one variable. Coarser than the general search, and its cost hardly varies."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from .....theory.terms.term import call, mul, num, sym
from ....certified.arb import arb
from ....certified.arrays.interval_arrays import Intervals, between, enclose_arrays
from ....certified.derivative import derivative
from ....certified.interval import Interval
from .mixture import Mixture, Mode

_HORIZON, _CELLS = 64, 384
_BREAKS = _HORIZON * np.linspace(0, 1, _CELLS + 1) ** 3
# Far more than the rounding of a product of matrices with a few dozen terms in each entry.
_ROUNDING = 2.0**-40


@lru_cache(maxsize=256)
def _tables(mode: Mode, order: int) -> tuple[Intervals, Intervals]:
    """exp(x) times the mode's derivative: at the breaks, and on the cells between them and beyond."""
    x, slack = sym("x"), mode.rate - 1
    weighted = mul(*replace(mode, rate=slack).at(x, Fraction(1)))
    for _ in range(order):
        weighted = derivative(weighted, "x") - weighted
    # From x = 1 on, each derivative costs at most this factor, and x^power exp(-slack x) peaks at power/slack.
    peak, factor = num(max(_HORIZON, mode.power / slack)), num(mode.rate + mode.frequency + mode.power)
    far = enclose_arrays(factor**order * peak**mode.power * call("exp", -slack * peak), {}).hi
    cells = enclose_arrays(weighted, {"x": between(_BREAKS)})
    at_breaks = enclose_arrays(weighted, {"x": Intervals(_BREAKS, _BREAKS)})
    return at_breaks, Intervals(np.append(cells.lo, -far), np.append(cells.hi, far))


def _sizes(mixture: Mixture, orders: tuple[int, int], table: int) -> tuple[np.ndarray, np.ndarray]:
    """The size of one derivative of rho on the grid, and how far that may be off."""
    first = [Intervals.of(weight) * _tables(mode, orders[0])[table] for weight, mode, _ in mixture.products]
    second = [_tables(mode, orders[1])[table] for _, _, mode in mixture.products]
    (f, g), (df, dg) = (
        [np.array([getattr(row, part) for row in side]) for side in (first, second)] for part in ("middle", "radius")
    )
    spread = np.vstack([abs(f), df]).T @ np.vstack([dg + _ROUNDING * abs(g), abs(g) + dg])
    return abs(f.T @ g), spread * (1 + _ROUNDING)


def mixture_gamma(*channels: Mixture) -> Interval:
    """The least constant in (36)."""
    low = high = 0.0
    for mixture in channels:
        for orders in ((k, j) for k in range(mixture.alpha + 1) for j in range(mixture.alpha + 1 - k)):
            low = max(low, np.subtract(*_sizes(mixture, orders, 0)).max())
            high = max(high, np.add(*_sizes(mixture, orders, 1)).max())
    return Interval(arb(float(low)), arb(float(high)))
