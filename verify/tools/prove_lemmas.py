"""`python -m boundcheck.verify.tools.prove_lemmas [NAME...]` stores proofs of those lemmas, or of all that lack one."""

import sys
from contextlib import suppress
from functools import partial

from ...theory.formula.lemma_names import as_sorted, using
from ...theory.library.entries import library
from ..engines.reasoning.claim_search import ClaimSearch
from ..engines.reasoning.stored_proofs import forget_proof, lemma_sequent, lemma_theorem, store
from ..engines.reasoning.used_lemmas import UsedLemma
from ..engines.tactics import TACTICS
from ..engines.toolkit.prover import MAX_EFFORT, OutOfTimeError, Prover

_MOST_WORK = 30_000


def used_by(name: str) -> list[UsedLemma]:
    lemma = library()[name]
    uses = as_sorted(using(lemma.claim, lemma.entry.get("use", ()), lemma.entry.get("declare", ()))).uses
    return [
        UsedLemma(use.name, library()[use.name].claim, use.values, partial(lemma_theorem, use.name)) for use in uses
    ]


def prove_lemma(name: str) -> str:
    forget_proof(name)  # Or it would prove itself.
    search = ClaimSearch(library()[name].claim, Prover(TACTICS, most_work=_MOST_WORK))
    search.reasoner.sources = [*used_by(name), *search.reasoner.sources]
    with suppress(OutOfTimeError):
        for effort in range(MAX_EFFORT):
            if theorem := search.in_steps(lemma_sequent(name), search.claim.steps, effort):
                store(name, theorem)
                return f"proved, trusting {', '.join(theorem.trusted) or 'nothing'}"
    doubt = search.evidence()
    return f"not proved: {doubt.sentence}" if doubt else "not proved"


if __name__ == "__main__":
    for lemma in sys.argv[1:] or [name for name in library() if not lemma_theorem(name)]:
        print(f"{lemma}: {prove_lemma(lemma)}", flush=True)
