"""`python -m boundcheck.verify.papers.prove_formulas [PREFIX...]` stores certificates for the papers' formulas.

It proves each claim and lemma that has none which replays, and keeps it if it has steps or lemmas, or was slow. For
whole papers, it also removes the files that nothing uses.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...theory.papers import PAPERS
from ...theory.terms.claim import AnyClaim, SortedClaim
from ..checks.kinds import Reduction
from ..checks.kinds.formula import FormulaEntry
from ..checks.linking import linked
from ..checks.settle import settle_with
from ..checks.stored_certificates import StoredCertificates
from ..engines.reasoning.claim_search import ClaimSearch
from ..engines.tactics import TACTICS
from ..engines.toolkit.prover import MAX_EFFORT, OutOfTimeError, Prover
from ..kernel.theorem import Theorem
from ..records.settings import Settings
from . import catalogue, select

_MOST_WORK = 30_000
_SLOW_SECONDS = 0.3


def stored_claims(prefixes: Sequence[str]) -> Iterator[tuple[Path, AnyClaim]]:
    """The formulas and obligations that come from a paper's TOML files, and are not cited."""
    for check in select(prefixes, catalogue(prefixes)):
        if isinstance(check, FormulaEntry | Reduction) and check.stored_in:
            claims = [check.claim] if isinstance(check, FormulaEntry) else [goal.stated for goal in check.goals()]
            yield from ((check.stored_in, claim) for claim in claims if claim.name and not claim.by)


def _prove_lemma(folder: Path, lemma: SortedClaim) -> Theorem | None:
    known = StoredCertificates(folder, lemma).added_to(Settings()).known
    search = ClaimSearch(lemma, Prover(TACTICS, most_work=_MOST_WORK), known=known)
    with suppress(OutOfTimeError):
        for effort in range(MAX_EFFORT):
            if theorem := search.lemma_proof(effort):
                return theorem
    doubt = search.evidence()
    print(f"{lemma.name}: not proved" + (f": {doubt.sentence}" if doubt else ""), flush=True)
    return None


def _store_lemmas(folder: Path, user: AnyClaim, stored: StoredCertificates) -> bool:
    """Those that a lemma uses come before it. False at the first that is not proved."""
    for use in user.uses if isinstance(user, SortedClaim) else ():
        if use.name in stored.lemmas and not stored.lemma(use.name):
            lemma = stored.lemmas[use.name]
            if not _store_lemmas(folder, lemma, stored) or not (theorem := _prove_lemma(folder, lemma)):
                return False
            stored.save(use.name, theorem)
            print(f"{use.name}: stored", flush=True)
    return True


def prove(folder: Path, claim: AnyClaim) -> list[Path]:
    """The files that the claim has afterwards."""
    claim = linked(claim, {}) if isinstance(claim, SortedClaim) else claim
    stored = StoredCertificates(folder, claim)
    if _store_lemmas(folder, claim, stored) and not stored.verdict():
        prover, start = Prover(TACTICS, most_work=_MOST_WORK), time.process_time()
        outcome = settle_with(prover, claim, stored.added_to(Settings(device="cpu")))
        is_in_steps = isinstance(claim, SortedClaim) and bool(claim.steps or claim.outline or claim.uses)
        if outcome.theorem and (is_in_steps or time.process_time() - start > _SLOW_SECONDS):
            stored.save(claim.name, outcome.theorem)
        reason = f": {outcome.result.reason.sentence}" if outcome.result.reason else ""
        print(f"{claim.name}: {outcome.result.verdict}{reason}", flush=True)
    found = {name: stored.lemma(name) for name in stored.lemmas}
    return [stored.path(name, x.goal) for name, x in (*found.items(), (claim.name, stored.verdict())) if x]


if __name__ == "__main__":
    claims = list(stored_claims(sys.argv[1:] or [""]))
    used = {path for folder, claim in claims for path in prove(folder, claim)}
    if set(sys.argv[1:]) <= set(PAPERS):
        for path in {path for folder, _ in claims for path in folder.glob("*.json")} - used:
            path.unlink()
