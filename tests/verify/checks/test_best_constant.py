from fractions import Fraction

import mpmath
import pytest

from boundcheck.verify import best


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
