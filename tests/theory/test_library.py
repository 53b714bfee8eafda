"""The trusted entries are part of what a proof rests on, so each is put to the search for counterexamples."""

import pytest

from boundcheck.theory.library.entries import library
from boundcheck.verify.engines.models.model_search import ModelSearch
from boundcheck.verify.engines.reasoning.stored_proofs import FOLDER, lemma_theorem
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover

TRUSTED = [name for name, lemma in library().items() if lemma.trust]


def test_each_stored_proof_replays_and_has_its_lemma():
    proved = library().keys() - set(TRUSTED)
    assert {path.stem for path in FOLDER.glob("*.json")} == proved
    assert [name for name in proved if not lemma_theorem(name)] == []


@pytest.mark.parametrize("name", TRUSTED)
def test_no_small_model_refutes_a_trusted_entry(name):
    assert ModelSearch(library()[name].claim, Prover(TACTICS), 0, "").round(0) is None
