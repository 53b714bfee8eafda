"""Simple exact points that meet a claim's hypotheses."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice, pairwise

import numpy as np

from .....numerics.certified.arb import ball, fraction, precision
from .....numerics.certified.balls import ball_program
from .....theory.terms.relation import Relation
from .....theory.terms.term import ZERO, Term, call, has_binder, num
from ....kernel.rules.claims import Crossing
from ..samples import points_in
from .descent import descend
from .random_draws import FLOAT_DECADES, awkwardness, sample
from .region import Axis, Choice, Region, balls_of, region_of, resolved

_FAVOURITES = (1, 2, 0, 0.5, 3, -1, 10)
_GUESSES, _WALKERS, _KEPT = 40, 12, 8
_SEARCH, _SLOW_SEARCH = (FLOAT_DECADES, 2000, 60), (2, 200, 10)  # Powers of ten, points and generations.
_CROSSING_STARTS, _HALVINGS = 4, 30
_BITS = 512


def admissible_points(
    given: tuple[Relation, ...], integers: frozenset[str], names: frozenset[str] = frozenset(), variant: int = 0
) -> Iterator[dict[str, Term]]:
    """Candidates, for the kernel to check. They give a value to `names` and to each variable of the hypotheses."""
    for stage in (_guessed, _searched):
        yield from map(dict, stage(region_of(given, integers, names, variant)))


def witnesses(given: tuple[Relation, ...], integers: frozenset[str]) -> Iterator[tuple[Choice, Crossing | None]]:
    """Candidates to show that the hypotheses can be met. If an equation has no closed-form solution, one variable gets
    a short range over which its two sides cross."""
    yield from ((point, None) for point in islice(admissible_points(given, integers), _KEPT))
    yield from islice(_crossings(given, integers), _KEPT)


def _admitted(region: Region, choices: Iterable[Choice | None], most: int) -> list[dict[str, Term]]:
    with precision(64 if has_binder(*(fact.gap for fact in region.given)) else _BITS):
        found = list(islice((c for c in choices if c is not None and region.admits(balls_of(c))), most))
    return list(map(resolved, found))


def _natural_values(axis: Axis, earlier: Choice) -> list[Term]:
    """Favourite numbers within the bounds, and then values made from the bounds, however close together those are."""
    if axis.solutions:
        return list(axis.solutions)
    with precision(_BITS):
        ends = axis.ends(balls_of(earlier))
        inside = [
            num(Fraction(value))
            for value in _FAVOURITES
            if not (axis.whole and value % 1)
            and all((room := (value - end) * b.way) > 0 or (room == 0 and not b.strict) for b, end in ends.values())
        ]
    lo, hi = (ends[way][0].value if way in ends else None for way in (1, -1))
    if lo and hi:
        made = [(lo + hi) / 2]
    else:
        made = [lo + call("abs", lo) + 1] if lo else [hi - call("abs", hi) - 1] if hi else []
    made += [bound.value for bound in axis.bounds if not bound.strict]
    return inside[:3] + [call("floor", value) if axis.whole else value for value in made]


def natural_points(region: Region, rng: np.random.Generator) -> Iterator[Choice]:
    """Without end, at random. Being made from the bounds and solutions, they reach regions that floats cannot."""
    while True:
        choice: Choice = {}
        for axis in region.axes:
            values = _natural_values(axis, choice) or [ZERO]
            choice[axis.name] = values[rng.integers(len(values))]
        yield choice


def _extensions(axes: list[Axis], earlier: Choice) -> Iterator[Choice | None]:
    """None for each dead end, so that the caller can limit the work."""
    values = _natural_values(axes[0], earlier) if axes else []
    if not values:
        yield None if axes else earlier
    for value in values:
        yield from _extensions(axes[1:], earlier | {axes[0].name: value})


@lru_cache(maxsize=256)
def _guessed(region: Region) -> list[dict[str, Term]]:
    return _admitted(region, islice(_extensions(region.axes, {}), _GUESSES), 2)


@lru_cache(maxsize=256)
def _searched(region: Region) -> list[dict[str, Term]]:
    """Random points, and if none of them will do, a descent on how far the hypotheses are from holding."""
    if not region.axes:
        return []
    rng, slow = np.random.default_rng(0), has_binder(*(fact.gap for fact in region.given))
    decades, count, length = _SLOW_SEARCH if slow else _SEARCH
    batch = sample(region, count, rng, decades)
    if not (region.shortfall(batch) == 0).any():
        batch = next(islice(descend(region, awkwardness, batch, rng, _WALKERS, decades), length - 1, None))[0]
    batch = batch.finite
    batch = batch[np.lexsort([awkwardness(batch), region.shortfall(batch) != 0])[: 5 * _KEPT]]
    return _admitted(region, {tuple(choice.values()): choice for choice in region.choices(batch)}.values(), _KEPT)


def _crossings(given: tuple[Relation, ...], integers: frozenset[str]) -> Iterator[tuple[Choice, Crossing]]:
    equations, others = [fact for fact in given if fact.op == "=="], tuple(fact for fact in given if fact.op != "==")
    starts = admissible_points(others, integers, equations[0].free) if len(equations) == 1 else ()
    for start in islice(starts, _CROSSING_STARTS):
        for name in sorted(equations[0].free - integers):
            point = {other: value for other, value in start.items() if other != name}
            line = region_of(tuple(fact.substitute(point) for fact in others), integers, frozenset({name}))
            places = sorted(fraction(x[name].mid()).limit_denominator(10**6) for x in points_in(line))
            sign = partial(_sign, equations[0].substitute(point).gap, name)
            for low, high in (ends for ends in pairwise(places) if sign(ends[0]) * sign(ends[1]) < 0):
                for _ in range(_HALVINGS):
                    middle = (low + high) / 2
                    low, high = (middle, high) if sign(middle) == sign(low) else (low, middle)
                yield point, (name, num(low), num(high))


def _sign(gap: Term, name: str, x: Fraction) -> int:
    with precision(128):
        (value,) = ball_program(gap)({name: ball(x)})
    return (value > 0) - (value < 0)
