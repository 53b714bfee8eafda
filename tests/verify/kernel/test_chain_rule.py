import pytest

from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.lemma_names import as_sorted
from boundcheck.verify.engines.reasoning.methods import METHODS, SOURCES
from boundcheck.verify.engines.reasoning.reasoner import Reasoner
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.goal import RejectedError, Sequent
from boundcheck.verify.kernel.rules.chain_rule import differentiate_at

FIRST = "Derivative(f(t, s), t) == g(t, s) for all t, s with t > 0"
EACH = "Derivative(h[i](t), t) == h[i + 1](t) for all i, t with 0 <= i <= n"


def sequent(statement, *given):
    claim = read_claim(statement, Declarations(given, declare=["function f, g", "sequence function h", "integer n, k"]))
    return Sequent(as_sorted(claim).given, *as_sorted(claim).statement)


def is_proved(statement, *given):
    reasoner = Reasoner(Prover(TACTICS), METHODS, SOURCES)
    reasoner.begin_round(0)
    reasoner.prover.work = 150
    return reasoner.prove(sequent(statement, *given)) is not None


@pytest.mark.parametrize(
    ("statement", "given", "right", "wrong"),
    [
        ("Derivative(f(x^2, y)/x, x) == 2*g(x^2, y) - f(x^2, y)/x^2", [FIRST, "x > 0"], "2*g", "g"),
        ("Derivative(f(log(x), y), x) == g(log(x), y)/x", [FIRST, "x > 1"], "x > 1", "x > 0"),
        ("Derivative(f(x, y)*abs(x - 1), x) == g(x, y)*(x - 1) + f(x, y)", [FIRST, "x > 1"], "x > 1", "x >= 1"),
        ("Derivative(max(x - 1, 0)^2, x) == 2*max(x - 1, 0)", [], "^2, x) == 2*max(x - 1, 0)", "^1, x) < oo"),
        ("Derivative(abs(x)^3, x) == -3*x^2", ["x <= 0"], "-3*x", "3*x"),
        ("Derivative(f(2*x, y), x) == 2*g(2*x, y)", [FIRST, "x > 0"], "(2*x, y)", "(y, 2*x)"),
        ("Derivative(Sum(h[i](-x), (i, 0, n)), x) == -Sum(h[i + 1](-x), (i, 0, n))", [EACH], "0, n)", "0, n + 1)"),
        ("Derivative(Piecewise((x^2, k > 0), (abs(x), otherwise)), x) < oo", ["x > 0"], "x > 0", "x >= 0"),
    ],
)
def test_a_derivative_is_proved_and_its_twin_is_not(statement, given, right, wrong):
    assert is_proved(statement, *given)
    assert not is_proved(*(text.replace(right, wrong) for text in (statement, *given)))


@pytest.mark.parametrize(
    "body", ["f(x, x)", "h[floor(x)](y)", "Piecewise((f(y, y), x > 0), (0, otherwise))", "Integral(f(t, x), (t, 0, 1))"]
)
def test_what_partial_derivatives_do_not_settle_is_refused(body):
    with pytest.raises(RejectedError):
        differentiate_at(sequent(f"Derivative({body}, x) == 0"))


def test_a_point_named_like_an_index_is_not_captured():
    right = "DerivativeAt(Sum(h[k](x), (k, 0, n)), x, k) == Sum(h[i + 1](k), (i, 0, n))"
    assert is_proved(right, EACH)
    assert not is_proved(right.replace("h[i + 1](k)", "h[i + 1](i)"), EACH)
