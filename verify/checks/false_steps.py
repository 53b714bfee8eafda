"""A search for a proof in steps, which looks for a counterexample to the step at which it is stuck."""

from dataclasses import dataclass, field, replace

from ..engines.models.model_search import ModelSearch
from ..engines.reasoning.claim_search import ClaimSearch
from ..engines.toolkit.search import Doubt
from ..kernel.theorem import Theorem
from ..records.result import Result
from .model_notes import model_refutation


@dataclass
class InSteps:
    proof: ClaimSearch
    seed: int
    _refuters: dict[int, ModelSearch] = field(default_factory=dict)
    _fault: Doubt | None = None

    def round(self, effort: int) -> Theorem | None:
        if self._fault:
            return None
        theorem, claim = self.proof.round(effort), self.proof.claim
        if not theorem and (number := self.proof.failed_step) and not claim.constants:
            step = claim.steps[number - 1]
            if number not in self._refuters:
                alone = replace(claim, statement=(step,), steps=())
                self._refuters[number] = ModelSearch(alone, self.proof.reasoner.prover, self.seed, "")
            if refuted := self._refuters[number].round(effort):
                witness = model_refutation(Result("", "refuted", ""), refuted).witness or {}
                place = ", ".join(f"{name} = {value}" for name, value in witness.items())
                self._fault = Doubt("step", f"step {number}, {step}, is false" + (f" at {place}" if place else ""))
        return theorem

    def evidence(self) -> Doubt | None:
        return self._fault or self.proof.evidence()
