"""Simple exact points that meet a claim's hypotheses."""

from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice

import numpy as np

from .....numerics.certified.arb import precision
from .....numerics.certified.balls import ball_program
from .....theory.terms.relation import Relation
from .....theory.terms.term import Term, call, has_binder, num
from .descent import descend
from .random_draws import awkwardness, sample
from .region import Axis, Choice, Region, balls_of, resolved

_FAVOURITES = (1, 2, 0, 0.5, 3, -1, 10)
_GUESSES, _SAMPLES, _GENERATIONS, _KEPT = 40, 2000, 60, 8
_BITS = 512


def admissible_points(
    given: tuple[Relation, ...], integers: frozenset[str], names: frozenset[str] = frozenset(), variant: int = 0
) -> Iterator[dict[str, Term]]:
    """Candidates, for the kernel to check. They give a value to `names` and to each variable of the hypotheses."""
    names = names.union(*(fact.free for fact in given))
    for stage in (_guessed, _searched):
        yield from map(dict, stage(given, integers, names, variant))


def _admitted(region: Region, choice: Choice) -> bool:
    with precision(64 if has_binder(*(fact.gap for fact in region.given)) else _BITS):
        return region.admits(balls_of(choice))


def _natural_values(axis: Axis, earlier: Choice) -> list[Term]:
    """Favourite numbers within the bounds, and then values made from the bounds, however close together those are."""
    if axis.solutions:
        return list(axis.solutions)
    with precision(_BITS):
        ends = list(zip(axis.bounds, ball_program(*(b.value for b in axis.bounds))(balls_of(earlier)), strict=True))
        inside = [
            num(Fraction(value))
            for value in _FAVOURITES
            if not (axis.whole and value % 1)
            and all((room := (value - end) * b.way) > 0 or (room == 0 and not b.strict) for b, end in ends)
        ]
        lo, hi = (
            max(((b.value, end * way) for b, end in ends if b.way == way), key=lambda e: e[1].mid(), default=[None])[0]
            for way in (1, -1)
        )
    if lo and hi:
        made = [(lo + hi) / 2]
    else:
        made = [lo + call("abs", lo) + 1] if lo else [hi - call("abs", hi) - 1] if hi else []
    made += [bound.value for bound in axis.bounds if not bound.strict]
    return inside[:3] + [call("floor", value) if axis.whole else value for value in made]


def _extensions(axes: list[Axis], earlier: Choice) -> Iterator[Choice | None]:
    """None for each dead end, so that the caller can limit the work."""
    values = _natural_values(axes[0], earlier) if axes else []
    if not values:
        yield None if axes else earlier
    for value in values:
        yield from _extensions(axes[1:], earlier | {axes[0].name: value})


@lru_cache(maxsize=256)
def _guessed(
    given: tuple[Relation, ...], integers: frozenset[str], names: frozenset[str], variant: int
) -> list[dict[str, Term]]:
    region = Region(given, integers, names, variant=variant)
    guesses = (choice for choice in islice(_extensions(region.axes, {}), _GUESSES) if choice is not None)
    return [resolved(choice) for choice in islice((choice for choice in guesses if _admitted(region, choice)), 2)]


@lru_cache(maxsize=256)
def _searched(
    given: tuple[Relation, ...], integers: frozenset[str], names: frozenset[str], variant: int
) -> list[dict[str, Term]]:
    """Random points, and if none of them will do, a descent on how far the hypotheses are from holding."""
    if not names:
        return []
    region, rng = Region(given, integers, names, variant=variant), np.random.default_rng(0)
    slow = has_binder(*(fact.gap for fact in given))
    decades = 2 if slow else 300
    batch = sample(region, _SAMPLES // (1 + 9 * slow), rng, decades)
    if not (region.shortfall(batch) == 0).any():
        generations = descend(region, awkwardness, batch, rng, 12, decades)
        ((batch, _),) = deque(islice(generations, _GENERATIONS // (1 + 5 * slow)), maxlen=1)
    batch = batch[np.isfinite(batch.x).all(axis=0)]
    batch = batch[np.lexsort([awkwardness(batch), region.shortfall(batch) != 0])[: 5 * _KEPT]]
    choices = {tuple(choice.values()): choice for choice in region.choices(batch)}.values()
    return [resolved(choice) for choice in islice((choice for choice in choices if _admitted(region, choice)), _KEPT)]
