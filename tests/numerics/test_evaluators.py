"""The evaluators against each other, on random terms."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
import torch
from generated import overlap, random_point, random_term, seeded, value_at

from boundcheck.numerics.certified.arb import INFINITY, arb, ball, fraction, precision
from boundcheck.numerics.certified.balls import ball_program
from boundcheck.numerics.certified.derivative import NoDerivativeError, derivative
from boundcheck.numerics.certified.enclosure import enclose
from boundcheck.numerics.certified.interval import Interval, UndefinedError
from boundcheck.numerics.certified.rounding import outward
from boundcheck.numerics.certified.taylor import taylor_coefficients
from boundcheck.numerics.search.floats import numpy_function, torch_function
from boundcheck.numerics.search.reference import reference_value
from boundcheck.theory.formula.reader import read_term
from boundcheck.theory.terms.operations import FUNCTIONS
from boundcheck.theory.terms.term import call, subterms, sym


def moderate_cases(count):
    """Terms and points at which every subterm has a value of everyday size."""
    for rng in seeded(count):
        term, point = random_term(rng, 3), random_point(rng)
        values = (value_at(node, point) for node in subterms(term))
        if all(value and value.total and abs(value).hi < 500 for value in values):
            yield term, point, value_at(term, point)


def test_enclosures_contain_the_reference_and_are_tight():
    compared = 0
    for term, point, value in moderate_cases(1500):
        reference = reference_value(term, point, digits=80)
        if reference is not None and value.hi - value.lo < 1e-40:
            compared += 1
            with mpmath.workdps(80):
                middle = fraction(value.lo)
                assert abs(reference - mpmath.mpf(middle.numerator) / middle.denominator) < 1e-35, (term, point)
    assert compared > 700


def test_a_box_contains_its_points_and_is_total_only_if_they_are_defined():
    for rng in seeded(2500):
        term, point, other = random_term(rng, 2), random_point(rng), random_point(rng)
        box = {name: Interval.of(point[name]).hull(Interval.of(other[name])) for name in point}
        if rng.random() < 0.3:
            box["x"] = Interval(box["x"].lo, INFINITY)
        try:
            whole = enclose(term, box)
        except UndefinedError:
            whole = None
        for share in (0, Fraction(1, 4), Fraction(1, 2), 1):
            inside = {name: point[name] + share * (other[name] - point[name]) for name in point}
            value = value_at(term, inside)
            if value is None:
                assert whole is None or not whole.total, (term, box)
            elif value.total:
                assert whole is not None and overlap(value, whole), (term, box, inside)


def test_balls_agree_with_intervals():
    for rng in seeded(1500):
        term, point = random_term(rng, 3), random_point(rng)
        with precision(100):
            (quick,) = ball_program(term)({name: ball(x) for name, x in point.items()})
        value = value_at(term, point)
        assert not quick.is_finite() or (value is not None and overlap(value, Interval.of(quick))), (term, point)


def test_taylor_coefficients_agree_with_derivatives():
    compared = 0
    for term, point, _ in moderate_cases(1200):
        with precision(200):
            balls = {name: ball(x) for name, x in point.items()}
            coefficients = taylor_coefficients(term, {**balls, "x": [balls["x"], 1]}, 3)
        try:
            second = value_at(derivative(derivative(term, "x"), "x") / 2, point)
        except NoDerivativeError:
            continue
        if "x" in term.free and coefficients[2].is_finite() and second and second.total:
            compared += 1
            assert overlap(second, Interval.of(coefficients[2])), (term, point)
    assert compared > 200


DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("op", FUNCTIONS)
def test_floats_agree_with_arb(op, device):
    term = call(op, sym("x")) if FUNCTIONS[op] == 1 else call(op, 2, sym("x"))
    xs = np.array([-2.5, -0.25, 0.0, 0.75, 3.0])
    (on_numpy,) = numpy_function(term)({"x": xs})
    (on_torch,) = torch_function(term, device=device)({"x": torch.tensor(xs, device=device)})
    for x, *estimates in zip(xs, on_numpy, on_torch.cpu().numpy(), strict=True):
        value = value_at(term, {"x": x})
        if value is None:
            assert not np.isfinite(estimates).any()
        elif value.total:
            assert estimates == pytest.approx([float(value.lo)] * 2, rel=1e-12, abs=1e-14)


@pytest.mark.parametrize(
    ("text", "lo", "hi", "expected"),
    [
        ("exp(x)", 0, 10, ("1", "22027")),
        ("sqrt(x)", 0, 2, ("0", "1.4143")),
        ("min(1, x)", 0, 2, ("0", "1")),
        ("x^2", -1, 2, ("0", "4")),
        ("cos(x)", -1, 2, ("-0.41615", "1")),
        ("gamma(x)", 1, 3, ("0.8856", "2")),
    ],
)
def test_wide_ranges_stay_tight(text, lo, hi, expected):
    assert outward(enclose(read_term(text), {"x": Interval(arb(lo), arb(hi))}), 5) == expected


@pytest.mark.parametrize("text", ["(1/x)^0", "0*log(x)", "sin(1/x)", "x^(-2)", "gamma(x)", "(x - 1)^(1/3)", "x/x"])
def test_undefinedness_never_vanishes(text):
    term = read_term(text)
    assert value_at(term, {"x": 0}) is None
    assert not ball_program(term)({"x": arb(0)})[0].is_finite()
    assert not taylor_coefficients(term, {"x": [arb(0), 1]}, 2)[0].is_finite()


def test_decimals_round_outward():
    for rng in seeded(300):
        value = Fraction(rng.randint(-(10**9), 10**9), 3) * Fraction(10) ** rng.randint(-30, 30)
        lo, hi = map(Fraction, outward(Interval.of(value), 6))
        assert lo <= value <= hi and hi - lo <= abs(value) * Fraction(3, 10**5)


@pytest.mark.parametrize(
    ("orders", "xs"),
    [((1, 1), (-72, 68)), ((-2, -2), (-3, 1)), ((-3, -3), (-5, -4)), ((-2.5, 1), (0.5, 3)), ((-1.5, -1.5), (68, 72))],
)
def test_besseli_on_wide_boxes(orders, xs):
    term = read_term("besseli(v, x)")
    with precision(128):
        whole = enclose(term, {"v": Interval(*map(arb, orders)), "x": Interval(*map(arb, xs))})
        assert whole.total and whole.is_bounded
        for v in np.linspace(*orders, 5):
            for x in np.linspace(*xs, 5):
                value = enclose(term, {"v": Interval.of(float(v)), "x": Interval.of(float(x))})
                assert overlap(whole, value)
                assert float(value.ball) == pytest.approx(float(mpmath.besseli(abs(v) if v % 1 == 0 else v, x).real))
