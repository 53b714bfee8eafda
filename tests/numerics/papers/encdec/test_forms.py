"""Forms, their derivatives and their bounds at infinity, against the formulas that they came from."""

import math

import mpmath
import pytest
import sympy

from boundcheck.numerics.certified.arb import acb, arb, precision
from boundcheck.numerics.papers.encdec.evaluators import on_complex, value_at
from boundcheck.numerics.papers.encdec.far_field import tail_integral, tail_supremum
from boundcheck.numerics.papers.encdec.rectangles import Cell, local
from boundcheck.numerics.papers.encdec.target import kernels_of, term_of
from boundcheck.theory.formula.sympy_bridge import to_sympy

REMOVABLE = [
    "sin(t - s)/(t - s)",
    "(1 - cos(2*t - 2*s))/(t - s)^2",
    "sin(pi*t*s)/(pi*t*s)",
    "cos(sqrt(t + s))",
    "sin(sqrt(t*s))/sqrt(t*s)",
    "besselj(0, 2*sqrt(t^2 + s^2))",
    "(t + s)/sinh(t + s)",
    "(exp(-t) - exp(-s))/(t - s)",
    "sin(abs(t - s))/abs(t - s)",
    "(sin(t)/t^3 - cos(t)/t^2)*log(1 + s)/s",
]
OTHERS = [
    "cos(sqrt(abs(t - s)))",
    "abs(t - s)^3*(t - s)",
    "((t - s)^2)^(3/2)",
    "min(cos(sqrt(t)), t)",
    "max(0, 2 - t - s)^3 + min(t, s, 1)",
    "2^(-t)*(1 + t)^(-s)/cosh(t + s)",
    "erfc(t - s)*sinh(t - 2*s)*tanh(s)",
    "Sum(cos(n*t)*exp(-n*s)/n, (n, 1, 3))",
    "besseli(1, t)*log(1 + t*s)/factorial(s)",
]
POINTS = [(0.3, 0.45), (1.75, 0.5), (0.125, 9.0), (14.0, 11.0)]


def function_of(rho):
    return sympy.lambdify(sympy.symbols("t s", real=True), to_sympy(term_of(rho)).doit(), "mpmath")


@pytest.mark.parametrize("rho", REMOVABLE + OTHERS)
def test_values_derivatives_and_ranges(rho):
    (form,), function = kernels_of([rho]), function_of(rho)
    with precision(80), mpmath.workdps(30):
        for t, s in POINTS:
            for k, order in ((0, 0), (1, 0), (1, 2)):
                part = form.derivative("t", k).derivative("s", order)
                expected, found = mpmath.diff(function, (t, s), (k, order)), value_at(part.term, (t, s))
                assert [float(found.lo), float(found.hi)] == pytest.approx([float(expected)] * 2, rel=1e-9, abs=1e-15)
                image = local(part, Cell((0.0, t + 0.25), (s / 2, s + 0.25)))[1]
                assert image.lo <= found.hi and found.lo <= image.hi


@pytest.mark.parametrize("rho", REMOVABLE)
def test_removable_singularities_are_gone(rho):
    (form,) = kernels_of([rho])
    with precision(64), mpmath.workdps(80):
        limit = function_of(rho)(mpmath.mpf("1e-20"), mpmath.mpf("2e-20"))
        assert float(value_at(form.term, (0, 0)).lo) == pytest.approx(float(limit))
        assert on_complex(form.term, dict.fromkeys("ts", acb(arb(0, 0.05), arb(0, 0.05)))).is_finite()


@pytest.mark.parametrize("rho", ["sin(t)/t^2", "cos(t - s)/(t - s)", "sin(sqrt(t))", "(sin(t) + 1e-40)/t"])
def test_true_singularities_stay(rho):
    (form,) = kernels_of([rho])
    with precision(64):
        assert not value_at(form.derivative("t").term, (0, 0)).total


@pytest.mark.parametrize("rho", REMOVABLE + OTHERS)
def test_tail_bounds_hold_and_vanish(rho):
    damped = f"({rho})*exp(-3*t - 3*s)"
    (form,), function = kernels_of([damped]), function_of(damped)
    for radius in (4.0, 16.0):
        points = [(radius * far, radius * ratio) for far in (1, 1.1, 2) for ratio in (1e-3, 0.05, 0.3, 0.999)]
        assert max(abs(function(*p)) for point in points for p in (point, point[::-1])) <= tail_supremum(form, radius)
    assert tail_supremum(form, 64.0) < 1e-10


def test_a_kink_whose_two_sides_coincide():
    (form,) = kernels_of(["max(sqrt((t + s)^2), t + s)"])
    assert local(form.derivative("t"), Cell((0.0, 1.0), (0.0, 1.0)))[0].value == 1


@pytest.mark.parametrize("radius", [1.0, 8.0])
def test_tail_integral(radius):
    (form,) = kernels_of(["exp(-t - 2*s)"])
    exact = (1 - (1 - math.exp(-radius)) * (1 - math.exp(-2 * radius))) / 2
    assert exact <= tail_integral(form, radius, 1)
    assert tail_integral(form, 32.0, 1) < 1e-11
