"""Floats for sums, integrals and expectations."""

import math
import operator
from collections.abc import Iterable
from functools import cache, reduce
from itertools import product, repeat

import numpy as np

from ....theory.terms.term import Term
from ...certified.array import Array
from .families import UnsupportedError, squared, widened
from .float_operations import rank_of, zero
from .layout import Draw
from .layout_values import Batch, Bound, Value, evaluates, is_fixed, meaning

MAX_TERMS, _TAIL_TERMS = 200, 100
_PANELS, _NODES = 6, 6
_VANISHED = 1e-7  # The last term of a series, or the far end of an integral, must be this small.
_SAME, _MAX_CONDITIONS = 1e-10, 64


def summed(batch: Batch, x: Value, key: object, rank: int) -> Array:
    return x.sum(axis=-1 - rank - batch.axes[key], keepdims=True)


def _tail(batch: Batch, node: Term, bound: Bound, start: int, way: int) -> Value:
    key, rank = ("range", batch.depth), rank_of(node)
    batch.depth, batch.is_rough = batch.depth + 1, True
    k = batch.along(key, start + way * np.arange(_TAIL_TERMS))
    terms = batch.value(node.args[0], {**bound, node.args[1].name: k}) + widened(0 * k, rank)
    batch.depth -= 1
    terms = terms if node.op == "Sum" else batch.xp.log(terms)
    last = widened(k == start + way * (_TAIL_TERMS - 1), rank)
    batch.needs.append(_VANISHED * 1000 - batch.xp.sqrt(summed(batch, squared(batch.xp, terms * last, rank), key, 0)))
    return summed(batch, terms, key, rank) if node.op == "Sum" else batch.xp.exp(summed(batch, terms, key, rank))


@evaluates("Sum", "Product")
def _series(batch: Batch, node: Term, bound: Bound) -> Value:
    (body, variable), xp, rank = node.args[:2], batch.xp, rank_of(node)
    low, high = (batch.value(end, bound) for end in node.args[2:])
    join, empty = (operator.add, zero(batch, node)) if node.op == "Sum" else (operator.mul, 1)
    if is_fixed(low) and is_fixed(high):
        if math.isnan(low + 0 * min(high, 0)) or MAX_TERMS < high - low < math.inf:
            raise UnsupportedError("the sum is too long")
        first = int(low) if low > -math.inf else int(min(high, batch.layout.first))
        last = int(high) if high < math.inf else max(first, batch.layout.horizon + 1)
        parts = [batch.value(body, {**bound, variable.name: k}) for k in range(first, last + 1)]
        parts += [_tail(batch, node, bound, last + 1, 1)] if high == math.inf else []
        parts += [_tail(batch, node, bound, first - 1, -1)] if low == -math.inf else []
        batch.require_room(parts, repeat(rank))
        return reduce(join, parts) if parts else empty
    # Limits that differ across the outcomes must stay within the model's own range.
    first, last = int(low) if is_fixed(low) else 0, int(high) if is_fixed(high) else max([3, *batch.layout.counts])
    batch.needs += [x for x in (low - first, last - high) if not is_fixed(x)]
    value = empty
    for k in range(first, min(last, first + MAX_TERMS) + 1):
        inside = widened(batch.array(k) * 0 + k >= low, rank) & widened(batch.array(k) <= high, rank)
        term = batch.value(body, {**bound, variable.name: k})
        batch.require_room([value, term], repeat(rank))
        value = join(value, xp.where(inside, term, empty))
    return value


@cache
def _unit_rule() -> tuple[Array, Array]:
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    return ((np.arange(_PANELS)[:, None] + (nodes + 1) / 2) / _PANELS).ravel(), np.tile(weights / 2 / _PANELS, _PANELS)


@evaluates("Integral")
def _integral(batch: Batch, node: Term, bound: Bound) -> Value:
    key, rank = ("range", batch.depth), rank_of(node)
    low, high = (batch.value(end, bound) for end in node.args[2:])
    u, weights = (batch.along(key, values) for values in _unit_rule())
    is_far = [is_fixed(end) and math.isinf(end) for end in (low, high)]
    if all(is_far):
        x, weights = (
            math.copysign(1, high) * (1 / (1 - u) - 1 / u),
            weights * math.copysign(1, high) * ((1 - u) ** -2 + u**-2),
        )
    elif any(is_far):
        start, way = (high, math.copysign(1, low)) if is_far[0] else (low, math.copysign(1, high))
        x, weights = start + way * u / (1 - u), weights * (-way if is_far[0] else way) / (1 - u) ** 2
    else:
        x, weights = low + (high - low) * u, weights * (high - low)
    batch.depth, batch.is_rough = batch.depth + 1, True
    terms = batch.value(node.args[0], {**bound, node.args[1].name: x}) * widened(weights, rank)
    batch.depth -= 1
    if any(is_far):
        ends = (u > 0.99) | (u < 0.01) if all(is_far) else u > 0.99
        batch.needs.append(_VANISHED - summed(batch, squared(batch.xp, terms, rank) * ends, key, 0))
    return summed(batch, terms, key, rank)


def averaged(batch: Batch, x: Value, rank: int = 0, kept: Iterable[Draw] = ()) -> Value:
    for draw in batch.draws_of(x, rank):
        if draw not in kept:
            x = summed(batch, x * widened(batch.chances(draw), rank), draw, rank)
    return x


def revealed(batch: Batch, time: Value) -> list[Draw]:
    """Each filtration learns a draw at the time of its first index, and never one that has none."""
    if not is_fixed(time):
        raise UnsupportedError("the time is not fixed")
    return [draw for draw in batch.axes if isinstance(draw, Draw) and draw.indices and draw.indices[0] <= time]


def observed(batch: Batch, term: Term, bound: Bound) -> tuple[Value, int]:
    """A number, a vector or a matrix, or an event's indicator; and its rank."""
    value = batch.value(term, bound)
    if term.sort.kind == "truth":
        return (int(value > 0) if is_fixed(value) else (value > 0) + 0 * value), 0
    if not term.sort.is_linear:
        raise UnsupportedError(f"{term} cannot be observed")
    return value, rank_of(term)


def conditioned(batch: Batch, x: Value, rank: int, conditions: Iterable[Term], bound: Bound) -> Value:
    times = [batch.value(term, bound) for term in conditions if term.sort.kind == "algebra"]
    seen = [observed(batch, term, bound) for term in conditions if term.sort.kind != "algebra"]
    kept = [draw for time in times for draw in revealed(batch, time)]
    draws = [draw for draw in dict.fromkeys(d for y in seen for d in batch.draws_of(*y)) if draw not in kept]
    if not draws or is_fixed(x):
        return averaged(batch, x, rank, kept)
    counts = [len(batch.chances(draw)) for draw in draws]
    if math.prod(counts) > _MAX_CONDITIONS:
        raise UnsupportedError("the conditions have too many outcomes")
    value = 0
    for outcome in product(*map(range, counts)):
        here = reduce(
            operator.mul, (batch.along(d, np.arange(n) == k) for d, n, k in zip(draws, counts, outcome, strict=True))
        )
        agrees = 1 + 0 * here
        for y, own in seen:
            level = reduce(lambda part, draw: summed(batch, part, draw, own), draws, y * widened(here, own))  # noqa: B023
            agrees = agrees * (squared(batch.xp, y - level, own) < _SAME**2)
        part = averaged(batch, batch.xp.where(widened(agrees > 0, rank), x, 0), rank, kept)
        mean = part / widened(averaged(batch, agrees, 0, kept), rank)
        value = value + batch.xp.where(widened(here > 0, rank), mean, 0)
    return value


@evaluates("mean")
def _mean(batch: Batch, node: Term, bound: Bound) -> Value:
    if other := meaning(node):
        return batch.value(other, bound)
    return conditioned(batch, batch.value(node.args[0], bound), rank_of(node), node.args[1:], bound)
