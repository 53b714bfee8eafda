"""Certified Gauss-Legendre rules on the unit cube, on a product of partitions that follow a term's kinks and jumps."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce

import numpy as np

from ....theory.terms.term import Term, add, all_subterms, call
from ..arb import precision
from ..array import Array
from ..legendre import NODE_BITS, legendre_rule
from .ellipse_arrays import FEW_RHOS, MANY_RHOS, decay
from .interval_arrays import EPSILON, Intervals, between, enclose_arrays, intervals_around, is_slow, tensor_grid

MAX_ORDER = 96
_WHOLE = np.array([0.0, 1.0])
_MAX_CELLS = 60_000
_MAX_ROUNDS = 40
_SWITCH_HALVINGS = 46
# Covers the rounding of sums of up to 10^9 error terms, none of them negative.
SUM_PAD = 1 + 1e-6
_SLOWNESS = 100  # Of a function that goes through Arb.
_ROUGH_ORDERS = (10, 6, 4)  # By the number of axes that need several cells.
_WORST_SHARE, _NEARLY_AS_GOOD = 1 / 8, 1.01


@cache
def gauss_legendre(order: int) -> tuple[Intervals, Intervals]:
    """The nodes, ascending, and the weights on [0, 1]."""
    with precision(NODE_BITS):
        nodes, weights = legendre_rule(order)
        return intervals_around(nodes), intervals_around(weights)


@dataclass(frozen=True)
class Axis:
    """A Gauss rule of `order` points on each cell between `breaks`."""

    breaks: tuple[float, ...]
    order: int

    @property
    def size(self) -> int:
        return (len(self.breaks) - 1) * self.order

    def rule(self) -> tuple[Intervals, Array]:
        """The nodes, cell by cell, and their weights to within four units in the last place."""
        nodes, weights = gauss_legendre(self.order)
        breaks = np.array(self.breaks)[:, None]
        start, end = Intervals(breaks[:-1], breaks[:-1]), Intervals(breaks[1:], breaks[1:])
        placed = (start + (end - start) * nodes).clamped(breaks[:-1], breaks[1:])
        return placed.rearranged(np.ravel), (np.diff(breaks, axis=0) * weights.middle).ravel()


@dataclass(frozen=True)
class Sampled:
    """A term's `values` on the product of `axes`. What `error` bounds is said by the function that made it."""

    axes: tuple[Axis, ...]
    values: Array
    error: float

    @property
    def masses(self) -> Array:
        return self.values * reduce(np.multiply.outer, [axis.rule()[1] for axis in self.axes])


def interpolant(term: Term, names: Sequence[str], tolerance: float, points: int) -> Sampled:
    """`error` bounds the L1 distance from the term to the piecewise polynomial through the values."""
    return _sampled(term, names, tolerance, points, exactness=1)


def integral(term: Term, names: Sequence[str], tolerance: float, points: int) -> Intervals:
    """The integral over the unit cube. Sums are split, and so are products of factors in separate variables."""
    if term.op == "neg":
        return -integral(term.args[0], names, tolerance, points)
    used = [name for name in names if name in term.free]
    if not used:
        return enclose_arrays(term, {})
    if term.op == "add" and len(used) > 1:
        share = tolerance / len(term.args)
        return reduce(Intervals.__add__, (integral(part, names, share, points) for part in term.args))
    groups = independent_factors(term, [{name} for name in used])
    if len(groups) > 1:
        return reduce(Intervals.__mul__, (integral(factor, names, tolerance, points) for factor in groups))
    if 2 ** len(used) > points:
        return enclose_arrays(term, dict.fromkeys(used, Intervals(0.0, 1.0)))
    sampled = _sampled(term, used, tolerance, points, exactness=2)
    masses = sampled.masses
    total = math.fsum(masses.ravel()) if math.isfinite(sampled.error) else 0.0
    error = sampled.error + 8 * len(used) * EPSILON * float(abs(masses).sum())
    return Intervals.rounded(total - error, total + error)


def independent_factors(term: Term, blocks: Sequence[set[str]]) -> list[Term]:
    """Factors whose product is the term, such that no two use the same block of variables."""
    groups: list[tuple[set[int], Term]] = []
    for factor in _factors(term):
        touched = {i for i, block in enumerate(blocks) if block & factor.free} or {0}
        for other in [group for group in groups if group[0] & touched]:
            groups.remove(other)
            touched, factor = touched | other[0], other[1] * factor
        groups.append((touched, factor))
    return [factor for _, factor in groups] if len(groups) > 1 else [term]


def _factors(term: Term) -> list[Term]:
    match term.op:
        case "mul":
            return [factor for arg in term.args for factor in _factors(arg)]
        case "neg":
            return [add(-1), *_factors(term.args[0])]
        case "div":
            return _factors(term.args[0]) + [1 / factor for factor in _factors(term.args[1])]
        case "exp":
            return [call("exp", part) for part in _summands(term.args[0])]
        case "pow" if term.args[0].op == "E":
            return _factors(call("exp", term.args[1]))
    return [term]


def _summands(term: Term) -> list[Term]:
    varying = [arg for arg in term.args if arg.free]
    if term.op == "add":
        return [part for arg in term.args for part in _summands(arg)]
    if len(varying) == 1 and (term.op in ("neg", "mul") or (term.op == "div" and term.args[0].free)):
        inner = varying[0]
        return [call(term.op, *(part if arg is inner else arg for arg in term.args)) for part in _summands(inner)]
    return [term]


def _sampled(term: Term, names: Sequence[str], tolerance: float, points: int, exactness: int) -> Sampled:
    """With q nodes on a cell, the error is at most twice the distance from polynomials of degree `exactness`*q - 1.

    For the integral that is because the weights are positive. For the interpolant it is the theorem of Erdos and Turan.
    In several variables the errors of the axes add, as each rule has positive weights of total one.
    """
    points = points // _SLOWNESS if is_slow(term) else points
    share = tolerance / (2 * len(names))
    whole = dict.fromkeys(names, Intervals(0.0, 1.0))
    decays = [decay(term, whole, name, MANY_RHOS) for name in names]
    orders = [
        next((q for q in range(1, MAX_ORDER + 1) if found.distance(exactness * q - 1) <= share), 0) for found in decays
    ]
    if all(orders) or len(names) > 3:
        orders = [order or MAX_ORDER for order in orders]
        while math.prod(orders) > points:
            orders[int(np.argmax(orders))] -= 1
        axes = [Axis((0.0, 1.0), order) for order in orders]
        error = sum(float(found.distance(exactness * q - 1)) for found, q in zip(decays, orders, strict=True))
    else:
        axes, error = _subdivided(term, names, orders, share, points, exactness)
    rules = [axis.rule() for axis in axes]
    values = enclose_arrays(term, tensor_grid(names, [nodes for nodes, _ in rules]))
    with np.errstate(all="ignore"):
        # On each cell, the polynomial through the values' errors has the L2 norm that the rule gives it.
        squares = values.radius**2 * reduce(np.multiply.outer, [weights for _, weights in rules])
        by_cell = squares.reshape([size for axis in axes for size in (axis.size // axis.order, axis.order)])
        volumes = reduce(np.multiply.outer, [np.diff(axis.breaks) for axis in axes])
        rounding = float(np.sqrt(by_cell.sum(axis=tuple(range(1, by_cell.ndim, 2))) * volumes).sum())
        return Sampled(tuple(axes), values.middle, (2 * error + rounding) * SUM_PAD)


def _subdivided(
    term: Term, names: Sequence[str], single_orders: Sequence[int], share: float, points: int, exactness: int
) -> tuple[list[Axis], float]:
    """Halve the worst cells of the axes that one cell cannot resolve, until all is within its share or the budget."""
    rough = [j for j, order in enumerate(single_orders) if not order]
    # A few more nodes make up for the coarser choice of ellipses on many cells.
    orders = [order + order // 4 or _ROUGH_ORDERS[len(rough) - 1] for order in single_orders]
    limit = max(1, min(_MAX_CELLS, points // math.prod(orders)))
    breaks = [_WHOLE] * len(names)
    for j in rough:
        breaks[j] = _switches(term, names[j], int(limit ** (1 / len(rough))))
    errors = _cell_errors(term, names, breaks, exactness)
    for _ in range(_MAX_ROUNDS):
        finer = list(breaks)
        for j in rough:
            error = errors[j](orders[j])
            if error.sum() > share:
                worst = error >= max(error.max() * _WORST_SHARE, share / len(error))
                finer[j] = np.union1d(breaks[j], between(breaks[j]).middle[worst])
        if not _cell_count(breaks) < _cell_count(finer) <= limit:
            break
        breaks, errors = finer, _cell_errors(term, names, finer, exactness)
    for j in rough:
        allowed = max(share, _NEARLY_AS_GOOD * errors[j](orders[j]).sum())
        orders[j] = next((q for q in range(1, orders[j]) if errors[j](q).sum() <= allowed), orders[j])
    axes = [Axis(tuple(axis.tolist()), order) for axis, order in zip(breaks, orders, strict=True)]
    return axes, float(sum(error(order).sum() for error, order in zip(errors, orders, strict=True)))


def _cell_count(breaks: Sequence[Array]) -> int:
    return math.prod(len(axis) - 1 for axis in breaks)


def _cell_errors(
    term: Term, names: Sequence[str], breaks: Sequence[Array], exactness: int
) -> list[Callable[[int], Array]]:
    """For each axis, the function from its order to what each of its cells adds to the error."""
    cells = tensor_grid(names, [between(axis) for axis in breaks])
    volumes = reduce(np.multiply.outer, map(np.diff, breaks))

    def along(j: int) -> Callable[[int], Array]:
        found = decay(term, cells, names[j], FEW_RHOS)
        others = tuple(i for i in range(len(names)) if i != j)
        return lambda order: (found.distance(exactness * order - 1) * volumes).sum(axis=others)

    return [along(j) for j in range(len(names))]


def _switches(term: Term, name: str, limit: int) -> Array:
    """Breaks that shut each kink or jump that depends on this variable alone into a very thin cell."""
    breaks = _WHOLE
    for node in all_subterms(term):
        if node.free == {name} and node.op in ("floor", "ceiling", "abs", "min", "max"):
            wider = np.union1d(breaks, _breaks_of(node, name, limit))
            breaks = wider if len(wider) - 1 <= limit else breaks
    return breaks


@lru_cache(maxsize=1024)
def _breaks_of(piecewise: Term, name: str, limit: int) -> Array:
    lo, hi = _WHOLE[:1], _WHOLE[1:]
    for _ in range(_SWITCH_HALVINGS):
        middle = (lo + hi) / 2
        halves = Intervals(np.concatenate([lo, middle]), np.concatenate([middle, hi]))
        undecided = ~np.isfinite(decay(piecewise, {name: halves}, name, FEW_RHOS[:1]).sizes[0])
        if not 0 < undecided.sum() <= limit:
            break
        lo, hi = halves.lo[undecided], halves.hi[undecided]
    return np.setxor1d(lo, hi)
