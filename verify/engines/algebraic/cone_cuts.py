"""Floating-point guidance on cones: sample points, and where to cut."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations, product, repeat
from operator import lt

import numpy as np

from ....numerics.certified.array import Array
from ...kernel.cones import Cone, Poly

Edge = tuple[int, int]
Cut = tuple[int, int, int, int]

_POINTS_PER_VARIABLE = 40
_NEAR_ZERO = 1e-30
_TINY = 1e-290
_STEPS = np.array([0, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6, 1, 2])
_UNEVEN_PENALTY = 1.2
_MAX_GROUPED = 8
_ASCENTS = 5
_RATIOS = ((1, 1), (2, 1), (1, 2), (4, 1), (1, 4), (16, 1), (1, 16))
_PULL_INWARD = 0.1
_LOPSIDED = 2  # The logarithm of a ratio beyond which an even cut is too slow.
_ROUNDING, _RIDGE = 1e-9, 1e-3
_STEEPEST_TILT = 30


def present(poly: Poly) -> set[int]:
    return {i for i, n in enumerate(poly.degrees()) if n > 0}


def used_variables(cone: Cone) -> list[int]:
    found = present(cone.target.poly).union(*(present(fact.poly) for fact in cone.facts))
    for k, root in enumerate(cone.roots):
        found |= present(root.radicand) if k in found else set()
    return [i for i in cone.variables if i in found]


class Terms:
    """A polynomial, for evaluation at points that are given by their logarithms."""

    def __init__(self, poly: Poly) -> None:
        numbers = list(map(int, poly.coeffs()))
        self.powers = np.array([list(map(int, monomial)) for monomial in poly.monoms()])
        self.sizes = np.array([math.log(abs(c)) for c in numbers])
        self.signs = np.array([1.0 if c > 0 else -1.0 for c in numbers])

    def at(self, logs: Array) -> tuple[Array, Array]:
        """Each term's share of the sum of their absolute values, with its sign, and the logarithm of that sum."""
        sizes = logs @ self.powers.T + self.sizes
        top = sizes.max(axis=1, keepdims=True)
        shares = np.exp(sizes - top)
        total = shares.sum(axis=1, keepdims=True)
        return shares * self.signs / total, (top + np.log(total))[:, 0]


def edges_of(cone: Cone) -> list[Edge]:
    """Pairs of variables to compare. If the cone is homogeneous in a group of them alone, no pair leaves the group."""
    used = used_variables(cone)
    weights = np.zeros((len(cone.generators), 2 ** len(used[:_MAX_GROUPED])))
    weights[used[:_MAX_GROUPED]] = np.array(list(product((0, 1), repeat=len(used[:_MAX_GROUPED])))).T
    spreads = []
    for k, (radicand, degree) in reversed(list(enumerate(cone.roots))):
        degrees = Terms(radicand).powers @ weights
        weights[k] = degrees[0] / degree
        if k in present(cone.target.poly):
            spreads.append(np.ptp(degrees, axis=0))
    spreads += (np.ptp(Terms(poly).powers @ weights, axis=0) for poly, _ in (cone.target, *cone.facts))
    groups = weights[:, sum(spreads) < _ROUNDING]
    return [(i, j) for i, j in combinations(used, 2) if (groups[i] == groups[j]).all()]


@lru_cache(maxsize=16)
def _spread(count: int) -> Array:
    """Corners, midpoints of edges, and random points, many of them close to a face."""
    rng, corners, size = np.random.default_rng(0), np.eye(count), _POINTS_PER_VARIABLE * count
    scattered = rng.random((size, count)) ** rng.choice([1, 2, 6], (size, 1))
    points = np.vstack([corners, *(a + b for a, b in combinations(corners, 2)), np.ones(count), scattered])
    return np.log(np.maximum(points / points.max(axis=1, keepdims=True), _NEAR_ZERO))


def samples(cone: Cone) -> Array:
    """The logarithms of every generator, at points of the cone that seem to meet its facts."""
    used = used_variables(cone)
    points = _spread(max(1, len(used)))
    logs = np.zeros((len(points), len(cone.generators)))
    logs[:, used] = points[:, : len(used)]
    for k, (radicand, degree) in reversed(list(enumerate(cone.roots))):
        shares, scale = Terms(radicand).at(logs)
        logs[:, k] = (scale + np.log(np.maximum(shares.sum(axis=1), _TINY))) / degree
    for fact in cone.facts:
        logs = logs[Terms(fact.poly).at(logs)[0].sum(axis=1) >= 0] if len(logs) else logs
    return logs


def _most_doubtful(terms: Terms, logs: Array, used: list[int]) -> Array:
    """A point, not too near a face, where the negative terms come closest to outweighing the positive ones."""

    def best(points: Array) -> Array:
        negative = -np.minimum(terms.at(points)[0], 0).sum(axis=1)
        odds = np.log((negative + _TINY) / (np.abs(1 - negative) + _TINY))
        return points[(odds - _PULL_INWARD * points[:, used].var(axis=1)).argmax()]

    point, powers = best(logs), terms.powers[:, used]
    for _ in range(_ASCENTS):
        shares = terms.at(point[None])[0][0]
        weights, down, up = np.abs(shares), np.maximum(-shares, 0) + _TINY, np.maximum(shares, 0) + _TINY
        slope = (down / down.sum() - up / up.sum()) @ powers
        slope -= 2 * _PULL_INWARD * (point[used] - point[used].mean()) / len(used)
        centred = powers - weights @ powers
        step = np.zeros(len(point))
        step[used] = np.linalg.solve(centred.T @ (centred * weights[:, None]) + _RIDGE * np.eye(len(used)), slope)
        point = best(point + np.outer(_STEPS, step / max(_ROUNDING, np.abs(step).max())))
    return point


def by_curvature(cone: Cone, edges: list[Edge], splits: dict[Cut, tuple[Cone, Cone]]) -> Cut:
    """Cut the edge along which the target bends upward most, at its most doubtful point."""
    terms, used, logs = Terms(cone.target.poly), used_variables(cone), samples(cone)
    if not len(logs):
        return *edges[0], 1, 1
    point = _most_doubtful(terms, logs[:: -max(1, len(terms.sizes) // 100)], used)
    mixed = terms.powers.T @ (terms.powers * terms.at(point[None])[0].T)
    i, j = min(edges, key=lambda edge: mixed[edge])
    i, j = (i, j) if point[i] > point[j] else (j, i)
    tilt = point[i] - point[j]
    return (i, j, int(math.exp(min(tilt, _STEEPEST_TILT)) / 2), 1) if tilt > _LOPSIDED else (min(i, j), max(i, j), 1, 1)


def negative_share(cone: Cone) -> float:
    coefficients = cone.target.poly.coeffs()
    return sum(map(lt, coefficients, repeat(0))) / max(1, len(coefficients))


def by_counting(cone: Cone, edges: list[Edge], splits: dict[Cut, tuple[Cone, Cone]]) -> Cut:
    """Take the even cut that leaves the fewest negative coefficients."""
    return min(splits, key=lambda cut: sum(negative_share(half) ** 2 for half in splits[cut]))


def separating(wrong: Array, logs: Array, edges: list[Edge], turn: int) -> Cut:
    """Each row of `wrong` marks the points where one move fails. Cut so that some move nearly works on each side."""
    edges = edges[turn % len(edges) :] + edges[: turn % len(edges)]

    def failures(cut: Cut) -> float:
        i, j, p, q = cut
        tilt = logs[:, i] - logs[:, j] - math.log(p / q)
        left = (wrong[:, side].sum(axis=1).min() for side in (tilt >= -_ROUNDING, tilt <= _ROUNDING))
        return sum(map(math.sqrt, left)) * (1 if p == q else _UNEVEN_PENALTY)

    return min(((*edge, *ratio) for ratio in _RATIOS for edge in edges), key=failures)


Strategy = Callable[[Cone, list[Edge], dict[Cut, tuple[Cone, Cone]]], Cut]
