"""A slice of what benchmarks/soundness.py runs."""

import pytest
from planted import ROTA, TWINS, Planted, planted
from planted_binders import nested
from trials import trial, without_sampling

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_relation
from boundcheck.verify.engines.toolkit import prover
from boundcheck.verify.kernel.goal import Goal
from boundcheck.verify.kernel.normal.context import Context

PAIRS, TWIN_PAIRS = 5, 1


@pytest.mark.parametrize("entry", dict.fromkeys(ROTA), ids=lambda entry: f"{entry[0].__name__}-{entry[1]}")
def test_no_wrong_verdict_crash_or_failed_replay(entry):
    for number in range(2 * (TWIN_PAIRS if entry[0] in TWINS else PAIRS)):
        case = planted(0, number, [entry])
        assert not trial(case, 0.02).fault, (case.claim.text, case.claim.given)


def test_continuity_where_limits_close_on_a_pole_is_noticed(monkeypatch):
    monkeypatch.setattr("boundcheck.verify.kernel.rules.binder_regularity._closing", lambda goal: None)
    cases = (planted(0, number, [(nested, False)]) for number in range(0, 40, 2))
    assert any(trial(case, 0.1).fault.startswith("wrong verdict") for case in cases)


def test_the_prover_alone_does_not_sample():
    false = Goal((), read_relation("x >= 1"))
    assert not prover.is_plausible(false)
    with without_sampling():
        assert prover.is_plausible(false)


@pytest.mark.parametrize(("statement", "is_true"), [("x^2 >= 0", False), ("x^2 > 0", True)])
def test_a_wrong_verdict_is_noticed(statement, is_true):
    assert trial(Planted("mislabelled", make_claim(statement), is_true), 60).fault == "wrong verdict"


def test_an_unsound_rule_is_noticed_though_the_refuter_comes_first(monkeypatch):
    monkeypatch.setattr(Context, "shows", lambda context, relation: True)
    monkeypatch.setattr("boundcheck.verify.checks.searches.prove_claim", lambda claim, prover: None)
    found = trial(Planted("false", make_claim("planted >= 1"), False), 60)
    assert found == ("refuted", "wrong verdict from the prover alone")
