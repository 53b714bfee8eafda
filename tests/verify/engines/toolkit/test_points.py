"""A point that the kernel accepts is found in awkward regions."""

import math

import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.points.admissible import admissible_points
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.rules.claims import admissible


@pytest.mark.parametrize(
    "given, integers",
    [
        (["1 < x < 1 + 1/10^50"], ""),
        (["x > 10^9000"], ""),
        (["(x - 3.3)^2 + (y - 7.1)^2 < 1/10^8"], ""),
        (["sin(x) > 0.999999", "x > 100", "exp(x) < 10^45"], ""),
        (["a + b + c + d + f == 1", "0.19 < a < b < c < d < f"], ""),
        (["x^2 + y^2 + z^2 == 50", "x*y*z == 60"], ""),
        (["x^3 + y^3 == 1/2", "x > 0", "y > 0"], ""),
        (["exp(x) + exp(y) == 3", "x > y"], ""),
        (["3*n + 7*m == 100", "n > m", "m > 0"], "nm"),
    ],
)
def test_a_point_is_found(given, integers):
    claim, prover = make_claim("1 > 0", given, integers), Prover(TACTICS, math.inf)
    points = admissible_points(claim.given, claim.integers)
    assert any(all(map(prover.prove, admissible(claim.given, claim.integers, point))) for point in points)


def test_an_empty_region_has_no_point():
    claim = make_claim("1 > 0", ["0 < n < 1"], "n")
    assert not list(admissible_points(claim.given, claim.integers))
