import pytest

from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.terms.propositions import conjuncts
from boundcheck.verify.kernel.goal import Fails, RejectedError
from boundcheck.verify.kernel.rules.witnesses import at_witness
from boundcheck.verify.kernel.sequents.granted import assumed


def subgoals(statement, values, given=(), declare=("function f",), constants=()):
    declared = Declarations(given=given, constants=constants, declare=declare)
    claim = read_claim(statement, declared, [f"counterexample {values}", "suppose"])
    return at_witness(Fails(claim), point=claim.outline[0].assigned).subgoals


def texts(terms):
    return {str(part) for term in terms for part in conjuncts(term)}


def test_the_hypotheses_are_asked_for_and_the_statement_is_supposed():
    met, absurd = subgoals("f(a) <= C", "f = x -> x^2, a = C + 1", ["a > 1"], constants=["C"])
    assert texts(met.given) == {"C > 0"} and texts([met.target]) == {"C + 1 > 1"}
    assert "(C + 1)^2 <= C" in texts(absurd.given)


@pytest.mark.parametrize(
    ("statement", "values", "keys", "why"),
    [
        ("f(0) + a <= C", "f = x -> 0, a = C + 1", {"constants": ["C(a)"]}, "a may not be"),
        ("f(0) <= C", "f = x -> C + 1", {"constants": ["C(f)"]}, "f may not be"),
        ("f(0) <= a", "f = x -> b, a = 0", {}, "f may not be"),
        ("f(0) <= a", "f = x -> 1", {}, "each symbol"),
        ("f(0) <= C", "f = x -> 1, C = 1/2", {"constants": ["C"]}, "each symbol"),
        ("n^2 >= n + 0*f(0)", "f = x -> 0, n = 1/2", {"declare": ["function f", "integer n"]}, "not of the sort"),
        ("dot(x, x) >= 0 and n >= 1", "x = [1], n = 0", {"declare": ["vector(n) x"]}, "at least 1"),
        ("dot(x, x) <= n*norm(x, oo)^2", "x = [1, 1], n = 1", {"declare": ["vector(n) x"]}, "not of the sort"),
        ("E[X^2] >= E[X]^2", "X = 1", {"declare": ["random X"]}, "no chance"),
    ],
)
def test_values_that_would_refute_a_true_claim_are_refused(statement, values, keys, why):
    with pytest.raises(RejectedError, match=why):
        subgoals(statement, values, **keys)


@pytest.mark.parametrize(
    ("statement", "values", "need"),
    [
        ("f(0) == f(0) + 0*a", "f = x -> 1/x, a = 0", "defined"),
        ("Integral(f(x)^2, (x, 0, oo)) >= 0", "f = x -> 1", "finite"),
        ("grad(f, 0)^2 >= 0", "f = x -> abs(x)", "differentiable"),
    ],
)
def test_the_values_must_be_total_and_have_what_is_taken_for_granted(statement, values, need):
    met, _ = subgoals(statement, values)
    assert need in {part.op for part in conjuncts(met.target)}


def test_a_total_that_may_be_finite_only_as_a_whole_is_supposed_under_a_condition():
    declare = ["function f, g, h"]
    _, cut = subgoals("Integral(g(x) - h(x), (x, 0, oo)) == f(0) for some g, h", "f = x -> 0", declare=declare)
    _, whole = subgoals("Integral(abs(g(x) - h(x)), (x, 0, oo)) == f(0) for some g, h", "f = x -> 0", declare=declare)
    assert (cut.given[-1].op, whole.given[-1].op) == ("implies", "exists")


def test_nothing_is_taken_to_be_finite_for_every_function():
    statement = "Integral((f(x) - g(x))^2, (x, 0, 1)) <= Integral(f(x)^2, (x, 0, 1)) for some g"
    claim = read_claim(statement, Declarations(declare=["function f, g"]))
    assert assumed(claim) and not any("g(x)" in text and "f(x)" not in text for text in assumed(claim))
    met, _ = subgoals(statement, "f = x -> x", declare=["function f, g"])
    assert "g(" not in str(met.target)
