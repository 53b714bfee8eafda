from fractions import Fraction

import pytest

from boundcheck.numerics.papers.encdec.regularity_tests import check_hypotheses, suggest
from boundcheck.numerics.papers.encdec.target import Target, kernels_of


@pytest.mark.parametrize(
    ("factor", "alpha", "status", "voids_bound", "words"),
    [
        ("abs(t - s)^3", 2, "holds", False, ""),
        ("abs(t - s)^3", 3, "fails", False, "d^3 rho/dt^3 jumps"),
        ("abs(t - s)^3", 4, "fails", True, "d^3 rho/dt^3 jumps"),
        ("(1 + abs(t - s))*exp(-abs(t - s))", 2, "holds", False, ""),
        ("max(0, 1 - s)^2", 1, "holds", False, ""),
        ("max(0, 1 - s)^2", 2, "fails", False, "d^2 rho/ds^2 jumps"),
        ("abs(t + s + 1)", 3, "holds", False, ""),
        ("floor(t)", 1, "fails", True, "rho jumps at (t, s) = (1, "),
        ("abs(t - 10^6)", 2, "unknown", True, "drho/dt may jump"),
        ("sqrt(s)", 1, "unknown", False, "drho/ds is not shown to be continuous at (t, s) = (0, 0)"),
        ("abs(cos(sqrt(t)))", 1, "fails", False, "drho/dt jumps at (t, s) = (2.467"),
        ("cos(sqrt(t*s))", 3, "holds", False, ""),
    ],
)
def test_smoothness(factor, alpha, status, voids_bound, words):
    found = check_hypotheses(Target.of([f"({factor})*exp(-2*t - 2*s)"], alpha, 1)).smoothness
    assert (found.status, found.voids_bound) == (status, voids_bound)
    assert words in found.detail


@pytest.mark.parametrize(
    ("rho", "status", "voids_bound", "words"),
    [
        ("exp(-t - s)/(1 + t + s)", "holds", False, ""),
        ("exp(-t - 2*s)", "fails", False, "does not tend to 0 as t grows along s = 0"),
        ("s*exp(-2*t - s)", "fails", True, "grows without bound as s grows along t = 0"),
        ("exp(-3*abs(t - s) - t/2 - s/2)", "fails", True, "along s = t"),
        ("exp(-t/2 - 2*s)*sin(t)", "unknown", True, "appears from samples to grow"),
        ("exp(-2*t - 2*s)*sin(exp(3*t))", "unknown", False, "drho/dt is not shown to tend to 0"),
    ],
)
def test_decay(rho, status, voids_bound, words):
    found = check_hypotheses(Target.of([rho], 1, 1)).decay
    assert (found.status, found.voids_bound) == (status, voids_bound)
    assert words in found.detail


@pytest.mark.parametrize(
    ("rho", "alpha", "rate"),
    [("exp(-1000*t - 2000*s)", 2, 1000), ("t^3*exp(-t/50 - s)*abs(s - 1)^(3/2)", 1, Fraction(1, 50))],
)
def test_suggestions_meet_the_hypotheses_and_are_not_timid(rho, alpha, rate):
    target = suggest(kernels_of([rho]))
    assert check_hypotheses(target).hold
    assert target.alpha == alpha and rate / 4 <= target.beta < rate
