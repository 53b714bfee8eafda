"""Deciding one step of a manuscript, and saying no more than its reading allows."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from ....theory.formula.reader import read_term
from ....theory.latex.reading.clauses import UNFAMILIAR
from ....theory.latex.reading.steps import Reading
from ....theory.terms.claim import AnyClaim, Claim, Expectation, SortedClaim
from ....theory.terms.relation import below
from ....theory.terms.term import ONE, ZERO, Term, mul
from ...checks.settle import heading_of, impossibility, result_of, settle
from ...engines.tactics import TACTICS
from ...engines.toolkit.prover import OutOfTimeError, Prover, attempt
from ...kernel.goal import Holds, Statement
from ...kernel.normal.context import context_for
from ...kernel.rules.claims import holds
from ...kernel.theorem import Step, Theorem
from ...records.result import Reason, Result
from ...records.settings import Settings
from .citations import bearing_on, denial, joined
from .common_constants import Offer, common_offer, with_values
from .earlier_steps import inference, with_fact
from .shadow import shadow_of
from .withdrawal import failing_point, legend, missing_relation, misspellings, withdrawn

_FINITE = "each term that is read as an unknown is defined and finite"
_NOT_CITABLE = ("contradictory", "constant", "wording")
_FOLLOWS = "the statement follows from the hypotheses"
_MOST_NAMED = 5
_SHADOW_SHARE = 0.2


@dataclass(frozen=True)
class TrustedStep:
    """A step that its author justifies with `by`, and that cannot be read."""

    name: str
    location: str
    latex: str
    by: str
    problem: str
    expect: Expectation
    formula: Reading | None = None  # If only what stands beside it could not be read.

    def heading(self) -> Result:
        notes = (f"not tested, since it could not be read: {self.problem}",)
        return Result(self.name, "undecided", self.latex, location=self.location, expect=self.expect, notes=notes)

    def decide(self, settings: Settings) -> Result:
        return _Session(settings).cited(self.heading(), self.by, self.formula)


@dataclass(frozen=True)
class Lemma:
    step: "StepCheck"
    values: dict[str, Term]  # For its variables, if it and the step that uses it are about scalars.
    fact: Term | None = None  # If not: it as a hypothesis, with its quantifiers.


@dataclass(frozen=True, eq=False)
class StepCheck:
    reading: Reading
    by: str = ""
    lemmas: tuple[Lemma, ...] = ()
    neighbours: tuple[Reading, ...] = ()  # The cited steps shortly before it, which a cited step must not contradict.
    # The steps, this one included, whose declared constants need one common value. Filled in once all are read.
    partners: list["StepCheck"] = field(default_factory=list, repr=False)
    is_definition: bool = False

    @property
    def is_trusted(self) -> bool:
        return bool(self.by) or any(lemma.step.is_trusted for lemma in self.lemmas)

    @property
    def name(self) -> str:
        return self.reading.claim.name

    @property
    def claim(self) -> AnyClaim | None:
        """The step as a formula claim, if it is exactly one."""
        reading = self.reading
        is_more = (
            reading.unknowns
            or reading.doubts
            or reading.rival
            or reading.unread
            or reading.asides
            or reading.has_order
            or self.lemmas
        )
        return None if is_more else reading.claim

    def heading(self) -> Result:
        return replace(heading_of(self.reading.claim), notes=legend(self.reading.unknowns))

    def decide(self, settings: Settings) -> Result:
        return _Session(settings).result(self)


class _Session:
    """One time limit for a step, its lemmas and its partners."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.deadline = settings, time.monotonic() + settings.timeout
        self.done: dict[StepCheck, tuple[AnyClaim, Result]] = {}
        self.theorems: dict[Statement, Theorem] = {}

    def settle(self, claim: AnyClaim, share: float = 1.0) -> Result:
        seconds = max(share * (self.deadline - time.monotonic()), 0.0)
        outcome = settle(claim, replace(self.settings, timeout=seconds))
        if outcome.theorem:
            self.theorems[outcome.theorem.goal] = outcome.theorem
        timeout = Reason("timeout", f"nothing was established in {self.settings.timeout:g} s")
        return replace(outcome.result, reason=timeout) if outcome.result.cut_short else outcome.result

    def _settle_or_by_shadow(self, claim: AnyClaim, share: float) -> Result:
        """The rules for scalars find more, above all of constants, where the other terms only pass through."""
        shadow = shadow_of(claim) if isinstance(claim, SortedClaim) else None
        if not shadow:
            return self.settle(claim, share)
        result = self.settle(claim, share * (1 - _SHADOW_SHARE))
        if result.verdict in ("proved", "refuted") or (result.reason and result.reason.word == "undefined"):
            return result
        other = self.settle(shadow.claim, share)
        if other.reason and other.reason.word == "contradictory":
            return replace(result, verdict="undecided", reason=other.reason)
        if other.verdict != "proved":
            return result
        terms = "; ".join(f"{name} for {term}" for name, term in shadow.terms.items())
        notes = (f"it holds for any numbers in place of these: {terms}",) if terms else ()
        return replace(other, notes=(*other.notes, *notes), trusted=(*other.trusted, *([_FINITE] if terms else [])))

    def result(self, step: StepCheck, share: float = 1.0) -> Result:
        if step.is_definition:
            trusted = (f"the definition {step.name}",)
            return replace(step.heading(), verdict="cited", method="by definition", trusted=trusted)
        reading, is_sorted = step.reading, isinstance(step.reading.claim, SortedClaim)
        has_more = len(step.partners) > 1 or reading.asides or reading.rival or (step.by and is_sorted)
        result = self.alone(step, share / 2 if has_more else share)[1]
        if result.verdict == "proved" and len(step.partners) > 1:
            result = self._with_common_constants(step, result, share)
        if reading.rival:
            result = self._with_rival(replace(step, reading=reading.rival), reading.ambiguity, result, share)
        if result.verdict in ("proved", "cited", "refuted"):
            result = self._with_asides(step, result, share / 2)
        if step.by and is_sorted and result.verdict == "refuted":  # So is any assumption on a function or a vector.
            note = f"it does not follow from the stated hypotheses alone: it fails at {failing_point(result)}"
            result = replace(withdrawn(result, "abstraction", note), notes=(note,))
        is_open = result.verdict in ("undecided", "supported") and (is_sorted or not result.cut_short)
        if step.by and is_open and not (result.reason and result.reason.word in _NOT_CITABLE):
            result = self.cited(result, step.by, replace(reading, claim=self.done[step][0]), share)
        return self._with_neighbours(step, result, share) if result.verdict == "cited" else result

    def _with_rival(self, rival: StepCheck, ambiguity: str, result: Result, share: float) -> Result:
        """Without an ambiguity the rival has an unknown norm, of which the Euclidean one is an instance."""
        agreeing = ("refuted",) if result.verdict == "refuted" and ambiguity else ("proved", "cited")
        if result.verdict not in agreeing:
            return result
        other = self._with_lemmas(rival, share if ambiguity else share / 2)[1]
        # The instance has shown already that the hypotheses can be met.
        lacks_only_a_model = not ambiguity and other.reason and other.reason.sentence.startswith(_FOLLOWS)
        if other.verdict in agreeing or lacks_only_a_model:
            return result if ambiguity else replace(result, notes=(*result.notes, "It holds for any norm, too."))
        return withdrawn(result, "ambiguous", ambiguity or "it was shown for the Euclidean norm, and not for any norm")

    def _with_neighbours(self, step: StepCheck, result: Result, share: float) -> Result:
        claim, rivals = self.done[step][0], bearing_on(step.reading, step.neighbours)
        if rivals and self._is_impossible(joined(claim, rivals), share / 2):
            names = ", ".join(other.claim.name for other in rivals)
            return withdrawn(result, "impossible", f"it contradicts what is cited in {names}; state when each holds")
        return result

    def cited(self, result: Result, by: str, reading: Reading | None, share: float = 1.0) -> Result:
        """No source can justify a step if no values that its terms can take make it true."""
        claims = [(aside.latex, aside.claim) for aside in reading.asides] if reading else []
        if reading and not reading.is_stronger:
            claims.insert(0, (reading.claim.text, reading.claim))
        for text, claim in claims:
            if self._is_impossible(claim, share / 2):
                known = " and ".join(map(str, claim.given)) or "it is defined"
                refused = withdrawn(result, "impossible", f"{text} fails wherever {known}, so it cannot be cited")
                return replace(refused, notes=legend(reading.unknowns) if reading else ())
        return replace(result, verdict="cited", method=f"by {by}", reason=None, trusted=(by,))

    def _is_impossible(self, claim: AnyClaim, share: float) -> bool:
        shadow = shadow_of(claim)
        reason = self.settle(impossibility(shadow.claim), share).reason if shadow else None
        if reason and reason.word == "contradictory":
            return True
        opposite = denial(claim)
        return opposite is not None and self.settle(opposite, share / 2).verdict == "proved"

    def _with_asides(self, step: StepCheck, result: Result, share: float) -> Result:
        """What a remark asserts of the step's own letters must follow from its hypotheses, or it may be one more."""
        for aside in step.reading.asides:
            claim, own = aside.claim, self.done[step][0]
            if isinstance(claim, Claim) and isinstance(own, Claim):
                claim = replace(claim, given=tuple(dict.fromkeys(claim.given + own.given)))
            if self._settle_or_by_shadow(claim, share).verdict == "proved":
                continue
            if not aside.is_general or result.verdict == "refuted" or self._is_impossible(claim, share):
                remedy = "if it is a condition, put \\text{for} before it, or state it in the comment"
                return withdrawn(result, "remark", f"{aside.latex} was not shown from the hypotheses; {remedy}")
            result = replace(result, notes=(*result.notes, f"{aside.latex} was not shown, and is not needed"))
        return result

    def alone(self, step: StepCheck, share: float) -> tuple[AnyClaim, Result]:
        """The claim with the facts that it may use, and its result apart from `by` and from its partners."""
        if step not in self.done:
            self.done[step] = self._with_lemmas(step, share)
        return self.done[step]

    def _with_lemmas(self, step: StepCheck, share: float) -> tuple[AnyClaim, Result]:
        claim, failures, used = step.reading.claim, list[str](), list[tuple[Result, Step | None]]()
        for lemma in step.lemmas:
            found, earlier = self.result(lemma.step, share / 3), lemma.step.reading.claim
            if found.verdict not in ("proved", "cited"):
                failures.append(f"{found.name} cannot be used, as it is {found.verdict}")
            elif lemma.fact and isinstance(claim, SortedClaim):
                claim = with_fact(claim, lemma.fact)
                used.append((found, None))
            elif isinstance(claim, Claim) and isinstance(earlier, Claim):
                applied = inference(claim, earlier, lemma.values)
                _, *conditions, rest = (goal.claim for goal in applied.subgoals if isinstance(goal, Holds))
                if any(self.settle(condition, share / 3).verdict != "proved" for condition in conditions):
                    failures.append(f"{found.name} cannot be used, as {_needs(conditions[0])} was not shown")
                else:
                    claim = rest
                    used.append((found, applied))
        result = self._settle_or_by_shadow(claim, share)
        if isinstance(claim, SortedClaim) and result.verdict != "proved":
            premises = (lemma.fact.args[0] for lemma in step.lemmas if lemma.fact and lemma.fact.op == "implies")
            failures += [f"a lemma can be used only where {premise}" for premise in premises]
        if used and result.verdict == "proved":
            result = self._from_lemmas(step.reading.claim, result, used)
        result = self._within_reading(result, replace(step.reading, claim=claim))
        if failures and result.verdict == "undecided":
            result = replace(result, reason=Reason("lemma", failures.pop(0)))
        return claim, replace(result, notes=(*legend(step.reading.unknowns), *result.notes, *failures))

    def _from_lemmas(self, claim: AnyClaim, result: Result, used: list[tuple[Result, Step | None]]) -> Result:
        """The kernel joins the proofs. A cited lemma has none, so its instance stays among the printed hypotheses."""
        names = tuple(dict.fromkeys(lemma.name for lemma, _ in used))
        if cited := [lemma for lemma, _ in used if lemma.verdict == "cited"]:
            trusted = tuple(dict.fromkeys(result.trusted + tuple(item for lemma, _ in used for item in lemma.trusted)))
            method = f"follows from {', '.join(lemma.name for lemma in cited)}, which is cited"
            return replace(result, verdict="cited", method=method, trusted=trusted, rests_on=names, certificate=None)
        if isinstance(claim, SortedClaim):  # Its lemmas have their own certificates, and stay among its hypotheses.
            trusted = tuple(dict.fromkeys(result.trusted + tuple(item for lemma, _ in used for item in lemma.trusted)))
            return replace(result, rests_on=names, trusted=trusted)
        for applied in filter(None, (applied for _, applied in reversed(used))):
            self.theorems[applied.goal] = Theorem(applied, tuple(self.theorems[goal] for goal in applied.subgoals))
        heading = replace(heading_of(claim), constants=result.constants, rests_on=names)
        return result_of(self.theorems[Holds(claim)], heading, self.settings)

    def _within_reading(self, result: Result, reading: Reading) -> Result:
        """A counterexample to the claim is withdrawn unless it is one to what the author wrote."""
        if result.verdict in ("proved", "cited") and reading.unknowns:
            return replace(result, trusted=(*result.trusted, _FINITE))
        if result.verdict != "refuted":
            return result
        place, claim = failing_point(result), reading.claim
        is_plain = isinstance(claim, Claim) and not (reading.unknowns or reading.has_odd_root)
        if result.reason and result.reason.word == "undefined" and not is_plain:
            return withdrawn(result, "undefined", f"as read, {result.reason.sentence}; state the range")
        if reading.unknowns:
            return withdrawn(result, "abstraction", missing_relation(reading, place))
        if isinstance(claim, Claim) and reading.unread and all(text.startswith(UNFAMILIAR) for text in reading.unread):
            remedy = "if it names a source, put 'by' before it; if it is a condition, state that in the comment"
            return withdrawn(result, "wording", f"it fails at {place}, but {reading.unread[0]} was not read; {remedy}")
        if reading.unread:
            return withdrawn(result, "abstraction", f"it fails at {place}, but {reading.unread[0]} was not read")
        if reading.doubts:
            return withdrawn(result, "abstraction", f"it fails at {place}, but {reading.doubts[0]}")
        if reading.is_stronger:
            return withdrawn(result, "order", "the O(...) on the right does not absorb the left side term by term")
        if reading.has_order and isinstance(claim, SortedClaim):
            if any("all large whole" in note for note in result.notes):
                return result
            return withdrawn(result, "range", f"the O(...) fails at {place}; state the range in which it is meant")
        if reading.has_order and isinstance(claim, Claim):
            # A point may hide a path along which no constant suffices. One that only nears the point does not count.
            # Nor does a path on which g is negative, where the author may mean O(|g|).
            bounds = (relation.rhs for relation in claim.statement)
            least = ZERO if result.path else ONE
            sizes = tuple(below(least, mul(*bound.args[1:])) for bound in bounds if bound.op == "mul")
            if result.path and all(map(context_for(claim.given, claim.integers).shows, sizes)):
                return result
            retry = self.settle(replace(claim, given=claim.given + sizes))
            if retry.verdict == "refuted" and retry.path:
                return retry
            return withdrawn(result, "range", f"the O(...) fails at {place}; state the range in which it is meant")
        return replace(result, notes=result.notes + misspellings(reading.claim))

    def _with_common_constants(self, step: StepCheck, result: Result, share: float) -> Result:
        claims = [self.alone(other, share / 3)[0] if other.lemmas else other.reading.claim for other in step.partners]
        shared = {name for other in step.partners for name in other.reading.declared}
        cited = [claim for claim, other in zip(claims, step.partners, strict=True) if other.by]
        offer, claim = common_offer(claims, cited, shared, partial(self.settle, share=share / 2)), self.done[step][0]
        if offer and isinstance(claim, SortedClaim):
            own = {name: offer[name] for name in step.reading.declared}
            filled = self.settle(with_values(claim, offer), share)
            if filled.verdict == "proved":
                return replace(filled, constants={**filled.constants, **own}, rests_on=result.rests_on)
        elif offer and isinstance(claim, Claim) and (theorem := self._proof_with(claim, offer)):
            self.settings = replace(self.settings, known={**self.settings.known, claim: theorem})
            return self._with_lemmas(step, share)[1]
        names = [other.name for other in step.partners if other is not step]
        listed = ", ".join(names[:_MOST_NAMED]) + (" and the others" if names[_MOST_NAMED:] else "")
        sentence = f"it holds alone, but no value of {', '.join(sorted(shared))} was found that also suits {listed}"
        return withdrawn(result, "constant", sentence)

    def _proof_with(self, claim: Claim, offer: Offer) -> Theorem | None:
        """A proof of the claim as it is printed, in which the constants have these values."""
        self.settle(filled := with_values(claim, offer))
        if not (found := self.theorems.get(Holds(filled))):
            return None
        own = {name: read_term(offer[name]) for name in claim.constant_names & offer.keys()}
        chosen = {**found.step.parameters, "constants": found.step.parameters["constants"] | own}
        with suppress(OutOfTimeError):
            return Prover(TACTICS, self.deadline).finish(attempt(Holds(claim), holds, **chosen), *found.premises)
        return None


def _needs(conditions: AnyClaim) -> str:
    assert isinstance(conditions, Claim)
    return " and ".join(f"that {r.lhs} is defined" if r.lhs is r.rhs else str(r) for r in conditions.statement)
