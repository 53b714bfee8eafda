"""Giving one step of a manuscript its status."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from ....theory.errors import InputError
from ....theory.latex.reading.beside import StepBeside, read_beside
from ....theory.latex.reading.names import Names
from ....theory.latex.reading.surroundings import Context
from ....theory.terms.equations import equation_of
from ....theory.terms.propositions import conjunction
from ....theory.terms.term import Term
from ...engines.toolkit.prover import OutOfTimeError
from ...records.settings import Settings
from .conditions import is_simple, usual_conditions
from .inquiry import SHORT_PROOF_WORK, Inquiry
from .instances import up_to_a_horizon
from .judgement import Judgement
from .needs import Proof, fewest_facts, lean_proof, on_letters_of, sufficient_conditions
from .questions import Question
from .repairs import Mender, Repair
from .suspicion import ENOUGH, has_stray_letters, stands_without_proof, weight
from .trials import Trial, seems_true
from .writing_up import Premises

_MOST_CONDITIONS, _MOST_REPAIRS = 2, 3  # Whose proofs are tried.
_MOST_BLIND = 6  # Facts that a proof is offered when floats cannot choose among them.
_SAYS_MORE = "it does not seem to follow as it was read, which says more than was written"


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
    hearing = _Hearing(question, step, settings, start)
    try:
        return hearing.judgement()
    except OutOfTimeError:
        return replace(hearing.best or hearing.open("it ran out of time"), is_cut_short=True)


class _Hearing:
    def __init__(self, question: Question, step: StepBeside, settings: Settings, start: float) -> None:
        self.question, self.step, self.premises = question, step, Premises(question, step)
        self.statement, self.facts = conjunction(*step.alone.statement), [*self.premises.places]
        self.usual = [x for x in usual_conditions(step.alone, (self.statement, *self.facts)) if x not in self.facts]
        self.inquiry = Inquiry(step, [*self.facts, *self.usual], settings, start)
        self.mender = Mender(self.inquiry, question.scene)
        self.unmet: list[Term] = []  # No model was found for these together with the others.
        self.best: Judgement | None = None  # What stands if the time runs out.

    def open(self, reason: str) -> Judgement:
        return self.premises.record("open", reason, self.facts)

    def judgement(self) -> Judgement:
        self._keep_what_bears()
        if self.step.alone.constants or not self._keep_what_can_be_met():
            return self._blindly()
        if seen := self._failing_models(self.facts):
            return self.open(_SAYS_MORE) if self.step.is_loose else self._of_a_false_step(seen)
        if not seems_true(self.statement, self.inquiry.bench.trials([*self.facts, *self.usual])):
            return self._blindly()
        if proof := lean_proof(self.inquiry, self.facts, self.usual):
            return self.premises.proved(proof)
        # A fact that was misread, or is itself wrong, may leave only models in which the sides vanish.
        plain = [fact for fact in self.facts if is_simple(fact) or equation_of(fact)]
        seen = self._failing_models(plain) if plain != self.facts else []
        suspect = seen and self._accused(plain, seen, is_explained=False)
        return suspect or self.open("no proof and no counterexample was found")

    def _failing_models(self, facts: list[Term]) -> list[Trial]:
        """With those on which it holds, unless there are only such."""
        given, bench = [*facts, *self.usual], self.inquiry.bench
        seen = list(bench.trials(given))
        if any(trial.failures(self.statement).any() for trial in seen):
            return seen
        return (breaking := bench.breaking(given, self.statement)) and breaking + seen

    def _of_a_false_step(self, seen: list[Trial]) -> Judgement:
        ladders = [rungs for rungs, is_usual in sufficient_conditions(self.step.alone, seen) if is_usual]
        options = (
            next((x for x in rungs if self.inquiry.bench.holds([*self.facts, *self.usual, x], self.statement)), None)
            for rungs in ladders[: 2 * _MOST_CONDITIONS]
        )
        conditions = list(islice(filter(None, options), _MOST_CONDITIONS))
        if suspect := self._accused(self.facts, seen, is_explained=bool(conditions)):
            return suspect
        for condition in conditions:
            if proof := lean_proof(self.inquiry, self.facts, [*self.usual, condition]):
                return self.premises.proved(proof)
        return self.open("it does not seem to follow from the facts that were found")

    def _keep_what_bears(self) -> None:
        """Floats see nothing of the ranges of counts, or of the sets in which points lie."""
        chosen = [x for x in self.facts if self.inquiry.bench.bears(x)]
        free = frozenset[str]().union(*(part.free for part in (*self.step.alone.parts, *chosen)))

        def is_kept(fact: Term) -> bool:
            if all(symbol.sort.whole for symbol in fact.symbols):
                return not fact.free.isdisjoint(free)
            return self.inquiry.bench.bears(fact) or (is_simple(fact) and fact.free <= free)

        self.facts, self.usual = (
            [*filter(is_kept, self.facts)],
            [x for x in self.usual if is_kept(x) and x.free <= free],
        )

    def _keep_what_can_be_met(self) -> bool:
        """Leaves out what no model meets along with the rest. It is false if floats cannot show the step at all."""
        bench, kept = self.inquiry.bench, list[Term]()
        if not bench.can_meet([*self.facts, *self.usual]) and bench.can_meet([]):
            ranges = [*filter(is_simple, self.facts)]
            pending = [[fact for fact in self.facts if fact not in ranges], self.usual, ranges]
            while pending:
                if (some := pending.pop()) and bench.can_meet(kept + some):
                    kept += some
                elif len(some) > 1:
                    pending += [some[len(some) // 2 :], some[: len(some) // 2]]
            self.unmet = [fact for fact in self.facts if fact not in kept]
            self.facts, self.usual = ([x for x in part if x in kept] for part in (self.facts, self.usual))
        return any(bench.trials([*self.facts, *self.usual]))

    def _blindly(self) -> Judgement:
        """Where floats show nothing."""
        kept = [fact for fact in self.facts if not is_simple(fact)][:_MOST_BLIND]
        ranges, usual = on_letters_of([*self.step.alone.parts, *kept], [*filter(is_simple, self.facts)], self.usual)
        facts = kept + ranges
        if not (result := self.inquiry.proof(given := [*facts, *usual], SHORT_PROOF_WORK)):
            return self.open("no proof was found")
        self.best = self.premises.proved(Proof(result, tuple(given)))
        plain = usual and self.inquiry.proof(facts, SHORT_PROOF_WORK)
        return self.premises.proved(Proof(plain, tuple(facts))) if plain else self.best

    def _accused(self, facts: list[Term], seen: Sequence[Trial], is_explained: bool) -> Judgement | None:
        if self.question.scene.is_meant_false or self.step.is_loose:
            return None
        given, unmet = [*facts, *self.usual], self.unmet + [fact for fact in self.facts if fact not in facts]
        weights = {
            x: weight(x, self.question, is_explained, bool(unmet or self.step.unread))
            for x in self.mender.repairs(given, seen)
        }
        ranked = sorted((repair for repair in weights if weights[repair] >= ENOUGH), key=lambda x: -weights[x])
        for repair in ranked[:_MOST_REPAIRS]:
            statement = conjunction(*repair.claim.statement)
            if self.inquiry.bench.breaking(given, statement):
                continue
            needed = fewest_facts(self.inquiry, statement, facts, self.usual)
            if has_stray_letters(repair, needed, facts):
                continue
            few = [fact for fact in facts if fact in needed or is_simple(fact)]
            if not (refuted := self._refutation(few)):
                return self.best
            if stands_without_proof(repair):
                self.best = self.best or self._accusation(refuted, repair, weights[repair], None)
            proof = lean_proof(self.inquiry, few, self.usual, repair.claim)
            if proof or stands_without_proof(repair):
                self.best = self._accusation(refuted, repair, weights[repair], proof)
                fuller = self._refutation(facts) if few != facts else None
                return self._accusation(fuller or refuted, repair, weights[repair], proof)
        return None

    def _accusation(self, refutation: Proof, repair: Repair, weight: float, proof: Proof | None) -> Judgement:
        left_out = [x for x in (*self.unmet, *self.facts) if x not in refutation.given and not is_simple(x)]
        return self.premises.accused(refutation, repair, weight, proof, left_out)

    def _refutation(self, facts: list[Term]) -> Proof | None:
        kept = [fact for fact in facts if not is_simple(fact)]
        ranges, usual = on_letters_of([*self.step.alone.parts, *kept], [*filter(is_simple, facts)], self.usual)
        given = (*kept, *ranges, *usual)
        refuted = self.inquiry.counterexample([up_to_a_horizon(fact, self.step.alone) for fact in given])
        return refuted and Proof(refuted, given)
