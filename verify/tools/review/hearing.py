"""One attempt to prove or to accuse a step, from some of its facts."""

from collections.abc import Iterable, Sequence
from itertools import islice

from ....theory.terms.propositions import conjunction
from ....theory.terms.term import Term
from .conditions import is_simple, usual_conditions
from .inquiry import SHORT_PROOF_WORK, Inquiry
from .instances import up_to_a_horizon
from .judgement import Judgement
from .needs import Proof, fewest_facts, lean_proof, on_letters_of, sufficient_conditions
from .questions import Question
from .repairs import Mender, Repair
from .suspicion import ENOUGH, has_stray_letters, is_only_weaker, stands_without_proof, weight
from .trials import Trial, seems_true
from .writing_up import Premises

_MOST_CONDITIONS, _MOST_REPAIRS = 2, 4  # Whose proofs are tried.
_MOST_SIFTINGS = 14  # Sets of facts that are tried, when they cannot all be met.
_MOST_BLIND = 6  # Facts that a proof is offered when floats cannot choose among them.
_SAYS_MORE = "it does not seem to follow as it was read, which says more than was written"


class Hearing:
    def __init__(
        self, question: Question, premises: Premises, mender: Mender, inquiry: Inquiry, earlier: "Hearing | None"
    ) -> None:
        self.question, self.premises, self.mender, self.inquiry = question, premises, mender, inquiry
        self.step, self.facts, self.usual = inquiry.step, inquiry.facts, inquiry.usual
        self.statement = conjunction(*self.step.alone.statement)
        self.earlier = earlier  # The first attempt, from all the facts, unless this is it.
        self.unmet: list[Term] = []  # No model was found for these together with the others.
        self.failing: list[Trial] = []
        self.is_blind = True  # Whether floats showed nothing.
        self.is_explained = False  # Whether a condition that often goes unsaid would make it true.
        self.best: Judgement | None = None  # What stands if the time runs out.

    @property
    def reason(self) -> str:
        if self.failing:
            return _SAYS_MORE if self.step.is_loose else "it does not seem to follow from the facts that were found"
        return "no proof was found" if self.is_blind else "no proof and no counterexample was found"

    def judgement(self) -> Judgement | None:
        self._keep_what_bears()
        if self.step.alone.constants or not self._keep_what_can_be_met():
            return None
        self.failing = self._failing_models()
        seen = self.inquiry.bench.trials([*self.facts, *self.usual])
        self.is_blind = not self.failing and not seems_true(self.statement, seen)
        if self.failing:
            return None if self.step.is_loose else self._of_a_false_step(self.failing)
        proof = None if self.is_blind else lean_proof(self.inquiry, self.facts, self.usual)
        return proof and self.premises.proved(proof)

    def _failing_models(self) -> list[Trial]:
        """With those on which it holds, unless there are only such."""
        given, bench = [*self.facts, *self.usual], self.inquiry.bench
        seen = list(bench.trials(given))
        if any(trial.failures(self.statement).any() for trial in seen):
            return seen
        return (breaking := bench.breaking(given, self.statement)) and breaking + seen

    def _of_a_false_step(self, seen: list[Trial]) -> Judgement | None:
        ladders = [rungs for rungs, is_usual in sufficient_conditions(self.step.alone, seen) if is_usual]
        options = (
            next((x for x in rungs if self.inquiry.bench.holds([*self.facts, *self.usual, x], self.statement)), None)
            for rungs in ladders[: 2 * _MOST_CONDITIONS]
        )
        conditions = list(islice(filter(None, options), _MOST_CONDITIONS))
        self.is_explained = bool(conditions)
        if suspect := self._accused(seen):
            return suspect
        for condition in conditions:
            if proof := lean_proof(self.inquiry, self.facts, [*self.usual, condition]):
                return self.premises.proved(proof)
        return None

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
            for _ in range(_MOST_SIFTINGS):
                if (some := pending.pop() if pending else []) and bench.can_meet(kept + some):
                    kept += some
                elif len(some) > 1:
                    pending += [some[len(some) // 2 :], some[: len(some) // 2]]
            self.unmet = [fact for fact in self.facts if fact not in kept]
            self.facts, self.usual = ([x for x in part if x in kept] for part in (self.facts, self.usual))
        return any(bench.trials([*self.facts, *self.usual]))

    def blindly(self) -> Judgement | None:
        """Where floats show nothing."""
        kept = [fact for fact in self.facts if not is_simple(fact)][:_MOST_BLIND]
        ranges, usual = on_letters_of([*self.step.alone.parts, *kept], [*filter(is_simple, self.facts)], self.usual)
        facts = kept + ranges
        if not (result := self.inquiry.proof(given := [*facts, *usual], SHORT_PROOF_WORK)):
            return None
        self.best = self.premises.proved(Proof(result, tuple(given)))
        plain = self.inquiry.proof(facts, SHORT_PROOF_WORK) if usual else None
        return self.premises.proved(Proof(plain, tuple(facts))) if plain else self.best

    def _weights(self, repairs: Iterable[Repair]) -> dict[Repair, float]:
        """Of those that weigh enough, the heaviest first."""
        if self.question.scene.is_meant_false or self.step.is_loose:
            return {}
        is_doubtful = bool(self.unmet or self.step.unread or (self.earlier and not self.earlier.failing))
        found = [(repair, weight(repair, self.question, self.is_explained, is_doubtful)) for repair in repairs]
        return dict(sorted((pair for pair in found if pair[1] >= ENOUGH), key=lambda pair: -pair[1]))

    def miscopied(self) -> Judgement | None:
        weights = self._weights(self.mender.partial_repairs(self.failing) if self.failing else ())
        for repair in islice(weights, 1):
            if refuted := self._refutation([*filter(is_simple, self.facts)]):
                self.best = self._accusation(refuted, repair, weights[repair], None)
                return self._accusation(self._fuller(refuted), repair, weights[repair], None)
        return None

    def _fuller(self, refutation: Proof) -> Proof:
        facts = (self.earlier or self).facts
        has_more = any(fact not in refutation.given and not is_simple(fact) for fact in facts)
        return (self._refutation(facts) if has_more else None) or refutation

    def _accused(self, seen: Sequence[Trial]) -> Judgement | None:
        facts, given = self.facts, [*self.facts, *self.usual]
        weights = self._weights(self.mender.repairs(self.inquiry, given, seen))
        for repair in islice(weights, _MOST_REPAIRS):
            statement = conjunction(*repair.claim.statement)
            if self.inquiry.bench.breaking(given, statement):
                continue
            needed = fewest_facts(self.inquiry, statement, facts, self.usual)
            if has_stray_letters(repair, needed, facts) or is_only_weaker(repair, needed):
                continue
            few = [fact for fact in facts if fact in needed or is_simple(fact)]
            if not (refuted := self._refutation(few)):
                return self.best
            if stands_without_proof(repair, not self._left_out(refuted)):
                self.best = self.best or self._accusation(refuted, repair, weights[repair], None)
            if proof := lean_proof(self.inquiry, few, self.usual, repair.claim):
                self.best = self._accusation(refuted, repair, weights[repair], proof)
            if proof or stands_without_proof(repair, meets_all_facts=True):
                fuller = self._fuller(refuted)
                if proof or stands_without_proof(repair, not self._left_out(fuller)):
                    return self._accusation(fuller, repair, weights[repair], proof)
        return None

    def _left_out(self, refutation: Proof) -> list[Term]:
        first = self.earlier or self
        return [x for x in (*first.unmet, *first.facts) if x not in refutation.given and not is_simple(x)]

    def _accusation(self, refutation: Proof, repair: Repair, weight: float, proof: Proof | None) -> Judgement:
        return self.premises.accused(refutation, repair, weight, proof, self._left_out(refutation))

    def _refutation(self, facts: list[Term]) -> Proof | None:
        kept = [fact for fact in facts if not is_simple(fact)]
        ranges, usual = on_letters_of([*self.step.alone.parts, *kept], [*filter(is_simple, facts)], self.usual)
        own = usual_conditions(self.step.alone, (self.statement, *kept))
        given = (*kept, *ranges, *(condition for condition in usual if condition in own))
        refuted = self.inquiry.counterexample([up_to_a_horizon(fact, self.step.alone) for fact in given])
        return refuted and Proof(refuted, given)
