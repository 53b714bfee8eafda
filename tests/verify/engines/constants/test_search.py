import json
from pathlib import Path

import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_term
from boundcheck.verify.checks.settle import ClaimCheck, settle
from boundcheck.verify.kernel.certificate import replay
from boundcheck.verify.records.settings import Settings


def decided(statement, given=(), constants=("C",), integers=()):
    outcome = settle(make_claim(statement, given, integers, constants), Settings(60, certificates=Path()))
    assert outcome.theorem, outcome.result
    assert replay(json.loads(json.dumps(outcome.result.certificate))).goal == outcome.theorem.goal
    return outcome.result


@pytest.mark.parametrize(
    "claim",
    [
        ("h^4 + 1/(n*h) >= c*n^(-4/5)", ["n >= 1", "h > 0"], ["c"]),
        ("log(x)^5 <~ x^(1/10)", ["x >= 1"], []),
        ("n^3*exp(-n) <= C*exp(-c*n)", ["n >= 1"], ["C", "c"]),
        ("1 - x >= exp(-2*x)", ["0 <= x <= c"], ["c"]),
        ("abs(exp(sin(x)) - 1 - x - x^2/2) <= C*x^4", ["-1 <= x <= 1"]),
        ("x^(3/2)*besselk(3/2, x) <= C*exp(-x/2)", ["x > 0"]),
        ("x/C <= sqrt(x^2 + 3*x) <= C*x", ["x >= 1"]),
        ("(x + 1)^2 - (x - 1)^2 == C*x",),
        ("x^2 <~ y^2 + 1", ["x >= 0", "y >= 0", "x <~ y + 1"], []),
    ],
)
def test_a_true_bound_is_proved_with_explicit_constants(claim):
    result = decided(*claim)
    assert result.verdict == "proved"
    assert result.constants


@pytest.mark.parametrize(
    ("statement", "given", "parameter"),
    [("(a + b)^p <= C*(a^p + b^p)", ["a > 0", "b > 0", "p > 0"], "p"), ("log(x) <= C*x^s", ["x >= 1", "s > 0"], "s")],
)
def test_a_constant_depends_on_its_parameters_and_only_if_it_may(statement, given, parameter):
    assert read_term(decided(statement, given, [f"C({parameter})"]).constants["C"]).free == {parameter}
    assert decided(statement, given).verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        ("h^4 + 1/(n*h) >= c*n^(-3/4)", ["n >= 1", "h > 0"], ["c"]),
        ("log(log(log(n))) <= C", ["n >= 16"], ["C"], ["n"]),
        ("exp(-n/log(n)) <= C*exp(-c*n)", ["n >= 2"], ["C", "c"]),
        ("d*log(n) <= n", ["d >= 2", "n >= C*d"]),
        ("x^a <= C*x^2", ["x >= 1", "a > 0"], ["C(a)"]),
        ("abs(sqrt(a) - sqrt(b)) <= C*(a - b)^2", ["1 <= a <= 2", "1 <= b <= 2"]),
        ("min(g*T, log(T)/g) <= C*sqrt(T)", ["g > 0", "T >= 2"]),
        ("x*sin(x) <= C*sqrt(x)", ["x >= 1"]),
        ("Sum(1/k, (k, 1, n)) <= C*sqrt(log(n + 1))", ["n >= 1"]),
        ("Integral(sqrt(log(1 + r/s)), (s, 0, r)) <= C*r^2", ["r > 0"]),
    ],
)
def test_a_false_bound_is_refuted_along_a_path(claim):
    result = decided(*claim)
    assert result.verdict == "refuted"
    assert set(result.path) == set(make_claim(claim[0], claim[1]).variables) - {"C", "c"}


@pytest.mark.parametrize(("statement", "point"), [("1 <= C*log(x)", "1"), ("1/(x - 3)^2 >= 0*C", "3")])
def test_a_point_where_no_constant_helps_refutes(statement, point):
    assert decided(statement, ["1 <= x <= 5"], integers=["x"]).witness == {"x": point}


@pytest.mark.parametrize("statement", ["1/0 <= C*x", "log(0)*x <= C", "x/(x - x) <= C + 1/(0*x)"])
def test_a_statement_that_is_nowhere_defined_is_refuted(statement):
    assert decided(statement).reason.word == "undefined"


def test_samples_do_not_support_a_bound_whose_ratio_keeps_growing():
    claim = make_claim("Product(1 + 1/sqrt(k + n), (k, 1, n)) <= C", ["n >= 1"], constants=["C"])
    result = settle(claim, Settings(3)).result
    assert result.verdict in ("undecided", "refuted")


def test_a_refuted_number_gets_the_value_that_would_do():
    result = ClaimCheck(make_claim("x*exp(-x) <= 0.3", ["x >= 0"])).decide(Settings(60))
    assert result.verdict == "refuted"
    assert "It holds with 1/E (about 0.3679) in place of 0.3" in result.notes[-1]
