"""A convex function of several variables lies above its tangent plane."""

from collections.abc import Mapping
from itertools import product

from ....numerics.certified.arb import Ball
from ....numerics.certified.derivative import derivative
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import REALS
from ....numerics.certified.taylor import taylor_coefficients
from ....theory.terms.relation import positive
from ....theory.terms.term import ZERO, Term, add, has_binder, substitute, sym
from ..goal import Goal, require
from ..normal.context import context_of
from ..theorem import rule


def is_convex(term: Term, box: Mapping[str, Ball]) -> bool:
    """Whether the term is analytic, with a positive definite Hessian, throughout a box that has all its variables."""
    names = sorted(box)

    def curvature(*moving: str) -> Ball:
        return taylor_coefficients(term, {name: [x, 1] if name in moving else x for name, x in box.items()}, 3)[2]

    diagonal = {name: curvature(name) for name in names}
    hessian = {(a, a): 2 * diagonal[a] for a in names}
    for i, a in enumerate(names):
        for b in names[:i]:
            hessian[a, b] = hessian[b, a] = curvature(a, b) - diagonal[a] - diagonal[b]
    for i, pivot in enumerate(names):  # Gaussian elimination, whose pivots must all be positive.
        if not hessian[pivot, pivot] > 0:
            return False
        for a, b in product(names[i + 1 :], repeat=2):
            hessian[a, b] -= hessian[a, pivot] * hessian[pivot, b] / hessian[pivot, pivot]
    return True


def _says(point: dict[str, Term], penalty: Term) -> str:
    at = ", ".join(f"{name} = {value}" for name, value in point.items())
    added = "" if penalty is ZERO else f", with {penalty} added,"
    return f"Here the difference of the two sides{added} is convex, so it lies above its tangent plane at {at}."


@rule(_says, method="convexity")
def above_tangent(goal: Goal, point: dict[str, Term], penalty: Term) -> list[Goal]:
    """The gap plus `penalty` is convex on a box that holds the point and all that the hypotheses allow."""
    relation, box = goal.relation, context_of(goal).box
    convex = relation.gap + penalty
    require(relation.is_inequality and convex.free == point.keys(), "it needs an inequality and a point for it")
    require(not has_binder(convex), "sums and integrals are not handled")
    require(not any(value.free for value in point.values()), "the values of a point must be constants")
    sides = {name: enclose(value).hull(box.get(name, REALS).with_total(True)) for name, value in point.items()}
    require(all(side.total and side.is_bounded for side in sides.values()), "the box must be bounded")
    require(is_convex(convex, {name: side.ball for name, side in sides.items()}), "it is not evidently convex")
    slopes = (
        substitute(derivative(convex, name), point) * (sym(name) - value) for name, value in sorted(point.items())
    )
    return goal.establish(positive(add(substitute(convex, point), *slopes) - penalty, relation.is_strict))
