from fractions import Fraction

import mpmath
import pytest

from boundcheck.verify import InputError, best, claim
from boundcheck.verify.checks.trial_values import way_of


def encloses(ends, value, digits=6):
    with mpmath.workdps(60):
        low, high = map(mpmath.mpf, ends)
        return low <= value() <= high and high - low <= abs(low) * mpmath.mpf(10) ** -digits


def test_the_command_encloses_the_constant_and_its_certificates_replay(boundcheck):
    arguments = ("best", "log(x)^2 <= C*x", "--for", "C", "--given", "x >= 1", "--timeout", 200)
    done = boundcheck(*arguments, "--format", "json", "--digits", 30, "--certificates", "saved")
    assert done.status == 0
    assert encloses(done.json["value"], lambda: 4 / mpmath.e**2, 30)
    assert done.json["at"] == {"x": "exp(2)"}
    assert boundcheck("recheck", "saved").status == 0


@pytest.mark.parametrize(
    ("statement", "given", "integers", "value"),
    [
        ("1 - cos(x) >= C*x^2", ["-pi <= x <= pi"], [], lambda: 2 / mpmath.pi**2),
        ("log(x) - x <= C", ["x > 0"], [], lambda: -1),
        ("n^2 <= C*2^n", ["n >= 0"], ["n"], lambda: mpmath.mpf(9) / 8),
        ("x*y <= C*(x^2 + y^2)", [], [], lambda: 0.5),
        ("log(x) <= x^C", ["x >= 1"], [], lambda: 1 / mpmath.e),
        ("gamma(x) >= C", ["x > 0"], [], lambda: mpmath.gamma(mpmath.findroot(mpmath.digamma, 1.5))),
        ("x^2 >= 3*x + 1", ["x >= C"], [], lambda: (3 + mpmath.sqrt(13)) / 2),
    ],
)
def test_known_best_constants(statement, given, integers, value):
    found = best(statement, "C", given, integers, timeout=200)
    assert found.is_sharp
    assert encloses(found.enclosure, value)


def test_a_constant_that_is_only_approached_comes_with_its_path():
    found = best("1 - cos(x) <= C*x^2", timeout=200)
    assert (found.exact, found.at, found.parameter) == ("1/2", {"x": "1/n"}, "n")
    assert Fraction(1, 2) in found.value


def test_a_statement_that_is_nowhere_defined_has_no_constant():
    assert not best("1/0 <= C*x", given="x > 0", timeout=200).exists


def test_a_bound_with_no_constant_says_so(boundcheck):
    done = boundcheck("best", "log(x) <~ 1", "--given", "x >= 1", "--format", "json")
    assert (done.status, done.json["value"], done.json["exists"]) == (1, ["inf", "inf"], False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("x <= K*x^2", "--for", "C"), "the claim has no C; say which constant to find, of K, x"),
        (("x == C*x",), "no best value"),
        (("x <= C", "--digits", 0), "digits"),
        (("x^a <= C", "--constants", "C(a)"), "depends on other symbols"),
    ],
)
def test_bad_input_is_refused(boundcheck, arguments, message):
    done = boundcheck("best", *arguments)
    assert done.status == 2
    assert message in done.err


@pytest.mark.parametrize(
    ("statement", "given", "constants", "value"),
    [("x^2 - 1 >= C + c*x^2", [], ["c"], -1), ("1/x^2 >= x^C", ["x >= 2"], [], -2), ("x >= C^2", ["x >= 0"], [], 0)],
)
def test_a_greatest_value_need_not_be_positive(statement, given, constants, value):
    found = best(statement, "C", given, constants=constants, timeout=200)
    assert found.exists and value in found.value


def test_no_greatest_value_exists_once_the_negative_ones_fail_too():
    assert not best("x >= C", timeout=200).exists


@pytest.mark.parametrize(
    ("statement", "declare", "given", "least", "exact"),
    [
        ("dot(x, y) <= norm(x)^2 + C*norm(y)^2", "vector x, y", [], True, "1/4"),
        ("norm(x) + norm(y) <= C*sqrt(norm(x)^2 + norm(y)^2)", "vector x, y", [], True, "sqrt(2)"),
        ("f(x - grad(f, x)) <= f(x) - C*norm(grad(f, x))^2", "vector x; function f", ["smooth(f, 1)"], False, "1/2"),
    ],
)
def test_the_best_value_past_scalars(statement, declare, given, least, exact):
    found = best(statement, "C", given, declare=declare, timeout=120)
    assert (found.least, found.exact) == (least, exact)
    assert [result.verdict for result in found.results] == ["proved", "refuted"]


@pytest.mark.parametrize("statement", ["norm(x) <= (C - 3)^2*norm(x)", "Sum(exp(C*a[t]), (t, 1, 2)) <= 3"])
def test_no_value_is_offered_where_one_refutation_would_not_rule_out_those_beyond(statement):
    with pytest.raises(InputError, match="neither linear in C nor plainly monotone"):
        best(statement, declare="vector x; sequence a")


@pytest.mark.parametrize(
    ("statement", "given", "way"),
    [
        ("Var[X] <= 1", ["0 <= X <= C"], -1),
        ("P[X >= t] <= exp(-C*t^2)", [], -1),
        ("P[X >= C*t] <= 1/2", ["t > 0"], 1),
        ("P[X >= C*t] <= 1/2", [], 0),
        ("P[X >= C] <= 1/2", ["X <= C"], 0),
    ],
)
def test_the_safe_side_is_certain(statement, given, way):
    assert way_of(claim(statement, given, constants="C", declare="random X"), "C") == way


def test_the_command_takes_declarations(boundcheck):
    done = boundcheck("best", "Var[X] <= C", "--declare", "random X", "--given", "0 <= X <= 1", "--format", "json")
    assert (done.status, done.json["exact"], done.json["declare"]) == (0, "1/4", ["random X"])


def test_no_value_may_be_enough_past_scalars():
    assert not best("norm(x)^2 <= C*norm(x)", declare="vector x", timeout=120).exists


def test_contradictory_hypotheses_have_no_best_value():
    found = best("norm(x) <= C*a", given=["a > 1", "a < 0"], declare="vector x", timeout=2)
    assert found.enclosure == ("-inf", "inf") and not found.is_sharp and "it is undecided" in str(found)
