from pathlib import Path

import pytest

from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.verify.checks.settle import settle_with
from boundcheck.verify.engines.reasoning.claim_search import ClaimSearch
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.inputs.claims_file import read_claims
from boundcheck.verify.kernel.certificate import encode, replay
from boundcheck.verify.records.settings import Settings

ROOT = Path(__file__).parents[4]
FILES = sorted((ROOT / "tests/cases/fresh_structured").glob("totals-*.toml"))
CLAIMS = {check.name: check for path in FILES for check in read_claims(path).checks}
ONE_OF_EACH_METHOD = [
    "unrolled-recurrence",
    "summable-decrease",
    "rectangular-exchange",
    "engel-form",
    "log-sum-inequality",
    "holder-sums",
    "discounted-bound",
    "sup-of-mean",
    "inf-is-minus-sup",
    "by-parts",
    "dilation",
    "square-substitution",
    "larger-interval",
    "exponential-decay",
    "adjoint-kernel",
    "mean-of-an-integral",
    "triangle-of-sums",
    "laplacian-form",
    "quadrant-by-hypothesis",
]


@pytest.mark.parametrize("name", ONE_OF_EACH_METHOD)
def test_proved_and_replayed(name):
    outcome = settle_with(Prover(TACTICS, most_work=6000), CLAIMS[name].claim, Settings())
    assert outcome.result.verdict == "proved"
    assert replay(encode(outcome.theorem)).goal == outcome.theorem.goal


@pytest.mark.parametrize("name", ["online_gradient_descent", "stochastic_gradient_descent", "finite_class"])
def test_an_example_is_proved_in_under_thirty_lines(name, boundcheck):
    path = ROOT / "examples" / f"{name}.toml"
    assert len(path.read_text().splitlines()) < 30
    assert set(boundcheck("check", path, "--timeout", "120", "--format", "json").verdicts.values()) == {"proved"}


@pytest.mark.parametrize(
    ("supremum", "is_finite"),
    [
        ("Sup(dot(u, A*u), u with norm(u) == 1)", True),
        ("Sup(1/dot(u, A*u), u with norm(u) <= 1)", False),
        ("Sup(g(0), g with g(1) == 0)", False),
    ],
)
def test_a_polynomial_is_bounded_on_a_ball(supremum, is_finite):
    claim = read_claim(f"{supremum} < oo", Declarations(declare=["vector u; matrix A; function g"]))
    verdict = settle_with(Prover(TACTICS, most_work=1500), claim, Settings()).result.verdict
    assert (verdict == "proved") == is_finite


@pytest.mark.parametrize(
    ("given", "is_proved"), [("a[x] <= B for all x in X", True), ("a[x] >= B for all x in X", False)]
)
def test_a_supremum_is_finite_below_a_stated_bound(given, is_proved):
    claim = read_claim("Sup(a[x], (x, X)) < oo", Declarations([given], declare=["set X", "sequence a"]))
    assert bool(ClaimSearch(claim, Prover(TACTICS)).lemma_proof(0)) == is_proved
