"""Families of site problems with real parameters, which torch screens for the main theorems.

A row holds log2(n), the logarithms of the odds, the angles whose cosines are the pattern, and the kernel's parameters.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ....numerics.certified.array import Array
from ....numerics.papers.rademacher.radial_kernels import GRID, BesselPotential, OnTheInterval
from ....numerics.papers.rademacher.site_problem import WEIGHT_UNIT, SiteProblem
from ....numerics.papers.rademacher.whole_kernels import DotProduct
from ....theory.terms.claim import Claim
from ....theory.terms.term import Term
from ...checks.kinds import Screen
from .site_measures import SHARED_NODES, Accuracy
from .site_strategies import COORDINATES, LAPLACE
from .trace_measures import OnACube

_DOUBLINGS = (7.0, 12.0)  # Of n: enough nodes for the central limit theorem.
_LOG_ODDS, _LEAST_ODDS = (0.0, 4.0), 4
_WIDTHS = (0.1, 1.5)
_SPAN = 16  # Of the sites of a Bessel potential, which decays on the scale 1.


def _evaluated(term: Term, values: dict[str, Any], like: Array) -> Array:
    from ....numerics.search.floats import torch_function

    return torch_function(term, device=like.device)(values)[0]


@dataclass(frozen=True)
class Points:
    """The dot product, with each site's coordinates as parameters."""

    sites: int
    dimension: int

    @property
    def box(self) -> list[tuple[float, float]]:
        return [(-COORDINATES, COORDINATES)] * (self.sites * self.dimension)

    def sections(self, parameters: Array) -> tuple[Array, Array]:
        """An array (batch, probes or coordinates, sites), and tau."""
        sections = parameters.unflatten(1, (self.dimension, self.sites))
        return sections, sections.abs().sum(1).amax(1)

    def kernel(self, parameters: Array) -> DotProduct:
        points = np.rint(parameters).astype(int).reshape(self.dimension, self.sites).T
        points[0, 0] += not points.any()
        return DotProduct(tuple(map(tuple, points.tolist())))


@dataclass(frozen=True)
class Places:
    """A radial kernel on [0, 1], with its width and its sites as parameters."""

    sites: int
    profile: Term

    @property
    def box(self) -> list[tuple[float, float]]:
        return [_WIDTHS] + [(0.0, 1.0)] * self.sites

    def sections(self, parameters: Array) -> tuple[Array, Array]:
        places = parameters[:, 1:] / parameters[:, :1]
        sections = _evaluated(self.profile, {"rho": (places[:, None] - places[:, :, None]).abs()}, parameters)
        return sections, sections[:, 0, 0]

    def kernel(self, parameters: Array) -> OnTheInterval:
        return OnTheInterval(self.profile, Fraction(round(100 * parameters[0]), 100), _on_the_grid(parameters[1:]))


@dataclass(frozen=True)
class Potentials:
    """The Bessel potential exp(-|t|)/2, for d = 1 and r = 2, with its sites as parameters."""

    sites: int

    @property
    def box(self) -> list[tuple[float, float]]:
        return [(0.0, 1.0)] * self.sites

    def sections(self, parameters: Array) -> tuple[Array, Array]:
        distances = _SPAN * (parameters[:, None] - parameters[:, :, None]).abs()
        sections = _evaluated(LAPLACE, {"rho": distances}, parameters) / 2
        return sections, sections[:, 0, 0]

    def kernel(self, parameters: Array) -> BesselPotential:
        return BesselPotential(2, Fraction(_SPAN, GRID), _on_the_grid(parameters))


Family = Points | Places | Potentials


def _on_the_grid(places: Array) -> tuple[tuple[int], ...]:
    return tuple((round(GRID * place),) for place in places.tolist())


def _parts(rows: Array, sites: int) -> tuple[Array, Array, Array, Array]:
    return rows[..., 0], rows[..., 1 : 1 + sites], rows[..., 1 + sites : 1 + 2 * sites], rows[..., 1 + 2 * sites :]


def _problem(family: Family, k: int, row: Sequence[float]) -> SiteProblem:
    doublings, log_odds, angles, parameters = _parts(np.array(row), family.sites)
    weights = np.cos(angles) if k > 1 else np.where(np.cos(angles) < 0, -1, 1)
    odds, pattern = (tuple(map(round, x.tolist())) for x in (_LEAST_ODDS * np.exp(log_odds), WEIGHT_UNIT * weights))
    return SiteProblem(family.kernel(parameters), odds, pattern, k, round(2 ** float(doublings)))


def _error_ratio(bound: Term, family: Family, k: int, rows: Array) -> Array:
    from ....numerics.papers.rademacher.normal_limit import limit_complexity, limit_error

    doublings, log_odds, angles, parameters = _parts(rows, family.sites)
    (sections, tau), law, n = family.sections(parameters), log_odds.softmax(1), doublings.exp2()
    if k == 1:
        angles = math.pi * (angles / math.pi).round()
    on_a_cube, one = isinstance(family, Points), n.new_ones(())
    values = {"tau": tau, "n": n, "k": k * one, "mass": one, "h": 2 * one}
    if "R" in bound.free:
        values["R"] = limit_complexity(sections, law, on_a_cube)
    return limit_error(sections, law, angles, k, on_a_cube) / n.sqrt() / _evaluated(bound, values, rows)


def _screen(family: Family, ratio: Callable[[Any], Any], instance: Callable[[Any], Any], share: float) -> Screen:
    box = [_DOUBLINGS, *[_LOG_ODDS] * family.sites, *[(0.0, math.pi)] * family.sites, *family.box]
    lower, upper = zip(*box, strict=True)
    return Screen(lower, upper, ratio, instance, share=share, keep=2)


def error_screen(claim: Claim, family: Family, k: int = 1, share: float = 1) -> Screen:
    """For a claim `error <= bound`. With one component, its weight is a sign."""
    ratio = partial(_error_ratio, claim.statement[0].sides[1], family, k)
    return _screen(family, ratio, partial(_problem, family, k), share)


def _accuracy(family: Family, k: int, row: Sequence[float]) -> Accuracy:
    """The row's first number sets epsilon, and n is then of about the same size as for `error_screen`."""
    return Accuracy.of(SHARED_NODES, _problem(family, k, row), Fraction(8, round(2 ** (row[0] / 2))))


def accuracy_screen(claim: Claim, family: Family, k: int, share: float = 1) -> Screen:
    """At the count (4.24), epsilon is the bound of `claim`, which is (4.18)."""
    ratio = partial(_error_ratio, claim.statement[0].sides[1], family, k)
    return _screen(family, ratio, partial(_accuracy, family, k), share)


def _trace_ratio(bound: Term, family: Points, rows: Array) -> Array:
    """Each coordinate of the signed sum is nearly normal, and Edgeworth's first term allows for a finite n."""
    doublings, log_odds, _, parameters = _parts(rows, family.sites)
    squares, law = family.sections(parameters)[0].square(), log_odds.softmax(1)[:, None]
    second, fourth = (squares * law).sum(2), (squares.square() * law).sum(2)
    excess = (fourth / second.square() - 3) / doublings.exp2()[:, None]
    side = squares.amax((1, 2)).sqrt()
    complexity = side * ((2 / math.pi * second).sqrt() * (1 - excess / 24)).sum(1)
    return complexity / _evaluated(bound, {"s_K": side * math.sqrt(family.dimension), "trace": second.sum(1)}, rows)


def _on_a_cube(family: Points, row: Sequence[float]) -> OnACube:
    problem = _problem(family, 1, row)
    assert isinstance(problem.kernel, DotProduct)
    return OnACube(problem.kernel.points, problem.odds, problem.n)


def trace_screen(claim: Claim, family: Points) -> Screen:
    return _screen(family, partial(_trace_ratio, claim.statement[0].sides[1], family), partial(_on_a_cube, family), 1)
