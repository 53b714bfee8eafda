"""Putting equals for equals in the target."""

from ....theory.terms.definitions import fresh_symbols
from ....theory.terms.sort import REAL
from ....theory.terms.term import Term, replace
from ...kernel.goal import Sequent
from ...kernel.rules.sequent_logic import substitute_equal
from ...kernel.theorem import Step


def rewriting(goal: Sequent, old: Term, new: Term) -> Step:
    """Its last subgoal has `new` wherever the target has `old`."""
    (hole,) = fresh_symbols("z", old.sort if new.sort.fits(old.sort) else REAL, goal.target, *goal.given)
    return substitute_equal(goal, context=replace(goal.target, {old: hole}), hole=hole, old=old, new=new)
