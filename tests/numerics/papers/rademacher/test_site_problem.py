import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from boundcheck.numerics.certified.arb import precision
from boundcheck.numerics.papers.rademacher import binomial_sums
from boundcheck.numerics.papers.rademacher.finite import Finite
from boundcheck.numerics.papers.rademacher.lattice_walks import Walk
from boundcheck.numerics.papers.rademacher.radial_kernels import GRID, BesselPotential, OnTheInterval
from boundcheck.numerics.papers.rademacher.site_problem import SiteProblem, proof_draws
from boundcheck.numerics.papers.rademacher.whole_kernels import DotProduct, Walsh, axes_complexity
from boundcheck.theory.formula.reader import read_term


def holds_tightly(enclosure, exact):
    with precision(256):
        return exact in enclosure and enclosure.hi - enclosure.lo < 1e-33


def exact_distance(steps, n):
    law = {0: 1}
    for _ in range(n):
        following = {}
        for (place, ways), (step, odds) in itertools.product(law.items(), steps):
            following[place + step] = following.get(place + step, 0) + ways * odds
        law = following
    return Fraction(sum(abs(place) * ways for place, ways in law.items()), sum(law.values()))


@pytest.mark.parametrize("steps", [[(3, 1), (-1, 5), (0, 2)], [(2, 1), (4, 1)], [(0, 1)], [(1, 1), (-1, 1), (0, 500)]])
@pytest.mark.parametrize("n", [1, 2, 7, 300])
def test_a_walk_against_its_exact_law(steps, n):
    walk, exact = Walk.of(steps, n), exact_distance(steps, n)
    assert holds_tightly(walk.mean_distance(), exact)
    with mpmath.workdps(50):
        assert abs(walk.reference_distance() - mpmath.mpf(exact.numerator) / exact.denominator) < 1e-33


def test_a_long_walk_against_the_binomial_sum():
    assert holds_tightly(
        Walk.of([(1, 1)], 20_001).with_fair_signs().mean_distance(), binomial_sums.constant_sum(20_001)
    )


def test_the_dot_product_against_enumeration():
    points, odds = np.kron(np.eye(2, dtype=int), [[2, -1], [1, 3]]), np.array([1, 2, 5, 3])
    corners = np.array(list(itertools.product((1, -1), repeat=4)))
    kernel = DotProduct(((2, -1), (1, 3)), copies=2)
    assert holds_tightly(kernel.signed_sum(odds, 4), Finite(corners @ points.T, (1, 2, 5, 3), 4).mean_signed_sum())
    rows = np.random.default_rng(0).integers(-9, 9, (20, 4))
    assert (kernel.suprema(rows).hi == abs(rows @ points @ corners.T).max(axis=1)).all()
    assert 4 in kernel.tau


@pytest.mark.parametrize(
    ("odds", "pattern", "n"), [((1,), (8,), 2), ((1, 3, 2), (8, -4, 0, 4), 3), ((5, 1), (4, 8), 4)]
)
def test_walsh_enclosures_hold_the_enumerated_values(odds, pattern, n):
    problem = SiteProblem(Walsh(3), odds, pattern, 11, n)
    matrix = [[(-1) ** (x & t).bit_count() for t in range(8)] for x in range(8)]
    finite = Finite(matrix, tuple(problem.site_odds.tolist()), n, (problem.weights // 4).tolist())
    assert (
        0 < problem.rounding_floor() <= finite.best_error() <= min(hi for _, hi in problem.errors(proof_draws(problem)))
    )
    assert finite.mean_signed_sum() in problem.kernel.signed_sum(problem.site_odds, n)
    rows = np.random.default_rng(0).integers(-9, 9, (20, 8))
    assert (problem.kernel.suprema(rows).lo == abs(rows @ np.array(matrix)).max(axis=1)).all()


def test_draws_have_n_nodes_and_the_weights_as_their_means():
    few = proof_draws(SiteProblem(Walsh(2), (1, 2, 3, 4), (8, -8), 1, 37))
    assert (abs(few).sum(axis=2) == 37).all()
    many = SiteProblem(Walsh(2), (1, 2, 3, 4), (8, -3, 0, 5), 9, 10**8)
    assert proof_draws(many) / many.n == pytest.approx(
        np.tile(many.weights * many.site_odds / 80, (16, 1, 1)), abs=1e-3
    )
    assert len({tuple(row) for row in many.weights.tolist()}) == 9


@pytest.mark.parametrize(
    ("profile", "function", "slack"),
    [("exp(-rho^2)", lambda r: np.exp(-(r**2)), 1.25), ("exp(-rho)", lambda r: np.exp(-r), 1 + 1e-9)],
)
def test_radial_suprema_hold_between_the_probes(profile, function, slack):
    places = np.array([0, 7, 30, 31, 90, 120])
    kernel = OnTheInterval(read_term(profile), Fraction(1, 10), tuple((int(x),) for x in places))
    sections = function(10 * abs(np.linspace(0, 1, 40 * GRID + 1)[:, None] - places / GRID))
    generator = np.random.default_rng(0)
    rows = generator.integers(-50, 50, (30, 6))
    found, seen = kernel.suprema(rows), abs(rows @ sections.T).max(axis=1)
    assert (found.lo <= seen).all() and (seen <= found.hi).all() and (found.hi <= slack * seen).all()
    halves = generator.multinomial(50, [1 / 12] * 12, 500)
    sampled = abs((halves[:, :6] - halves[:, 6:]) @ sections.T).max(axis=1).mean()
    assert sampled in kernel.signed_sum(np.ones(6, dtype=int), 50)


def test_a_bessel_sum_that_peaks_away_from_its_sites():
    kernel, row = BesselPotential(4, Fraction(1, 8), ((0,), (1,))), np.array([[1, -1]])
    distances = abs(np.linspace(-3, 3, 601)[:, None] - [0, 1 / 8])
    seen, found = abs((1 + distances) * np.exp(-distances) / 4 @ row[0]).max(), kernel.suprema(row)
    assert 4 * found.lo[0] < seen < found.hi[0]
    assert float(BesselPotential(3, Fraction(1), ((0, 0),)).tau.lo) == pytest.approx(1 / (2 * math.pi))


@pytest.mark.parametrize(("axes", "n"), [(4, 4), (6, 3), (3, 5)])
def test_the_complexity_on_a_ball_against_enumeration(axes, n):
    steps = np.vstack([np.eye(axes), -np.eye(axes)])
    lengths = [np.linalg.norm(sum(drawn)) for drawn in itertools.product(steps, repeat=n)]
    assert np.mean(lengths) / math.sqrt(n) in axes_complexity(axes, n)
