"""A few dozen high-precision points that meet a goal's hypotheses. They steer the proof search and prune it."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from ....numerics.certified.arb import Ball, arb, precision
from ....numerics.certified.balls import ball_program
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, has_binder, subterms
from ...kernel.goal import Goal
from .points.region import Axis, Region, may_hold, region_of

Point = dict[str, Ball]

SAMPLE_BITS = 320
_COUNTS = (1, 32, 56, 72)  # By the number of variables.
_TRIES_PER_POINT = 6
_POINTS_WITH_BINDERS = 4
_SHARE_ON_BOUNDS = 0.1
# Between two bounds, this share of the points is spread evenly, or half of it by logarithms if the range is wide.
_MIDDLE_SHARE, _WIDE = 0.7, 1000
_EDGE, _EDGE_STEEPNESS = 0.05, 30  # The rest lie within this share of an end, and thin out by decades.
# Elsewhere, the powers of ten of a point's distance: their centre, their usual spread, and that of a thin tail.
_REAL_DECADES, _WHOLE_DECADES, _TAIL_POWER = (0, 1.6, 6), (0.4, 1.6, 1.5), 7
# Arb takes seconds over these when their arguments are huge.
SLOW_FAR_OUT = frozenset({"besselj", "besseli", "besselk", "zeta"})


def _draw(lo: Ball | None, hi: Ball | None, u: float, rng: random.Random, whole: bool) -> Ball:
    """A value for the quantile `u`, with extra weight near the ends and far out."""
    if lo is not None and hi is not None:
        if (outward := abs(u - 0.5) - _MIDDLE_SHARE / 2) >= 0:
            edge = _EDGE * 10 ** (-_EDGE_STEEPNESS * outward)
            return lo + (hi - lo) * (edge if u < 0.5 else 1 - edge)
        share = 0.5 + (u - 0.5) / _MIDDLE_SHARE
        return lo + (hi - lo) * share if hi - lo < _WIDE or rng.random() < 0.5 else lo + (hi - lo) ** share - 1
    spread, (centre, body, tail) = 2 * u - 1, _WHOLE_DECADES if whole else _REAL_DECADES
    distance = arb(10) ** (centre + body * spread + tail * spread**_TAIL_POWER)
    if lo is not None:
        return lo + distance
    return distance * rng.choice((-1, 1)) if hi is None else hi - distance


def _value(axis: Axis, point: Point, u: float, rng: random.Random) -> Ball:
    if axis.solutions:
        return ball_program(axis.solutions[int(u * len(axis.solutions))])(point)[0]
    ends = axis.ends(point)
    closed = [value for bound, value in ends.values() if not bound.strict]
    if closed and rng.random() < _SHARE_ON_BOUNDS:
        value = rng.choice(closed)
    else:
        lo, hi = (ends[way][1] if way in ends else None for way in (1, -1))
        value = _draw(lo, hi, u, rng, axis.whole).mid()
    return (value.mid() + 0.5).floor().mid() if axis.whole else value


def _candidates(region: Region, count: int) -> Iterator[Point]:
    """Latin hypercubes of that many points."""
    rng = random.Random(0)
    for _ in range(_TRIES_PER_POINT):
        strata = {name: rng.sample(range(count), count) for name in region.names}
        for i in range(count):
            point: Point = {}
            for axis in region.axes:
                point[axis.name] = _value(axis, point, (strata[axis.name][i] + rng.random()) / count, rng)
            yield point


@lru_cache(maxsize=512)
def points_in(region: Region) -> list[Point]:
    gaps = [fact.gap for fact in region.given]
    count = _POINTS_WITH_BINDERS if has_binder(*gaps) else _COUNTS[min(len(region.axes), len(_COUNTS) - 1)]
    with precision(bits := _bits(*gaps)):
        return list(islice((x for x in _candidates(region, count) if region.admits(x, 2.0 ** (-bits // 2))), count))


def points_of(goal: Goal) -> list[Point]:
    return points_in(region_of(goal.given, goal.integers, goal.free))


@lru_cache(maxsize=4096)
def _bits(*terms: Term) -> int:
    has_bessel = any(node.op.startswith("bessel") for node in subterms(*terms))
    return 64 if has_binder(*terms) else 96 if has_bessel else SAMPLE_BITS


def values(term: Term, points: Sequence[Point]) -> Iterator[Ball]:
    """In growing batches, as callers often stop early. Sums and integrals are slow, so get fewer points and bits."""
    slow = has_binder(term)
    start, stop = 0, min(len(points), _POINTS_WITH_BINDERS) if slow else len(points)
    while start < stop:
        batch = points[start : min(stop, 2 * start + (1 if slow else 3))]
        with precision(_bits(term)):
            found = list(map(ball_program(term), batch))
        yield from (value for (value,) in found)
        start += len(batch)


def observed_signs(term: Term, points: Sequence[Point]) -> set[int]:
    """The certain, non-zero signs that the term takes."""
    signs: set[int] = set()
    for value in values(term, points):
        if value > 0 or value < 0:
            signs.add(1 if value > 0 else -1)
            if len(signs) == 2:
                break
    return signs


@lru_cache(maxsize=8192)
def is_plausible(goal: Goal) -> bool:
    target = goal.target
    if not isinstance(target, Relation) or target in goal.given:
        return True
    return all(may_hold(target, gap) for gap in values(target.gap, points_of(goal)))
