"""Hypothesis strategies that draw from the families in which the search looks for counterexamples."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ....numerics.certified.array import Array
from ....numerics.search.models.families import Chances, Family, Tensors, exact_array
from ....numerics.search.models.ridge_functions import PROFILES, Functions, RidgeFloats, Ridges
from ....theory.terms.sort import REAL, vector
from ....theory.terms.term import Term

_NUMBERS = st.fractions(-8, 8, max_denominator=8)
_SMOOTH_CONVEX = [
    name for name, profile in PROFILES.items() if profile.order >= 1 and profile.curvatures in ((0, 1), (0, 2))
]
_MAX_RIDGES, _MAX_OUTCOMES = 3, 4096


def _require_range(name: str, least: int, most: int) -> None:
    if not 1 <= least <= most:
        raise InvalidArgument(
            f"the {name} must be at least 1, and the least at most the greatest: not {least} and {most}"
        )


def _parameters(draw: st.DrawFn, family: Family) -> Array:
    return exact_array([draw(_NUMBERS) for _ in family.units])


def _gram(draw: st.DrawFn, size: int) -> Array:
    family = Tensors((size, size), "gram", draw(st.integers(1, size)))
    return family.floats(np, _parameters(draw, family))


def _chances(draw: st.DrawFn, count: int) -> Array:
    return Chances(count).floats(np, _parameters(draw, Chances(count)))


@st.composite
def positive_matrices(draw: st.DrawFn, min_size: int = 1, max_size: int = 4, definite: bool = False) -> Array:
    """Positive semidefinite matrices of every rank, as arrays of `Fraction`. Use `.astype(float)` for floats."""
    _require_range("sizes", min_size, max_size)
    size = draw(st.integers(min_size, max_size))
    shift = draw(st.fractions(Fraction(1, 8), 2, max_denominator=8)) if definite else Fraction(0)
    return _gram(draw, size) + shift * np.eye(size, dtype=int)


@dataclass(frozen=True, repr=False)
class SmoothConvexFunction:
    """Of vectors of floats. Its gradient is `smoothness`-Lipschitz."""

    size: int
    formula: Term
    smoothness: float
    _floats: RidgeFloats

    def __call__(self, x: Sequence[float] | Array) -> float:
        return float(self._floats.value(np.asarray(x, dtype=float)))

    def gradient(self, x: Sequence[float] | Array) -> Array:
        return self._floats.gradient(np.asarray(x, dtype=float))

    def __repr__(self) -> str:
        return f"x -> {self.formula.args[0]}"


@st.composite
def smooth_convex_functions(draw: st.DrawFn, min_size: int = 1, max_size: int = 3) -> SmoothConvexFunction:
    """A convex quadratic, plus up to three Huber, spline or hyperbolic ridges."""
    _require_range("sizes", min_size, max_size)
    size = draw(st.integers(min_size, max_size))
    ridges = Ridges(size, 2, draw(st.sampled_from(_SMOOTH_CONVEX)), draw(st.integers(0, _MAX_RIDGES)))
    p = _parameters(draw, family := Functions((vector(size),), REAL, ridges))
    _, _, square, parts = ridges.parts(p)
    square[:] = _gram(draw, size)[np.triu_indices(size)]
    for weight, _, _ in parts:
        weight[...] = abs(weight[()])
    floats = RidgeFloats(np, ridges, p.astype(float))
    smoothness = max(float(np.linalg.eigvalsh(hessian)[-1]) for hessian in floats.extreme_hessians())
    return SmoothConvexFunction(size, family.term([*p]), smoothness, floats)


@dataclass(frozen=True)
class FiniteRandomVariable:
    values: tuple[Fraction, ...]
    probabilities: tuple[Fraction, ...]  # They are positive, and add up to 1.

    @property
    def mean(self) -> Fraction:
        return sum((p * x for p, x in zip(self.probabilities, self.values, strict=True)), Fraction(0))


@st.composite
def finite_random_variables(draw: st.DrawFn, min_outcomes: int = 1, max_outcomes: int = 6) -> FiniteRandomVariable:
    _require_range("numbers of outcomes", min_outcomes, max_outcomes)
    count = draw(st.integers(min_outcomes, max_outcomes))
    return FiniteRandomVariable(tuple(_parameters(draw, Tensors((count,)))), tuple(_chances(draw, count)))


@dataclass(frozen=True)
class Martingale:
    """`paths[k]` is M[0], M[1], ... at the k-th outcome. It is a martingale for what the path so far reveals."""

    paths: tuple[tuple[Fraction, ...], ...]
    probabilities: tuple[Fraction, ...]


@st.composite
def martingales(draw: st.DrawFn, min_steps: int = 1, max_steps: int = 3, branches: int = 2) -> Martingale:
    """The means of a final value, given more and more of some independent draws."""
    _require_range("numbers of steps", min_steps, max_steps)
    if branches < 1 or branches ** min(max_steps, 64) > _MAX_OUTCOMES:
        raise InvalidArgument(f"branches^max_steps must be from 1 to {_MAX_OUTCOMES}, not {branches}^{max_steps}")
    steps = draw(st.integers(min_steps, max_steps))
    laws = [_chances(draw, branches) for _ in range(steps)]
    means = [_parameters(draw, Tensors((branches**steps,))).reshape([branches] * steps)]
    for law in reversed(laws):
        means.insert(0, np.asarray((means[0] * law).sum(axis=-1)))
    outcomes = list(product(range(branches), repeat=steps))
    paths = tuple(tuple(mean[outcome[:t]] for t, mean in enumerate(means)) for outcome in outcomes)
    chances = (prod(law[k] for law, k in zip(laws, outcome, strict=True)) for outcome in outcomes)
    return Martingale(paths, tuple(map(Fraction, chances)))
