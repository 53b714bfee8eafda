"""Every value in cases/rademacher-reference.json."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from sympy import Matrix, Rational

from boundcheck.numerics.certified.arb import arb, precision
from boundcheck.numerics.certified.arrays.cubature import integral
from boundcheck.numerics.certified.enclosure import enclose
from boundcheck.numerics.papers.rademacher import binomial_sums, linear_quadratic
from boundcheck.numerics.papers.rademacher.examined_problem import Target
from boundcheck.numerics.papers.rademacher.monte_carlo import complexity
from boundcheck.numerics.papers.rademacher.plane_waves import plane_waves
from boundcheck.numerics.papers.rademacher.problem import Problem
from boundcheck.numerics.papers.rademacher.sup_error import component_at
from boundcheck.theory.formula.sympy_bridge import from_sympy
from boundcheck.theory.papers.rademacher import bessel
from boundcheck.theory.terms.term import substitute, sym
from boundcheck.verify.tools.kernel import read_kernel_problem

ROOT = Path(__file__).parents[4]
REFERENCE = json.loads((ROOT / "tests/cases/rademacher-reference.json").read_text())
GAUSSIAN, LAPLACE = "exp(-(x - t)^2/0.08)", "exp(-abs(x - t)/0.5)"


def test_bessel_potentials():
    for row in REFERENCE["bessel"]["values"]:
        point = {"d": row["d"], "r": row["r"], "rho": Fraction(row["abs_t"])}
        with precision(128):
            beta = enclose(substitute(from_sympy(bessel.CLOSED_FORM if point["rho"] else bessel.PEAK), point))
            assert abs(beta.ball / arb(row["beta"]) - 1) < 1e-23
        with precision(64):
            printed = enclose(substitute(from_sympy(bessel.PRINTED), point))
        assert float(printed.lo) == pytest.approx(float(row["printed_3_5"]), rel=1e-7)


@pytest.mark.parametrize(
    ("name", "formula"), [("constant", binomial_sums.constant_sum), ("linear", binomial_sums.linear_sum)]
)
def test_exact_complexities(name, formula):
    for row in REFERENCE["rademacher"][name]["values"]:
        assert formula(row["n"]) == Fraction(row["sqrt_n_times_R"])


@pytest.mark.parametrize(
    ("name", "kernel"), [("constant", "1"), ("linear", "x*t"), ("gaussian", GAUSSIAN), ("laplace", LAPLACE)]
)
def test_monte_carlo_complexities(name, kernel):
    target = Target(Problem.of([[0, 1]], kernel))
    (rows,) = (entry["values"] for key, entry in REFERENCE["rademacher"].items() if key.startswith(name))
    for row in rows:
        found = complexity(target, row["n"], samples=4000)
        assert found.lo - 1e-12 <= float(row["R"]) <= found.hi and found.hi - found.lo < 0.15


def test_traces():
    kernels = ["1", "x*t", "x*t", GAUSSIAN, LAPLACE, "min(x, t)", "(1 + x*t)^2"]
    for kernel, row in zip(kernels, REFERENCE["trace"]["values"], strict=True):
        target = Target(Problem.of([row["X"]], kernel))
        trace = integral(substitute(target.kernel, {"x1": sym("t1")}), ["t1"], 1e-11, 10**5)
        assert trace.middle == pytest.approx(float(Fraction(row["trace"])), abs=1e-9)
        assert (target.tau.hi * trace.middle) ** 0.5 == pytest.approx(float(row["prop_5_1_bound"]), rel=1e-6)


def test_targets():
    problems = [
        Problem.of([[0, 1]], GAUSSIAN, 1, [f"cos({3 * m}*t + {m})" for m in range(4)]),
        read_kernel_problem(ROOT / "examples/kernels/laplace.toml"),
        plane_waves(8),
        read_kernel_problem(ROOT / "examples/kernels/polynomial.toml"),
    ]
    for problem, entry in zip(problems, REFERENCE["targets"], strict=True):
        target = Target(problem)
        for row in entry["values"]:
            for m, value in enumerate(map(float, row["f"])):
                found = component_at(target, m, [Fraction(x) for x in np.atleast_1d(row["x"])], 1e-10)
                assert found.lo <= value <= found.hi and found.radius < 1e-9


def test_the_linear_quadratic_problem():
    entry = REFERENCE["linear_quadratic"]
    for row in entry["stages"]:
        stage = linear_quadratic.stages()[row["stage"]]
        assert (stage.gain, stage.cost) == tuple(Matrix([list(map(Rational, r)) for r in row[key]]) for key in "GP")
        assert stage.reach == Rational(row["gamma"])
        mass = Target(stage.problem).mass
        assert mass.lo <= Fraction(row["lambda_L1"]) <= mass.hi
    start = (Fraction(1), Fraction(-1, 2))
    assert linear_quadratic.optimal_value(start) == Fraction(entry["J0_at_1_minus_half"])
    assert linear_quadratic.lost_value([stage.gain for stage in linear_quadratic.stages()], start) == 0
    assert linear_quadratic.lost_value([stage.gain / 2 for stage in linear_quadratic.stages()], start) > 0
