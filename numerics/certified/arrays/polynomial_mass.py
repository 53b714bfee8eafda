"""The integral of the absolute value of a piecewise polynomial in two variables."""

from functools import cache

import numpy as np

from ..arb import precision
from ..array import Array
from ..legendre import NODE_BITS, legendre_rule, legendre_table

_MAX_LEVELS = 12
_MAX_COEFFICIENTS = 6_000_000
# Each change of basis is an isometry of order at most 32, which float64 applies to within 3e-13 of the norm.
_ROUNDING = 1e-11
_SETTLED_SHARE, _DROPPED_SHARE = 1 / 16, 1 / 64  # Of the allowed error, at each level.


@cache
def _transforms(order: int) -> tuple[Array, Array]:
    """To Legendre coefficients from values at the Gauss nodes; and from coefficients to those on the two halves."""
    with precision(NODE_BITS):
        nodes, weights = legendre_rule(order)
        analysis = (legendre_table(nodes, order) * weights[:, None]).T
        halving = [analysis @ legendre_table((nodes + side) / 2, order) for side in (0, 1)]
    return analysis.astype(float), np.vstack(halving).astype(float)


def absolute_integral(values: Array, areas: Array, rtol: float) -> tuple[float, float]:
    """`values[c]` holds a polynomial at the Gauss nodes of a cell with area `areas[c]`. Aims at a relative gap `rtol`.

    On a piece where the polynomial keeps its sign the integral is exact. Elsewhere it lies between the size of the mean
    and the root mean square, and the piece is quartered.
    """
    analysis, halving = _transforms(values.shape[-1])
    pieces = analysis @ values @ analysis.T
    low = high = 0.0
    slack = _ROUNDING * float(areas @ np.linalg.norm(pieces, axis=(1, 2)))
    for level in range(_MAX_LEVELS + 1):
        order = pieces.shape[-1]
        peaks, means = np.sqrt(2 * np.arange(order) + 1), abs(pieces[:, 0, 0])
        keeps_sign = 2 * means >= abs(pieces) @ peaks @ peaks
        lows, highs = areas * means, areas * np.where(keeps_sign, means, np.linalg.norm(pieces, axis=(1, 2)))
        gaps, allowed = highs - lows, rtol * (low + lows.sum())
        ranked = np.argsort(gaps)
        settled = int(np.searchsorted(np.cumsum(gaps[ranked]), allowed * _SETTLED_SHARE, side="right"))
        settled = max(settled, len(ranked) - _MAX_COEFFICIENTS // (4 * order**2))
        if level == _MAX_LEVELS or high - low + gaps.sum() + 2 * slack <= allowed:
            settled = len(ranked)
        done, open_ = ranked[:settled], ranked[settled:]
        low, high = low + lows[done].sum(), high + highs[done].sum()
        if not len(open_):
            break
        pieces, areas = _quartered(pieces[open_], halving), np.repeat(areas[open_] / 4, 4)
        pieces, dropped = _truncated(pieces, areas, allowed * _DROPPED_SHARE)
        slack += dropped
    return max(0.0, float(low - slack)), float(high + slack)


def _quartered(pieces: Array, halving: Array) -> Array:
    order, full = pieces.shape[-1], halving.shape[-1]
    both = np.vstack([halving[:order, :order], halving[full : full + order, :order]])
    return (both @ pieces @ both.T).reshape(-1, 2, order, 2, order).swapaxes(2, 3).reshape(-1, order, order)


def _truncated(pieces: Array, areas: Array, allowed: float) -> tuple[Array, float]:
    """Without the highest degrees while their L^1 norm, which is returned, stays within what is allowed."""
    dropped = 0.0
    while pieces.shape[-1] > 2:
        last = float(
            areas @ np.hypot(np.linalg.norm(pieces[:, -1], axis=1), np.linalg.norm(pieces[:, :-1, -1], axis=1))
        )
        if dropped + last > allowed:
            break
        pieces, dropped = pieces[:, :-1, :-1], dropped + last
    return pieces, dropped
