"""The fewest nodes that a search finds for a tolerance."""

import math
from collections.abc import Callable

from ...certified.arrays.interval_arrays import Intervals
from .construction import Builder, Construction
from .examined_problem import CERTIFIED_DIMENSIONS

_RESOLUTION = 1.04


def fewest_nodes(
    builder: Builder, build: Callable[[int], Construction], tolerance: float, most: int
) -> tuple[Construction, bool]:
    """Grow the count, then bisect. If nothing meets the tolerance, the most accurate attempt comes back with False.

    Past three dimensions, where no upper bound is certified, the tolerance is held against the estimate.
    """
    attempts: list[Construction] = []
    uncertifiable: list[Intervals] = []

    def meets(count: int) -> bool:
        attempts.append(built := build(count))
        if builder.estimate(built) > tolerance or builder.target.dimension > CERTIFIED_DIMENSIONS:
            return builder.estimate(built) <= tolerance
        error = builder.error(built)
        if error.hi > tolerance > 8 * builder.estimate(built):
            uncertifiable.append(error)
        return bool(error.hi <= tolerance)

    failed, count = 0, min(4, most)
    while not meets(count):
        # More nodes are no help once the certificate, and not the error, is what exceeds the tolerance.
        if count == most or len(uncertifiable) > 1:
            return min(attempts, key=builder.estimate), False
        failed, count = count, min(most, count * (4 if builder.estimate(attempts[-1]) > 16 * tolerance else 2))
    best = attempts[-1]
    while len(best.nodes) > max(failed + 1, failed * _RESOLUTION):
        count = max(failed + 1, math.isqrt(failed * len(best.nodes)))
        if meets(count):
            best = attempts[-1]
        else:
            failed = count
    return best, True
