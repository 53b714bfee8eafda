"""Coordinates that reach every scale: each variable lies at some distance from an anchor, such as one of its bounds."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....theory.terms.claim import Claim
from ....theory.terms.relation import Relation
from ....theory.terms.term import ZERO, Term, num, subterms
from ...kernel.normal.context import Context, context_for
from ...kernel.normal.signs import NONNEGATIVE, NONPOSITIVE
from ..toolkit.kinks import features
from ..toolkit.points.region import Axis, Region
from .roles import positivity

_MAX_MARKS = 5


@dataclass(frozen=True)
class Frame:
    """The values `anchor + unit*size`, for sizes from 0 up. Both terms may hold earlier variables."""

    anchor: Term
    unit: Term
    is_short: bool = False  # Whether sizes above 1 are out of bounds.


@dataclass(frozen=True)
class FramedAxis:
    name: str
    whole: bool
    frames: tuple[Frame, ...]


def _frames(axis: Axis, context: Context) -> Iterator[Frame]:
    if axis.solutions:
        yield from (Frame(solution, ZERO) for solution in axis.solutions)
        return
    bounds, ends = axis.bounds, [bound.value for bound in axis.bounds]

    def has_room(anchor: Term, way: int) -> bool:
        return not any(
            context.shows(Relation(b.way * (b.value - anchor), ">=" if b.way == -way else ">", ZERO)) for b in bounds
        )

    marks = (mark for mark in axis.zeros if mark not in (ZERO, *ends) and (mark.free or context.range(mark).total))
    inside = [mark for mark in sorted(marks, key=lambda mark: mark.size) if has_room(mark, 1) or has_room(mark, -1)]
    for way in (1, -1):
        if all(bound.way == way for bound in bounds) or has_room(ZERO, way):
            yield Frame(ZERO, num(way))
    for bound in bounds:
        yield Frame(bound.value, num(bound.way))
        yield from (Frame(bound.value, other.value - bound.value, True) for other in bounds if other.way != bound.way)
    for anchor in (*inside[:_MAX_MARKS], *ends):
        for way in (way for way in (1, -1) if has_room(anchor, way)):
            yield Frame(anchor, num(way))
            if anchor.free and (context.signs(anchor) <= NONNEGATIVE or context.signs(anchor) <= NONPOSITIVE):
                yield Frame(anchor, anchor if (way > 0) == (context.signs(anchor) <= NONNEGATIVE) else -anchor)


def axes_of(claim: Claim) -> list[FramedAxis]:
    """Parameters come first; and last, variables that are easy to solve for, and that no hypothesis ties together."""
    given = (*claim.given, *positivity(claim))
    found = features(*(side for relation in claim.statement for side in relation.sides))
    tied = {name for fact in given if len(fact.free) > 1 for name in fact.free}
    hard = {name for node in subterms(*found) if node.op in ("log", "exp") for name in node.free}
    ranks = dict.fromkeys(tied | hard, 1) | dict.fromkeys(claim.parameters, 0)
    region = Region(given, claim.integers, frozenset(claim.variables), found, rank=lambda name: ranks.get(name, 2))
    context = context_for(given, claim.integers)
    return [FramedAxis(axis.name, axis.whole, tuple(dict.fromkeys(_frames(axis, context)))) for axis in region.axes]
