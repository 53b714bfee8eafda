from pathlib import Path

import pytest

from boundcheck.theory.formula.claim_reader import Declarations, read_claim
from boundcheck.verify.engines.reasoning.methods import METHODS, SOURCES
from boundcheck.verify.engines.reasoning.reasoner import Reasoner
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.inputs.claims_file import read_claims
from boundcheck.verify.kernel.certificate import replay, steps_of
from boundcheck.verify.kernel.sequents.granted import sequent_of

FILES = sorted((Path(__file__).parents[3] / "cases" / "fresh_structured").glob("vectors-*.toml"))
CLAIMS = {check.name: check.claim for path in FILES for check in read_claims(path).checks}
SPREAD = """
    v1-lower-young v1-quadrilateral v1-bounded-product v1-nonexpansive v1-idempotent v1-clip-norm v1-holder
    v1-norm-chain v1-box v1-entrywise v2-error-feedback v2-angle-chain v2-root-metric v2-optimistic-step
    v2-max-lipschitz v3-not-zero v3-pcgrad v3-dual-norm-attained v3-conjugate v3-l4 v3-coordinate
    f1-descent f1-sharp-contraction f1-gradient-infimum f1-three-means f1-polyak f1-proximal f1-sum-smooth
    f1-least-squares-gradient f1-one-step-tight f2-accelerated f2-mirror-step f2-constrained-optimum f2-softplus
    f2-monotone-composition f2-hessian f2-interval-maximum f2-sequence-step f3-landau f3-exp-concave
"""


def first_round(claim):
    reasoner = Reasoner(Prover(TACTICS, most_work=20_000), METHODS, SOURCES)
    reasoner.begin_round(0)
    return reasoner.prove(sequent_of(claim))


@pytest.mark.parametrize("name", SPREAD.split())
def test_proved_and_replayed(name):
    theorem = first_round(CLAIMS[name])
    assert theorem
    assert replay({"steps": steps_of(theorem)}, theorem.goal).goal == theorem.goal


@pytest.mark.parametrize(
    ("statement", "given", "weaker"),
    [
        ("f(x - c*grad(f, x)) <= f(x)", ["smooth(f, L)", "L > 0", "0 <= c <= 2/L"], "0 <= c <= 3/L"),
        ("dot(grad(f, x) - grad(f, y), x - y) >= 0", ["convex(f)"], "lipschitz(f, 1)"),
        ("2*dot(x, y) <= c*norm(x)^2 + norm(y)^2/c", ["c > 0"], "c != 0"),
        ("norm(proj(C, x) - y) <= norm(x - y)", ["convex(C)", "y in C"], "x in C or y in C or norm(y) <= 1"),
        ("f(c*x + (1 - c)*y) <= c*f(x) + (1 - c)*f(y)", ["convex(f)", "0 <= c <= 1"], "0 <= c <= 2"),
        ("dot(x, y) < 1", ["norm(x) <= 1", "norm(y) < 1"], "norm(y) <= 1"),
    ],
)
def test_each_condition_is_needed(statement, given, weaker):
    def is_proved(hypotheses):
        declared = Declarations(hypotheses, declare=["function f", "set vector C", "vector x, y"])
        return first_round(read_claim(statement, declared)) is not None

    assert is_proved(given)
    assert not is_proved([*given[:-1], weaker])


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        ("grad(h, c) == dot(y, grad(f, x + c*y))", "grad(h, c) == dot(y, grad(f, x))", "h(s) == f(x + s*y) for all s"),
        ("(diag(x)*A*y)[i] == x[i]*(A*y)[i]", "(A*diag(x)*y)[i] == x[i]*(A*y)[i]", "1 <= i <= dim(x)"),
        ("norm(x, 2) == norm(x)", "norm(x, 3) == norm(x)", "norm(x, oo) <= 1"),
        (
            "Sum(grad((vector y -> k*dot(x, y)), x), (k, 1, n)) == Sum(k*x, (k, 1, n))",
            "Sum(grad((vector y -> k*dot(x, y)), x), (k, 1, n)) == Sum(2*k*x, (k, 1, n))",
            "n >= 1",
        ),
    ],
)
def test_an_identity_is_proved_and_its_false_twin_is_not(true, false, given):
    declared = Declarations([given], declare=["function f, h", "vector x, y", "matrix A"])
    assert first_round(read_claim(true, declared))
    assert not first_round(read_claim(false, declared))
