"""The searches that one step may call on, under one time limit, each with a fixed amount of work."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ....numerics.search.models.gauss_newton import Found
from ....numerics.search.models.layout import Choices
from ....numerics.search.models.trials import Trial, trials
from ....theory.latex.reading.beside import StepBeside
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
from ...kernel.theorem import Theorem
from ...records.result import Result
from ...records.settings import Settings

# In units of about a millisecond.
PROOF_WORK, SHORT_PROOF_WORK, _REFUTATION_WORK = 1800, 700, 900
_SHARE_OF_TIME = 0.9
_STARTS = 2


@dataclass
class _FromTrials:
    """The model search, which first tries the models on which the step was seen to fail."""

    search: ModelSearch
    seen: Sequence[Trial]

    def round(self, effort: int) -> Theorem | None:
        if theorem := self.search.round(effort):
            return theorem
        failing = [(trial, trial.failures(self.search.claim.statement[0])) for trial in self.seen if not effort]
        for trial, fails in [pair for pair in failing if pair[1].any()][:_STARTS]:
            made = trial.problem.layout.choose
            problem = self.search.problem(Choices(made.seed, made.level, made.made))
            if problem and problem.size == trial.problem.size:
                theorem = theorem or self.search.certified(problem, Found(trial.points[fails][0], False))
        if effort > 1 and not theorem:
            raise OutOfTimeError
        return theorem

    def evidence(self) -> None:
        return None


class Inquiry:
    def __init__(self, step: StepBeside, settings: Settings, start: float) -> None:
        self.step, self.settings = step, replace(settings, device="cpu", certificates=None)
        self._deadline = start + _SHARE_OF_TIME * settings.timeout

    def keep_time(self, _work: int = 0) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTimeError

    def _claim(self, given: Sequence[Term], edited: SortedClaim | None) -> SortedClaim:
        step = edited or self.step.alone
        return replace(step, given=tuple(dict.fromkeys((*step.given, *given))))

    def trials(self, given: Sequence[Term]) -> Iterator[Trial]:
        return trials(replace(self._claim(given, None), constants=()), self.settings.seed, self.keep_time)

    def _result(self, claim: AnyClaim, prover: Prover, searches: Sequence[Search] = ()) -> Result:
        result = settle_with(
            prover, claim, self.settings, (lambda *_: [*searches]) if searches else searches_for
        ).result
        if result.verdict not in ("proved", "refuted"):
            self.keep_time()
        return result

    def proof(self, given: Sequence[Term], work: int, edited: SortedClaim | None = None) -> Result | None:
        claim, prover = self.step.claim((), edited, given), Prover(TACTICS, self._deadline, work)
        searches: list[Search] = []
        if isinstance(claim, SortedClaim):
            searches = [ClaimSearch(claim, prover, partial(met, prover=prover, seed=self.settings.seed))]
        result = self._result(claim, prover, searches)
        if result.verdict != "proved" and searches and claim.constants and (shadow := shadow_of(claim)):
            result = self._result(shadow.claim, Prover(TACTICS, self._deadline, work))
        return result if result.verdict == "proved" else None

    def counterexample(self, given: Sequence[Term], seen: Sequence[Trial] = ()) -> Result | None:
        """One at which both sides are defined."""
        claim, prover = self.step.claim((), None, given), Prover(TACTICS, self._deadline, _REFUTATION_WORK)
        searches: list[Search] = []
        if isinstance(claim, SortedClaim):
            searches = [_FromTrials(ModelSearch(claim, prover, self.settings.seed), seen)]
        result = self._result(claim, prover, searches)
        return result if result.verdict == "refuted" and not result.reason else None
