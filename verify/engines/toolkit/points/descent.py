"""Batched local minimisation over a region. With no derivatives, it follows boundaries and valleys at any scale."""

from collections.abc import Callable, Iterator

import numpy as np

from .....numerics.certified.array import Array
from .random_draws import any_mark, fresh_values
from .region import Batch, Region

# Scores for a batch, lower being better: one row, or several to be minimised by separate walkers.
Objective = Callable[[Batch], Array]

_CHILDREN = 16
_MEMORY = 6  # A walker's direction of travel is taken over this many generations.
WORST = 1e200
_OUTSIDE, _SHORTFALLS = 1e260, (1e-50, 1e40)
# Children by kind: a common step in all variables, other ordinary steps, a stride onward, and last a jump in one.
_IN_UNISON, _ORDINARY, _ONWARD = 0.05, 0.65, 0.85
_SPARSE_MOVES = 1.2  # How many variables move, on average, in the children that do not move all.
_STAYING, _SNAPPING_STEP = 0.6, 0.1
_FIRST_STEP, _STEP_RANGE, _STEP_DECADES = 0.3, (1e-15, 10), 1.2


@np.errstate(all="ignore")
def penalised(region: Region, objective: Objective, batch: Batch) -> Array:
    """The scores, except that a point outside the region is worse than any inside, and the worse the further out."""
    scores = np.fmin(np.atleast_2d(objective(batch)), WORST)
    shortfall = region.shortfall(batch)
    return np.where(shortfall == 0, scores, _OUTSIDE * np.fmax(np.fmin(shortfall, _SHORTFALLS[1]), _SHORTFALLS[0]))


def _starts(scores: Array, walkers: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """For each walker a row and a column: the best of a group of points, the groups being of very different sizes."""
    rows, count = np.arange(walkers) % len(scores), scores.shape[1]
    sizes = np.geomspace(count, min(count, 8), walkers).astype(int)
    groups = [rng.choice(count, size, replace=False) for size in sizes]
    return rows, np.array([group[np.argmin(scores[row, group])] for row, group in zip(rows, groups, strict=True)])


def _anchors(x: Array, lo: Array, hi: Array) -> Array:
    """The nearest of zero and the bounds: where a logarithmic scale is centred."""
    end = np.where(x - lo < hi - x, lo, hi)
    return np.where(abs(x - end) < abs(x), end, 0)


@np.errstate(all="ignore")
def _offspring(
    region: Region, parents: Batch, past: Array, steps: Array, rng: np.random.Generator, decades: float
) -> tuple[Batch, Array]:
    """A child for each column of `parents`, and which children took an ordinary step."""
    x, lo, hi = parents.x, parents.lo, parents.hi
    count = len(parents)
    kind, density, scale, stride = rng.random((4, count))
    moves = rng.random(x.shape) < np.where(density < 0.5, 1, _SPARSE_MOVES / len(x))
    anchor = _anchors(x, lo, hi)
    noise = np.where(kind < _IN_UNISON, rng.standard_normal(count), rng.standard_normal(x.shape)) * steps
    whole = np.array([[axis.whole] for axis in region.axes])
    length = np.where(np.isfinite(hi - lo), np.minimum(hi - lo, 1 + 10 * abs(x)), np.where(x == 0, 1, abs(x)))
    by_ratio = (scale < 0.5) & (x != anchor)
    stepped = np.where(by_ratio, anchor + (x - anchor) * np.exp(noise), x + noise * length / 4)
    stepped = np.where(whole & (abs(stepped - x) < 1), x + np.sign(noise), stepped)
    stride = 10 ** (2 * stride - 1)
    onward = np.where(by_ratio, anchor + (x - anchor) * ((x - anchor) / (past - anchor)) ** stride, np.nan)
    onward = np.where(np.isfinite(onward), onward, x + stride * (x - past))
    ordinary, jumps = kind < _ORDINARY, kind > _ONWARD
    wanted = np.where(ordinary & moves, stepped, np.where(~ordinary & ~jumps, onward, x))
    wanted = np.where(abs(wanted) > np.maximum(10.0**decades, abs(x)), x, wanted)
    jumper, luck = np.where(jumps, rng.integers(len(x), size=count), -1), rng.random(x.shape)

    def choose(i: int, new_lo: Array, new_hi: Array, marks: list[Array]) -> Array:
        # What sat on a bound or a mark mostly stays on it, as the earlier variables move.
        stays = (luck[i] < _STAYING) | (wanted[i] == x[i])
        value = np.where(stays & (x[i] == lo[i]), new_lo, np.where(stays & (x[i] == hi[i]), new_hi, wanted[i]))
        mark, leaps = any_mark(rng, marks, count), jumper == i
        snaps = (luck[i] < 0.5) & (abs(mark - value) < 3 * steps * length[i]) & (steps < _SNAPPING_STEP)
        value = np.where(snaps, mark, value)
        value[leaps] = fresh_values(rng, new_lo[leaps], new_hi[leaps], [mark[leaps]], decades)
        return value

    return region.build(count, choose), ordinary


def descend(
    region: Region, objective: Objective, start: Batch, rng: np.random.Generator, walkers: int, decades: float
) -> Iterator[tuple[Batch, Array]]:
    """The walkers and their `penalised` scores, generation after generation without end.

    Walker i minimises row i, modulo the number of rows. Each generation evaluates `16 * walkers` points.
    """
    table = penalised(region, objective, start)
    rows, columns = _starts(table, walkers, rng)
    current, scores = start[columns], table[rows, columns]
    trail, sizes = [current.x], np.full(walkers, _FIRST_STEP)
    family = np.repeat(np.arange(walkers), _CHILDREN)
    while True:
        yield current, scores
        steps = sizes[family] * 10 ** rng.uniform(-_STEP_DECADES, _STEP_DECADES, len(family))
        children, ordinary = _offspring(region, current[family], trail[0][:, family], steps, rng, decades)
        tried = penalised(region, objective, children)[rows[family], np.arange(len(family))]
        best = tried.reshape(walkers, _CHILDREN).argmin(axis=1) + _CHILDREN * np.arange(walkers)
        better = tried[best] < scores
        sizes = np.where(better, np.where(ordinary[best], np.sqrt(sizes * steps[best]), sizes), sizes / 3)
        sizes = np.where(sizes < _STEP_RANGE[0], 1, np.minimum(sizes, _STEP_RANGE[1]))
        current = (current + children[best])[np.arange(walkers) + walkers * better]
        scores = np.minimum(scores, tried[best])
        trail = [*trail[-_MEMORY:], current.x]
