"""Splitting on the absolute values, maxima, minima and cases that a target about unknowns holds."""

from .....theory.terms.propositions import compare
from .....theory.terms.term import ZERO, Term, all_subterms, call, subterms
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import take_cases
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.theorem import Theorem
from ..instantiation import lemma_fact
from ..lowering import Lowering
from ..pool import Pool, closed_parts, is_arithmetic
from ..reasoner import Reasoner
from ..totals.extrema import bounded_atoms
from .lengths import has_vectors, kinks_in

_MOST_SPLITS = (3, 4, 5, 6, 7)  # By effort.


def _splits_made(goal: Sequent) -> int:
    return sum(fact.op == "==" and fact.args[0].op in ("abs", "max", "min") for fact in goal.given)


def has_unknowns(goal: Sequent) -> bool:
    return is_real_relation(goal.target) and not is_arithmetic(goal.target)


def has_kinked_weight(goal: Sequent) -> bool:
    """Weights with a maximum in them would have signs that are hard to show."""
    kinks = (node for node in subterms(goal.target) if node.op in ("max", "min"))
    return has_vectors(goal) and any(is_arithmetic(compare(kink, "==", ZERO)) for kink in kinks)


def by_kink_cases(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    nodes = all_subterms(goal.target, *(fact for fact in goal.given if fact.op == "=="))
    if not any(node.op in ("abs", "max", "min", "Piecewise") for node in nodes):
        return None
    if _splits_made(goal) >= _MOST_SPLITS[reasoner.effort] or reasoner.is_aside:
        return None
    pool = Pool(goal, reasoner)
    gap: Term = Lowering(pool).gap(goal.target)
    # On the other side of the relation, its bounds may be enough.
    needed = {atom for atom, way, _ in bounded_atoms(goal) if (way == 1) != (atom.op == "min")}
    with reasoner.at(reasoner.depth + 1):
        for test in (part.args[1] for part in closed_parts(gap, pool.form) if part.op == "Piecewise"):
            if not test.sort.random and not pool.find(test) and call("not", test) not in goal.given:
                return reasoner.each(goal, take_cases, fact=test)
        for kink in sorted(kinks_in(gap), key=lambda kink: (kink not in needed, -kink.size)):
            fact = lemma_fact(pool, f"cases-of-{kink.op}", **dict(zip("ab", kink.args, strict=False)))
            if fact and not any(given.op == "==" and given.args[0] is kink for given in goal.given):
                return reasoner.each(goal, take_cases, fact, fact=fact.statement)
    return None
