"""Counterexamples of every kind are found, certified and reported; what survives is reported honestly."""

import math

import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_relation, read_term
from boundcheck.verify.checks import searches, settle
from boundcheck.verify.engines.refute import cross_check, refuter
from boundcheck.verify.engines.refute.broken_derivatives import seems_broken
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.certificate import encode, replay
from boundcheck.verify.records.settings import Settings


def refuted(statement, given=(), integers=(), seed=0):
    search = refuter.Refuter(make_claim(statement, given, integers), Prover(TACTICS, math.inf), seed)
    return next(filter(None, map(search.round, range(3))), None)


def witness(theorem):
    return {name: str(value) for name, value in theorem.step.parameters["point"].items()}


@pytest.fixture
def settled(monkeypatch):
    """With no proof search."""
    monkeypatch.setattr(settle, "MAX_EFFORT", 2)
    monkeypatch.setattr(searches, "prove_claim", lambda *_: None)
    return lambda *claim: settle.settle(make_claim(*claim), Settings(timeout=100)).result


@pytest.mark.parametrize(
    "statement, given, integers",
    [
        ("log(x)^4 <= 10^8*x^(1/200)", ["x >= 1"], ""),
        ("log(log(log(n))) <= 4", ["n >= 3"], "n"),
        ("(cos(x) - x)^2 >= 1/10^40", [], ""),
        ("sin(x) >= x - x^3/6.000000000001", ["x >= 0"], ""),
        ("(x - 1)*log(x - 1)^2 > 1/10^60", ["1 < x < 1.5"], ""),
        ("x^2 < 1 + 1/10^30", ["1 < x < 1 + 1/10^30"], ""),
        ("1/(1 + 10^12*((x + y - 3.7)^2 + (x - 2*y + 0.3)^2)) + sin(x)/10 <= 0.9", [], ""),
        ("a*b*c <= 0.136", ["a + b + c == 0", "a^2 + b^2 + c^2 == 1"], ""),
        ("x + 2*y <= 2.23606", ["x^2 + y^2 <= 1"], ""),
        ("a*b < exp(a - 1) + b*log(b)", ["a > 2", "b > 1"], ""),
        ("a^2 + b^2 != c^2", ["a >= 7", "b >= a", "c >= 1"], "abc"),
        ("sin(x)^2 + cos(x)^2 == 1 + x/10^35", [], ""),
        ("exp(pi*sqrt(163)) == 640320^3 + 744", [], ""),
        ("9^9^9^9 < 1", [], ""),
        ("factorial(10^12) > x", [], ""),
    ],
)
def test_a_hard_counterexample_is_found_and_replays(statement, given, integers):
    theorem = refuted(statement, given, integers)
    assert theorem.step.rule.name == "counterexample"
    assert replay(encode(theorem)).goal == theorem.goal


@pytest.mark.parametrize(
    "statement, given, rule, x",
    [
        ("x^2 <= x", ["x >= 0"], "counterexample", "2"),
        ("sin(x) < 1", ["0 < x < 3"], "counterexample", "pi/2"),
        ("x^(1/x) < exp(1/E)", ["x > 0"], "counterexample", "E"),
        ("(x^2 - 3)/(x^2 - 3) > 0", ["x >= 0"], "undefined_at", "sqrt(3)"),
        ("tan(x)*cos(x) <= 1", ["100 <= x <= 104"], "undefined_at", "65*pi/2"),
        ("sqrt((x - 1.7)^2 - 1/10^50) >= 0", [], "undefined_at", "1.7"),
        ("abs(gamma(x + 1/7)) > 0", ["x > -1"], "undefined_at", "-1/7"),
    ],
)
def test_the_witness_is_the_simple_exact_point(statement, given, rule, x):
    theorem = refuted(statement, given)
    assert (theorem.step.rule.name, witness(theorem)) == (rule, {"x": x})


def test_the_same_seed_gives_the_same_witness():
    claim = ("(a^2 + b^2 + c^2)^2 >= 3*(a^3*b + b^3*c + c^3*a) + (a - b)^4/10^4",)
    assert witness(refuted(*claim, seed=7)) == witness(refuted(*claim, seed=7))


def test_both_sides_are_shown_to_enough_digits(settled):
    (note,) = settled("exp(x) <= 2.71828182", ["0 <= x <= 1"]).notes
    assert "2.718281828" in note and "2.71828182." in note


def test_an_undefined_statement_says_why(settled):
    result = settled("x + log(x) < x", ["x <= 0"])
    assert (result.verdict, result.reason.word) == ("refuted", "undefined")
    assert "log(x) has no real value" in result.reason.sentence


def test_support_gives_distinct_points_their_range_and_the_tightest(settled):
    result = settled("n^2 <= 101", ["1 <= n <= 10"], "n")
    assert (result.verdict, result.instances) == ("supported", 10)
    assert result.worst_ratio == pytest.approx(100 / 101)
    assert "n from 1 to 10" in result.notes[0] and "n = 10" in result.notes[1]


@pytest.mark.parametrize("statement", ["exp(x) - 1 - x >= 0", "(1 + 1/x)^x < E", "sqrt(x + 1) - sqrt(x) > 0"])
def test_rounding_is_not_taken_for_a_violation(settled, statement):
    assert settled(statement, ["x > 0"]).verdict == "supported"


@pytest.mark.parametrize(
    "statement, given, reasons",
    [
        ("(x^5 - x - 1)^2 > 0", [], {"uncertified"}),
        ("1/(cos(x) - x)^2 > 0", [], {"uncertified"}),
        ("x > 0", ["exp(-x) == 0"], {"no-point", "contradictory"}),
    ],
)
def test_a_doubtful_claim_is_never_supported(settled, statement, given, reasons):
    result = settled(statement, given)
    assert result.verdict == "undecided" and result.reason.word in reasons


def test_mpmath_can_veto_a_counterexample(settled, monkeypatch):
    from boundcheck.numerics.search import reference

    assert not cross_check.mpmath_disagrees(read_relation("exp(1) < 2"), 128)
    honest = reference.reference_value
    monkeypatch.setattr(reference, "reference_value", lambda term, digits: honest(term + 1, digits=digits))
    assert settled("exp(x) < 2", ["x == 1"]).reason.word == "uncertified"


@pytest.mark.parametrize(
    ("value", "moderate"), [("0", True), ("sin(pi)", True), ("1/10^(10^30)", False), ("1e-9", False)]
)
def test_a_tie_far_out_raises_no_doubt(value, moderate):
    assert refuter._is_moderate({"x": read_term(value)}) == moderate


@pytest.mark.parametrize(
    ("statement", "given", "point"),
    [
        ("Derivative(Integral(1/sqrt(t), (t, 0, x)), x) >= 0", ["x >= 0"], "0"),
        ("Derivative(Integral(sqrt(t - 1/3), (t, 1, x)), x) >= 0", ["x >= 1/3"], "1/3"),
        ("Derivative(abs(x - 1/3), x) <= 1", [], "1/3"),
        ("Derivative(x*abs(x), x, 2) >= -2", [], "0"),
        ("Derivative(x^(5/2), x, 2) >= 0", ["x >= 0"], "0"),
    ],
)
def test_the_one_point_with_no_derivative_is_found(statement, given, point):
    theorem = refuted(statement, given)
    assert witness(theorem) == {"x": point} and replay(encode(theorem)).goal == theorem.goal


def test_a_derivative_that_cannot_be_certified_is_doubted_only_where_it_jumps():
    assert seems_broken(read_term("DerivativeAt(Integral(exp(-t*abs(x)), (t, 0, 1)), x, 0)"))
    assert not seems_broken(read_term("DerivativeAt(Integral(sqrt(abs(t)), (t, 0, x)), x, 0)"))
    assert not seems_broken(read_term("DerivativeAt(Derivative(abs(x)^(5/2), x), x, 0)"))
