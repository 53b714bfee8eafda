import json

import pytest

from boundcheck.theory.papers.formulas import Formulas, entries
from boundcheck.theory.papers.rademacher.past_scalars import FORMULAS
from boundcheck.verify.checks.settle import settle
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
    result, theorem = vars(settle(FORMULAS[name], Settings(timeout=600, device="cpu", certificates=tmp_path))).values()
    assert result.verdict == "proved"
    assert set(result.rests_on) == {f"rademacher.{cited}" for cited in CITES[name]}
    assert {*result.rests_on, f"rademacher.{name}-targets"} <= catalogue(["rademacher"]).keys()
    assert replay(json.loads(json.dumps({"format": FORMAT, **result.certificate}))).goal == theorem.goal


def changed(name, right, wrong):
    stated = entries("rademacher")
    stated[name]["statement"] = stated[name]["statement"].replace(right, wrong)
    return Formulas("rademacher", stated)[name]


def has_small_counterexample(claim):
    return any(map(ModelSearch(claim, Prover(TACTICS), 0, "").round, range(2)))


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("thm-4.1", "<= 2*mass", "<= 1/10*mass"),
        ("thm-4.5", "(2 + 1/sqrt(2))", "(1/10)"),
        ("thm-4.7", "(2 + 1/sqrt(2))", "(1/10)"),
    ],
)
def test_a_false_variant_is_refuted(name, right, wrong):
    assert has_small_counterexample(changed(name, right, wrong))


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("prop-5.1", "<= s_K", "<= 9/10*s_K"), ("cor-4.10", "<= epsilon", "<= epsilon/100")]
)
def test_a_false_variant_is_not_proved_by_the_same_steps(name, right, wrong):
    search = ClaimSearch(changed(name, right, wrong), Prover(TACTICS))
    assert search.round(0) is None
    assert not search.is_proved_but_for_a_model and search.failed_step is None


@pytest.mark.parametrize("name", sorted(CITES["thm-4.7"]))
def test_no_small_model_refutes_a_cited_lemma_of_section_4(name):
    assert not has_small_counterexample(FORMULAS[name])
