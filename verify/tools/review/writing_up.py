"""From what was found about a step to its judgement, with the facts traced back to the text."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ....theory.latex.reading.beside import StepBeside
from ....theory.terms.claim import SortedClaim
from ....theory.terms.term import Term
from ...inputs.manuscript.withdrawal import legend
from .conditions import is_simple
from .instances import atoms, up_to_a_horizon
from .judgement import Judgement, Status
from .needs import Proof
from .questions import Question
from .repairs import Repair

_CHANGES = {
    "lost sign": "sign",
    "lost constant": "constant",
    "shift": "a letter by 1",
    "factor": "one factor",
    "letter": "one letter",
}
_ANY_NORM = re.compile("the (dual )?norm is read as Euclidean")
_FOR_ALL_TIMES = re.compile(r"for all \w+$")
_HEDGED = "it follows from these facts, but the text may restrict one of them in words that were not read"
_FOR_FACTS_LEFT_OUT = 0.5  # Off a suspect's weight.


def _is_identity(fact: Term) -> bool:
    """Such an earlier step adds nothing if it is right, and would prove too much if it is wrong."""
    if fact.op in ("forall", "surely"):
        return _is_identity(fact.args[0])
    return fact.op == "==" and atoms(fact.args[0]) == atoms(fact.args[1])


class Premises:
    def __init__(self, question: Question, step: StepBeside) -> None:
        self._facts, self._step = question.facts, step
        # The likeliest to be needed first, each with its position among the facts, unless the display offers it.
        self.places: dict[Term, int | None] = dict.fromkeys(step.reasons)
        for k in sorted(step.facts, key=lambda k: (not self._facts[k].is_cited, not self._facts[k].is_local)):
            useful = (x for x in step.facts[k] if self._facts[k].kind != "result" or not _is_identity(x))
            self.places |= {x: k for x in useful if x not in self.places and x not in step.alone.given}

    def proved(self, proof: Proof) -> Judgement:
        """A fact that the text may not mean proves nothing, unless it is simple enough to be named as a condition."""
        hedged = [x for x in proof.given if (k := self.places.get(x)) is not None and self._facts[k].is_hedged]
        if not all(map(is_simple, hedged)) or any(self._facts[k].is_hedged for k in self._step.lets):
            return self.record("open", _HEDGED, proof.given)
        needed = [term for term in proof.given if term not in self.places or term in hedged]
        if {*self._step.alone.statement} <= {*needed}:
            return self.record("open", "it does not seem to follow from the facts that were found", ())
        needs = tuple(map(str, needed))
        if any(map(_ANY_NORM.match, self._step.guesses)):
            needs += ("the norm is Euclidean",)
        found = replace(
            self.record("conditional" if needs else "follows", proof.result.method, proof.given), needs=needs
        )
        assumed = tuple(f"It takes for granted that {text}." for text in proof.result.assumes)
        return replace(found, explanation=proof.result.explanation, notes=(*found.notes, *assumed))

    def accused(
        self, refutation: Proof, repair: Repair, weight: float, proof: Proof | None, left_out: Sequence[Term]
    ) -> Judgement:
        refuted, given = refutation.result, refutation.given
        after, change = "is proved" if proof else "holds on every model tried", _CHANGES.get(repair.edit.kind)
        reason = f"it is false as printed, and {after} after a change of {change or repair.edit.kind}"
        if repair.fit == "partial":
            gain = "its chain runs one way" if repair.edit.kind == "direction" else "a term is the same on both sides"
            reason = f"it is false as printed, and after a change of {repair.edit.kind} {gain}; the rest was not shown"
        doubts = [f"The counterexample is not certified to meet {fact}." for fact in left_out]
        doubts += (f"{text} stands beside it, and was not read." for text in self._step.unread)
        needed = [term for term in proof.given if term not in self.places] if proof else []
        doubts += [f"The repair is proved for {', '.join(map(str, needed))}."] if needed else []
        found = self.record("suspect", reason, given)
        return replace(
            found,
            needs=(),
            witness=refuted.witness or refuted.path,
            edit=repair.position,
            repaired=repair.claim.text,
            weight=weight + bool(proof) - _FOR_FACTS_LEFT_OUT * bool(left_out),
            notes=(*refuted.notes, *found.notes, *doubts),
            explanation=proof.result.explanation if proof else (),
        )

    def record(self, status: Status, reason: str, given: Sequence[Term]) -> Judgement:
        step, facts = self._step, self._facts
        claim = SortedClaim(step.alone.statement, (*step.alone.given, *given))
        found = [(k, term) for term in given if (k := self.places.get(term)) is not None]
        used = [(k, up_to_a_horizon(term, step.alone) if status == "suspect" else term) for k, term in found]
        own = [*step.alone.given, *(term for term in given if self.places.get(term, 0) is None)]
        needs = tuple(str(term) for term in given if term not in self.places)
        stems = {name.split("_")[0] for name in claim.symbols}
        sorts = [facts[k].item for k in step.facts if facts[k].kind == "sort" and facts[k].letters & stems]
        cut = {k for (k, term), (_, before) in zip(used, found, strict=True) if term is not before}
        stated = [
            _FOR_ALL_TIMES.sub(r"\g<0> >= 0", facts[k].item) if k in cut else facts[k].item
            for k in sorted({*step.lets, *(k for k, _ in used)}, reverse=True)
        ]
        items = dict.fromkeys((*reversed(sorts), *step.guessed_items, *stated, *needs))
        return Judgement(
            status,
            reason,
            statement=claim.text,
            declare=(*claim.declarations, *(f"integer {name}" for name in sorted(claim.integers))),
            facts=(*((k, str(term)) for k, term in used), *((k, facts[k].item) for k in step.lets)),
            given=tuple(map(str, own)),
            needs=needs,
            notes=(*legend(tuple(term for term in step.unknowns if term.name in claim.symbols)), *step.guesses),
            comment=f"% check: {'; '.join(items)}".strip(),
        )
