"""Giving one step of a manuscript its status."""

import time
from collections.abc import Sequence
from dataclasses import replace

from ....theory.errors import InputError
from ....theory.latex.reading.beside import StepBeside, read_beside
from ....theory.latex.reading.names import Names
from ....theory.latex.reading.surroundings import Context
from ....theory.terms.propositions import conjunction
from ....theory.terms.term import Term
from ...engines.toolkit.prover import OutOfTimeError
from ...records.result import Result
from ...records.settings import Settings
from .conditions import is_simple, usual_conditions
from .inquiry import SHORT_PROOF_WORK, Inquiry
from .judgement import Judgement
from .needs import Proof, fewest_facts, lean_proof, seems_true, sufficient_conditions
from .questions import Question
from .repairs import Repair, repairs
from .suspicion import ENOUGH, weight
from .trials import Trial
from .writing_up import Premises

_MOST_CONDITIONS, _MOST_REPAIRS = 2, 2  # Whose proofs are tried.
_MOST_BLIND = 6  # Facts that a proof is offered when floats cannot choose among them.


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
        self.unmet: list[Term] = []  # No model was found for these together with the others.
        self.best: Judgement | None = None  # What stands if the time runs out.

    def open(self, reason: str) -> Judgement:
        return self.premises.record("open", reason, self.facts)

    def judgement(self) -> Judgement:
        self._keep_what_bears()
        seen = [] if self.step.alone.constants else self._models()
        if seems_true(self.statement, seen):
            proof = lean_proof(self.inquiry, self.facts, self.usual)
            return self.premises.proved(proof) if proof else self.open("no proof and no counterexample was found")
        if not any(trial.failures(self.statement).any() for trial in seen):
            return self._blindly()
        ladders = sorted(sufficient_conditions(self.step.alone, seen), key=lambda pair: not pair[1])
        if suspect := self._accused(seen, any(is_usual for _, is_usual in ladders)):
            return suspect
        for rungs, _ in [pair for pair in ladders if pair[1]][:_MOST_CONDITIONS]:
            for conditions in ([*self.usual, condition] for condition in rungs):
                if seems_true(self.statement, self.inquiry.bench.trials([*self.facts, *conditions])):
                    if proof := lean_proof(self.inquiry, self.facts, conditions):
                        return self.premises.proved(proof)
                    break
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

    def _models(self) -> list[Trial]:
        """Of the facts and the usual conditions, without those of either that cannot be met with the earlier ones."""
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
        return list(bench.trials([*self.facts, *self.usual]))

    def _blindly(self) -> Judgement:
        """Where floats show nothing."""
        facts = [*filter(is_simple, self.facts), *[x for x in self.facts if not is_simple(x)][:_MOST_BLIND]]
        if not (result := self.inquiry.proof(given := [*facts, *self.usual], SHORT_PROOF_WORK)):
            return self.open("no proof was found")
        self.best = self.premises.proved(Proof(result, tuple(given)))
        plain = self.usual and self.inquiry.proof(facts, SHORT_PROOF_WORK)
        return self.premises.proved(Proof(plain, tuple(facts))) if plain else self.best

    def _accused(self, seen: Sequence[Trial], is_explained: bool) -> Judgement | None:
        if self.question.scene.is_meant_false:
            return None
        found = repairs(self.inquiry, self.question.scene, seen)
        weights = {repair: weight(repair, self.question, is_explained, bool(self.unmet)) for repair in found}
        likely = sorted((repair for repair in weights if weights[repair] >= ENOUGH), key=lambda r: -weights[r])
        if not likely or not (refutation := self._refutation(likely[0])):
            return None
        refuted, given = refutation
        self.best = self.premises.accused(refuted, given, likely[0], weights[likely[0]], None)
        for repair in likely[:_MOST_REPAIRS]:
            if proof := lean_proof(self.inquiry, self.facts, self.usual, repair.claim):
                return self.premises.accused(refuted, given, repair, weights[repair], proof)
        return self.best

    def _refutation(self, repair: Repair) -> tuple[Result, list[Term]] | None:
        """Under all the facts; or else under those that the repair needs, as floats have met the rest."""
        needed = fewest_facts(self.inquiry, conjunction(*repair.claim.statement), self.facts, self.usual)
        for facts in dict.fromkeys((tuple(self.facts), tuple(x for x in self.facts if x in needed or is_simple(x)))):
            free = frozenset[str]().union(*(part.free for part in (*self.step.alone.parts, *facts)))
            given = [*facts, *(x for x in self.usual if x.free <= free)]
            if refuted := self.inquiry.counterexample(given):
                return refuted, given
        return None
