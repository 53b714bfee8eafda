"""Kernels with whole values at the sites, whose sup errors are exact.

X is a union of disjoint closed intervals, on each pair of which the kernel is constant, as in `finite`.
"""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...certified.arb import ball, precision
from ...certified.array import Array
from ...certified.arrays.interval_arrays import Intervals
from ...certified.interval import Interval
from .binomial_sums import constant_sum
from .finite import Matrix
from .lattice_walks import Walk
from .site_problem import BITS


def _exactly(sizes: Array) -> Intervals:
    assert sizes.max() < 2**53
    return Intervals(sizes.astype(float), sizes.astype(float))


@dataclass(frozen=True)
class DotProduct:
    """K(x, t) = <x, t> for x in a cube, and t among `points`. Each of their `copies` has coordinates of its own.

    The supremum over x is an l1 norm. So R_n is a sum of the mean distances of walks, one for each coordinate.
    """

    points: Matrix
    copies: int = 1

    @property
    def sites(self) -> int:
        return self.copies * len(self.points)

    @property
    def dimension(self) -> int:
        return self.copies * len(self.points[0])

    @property
    def tau(self) -> Interval:
        return Interval.of(max(sum(map(abs, point)) for point in self.points))

    def describe(self) -> dict[str, str]:
        points = str([list(point) for point in self.points])
        if self.copies > 1:
            points += f" in {self.copies} orthogonal copies"
        return {"K": "<x, t> for x in a cube", "sites": points}

    def suprema(self, rows: Array) -> Intervals:
        sums = rows.reshape(len(rows), self.copies, -1) @ np.array(self.points)
        return _exactly(abs(sums).sum(axis=(1, 2)))

    def walks(self, odds: Array, n: int) -> Counter[Walk]:
        """Each coordinate of the sum of n nodes, before it has signs."""
        found: Counter[Walk] = Counter()
        total = int(odds.sum())
        for block, repeats in Counter(map(tuple, odds.reshape(self.copies, -1).tolist())).items():
            for coordinate in zip(*self.points, strict=True):
                found[Walk.of([*zip(coordinate, block, strict=True), (0, total - sum(block))], n)] += repeats
        return found

    def signed_sum(self, odds: Array, n: int) -> Interval:
        return total_distance(signed(self.walks(odds, n)))


def signed(walks: Counter[Walk]) -> Counter[Walk]:
    found: Counter[Walk] = Counter()
    for walk, repeats in walks.items():
        found[walk.with_fair_signs()] += repeats
    return found


def total_distance(walks: Counter[Walk]) -> Interval:
    with precision(BITS):
        return sum((walk.mean_distance() * Interval.of(repeats) for walk, repeats in walks.items()), Interval.of(0))


@dataclass(frozen=True)
class Walsh:
    """K(x, t) = (-1)^(the number of binary digits that are 1 in both), on 2^`digits` points.

    Its sections are orthogonal, so by Parseval a sup error is at least the Euclidean norm of the residual.
    """

    digits: int

    @property
    def sites(self) -> int:
        return 2**self.digits

    @property
    def tau(self) -> Interval:
        return Interval.of(1)

    def describe(self) -> dict[str, str]:
        return {"K": f"Walsh's, on {self.sites} points"}

    def suprema(self, rows: Array) -> Intervals:
        for _ in range(self.digits):
            even, odd = rows[:, ::2], rows[:, 1::2]
            rows = np.hstack([even + odd, even - odd])
        return _exactly(abs(rows).max(axis=1))

    def signed_sum(self, odds: Array, n: int) -> Interval:
        """At least that of the constant section, and at most Massart's bound for finitely many."""
        with precision(BITS):
            return Interval.between(ball(constant_sum(n)), (2 * n * ball(2 * self.sites).log()).sqrt())

    def bent_sites(self) -> Array:
        """Where the digits' two halves share an odd number of ones. Its Walsh sums, but the first, have one size."""
        side = math.isqrt(self.sites)
        high, low = np.divmod(np.arange(self.sites), side)
        return (np.bitwise_count(high & low) % 2).astype(int)


def axes_complexity(axes: int, n: int) -> Interval:
    """R_n for <x, t> on the unit ball, with t equally likely to be any of some unit vectors at right angles.

    It is the mean of sqrt(1 + u), where n (1 + u) is the squared length of the signed sum. For every u >= -1 that
    root lies between 1 + u/2 - u^2/2 and its cubic Taylor polynomial.
    """
    second = Fraction(2 * (n - 1), n * axes)
    third = Fraction(8 * (n - 1) * (n - 2), (n * axes) ** 2)
    with precision(BITS):
        return Interval.between(ball(1 - second / 2), ball(1 - second / 8 + third / 16))
