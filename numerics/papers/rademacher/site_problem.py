"""Problems whose density sits at finitely many sites, so that many nodes cost no more than a few."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Protocol

import numpy as np

from ...certified.arb import ball, precision
from ...certified.array import Array
from ...certified.arrays.interval_arrays import Intervals
from ...certified.interval import Interval

# The bounds of Theorems 3.1, 4.1 and 4.7 lie over 1.8 tau ||lambda||/sqrt(n) above a draw's mean error. By McDiarmid's
# inequality, the average error of this many draws then exceeds them with probability below 1e-11.
DRAWS = 16
WEIGHT_UNIT = 8
BITS = 192


class SiteKernel(Protocol):
    @property
    def sites(self) -> int: ...

    @property
    def tau(self) -> Interval: ...

    def suprema(self, rows: Array) -> Intervals:
        """For each row of whole coefficients, the largest size over x of their sum with K(x, site)."""
        ...

    def signed_sum(self, odds: Array, n: int) -> Interval:
        """R_n times sqrt(n)."""
        ...

    def describe(self) -> dict[str, str]: ...


def weight_layout(components: int, sites: int) -> tuple[Array, Array]:
    """Weight m at site j is a sign times an entry of one pattern: Walsh functions, and then those again on a shift."""
    m, j = np.arange(components)[:, None], np.arange(sites)
    return np.where(np.bitwise_count(m & j) % 2, -1, 1), (j + (m >> (sites - 1).bit_length())) % sites


def between_fractions(lo: Fraction, hi: Fraction) -> Interval:
    with precision(BITS):
        return Interval.between(ball(lo), ball(hi))


@dataclass(frozen=True)
class SiteProblem:
    """`odds`, and the first weight's `pattern` in eighths, repeat until each of the kernel's sites has an entry."""

    kernel: SiteKernel
    odds: tuple[int, ...]
    pattern: tuple[int, ...]
    k: int
    n: int
    mass: Fraction = Fraction(1)

    def describe(self) -> dict[str, str]:
        weight = f"[{', '.join(str(Fraction(entry, WEIGHT_UNIT)) for entry in self.pattern)}]"
        shown = {"odds": str(list(self.odds)), "mass": str(self.mass)}
        if self.k == 1:
            return self.kernel.describe() | shown | {"weight": weight, "n": str(self.n)}
        shown["weights"] = f"Walsh functions times shifts of {weight}"
        return self.kernel.describe() | shown | {"k": str(self.k), "n": str(self.n)}

    @cached_property
    def site_odds(self) -> Array:
        return np.resize(self.odds, self.kernel.sites)

    @cached_property
    def weights(self) -> Array:
        """In eighths, as an array (k, sites)."""
        signs, entries = weight_layout(self.k, self.kernel.sites)
        return signs * np.resize(self.pattern, self.kernel.sites)[entries]

    @property
    def unit(self) -> int:
        """What one node counts for in `residuals`."""
        return WEIGHT_UNIT * int(self.site_odds.sum())

    def generator(self) -> np.random.Generator:
        """The problem fixes its own draws, so that it can be measured again."""
        return np.random.default_rng(zlib.crc32(repr(self).encode()))

    def residuals(self, signed_counts: Array) -> Array:
        """Approximant less target at each site, in whole numbers. `signed_counts` sums the signs of its nodes."""
        return self.unit * signed_counts - self.n * self.site_odds * self.weights

    def errors(self, signed_counts: Array) -> list[tuple[Fraction, Fraction]]:
        """For each draw in an array (draws, k, sites), the ends of its sup error over all components."""
        found = self.kernel.suprema(self.residuals(signed_counts).reshape(-1, self.kernel.sites))
        ends = (end.reshape(-1, self.k).max(axis=1).tolist() for end in (found.lo, found.hi))
        return [(self.scaled(lo), self.scaled(hi)) for lo, hi in zip(*ends, strict=True)]

    def scaled(self, size: float) -> Fraction:
        """From the units of `residuals` to those of the error."""
        return Fraction(size) * self.mass / (self.unit * self.n)

    def complexity(self) -> Interval:
        with precision(BITS):
            return self.kernel.signed_sum(self.site_odds, self.n) / Interval.of(ball(self.n).sqrt())

    def rounding_floor(self) -> Fraction:
        """Bounds below the Euclidean norm of some component's residual, as every signed count is whole."""
        left = -self.residuals(np.zeros_like(self.weights)) % self.unit
        distances = np.minimum(left, self.unit - left).astype(object)
        return self.scaled(math.isqrt((distances**2).sum(axis=1).max()))


Construction = Callable[[SiteProblem], Array]


def drawn_counts(problem: SiteProblem, odds: Array, weights: Array) -> Array:
    """`DRAWS` times, n nodes by `odds` and then signs whose means are `weights`, as signed counts."""
    generator = problem.generator()
    nodes = generator.multinomial(problem.n, odds / odds.sum(), (DRAWS, 1))
    return 2 * generator.binomial(nodes, (1 + weights / WEIGHT_UNIT) / 2) - nodes


def proof_draws(problem: SiteProblem) -> Array:
    return drawn_counts(problem, problem.site_odds, problem.weights)
