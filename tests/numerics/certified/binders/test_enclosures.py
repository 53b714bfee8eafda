"""Enclosures and float estimates of sums, products, integrals and derivatives, against their known values."""

from fractions import Fraction

import numpy as np
import pytest

from boundcheck.numerics.certified.arb import INFINITY, arb, precision
from boundcheck.numerics.certified.binders.tails import width
from boundcheck.numerics.certified.enclosure import enclose
from boundcheck.numerics.certified.interval import Interval, UndefinedError
from boundcheck.numerics.search.floats import numpy_function
from boundcheck.theory.formula.reader import read_term

KNOWN = {
    "Integral(sqrt(x), (x, 9, 1))": "-52/3",
    "Integral(abs(cos(x)), (x, 0, 5*pi))": "10",
    "Integral(floor(x), (x, 0, 7/2))": "9/2",
    "Integral(x^(-0.99), (x, 0, 1))": "100",
    "Integral(log(x)*log(1 - x), (x, 0, 1))": "2 - pi^2/6",
    "Integral(sqrt(tan(x)), (x, 0, pi/2))": "pi/sqrt(2)",
    "Integral(1/sqrt(abs(x - 1/3)), (x, 0, 1))": "2*sqrt(1/3) + 2*sqrt(2/3)",
    "Integral(x^x, (x, 0, 1))": "-Sum((-n)^(-n), (n, 1, oo))",
    "Integral(1/(x*log(x)^2), (x, 2, oo))": "1/log(2)",
    "Integral(x^3/(exp(x) - 1), (x, 0, oo))": "pi^4/15",
    "Integral(exp(-cosh(x)), (x, 0, oo))": "besselk(0, 1)",
    "Integral(exp(-10^6*(x - 0.3)^2), (x, -oo, oo))": "sqrt(pi)/1000",
    "Integral(exp(-x^2), (x, 20, oo))": "sqrt(pi)/2*erfc(20)",
    "Integral(besselj(1, x), (x, -1, 200))": "besselj(0, 1) - besselj(0, 200)",
    "Integral(x^(4/3)*besseli(1/3, x), (x, 1, 90))": "90^(4/3)*besseli(4/3, 90) - besseli(4/3, 1)",
    "Integral(x^(4/3)*besselk(1/3, x), (x, 1, oo))": "besselk(4/3, 1)",
    "Integral(sin(x)/x, (x, -oo, oo))": "pi",
    "Integral(sin(x)^2/x^2, (x, 0, oo))": "pi/2",
    "Integral(sin(x^2), (x, 0, oo))": "sqrt(pi/8)",
    "Integral(cos(3*x + 1)/(1 + x^2), (x, -oo, oo))": "pi*exp(-3)*cos(1)",
    "Integral(Product(sin(x/k)/(x/k), (k, 1, 2)), (x, 0, oo))": "pi/2",
    "Sum(1/k^2, (k, 1, oo))": "pi^2/6",
    "Sum((-1)^(k + 1)/k, (k, 1, oo))": "log(2)",
    "Sum(sin(k)/k, (k, 1, oo))": "(pi - 1)/2",
    "Sum(1/(k^2 + 1), (k, -oo, oo))": "pi/tanh(pi)",
    "Sum(log(k)/k^2, (k, 1, oo))": "-DerivativeAt(zeta(s), s, 2)",
    "Sum(1/k - log(1 + 1/k), (k, 1, oo))": "-digamma(1)",
    "Sum(150^k/factorial(k), (k, 0, oo))": "exp(150)",
    "Sum(0.999999^k, (k, 0, oo))": "10^6",
    "Sum(1/binomial(2*k, k), (k, 0, oo))": "4/3 + 2*pi/(9*sqrt(3))",
    "Sum(1/k, (k, 1, 10^15))": "digamma(10^15 + 1) - digamma(1)",
    "Sum((-1)^k/k, (k, 1, 10^15))": "digamma(10^15/2 + 1) - digamma(10^15 + 1)",
    "Sum(abs(k - 12345), (k, -10^9, 10^9))": "10^18 + 10^9 + 12345^2",
    "Sum(k, (k, 1/2, 7/2))": "6",
    "Product(4*k^2/(4*k^2 - 1), (k, 1, oo))": "pi/2",
    "Product(1 + 1/k, (k, 1, 10^12))": "10^12 + 1",
    "Product(k - 3, (k, 4, 6))": "6",
    "DerivativeAt(Derivative(sin(x), x), x, 1)": "-sin(1)",
    "DerivativeAt(x*abs(x) + x, x, 0)": "1",
}


@pytest.mark.parametrize("text", KNOWN)
def test_the_enclosure_is_total_tight_and_right(text):
    with precision(128):
        found = enclose(read_term(text))
    with precision(160):
        exact = enclose(read_term(KNOWN[text]))
    assert found.total and 0 in (found - exact).signs
    assert width(found) <= 1e-11 * abs(exact).hi


def test_precision_buys_accuracy():
    with precision(1200):
        assert enclose(read_term("1/81 - Sum(floor(n*tanh(pi))/10^n, (n, 1, oo))")).lo > 0


@pytest.mark.parametrize(
    "text",
    [
        "Integral(exp(-x)/x, (x, 0, 1))",
        "Integral(1/x, (x, -1, 1))",
        "Integral(tan(x), (x, 0, pi/2))",
        "Integral(sqrt(x), (x, -1, 1))",
        "Integral(sin(x), (x, 0, oo))",
        "Integral(sin(x)^2/x, (x, 1, oo))",
        "Sum(1/(k*log(k)), (k, 2, oo))",
        "Sum((-1)^k, (k, 1, oo))",
        "Sum(1/(k - 10^6)^2, (k, 0, oo))",
        "Product(1/k, (k, -1, 1))",
        "DerivativeAt(max(x, 0), x, 0)",
        "DerivativeAt(sqrt(x), x, 0)",
        "DerivativeAt(x/x, x, 0)",
        "DerivativeAt(x^(3/2), x, 0)",
        "DerivativeAt((1 - x)*asin(x), x, 1)",
        "DerivativeAt(floor(x), x, 2)",
        "DerivativeAt(x*ceiling(x), x, 0)",
    ],
)
def test_what_has_no_value_is_undefined(text):
    with precision(128), pytest.raises(UndefinedError):
        enclose(read_term(text))


@pytest.mark.parametrize(
    "text",
    [
        "Sum(log(-1), (k, 1, 0))",
        "Integral(1/x, (x, 0, 0))",
        "Sum(sin(pi*k), (k, 1, oo))",
        "Integral(sin(x)^2 + cos(x)^2 - 1, (x, 0, oo))",
        "Integral(1/x - 1/x, (x, 1, oo))",
        "DerivativeAt(x^2*floor(x), x, 0)",
        "DerivativeAt(floor(x^2), x, 0)",
        "DerivativeAt(sqrt(x^4), x, 0)",
        "DerivativeAt(x^2*Sum(sqrt(x), (k, 1, floor(x))), x, 0)",
    ],
)
def test_a_zero_is_never_called_undefined(text):
    with precision(128):
        assert 0 in enclose(read_term(text)).signs


@pytest.mark.parametrize(
    "text",
    [
        "Integral(1/cos(x)^2, (x, 0, 2))",
        "Integral(1/(x^2 - 2), (x, 0, 2))",
        "Product(1 - 1/k, (k, 2, oo))",
        "Sum(1/(k*sin(k)), (k, 1, oo))",
        "Sum(sin(k^2), (k, 1, oo))",
        "Integral(1/(x + y + z - pi/3), (x, 0, 1), (y, 0, 1), (z, 0, 1))",
    ],
)
def test_what_is_out_of_reach_is_not_total(text):
    with precision(64):
        assert not enclose(read_term(text)).total


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("Integral(exp(-a*x), (x, 0, oo))", "1/a"),
        ("Integral(x^(a - 1)*exp(-x), (x, 0, oo))", "gamma(a)"),
        ("Integral(1/x, (x, 2, a))", "log(a/2)"),
        ("Integral(a, (a, 0, a))", "a^2/2"),
        ("Integral(Integral(a*x*y, (y, 0, x)), (x, 0, 1))", "a/8"),
        ("Sum(a^k/factorial(k), (k, 0, oo))", "exp(a)"),
        ("Sum((-1)^k/(k + 1)^a, (k, 0, oo))", "(1 - 2^(1 - a))*zeta(a)"),
        ("Sum(k, (k, 1, floor(1000*a)))", "floor(1000*a)*(floor(1000*a) + 1)/2"),
        ("Product(a, (k, 1, floor(4*a)))", "a^floor(4*a)"),
        ("Derivative(a^3, a)", "3*a^2"),
    ],
)
def test_parameters_in_boxes_and_in_batches(text, formula):
    term, exact = read_term(text), read_term(formula)
    with precision(64):
        for radius in (Fraction(1, 2), Fraction(1, 2**8), Fraction(1, 2**24)):
            ends = [2 - radius, Fraction(2), 2 + radius]
            found = enclose(term, {"a": Interval.of(ends[0]).hull(Interval.of(ends[2]))})
            assert all(0 in (found - enclose(exact, {"a": Interval.of(a)})).signs for a in ends)
        assert found.total and (width(found) < 1e-4 or "floor" in text)
    batch = {"a": np.array([[1.25, 2.0], [3.5, 1.75]])}
    assert np.allclose(*numpy_function(term, exact)(batch), rtol=1e-6)


@pytest.mark.parametrize("factor", ["log(a)", "sqrt(a)", "gamma(a)", "Sum(1/k^a, (k, 1, oo))"])
def test_a_flat_function_does_not_hide_an_undefined_factor(factor):
    with precision(64):
        found = enclose(read_term(f"DerivativeAt(x^2*{factor}, x, 0)"), {"a": Interval(arb(-1), arb(2))})
    assert not found.total


def test_an_unbounded_limit_still_gives_a_sign():
    with precision(64):
        found = enclose(read_term("Sum(1/k, (k, 1, n))"), {"n": Interval(arb(2), INFINITY)})
    assert found.total and found.lo >= 1.5 and not found.is_bounded


@pytest.mark.parametrize("text", ["Sum(1/k, (k, 1, oo))", "Integral(1/x, (x, 0, 1))", "Integral(sin(x), (x, 0, oo))"])
def test_divergence_has_no_float_estimate(text):
    assert np.isnan(numpy_function(read_term(text))({})[0])
