"""Deciding one formula claim: proof and counterexample searches take turns, with rising effort."""

import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...theory.terms.claim import Claim
from ...theory.terms.relation import FALSE
from ..engines.boxes import take_suspects
from ..engines.refute.refuter import Refuter
from ..engines.tactics import TACTICS
from ..engines.toolkit.admissible import admissible_points
from ..engines.toolkit.claim_proof import prove_claim
from ..engines.toolkit.crossings import crossings
from ..engines.toolkit.prover import MAX_EFFORT, OutOfTimeError, Prover
from ..kernel.certificate import encode
from ..kernel.goal import Fails, Goal, Holds, Reduced
from ..kernel.theorem import Theorem
from ..records.result import Reason, Result
from ..records.settings import Settings
from .counterexample_notes import refutation, support, suspicion
from .explain import explanation_of, method_of

if TYPE_CHECKING:
    from ..engines.constants.constant_search import ConstantSearch

# The rest is for writing up the evidence.
_SEARCH_SHARE = 0.9


@dataclass(frozen=True)
class Outcome:
    result: Result
    theorem: Theorem | None = None


def heading_of(claim: Claim) -> Result:
    return Result(
        name=claim.name or claim.text,
        verdict="undecided",
        statement=claim.text,
        location=claim.location,
        source=claim.source,
        expect=claim.expect,
        given=tuple(map(str, claim.given)),
        integers=tuple(sorted(claim.integers)),
    )


def result_of(theorem: Theorem, heading: Result, settings: Settings) -> Result:
    """The only place where a result becomes `proved` or `refuted`."""
    goal, parameters = theorem.goal, theorem.step.parameters
    assert isinstance(goal, Holds | Fails | Reduced)

    limit = [parameters["parameter"]] if "path" in parameters else []

    def printed(key: str) -> dict[str, str]:
        return {name: str(value) for name, value in parameters.get(key, {}).items()}

    return replace(
        heading,
        verdict=goal.verdict if isinstance(goal, Reduced) else "proved" if isinstance(goal, Holds) else "refuted",
        method=method_of(theorem),
        witness=printed("point") if isinstance(goal, Fails) and "point" in parameters else heading.witness,
        constants=printed("constants") or heading.constants,
        path=printed("path") or heading.path,
        notes=heading.notes + tuple(f"It fails for all large whole {t}, whatever the constants." for t in limit),
        explanation=heading.explanation + explanation_of(theorem),
        trusted=tuple(dict.fromkeys(heading.trusted + theorem.trusted)),
        certificate=encode(theorem) if settings.certificates else None,
    )


def settle(claim: Claim, settings: Settings) -> Outcome:
    heading = heading_of(claim)
    if theorem := settings.known.get(claim):
        return _decided(theorem, heading, settings)
    prover = Prover(TACTICS, time.monotonic() + _SEARCH_SHARE * settings.timeout)
    is_wide = settings.effort == "thorough" or settings.device == "cuda"
    refuter = Refuter(claim, settings.seed, screen_on=settings.device if is_wide else "")
    hidden = _constant_search(claim, prover, settings.seed)
    reason = Reason("unproved", "no proof and no counterexample was found")
    try:
        for effort in range(MAX_EFFORT + 1):
            if theorem := hidden.round(effort) if hidden else _round(claim, effort, prover, refuter):
                return _decided(theorem, heading, settings)
            prover.begin_round(effort)
            if claim.given and not refuter.evidence and prover.prove(Goal(claim.given, FALSE, claim.integers)):
                return Outcome(replace(heading, reason=Reason("contradictory", "no point meets the hypotheses")))
    except OutOfTimeError:
        reason = Reason("timeout", f"nothing was established in {settings.timeout:g} s")
    if hidden:
        from .constant_notes import account

        return Outcome(account(hidden, heading, reason))
    if refuter.uncertified:
        return Outcome(replace(heading, reason=suspicion(claim, refuter.uncertified[0])))
    if not _has_points(claim):
        return Outcome(replace(heading, reason=Reason("no-point", "no point that meets the hypotheses was found")))
    if refuter.evidence:
        return Outcome(support(heading, claim, refuter.evidence))
    return Outcome(replace(heading, reason=reason))


def _has_points(claim: Claim) -> bool:
    return any(True for find in (admissible_points, crossings) for _ in find(claim.given, claim.integers))


def _constant_search(claim: Claim, prover: Prover, seed: int) -> "ConstantSearch | None":
    if not claim.constants:
        return None
    from ..engines.constants.constant_search import ConstantSearch

    return ConstantSearch(claim, prover, seed)


def _round(claim: Claim, effort: int, prover: Prover, refuter: Refuter) -> Theorem | None:
    prover.begin_round(effort)
    with prover.within(0):  # What is evident needs no search for a counterexample.
        theorem = None if effort else prove_claim(claim, prover)
    if theorem := theorem or refuter.search(prover):
        return theorem
    prover.begin_round(effort)
    return prove_claim(claim, prover) or refuter.examine(take_suspects(prover))


def _decided(theorem: Theorem, heading: Result, settings: Settings) -> Outcome:
    return Outcome(result_of(theorem, refutation(heading, theorem), settings), theorem)


@dataclass(frozen=True)
class ClaimCheck:
    claim: Claim

    @property
    def name(self) -> str:
        return self.claim.name or self.claim.text

    def heading(self) -> Result:
        return heading_of(self.claim)

    def decide(self, settings: Settings) -> Result:
        start, result = time.monotonic(), settle(self.claim, settings).result
        if not result.witness or result.reason or self.claim.constants or self.claim.expect == "fails":
            return result
        from ..engines.constants.repair import repairs

        prover = Prover(TACTICS, start + _SEARCH_SHARE * settings.timeout)
        return replace(result, notes=(*result.notes, *repairs(self.claim, prover)))
