"""The instances of Proposition 5.1, whose R_n is exact or tightly enclosed for any n, and what is measured on them."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ....numerics.certified.arb import arb, ball, precision
from ....numerics.certified.array import Array
from ....numerics.certified.interval import Interval
from ....numerics.papers.rademacher.finite import Finite, Matrix
from ....numerics.papers.rademacher.lattice_walks import Walk
from ....numerics.papers.rademacher.site_problem import BITS
from ....numerics.papers.rademacher.whole_kernels import DotProduct, axes_complexity, signed, total_distance
from ...checks.kinds.bound import Quantities
from . import measures
from .site_measures import compared_walk

# The dot product is only semidefinite, so the kernel has this multiple of a Gaussian added to it.
_RIDGE = Fraction(1, 2**60)
_KERNEL = "<x, t> + 2^-60 exp(-|x - t|^2)"


@dataclass(frozen=True)
class OnACube:
    """X is the least cube about the origin that holds `points`, which mu weighs by `odds`."""

    points: Matrix
    odds: tuple[int, ...]
    n: int

    def describe(self) -> dict[str, str]:
        points = str([list(point) for point in self.points])
        return {"K": f"{_KERNEL} on a cube", "points": points, "odds": str(list(self.odds)), "n": str(self.n)}


@dataclass(frozen=True)
class OnABall:
    """X is the unit ball in n dimensions, and mu is uniform on the n unit vectors."""

    n: int

    def describe(self) -> dict[str, str]:
        return {"K": f"{_KERNEL} on the unit ball", "mu": "uniform on n unit vectors", "n": str(self.n)}


Instance = OnACube | OnABall | Finite
Walks = Callable[[DotProduct, Array, int], Counter[Walk]]


def as_defined(kernel: DotProduct, odds: Array, n: int) -> Counter[Walk]:
    """The coordinates of the signed sum in (2.3)."""
    return signed(kernel.walks(odds, n))


def _uniform_nodes(kernel: DotProduct, odds: Array, n: int) -> Counter[Walk]:
    return as_defined(kernel, np.ones_like(odds), n)


def _draws_used_twice(kernel: DotProduct, odds: Array, n: int) -> Counter[Walk]:
    walks = as_defined(kernel, odds, max(1, n // 2))
    return walks + walks


WRONG: dict[str, Walks] = {
    "every sign +1": DotProduct.walks,
    "nodes that ignore mu": _uniform_nodes,
    "each draw used twice": _draws_used_twice,
}


def sizes(instance: Instance) -> Mapping[str, int]:
    if isinstance(instance, OnACube):
        return {"n": instance.n, "d": len(instance.points[0]), "sites": len(instance.points)}
    if isinstance(instance, OnABall):
        return {"n": instance.n, "d": instance.n, "sites": instance.n}
    return {"n": instance.n, "sites": len(instance.odds)}


def _with_the_ridge(complexity: Interval, diagonal: int, trace: Fraction, dimension: int, n: int) -> Quantities:
    """From the dot product's values. It has rank d, so its largest eigenvalue is at least its trace over d."""
    return {
        "R": complexity + Interval.of(arb(0, ball(_RIDGE * n))),
        "s_K": Interval.of(ball(diagonal + _RIDGE).sqrt()),
        "trace": trace + _RIDGE,
        "l_1": trace / dimension,
        "n": n,
    }


def _on_two_points(problem: Finite, walks_of: Walks) -> Quantities:
    """The larger of |u| and |v| is the mean of |u + v| and |u - v|."""
    points = tuple((u + v, u - v) for u, v in problem.kernel)
    walks = walks_of(DotProduct(points), np.array(problem.odds), problem.n)
    complexity = total_distance(walks) / Interval.of(2 * problem.unit * ball(problem.n).sqrt())
    return {**measures.spectrum(problem), "R": complexity}


def quantities(walks_of: Walks, instance: Instance) -> Quantities:
    n = instance.n
    with precision(BITS):
        if isinstance(instance, OnABall):
            return _with_the_ridge(axes_complexity(n, n), 1, Fraction(1), n, n)
        if isinstance(instance, Finite):
            return _on_two_points(instance, walks_of) if len(instance.odds) == 2 else measures.trace(instance)
        points, odds = np.array(instance.points), np.array(instance.odds)
        side, dimension = int(abs(points).max()), points.shape[1]
        walks = walks_of(DotProduct(instance.points), odds, n)
        complexity = total_distance(walks) * Interval.of(side / ball(n).sqrt())
        trace = Fraction(int(odds @ (points**2).sum(axis=1)), int(odds.sum()))
        found = _with_the_ridge(complexity, side**2 * dimension, trace, dimension, n)
        return {**found, **compared_walk(next(iter(walks)))}
