import numpy as np
import pytest

from boundcheck.numerics.certified.arb import arb, precision
from boundcheck.numerics.certified.arrays.box_search import peak
from boundcheck.numerics.certified.arrays.ellipse_arrays import MANY_RHOS, decay
from boundcheck.numerics.certified.arrays.interval_arrays import LIBRARY_ERROR, Intervals, enclose_arrays
from boundcheck.numerics.certified.enclosure import enclose
from boundcheck.numerics.certified.interval import Interval
from boundcheck.numerics.search.floats import numpy_function
from boundcheck.theory.formula.reader import read_term

FORMULAS = [
    "x^3 - x/3 + pi", "x^-2", "exp(-7*x^2)", "log(1 + x^2)", "sqrt(x + 4)", "sin(9*x)", "cos(40*x + 1)", "tan(x/3)",
    "asin(x/4)", "acos(x/4)", "atan(5*x)", "sinh(x)*cosh(x)", "tanh(3*x)", "abs(x - 1)", "min(x, 1 - x, 0.3)",
    "max(x, x^2)", "floor(3*x) - ceiling(x)", "(x + 4)^x", "(x^2)^(3/4)", "erf(2*x)", "erfc(x)", "gamma(x + 4)",
    "besselj(1, 3*x)", "besseli(0, x)", "besselk(1, x + 4)", "1/(1 + 25*x^2)", "E^x",
]  # fmt: skip


@pytest.mark.parametrize("formula", FORMULAS)
def test_intervals_hold_arbs_values_and_are_tight_at_points(formula):
    term, rng = read_term(formula), np.random.default_rng(0)
    lo = rng.uniform(-3, 2, 40)
    hi = lo + 10.0 ** rng.uniform(-12, 0, 40)
    inside = lo + (hi - lo) * rng.choice([0, 0.3, 0.5], 40)
    wide, narrow = (enclose_arrays(term, {"x": x}) for x in (Intervals(lo, hi), Intervals(inside, inside)))
    with precision(200):
        for i, x in enumerate(inside):
            exact = enclose(term, {"x": Interval.of(float(x))})
            for found in (wide, narrow):
                assert arb(found.lo[i]) <= exact.lo and exact.hi <= arb(found.hi[i])
    assert (narrow.radius <= 1e-11 * (1 + narrow.magnitude)).all()


@pytest.mark.parametrize("name", ["exp", "log", "sin", "cos", "asin", "acos", "atan", "sinh", "cosh", "tanh"])
def test_numpy_is_far_more_accurate_than_is_assumed(name):
    points = np.random.default_rng(1).random(300) ** 3 * (1 if name in ("asin", "acos") else 300)
    with precision(128):
        for x, y in zip(points, getattr(np, name)(points), strict=True):
            exact = getattr(arb(x), name)()
            assert abs(arb(y) - exact) <= abs(exact) * LIBRARY_ERROR / 8


@pytest.mark.parametrize("formula", ["1/x", "0*(1/x)", "x^-1", "tan(x + 1)", "x^(x + 1/2)"])
def test_a_singularity_leaves_the_interval_unbounded(formula):
    assert enclose_arrays(read_term(formula), {"x": Intervals(-1.0, 1.0)}).magnitude == np.inf


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("degree", [3, 12])
def test_the_decay_bounds_the_error_of_interpolation(formula, degree):
    term = read_term(formula)
    values = numpy_function(term)
    polynomial = np.polynomial.Chebyshev.interpolate(lambda x: values({"x": x})[0], degree, (0.2, 1.4))
    x = np.linspace(0.2, 1.4, 500)
    found = decay(term, {"x": Intervals(0.2, 1.4)}, "x", MANY_RHOS)
    assert abs(polynomial(x) - values({"x": x})[0]).max() <= 2 * found.truncation(degree) + 1e-12


@pytest.mark.parametrize(
    ("formula", "analytic"),
    [("abs(x)", True), ("floor(x/2)*exp(x)", True), ("abs(x - 1/2)", False), ("sin(floor(2*x))", False),
     ("sqrt(x)", False), ("erf(abs(x - 1/2))", False), ("floor(9*y)*cos(x)", True)],
)  # fmt: skip
def test_only_a_kink_inside_the_cell_stops_the_decay(formula, analytic):
    cells = {"x": Intervals(1e-9, 1.0), "y": Intervals(0.0, 1.0)}
    assert (decay(read_term(formula), cells, "x", MANY_RHOS).truncation(30) < 1e-12) == analytic


def test_the_search_finds_a_spike_that_sampling_would_miss():
    term = read_term("cos(3*x*y)/2 + exp(-((x - 0.3137)^2 + (y - 0.7071)^2)*10^12)")
    found = peak(term, {"x": (0, 1), "y": (0, 1)}, lambda lower: lower * (1 + 1e-6))
    assert found.lower <= 1 + np.cos(3 * 0.3137 * 0.7071) / 2 + 1e-9 and found.upper <= found.lower * (1 + 1e-5)
    assert found.point == pytest.approx([0.3137, 0.7071], abs=1e-7)
