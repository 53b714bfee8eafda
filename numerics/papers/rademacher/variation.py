"""The integral of a signed density's size, whose kinks may run in any direction."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from ....theory.terms.term import Term
from ...certified.arrays.cubature import interpolant
from ...certified.arrays.interval_arrays import EPSILON, Intervals
from .bases import Hats, grid_masses

_GRID = 4_500_000
_MOST_CELLS = 4096
_PRECISION = 1e-14


def total_variation(density: Term, names: Sequence[str], size: float, points: int) -> Intervals:
    """Over the unit cube, for a density that is at most `size` in size.

    Hat functions sum to 1. Under each, the integral of the size is at least the size of the integral, and at most the
    root mean square. The two differ by the square of the cells' width, as only the density and its square are needed.
    """
    names = [name for name in names if name in density.free] or names[:1]
    cells = min(_MOST_CELLS, 2 ** int(math.log2(_GRID ** (1 / len(names)) - 1)))
    moments = []
    for power in (1, 2):
        model = interpolant(density**power, names, _PRECISION * size**power, points)
        masses, rounding = grid_masses(model, [Hats(cells)] * len(names))
        moments.append((masses, rounding + model.error))
    (first, first_error), (second, second_error) = moments
    volumes = reduce(np.multiply.outer, [np.array([0.5, *[1] * (cells - 1), 0.5]) / cells] * len(names))
    # sqrt(q) <= sqrt(p) + (q - p)/(2 sqrt(p)), and a floor under p limits what the error in q can add.
    upper = min(
        np.sqrt(volumes * np.maximum(second, floor**2 * volumes)).sum() + second_error / (2 * floor)
        for floor in size * np.geomspace(1e-6, 1e-1, 6)
    )
    return Intervals.rounded(abs(first).sum() - first_error, upper, (first.size + 8) * EPSILON)
