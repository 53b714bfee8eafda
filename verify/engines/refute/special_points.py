"""Exact points that floats would never hit: poles and other gaps in a domain, and points beyond their range."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ....theory.terms.definedness import domain
from ....theory.terms.relation import Relation, equal
from ....theory.terms.term import BINDERS, ZERO, Term, add, binders_in, is_infinite, subterms
from ...kernel.normal.context import Context
from ..toolkit.points.region import Choice, Region
from ..toolkit.simple_numbers import scientific
from .broken_derivatives import smoothness

_EXPONENTS = (1, 2, 3, 5, 8, 12, 17, 25, 35, 50, 80, 130, 200, 400, 700, 1000, 2000, 10**4, 10**5, 10**6, 10**9)
_EXPONENTS += (10**15, 10**30, 10**100)
_LONG_RANGES = (7, 14, 30, 100)  # Powers of ten. Arb gives up on a sum that is much longer.
_POLES = {"gamma": 0, "polygamma": 0, "factorial": 1}
_MOVING_SHARE, _SHARING_SHARE = 0.4, 0.7  # Of the variables: those that move, and that take the common exponent.
_CLOSEST = 1000  # In powers of ten: how near a bound or a mark a point may go.


def ways_to_be_undefined(relation: Relation, context: Context) -> Iterator[Relation]:
    """Conditions under which some operation may leave its domain."""
    for node in subterms(relation.gap):
        if node.op == "Derivative":
            body, variable, point = node.args
            ways = [tuple(fact.substitute({variable.name: point}) for fact in smoothness(body, variable.name))]
        elif node.op in BINDERS or is_infinite(node) or not node.free:
            continue
        else:
            ways = domain(node)
        if any(all(map(context.shows, way)) for way in ways):
            continue
        if node.op in _POLES:
            yield from (equal(node.args[-1] + _POLES[node.op] + k, ZERO) for k in range(3))
        for fact in (fact for fact in ways[0] if fact.free and not context.shows(fact)):
            yield fact.negated()
            if fact.is_strict:
                yield equal(fact.gap, ZERO)


def far_points(region: Region, near: list[Choice], rng: np.random.Generator, decades: float) -> Iterator[Choice]:
    """Without end: points of `near` with some variables sent very far out, or very close to a bound or a mark."""
    exponents = [exponent for exponent in _EXPONENTS if exponent <= decades]
    free = [axis for axis in region.axes if not axis.solutions]
    while free and near:
        choice, shared = dict(near[rng.integers(len(near))]), exponents[rng.integers(len(exponents))]
        chosen = rng.integers(len(free))
        for axis in (axis for i, axis in enumerate(free) if i == chosen or rng.random() < _MOVING_SHARE):
            exponent = shared if rng.random() < _SHARING_SHARE else exponents[rng.integers(len(exponents))]
            ways = {bound.way for bound in axis.bounds}
            options = [(ZERO, way, exponent) for way in (1, -1) if -way not in ways] * 2
            if axis.whole:
                options = options or [(choice[axis.name], 0, 0)]
            elif exponent <= _CLOSEST:
                options += [(bound.value, bound.way, -exponent) for bound in axis.bounds]
                options += [(mark, way, -exponent) for mark in axis.marks[:2] for way in (1, -1)]
            options += [] if axis.whole else [(ZERO, way, -exponent) for way in (1, -1)]
            origin, way, power = options[rng.integers(len(options))]
            offset = scientific(way, power)
            choice[axis.name] = offset if origin is ZERO else origin + offset
        yield choice


def long_ranges(region: Region, near: Choice, gaps: Sequence[Term]) -> Iterator[Choice]:
    """`near`, with a limit of its sums sent far out. Euler-Maclaurin summation makes such a sum no slower."""
    ends = (end for node in binders_in(add(*gaps)) if node.op != "Derivative" for end in node.args[2:])
    names = frozenset[str]().union(*(end.free for end in ends))
    free = [axis for axis in region.axes if not axis.solutions and all(bound.way > 0 for bound in axis.bounds)]
    for exponent, axis in product(_LONG_RANGES, free):
        if axis.name in names:
            yield near | {axis.name: scientific(1, exponent)}
