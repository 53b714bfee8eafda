"""Exact complexities and errors, by enumeration, where the kernel takes finitely many values.

The space is a union of disjoint closed intervals, on each pair of which the kernel is constant. So it is continuous,
and no choice of nodes is left out. The density has mass 1.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...certified.array import Array

Matrix = tuple[tuple[int, ...], ...]


def _draws(odds: Sequence[int], count: int) -> Iterator[tuple[tuple[int, ...], Fraction]]:
    """Each multiset of `count` independent draws, with its probability."""
    total = sum(odds) ** count
    for drawn in itertools.combinations_with_replacement([i for i, chance in enumerate(odds) if chance], count):
        orders = math.factorial(count) // math.prod(map(math.factorial, Counter(drawn).values()))
        yield drawn, Fraction(orders * math.prod(odds[i] for i in drawn), total)


def _signs(count: int) -> Array:
    return np.array(list(itertools.product((1, -1), repeat=count)))


@dataclass(frozen=True)
class Finite:
    """K(x, t) is `kernel[x][t]`/`unit`, t has a probability proportional to `odds[t]`, and w_m is `weights[m][t]`/2."""

    kernel: Matrix
    odds: tuple[int, ...]
    n: int
    weights: Matrix = ()
    unit: int = 1
    label: str = ""  # Words for a kernel that is too large to print.

    def describe(self) -> dict[str, str]:
        kernel = self.label or str([list(row) for row in self.kernel]) + (f"/{self.unit}" if self.unit > 1 else "")
        law = "equal" if len(set(self.odds)) == 1 else str(list(self.odds))
        rows = [
            [str(Fraction(half, 2)) for half in row] if len(set(row)) > 1 else str(Fraction(row[0], 2))
            for row in self.weights
        ]
        weights = {"weights": str(rows).replace("'", "")} if rows else {}
        return {"K": kernel, "odds": law, "n": str(self.n)} | weights

    @property
    def tau(self) -> Fraction:
        return Fraction(max(1, int(abs(np.array(self.kernel)).max())), self.unit)

    @property
    def trace(self) -> Fraction:
        return Fraction(int(np.diag(self.kernel) @ self.odds), self.unit * sum(self.odds))

    def weighted(self, component: int) -> "Finite":
        """With the kernel (4.5)."""
        kernel = tuple(map(tuple, (np.array(self.kernel) * self.weights[component]).tolist()))
        return Finite(kernel, self.odds, self.n, unit=2 * self.unit)

    def signed_sum(self, nodes: Sequence[int]) -> Fraction:
        """The mean, over the signs, of the largest signed sum of the kernel at these nodes."""
        sums = _signs(len(nodes)) @ np.array(self.kernel)[:, list(nodes)].T
        return Fraction(int(abs(sums).max(axis=1).sum()), len(sums) * self.unit)

    def mean_signed_sum(self) -> Fraction:
        """R_n times sqrt(n)."""
        return sum((chance * self.signed_sum(nodes) for nodes, chance in _draws(self.odds, self.n)), Fraction(0))

    def _errors(self, nodes: Sequence[int]) -> Array:
        """For each component and each choice of signs, the sup error times `_scale`."""
        kernel = np.array(self.kernel)
        components = self.n * (np.array(self.weights) * self.odds) @ kernel.T
        sums = 2 * sum(self.odds) * _signs(self.n) @ kernel[:, list(nodes)].T
        return abs(components[:, None] - sums).max(axis=2)

    @property
    def _scale(self) -> int:
        return 2 * self.n * sum(self.odds) * self.unit

    def best_error(self) -> Fraction:
        """The least error of the form (4.23), over all nodes and signs."""
        choices = itertools.combinations_with_replacement(range(len(self.odds)), self.n)
        return Fraction(min(int(self._errors(nodes).min(axis=1).max()) for nodes in choices), self._scale)

    def rounding_error(self) -> Fraction:
        """With one node on each interval: the least sup distance from the weights' sum to a sum with signs."""
        kernel = np.array(self.kernel)
        gaps = (np.array(self.weights)[:, None] - 2 * _signs(len(self.odds))) @ kernel.T
        return Fraction(int(abs(gaps).max(axis=2).min(axis=1).max()), 2 * self.unit)

    def iid_law(self) -> dict[Fraction, Fraction]:
        """The law of the error when nodes are drawn, and then independent signs whose means are the weights."""
        law: dict[Fraction, Fraction] = {}
        for nodes, chance in _draws(self.odds, self.n):
            errors = self._errors(nodes)
            odds = (2 + np.array(self.weights)[:, None, list(nodes)] * _signs(self.n)).prod(axis=2)
            below = 0
            for level in np.unique(errors[odds > 0]).tolist():
                within = math.prod((odds * (errors <= level)).sum(axis=1).tolist())
                share, below = Fraction(within - below, 4 ** (self.n * len(self.weights))), within
                law[Fraction(level, self._scale)] = law.get(Fraction(level, self._scale), 0) + chance * share
        return law


def mean(law: dict[Fraction, Fraction]) -> Fraction:
    return sum((value * chance for value, chance in law.items()), Fraction(0))


def quantile(law: dict[Fraction, Fraction], risk: Fraction) -> Fraction:
    """The least value that is exceeded with probability at most `risk`."""
    values = sorted(law, reverse=True)
    tails = itertools.accumulate(law[value] for value in values)
    return next(value for value, tail in zip(values, tails, strict=True) if tail > risk)
