"""Making a counterexample's parameters simple, one at a time, while the others keep the hypotheses true."""

from fractions import Fraction

import numpy as np

from ...certified.array import Array
from .gauss_newton import Found, confirmed, repaired
from .violation import Problem

_SIMPLEST = (0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5, 3.0)
_MAX_WORK = 500
_MOST_SOLVED = 60  # With more parameters than this, the others move only if they must.


def _nearby(x: float) -> list[float]:
    fractions = [float(Fraction(x).limit_denominator(n)) for n in (1, 2, 4, 10)]
    return fractions + [float(f"{x:.{digits}g}") for digits in (1, 2, 3, 4, 6)]


def _awkwardness(x: float) -> float:
    exact = Fraction(x).limit_denominator(10**6)
    return abs(exact.numerator) + 1.1 * exact.denominator + 0.1 * (x < 0)


def simplified(problem: Problem, found: Found, order: list[int]) -> Array:
    """A parameter that the equations fix is left as it is, for the caller to recognise."""
    x, free = found.x.copy(), np.ones(problem.size, dtype=bool)

    def first_failing(options: Array, is_failing: Array) -> Array | None:
        options = options[is_failing]
        return next(iter(options[confirmed(problem, options, found.is_on_edge)]), None) if len(options) else None

    def tried(options: Array) -> Array | None:
        return first_failing(options, problem.fails(problem(options), found.is_on_edge))

    owners, limit = np.array(problem.layout.owners), problem.work + _MAX_WORK
    wholesale = [[_nearby(value)[k] for value in x] for k in (0, 1, 2, 4, 5)]
    x = x if (better := tried(np.array(wholesale))) is None else better
    for owner in dict.fromkeys(owners) if problem.size > 8 else ():
        x = x if (better := tried(np.array([np.where(owners == owner, c, x) for c in (0, 1)]))) is None else better
    for place in order:
        if problem.work > limit:
            break
        free[place] = False
        if x[place] in (0, 1) and (problem.size > 8 or not x[place]):
            continue
        own = _awkwardness(x[place])
        values = sorted({*_SIMPLEST, *_nearby(x[place])}, key=_awkwardness)
        options = np.repeat(x[None], len(values), axis=0)
        options[:, place] = values
        options = options[[_awkwardness(value) <= own for value in values]]
        better = tried(options) if len(options) else None
        is_good = better is not None and (_awkwardness(better[place]) < 8 or problem.size > _MOST_SOLVED)
        if not is_good and len(options) and free.any() and (better is None or not found.is_on_edge):
            gap = None if found.is_on_edge or problem.is_vacuity else -max(10 * problem.threshold, 1e-3)
            moved, scores = repaired(problem, options, np.tile(free, (len(options), 1)), gap)
            solved = first_failing(moved, problem.fails(scores, found.is_on_edge))
            if solved is not None and (better is None or _awkwardness(solved[place]) < _awkwardness(better[place])):
                better = solved
        x = x if better is None else better
    return x
