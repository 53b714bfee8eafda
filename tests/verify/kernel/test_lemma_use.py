"""`use` asks for all that a lemma needs."""

import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_relations, read_term
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.kernel.goal import Holds, RejectedError
from boundcheck.verify.kernel.rules.lemma_use import use
from boundcheck.verify.records.settings import Settings


def verdicts(claim, statement, given="", integers=(), hidden=None, **values):
    step = use(
        Holds(claim),
        statement=tuple(read_relations(statement)),
        given=tuple(read_relations(given)) if given else (),
        integers=integers,
        hidden=hidden or {},
        values={name: read_term(text) for name, text in values.items()},
    )
    return [settle(goal.claim, Settings(timeout=60)).result.verdict for goal in step.subgoals]


def test_a_true_claim_follows():
    assert verdicts(make_claim("t^2 >= 2*t", ["t > 2"]), "x^2 >= x", "x >= 1", x="t/2") == ["proved"] * 3


@pytest.mark.parametrize(
    ("claim", "lemma", "broken"),
    [
        ("t^2 >= t", {"statement": "x^2 >= x", "x": "t"}, 0),
        ("t^2 >= t", {"statement": "x^2 >= x", "given": "x >= 1", "x": "t"}, 1),
        ("t^2 >= t", {"statement": "n^2 >= n", "integers": ("n",), "n": "t"}, 1),
        ("t >= 0", {"statement": "x <= x + 1", "x": "sqrt(t)"}, 1),
        ("t > 0", {"statement": "x^2 >= 0", "given": "log(x) <= x", "x": "t"}, 1),
    ],
)
def test_a_false_claim_leaves_a_false_premise(claim, lemma, broken):
    assert verdicts(make_claim(claim), **lemma)[broken] == "refuted"


def test_a_constant_may_not_depend_on_one_that_varies():
    found = verdicts(make_claim("x <= D", constants=["D"]), "x <= C", hidden={"C": ("x",)}, C="K")
    assert found[0] == "proved" and found[-1] != "proved"


@pytest.mark.parametrize(
    "values", [{}, {"C": "t"}, {"C": "1"}, {"C": "x"}, {"C": "K", "x": "K"}, {"C": "K", "x": "oo"}]
)
def test_a_constant_needs_a_fresh_name_and_a_variable_a_number(values):
    with pytest.raises(RejectedError):
        verdicts(make_claim("t >= 2"), "2*x^2 <= C*x^2", hidden={"C": ()}, **values)
