"""Gamma of mixtures, from tables in one variable. Coarser than the general search, and its cost hardly varies."""

from functools import lru_cache

import numpy as np

from ....certified.arb import arb
from ....certified.array import Array
from ....certified.interval import Interval
from ..rectangles import PAD
from .mixture import Mixture, Mode, Row
from .mode_floats import ROUNDING, DampedWave

HORIZON, CELLS = 64, 160


def time_grid(horizon: float = HORIZON, cells: int = CELLS) -> Array:
    """Dense near 0, where fast modes have their peaks."""
    return horizon * np.linspace(0, 1, cells + 1) ** 3


@lru_cache(maxsize=1024)
def _tables(mode: Mode, order: int) -> tuple[Array, Array]:
    """Middles and radii of exp(x) times the mode's derivative: at the breaks, and on the cells between and beyond."""
    wave, breaks = DampedWave.of(mode, order).weighted(), time_grid()
    (values, errors), cells = wave.at(breaks), wave.ranges(breaks)
    return np.array([values, cells.middle]), np.array([errors, cells.radius])


def _side(modes: list[Mode], order: int) -> list[Array]:
    """Middles and radii, each of shape (2, modes, cells)."""
    return [np.stack(part, axis=1) for part in zip(*(_tables(mode, order) for mode in modes), strict=True)]


def mixture_gamma(*channels: Mixture) -> Interval:
    """The least constant in (36)."""
    row, low, high = Row.of(channels), 0.0, 0.0
    firsts, seconds = ([_side(modes, k) for k in range(row.alpha + 1)] for modes in (row.firsts, row.seconds))
    for weights in row.weights.astype(float):
        for order, (plain, plain_radii) in enumerate(seconds):
            g, dg = weights @ plain, abs(weights) @ (plain_radii + ROUNDING * abs(plain))
            for f, df in firsts[: len(firsts) - order]:
                sizes = abs(f.mT @ g)
                spreads = np.hstack([abs(f), df]).mT @ np.hstack([dg, abs(g) + dg])
                low = max(low, (sizes[0] - PAD * spreads[0]).max())
                high = np.fmin(np.maximum(high, (sizes[1] + spreads[1]).max()), np.inf)  # A NaN says nothing.
    return Interval(arb(float(low / PAD)), arb(float(high * PAD)))
