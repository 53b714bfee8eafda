import pytest

from boundcheck.theory.errors import InputError
from boundcheck.verify import claim
from boundcheck.verify.checks.linking import linked
from boundcheck.verify.checks.settle import settle_with
from boundcheck.verify.engines.models.model_search import met
from boundcheck.verify.engines.reasoning.claim_search import ClaimSearch
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.certificate import encode, replay
from boundcheck.verify.kernel.goal import Fails, Holds
from boundcheck.verify.records.settings import Settings

SEQUENCE = {"declare": ["sequence a", "integer k, n"], "given": ["a[0] == 1", "a[k + 1] == 2*a[k] for all k >= 0"]}
BOUNDED = {"declare": ["function f"], "given": ["(abs(f(x)) <= K for all x) for some K"]}


def followed(statement, steps, **keys):
    """The theorem, or else the sentence that says where the outline stops."""
    prover = Prover(TACTICS)
    search = ClaimSearch(linked(claim(statement, steps=steps, **keys), {}), prover, lambda own: met(own, prover))
    theorem = search.round(0)
    return replay(encode(theorem)).goal if theorem else search.evidence().sentence


@pytest.mark.parametrize(
    ("statement", "steps", "keys"),
    [
        ("a[n] >= n + 1 for all n >= 0", ["goal from given 1; induction; previous; given 2 at n - 1"], SEQUENCE),
        ("a[n] >= 1 for all n in 0..1", ["take n", "goal from given 1; given 2 at 0; each n in 0..1"], SEQUENCE),
        (
            "(f(y) + f(0) <= M for all y) for some M",
            ["example f = x -> 0", "b: obtain K from given 1", "choose M = 2*K", "goal from b at y; b at 0"],
            BOUNDED,
        ),
        ("p^2*f(0) <= C*abs(f(0))", ["choose C = p^2 + 1"], {"declare": ["function f"], "constants": ["C(p)"]}),
        (
            "f(0) <= f(1)",
            ["goal from given 1; increasing-by-derivative with a = 0, b = 1"],
            {"declare": ["function f"], "given": ["grad(f, x) >= 0 for all x"]},
        ),
    ],
)
def test_an_outline_gives_a_proof_that_replays(statement, steps, keys):
    assert isinstance(followed(statement, steps, **keys), Holds)


def test_a_step_sees_only_its_grounds():
    assert isinstance(followed("a[1] >= 2", ["goal from given 1; given 2"], **SEQUENCE), Holds)
    assert followed("a[1] >= 2", ["goal from given 2"], **SEQUENCE).endswith("was not proved; it needs a[1] >= 2")


def test_a_quantifier_over_functions_is_refuted_and_a_true_twin_is_not():
    statement = "(abs(f(x, y) - g(x)*h(y)) <= C/m for all x, y) for some g, h"
    values = "counterexample m = 8*C, f = x -> y -> "
    steps = ["claimed: suppose", "near: obtain g, h from claimed"]
    steps.append("goal from near at 0, 0; near at 0, 1; near at 1, 0; near at 1, 1")
    keys = {"declare": ["function f, g, h"], "constants": ["C"], "given": ["m > 0"]}
    refuted = claim(statement, steps=[values + "x + y", *steps], **keys)
    result = settle_with(Prover(TACTICS, most_work=5_000), refuted, Settings(device="cpu")).result
    assert (result.verdict, result.witness["m"]) == ("refuted", "8*C")
    assert not isinstance(followed(statement, [values + "x*y", *steps], **keys), Fails)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["take n"], "does not begin with 'for all'"),
        (["obtain n from given 1"], "give no 'for some'"),
        (["goal from given 1 at 0"], "has no quantifiers"),
        (["goal from induction"], "outermost 'for all'"),
        (["counterexample n = 1", "suppose"], "each symbol needs one value"),
    ],
)
def test_a_step_that_does_not_fit_is_named(steps, message):
    assert message in followed("a[1] >= 2", steps, **SEQUENCE)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["goal from given 3"], "the claim has 2 hypotheses"),
        (["first: a[0] >= 1", "goal from frist at 0"], "no earlier step has the label 'frist'"),
        (["goal from given 2 with k = 0"], "in the order of its quantifiers"),
        (["suppose"], "as its first step"),
        (["goal from given 1", "a[0] >= 1"], "nothing is left to show"),
        (["obtain n"], "say what gives the value"),
    ],
)
def test_a_badly_written_step_is_an_error(steps, message):
    with pytest.raises(InputError, match=message):
        claim("a[1] >= 2", steps=steps, **SEQUENCE)


CITING = """
[[claim]]
name = "quoted"
declare = ["function g"]
statement = "g(a) <= 0"
by = "a misprint"

[[claim]]
name = "user"
declare = ["function f, h"]
statement = "(f(x) == h(x) for all x) for some h"
steps = ["counterexample f = x -> 1", "suppose", "goal from quoted with g = x -> 1, a = 0"]
"""


def test_a_refutation_falls_with_a_false_claim_that_it_cites(boundcheck, tmp_path):
    (tmp_path / "claims.toml").write_text(CITING)
    assert boundcheck("check", "claims.toml", "--format", "json").verdicts == {"quoted": "refuted", "user": "undecided"}
