from pathlib import Path

import pytest

from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.verify.engines.reasoning.claim_search import ClaimSearch
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import OutOfTimeError, Prover
from boundcheck.verify.inputs.claims_file import read_claims
from boundcheck.verify.kernel.certificate import replay, steps_of
from boundcheck.verify.kernel.sequents.granted import sequent_of

CASES = Path(__file__).parents[3] / "cases/fresh_structured"
CLAIMS = {check.name: check.claim for path in CASES.glob("chance-*.toml") for check in read_claims(path).checks}
ONE_OF_EACH_METHOD = [
    *("total-variance", "rao-blackwell", "sample-variance-unbiased", "covariance-with-a-sum", "sign-flip"),
    *("lognormal-mean", "subgaussian-pair", "symmetrised-difference", "monotone-covariance", "sgd-descent-in-mean"),
    *("martingale-keeps-its-mean", "product-of-means", "bonferroni", "union-for-ever", "cantelli", "azuma-confidence"),
    *("bernstein-sum", "expected-maximum", "tail-at-each-level", "clean-event-regret", "symmetrisation-by-name"),
]


def proof_of(claim, most_work, rounds):
    search = ClaimSearch(claim, Prover(TACTICS, most_work=most_work))
    try:
        return next(filter(None, (search.in_steps(sequent_of(claim), (), effort) for effort in range(rounds))), None)
    except OutOfTimeError:
        return None


@pytest.mark.parametrize("name", ONE_OF_EACH_METHOD)
def test_proved_and_replayed(name):
    theorem = proof_of(CLAIMS[name], 8000, 3)
    assert theorem
    assert replay({"steps": steps_of(theorem)}, theorem.goal).goal == theorem.goal


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("E[X*Y] < oo", "E[X] < oo; E[Y] < oo"),
        ("E[X^4] < oo", "E[X^2] < oo"),
        ("E[exp(X)] < oo", "X >= 0; E[X^2] < oo"),
        ("E[1/X] < oo", "0 < X <= 1"),
        ("E[X*Y*Z] == E[X]*E[Y]*E[Z]", "independent(X, Y); independent(Y, Z); independent(X, Z)"),
        ("P[X >= t] <= E[X]/t", "t > 0"),
        ("P[X - E[X] >= t] <= exp(-t^2/2)", "subgaussian(X, 1)"),
        ("subgaussian(X + Y, sqrt(2))", "subgaussian(X, 1); subgaussian(Y, 1)"),
    ],
)
def test_a_missing_condition_leaves_it_unproved(statement, given):
    claim = read_claim(statement, Declarations(given.split("; "), declare=["random X, Y, Z"]))
    assert not proof_of(claim, 600, 1)
