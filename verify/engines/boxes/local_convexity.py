"""Near an isolated point of equality, where no subdivision can succeed, convexity may."""

from fractions import Fraction

from ....numerics.certified.arb import Ball
from ....numerics.certified.balls import ball_program
from ....numerics.certified.taylor import taylor_coefficients
from ....theory.terms.term import ZERO, Term, add, has_binder, num
from ...kernel.goal import Goal
from ...kernel.rules.boxes import Hole, inside
from ...kernel.rules.convexity import above_tangent, is_convex
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover, attempt
from ..toolkit.simple_numbers import closed_form

_HALVINGS = range(3, 16, 2)
_PENALTIES = (2, 64)
_TOUCHING = 1e-30
_HESSIAN_NODES_PER_UNIT = 300


def near_equality(goal: Goal, tie: dict[str, Ball], prover: Prover) -> tuple[Hole, Theorem] | None:
    """A small box around the point, and the goal proved within it."""
    exact = {name: form for name, x in tie.items() if (form := closed_form(x, _TOUCHING))}
    gap, point = goal.relation.gap, {name: value for name, value in exact.items() if name in goal.relation.free}
    if not goal.relation.is_inequality or len(exact) < len(tie) or has_binder(gap):
        return None
    if goal.relation.is_strict and not ball_program(gap)(tie)[0] > 0:
        return None
    work = 2 + gap.size * len(tie) ** 2 // _HESSIAN_NODES_PER_UNIT
    prover.spend(work)
    centre = {name: tie[name] for name in point}
    penalty = next((term for term in _penalties(goal, centre) if is_convex(gap + term, centre)), None)
    for halvings in _HALVINGS if penalty else ():
        prover.spend(work)
        radius = Fraction(1, 2**halvings)
        hole = {name: (_shifted(value, -radius), _shifted(value, radius)) for name, value in exact.items()}
        if step := attempt(inside(goal, hole), above_tangent, point=point, penalty=penalty):
            with prover.afresh():
                theorem = prover.finish(step)
            if theorem or penalty is ZERO:
                return theorem and (hole, theorem)
    return None


def _shifted(value: Term, shift: Fraction) -> Term:
    return value + shift if value.value is None else num(value.value + shift)


def _penalties(goal: Goal, centre: dict[str, Ball]) -> list[Term]:
    """Across a boundary the gap may rise by its slope alone; the boundary's square then supplies the curvature."""
    facts = [fact for fact in goal.given if fact.is_inequality and fact.free <= centre.keys()]
    touched = [fact.gap**2 for fact in facts if abs(ball_program(fact.gap)(centre)[0]) < _TOUCHING]
    slopes = (taylor_coefficients(goal.relation.gap, centre | {name: [x, 1]}, 2)[1] for name, x in centre.items())
    rises = touched and any(abs(slope) > _TOUCHING for slope in slopes)
    return [ZERO] + [weight * add(*touched) for weight in _PENALTIES if rises]
