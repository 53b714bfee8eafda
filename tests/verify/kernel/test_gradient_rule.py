"""The rule for formulas gives each true derivative, and not the false twin that a missed condition would allow."""

import pytest

from boundcheck.theory.formula.claim_reader import Declarations, read_claim
from boundcheck.theory.terms.term import call
from boundcheck.verify.engines.reasoning.methods import METHODS, SOURCES
from boundcheck.verify.engines.reasoning.reasoner import Reasoner
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.goal import RejectedError, Sequent
from boundcheck.verify.kernel.rules.gradients import differentiate_formula

DECLARED = ["vector x, v, b", "matrix A", "sequence vector a", "function f", "random X", "integer n"]


def statement(formula, text):
    return read_claim(text, Declarations(declare=[*DECLARED, f"let {formula}"])).statement[0]


def goes_through(target, *given):
    reasoner = Reasoner(Prover(TACTICS), METHODS, SOURCES)
    return reasoner.each(Sequent(given, target), differentiate_formula) is not None


@pytest.mark.parametrize(
    ("formula", "derivative", "true", "false"),
    [
        ("h(x) = dot(x, A*x)", "grad(h, b)", "A*b + transpose(A)*b", "2*A*b"),
        ("h(x) = norm(A*x - b)^2", "grad(h, v)", "2*transpose(A)*(A*v - b)", "2*A*(A*v - b)"),
        ("h(x) = dot(v, x)*norm(x)^2", "grad(h, v)", "3*norm(v)^2*v", "4*norm(v)^2*v"),
        ("h(x) = dot(x, b)", "grad(h, x + b)", "b", "x + b"),
        ("h(x) = norm(x)^4", "grad(h, b)", "4*norm(b)^2*b", "4*norm(b)^3*b"),
        ("h(x) = 1/(1 + norm(x)^2)", "grad(h, b)", "-2*b/(1 + norm(b)^2)^2", "2*b/(1 + norm(b)^2)^2"),
        ("h(x) = Sum(dot(a[i], x), (i, 1, n))", "grad(h, a[i])", "Sum(a[k], (k, 1, n))", "n*a[i]"),
        ("h(s) = dot(b, expm(-s*A)*v)", "grad(h, t)", "-dot(b, A*expm(-t*A)*v)", "-dot(b, expm(-t*A)*v)"),
        ("h(s) = s*exp(c*s)", "hessian(h, t)", "(2*c + c^2*t)*exp(c*t)", "(1 + c*t)*exp(c*t)"),
    ],
)
def test_a_derivative_has_one_value(formula, derivative, true, false):
    assert goes_through(statement(formula, f"{derivative} == {true}"))
    assert not goes_through(statement(formula, f"{derivative} == {false}"))


@pytest.mark.parametrize(
    ("smooth", "rough"),
    [
        ("h(x) = norm(x)^2", "h(x) = norm(x)"),
        ("h(x) = sqrt(1 + norm(x)^2)", "h(x) = sqrt(norm(x)^2)"),
        ("h(s) = abs(s)^2", "h(s) = abs(s)"),
        ("h(s) = max(s, s + 1)", "h(s) = max(s, 0)"),
        ("h(s) = log(1 + s^2)", "h(s) = log(s)"),
        ("h(s) = s/(1 + s^2)", "h(s) = s/s"),
        ("h(s) = s*floor(c)", "h(s) = floor(s)"),
        ("h(s) = s*indicator(c > 0)", "h(s) = indicator(s > 0)"),
        ("h(s) = Sum(s*i, (i, 1, n))", "h(s) = Sum(i, (i, 1, floor(s)))"),
        ("h(s) = Sum(s*i, (i, 1, n))", "h(s) = Sum(abs(s - i), (i, 1, n))"),
        ("h(x) = f(b)*dot(x, b)", "h(x) = f(2*x)"),
    ],
)
def test_a_kink_a_jump_or_a_hole_is_not_differentiable(smooth, rough):
    def is_differentiable(formula):
        return goes_through(call("differentiable", statement(formula, "convex(h)").args[0], 1))

    assert is_differentiable(smooth)
    assert not is_differentiable(rough)


@pytest.mark.parametrize("exponent", ["s*A + outer(b, v)", "A*(s*A + outer(b, v))", "-diag(s*b + v)*A"])
def test_an_exponent_must_commute_with_its_derivative(exponent):
    formula = statement(f"h(s) = dot(b, expm({exponent})*v)", "convex(h)").args[0]
    with pytest.raises(RejectedError, match="commute"):
        differentiate_formula(Sequent((), call("differentiable", formula, 1)))


def test_the_chain_rule_needs_as_many_derivatives_as_it_takes():
    formula = statement("h(s) = f(2*s)", "convex(h)").args[0]
    once, twice = (call("differentiable", formula.args[0].args[0], order) for order in (1, 2))
    assert goes_through(call("differentiable", formula, 1), once)
    assert goes_through(call("differentiable", formula, 2), twice)
    assert not goes_through(call("differentiable", formula, 2), once)
    assert not goes_through(call("differentiable", formula, 3), twice)
