"""Moving a batch of models towards a counterexample: Gauss-Newton steps along the hypotheses, and random changes.

Gradients are differences, taken in the same batch. On arrays this small that costs no more than one evaluation.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ...certified.array import Array
from .violation import Problem, Scores

_LATTICE = np.array(
    [0, 0, 0, 1, 1, 1, -1, -1, 2, -2, 0.5, -0.5, 3, -3, 0.25, 0.75, 4, 0.1, 10, 1.5, -10, 0.9, 0.01, 100]
)
_FRACTIONS = np.array([1, 1, 1, 0.5, 0.5, 0.25, 0.75, 0.1, 0.9, 0.99, 0.01, 2])
_LARGEST, _STEP = 1e4, 1e-7
_PENALTY, _STIFFNESS = 8.0, 1e5
_LENGTHS = np.array([1.0, 0.3, 0.08, 0.015])
_DENSE_ROOM, _DENSEST = 200_000, 24
_REPAIRS, _CHANGES = 7, 14
_SOFTNESS = (0.0, 0.3, 0.0, 0.05)


@dataclass
class Found:
    x: Array
    is_on_edge: bool  # It fails only by being undefined, or by a tie.


def samples(problem: Problem, count: int, rng: np.random.Generator) -> Array:
    """The plainest models come first. Then each symbol is drawn in a manner of its own."""
    units, size = np.array(problem.layout.units), problem.size
    groups = np.unique(problem.layout.owners, return_inverse=True)[1] if size else np.zeros(0, dtype=int)
    width = groups.max(initial=0) + 1
    reach = rng.choice([8, 12, 12, len(_LATTICE)], size=(count, 1))
    x = _LATTICE[(rng.random((count, size)) * reach).astype(int)]
    level = _LATTICE[(rng.random((count, width)) * reach).astype(int)][:, groups]
    manner = rng.random((count, width))[:, groups]
    is_plain = rng.random((count, 1)) < 0.25
    x = np.where(
        manner < np.where(is_plain, 0.5, 0.1), level * units, np.where(manner > np.where(is_plain, 0.6, 0.9), level, x)
    )
    scales = np.exp(rng.normal(size=(count, width))[:, groups] * rng.choice([0, 1, 2], size=(count, 1)))
    spread = np.exp(rng.normal(size=(count, size)) * rng.choice([0, 0, 1.5], size=(count, 1)))
    x = np.where(np.arange(count)[:, None] % 3 == 2, rng.normal(size=(count, size)) * scales * spread, x)
    x = np.where(rng.random((count, 1)) < 0.2, abs(x), x)
    # Bounds are most often 0 and 1, or -1 and 1, and are best met exactly; a lone number is most often a fraction.
    is_alone = np.bincount(groups, minlength=1)[groups] == 1
    ends = np.where(
        rng.random((count, size)) < rng.random((count, 1)), 1, -rng.integers(2, size=(count, width))[:, groups]
    )
    ends = np.where(is_alone, rng.choice(_FRACTIONS, size=(count, size)), ends)
    x = np.where((np.arange(count)[:, None] % 4 == 1) & (manner < 0.9), ends, x)
    plainest = np.array([units, 0 * units, units * is_alone, units * is_alone / 2, np.where(is_alone, 0.5, units)])
    x[: len(plainest)] = plainest[:count]
    return problem.normalised(x)


def _changed(x: Array, count: int, groups: Array, rng: np.random.Generator) -> Array:
    """For each model, so many others: a few parameters are nudged, scaled, made simple, or copied from another."""
    x = np.repeat(x[:, None], count, axis=1)
    shape, size = (*x.shape[:2], 1), x.shape[2]
    where = (rng.random(x.shape) < rng.choice([0, 1.5 / size, 0.5], size=shape)) | (
        np.arange(size) == rng.integers(size, size=shape)
    )
    where = np.where(rng.random(shape) < 0.2, groups == groups[rng.integers(size, size=shape)], where)
    scale = 10 ** rng.uniform(-2, 0.3, size=shape)
    options = [
        x + scale * rng.normal(size=x.shape) * (0.1 + abs(x)),
        x * np.exp(rng.choice([2, 2, 8], size=shape) * scale * rng.normal(size=shape)),
        rng.choice(_LATTICE, size=x.shape),
        np.take_along_axis(x, rng.integers(size, size=shape), axis=2) * rng.choice([1, 1, -1], size=x.shape),
    ]
    return np.where(where, np.choose(rng.choice([0, 0, 1, 1, 2, 3], size=shape), np.broadcast_arrays(*options)), x)


def _linearised(problem: Problem, x: Array, free: Array, softness: float = 0) -> tuple[Array, Array, Array, Scores]:
    """The residuals with the gap last, their derivatives in scaled parameters, and the scales."""
    count, size = x.shape
    moving = np.flatnonzero(free.any(axis=0))
    # Every third model moves in proportion to its parameters, and so can reach the very small and the very large.
    scales = np.where(np.arange(count)[:, None] % 3 == 2, abs(x) + 0.01 * (x == 0), (0.05 + abs(x)) ** 0.75) * free
    shifted = x[:, None] + _STEP * np.vstack([np.zeros(size), np.eye(size)[moving]]) * scales[:, None]
    scores = problem(shifted.reshape(-1, size), softness)
    table = np.column_stack([problem.residuals(scores), scores.gap]).reshape(count, len(moving) + 1, -1)
    slopes = np.zeros((count, size, table.shape[2]))
    slopes[:, moving] = (table[:, 1:] - table[:, :1]) / _STEP
    slopes[abs(slopes) > 0.01 / _STEP] = 0  # A jump.
    return table[:, 0], slopes, scales, scores[:: len(moving) + 1]


def _step(problem: Problem, residuals: Array, slopes: Array, drop: Array, weight: float, damping: float) -> Array:
    """The shortest step that meets the conditions to first order, and lowers the gap by `drop`."""
    is_equation = np.append(problem.is_equation, weight > 0)
    residuals = np.column_stack([residuals[:, :-1], drop])
    weights = np.append(np.ones(len(problem.is_equation)), weight)
    active, step = is_equation | (residuals < 0), np.zeros(slopes.shape[:2])
    problem.work += 3e-7 * slopes.size * (slopes.shape[1] + 30) + 0.2
    for _ in range(3):
        used = np.flatnonzero(active.any(axis=0))
        part = slopes[:, :, used]
        weighted = part * (active * weights)[:, None, used]
        normal = weighted @ part.swapaxes(1, 2)
        ridge = damping + 1e-13 * np.trace(normal, axis1=1, axis2=2)
        step = -np.linalg.solve(
            normal + ridge[:, None, None] * np.eye(slopes.shape[1]), weighted @ residuals[:, used, None]
        )[..., 0]
        broken = residuals + (step[:, None] @ slopes)[:, 0] < -1e-13
        if not (broken & ~active)[:, :-1].any():
            break
        active |= broken
    return step


def repaired(
    problem: Problem, x: Array, free: Array, gap: float | None = None, steps: int = _REPAIRS
) -> tuple[Array, Scores]:
    """Newton's method for the hypotheses, in the free parameters. With `gap`, the statement must fail by that."""
    for number in range(steps if free.any() else 0):
        residuals, slopes, scales, scores = _linearised(problem, x, free)
        violation, excess = problem.violation(scores), np.zeros(len(x)) if gap is None else residuals[:, -1] - gap / 2
        is_done = (violation < 1e-14) & (excess <= 0)
        if is_done[0] or (number > 2 and (is_done | (violation > 0.05)).all()):
            return x, scores
        slopes[:, :, -1] *= (excess > 0)[:, None]
        step = _step(problem, residuals, slopes, excess - (gap or 0) / 2, float(gap is not None), 1e-12)
        step /= np.maximum(1, abs(step).max(axis=1, keepdims=True) / 3)
        x = np.where(is_done[:, None], x, np.clip(x + step * scales, -_LARGEST, _LARGEST))
    return x, problem(x)


class Descent:
    def __init__(self, problem: Problem, rng: np.random.Generator, on_edge: bool) -> None:
        self.problem, self.rng, self.on_edge, self._mendings = problem, rng, on_edge, 1
        self.admitted, self.least = 0, np.inf  # How many models met the hypotheses, and the least gap among them.

    def _seen(self, x: Array, scores: Scores, on_edge: bool = False) -> Found | None:
        problem = self.problem
        admitted = problem.admits(scores) & ~np.isnan(scores.gaps).any(axis=1)
        self.admitted += len({row.tobytes() for row in x[admitted]})
        self.least = min(self.least, scores.gap[admitted].min(initial=np.inf))
        for is_on_edge in (False, True) if on_edge and self.on_edge else (False,):
            failing = x[problem.fails(scores, is_on_edge)]
            if len(failing):
                awkwardness = (
                    abs(failing) + 2 * (failing != 0) + 3 * (failing % 1 != 0) + 5 * (failing * 4 % 1 != 0)
                ).sum(axis=1)
                failing = failing[np.argsort(awkwardness, kind="stable")[:8]]
                kept = failing[confirmed(problem, failing, is_on_edge)]
                if len(kept := kept if len(kept) or is_on_edge else self._mended(failing[:2])):
                    return Found(kept[0], is_on_edge)
        return None

    def _mended(self, x: Array) -> Array:
        """For models that slip between the probes: those that still fail once they meet more of them."""
        problem, self._mendings = self.problem, self._mendings - 1
        if self._mendings < 0 or not problem.size:
            return x[:0]
        with densely(problem):
            x, scores = repaired(problem, x, np.ones(x.shape, dtype=bool), -10 * problem.threshold, steps=4)
            return x[problem.fails(scores)]

    def _merit(self, scores: Scores) -> Array:
        with np.errstate(over="ignore"):
            return scores.gap + _PENALTY * self.problem.violation(scores)

    def run(self, count: int, walkers: int, steps: int) -> Found | None:
        problem, rng = self.problem, self.rng
        x = samples(problem, count if problem.size else 1, rng)
        scores = problem(x)
        if (found := self._seen(x, scores, on_edge=True)) or not walkers or not problem.size:
            return found
        # Models with equal sides are no better starts than others.
        merit = self._merit(scores) + (abs(scores.gap) < problem.threshold) * (not problem.is_vacuity)
        best = np.argsort(merit + 1e-3 * rng.random(len(x)))[: (walkers + 1) // 2]
        x = x[[*best, *rng.integers(len(x), size=walkers // 2)]]
        free = (x != 0) | (np.arange(len(x)) % 4 != 3)[:, None]  # Some keep their zeros, to stay degenerate.
        groups = np.unique(problem.layout.owners, return_inverse=True)[1]
        x, scores = (x, problem(x)) if problem.admits(scores).mean() > 0.5 else repaired(problem, x, free, steps=4)
        for number in range(steps):
            if found := self._seen(x, scores, on_edge=not number):
                return found
            x, scores = self._moved(x, free, groups, _SOFTNESS[number % len(_SOFTNESS)])
            is_tempting = (scores.gap < -problem.threshold) & ~problem.admits(scores)
            if is_tempting.any() and (number % 4 == 3 or number == steps - 1):
                x, scores = repaired(problem, x, free)
        return self._seen(x, scores)

    def _moved(self, x: Array, free: Array, groups: Array, softness: float) -> tuple[Array, Scores]:
        problem, (count, size) = self.problem, x.shape
        has_events = bool(problem.layout.traits.ops & {"probability", "indicator"})
        residuals, slopes, scales, _ = _linearised(problem, x, free, softness if has_events else 0)
        drop = abs(residuals[:, -1]) * 1.5 + 0.05
        slopes[:, :, -1] /= 1e-12 + np.linalg.norm(slopes[:, :, -1], axis=1, keepdims=True)
        repair = _step(problem, residuals, slopes, 0 * drop, 0, 1e-9)
        advance = _step(problem, residuals, slopes, 2 + 0 * drop, 1 / _STIFFNESS, 1 / _STIFFNESS) - repair
        advance /= np.maximum(abs(advance).max(axis=1, keepdims=True), 0.02)
        repair /= np.maximum(1, abs(repair).max(axis=1, keepdims=True))
        lengths = _LENGTHS * self.rng.uniform(0.5, 1.5)
        steps = x[:, None] + (repair[:, None] + lengths[:, None] * advance[:, None]) * scales[:, None]
        options = np.concatenate([x[:, None], steps, _changed(x, _CHANGES, groups, self.rng)], axis=1).clip(
            -_LARGEST, _LARGEST
        )
        scores = problem(problem.normalised(options).reshape(-1, size))
        # Equal sides are a trap: any small change makes them unequal the right way.
        merit = self._merit(scores) + 0.05 * (abs(scores.gap) < 1e-8)
        best = np.arange(count) * options.shape[1] + merit.reshape(count, -1).argmin(axis=1)
        return options.reshape(-1, size)[best], scores[best]


@contextmanager
def densely(problem: Problem) -> Iterator[None]:
    """Quantifiers are probed at many more points."""
    probes, kinds = problem.probes, (problem.is_equation, problem.is_strict)
    problem.probes = int(np.clip(_DENSE_ROOM // (1 + problem.room), 2, _DENSEST))
    try:
        yield
    finally:
        problem.probes, (problem.is_equation, problem.is_strict) = probes, kinds


def confirmed(problem: Problem, x: Array, on_edge: bool) -> Array:
    if not problem.is_probed:
        return np.ones(len(x), dtype=bool)
    with densely(problem):
        return problem.fails(problem(x), on_edge)
