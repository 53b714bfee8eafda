"""The continuous instances that the theorems are tried on."""

import math
from dataclasses import dataclass
from fractions import Fraction

from ....numerics.papers.rademacher.problem import Problem


@dataclass(frozen=True)
class Triple:
    """A kernel, a density and weights on [0, 1], as formulas in x and t, with a number of nodes.

    A weight may jump only at multiples of 1/4.
    """

    kernel: str
    density: str
    weights: tuple[str, ...]
    n: int

    @property
    def problem(self) -> Problem:
        return Problem.of([[0, 1]], self.kernel, self.density, self.weights)

    def describe(self) -> dict[str, str]:
        return {"K": self.kernel, "lambda": self.density, "weights": f"[{', '.join(self.weights)}]", "n": str(self.n)}


@dataclass(frozen=True)
class Digits:
    """K = 1 and lambda = 1 on [0, 1], and weight m is the sign of the mth binary digit."""

    n: int
    k: int

    def describe(self) -> dict[str, str]:
        return {"K": "1", "weights": "binary digits", "n": str(self.n), "k": str(self.k)}


@dataclass(frozen=True)
class Scattered:
    """lambda is uniform on at least n sites, and the sections are all the patterns of signs on them."""

    n: int
    sites: int

    def describe(self) -> dict[str, str]:
        return {"K": f"every pattern of signs on {self.sites} sites", "n": str(self.n)}


@dataclass(frozen=True)
class Block:
    """The class of `closed_forms.block_sum`, at the risk delta."""

    n: int
    p: Fraction
    delta: Fraction

    def describe(self) -> dict[str, str]:
        return {
            "class": f"free on a block of probability {self.p}",
            "n": str(self.n),
            "delta": f"e^{math.log(self.delta):.1f}",
        }
