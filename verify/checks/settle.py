"""Deciding one formula claim: proof and counterexample searches take turns, with rising effort."""

import time
from dataclasses import dataclass, replace
from itertools import product

from ...theory.terms.claim import AnyClaim, Claim, SortedClaim, lemmas_within, names_used
from ...theory.terms.relation import FALSE, positive
from ...theory.terms.term import substitute, sym
from ..engines.tactics import TACTICS
from ..engines.toolkit.prover import MAX_EFFORT, OutOfTimeError, Prover
from ..engines.toolkit.search import Doubt, ModelsTried, Survival
from ..kernel.certificate import encode
from ..kernel.citation import citations, names_cited
from ..kernel.goal import Fails, Goal, Holds, Reduced
from ..kernel.sequents.granted import assumed
from ..kernel.theorem import Theorem
from ..records.result import Reason, Result
from ..records.settings import Settings
from .counterexample_notes import refutation, support
from .explain import explanation_of, method_of
from .searches import Searches, searches_for

# The rest is for writing up the evidence.
_SEARCH_SHARE = 0.9


@dataclass(frozen=True)
class Outcome:
    result: Result
    theorem: Theorem | None = None


def heading_of(claim: AnyClaim) -> Result:
    return Result(
        name=claim.name or claim.text,
        verdict="undecided",
        statement=claim.text,
        location=claim.location,
        source=claim.source or claim.by,
        expect=claim.expect,
        declare=claim.declarations,
        given=claim.hypotheses,
        integers=tuple(sorted(claim.integers)),
    )


def result_of(theorem: Theorem, heading: Result, settings: Settings) -> Result:
    """The only place where a result becomes `proved`, `refuted` or `argued`."""
    goal, parameters = theorem.goal, theorem.step.parameters
    assert isinstance(goal, Holds | Fails | Reduced)

    limit = [parameters["parameter"]] if "path" in parameters else []

    def printed(key: str) -> dict[str, str]:
        return {name: str(value) for name, value in parameters.get(key, {}).items()}

    return replace(
        heading,
        verdict="argued" if isinstance(goal, Reduced) else "proved" if isinstance(goal, Holds) else "refuted",
        concludes=goal.concludes if isinstance(goal, Reduced) else None,
        method=method_of(theorem),
        witness=printed("point") if isinstance(goal, Fails) and "point" in parameters else heading.witness,
        constants=printed("constants") or heading.constants,
        path=printed("path") or heading.path,
        notes=heading.notes + tuple(f"It fails for all large whole {t}, whatever the constants." for t in limit),
        explanation=heading.explanation + explanation_of(theorem),
        trusted=tuple(dict.fromkeys(heading.trusted + theorem.trusted)),
        rests_on=tuple(dict.fromkeys((*heading.rests_on, *(name for name, _ in citations(theorem).values())))),
        cites=tuple(dict.fromkeys(heading.cites + names_cited(theorem))),
        assumes=assumed(goal.stated) if isinstance(goal, Holds) else (),
        certificate=encode(theorem) if settings.certificates else None,
    )


def _still_serves(theorem: Theorem, claim: AnyClaim) -> bool:
    """A saved proof says nothing of a step that was added since, and what it cites may have been changed."""
    shown = {part.step.parameters.get("fact") for part in theorem.walk() if part.step.rule.name == "have"}
    steps = claim.steps if isinstance(claim, SortedClaim) and isinstance(theorem.goal, Holds) else ()
    if steps:
        steps = [substitute(step, theorem.step.parameters.get("constants", {})) for step in steps]
    quoted = {(lemma.name, lemma) for lemma in lemmas_within(claim) if lemma.by}
    return isinstance(theorem.goal, Holds | Fails) and shown >= set(steps) and quoted >= {*citations(theorem).values()}


def found_nothing(result: Result) -> bool:
    """Whether the search ran to its end with no verdict and no doubt. Only then may a citation stand in."""
    is_open = result.verdict == "undecided" and (not result.reason or result.reason.word in ("unproved", "balanced"))
    return is_open or result.verdict == "supported"


def settle(claim: AnyClaim, settings: Settings, searches: Searches = searches_for) -> Outcome:
    if isinstance(claim, SortedClaim) and claim.uses:
        from .linking import linked

        claim = linked(claim, settings.lemmas)
    if (theorem := settings.known.get(claim)) and _still_serves(theorem, claim):
        return _decided(theorem, heading_of(claim), settings)
    outcome = settle_with(
        Prover(TACTICS, time.monotonic() + _SEARCH_SHARE * settings.timeout), claim, settings, searches
    )
    if claim.by and found_nothing(outcome.result):
        return Outcome(replace(outcome.result, verdict="cited", method=f"quoted from {claim.by}", reason=None))
    return outcome


def settle_with(prover: Prover, claim: AnyClaim, settings: Settings, make: Searches = searches_for) -> Outcome:
    """Within the prover's limits. The first theorem decides; without one, any doubt outweighs all support."""
    heading, searches = heading_of(claim), make(claim, prover, settings)
    reason = Reason("unproved", "no proof and no counterexample was found")
    try:
        for effort, search in product(range(MAX_EFFORT + 1), searches):
            prover.begin_round(effort)
            if theorem := search.round(effort):
                return _decided(theorem, heading, settings)
    except OutOfTimeError:
        reason = Reason("timeout", f"nothing was established in {settings.timeout:g} s")
    evidence = [search.evidence() for search in searches]
    if doubt := next((found for found in evidence if isinstance(found, Doubt)), None):
        reason = Reason(doubt.word, doubt.sentence)
    elif survival := next((found for found in evidence if isinstance(found, Survival)), None):
        return Outcome(support(heading, survival))
    elif tried := next((found for found in evidence if isinstance(found, ModelsTried)), None):
        from .model_notes import model_support

        return Outcome(model_support(heading, tried))
    return Outcome(replace(heading, reason=reason))


def impossibility(claim: Claim) -> Claim:
    """It is `undecided (contradictory)` if no values that meet the hypotheses make `claim` true."""
    signs = tuple(positive(sym(constant.name)) for constant in claim.constants)
    return Claim((FALSE,), claim.given + signs + claim.statement, claim.integers)


def _decided(theorem: Theorem, heading: Result, settings: Settings) -> Outcome:
    if isinstance(theorem.goal, Goal):
        return Outcome(replace(heading, reason=Reason("contradictory", "no point meets the hypotheses")))
    if theorem.step.rule.name in ("on_model", "with_growing_size"):
        from .model_notes import model_refutation

        heading = model_refutation(heading, theorem)
    return Outcome(result_of(theorem, refutation(heading, theorem), settings), theorem)


@dataclass(frozen=True)
class ClaimCheck:
    claim: AnyClaim

    @property
    def name(self) -> str:
        return self.claim.name or self.claim.text

    @property
    def uses(self) -> tuple[str, ...]:
        return names_used(self.claim)

    def heading(self) -> Result:
        return heading_of(self.claim)

    def decide(self, settings: Settings) -> Result:
        start, result = time.monotonic(), settle(self.claim, settings).result
        if not result.witness or result.reason or self.claim.constants or self.claim.expect == "fails":
            return result
        if isinstance(self.claim, SortedClaim):
            return result
        from ..engines.constants.repair import repairs

        prover = Prover(TACTICS, start + _SEARCH_SHARE * settings.timeout)
        return replace(result, notes=(*result.notes, *repairs(self.claim, prover)))
