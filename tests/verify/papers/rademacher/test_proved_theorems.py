import json
from dataclasses import replace

import pytest

from boundcheck.theory.library.entries import library
from boundcheck.theory.papers.formulas import Formulas, entries
from boundcheck.theory.papers.rademacher import error_bounds, node_sharing
from boundcheck.theory.papers.rademacher.past_scalars import FORMULAS
from boundcheck.verify.checks.stored_certificates import StoredCertificates
from boundcheck.verify.engines.models.model_search import ModelSearch
from boundcheck.verify.engines.reasoning.claim_search import ClaimSearch
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.certificate import FORMAT, replay
from boundcheck.verify.papers import catalogue
from boundcheck.verify.records.settings import Settings

SYMMETRISED = {"sec-4-symmetrisation-lemma", "sec-4-contraction"}
CITES = {
    "prop-5.1": {"sec-5-gram", "sec-5-reproducing"},
    "thm-4.1": SYMMETRISED,
    "thm-4.5": {"sec-4-mcdiarmid"},
    "thm-4.7": {"sec-4-mcdiarmid", *SYMMETRISED},
    "cor-4.10": {"sec-4-mcdiarmid", *SYMMETRISED},
}


@pytest.mark.parametrize("name", CITES)
def test_a_theorem_is_proved_from_its_citations_and_replays(name, tmp_path):
    check = catalogue(["rademacher"])[f"rademacher.{name}"]
    result, theorem = vars(check.settled(check.claim, Settings(timeout=600, certificates=tmp_path))).values()
    assert result.verdict == "proved"
    assert set(result.rests_on) == {f"rademacher.{cited}" for cited in CITES[name]}
    assert set(result.cites) - set(library()) == set(result.rests_on)
    assert {*result.rests_on, f"rademacher.{name}-targets"} <= catalogue(["rademacher"]).keys()
    assert replay(json.loads(json.dumps({"format": FORMAT, **result.certificate}))).goal == theorem.goal


def changed(name, right, wrong):
    stated = entries("rademacher")
    assert right in stated[name]["statement"]
    stated[name]["statement"] = stated[name]["statement"].replace(right, wrong)
    return Formulas("rademacher", stated)[name]


def has_small_counterexample(claim):
    return any(map(ModelSearch(claim, Prover(TACTICS), 0, "").round, range(2)))


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("thm-4.1", "2*mass", "1/10*mass"),
        ("thm-4.5", "(sqrt(2)/2 + 2)", "(1/10)"),
        ("thm-4.7", "(sqrt(2)/2 + 2)", "(1/10)"),
    ],
)
def test_a_false_variant_is_refuted(name, right, wrong):
    assert has_small_counterexample(changed(name, right, wrong))


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("prop-5.1", "s_K", "9/10*s_K"), ("cor-4.10", "<= epsilon", "<= epsilon/100")]
)
def test_a_false_variant_is_not_proved_by_the_same_steps(name, right, wrong):
    false = changed(name, right, wrong)
    lemmas = StoredCertificates(catalogue(["rademacher"])[false.name].stored_in, false).added_to(Settings()).known
    search = ClaimSearch(false, Prover(TACTICS), known=lemmas)
    assert search.round(0) is None
    assert not search.is_proved_but_for_a_model and search.failed_step is None


@pytest.mark.parametrize(
    ("name", "module", "bound"),
    [
        ("thm-4.1", error_bounds, "SCALAR_BOUND"),
        ("thm-4.5", error_bounds, "DEVIATION_BOUND"),
        ("thm-4.7", error_bounds, "SHARED_BOUND"),
        ("cor-4.10", error_bounds, "SHARED_NODES"),
        ("prop-5.1", node_sharing, "TRACE_BOUND"),
    ],
)
def test_the_proof_and_the_numerical_check_read_one_bound(name, module, bound, monkeypatch):
    def mention_97():
        measured = catalogue(["rademacher"])[f"rademacher.{name}-targets"].measure.claim
        return ["97" in str((claim.text, claim.hypotheses)) for claim in (Formulas("rademacher")[name], measured)]

    assert mention_97() == [False, False]
    monkeypatch.setattr(module, bound, getattr(module, bound) / 97)
    assert mention_97() == [True, True]


def test_a_cited_lemma_prints_the_formula_that_is_applied_and_is_searched():
    check = catalogue(["rademacher"])["rademacher.sec-4-contraction"]
    assert check.heading().statement == FORMULAS["sec-4-contraction"].text
    false = replace(check, claim=changed("sec-4-contraction", "<= E[signed]", "<= E[signed]/2"))
    assert false.decide(Settings(timeout=600, device="cpu")).verdict == "refuted"
