"""A prover for bounds in one variable that have room to spare.

They need no sharp argument: Taylor's theorem near a zero, orders of magnitude near a singular or infinite end, and
boxes in between. Those tactics get a search of their own, because the general one spends its work on derivatives first.
"""

from ....theory.terms.relation import Relation
from ....theory.terms.term import ZERO, is_infinite, num, substitute, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.theorem import Theorem
from .. import boxes
from ..analysis import range_cuts, sign_cases
from ..analysis.segments import end_at, range_of
from ..toolkit.prover import Prover, Tactic
from ..toolkit.variable_bounds import bounds_on
from .power_laws import prove_by_orders

_CUTS = (1, 4, 64)


def by_tails(goal: Goal, prover: Prover) -> Theorem | None:
    """Cut off an infinite end on which orders of magnitude are enough."""
    found = range_of(goal, min(goal.target.free)) if len(goal.target.free) == 1 else None
    for way in (-1, 1) if found else ():
        assert found
        if is_infinite(end_at(found.segment, way)[0]):
            for cut in _CUTS:
                far = Relation(sym(found.segment.variable), ">=" if way == -1 else "<=", num(-way * cut))
                if tail := prove_by_orders(goal.assuming(far), prover):
                    return sign_cases.split(
                        goal, prover, far, lambda g, tail=tail: tail if g == tail.goal else prover.prove(g)
                    )
    return None


def by_closed_ends(goal: Goal, prover: Prover) -> Theorem | None:
    """Set apart an end at which the base of a symbolic power vanishes, as log(x)^k does at x = 1."""
    kink = sign_cases.open_kink(goal)
    for name in sorted(kink[0].free) if kink and kink[1] else ():
        for bound in bounds_on(name, goal.given, goal.integers):
            at_end = Relation(substitute(kink[0], {name: bound.value}), "==", ZERO) if kink else None
            if bound.way and not bound.strict and at_end and context_of(goal).shows(at_end):
                return sign_cases.split(goal, prover, Relation(sym(name), ">" if bound.way > 0 else "<", bound.value))
    return None


def slack_prover(general: Prover) -> Prover:
    """It shares the general prover's deadline and its tactics for definedness."""
    routine = [tactic for tactic in general.tactics if tactic.target is not Relation]
    direct = (sign_cases.by_strict_sign, boxes.by_boxes, range_cuts.by_taylor_expansion, by_tails, sign_cases.by_kinks)
    splitting = (sign_cases.by_factors, range_cuts.by_points_of_equality)
    return Prover([*routine, *(Tactic(run, depth=0) for run in (*direct, *splitting))], general.deadline)
