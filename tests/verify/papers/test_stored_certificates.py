import shutil
from dataclasses import replace

import pytest

from boundcheck.theory.papers import PAPERS
from boundcheck.theory.papers.formulas import Formulas, entries
from boundcheck.theory.terms.claim import SortedClaim, lemmas_within
from boundcheck.verify.checks.stored_certificates import StoredCertificates
from boundcheck.verify.papers import catalogue
from boundcheck.verify.papers.prove_formulas import prove, stored_claims


def test_each_cited_lemma_has_an_entry():
    used = {lemma.name for _, claim in stored_claims([""]) for lemma in lemmas_within(claim) if lemma.by}
    assert used and used <= catalogue().keys()


# The encoder-decoder paper's are replayed once, where its catalogue is tested.
@pytest.mark.parametrize("paper", [paper for paper in PAPERS if paper != "encdec"])
def test_each_proof_from_lemmas_is_stored(paper):
    for folder, claim in stored_claims([paper]):
        if isinstance(claim, SortedClaim) and claim.uses:
            assert StoredCertificates(folder, claim).verdict(), f"run prove_formulas {claim.name}"


def test_a_stored_proof_serves_no_changed_claim_or_lemma_and_a_missing_one_is_made_again(tmp_path):
    check = catalogue(["rademacher"])["rademacher.thm-4.1"]
    folder = shutil.copytree(check.stored_in, tmp_path / "certificates")
    assert not StoredCertificates(folder, replace(check.claim, given=check.claim.given[1:])).verdict()
    stated = entries("rademacher")
    stated["sec-4-symmetrisation-lemma"]["statement"] = "E[error] <= 3*E[weighted]"
    assert not StoredCertificates(folder, Formulas("rademacher", stated)["thm-4.1"]).verdict()

    (folder / "rademacher.thm-4.1-margin.lemma.json").unlink()
    assert not StoredCertificates(folder, check.claim).verdict()
    prove(folder, check.claim)
    assert StoredCertificates(folder, check.claim).verdict()
