from pathlib import Path

import pytest

from boundcheck.theory.formula.claim_reader import Declarations, read_claim
from boundcheck.verify.engines.reasoning.claim_search import ClaimSearch
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.inputs.claims_file import read_claims
from boundcheck.verify.kernel.certificate import replay, steps_of
from boundcheck.verify.kernel.sequents.granted import sequent_of

CASES = Path(__file__).parents[3] / "cases"
FILES = [CASES / "structured.toml", *sorted((CASES / "fresh_structured").glob("matrices-*.toml"))]
CLAIMS = {check.name: check.claim for path in FILES for check in read_claims(path).checks}
DERIVED = """
    m-sherman-morrison m-woodbury m-ridge-operator m-ridge-bias m-kantorovich m-determinant-lemma m-determinant-trace
    m-elliptical-potential m-weyl-smallest ma-push-through ma-hat-idempotent ma-normal-equations-optimal
    ma-trace-holder ma-product-perturbation ma-neumann ma-effective-dimension ma-logdet-concave ma-least-singular
    ma-root-monotone mb-recursive-least-squares mb-posterior-shrinks mb-gauss-markov mb-relative-error
    mb-solution-perturbation mb-random-quadratic-form mb-frobenius-floor
"""


def first_round(claim):
    return ClaimSearch(claim, Prover(TACTICS, most_work=20_000)).in_steps(sequent_of(claim), (), 0)


def cited(theorem):
    return [entry.removesuffix(" (cited)") for entry in theorem.trusted if entry.endswith("(cited)")]


@pytest.mark.parametrize("name", DERIVED.split())
def test_proved_from_definitions_and_replayed(name):
    theorem = first_round(CLAIMS[name])
    assert theorem and not cited(theorem)
    assert replay({"steps": steps_of(theorem)}, theorem.goal).goal == theorem.goal


@pytest.mark.parametrize(("name", "lemma"), [("m-eckart-young", "eckart-young"), ("ma-weyl-eigenvalue", "weyl")])
def test_a_cited_theorem_is_named(name, lemma):
    assert cited(first_round(CLAIMS[name])) == [lemma]


@pytest.mark.parametrize(
    ("statement", "given", "weaker"),
    [
        ("inv(A + c*Id)*A == Id - c*inv(A + c*Id)", ["A >= 0", "c > 0"], "c >= 0"),
        ("A*A >= 0", ["symmetric(A)"], "det(A) != 0"),
        ("inv(B) <= inv(A)", ["A <= B", "A > 0"], "det(A) != 0 and det(B) != 0"),
        ("trace(A*B) >= 0", ["A >= 0", "B >= 0"], "symmetric(B)"),
        ("A*A <= B*B", ["0 <= A <= B", "B == 2*A"], "A > 0"),
        ("transpose(B)*A*B > 0", ["A > 0", "det(B) != 0"], "B != 0"),
        ("eigenvalue(A, k) <= eigmax(A)", ["symmetric(A)", "k <= n", "k >= 1"], "k >= 0"),
    ],
)
def test_each_condition_is_needed(statement, given, weaker):
    def is_proved(hypotheses):
        return bool(first_round(read_claim(statement, Declarations(hypotheses, declare=["matrix(n, n) A, B"]))))

    assert is_proved(given)
    assert not is_proved([*given[:-1], weaker])
