"""Normal forms and evident signs, against plain evaluation at points that meet the hypotheses."""

import pytest
from generated import overlap, random_point, random_term, seeded, value_at

from boundcheck.numerics.certified.arb import precision
from boundcheck.theory.formula.reader import read_relations, read_term
from boundcheck.theory.terms.relation import Relation
from boundcheck.theory.terms.term import ZERO, num, sym
from boundcheck.verify.kernel.goal import RejectedError
from boundcheck.verify.kernel.normal.context import context_for


def true_relations(rng, point):
    for _ in range(rng.randint(0, 4)):
        term = rng.choice([sym(rng.choice("xyn")) - num(rng.randint(-1, 2)), random_term(rng, 1), random_term(rng, 2)])
        value = value_at(term, point)
        if value and value.total and len(value.signs) == 1:
            ops = {1: [">", ">=", "!="], 0: [">=", "<=", "=="], -1: ["<", "<=", "!="]}[min(value.signs)]
            yield Relation(term, rng.choice(ops), ZERO)


def check_against_evaluation(rng):
    term, point = random_term(rng, rng.randint(2, 4)), random_point(rng)
    given, value = tuple(true_relations(rng, point)), value_at(term, point)
    if not value or not value.total:
        return False
    context, case = context_for(given, frozenset("n")), (term, given, point)
    with precision(128):
        try:
            normal, signs = context.normal.simplified(term), context.signs(term)
        except RejectedError as error:
            pytest.fail(f"{case}: {error}")
    assert not context.contradictory, case
    assert signs & value.signs, case
    assert overlap(value, context.range(term)), case
    assert not context.is_integer(term) or value.ball.contains_integer(), case
    same = value_at(normal, point)
    assert same is not None and overlap(value, same), (*case, normal)
    return True


def test_normal_forms_keep_values_and_signs():
    assert sum(map(check_against_evaluation, seeded(1200))) > 450


@pytest.mark.parametrize(
    ("given", "left", "right"),
    [
        ("", "log(6)", "log(2) + log(3)"),
        ("", "cosh(x)^2 - sinh(x)^2", "sin(y)^2 + cos(y)^2"),
        ("", "1/(x + sqrt(x^2 + 2))", "(sqrt(x^2 + 2) - x)/2"),
        ("x < 0", "sqrt(x^2)", "-x"),
        ("", "abs(x^2 - x + 1) + abs((x - y)^2 + 1)", "x^2 - x + 2 + (x - y)^2"),
        ("x > 0 and y > 0", "(x*y)^n", "exp(n*log(x))*y^n"),
        ("n >= 1", "binomial(2*n + 2, n + 1)", "binomial(2*n, n)*(4*n + 2)/(n + 1)"),
        ("", "cos(n*pi) + floor(x + n)", "(-1)^n + n + floor(x)"),
        ("", "gamma(5/2)*zeta(2)", "pi^(5/2)/8"),
    ],
)
def test_identities(given, left, right):
    context = context_for(read_relations(given) if given else (), frozenset("n"))
    assert context.normal.simplified(read_term(f"{left} - ({right})")) is ZERO
