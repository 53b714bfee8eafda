"""The searches that take turns on a claim."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ...theory.terms.claim import AnyClaim, Claim, SortedClaim
from ...theory.terms.relation import FALSE
from ..engines.refute.refuter import Refuter
from ..engines.tactics import SLACK_TACTICS
from ..engines.toolkit.claim_proof import prove_claim
from ..engines.toolkit.prover import Prover
from ..engines.toolkit.search import Search
from ..kernel.goal import Goal
from ..kernel.theorem import Theorem
from ..records.settings import Settings

Searches = Callable[[AnyClaim, Prover, Settings], list[Search]]


@dataclass
class _ProofSearch:
    claim: Claim
    prover: Prover

    def evidence(self) -> None:
        return None


class _Glance(_ProofSearch):
    """What is evident needs no search for a counterexample."""

    def round(self, effort: int) -> Theorem | None:
        with self.prover.within(0):
            return None if effort else prove_claim(self.claim, self.prover)


@dataclass
class _Proof(_ProofSearch):
    refuter: Refuter  # For the points at which the proof search sees the claim fail.

    def round(self, effort: int) -> Theorem | None:
        return prove_claim(self.claim, self.prover) or self.refuter.examine_suspects()


@dataclass
class _Contradiction(_ProofSearch):
    """Its theorem is that no point meets the hypotheses."""

    refuter: Refuter | None = None

    def round(self, effort: int) -> Theorem | None:
        if not self.claim.given or (self.refuter and self.refuter.tally):
            return None
        return self.prover.prove(Goal(self.claim.given, FALSE, self.claim.integers))


def searches_for(claim: AnyClaim, prover: Prover, settings: Settings) -> list[Search]:
    """In the order of their turns within a round."""
    if isinstance(claim, SortedClaim):
        from ..engines.models.model_search import ModelSearch, met
        from ..engines.reasoning.claim_search import ClaimSearch
        from .false_steps import InSteps

        device = settings.device if settings.effort == "thorough" or settings.device == "cuda" else ""
        proof = ClaimSearch(claim, prover, partial(met, prover=prover, seed=settings.seed), known=settings.known)
        return [ModelSearch(claim, prover, settings.seed, device), InSteps(proof, settings.seed)]
    if claim.constants:
        from ..engines.constants.constant_search import ConstantSearch

        refuter_for = partial(Refuter, claim, prover, settings.seed)
        return [ConstantSearch(claim, prover, settings.seed, refuter_for, SLACK_TACTICS), _Contradiction(claim, prover)]
    is_wide = settings.effort == "thorough" or settings.device == "cuda"
    refuter = Refuter(claim, prover, settings.seed, screen_on=settings.device if is_wide else "")
    return [_Glance(claim, prover), refuter, _Proof(claim, prover, refuter), _Contradiction(claim, prover, refuter)]


def counterexample_searches(claim: AnyClaim, prover: Prover, settings: Settings) -> list[Search]:
    """For a textbook theorem past scalars, whose proof would be sought at length and in vain."""
    searches = searches_for(claim, prover, settings)
    return searches[:1] if isinstance(claim, SortedClaim) else searches
