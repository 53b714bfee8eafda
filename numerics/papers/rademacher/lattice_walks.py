"""The mean distance from its start of a walk with whole steps, at a cost that hardly grows with their number.

For a whole s with |s| <= M, Fejer's kernel gives |s| = (1/M) sum of (1 - cos(s u))/(1 - cos u) over the M angles
u = pi (2j + 1)/M. So the mean is M/2 - (1/M) sum of Re phi(u)^n/(1 - cos u), where phi is one step's characteristic
function. Past M the formula falls short of |s| by at most 2 |s|, and Bernstein's inequality makes that rare.
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import mpmath
import numpy as np

from ...certified.arb import Ball, acb, acb_poly, arb, ball, precision
from ...certified.interval import Interval

_BITS, _DIGITS = 192, 45
_NEGLIGIBLE = 100  # Tails, and powers of phi, below exp(-this) are bounded and not summed.
_FLOAT_ERROR = 1e-10  # Far above that of |phi| in float64, for steps of up to some hundreds.


@dataclass(frozen=True)
class Walk:
    """n independent steps. Each of `steps` is a length and its odds."""

    steps: tuple[tuple[int, int], ...]
    n: int

    @staticmethod
    def of(steps: Iterable[tuple[int, int]], n: int) -> "Walk":
        odds: Counter[int] = Counter()
        for step, chance in steps:
            odds[step] += chance
        return Walk(tuple(sorted((+odds).items())), n)

    def with_fair_signs(self) -> "Walk":
        return Walk.of(((sign * step, chance) for step, chance in self.steps for sign in (1, -1)), self.n)

    def mean_distance(self) -> Interval:
        angles, polynomial = self._angles, self._polynomial
        with precision(_BITS):
            law, total = acb_poly([ball(chance) for chance in polynomial]), arb(0)
            for j in self._significant(angles):
                point = acb(arb(2 * j + 1) / angles).exp_pi_i()
                total += ((law(point) * point ** self.steps[0][0]) ** self.n).real / (1 - point.real)
            left_out = angles * arb(self._cutoff + _FLOAT_ERROR) ** self.n + self._shortfall(angles)
            return Interval.of(arb(angles) / 2 - 2 * total / angles + arb(0, left_out.upper()))

    def reference_distance(self) -> Any:
        """In mpmath, and at other angles."""
        angles = self._angles + 2
        with mpmath.workdps(_DIGITS):
            steps, odds = zip(*self.steps, strict=True)
            total = mpmath.mpf(0)
            for j in self._significant(angles):
                turn = mpmath.mpf(2 * j + 1) / angles
                phi = mpmath.fdot(odds, [mpmath.expjpi(step * turn) for step in steps]) / sum(odds)
                total += (phi**self.n).real / (1 - mpmath.cospi(turn))
            return angles // 2 - 2 * total / angles

    @cached_property
    def _chances(self) -> dict[int, Fraction]:
        total = sum(chance for _, chance in self.steps)
        return {step: Fraction(chance, total) for step, chance in self.steps}

    @property
    def _polynomial(self) -> list[Fraction]:
        """The chance of each step, from the least."""
        return [self._chances.get(step, Fraction(0)) for step in range(self.steps[0][0], self.steps[-1][0] + 1)]

    @cached_property
    def _spread(self) -> tuple[Fraction, Fraction, Fraction]:
        """The size of the walk's mean, its variance, and how far a step can be from its own mean."""
        mean = sum((step * chance for step, chance in self._chances.items()), Fraction(0))
        variance = sum(((step - mean) ** 2 * chance for step, chance in self._chances.items()), Fraction(0))
        return self.n * abs(mean), self.n * variance, max(abs(step - mean) for step in self._chances)

    @property
    def _farthest(self) -> int:
        return self.n * max(map(abs, self._chances))

    @cached_property
    def _angles(self) -> int:
        """M, which is even so that the angles pair off with their negatives."""
        drift, variance, jump = self._spread
        reach = drift + math.sqrt(2 * _NEGLIGIBLE * variance) + 2 * _NEGLIGIBLE * jump / 3
        return 2 * max(1, math.ceil(min(reach, self._farthest) / 2))

    def _shortfall(self, angles: int) -> Ball:
        if angles >= self._farthest:
            return arb(0)
        drift, variance, jump = self._spread
        gap = angles - drift
        return 4 * self._farthest * ball(-(gap**2) / (2 * variance + 2 * jump * gap / 3)).exp()

    @property
    def _cutoff(self) -> float:
        return math.exp(-_NEGLIGIBLE / self.n) - _FLOAT_ERROR

    def _significant(self, angles: int) -> list[int]:
        """The indices, in the first half, of the angles where |phi| may exceed the cutoff."""
        points = np.exp(1j * np.pi * np.arange(1, angles, 2) / angles)
        sizes = abs(np.polyval(np.array(self._polynomial, dtype=float), points))
        return np.flatnonzero(sizes > self._cutoff).tolist()
