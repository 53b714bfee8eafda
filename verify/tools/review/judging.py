"""Giving one step of a manuscript its status."""

import time
from collections.abc import Sequence
from dataclasses import replace

from ....numerics.search.models.trials import Trial
from ....theory.errors import InputError
from ....theory.latex.reading.beside import StepBeside, read_beside
from ....theory.latex.reading.names import Names
from ....theory.latex.reading.surroundings import Context
from ....theory.terms.claim import SortedClaim
from ....theory.terms.propositions import conjunction
from ....theory.terms.term import Term
from ...engines.toolkit.prover import OutOfTimeError
from ...inputs.manuscript.withdrawal import legend
from ...records.settings import Settings
from .conditions import usual_conditions
from .inquiry import SHORT_PROOF_WORK, Inquiry
from .judgement import Judgement, Status
from .needs import Proof, lean_proof, seems_true, sufficient_conditions
from .questions import Question
from .relevance import bearing
from .repairs import Repair, repairs
from .suspicion import ENOUGH, weight

_MOST_CONDITIONS, _MOST_REPAIRS = 2, 2  # Whose proofs are tried.


def judge(question: Question, settings: Settings) -> Judgement:
    scene, start = question.scene, time.monotonic()
    if scene.role != "step":
        return Judgement("definition", "it defines a symbol" if scene.role == "definition" else "it is assumed")
    if not scene.links:
        return Judgement("unread", scene.problem)
    try:
        context = Context(scene.links, Names(), scene.display.nearby, guessing=True)
        step = read_beside(scene.link, context, [fact.item for fact in question.facts])
    except InputError as error:
        return Judgement("unread", error.cause)
    hearing = _Hearing(question, step, Inquiry(step, settings, start))
    try:
        return hearing.judgement()
    except OutOfTimeError:
        return replace(hearing.best or hearing.record("open", "it ran out of time"), is_cut_short=True)


class _Hearing:
    def __init__(self, question: Question, step: StepBeside, inquiry: Inquiry) -> None:
        self.question, self.step, self.inquiry = question, step, inquiry
        self.statement = conjunction(*step.alone.statement)
        self.places = {p.term: p.position for p in bearing(step.alone, step.reasons, step.facts, question.facts)}
        self.facts = [*self.places]
        self.usual = [x for x in usual_conditions(step.alone, (self.statement, *self.facts)) if x not in self.places]
        self.unmet: list[Term] = []  # No model was found for these together with the others.
        self.best: Judgement | None = None  # What stands if the time runs out.

    def judgement(self) -> Judgement:
        seen = [] if self.step.alone.constants else self._models()
        if not seen:
            return self._blindly()
        if seems_true(self.statement, seen):
            proof = lean_proof(self.inquiry, self.facts, self.usual)
            return self._proved(proof) if proof else self.record("open", "no proof and no counterexample was found")
        if not any(trial.failures(self.statement).any() for trial in seen):
            return self._blindly()
        ladders = sorted(sufficient_conditions(self.step.alone, seen), key=lambda pair: not pair[1])
        if suspect := self._accused(seen, any(is_usual for _, is_usual in ladders)):
            return suspect
        for rungs, _ in [pair for pair in ladders if pair[1]][:_MOST_CONDITIONS]:
            for condition in dict.fromkeys((rungs[0], rungs[min(2, len(rungs) - 1)])):
                conditions = [*self.usual, condition]
                if seems_true(self.statement, self.inquiry.trials([*self.facts, *conditions])):
                    if proof := lean_proof(self.inquiry, self.facts, conditions):
                        return self._proved(proof)
                    break
        return self.record("open", "it does not seem to follow from the facts that were found")

    def _can_be_met(self, given: Sequence[Term]) -> bool:
        return next(self.inquiry.trials(given), None) is not None

    def _models(self) -> list[Trial]:
        """Of the facts and the usual conditions, without those of either that cannot be met with the earlier ones."""
        if (seen := list(self.inquiry.trials([*self.facts, *self.usual]))) or not self._can_be_met([]):
            return seen
        kept: list[Term] = []
        pending = [self.usual, self.facts]
        while pending:
            if (some := pending.pop()) and self._can_be_met(kept + some):
                kept += some
            elif len(some) > 1:
                pending += [some[len(some) // 2 :], some[: len(some) // 2]]
        self.unmet = [fact for fact in self.facts if fact not in kept]
        self.facts, self.usual = ([x for x in part if x in kept] for part in (self.facts, self.usual))
        return list(self.inquiry.trials(kept))

    def _blindly(self) -> Judgement:
        """Where floats show nothing."""
        if not (result := self.inquiry.proof(given := [*self.facts, *self.usual], SHORT_PROOF_WORK)):
            return self.record("open", "no proof was found")
        self.best = self._proved(Proof(result, tuple(given)))
        plain = self.usual and self.inquiry.proof(self.facts, SHORT_PROOF_WORK)
        return self._proved(Proof(plain, tuple(self.facts))) if plain else self.best

    def _accused(self, seen: Sequence[Trial], is_explained: bool) -> Judgement | None:
        if self.question.scene.is_meant_false:
            return None
        found = repairs(self.inquiry, self.question.scene, seen)
        weights = {repair: weight(repair, self.question, is_explained, bool(self.unmet)) for repair in found}
        likely = sorted((repair for repair in weights if weights[repair] >= ENOUGH), key=lambda r: -weights[r])
        given = [*self.facts, *self.usual]
        if not likely or not (refuted := self.inquiry.counterexample(given, seen)):
            return None

        def suspect(repair: Repair, proof: Proof | None) -> Judgement:
            after = "is proved" if proof else "held on every model that was tried"
            base = self.record(
                "suspect", f"it is false as printed, and {after} after a change of {repair.edit.kind}", given
            )
            return replace(
                base,
                needs=(),
                witness=refuted.witness or refuted.path,
                edit=repair.position,
                repaired=repair.claim.text,
                weight=weights[repair] + bool(proof),
                notes=(*refuted.notes, *base.notes),
                explanation=proof.result.explanation if proof else (),
            )

        self.best = suspect(likely[0], None)
        for repair in likely[:_MOST_REPAIRS]:
            if proof := lean_proof(self.inquiry, self.facts, self.usual, repair.claim):
                return suspect(repair, proof)
        return self.best

    def _proved(self, proof: Proof) -> Judgement:
        is_conditional = any(term not in self.places for term in proof.given)
        found = self.record("conditional" if is_conditional else "follows", proof.result.method, proof.given)
        assumed = tuple(f"It takes for granted that {text}." for text in proof.result.assumes)
        return replace(found, explanation=proof.result.explanation, notes=(*found.notes, *assumed))

    def record(self, status: Status, reason: str, given: Sequence[Term] | None = None) -> Judgement:
        step, facts = self.step, self.question.facts
        given = [*self.places] if given is None else given
        claim = SortedClaim(step.alone.statement, (*step.alone.given, *given))
        used = [(k, str(term)) for term in given if (k := self.places.get(term)) is not None]
        used += [(k, facts[k].item) for k in step.lets]
        own = [*step.alone.given, *(term for term in given if self.places.get(term, 0) is None)]
        needs = tuple(str(term) for term in given if term not in self.places)
        stems = {name.split("_")[0] for name in claim.symbols}
        sorts = [facts[k].item for k in step.facts if facts[k].kind == "sort" and facts[k].letters & stems]
        items = [*reversed(sorts), *step.guessed_items, *(facts[k].item for k, _ in sorted(used, reverse=True)), *needs]
        return Judgement(
            status,
            reason,
            statement=claim.text,
            declare=(*claim.declarations, *(f"integer {name}" for name in sorted(claim.integers))),
            facts=tuple(used),
            given=tuple(map(str, own)),
            needs=needs,
            notes=(*legend(tuple(term for term in step.unknowns if term.name in claim.symbols)), *step.guesses),
            comment=f"% check: {'; '.join(dict.fromkeys(items))}".strip(),
        )
