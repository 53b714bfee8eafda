"""Induction for an average of a function of a whole process, whose last step can be taken on its own."""

from .....theory.terms.printer import split_range
from .....theory.terms.propositions import compare
from .....theory.terms.term import Term, all_subterms, scope_of
from ....kernel.goal import Sequent
from ....kernel.theorem import Theorem
from ..reasoner import Reasoner
from ..totals.horizon_induction import inductively, is_in_induction
from .deduction import Deduction, with_half_the_work
from .factors import as_mean, outer_atoms


def _ranges(target: Term) -> list[tuple[Term, ...]]:
    """Of the random binders that an expectation does not simply enter."""
    bodies = (own.args[0] for node in outer_atoms(target) if (own := as_mean(node)))
    nodes = (node for body in bodies for node in all_subterms(body) if node.op in ("exp", "Product", "forall"))
    binders = (part for node in nodes for part in all_subterms(node) if scope_of(part) and part.sort.random)
    ends = (part.args[2:] if scope_of(part) == 2 else tuple(split_range(*part.args[1:])[0]) for part in binders)
    return [own for own in ends if len(own) == 2 and any(symbol.sort.whole for symbol in own[1].symbols)]


def is_about_a_process(goal: Sequent) -> bool:
    return goal.target.op in ("<=", ">=", "<", "==") and bool(_ranges(goal.target)) and not is_in_induction(goal)


@with_half_the_work
def by_steps_of_the_process(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    proof, (lower, upper) = Deduction.about(goal, reasoner), _ranges(goal.target)[0]
    if reasoner.is_aside or not proof.has("independent", "known"):
        return None
    horizon = min((symbol for symbol in upper.symbols if symbol.sort.whole), key=str)
    for start in (proof.form.term(horizon - upper + lower - extra) for extra in (0, 1)):
        if horizon.name not in start.free and proof.holds(compare(start, "<=", horizon)):
            with reasoner.at(reasoner.depth + 1):
                fact = inductively(goal, reasoner, goal.target, horizon, start)
            return fact and fact.theorem
    return None
