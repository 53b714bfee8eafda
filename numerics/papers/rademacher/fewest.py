"""The fewest nodes that a search finds for a tolerance."""

import math
from collections.abc import Callable
from typing import Protocol, TypeVar

from ...certified.array import Array
from ...certified.arrays.interval_arrays import Intervals

_RESOLUTION = 1.04


class _HasNodes(Protocol):
    @property
    def nodes(self) -> Array: ...


Built = TypeVar("Built", bound=_HasNodes)
_Judged = TypeVar("_Judged", contravariant=True)


class Judge(Protocol[_Judged]):
    certifies: bool  # Whether `error` can have a useful upper end.

    def estimate(self, built: _Judged) -> float: ...

    def error(self, built: _Judged) -> Intervals: ...


def fewest_nodes(
    builder: Judge[Built], build: Callable[[int], Built], tolerance: float, most: int
) -> tuple[Built, bool]:
    """Grow the count, then bisect. If nothing meets the tolerance, the most accurate attempt comes back with False.

    Where no upper bound is certified, the tolerance is held against the estimate.
    """
    attempts: list[Built] = []
    uncertifiable: list[Intervals] = []

    def meets(count: int) -> bool:
        attempts.append(built := build(count))
        if builder.estimate(built) > tolerance or not builder.certifies:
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
