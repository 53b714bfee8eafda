"""The largest value of a term on a box, by branch and bound on arrays of intervals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....theory.terms.term import Term
from ..array import Array
from .interval_arrays import Intervals, enclose_arrays, is_slow

_HALVINGS = 44
_BEAM, _SLOW_BEAM = 1024, 32


@dataclass(frozen=True)
class Peak:
    """The term is at least `lower` at `point`, if defined there, and at most `upper`. It may peak at `suspect`."""

    lower: float
    upper: float
    point: Array
    suspect: Array


def peak(term: Term, box: Mapping[str, tuple[float, float]], settled: Callable[[float], float]) -> Peak:
    """A cell is left alone once it is known to stay under `settled(lower)`, or when too many others look higher."""
    names = list(box)
    axes = [j for j, name in enumerate(names) if name in term.free]
    lo, hi = np.array(list(box.values()), dtype=float).T[:, None]
    beam = _SLOW_BEAM if is_slow(term) else _BEAM
    lower, upper, point, suspect = -np.inf, -np.inf, lo[0], lo[0]
    for axis in [*axes * _HALVINGS, None]:
        middle = (lo + hi) / 2
        points = np.concatenate([middle, lo, hi])
        enclosed = _on_rows(term, names, np.concatenate([points, lo]), np.concatenate([points, hi]))
        values, tops = enclosed.lo[: len(points)], enclosed.hi[len(points) :]
        if values.max() > lower:
            lower, point = float(values.max()), points[values.argmax()]
        # Among cells that are equally unbounded, the one with the largest value is nearest the cause.
        order = np.lexsort((-abs(enclosed.lo[: len(lo)]), -tops))
        count = 0 if axis is None else min(beam, int((tops > settled(lower)).sum()))
        if count < len(order) and tops[order[count]] >= upper:
            upper, suspect = float(tops[order[count]]), middle[order[count]]
        if not count:
            break
        kept = order[:count]
        lo, hi = np.tile(lo[kept], (2, 1)), np.tile(hi[kept], (2, 1))
        lo[count:, axis] = hi[:count, axis] = middle[kept, axis]
    return Peak(lower, upper, point, suspect)


def _on_rows(term: Term, names: Sequence[str], lo: Array, hi: Array) -> Intervals:
    return enclose_arrays(term, {name: Intervals(lo[:, j], hi[:, j]) for j, name in enumerate(names)})
