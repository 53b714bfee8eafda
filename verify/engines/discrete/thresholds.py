"""From which value of an integer on a goal seems to hold, and proofs of the values before that, one by one."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from ....numerics.certified.arb import arb, fraction, precision
from ....numerics.certified.balls import ball_program
from ....theory.terms.relation import Relation, below
from ....theory.terms.term import has_binder, num, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ..toolkit.points.region import may_hold
from ..toolkit.samples import SAMPLE_BITS, Point, is_plausible, points_of

SMALL_CASES = 24
_FAR = (1000, 10**6, 10**12)
_PROBES = 5


def least_value(goal: Goal, name: str) -> int | None:
    side = context_of(goal).box.get(name)
    return int(fraction(side.lo)) if name in goal.integers and side is not None and side.lo.is_finite() else None


def _fails(goal: Goal, points: Iterable[Point]) -> bool:
    relations = (*goal.given, goal.relation)
    with precision(SAMPLE_BITS):
        program = ball_program(*(relation.gap for relation in relations))
        for point in points:
            *given, gap = program(point)
            if not may_hold(goal.relation, gap) and all(map(may_hold, goal.given, given)):
                return True
    return False


def _with(goal: Goal, name: str, value: float) -> Iterator[Point]:
    points = points_of(goal)
    probes = points[:: max(1, len(points) // _PROBES)] if len(goal.free) > 1 else points[:1]
    return ({**point, name: arb(value)} for point in probes)


def last_failure(goal: Goal, name: str, offsets: Sequence[float]) -> float | None:
    """The last of these distances from the variable's least value at which the goal is seen to fail."""
    least = least_value(goal, name) or 0
    return next((offset for offset in reversed(offsets) if _fails(goal, _with(goal, name, least + offset))), None)


@lru_cache(maxsize=1024)
def threshold(goal: Goal) -> tuple[Relation, ...] | None:
    """No hypothesis, or the bound on one integer, under which the goal seems true. None if neither will do."""
    names = [name for name in sorted(goal.relation.free) if least_value(goal, name) is not None]
    if has_binder(goal.relation.gap, *(fact.gap for fact in goal.given)):
        return () if is_plausible(goal) else None
    if any(last_failure(goal, name, _FAR) for name in names if len(goal.free) == 1):
        return None
    if is_plausible(goal) and not any(last_failure(goal, name, range(4)) is not None for name in names):
        return ()
    for name in names:
        if not is_plausible(goal.assuming(below(num((least_value(goal, name) or 0) + SMALL_CASES), sym(name)))):
            continue
        last = last_failure(goal, name, range(SMALL_CASES))
        if last is not None:
            bound = below(num((least_value(goal, name) or 0) + int(last) + 1), sym(name))
            if is_plausible(goal.assuming(bound)):
                return (bound,)
    return None
