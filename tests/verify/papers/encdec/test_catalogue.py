import pickle
from dataclasses import replace
from graphlib import TopologicalSorter

import pytest

from boundcheck.theory.terms.claim import SortedClaim
from boundcheck.verify.checks import settle
from boundcheck.verify.checks.kinds import Cited, Sampled
from boundcheck.verify.checks.kinds.formula import FormulaEntry
from boundcheck.verify.checks.settle import settle_with
from boundcheck.verify.kernel.certificate import replay
from boundcheck.verify.papers import encdec
from boundcheck.verify.records.settings import Settings

CHECKS = {check.name.removeprefix("encdec."): check for check in encdec.checks()}
# Not the seed of `boundcheck verify`, so that these are further instances.
SETTINGS = Settings(timeout=120, seed=1, device="cpu")
ERRATA = ["thm-4.2", "thm-4.3", "thm-c.1", "cor-c.1", "lem-b.1", "prop-3.1", "rem-3.2"]


def briefly(check, instances=4):
    return replace(check, instances=instances, screened=300) if isinstance(check, Sampled) else check


def search_unless_stored(prover, claim, *arguments):
    """A proof from lemmas must replay from its stored certificate."""
    assert claim.by or not (isinstance(claim, SortedClaim) and claim.uses), f"run prove_formulas {claim.name}"
    return settle_with(prover, claim, *arguments)


@pytest.mark.parametrize("name", CHECKS)
def test_verdict(name, monkeypatch):
    monkeypatch.setattr(settle, "settle_with", search_unless_stored)
    check = CHECKS[name]
    result = briefly(check).decide(SETTINGS)
    is_cited = isinstance(check, Cited) or (isinstance(check, FormulaEntry) and check.claim.by)
    unproved = "cited" if is_cited else "supported" if isinstance(check, Sampled) else None
    met = result.shown_false if check.expect == "fails" else result.verdict == unproved or result.shown_true
    assert met, (result.reason, result.notes)


def test_the_catalogue_is_complete_and_well_founded():
    assert len(CHECKS) == len(encdec.checks()) >= 70
    assert {f"eq-{n}" for n in (*range(44, 61), *range(110, 126))} - {"eq-116"} <= CHECKS.keys()
    assert all(CHECKS[name].expect == "fails" and f"{name}.corrected" in CHECKS for name in ERRATA)
    graph = {check.name: check.rests_on for check in CHECKS.values()}
    assert set(TopologicalSorter(graph).static_order()) == graph.keys()
    false = {check.name for check in CHECKS.values() if check.expect == "fails"}
    assert not any(false & set(premises) for name, premises in graph.items() if name not in false)


def test_checks_can_be_sent_to_other_processes():
    assert [check.heading() for check in pickle.loads(pickle.dumps([*CHECKS.values()]))] == [
        check.heading() for check in CHECKS.values()
    ]


def test_every_sampled_theorem_has_a_false_version():
    assert all(check.spoiled for check in CHECKS.values() if isinstance(check, Sampled))


@pytest.mark.parametrize(
    ("name", "change"), [(name, change) for name, check in CHECKS.items() for change in getattr(check, "spoiled", ())]
)
def test_a_spoiled_statement_is_refuted(name, change, tmp_path):
    """Among them: a wrong exponent in the diagonal, a dropped 1/(u v), and a tail that starts at N + 2."""
    result = CHECKS[name].spoilt(change).decide(replace(SETTINGS, certificates=tmp_path))
    assert result.shown_false and replay(result.certificate).goal.concludes == "fails"
    assert result.witness


def test_tables(boundcheck, latex_faults, tmp_path):
    assert boundcheck("table", "encdec.regimes", "constants", "--out", tmp_path, "--timeout", "60").status == 0
    assert "8.49" in (tmp_path / "constants.tex").read_text()
    assert not latex_faults(tmp_path / "tables.tex")
