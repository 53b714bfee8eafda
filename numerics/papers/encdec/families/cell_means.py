"""A model's L1 distance from mixtures, from the means of their difference on cells and from its L2 norm.

The means give a lower bound. By Pythagoras, the L2 norm says how much of the difference they miss, so no derivative is
bounded, and the cost does not depend on the target.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebint

from ....certified.arb import Ball, arb
from ....certified.array import Array
from ....certified.interval import Interval
from ..model import Model, rounded_width
from ..rectangles import PAD, TINY
from ..response import chebyshev_coefficients
from .inner_products import working_precision
from .mixture import Mixture, Mode, Row
from .mode_floats import ROUNDING, DampedWave

_LEAST_TABLE, _CELLS_PER_STATE = 32, 4
# The levels that are tried for the upper bound, as shares of the L2 norm, and on every so many cells.
_LEVELS, _STRIDE = 2.0 ** -np.arange(8), 7


def chebyshev_cells(cells: int) -> tuple[Array, Array]:
    """The right ends of cells that cover [0, 1] and shrink toward its ends, and their lengths."""
    step = math.pi / (2 * cells)
    return np.sin(step * np.arange(1, cells + 1)) ** 2, np.sin(step * np.arange(1, 2 * cells, 2)) * math.sin(step)


@lru_cache(maxsize=8)
def _basis_integrals(width: int) -> tuple[Array, Array]:
    """Row n holds the integrals of q_n from 0 to each end of a cell. And for each row, their possible error."""
    cells, series = _CELLS_PER_STATE * width, np.array(chebyshev_coefficients(width).tolist(), dtype=float)
    turns = np.outer(np.arange(width + 2), np.arange(cells - 1, -1, -1)) % (2 * cells)
    return chebint(series, lbnd=-1, scl=0.5, axis=1) @ np.cos(turns * (math.pi / cells)), ROUNDING * abs(series).sum(1)


def _steps(modes: list[Mode], weights: Array, alpha: int, factors: Array) -> tuple[Array, Array, Array]:
    """The sums `weights` of the modes, and then the polynomials `factors`, as rows of means on the cells.

    Also the lengths of the cells, and for each row the L2 norm of its possible error.
    """
    width = factors.shape[1]
    table, table_errors = (part[:width] for part in _basis_integrals(rounded_width(width, _LEAST_TABLE)))
    ends, lengths = chebyshev_cells(table.shape[1])
    times = -(alpha + 1) * np.log(ends)
    values, errors = np.array([DampedWave.of(mode, -1).at(times) for mode in modes]).swapaxes(0, 1)
    integrals = np.vstack([weights @ values / -(alpha + 1), factors @ table])
    drifts = np.append(abs(weights) @ errors.max(axis=1), abs(factors) @ table_errors)
    return np.diff(integrals, prepend=0) / lengths, lengths, 2 * drifts * math.sqrt((1 / lengths).sum())


def _from_means(sizes: Array, rows: Array, columns: Array, drift: float, square: Ball) -> tuple[float, float]:
    """The L1 norm of a function with that squared L2 norm, whose means have these sizes to within `drift` in L2."""
    mean, norm = rows @ sizes @ columns, math.sqrt(float(square.abs_upper())) * PAD + TINY
    missed = max(0.0, norm**2 - max(0.0, math.sqrt(rows @ sizes**2 @ columns) / PAD - drift) ** 2)

    def excess(level: float, stride: int = 1) -> float:
        """Integrate |x| <= (x^2/w + w)/2, where on each cell w is the larger of its size and the level."""
        shortfall = np.maximum(level - sizes[::stride, ::stride], 0)
        return (stride**2 * rows[::stride] @ shortfall**2 @ columns[::stride] + missed) / (2 * level)

    level = min(norm * _LEVELS, key=lambda level: excess(level, _STRIDE))
    return max(0.0, mean / PAD - drift), min(norm, (mean + excess(level)) * PAD + drift)


def mixture_error(channels: Sequence[Mixture], model: Model, squared_distances: Sequence[Ball]) -> Interval:
    """The L1 norm of rho less the kernel of the model with these P and Q and the exact W and b. Channels add."""
    row, low, high = Row.of(channels), 0.0, 0.0
    left, rows, left_drifts = _steps(row.firsts, np.eye(len(row.firsts)), row.alpha, model.P.T)
    left_norms = np.sqrt(left**2 @ rows)
    for weights, block, square in zip(row.weights.astype(float), model.blocks, squared_distances, strict=True):
        right, columns, right_drifts = _steps(row.seconds, weights, row.alpha, -model.Q[:, block])
        drift = left_drifts @ (np.sqrt(right**2 @ columns) + right_drifts) + left_norms @ right_drifts
        ends = _from_means(abs(left.T @ right), rows, columns, float(drift) * PAD, square)
        low, high = low + ends[0], high + ends[1]
    with working_precision():
        return Interval(arb(float(low / PAD)), arb(float(high * PAD))) * Interval.of(model.c0**2)
