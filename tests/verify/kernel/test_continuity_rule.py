import pytest

from boundcheck.verify import check, claim
from boundcheck.verify.engines.reasoning.methods import METHODS, SOURCES
from boundcheck.verify.engines.reasoning.reasoner import Reasoner
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.goal import Sequent

DECLARED = ["function f, g", "sequence function h", "integer n", "vector v"]


def is_continuous(formula):
    given = ["continuous(f)", "continuous(h[i]) for all i in 1..n", "f(0, 0) + g(0, 0) + h[0](0) == 0"]
    stated = claim(f"continuous({formula})", given=given, declare=DECLARED)
    reasoner = Reasoner(Prover(TACTICS), METHODS, SOURCES)
    reasoner.begin_round(0)
    reasoner.prover.work = 100
    return reasoner.prove(Sequent(stated.given, *stated.statement)) is not None


@pytest.mark.parametrize(
    ("whole", "broken"),
    [
        ("x -> y -> x*y/(1 + x^2 + y^2)", "x -> y -> x*y/(x^2 + y^2)"),
        ("x -> y -> f(x, x*y)", "x -> y -> g(x, x*y)"),
        ("x -> y -> f(abs(x), y)", "x -> y -> f(sign(x), y)"),
        ("x -> x*floor(a)", "x -> a*floor(x)"),
        ("x -> y -> (1 + x^2)^(y^2)", "x -> y -> (x^2)^(y^2)"),
        ("x -> Piecewise((x, a > 0), (1, otherwise))", "x -> Piecewise((a, x > 0), (1, otherwise))"),
        ("x -> Sum(h[i](x), (i, 1, n))", "x -> Sum(h[i](x), (i, 0, n))"),
        ("x -> norm(x*v)", "x -> Integral(h[1](x*t), (t, 0, oo))"),
    ],
)
def test_a_formula_is_continuous_and_its_twin_is_not_shown_to_be(whole, broken):
    assert is_continuous(whole)
    assert not is_continuous(broken)


def test_a_counterexample_to_a_claim_about_continuous_functions_is_continuous():
    result = check("f(1) <= 5", given=["continuous(f)", "f(0) == 0"], declare=["function f"])
    assert result.verdict == "refuted" and "Piecewise" not in result.witness["f"]
