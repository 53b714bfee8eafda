"""Appendix D's proofs replay from their certificates, and their steps prove no false variant."""

import pytest

from boundcheck.theory.papers.encdec import pod
from boundcheck.theory.papers.formulas import Formulas, entries
from boundcheck.verify.checks.stored_certificates import StoredCertificates
from boundcheck.verify.engines.reasoning.claim_search import ClaimSearch
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.papers import catalogue
from boundcheck.verify.records.settings import Settings
from boundcheck.verify.run.certificates import file_name, file_text


def test_the_tail_of_a_kernel_is_proved_from_parseval_alone_and_rechecked(boundcheck, tmp_path):
    result = catalogue(["encdec"])["encdec.thm-d.1"].decide(Settings(timeout=600, certificates=tmp_path))
    assert (result.verdict, result.cites) == ("proved", ("parseval",))
    (tmp_path / file_name(result.name)).write_text(file_text(result.name, result.certificate))
    assert boundcheck("recheck", tmp_path).status == 0


def test_the_proof_and_the_numerical_check_read_one_tail(monkeypatch):
    def mention_97():
        measured = catalogue(["encdec"])["encdec.thm-d.1-targets"].measure.claim
        return ["97" in claim.text for claim in (Formulas("encdec")["thm-d.1"], measured)]

    assert mention_97() == [False, False]
    monkeypatch.setattr(pod, "TRUNCATION_ERROR", pod.TRUNCATION_ERROR / 97)
    assert mention_97() == [True, True]


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("thm-d.1", "(tail)", "tail - lambda[N + 1]"),
        ("eq-72", ">= 0", "> 0"),
        ("eq-124", "sigma^2", "sigma"),
        ("lem-d.1", "N <= m", "N < m"),
    ],
)
def test_a_false_variant_is_not_proved_by_the_same_steps(name, right, wrong):
    stated = entries("encdec")
    assert right in stated[name]["statement"]
    stated[name]["statement"] = stated[name]["statement"].replace(right, wrong)
    false = Formulas("encdec", stated)[name]
    stored = StoredCertificates(catalogue(["encdec"])[false.name].stored_in, false)
    assert not stored.verdict()
    search = ClaimSearch(false, Prover(TACTICS), known=stored.added_to(Settings()).known)
    assert search.lemma_proof(0) is None
    assert "the step 'goal" in search.evidence().sentence
