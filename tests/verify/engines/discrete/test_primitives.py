from fractions import Fraction

import pytest

from boundcheck.theory.formula.reader import read_relation, read_term
from boundcheck.theory.terms.term import substitute, sym
from boundcheck.verify.engines.discrete.antidifferences import discrete_primitive
from boundcheck.verify.engines.discrete.hypergeometric import gosper, term_ratio
from boundcheck.verify.kernel.normal.context import context_for

K = sym("k")
CONTEXT = context_for(tuple(map(read_relation, ["k >= 2", "k <= n", "x > 0"])), frozenset("kn"))


@pytest.mark.parametrize(
    "body",
    [
        "k^5 - 3*k",
        "k^2*x^k + 2^k",
        "1/(k*(k + 3))",
        "k*factorial(k)",
        "(-1)^k*binomial(n, k)",
        "binomial(2*k, k)/4^k",
        "sqrt(k + 2) - sqrt(k)",
        "cos(x*k + 1)",
        "1/(2*k + 1)^3",
        "1/(n + 1 - k)",
        "log((n + 1 - k)/(3*k + 1))",
    ],
)
def test_a_primitive_grows_by_the_body(body):
    term = read_term(body)
    primitive = discrete_primitive(term, K, CONTEXT, special=True)
    error = primitive - substitute(primitive, {"k": K - 1}) - term
    for k in (3, 7):
        assert abs(CONTEXT.range(substitute(error, {"k": k, "n": 9, "x": Fraction(2, 3)}))).hi < 1e-20


@pytest.mark.parametrize("body", ["1/k", "factorial(k)", "binomial(n, k)", "x^k/k", "sqrt(k)"])
def test_gosper_finds_none_where_there_is_none(body):
    assert discrete_primitive(read_term(body), K, CONTEXT) is None


def test_zeilberger_finds_the_recurrence_of_the_central_binomial_coefficients():
    body = read_term("binomial(n, k)^2")
    _, factor = gosper(term_ratio(body, K, CONTEXT), term_ratio(body, sym("n"), CONTEXT), True, K, CONTEXT)
    assert CONTEXT.normal.simplified(factor - read_term("(4*n + 2)/(n + 1)")).value == 0
