from contextlib import suppress

import pytest

from boundcheck.theory.formula.sympy_bridge import from_sympy
from boundcheck.theory.papers.encdec import transform
from boundcheck.theory.papers.formulas import Formulas, entries
from boundcheck.verify.checks.linking import linked
from boundcheck.verify.checks.stored_certificates import StoredCertificates
from boundcheck.verify.engines.reasoning.claim_search import ClaimSearch
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import OutOfTimeError, Prover
from boundcheck.verify.papers import catalogue
from boundcheck.verify.records.settings import Settings

STATED = entries("encdec")
FOLDER = catalogue(["encdec"])["encdec.eq-45"].stored_in


def changed(name, right, wrong):
    entry = STATED[name]
    texts = {key: [text.replace(right, wrong) for text in entry.get(key, ())] for key in ("given", "declare", "steps")}
    twin = entry | texts | {"statement": entry["statement"].replace(right, wrong)}
    claim = linked(Formulas("encdec", STATED | {name: twin})[name], {})
    assert claim != Formulas("encdec", STATED)[name]
    return claim


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("eq-26", "/(u*v)", "/u"),
        ("eq-44", "c0^2", "c0"),
        ("eq-34", "l >= 1 and k + l <= alpha + 1", "l >= 1 and k + l <= alpha"),
        ("eq-36", "continuous(rho[i, j])", "continuous(rho[0, 0])"),
        ("eq-45", "(i + 1)*C[i, j]", "i*C[i, j]"),
        ("eq-46", "k + l <= alpha", "k + l <= alpha + 1"),
        ("eq-47", "0 <= k <= alpha", "0 <= k <= alpha + 1"),
        ("eq-48", "and v <= delta", "and v >= delta"),
        ("eq-49", "and u <= delta", "and u >= delta"),
        ("eq-50", "min(u, v) <= delta", "max(u, v) >= delta"),
        ("eq-51", "0 <= u <= 1", "0 <= u <= 2"),
        ("constant-factorials", "2*a^(2*a)", "a^(2*a)"),
        ("constant-small-width", "<= alpha - 1", ">= alpha - 1"),
        ("constant-projection", "0 <= k < alpha", "1 <= k < alpha"),
        ("eq-111", "K^2/m^(alpha - 1)", "K/m^(alpha - 1)"),
        ("eq-119", "omega > 0", "omega != 0"),
        ("eq-120", "sqrt(K)*exp(-(omega/2)*(N", "K*exp(-(omega/2)*(N"),
        ("eq-113", "(2*alpha - 1)/(r - 1)", "(2*alpha - 1)/r"),
        ("eq-114", "(alpha - 1)/(r/2 - 1)", "(alpha - 1)/(r - 1)"),
        ("eq-118", "n >= 4*alpha + 4", "n >= 1"),
    ],
)
def test_a_false_twin_is_not_proved_by_the_same_steps(name, right, wrong):
    claim = changed(name, right, wrong)
    known = StoredCertificates(FOLDER, claim).added_to(Settings()).known
    assert claim not in known
    with suppress(OutOfTimeError):
        assert not ClaimSearch(claim, Prover(TACTICS, most_work=300), known=known).lemma_proof(0)


@pytest.mark.parametrize(
    ("name", "right", "repaired"),
    [
        ("thm-c.1", "n >= 1", "n >= alpha"),
        ("cor-c.1", "n >= 1", "n >= alpha - 1"),
        ("thm-4.2.gamma", "l >= 0 and k + l <= alpha + 1 and t", "l >= 1 and k + l <= alpha + 1 and t"),
    ],
)
def test_a_counterexample_does_not_refute_the_repair(name, right, repaired):
    claim = changed(name, right, repaired)
    known = StoredCertificates(FOLDER, claim).added_to(Settings()).known
    search = ClaimSearch(claim, Prover(TACTICS), known=known)
    assert claim not in known and not search.round(0)
    assert "was not proved" in search.evidence().sentence


def test_the_proof_and_the_numerical_check_read_one_bound(monkeypatch):
    assert str(from_sympy(transform.DERIVATIVE_CONSTANT)) in transform.derivative_bound().text
    monkeypatch.setattr(transform, "DERIVATIVE_CONSTANT", transform.DERIVATIVE_CONSTANT / 2)
    assert Formulas("encdec")["eq-46"] != Formulas("encdec", STATED)["eq-46"]
