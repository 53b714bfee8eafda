"""The range of one variable in a goal, as the monotonicity rules need it."""

from dataclasses import dataclass, replace

from ....numerics.certified.arb import fraction
from ....theory.terms.relation import Relation, below
from ....theory.terms.term import MINUS_OO, OO, Term, is_infinite, num
from ...kernel.goal import Goal, Regular
from ...kernel.normal.context import context_for, context_of
from ...kernel.rules.logic import eliminate
from ...kernel.rules.monotonicity import End, Segment
from ...kernel.theorem import Theorem
from .prover import Prover
from .samples import observed_signs, points_of
from .variable_bounds import Bound, bounds_on

_CONTINUITY_WORK = 10


@dataclass(frozen=True)
class Range:
    segment: Segment
    rivals: tuple[Relation, ...]  # Comparisons between bounds, where it varies which of them binds.


def _tightest(goal: Goal, bounds: list[Bound]) -> tuple[Bound | None, list[Relation]]:
    best, rivals = None, []
    for bound in bounds:
        seen = observed_signs(bound.way * (bound.value - best.value), points_of(goal)) if best else {1}
        if best and len(seen) == 2:
            rivals.append(below(best.value, bound.value))
        if seen == {1} or (not seen and bound.strict):
            best = bound
    return best, rivals


def _end(goal: Goal, name: str, bound: Bound | None, way: int) -> End:
    if bound is None:
        return (MINUS_OO if way == 1 else OO), "open"
    context, value = context_of(goal), bound.value
    if name in goal.integers and value.value is not None:
        whole = (way * value.value) // 1
        return num(way * (whole + (bound.strict or whole < way * value.value))), "closed"
    if name in goal.integers and bound.strict and context.is_integer(value):
        return value + way, "closed"
    return value, "open" if bound.strict else "closed"


def range_of(goal: Goal, name: str) -> Range | None:
    """Hypotheses that are not linear in the variable are let go."""
    bounds = bounds_on(name, goal.given, goal.integers)
    if any(bound.way == 0 for bound in bounds):
        return None
    lowers, uppers = ([bound for bound in bounds if bound.way == way] for way in (1, -1))
    (lower, lower_rivals), (upper, upper_rivals) = _tightest(goal, lowers), _tightest(goal, uppers)
    outside = context_for(tuple(fact for fact in goal.given if name not in fact.free), goal.integers)
    facts = [below(a.value, b.value, a.strict or b.strict) for a in lowers for b in uppers]
    facts = tuple(dict.fromkeys(fact for fact in facts if not outside.shows(fact)))
    segment = Segment(goal, name, _end(goal, name, lower, 1), _end(goal, name, upper, -1), facts)
    return Range(segment, (*lower_rivals, *upper_rivals))


def end_at(segment: Segment, way: int) -> End:
    return segment.lower if way == 1 else segment.upper


def touching(segment: Segment, way: int, gap: Term, prover: Prover) -> Segment:
    """The same, but taking a value in place of a limit at an open end where the gap is continuous."""
    end, kind = end_at(segment, way)
    if kind != "open" or is_infinite(end):
        return segment
    touched = replace(segment, **{"lower" if way == 1 else "upper": (end, "touching")})
    closure = touched.outside.assuming(*touched.bounds("closed", "touching"))
    with prover.within(_CONTINUITY_WORK):
        return touched if prover.prove(closure.showing(Regular(gap, "continuous", segment.variable))) else segment


def parameters(segment: Segment) -> dict[str, object]:
    return {"variable": segment.variable, "lower": segment.lower, "upper": segment.upper, "facts": segment.facts}


def by_elimination(goal: Goal, prover: Prover) -> Theorem | None:
    for name in sorted(goal.target.free, key=lambda name: (name in goal.integers, name)):
        pinned = context_of(goal).box.get(name)
        if pinned is not None and pinned.is_point:
            return prover.by(goal, eliminate, variable=name, value=num(fraction(pinned.lo)))
        bounds = bounds_on(name, goal.given, goal.integers)
        ends = {(bound.value, bound.way) for bound in bounds}
        for bound in bounds:
            if (bound.value, -bound.way) in ends:
                return prover.by(goal, eliminate, variable=name, value=bound.value)
    return None
