"""Hypothesis strategies for the main theorems. Sizes are spread evenly over their logarithms."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from ....numerics.papers.rademacher.finite import Matrix
from ....numerics.papers.rademacher.radial_kernels import EXPONENTIAL, GRID, BesselPotential, OnTheInterval
from ....numerics.papers.rademacher.site_problem import WEIGHT_UNIT, SiteKernel, SiteProblem
from ....numerics.papers.rademacher.whole_kernels import DotProduct, Walsh
from ....theory.formula.reader import read_term
from ....theory.terms.term import Term
from .site_measures import SHARED_NODES, Accuracy, Least
from .strategies import gram_problems, rows
from .trace_measures import OnACube

MAIN_INSTANCES = 200  # For each main theorem.
COORDINATES = 4  # The largest size of a coordinate, for the dot product.
GAUSSIAN, LAPLACE = read_term("exp(-rho^2)"), read_term(EXPONENTIAL)
_PROFILES = (GAUSSIAN, LAPLACE, read_term("1/(1 + rho^2)"), read_term("(1 + rho)*exp(-rho)"))
_MOST_SIGNS = 2**13  # Components times sites.
_PERIOD = 12  # Longer odds and patterns repeat.
_SIGNS = st.sampled_from((WEIGHT_UNIT, -WEIGHT_UNIT))
_WEIGHTS = _SIGNS | st.integers(-WEIGHT_UNIT, WEIGHT_UNIT)
_ODDS = st.sampled_from((1, 2, 3, 5, 8, 20, 60))


def _powers(*exponents: int) -> st.SearchStrategy[int]:
    """Hypothesis starts from the first, and shrinks toward it."""
    return st.sampled_from([2**exponent for exponent in exponents])


def _node_counts() -> st.SearchStrategy[int]:
    return st.builds(lambda power, sevenths: power + power * sevenths // 7, _powers(*range(1, 13)), st.integers(0, 6))


def _component_counts() -> st.SearchStrategy[int]:
    return st.builds(lambda power, less: max(2, power - less), _powers(1, 8, 4, 9, 2, 6, 3, 7, 5), st.integers(0, 1))


def _points(most: int, most_dimensions: int) -> st.SearchStrategy[Matrix]:
    shapes = st.tuples(st.integers(2, most), st.integers(1, most_dimensions))
    return shapes.flatmap(lambda shape: rows(*shape, st.integers(-COORDINATES, COORDINATES))).filter(np.any)


def _distinct_points(coordinates: st.SearchStrategy[int], dimension: int, most: int) -> st.SearchStrategy[Matrix]:
    point = st.tuples(*[coordinates] * dimension)
    return st.integers(2, most).flatmap(
        lambda size: st.lists(point, min_size=size, max_size=size, unique=True).map(tuple)
    )


def _dot_products(most_doublings: int) -> st.SearchStrategy[DotProduct]:
    return st.builds(DotProduct, _points(6, 3), st.just(1) | _powers(*range(most_doublings + 1)))


def _on_the_interval() -> st.SearchStrategy[OnTheInterval]:
    widths = st.integers(1, 15).map(lambda tenths: Fraction(tenths, 10))
    sites = _distinct_points(st.integers(0, GRID), 1, 24)
    return st.builds(OnTheInterval, st.sampled_from(_PROFILES), widths, sites)


def _walsh_kernels() -> st.SearchStrategy[Walsh]:
    return st.builds(Walsh, st.integers(1, 10))


@st.composite
def _problems(
    draw: st.DrawFn, kernels: st.SearchStrategy[SiteKernel], weights: st.SearchStrategy[int], k: st.SearchStrategy[int]
) -> SiteProblem:
    n, components, kernel = draw(_node_counts()), draw(k), draw(kernels)
    period = min(kernel.sites, _PERIOD)
    odds, pattern = (draw(st.tuples(*[entries] * period)) for entries in (_ODDS, weights))
    mass = Fraction(draw(st.integers(1, 12)), 4)
    return SiteProblem(kernel, odds, pattern, min(components, max(2, _MOST_SIGNS // kernel.sites)), n, mass)


def _with_more_sites_than_nodes(problem: SiteProblem) -> Least:
    """Then no count of nodes matches a site's share, and even the best error is far from zero."""
    n = min(problem.n, problem.kernel.sites // 2)
    return Least(replace(problem, n=max(2, n)))


def _theorem_problems(weights: st.SearchStrategy[int], k: st.SearchStrategy[int]) -> st.SearchStrategy[object]:
    return st.one_of(
        _problems(_dot_products(most_doublings=9), weights, k),
        _problems(_on_the_interval(), weights, k),
        _problems(_dot_products(most_doublings=0), weights, k),
        _problems(_walsh_kernels(), weights, k).map(_with_more_sites_than_nodes),
    )


def scalar_problems() -> st.SearchStrategy[object]:
    """The one weight is the sign of lambda."""
    return _theorem_problems(_SIGNS, st.just(1))


def shared_problems() -> st.SearchStrategy[object]:
    return _theorem_problems(_WEIGHTS, _component_counts())


def _accuracies(count: Term, weights: st.SearchStrategy[int], k: st.SearchStrategy[int]) -> st.SearchStrategy[Accuracy]:
    problems = _problems(_dot_products(most_doublings=2) | _on_the_interval(), weights, k)
    shares = st.sampled_from([Fraction(2, parts) for parts in (1, 2, 3, 5, 8, 12, 20, 40)])
    return st.builds(Accuracy.of, st.just(count), problems, shares)


def scalar_accuracies(count: Term) -> st.SearchStrategy[Accuracy]:
    return _accuracies(count, _SIGNS, st.just(1))


def shared_accuracies() -> st.SearchStrategy[Accuracy]:
    return _accuracies(SHARED_NODES, _WEIGHTS, _component_counts())


def bessel_problems() -> st.SearchStrategy[SiteProblem]:
    """Half are on the line with r = 2, where the potential is largest."""

    def potentials(dimension: int, excess: int, most_sites: int) -> st.SearchStrategy[BesselPotential]:
        steps = st.sampled_from([Fraction(1, 8), Fraction(1, 2), Fraction(2)])
        sites = _distinct_points(st.integers(-16, 16), dimension, most_sites)
        return st.builds(BesselPotential, st.just(dimension + excess), steps, sites)

    any_order = st.tuples(st.integers(1, 5), st.integers(1, 5)).flatmap(lambda drawn: potentials(*drawn, 4))
    return _problems(potentials(1, 1, 24) | any_order, _SIGNS, st.just(1))


def trace_problems() -> st.SearchStrategy[object]:
    """Positive definite kernels: on cubes and on two points for any n, and on a few points for a small n."""
    on_cubes = _points(8, 6).flatmap(
        lambda points: st.builds(OnACube, st.just(points), st.tuples(*[_ODDS] * len(points)), _node_counts())
    )
    on_two = st.builds(replace, gram_problems(1, 1, st.just(2)), n=_node_counts(), odds=st.tuples(_ODDS, _ODDS))
    on_a_few = st.builds(replace, gram_problems(1, 1, st.integers(3, 4)), n=st.integers(2, 5))
    return st.one_of(on_cubes, on_two, on_a_few)
