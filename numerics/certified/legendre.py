"""Gauss-Legendre rules and orthonormal Legendre polynomials on [0, 1], in balls."""

from functools import lru_cache

import numpy as np

from .arb import arb, current_precision
from .array import Array

NODE_BITS = 128  # For nodes and weights that will be rounded to floats.


def legendre_rule(order: int) -> tuple[Array, Array]:
    """The nodes, ascending, and the weights, as arrays of balls at the current precision."""
    return _rule(order, current_precision())


@lru_cache(maxsize=512)
def _rule(order: int, _bits: int) -> tuple[Array, Array]:
    pairs = np.array([arb.legendre_p_root(order, i, weight=True) for i in range(order)]).reshape(order, 2)
    return (1 - pairs[:, 0]) / 2, pairs[:, 1] / 2


def legendre_table(points: Array, count: int) -> Array:
    """Entry (i, k) is the orthonormal polynomial of degree k at the ball `points[i]`."""
    return np.array([[(2 * x - 1).legendre_p(k) * arb(2 * k + 1).sqrt() for k in range(count)] for x in points])
