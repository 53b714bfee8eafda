import random
from fractions import Fraction

import pytest

from boundcheck.numerics.search.reference import reference_value
from boundcheck.theory.formula.reader import read_relation, read_term
from boundcheck.theory.terms.term import ZERO, is_infinite, substitute, sym
from boundcheck.verify.kernel.goal import RejectedError
from boundcheck.verify.kernel.limits.at_infinity import limit, read_off
from boundcheck.verify.kernel.limits.series import VARIABLE, wobbles
from boundcheck.verify.kernel.normal.context import context_for
from boundcheck.verify.kernel.normal.polynomial import form_term
from boundcheck.verify.kernel.normal.signs import NULL

CONTEXT = context_for(tuple(map(read_relation, ["a > 0", "b > 0", "p >= 0", "x < 0"])))

LIMITS = {
    "Integral(1/(t + a*x), (t, 0, a*x))": "Integral(1/(t + 1), (t, 0, 1))",
    "(1 + a/x)^x": "exp(a)",
    "x*((1 + 1/x)^x - E)": "-E/2",
    "log(x)^10/x^a": "0",
    "exp(sqrt(log(x)))/log(x)^10": "oo",
    "x^log(x)/1.1^x": "0",
    "1 - x^-a - x^-b": "1",
    "x^a + x^b": "oo",
    "p*x - p + sqrt(x)": "oo",
    "sqrt(x^2 + z*x) - x": "z/2",
    "log(log(x + log(x))) - log(log(x))": "0",
    "x^5*exp(-x/log(2*x))": "0",
    "(3^x + 5^x)^(1/x)": "5",
    "x^7*(sin(tan(1/x)) - tan(sin(1/x)))": "-1/30",
    "sin(x)/x": "0",
    "x*(2 + cos(x))": "oo",
    "x^(2 + sin(x))": "oo",
    "floor(x)/ceiling(2*x)": "1/2",
    "floor(1 - 1/x)": "0",
    "floor(1 + 1/x)": "1",
    "(x + (-1)^x)/x": "1",
    "abs(z*x + 1)/x": "abs(z)",
    "min(x, a, log(x)) + max(1/x, 0)": "a",
    "factorial(x)/(sqrt(x)*(x/E)^x)": "sqrt(2*pi)",
    "x*(loggamma(x) - (x - 1/2)*log(x) + x - log(2*pi)/2)": "1/12",
    "gamma(x + a)/(gamma(x)*x^a)": "1",
    "binomial(2*x, x)*sqrt(x)/4^x": "1/sqrt(pi)",
    "gamma(1/x) - x": "polygamma(0, 1)",
    "gamma(1/x - 1)/x": "-1",
    "x*(log(x) - polygamma(0, x))": "1/2",
    "x^2*polygamma(2, x)": "-1",
    "x^2*(1 - sqrt(pi)*x*exp(x^2)*erfc(x))": "1/2",
    "erf(-x)": "-1",
    "x*(pi/2 - atan(x))": "1",
    "x*acos(1 - 1/x^2)": "sqrt(2)",
    "2^x*(zeta(x) - 1)": "1",
    "zeta(1 + 1/x)/x": "1",
    "LambertW(x) - log(x) + log(log(x))": "0",
    "x^2*LambertW(1/x) - x": "-1",
    "besselk(0, 1/x)/log(x)": "1",
    "besselk(a, x)*exp(x)*sqrt(x)": "sqrt(pi/2)",
    "besselk(a, 1/x)/(2*x)^a": "gamma(a)/2",
    "x*besseli(1, x)*besselk(1, x)": "1/2",
    "x*(1 - besseli(1, x)/besseli(0, x))": "1/2",
    "besselj(0, x)": "0",
    "Sum(1/k, (k, 1, x))/log(x)": "1",
    "Sum(k^a, (k, 1, x))/x^(a + 1)": "1/(a + 1)",
    "Sum(1/k, (k, x, 2*x))": "log(2)",
    "x*Sum(1/k^2, (k, x, oo))": "1",
    "Sum(1/(k*log(k)), (k, 2, x))": "oo",
    "Sum(2^k, (k, 0, x))/3^x": "0",
    "Sum(sin(k)/k^3, (k, x, oo))*x": "0",
    "Sum(1/k^2, (k, 1, x))": "Sum(1/k^2, (k, 1, oo))",
    "Integral(1/log(t), (t, 2, x))*log(x)/x": "1",
    "Integral(exp(-t^2), (t, x, oo))*x*exp(x^2)": "1/2",
    "Integral(exp(t), (t, -oo, -x))*exp(x)": "1",
    "Integral(sqrt(-log(t)), (t, 0, 1/x))*x/sqrt(log(x))": "1",
    "Integral(1/(1 - t), (t, 0, 1 - 1/x))/log(x)": "1",
    "Integral(1/t^2, (t, 1, 1/x))/x": "-1",
    "Integral(t^2*exp(a*t), (t, 0, x))/(x^(5/2)*exp(a*x))": "0",
    "x^2*(1 - besselj(0, 1/x))": "1/4",
}


@pytest.mark.parametrize(("term", "expected"), LIMITS.items())
def test_known_limits(term, expected):
    found = limit(read_term(term), "x", CONTEXT)
    assert str(found) == expected if is_infinite(found) else CONTEXT.signs(found - read_term(expected)) == {0}


@pytest.mark.parametrize(
    "term",
    [
        *("z*x", "p*x", "x^z", "x^-p", "x^a - x^b", "exp(z*x)", "(a - b)*x + log(x)", "1/(p + 1/x)", "atan(z*x)"),
        *("sin(x)", "x*sin(x)", "x*(1 + sin(x))", "x*sin(x)^2", "1/(x*(1 + cos(x)))", "tan(x)/x", "x - floor(x)"),
        *("floor(sin(x)/x)", "floor(z - 1/x)", "(-1)^x", "exp(x*sin(x))", "gamma(-x)", "gamma(z + 1/x)"),
        *("x*besselj(0, x)", "besselj(x, x)", "besselk(p, 1/x)/log(x)", "Sum(1/k, (k, 1, x)) - log(x)"),
        *("Sum(k, (k, x, 5))/x^2", "Sum(1/k, (k, 2*x, x))", "Sum(1/(k + x), (k, 1, x))", "Sum((-1)^k, (k, 1, x))"),
        *("Integral(sin(t), (t, 0, x))", "Sum(1/k^z, (k, 1, x))", "Sum(2^k, (k, 0, x))/2^x"),
        "Integral(t^2*exp(p*t), (t, 0, x))/(x^(5/2)*exp(p*x))",  # It is 0 for p > 0, and oo for p = 0.
    ],
)
def test_what_has_no_limit_or_depends_on_an_unknown_sign_is_refused(term):
    with pytest.raises(RejectedError):
        limit(read_term(term), "x", CONTEXT)


def _sure_sign(expander, series):
    return min(signs) if len(signs := expander.signs(series)) == 1 else None


@pytest.mark.parametrize("term", ["1 + sin(x) - 1/x", "p - 1/x", "z/x", "x - floor(x) - 1/x", "abs(sin(x)) - 1/x"])
def test_a_coefficient_that_may_vanish_gives_no_sign(term):
    with pytest.raises(RejectedError):
        read_off(read_term(term), "x", CONTEXT, _sure_sign)


_UNARY = (
    *("exp(-1/({}))", "log({})", "sqrt({})", "1/({})", "({})^(3/2)", "abs({})", "atan({})", "sin(1/(x + {}))"),
    *("loggamma({})", "polygamma(1, {})", "LambertW({})", "erfc(1/({}))", "tanh(1/({}))", "asin(1/(1 + {}))"),
    *("besselk(1, 1/({}))", "besselk(1/3, 1/({}))", "besseli(1/2, 1/({}))", "zeta(1 + 1/({}))", "gamma(1/({}))"),
)
_BINARY = ("({}) + ({})", "({}) - ({})", "({})*({})", "({})/({})", "max({}, {})", "min({}, {})")


def _generated(rng, depth):
    if not depth:
        return rng.choice(("x", "x + 1", "2*x + 3", "x^2", "2 + 1/x", "sqrt(x)"))
    if rng.random() < 0.5:
        return rng.choice(_UNARY).format(_generated(rng, depth - 1))
    return rng.choice(_BINARY).format(_generated(rng, depth - 1), _generated(rng, depth - 1))


def _leading_term(expander, series):
    if expander.signs(series) == NULL:
        return ZERO
    coefficient, monomial, _ = expander.factored(series)
    found = form_term(coefficient) * expander.written(monomial)
    return None if wobbles(found) else substitute(found, {VARIABLE.name: sym("x")})


def test_leading_terms_agree_with_mpmath_at_a_huge_argument():
    rng, compared, point = random.Random(0), 0, {"x": Fraction(10**40)}
    for _ in range(80):
        term = read_term(_generated(rng, 2))
        if rng.random() < 0.4:
            term -= substitute(term, {"x": sym("x") + 1})
        try:
            leading = read_off(term, "x", CONTEXT, _leading_term)
        except RejectedError:
            continue
        value, estimate = (reference_value(part, point, digits=200) for part in (term, leading))
        if value is not None and abs(estimate) > 10**-150:
            assert abs(value / estimate - 1) < 0.2, (term, leading)
            compared += 1
    assert compared > 55


def test_a_range_of_no_length_is_not_rescaled_at_a_pole():
    with pytest.raises(RejectedError):  # It is log(2) for p > 0, and 0 for p = 0.
        limit(read_term("Integral(1/(t + p*x), (t, 0, p*x))"), "x", CONTEXT)
