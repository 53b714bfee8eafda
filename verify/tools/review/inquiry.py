"""The searches that one step may call on, under one time limit, each with a fixed amount of work."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ....theory.latex.reading.beside import StepBeside
from ....theory.latex.reading.norms import DUAL, PRIMAL
from ....theory.terms.claim import AnyClaim, SortedClaim
from ....theory.terms.term import Term
from ...checks.searches import searches_for
from ...checks.settle import settle_with
from ...engines.models.model_search import ModelSearch, met
from ...engines.reasoning.claim_search import ClaimSearch
from ...engines.tactics import TACTICS
from ...engines.toolkit.prover import OutOfTimeError, Prover
from ...engines.toolkit.search import Search
from ...inputs.manuscript.shadow import shadow_of
from ...records.result import Result
from ...records.settings import Settings
from .conditions import usual_conditions
from .grounding import euclidean
from .trials import Bench

# In units of about a millisecond.
PROOF_WORK, SHORT_PROOF_WORK, _REFUTATION_WORK = 1500, 600, 600
_SHARE_OF_TIME, _SHARE_OF_A_SEARCH = 0.9, 0.3


class Clock:
    def __init__(self, timeout: float) -> None:
        self.deadline = time.monotonic() + _SHARE_OF_TIME * timeout

    def keep_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTimeError


class Inquiry:
    def __init__(
        self, step: StepBeside, facts: Sequence[Term], settings: Settings, clock: Clock, is_coarse: bool
    ) -> None:
        self.step, self.settings = step, replace(settings, device="cpu", certificates=None)
        self._deadline, self.keep_time = clock.deadline, clock.keep_time
        self.facts = [*facts]
        self.usual = [x for x in usual_conditions(step.alone, (*step.alone.statement, *facts)) if x not in facts]
        self.bench = Bench(step.alone, [*facts, *self.usual], settings.seed, self.keep_time, is_coarse)

    def _prover(self, work: int) -> Prover:
        """Some searches do far more than they count, so each also has a share of the time."""
        share = _SHARE_OF_A_SEARCH * self.settings.timeout * work / PROOF_WORK
        return Prover(TACTICS, min(self._deadline, time.monotonic() + share), work)

    def _result(self, claim: AnyClaim, prover: Prover, searches: Sequence[Search] = ()) -> Result:
        result = settle_with(
            prover, claim, self.settings, (lambda *_: [*searches]) if searches else searches_for
        ).result
        if result.verdict not in ("proved", "refuted"):
            self.keep_time()
        return result

    def proof(self, given: Sequence[Term], work: int, edited: SortedClaim | None = None) -> Result | None:
        claim, prover = self.step.claim((), edited, given), self._prover(work)
        searches: list[Search] = []
        if isinstance(claim, SortedClaim):
            searches = [ClaimSearch(claim, prover, partial(met, prover=prover, seed=self.settings.seed))]
        result = self._result(claim, prover, searches)
        if result.verdict != "proved" and searches and claim.constants and (shadow := shadow_of(claim)):
            result = self._result(shadow.claim, self._prover(work))
        return result if result.verdict == "proved" else None

    def counterexample(self, given: Sequence[Term]) -> Result | None:
        """One at which both sides are defined. An unknown norm is the Euclidean one."""
        alone = self.step.alone
        own = (euclidean(fact) for fact in alone.given if not fact.free - fact.sizes <= {PRIMAL, DUAL} or not fact.free)
        step = replace(alone, statement=tuple(map(euclidean, alone.statement)), given=tuple(own))
        claim, prover = self.step.claim((), step, map(euclidean, given)), self._prover(_REFUTATION_WORK)
        searches: list[Search] = []
        if isinstance(claim, SortedClaim):
            searches = [ModelSearch(claim, prover, self.settings.seed)]
        result = self._result(claim, prover, searches)
        return result if result.verdict == "refuted" and not result.reason else None
