import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_term
from boundcheck.verify.kernel.goal import Fails, Holds, RejectedError
from boundcheck.verify.kernel.rules.claims import counterexample, holds
from boundcheck.verify.kernel.rules.paths import along_path


def step(statement, given, path, constants=("C",), integers=(), parameter="t", bound=None):
    values = {name: read_term(value) for name, value in path.items()}
    goal = Fails(make_claim(statement, given, integers, constants))
    return along_path(goal, path=values, parameter=parameter, link=0, bound=bound and read_term(bound))


@pytest.mark.parametrize(
    "arguments",
    [
        ("x <= C*y", ["x > 0", "y > 0"], {"x": "t", "y": "1/t^2"}),
        ("exp(-x/log(x)) <= C*exp(-c*x)", ["x >= 2"], {"x": "t"}, ["C", "c"]),
        ("d*log(n) <= n", ["d >= 2", "n >= C*d"], {"d": "t", "n": "ceiling(C*t)"}, ["C"], ["d", "n"]),
        ("x^a <= C*x^2", ["x >= 1", "a > 0"], {"x": "t", "a": "3"}, ["C(a)"]),
        ("x*sin(x) <= C", [], {"x": "2*pi*t + pi/2"}),
        ("1 + (-1)^n + 1/n >= C", ["n >= 1"], {"n": "2*t + 1"}, ["C"], ["n"]),
    ],
)
def test_a_path_that_defeats_every_constant_is_accepted(arguments):
    assert step(*arguments).subgoals == ()


@pytest.mark.parametrize(
    "arguments",
    [
        ("2*x <= C*x", ["x > 0"], {"x": "t"}),  # Only some constants fail.
        ("x^2 <= x^C", ["x >= 1"], {"x": "t"}),
        ("x <= C", ["x <= 10^100"], {"x": "t"}),  # The path leaves the hypotheses.
        ("x <= 1", ["x <= C"], {"x": "2"}),
        ("1/x <= C", ["x > 0"], {"x": "1/t"}, ["C"], ["x"]),  # It leaves the integers.
        ("x <= C", ["x > 0"], {"x": "t"}, ["C(x)"]),  # It moves what the constant depends on.
        ("x <= C", ["x > 0"], {"x": "2*C"}, ["C(x)"]),
        ("x <= C", ["sqrt(5 - x)^2 >= 5 - x"], {"x": "t"}),  # The hypothesis is undefined there.
        ("x <= C", ["x >= 0"], {"x": "t + 0*log(-t)"}),
        ("x <= C", ["sin(pi*x)/sin(pi*x) == 1"], {"x": "t"}),
        ("x*sin(x) <= C", [], {"x": "t"}),
        ("x*sin(x) <= C", [], {"x": "2*pi*t"}),
        ("x <= C", ["x <= y"], {"x": "t"}),  # A variable is left out.
        ("x <= C", ["x <= 1"], {"x": "y"}),
        ("C*x < oo", [], {"x": "t"}),  # Nothing outgrows oo.
        ("C*x >= -oo", [], {"x": "-t"}),
        ("x <= 2*C", ["x > 0"], {"x": "3*C"}, ["C"], [], "C"),
    ],
)
def test_a_path_that_proves_nothing_is_rejected(arguments):
    with pytest.raises(RejectedError):
        step(*arguments)


def test_a_bound_on_the_gap_must_itself_be_proved():
    goals = step("1 <= C*x", ["x >= 1"], {"x": "t"}, bound="-t").subgoals
    assert str(goals[-1].target) == "C*t - 1 <= -t"


def test_a_point_must_meet_a_hypothesis_for_every_value_of_its_constant():
    goal = Fails(make_claim("x <= 1", ["x <= C"], constants=["C"]))
    goals = counterexample(goal, point={"x": read_term("2")}, link=0).subgoals
    assert "C > 0 |- 2 <= C" in map(str, goals)


def test_oo_is_no_value_for_a_constant():
    with pytest.raises(RejectedError):
        holds(Holds(make_claim("x <~ 1")), point={"x": read_term("0")}, constants={"C": read_term("oo")})
