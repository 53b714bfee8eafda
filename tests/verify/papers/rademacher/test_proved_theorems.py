import json
from dataclasses import replace

import pytest

from boundcheck.theory.formula.lemma_names import as_sorted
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

STATED = entries("rademacher")
FOLDER = catalogue(["rademacher"])["rademacher.thm-4.1"].stored_in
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


def formulas_with(name, right, wrong):
    stated = STATED | {name: (entry := dict(STATED[name]))}
    assert any(right in text for text in (entry["statement"], *entry.get("given", ()), *entry.get("declare", ())))
    entry["statement"] = entry["statement"].replace(right, wrong)
    entry |= {key: [text.replace(right, wrong) for text in entry.get(key, ())] for key in ("given", "declare")}
    return Formulas("rademacher", stated)


def changed(name, right, wrong):
    return formulas_with(name, right, wrong)[name]


def has_small_counterexample(claim):
    return any(map(ModelSearch(as_sorted(claim), Prover(TACTICS), 0, "").round, range(2)))


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("thm-4.1", "2*mass", "1/10*mass"),
        ("thm-4.5", "(sqrt(2)/2 + 2)", "(1/10)"),
        ("thm-4.7", "(sqrt(2)/2 + 2)", "(1/10)"),
        ("thm-4.1-lower", "> 2*C", "> 3*C"),
        ("eq-4.16", "])/2", "])/3"),
        ("eq-4.17", "epsilon/2 for", "epsilon for"),
        ("eq-4.20", "1 - k*delta", "1 - delta"),
        ("eq-4.24", "<= epsilon", "<= epsilon/2"),
        ("prop-5.1.repeated.corrected", "with i != j", "with i > j + 1"),
        ("ours-shortfall", "<= 2*E[signed]", "<= E[signed]/9"),
        ("eq-6.3", "earned <= J[0]", "earned >= J[0]"),
        ("eq-6.4.corrected", "== Sup", "< Sup"),
    ],
)
def test_a_false_variant_is_refuted(name, right, wrong):
    assert has_small_counterexample(changed(name, right, wrong))


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("prop-5.1", "s_K", "9/10*s_K"), ("cor-4.10", "<= epsilon", "<= epsilon/100")]
)
def test_a_false_variant_is_not_proved_by_the_same_steps(name, right, wrong):
    false = changed(name, right, wrong)
    lemmas = StoredCertificates(FOLDER, false).added_to(Settings()).known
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
    false = replace(check, formulas=formulas_with("sec-4-contraction", "<= E[signed]", "<= E[signed]/2"))
    assert false.decide(Settings(timeout=600, device="cpu")).verdict == "refuted"


FALSE_TWINS = [
    ("sec-3-decreasing", "rho < sigma", "rho <= sigma"),
    ("sec-3-peak", "<= 1/2", "<= 2/5"),
    ("prop-3.2", "m >= d + 2", "m >= d + 1"),
    ("prop-3.2-exact", "u < v", "u < v < 1"),
    ("eq-3.7", "m > d + 3", "m > d"),
    ("eq-3.7.injective.corrected", "g(b) < g(a)", "g(b) <= g(a)"),
    ("ours-fixed-nodes", "D + 2*E[signed]", "D"),
]


@pytest.mark.parametrize(("name", "right", "wrong"), FALSE_TWINS)
def test_the_certificate_does_not_prove_a_false_twin(name, right, wrong):
    assert StoredCertificates(FOLDER, FORMULAS[name]).verdict()
    assert not StoredCertificates(FOLDER, changed(name, right, wrong)).verdict()
