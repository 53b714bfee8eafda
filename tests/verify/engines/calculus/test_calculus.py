"""Claims about integrals, series, derivatives and special functions, from the formula to the replayed certificate."""

import json
from pathlib import Path

import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.kernel.certificate import replay
from boundcheck.verify.records.settings import Settings

TRUE = [
    ("Integral(x*exp(-x)*cos(2*x), (x, 0, oo)) == -3/25",),
    ("Integral(x^2*exp(b*x - x^2), (x, -oo, oo)) == sqrt(pi)*exp(b^2/4)*(b^2 + 2)/4",),
    ("Integral(1/(x^3 + 1), (x, 0, 1)) == log(2)/3 + pi/(3*sqrt(3))",),
    ("Integral(1/(5 + 4*cos(x)), (x, 0, 2*pi)) == 2*pi/3",),
    ("Integral(x^2*sqrt(4 - x^2), (x, -2, 2)) == 2*pi",),
    ("Integral(asin(x), (x, 0, 1)) == pi/2 - 1",),
    ("Integral(exp(sqrt(x)), (x, 0, 1)) == 2",),
    ("Integral(abs(x - a), (x, 0, 1)) == a^2 - a + 1/2", "0 <= a <= 1"),
    ("Integral(cos(x), (x, a, b)) == sin(b) - sin(a)",),
    ("Integral(u^(a - 1)*exp(-u - x^2/(4*u)), (u, 0, oo)) == 2*(x/2)^a*besselk(a, x)", "x > 0"),
    ("Integral(t*s^2*exp(-a*t - b*s), (t, 0, oo), (s, 0, oo)) == 2/(a^2*b^3)", "a > 0", "b > 0"),
    ("Integral((exp(-a*x) - exp(-2*a*x))/x, (x, 0, oo)) == log(2)", "a > 0"),
    ("Integral(sqrt(log(1 + r/s)), (s, 0, r)) <= 2*r", "r > 0"),
    ("Integral(exp(-t)/t, (t, x, oo)) < exp(-x)/x", "x > 0"),
    ("Integral(exp(-a*x^3), (x, 0, 1)) <= 1", "a >= 0"),
    ("Sum(k^2*x^k, (k, 1, oo)) == x*(1 + x)/(1 - x)^3", "-1 < x < 1"),
    ("Sum(1/factorial(k + 2), (k, 0, oo)) == E - 2",),
    ("Sum(1/(k^2*(k + 1)), (k, 1, oo)) == pi^2/6 - 1",),
    ("Product(1 - 1/(4*k^2), (k, 1, oo)) == 2/pi",),
    ("Derivative(x^2*y^3, x, y) == 6*x*y^2",),
    ("Derivative(max(x, 0)^2, x) == 2*max(x, 0)",),
    ("Derivative(Integral(exp(t^2), (t, 0, 2*x)), x) == 2*exp(4*x^2)",),
    ("besselj(3/2, x) == sqrt(2/(pi*x))*(sin(x)/x - cos(x))", "x > 0"),
    ("gamma(1/4)*gamma(3/4) == pi*sqrt(2)",),
]
FALSE = [
    ("Integral(x^(-p), (x, 0, 1)) > 0", "0 < p <= 1"),
    ("Integral(tan(x), (x, 0, 2)) == -log(-cos(2))",),
    ("Integral(1/(5 + 4*cos(x)), (x, 0, 2*pi)) == 0",),
    ("Sum(x^k/k, (k, 1, oo)) == -log(1 - x)", "-2 <= x < 1"),
    ("Sum(exp(-k^2/30), (k, -oo, oo)) == sqrt(30*pi)",),
    ("Derivative(abs(x), x) <= 1",),
]


@pytest.mark.parametrize(("verdict", "case"), [("proved", c) for c in TRUE] + [("refuted", c) for c in FALSE], ids=str)
def test_the_verdict_and_its_certificate(verdict, case):
    outcome = settle(make_claim(case[0], case[1:]), Settings(timeout=60, certificates=Path()))
    assert outcome.result.verdict == verdict
    assert replay(json.loads(json.dumps(outcome.result.certificate))).goal == outcome.theorem.goal
