"""A few dozen high-precision points that meet a goal's hypotheses. They steer the proof search and prune it."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ....numerics.certified.arb import Ball, arb, current_precision, precision
from ....numerics.certified.balls import ball_program
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, has_binder, subterms
from ...kernel.goal import Goal
from .variable_bounds import Bound, bounds_on

Point = dict[str, Ball]

SAMPLE_BITS = 320
_COUNTS = (1, 32, 56, 72)  # By the number of variables.
_TRIES_PER_POINT = 6
_POINTS_WITH_BINDERS = 4
# Arb takes seconds over these when their arguments are huge.
SLOW_FAR_OUT = frozenset({"besselj", "besseli", "besselk", "zeta"})


def choosing_order(
    given: tuple[Relation, ...], integers: frozenset[str], names: frozenset[str]
) -> list[tuple[str, list[Bound]]]:
    """An order in which to choose the variables, each with the bounds that the earlier ones put on it."""
    left, steps = set(names), []
    while left:
        options = {
            name: [b for b in bounds_on(name, given, integers) if b.source.free <= left] for name in sorted(left)
        }

        def merit(name: str, options: dict[str, list[Bound]] = options) -> tuple[bool, bool, int, int]:
            unsolved = sum(name in fact.free and fact.free <= left for fact in given) - len(options[name])
            solves = any(bound.way == 0 for bound in options[name])
            return solves, name not in integers, -unsolved, -len(options[name])

        last = max(reversed(options), key=merit)
        steps.append((last, options[last]))
        left.remove(last)
    return steps[::-1]


def _between(lo: Ball | None, hi: Ball | None, u: float, rng: random.Random, whole: bool) -> Ball:
    """A value for the quantile `u`, with extra weight near the ends and far out."""
    if lo is not None and hi is not None:
        if not 0.15 < u < 0.85:
            edge = 0.5 * 10 ** (-1 - 30 * abs(abs(u - 0.5) - 0.35))
            return lo + (hi - lo) * (edge if u < 0.5 else 1 - edge)
        share = (u - 0.15) / 0.7
        return lo + (hi - lo) * share if hi - lo < 1000 or rng.random() < 0.5 else lo + (hi - lo) ** share - 1
    spread = 2 * u - 1
    distance = arb(10) ** (1.6 * spread + (1.5 if whole else 6) * spread**7 + 0.4 * whole)
    if lo is None and hi is None:
        return distance * rng.choice((-1, 1))
    return lo + distance if lo is not None else hi - distance


def _choose(bounds: list[Bound], point: Point, u: float, rng: random.Random, whole: bool) -> Ball | None:
    ends: dict[int, tuple[Ball, bool]] = {}
    for bound, value in zip(bounds, ball_program(*(bound.value for bound in bounds))(point), strict=True):
        if not value.is_finite():
            return None
        if bound.way == 0:
            return value
        if bound.way not in ends or (value - ends[bound.way][0]) * bound.way > 0:
            ends[bound.way] = value, bound.strict
    closed = [value for value, strict in ends.values() if not strict]
    if closed and rng.random() < 0.1:
        value = rng.choice(closed)
    else:
        lo, hi = (ends[way][0] if way in ends else None for way in (1, -1))
        value = _between(lo, hi, u, rng, whole).mid()
    return (value.mid() + 0.5).floor().mid() if whole else value


def may_hold(relation: Relation, gap: Ball) -> bool:
    if relation.op == "==":
        return not (gap > 0 or gap < 0)
    return not gap.is_zero() if relation.op == "!=" else not (gap <= 0 if relation.is_strict else gap < 0)


def _meets(fact: Relation, gap: Ball) -> bool:
    if fact.op == "!=" or fact.is_strict:
        return gap > 0 or (fact.op == "!=" and gap < 0)
    return gap.is_finite() and may_hold(fact, gap) and (gap >= 0 or gap.rad() < 2.0 ** (-current_precision() // 2))


def _candidates(steps: list[tuple[str, list[Bound]]], integers: frozenset[str], count: int) -> Iterator[Point]:
    rng = random.Random(0)
    for _ in range(_TRIES_PER_POINT):
        strata = {name: rng.sample(range(count), count) for name, _ in steps}
        for i in range(count):
            point: Point = {}
            for name, bounds in steps:
                value = _choose(bounds, point, (strata[name][i] + rng.random()) / count, rng, name in integers)
                if value is None or (name in integers and not value.contains_integer()):
                    break
                point[name] = value
            else:
                yield point


@lru_cache(maxsize=512)
def _points(given: tuple[Relation, ...], integers: frozenset[str], names: frozenset[str]) -> list[Point]:
    count, points = _COUNTS[min(len(names), len(_COUNTS) - 1)], []
    if has_binder(*(fact.gap for fact in given)):
        count = _POINTS_WITH_BINDERS
    with precision(_bits(*(fact.gap for fact in given))):
        gaps = ball_program(*(fact.gap for fact in given))
        for point in _candidates(choosing_order(given, integers, names), integers, count):
            if all(map(_meets, given, gaps(point))):
                points.append(point)
                if len(points) == count:
                    break
    return points


def points_of(goal: Goal) -> list[Point]:
    return _points(goal.given, goal.integers, goal.free)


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
