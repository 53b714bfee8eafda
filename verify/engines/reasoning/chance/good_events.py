"""Bounds on an expectation that rest on a hypothesis by which some event is rare."""

from collections.abc import Iterator
from contextlib import suppress

from .....theory.terms.propositions import compare
from .....theory.terms.term import ZERO, Term, add
from ....kernel.goal import Sequent
from ....kernel.theorem import Theorem
from ..pool import is_arithmetic
from ..reasoner import Reasoner
from ..totals.inside import gap_of
from .deduction import FAILURES, Deduction
from .event_bounds import Tails
from .events import chance
from .factors import coefficient, outer_atoms, written_sign
from .value_bounds import end


def _prices(proof: Deduction, gap: Term, level: Term) -> Iterator[Term]:
    """What the target allows for each unit of the event's probability; or else the worst that can happen."""
    for atom in (atom for atom in outer_atoms(proof.form.term(level)) if atom.op == "sym"):
        if (ours := coefficient(gap, atom)) and (theirs := coefficient(level, atom)):
            yield proof.form.term(ours / theirs)
    for atom in (atom for atom in outer_atoms(gap) if atom.op == "mean" and not atom.sort.size):
        if (weight := coefficient(gap, atom)) and (worst := end(proof, atom.args[0], -written_sign(weight))):
            yield proof.form.term(-weight * worst)


def by_pricing(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """With a multiple of each such hypothesis taken off, the target is left to hold at each outcome."""
    proof, here = Deduction.about(goal, reasoner), Deduction(goal.given, reasoner)
    rare = list(Tails(proof, goal.target).rare_events())
    gap = proof.form.term(gap_of(goal.target))
    if not rare or reasoner.notes.get(by_pricing):
        return None
    reasoner.notes[by_pricing] = True
    try:
        for prices in zip(*(dict.fromkeys(_prices(proof, gap, bound.value)) for _, bound in rare), strict=False):
            with suppress(*FAILURES):
                signs = [proof.show(compare(price, ">=", ZERO)) for price in prices]
                slack = (
                    price * (bound.value - chance(event)) for price, (event, bound) in zip(prices, rare, strict=True)
                )
                rest = here.show(compare(proof.form.term(gap - add(*slack)), ">=", ZERO), reasoner.depth + 1)
                facts = (*(bound.prove() for _, bound in rare), *filter(is_arithmetic, goal.given))
                return here.theorem(here.algebra(goal.target, rest, *signs, *facts))
    finally:
        reasoner.notes[by_pricing] = False
    return None
