"""Deciding one step of a manuscript, and saying no more than its reading allows."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ....theory.errors import did_you_mean
from ....theory.formula.reader import read_term
from ....theory.latex.reading.names import Scalar
from ....theory.latex.reading.steps import Reading
from ....theory.terms.claim import Claim, Expectation, free_names
from ....theory.terms.relation import below, positive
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
from . import citations
from .lemmas import inference

_FINITE = "each term read as a scalar is a finite real number"
_WHICH_POWER = (
    "it was shown for a power of the mean, and not for the mean of the power; "
    "write (\\mathbb{E}[X])^2 or \\mathbb{E}[X^2]"
)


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


@dataclass(frozen=True, eq=False)
class StepCheck:
    reading: Reading
    by: str = ""
    lemmas: tuple[tuple["StepCheck", dict[str, Term]], ...] = ()
    neighbours: tuple[Reading, ...] = ()  # The cited steps shortly before it, which a cited step must not contradict.
    # The steps, this one included, whose declared constants need one common value. Filled in once all are read.
    partners: list["StepCheck"] = field(default_factory=list, repr=False)

    @property
    def name(self) -> str:
        return self.reading.claim.name

    @property
    def claim(self) -> Claim | None:
        """The step as a formula claim, if it is exactly one."""
        reading = self.reading
        is_more = reading.scalars or reading.unread or reading.asides or reading.has_order or self.lemmas
        return None if is_more else reading.claim

    def heading(self) -> Result:
        return replace(heading_of(self.reading.claim), notes=_legend(self.reading.scalars))

    def decide(self, settings: Settings) -> Result:
        return _Session(settings).result(self)


class _Session:
    """One time limit for a step, its lemmas and its partners."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.deadline = settings, time.monotonic() + settings.timeout
        self.done: dict[StepCheck, tuple[Claim, Result]] = {}
        self.theorems: dict[Statement, Theorem] = {}

    def settle(self, claim: Claim, share: float = 1.0) -> Result:
        seconds = max(share * (self.deadline - time.monotonic()), 0.0)
        outcome = settle(claim, replace(self.settings, timeout=seconds))
        if outcome.theorem:
            self.theorems[outcome.theorem.goal] = outcome.theorem
        timeout = Reason("timeout", f"nothing was established in {self.settings.timeout:g} s")
        return replace(outcome.result, reason=timeout) if outcome.result.cut_short else outcome.result

    def result(self, step: StepCheck, share: float = 1.0) -> Result:
        result = self.alone(step, share / 2 if len(step.partners) > 1 or step.reading.asides else share)[1]
        if result.verdict == "proved" and len(step.partners) > 1:
            result = self._with_common_constants(step, result, share)
        if result.verdict in ("proved", "cited") and (rival := step.reading.rival):
            other = self._with_lemmas(replace(step, reading=rival), share)[1]
            if other.verdict not in ("proved", "cited"):
                result = _withdrawn(result, "ambiguous", _WHICH_POWER)
        if result.verdict in ("proved", "cited", "refuted"):
            result = self._with_asides(step, result, share / 2)
        is_open = result.verdict in ("undecided", "supported") and not result.cut_short
        if step.by and is_open and not (result.reason and result.reason.word == "contradictory"):
            result = self.cited(result, step.by, replace(step.reading, claim=self.done[step][0]), share)
        return self._with_neighbours(step, result, share) if result.verdict == "cited" else result

    def _with_neighbours(self, step: StepCheck, result: Result, share: float) -> Result:
        claim, rivals = self.done[step][0], citations.bearing_on(step.reading, step.neighbours)
        if rivals and self._is_impossible(citations.joined(claim, rivals), share / 2):
            names = ", ".join(other.claim.name for other in rivals)
            return _withdrawn(result, "impossible", f"it contradicts what is cited in {names}; state when each holds")
        return result

    def cited(self, result: Result, by: str, reading: Reading | None, share: float = 1.0) -> Result:
        """No source can justify a step if no values that its terms can take make it true."""
        claims = [(aside.latex, aside.claim) for aside in reading.asides] if reading else []
        if reading and not reading.is_stronger:
            claims.insert(0, (reading.claim.text, reading.claim))
        for text, claim in claims:
            if self._is_impossible(claim, share / 2):
                known = " and ".join(map(str, claim.given)) or "it is defined"
                withdrawn = _withdrawn(result, "impossible", f"{text} fails wherever {known}, so it cannot be cited")
                return replace(withdrawn, notes=_legend(reading.scalars) if reading else ())
        return replace(result, verdict="cited", method=f"by {by}", reason=None, trusted=(by,))

    def _is_impossible(self, claim: Claim, share: float) -> bool:
        reason = self.settle(impossibility(claim), share).reason
        return reason is not None and reason.word == "contradictory"

    def _with_asides(self, step: StepCheck, result: Result, share: float) -> Result:
        """What a remark asserts of the step's own letters must follow from its hypotheses, or it may be one more."""
        for aside in step.reading.asides:
            given = tuple(dict.fromkeys(aside.claim.given + self.done[step][0].given))
            claim = replace(aside.claim, given=given)
            if self.settle(claim, share).verdict == "proved":
                continue
            if not aside.is_general or result.verdict == "refuted" or self._is_impossible(claim, share):
                remedy = "if it is a condition, put \\text{for} before it, or state it in the comment"
                return _withdrawn(result, "remark", f"{aside.latex} was not shown from the hypotheses; {remedy}")
            result = replace(result, notes=(*result.notes, f"{aside.latex} was not shown, and is not needed"))
        return result

    def alone(self, step: StepCheck, share: float) -> tuple[Claim, Result]:
        """The claim with the facts that it may use, and its result apart from `by` and from its partners."""
        if step not in self.done:
            self.done[step] = self._with_lemmas(step, share)
        return self.done[step]

    def _with_lemmas(self, step: StepCheck, share: float) -> tuple[Claim, Result]:
        claim, failures, used = step.reading.claim, list[str](), list[tuple[Result, Step]]()
        for earlier, values in step.lemmas:
            lemma, applied = self.result(earlier, share / 3), inference(claim, earlier.reading.claim, values)
            _, *conditions, rest = (goal.claim for goal in applied.subgoals if isinstance(goal, Holds))
            if lemma.verdict not in ("proved", "cited"):
                failures.append(f"{lemma.name} cannot be used, as it is {lemma.verdict}")
            elif any(self.settle(condition, share / 3).verdict != "proved" for condition in conditions):
                failures.append(f"{lemma.name} cannot be used, as {_needs(conditions[0])} was not shown")
            else:
                claim = rest
                used.append((lemma, applied))
        result = self.settle(claim, share)
        if used and result.verdict == "proved":
            result = self._from_lemmas(step.reading.claim, result, used)
        result = self._within_reading(result, replace(step.reading, claim=claim))
        if failures and result.verdict == "undecided":
            result = replace(result, reason=Reason("lemma", failures.pop(0)))
        return claim, replace(result, notes=(*_legend(step.reading.scalars), *result.notes, *failures))

    def _from_lemmas(self, claim: Claim, result: Result, used: list[tuple[Result, Step]]) -> Result:
        """The kernel joins the proofs. A cited lemma has none, so its instance stays among the printed hypotheses."""
        names = tuple(dict.fromkeys(lemma.name for lemma, _ in used))
        if cited := [lemma for lemma, _ in used if lemma.verdict == "cited"]:
            trusted = tuple(dict.fromkeys(result.trusted + tuple(item for lemma, _ in used for item in lemma.trusted)))
            method = f"follows from {', '.join(lemma.name for lemma in cited)}, which is cited"
            return replace(result, verdict="cited", method=method, trusted=trusted, rests_on=names, certificate=None)
        for _, applied in reversed(used):
            self.theorems[applied.goal] = Theorem(applied, tuple(self.theorems[goal] for goal in applied.subgoals))
        heading = replace(heading_of(claim), constants=result.constants, rests_on=names)
        return result_of(self.theorems[Holds(claim)], heading, self.settings)

    def _within_reading(self, result: Result, reading: Reading) -> Result:
        """A counterexample to the claim is withdrawn unless it is one to what the author wrote."""
        if result.verdict in ("proved", "cited") and reading.scalars:
            return replace(result, trusted=(*result.trusted, _FINITE))
        if result.verdict != "refuted":
            return result
        place = ", ".join(f"{name} = {value}" for name, value in (result.path or result.witness or {}).items())
        if result.reason and result.reason.word == "undefined" and (reading.scalars or reading.has_odd_root):
            return _withdrawn(result, "undefined", f"as read, {result.reason.sentence}; state the range")
        if reading.scalars:
            return _withdrawn(result, "abstraction", _missing_relation(reading, place))
        if reading.unread:
            return _withdrawn(result, "abstraction", f"it fails at {place}, but {reading.unread[0]} was not read")
        if reading.is_stronger:
            return _withdrawn(result, "order", "the O(...) on the right does not absorb the left side term by term")
        if reading.has_order:
            # A point may hide a path along which no constant suffices. One that only nears the point does not count.
            # Nor does a path on which g is negative, where the author may mean O(|g|).
            bounds = (relation.rhs for relation in reading.claim.statement)
            least = ZERO if result.path else ONE
            sizes = tuple(below(least, mul(*bound.args[1:])) for bound in bounds if bound.op == "mul")
            if result.path and all(map(context_for(reading.claim.given, reading.claim.integers).shows, sizes)):
                return result
            retry = self.settle(replace(reading.claim, given=reading.claim.given + sizes))
            if retry.verdict == "refuted" and retry.path:
                return retry
            return _withdrawn(result, "range", f"the O(...) fails at {place}; state the range in which it is meant")
        return replace(result, notes=result.notes + _misspellings(reading.claim))

    def _with_common_constants(self, step: StepCheck, result: Result, share: float) -> Result:
        others = [self.alone(other, share / len(step.partners)) for other in step.partners]
        alive = [(claim, found) for claim, found in others if found.verdict != "refuted"]
        shared = {c.name for claim, _ in alive for c in claim.constants} & set(step.reading.declared)
        offers = [{name: found.constants[name] for name in shared if name in found.constants} for _, found in alive]
        for offer in _common_values(offers, shared):
            values = {name: read_term(text) for name, text in offer.items()}
            suits = all(self.settle(_with_values(claim, values), share / 2).verdict == "proved" for claim, _ in alive)
            if suits and (theorem := self._proof_with(self.done[step][0], values)):
                self.settings = replace(self.settings, known={**self.settings.known, self.done[step][0]: theorem})
                return self._with_lemmas(step, share)[1]
        names = ", ".join(other.name for other in step.partners if other is not step)
        sentence = f"it holds alone, but no value of {', '.join(sorted(shared))} was found that also suits {names}"
        return _withdrawn(result, "constant", sentence)

    def _proof_with(self, claim: Claim, values: dict[str, Term]) -> Theorem | None:
        """A proof of the claim as it is printed, in which the constants have these values."""
        self.settle(filled := _with_values(claim, values))
        if not (found := self.theorems.get(Holds(filled))):
            return None
        own = {name: values[name] for name in claim.constant_names & values.keys()}
        chosen = {**found.step.parameters, "constants": found.step.parameters["constants"] | own}
        with suppress(OutOfTimeError):
            return Prover(TACTICS, self.deadline).finish(attempt(Holds(claim), holds, **chosen), *found.premises)
        return None


def _common_values(offers: list[dict[str, str]], shared: set[str]) -> list[dict[str, str]]:
    """The largest and the smallest of the values that the steps found, then each step's own."""
    found = {name: list(dict.fromkeys(offer[name] for offer in offers if name in offer)) for name in sorted(shared)}
    if not all(found.values()):
        return []

    def extreme(choose: str, texts: list[str]) -> str:
        values = [read_term(text).value for text in texts]
        if None in values:
            return f"{choose}({', '.join(texts)})" if len(texts) > 1 else texts[0]
        return str({"max": max, "min": min}[choose](value or 0 for value in values))

    extremes = [{name: extreme(choose, texts) for name, texts in found.items()} for choose in ("max", "min")]
    candidates = extremes + [extremes[0] | offer for offer in offers]
    return [dict(items) for items in dict.fromkeys(tuple(candidate.items()) for candidate in candidates)]


def _with_values(claim: Claim, values: dict[str, Term]) -> Claim:
    own = {constant.name: values[constant.name] for constant in claim.constants if constant.name in values}
    signs = tuple(positive(value) for value in own.values() if value.value is None)
    return replace(
        claim,
        statement=tuple(relation.substitute(own) for relation in claim.statement) + signs,
        given=tuple(relation.substitute(own) for relation in claim.given),
        constants=tuple(constant for constant in claim.constants if constant.name not in own),
    )


def _misspellings(claim: Claim) -> tuple[str, ...]:
    """A hypothesis on `epsilon` says nothing of `varepsilon`, which a counterexample is then free to choose."""
    stated, assumed = free_names(claim.statement), free_names(claim.given)
    hints = {name: did_you_mean(name, stated - assumed) for name in sorted(assumed - stated)}
    return tuple(f"{name} occurs only in the hypotheses{hint}" for name, hint in hints.items() if hint)


def _legend(scalars: tuple[Scalar, ...]) -> tuple[str, ...]:
    named = [f"{scalar.name} for {scalar.latex}" for scalar in scalars]
    return (f"read as scalars: {'; '.join(named)}",) if named else ()


def _missing_relation(reading: Reading, place: str) -> str:
    """Terms that stand unchanged on both sides play no part."""
    involved: set[str] = set()
    for relation in reading.claim.statement:
        left, right = (set(side.args if side.op == "add" else (side,)) for side in (relation.lhs, relation.rhs))
        involved = involved.union(*(summand.free for summand in left ^ right))
    terms = [s.latex for s in reading.scalars if s.name in involved] or [s.latex for s in reading.scalars]
    wanted = f"a relation between {', '.join(terms[:-1])} and {terms[-1]}" if terms[1:] else f"a fact about {terms[0]}"
    return f"the step must rely on {wanted} that rules out {place}; state it as a hypothesis, or cite it with `by`"


def _withdrawn(result: Result, word: str, sentence: str) -> Result:
    kept = {name: getattr(result, name) for name in ("location", "expect", "given", "integers")}
    return Result(result.name, "undecided", result.statement, reason=Reason(word, sentence), **kept)


def _needs(conditions: Claim) -> str:
    return " and ".join(f"that {r.lhs} is defined" if r.lhs is r.rhs else str(r) for r in conditions.statement)
