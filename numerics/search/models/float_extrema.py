"""Floats for terms with cases, and for extrema and sums under a condition."""

import math
import operator
from functools import reduce
from itertools import repeat

import numpy as np

from ....theory.terms.term import Term
from .averages import observed
from .bound_variables import FAR, NEAR, PROBES, enumerated, has_limit, picked, probed
from .families import UnsupportedError, widened
from .float_conditions import TOLERANCE, lowest_along
from .float_operations import rank_of, zero
from .layout_values import Batch, Bound, Value, evaluates, is_fixed


@evaluates("indicator")
def _indicator(batch: Batch, node: Term, bound: Bound) -> Value:
    if batch.softness and not is_fixed(margin := batch.value(node.args[0], bound)):
        is_close = (abs(margin) < 10 * TOLERANCE) | (abs(margin) == 1) | (node.args[0].op in ("==", "!="))
        return batch.xp.where(is_close, (margin > 0) + 0 * margin, 0.5 + 0.5 * batch.xp.tanh(margin / batch.softness))
    return observed(batch, node.args[0], bound)[0]


@evaluates("Piecewise")
def _by_cases(batch: Batch, node: Term, bound: Bound) -> Value:
    margin, rank = batch.value(node.args[1], bound), rank_of(node)
    if is_fixed(margin) and margin > 0:
        return batch.value(node.args[0], bound)
    other = batch.value(node.args[2], bound) if len(node.args) == 3 else zero(batch, node) + math.nan
    if is_fixed(margin):
        return other + 0 * margin
    return batch.xp.where(
        widened(margin > 0, rank),
        batch.value(node.args[0], bound) + widened(0 * margin, rank),
        other + widened(0 * margin, rank),
    )


@evaluates("SumOver", "ProductOver", "Sup", "Inf", "MaxOver", "MinOver")
def _aggregate(batch: Batch, node: Term, bound: Bound) -> Value:
    ways, xp, rank = enumerated(batch, node, bound), batch.xp, rank_of(node)
    way = {"Sup": 1, "MaxOver": 1, "Inf": -1, "MinOver": -1}.get(node.op, 0)
    if ways is None and way:
        return _attained(batch, node, bound, way)
    if ways is None:
        raise UnsupportedError("the range is not finite")
    empty = -way * math.inf if way else zero(batch, node) if node.op == "SumOver" else 1
    parts = [(batch.value(node.args[0], inner), margin) for inner, margin in ways]
    batch.require_room([x for x, _ in parts], repeat(rank))
    values = [x if is_fixed(m) else xp.where(widened(m > 0, rank), x + widened(0 * m, rank), empty) for x, m in parts]
    if not way:
        return reduce(operator.add if node.op == "SumOver" else operator.mul, values, empty)
    if all(map(is_fixed, values)):
        best = way * max((way * x for x in values), default=-math.inf) + 0 * sum(values)
    else:
        best = reduce(xp.maximum if way == 1 else xp.minimum, [batch.array(x) if is_fixed(x) else x for x in values])
    if node.op in ("Sup", "Inf") and node.free.isdisjoint(bound) and has_limit(batch, node, bound):
        far = batch.array(batch.value(node.args[0], {node.args[1].name: FAR}))
        batch.limits[node] = xp.where(way * (far - best) > NEAR, far, np.nan)
        best = xp.where(way * (far - best) > NEAR, far, best)
    if node.op in ("Sup", "Inf") and (not values or not all(is_fixed(margin) for _, margin in parts)):
        batch.needs.append(xp.where(xp.isinf(batch.array(best)), -1, batch.array(1)))
    return best + 0 * best


def _attained(batch: Batch, node: Term, bound: Bound, way: int) -> Value:
    """An extremum over a continuum is at a point that the model picks, and no probe may do better."""
    body, variable, condition = node.args
    outer = [bound[name] for name in sorted(node.free & bound.keys())]
    if all(map(is_fixed, outer)) and not node.sort.random:
        inner = picked(batch, node, bound, (node, *outer))
        batch.needs.append(batch.array(batch.value(condition, inner)))
        best, anchors = batch.value(body, inner), [inner[variable.name]]
    else:
        best, anchors, batch.is_rough = None, [], True
    key, (inner, margin) = ("probe", batch.depth), probed(batch, node, bound, 0, anchors)
    batch.depth += 1
    heights = batch.xp.where(
        batch.array(margin) > 0,
        way * batch.value(body, inner) + 0 * batch.along(key, np.zeros(PROBES * batch.probes)),
        -1e12,
    )
    batch.depth -= 1
    if best is None:
        return -way * lowest_along(batch, -heights, [key])
    batch.needs.append((way * best - heights) / (1 + abs(best) + abs(heights)))
    return best
