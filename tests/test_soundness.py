"""A slice of what benchmarks/soundness.py runs."""

import pytest
from planted import FALSE, ROTA, TRUE, Planted, planted
from trials import trial

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.kernel.normal.context import Context

PAIRS = 5


@pytest.mark.parametrize("family", TRUE + FALSE, ids=lambda family: family.__name__)
def test_no_wrong_verdict_crash_or_failed_replay(family):
    pairs = range(ROTA.index(family), PAIRS * len(ROTA), len(ROTA))
    for case in (planted(0, 2 * pair + disguised) for pair in pairs for disguised in (0, 1)):
        assert case.family == family.__name__
        assert not trial(case, 0.02).fault, (case.claim.text, case.claim.given)


@pytest.mark.parametrize(("statement", "is_true"), [("x^2 >= 0", False), ("x^2 > 0", True)])
def test_a_wrong_verdict_is_noticed(statement, is_true):
    assert trial(Planted("mislabelled", make_claim(statement), is_true), 60).fault == "wrong verdict"


def test_an_unsound_rule_is_noticed_though_the_refuter_comes_first(monkeypatch):
    monkeypatch.setattr(Context, "shows", lambda context, relation: True)
    monkeypatch.setattr("boundcheck.verify.checks.searches.prove_claim", lambda claim, prover: None)
    found = trial(Planted("false", make_claim("planted >= 1"), False), 60)
    assert found == ("refuted", "wrong verdict from the prover alone")
