"""Statements in floats: each as conditions that a descent can follow, and as one margin."""

import math
import operator
from collections.abc import Callable, Iterator
from functools import cache, reduce
from itertools import combinations, product, repeat
from typing import Literal, NamedTuple

import numpy as np

from ....theory.terms.propositions import conjunction, conjuncts
from ....theory.terms.sorted_operations import RELATIONS
from ....theory.terms.term import Term, applied_to, call, is_infinite, num, signed_terms
from ...certified.array import Array
from .averages import MAX_TERMS, averaged, conditioned, observed, revealed
from .batch import Batch, Bound, Value, evaluates, is_fixed, meaning
from .families import ConvexSet, Listed, UnsupportedError, squared, widened
from .functions import FunctionFloats
from .operations import asymmetry, rank_of, singular_values, spectrum, zero
from .traits import is_unbounded

TOLERANCE = 1e-10
_FLOOR = 1e-3  # Differences are relative to the sides, plus this.
_PROBES, _NEAR = 32, 1e-4
_MAX_INDEPENDENT = 6
_FAR_GEOMETRIC, _FAR_HARMONIC = 20, 10**5
_FAR = 10**14  # An index at which a sequence is at its limit.


class Row(NamedTuple):
    """`value` must be zero, at least zero, or above zero, in every entry."""

    value: Value
    op: Literal["==", ">=", ">"]
    rank: int = 0


def least(batch: Batch, margins: list[Value]) -> Value:
    """The margin of a conjunction: one that is false outweighs one that is undefined."""
    numbers = [x for x in margins if is_fixed(x)]
    arrays, xp = [x for x in margins if not is_fixed(x)], batch.xp
    fixed = min([x for x in numbers if x < 0] or [x for x in numbers if math.isnan(x)] or numbers or [1.0])
    if not arrays:
        return fixed
    if len(arrays) == 1 and fixed == 1:
        return arrays[0]
    batch.require_room(arrays, repeat(0))
    arrays += [batch.array(fixed)] if fixed != 1 else []
    lowest = reduce(xp.fmin, arrays)
    return xp.where(lowest < 0, lowest, reduce(xp.minimum, arrays))


def lowest_along(batch: Batch, margin: Value, keys: list[object]) -> Value:
    axes, xp = tuple(-1 - batch.axes[key] for key in keys if batch.varies(margin, key)), batch.xp
    if not axes:
        return margin
    lowest = xp.amin(xp.nan_to_num(margin, nan=1.0), axis=axes, keepdims=True)
    return xp.where(lowest < 0, lowest, xp.amin(margin, axis=axes, keepdims=True))


def margin_of(batch: Batch, rows: list[Row]) -> Value:
    margins = []
    for value, op, rank in rows:
        if rank:
            axes = tuple(range(-rank, 0))
            value = batch.xp.amax(abs(value), axis=axes) if op == "==" else batch.xp.amin(value, axis=axes)
        margin = TOLERANCE - abs(value) if op == "==" else value + (TOLERANCE if op == ">=" else -TOLERANCE)
        margins.append(math.copysign(1.0, margin) if is_fixed(margin) and not math.isnan(margin) else margin)
    return least(batch, margins)


def _size(batch: Batch, x: Value, rank: int) -> Value:
    return batch.xp.sqrt(squared(batch.xp, x, rank)) if rank else abs(x)


_signed_terms = cache(signed_terms)


def _relation(batch: Batch, node: Term, bound: Bound, floor: float) -> list[Row]:
    op, rank = node.op, rank_of(node.args[0])
    if any(map(is_infinite, node.args)):
        return _finiteness(batch, next(x for x in node.args if not is_infinite(x)), bound)
    if not node.args[0].sort.is_linear:
        raise UnsupportedError("such things are not compared in floats")
    parts = [[batch.value(part, bound) for part in _signed_terms(side)] for side in node.args]
    batch.require_room([*parts[0], *parts[1]], repeat(rank))
    left, right = (reduce(operator.add, side) for side in parts)
    scale = floor + sum(_size(batch, part, rank) for side in parts for part in side)
    gap = (right - left if "<" in op else left - right) / widened(scale, rank)
    if op in ("==", "!="):
        return [Row(gap, "==", rank) if op == "==" else Row(_size(batch, gap, rank), ">")]
    if not rank:
        return [Row(gap, ">=" if "=" in op else ">")]
    skews = [asymmetry(batch, side) for side in (left, right)]
    rows = [Row(batch.xp.where(skew < TOLERANCE, 1, -skew), ">=") for skew in skews]
    return [Row(spectrum(batch, gap), ">=" if "=" in op else ">", 1), *rows]


def _finiteness(batch: Batch, term: Term, bound: Bound) -> list[Row]:
    """What would have made the model inadmissible makes this statement fail."""
    needs, batch.needs = batch.needs, []
    value = batch.value(term, {**bound, **{name: batch.value(x, bound) for x in term.symbols if (name := x.name)}})
    rows = [Row(1 + 0 * value, ">="), *(Row(batch.xp.clip(need, -1, None), ">=") for need in batch.needs)]
    batch.needs = needs
    return rows


def _extremes(batch: Batch, node: Term, bound: Bound, floor: float) -> list[Row] | None:
    """For a property of a function from one of the families."""
    function, *rest = batch.values(node, bound)
    if not isinstance(function, FunctionFloats) or function.taken or any(x.sort.kind == "set" for x in node.args):
        return None
    op, output, limit = node.op, function.outputs[0], rest[0] if rest else 0
    if op == "lipschitz" and len(function.outputs) > 1:
        if output.ridges or output.square is not None:
            return None
        gradients = [part.extreme_gradients()[0] for part in function.outputs]
        sizes = singular_values(batch, batch.stacked(gradients, -2))[..., :1]
    elif op in ("lipschitz", "increasing", "decreasing"):
        slopes = batch.stacked(output.extreme_gradients(), -2)
        sizes = _size(batch, slopes, 1) if op == "lipschitz" else slopes[..., 0]
    else:
        sizes = spectrum(batch, batch.stacked(output.extreme_hessians(), -3))
        sizes = sizes.reshape((*sizes.shape[:-2], -1))
    limit = widened(limit, 1)
    gap = (
        limit - abs(sizes)
        if op in ("lipschitz", "smooth")
        else -sizes
        if op in ("concave", "decreasing")
        else sizes - limit
    )
    return [Row(gap / (floor + abs(limit) + batch.xp.clip(abs(sizes), None, 10)), ">=", 1)]


def _signatures(batch: Batch, x: Value, rank: int) -> list[Value]:
    """A few bounded functions of a variable, whose means tell laws apart."""
    x = batch.array(x) if is_fixed(x) else x
    if rank:
        count = math.prod(x.shape[-rank:])
        x = (x.reshape((*x.shape[:-rank], count)) * batch.array(np.sqrt(np.arange(2.0, count + 2)))).sum(axis=-1)
    return [batch.xp.sin(rate * x + 1) for rate in (0.7, 1.9)] + [batch.xp.tanh(x / 5)]


def _terms(batch: Batch, term: Term) -> list[Term]:
    if term.sort.kind != "sequence":
        return [term]
    last = min(max([2, *batch.layout.counts]), _MAX_INDEPENDENT)
    return [part for k in range(1, last + 1) for part in _terms(batch, applied_to(term, num(k)))]


def _independence(batch: Batch, node: Term, bound: Bound) -> list[Row]:
    terms = [part for arg in node.args for part in _terms(batch, arg) if part.sort.kind not in ("algebra", "function")]
    variables = [observed(batch, term, bound) for term in terms]
    rows = [
        Row(averaged(batch, probe, 0, revealed(batch, batch.value(arg, bound))) - averaged(batch, probe), "==")
        for arg in node.args
        if arg.sort.kind == "algebra"
        for variable in variables
        for probe in _signatures(batch, *variable)
    ]
    supports = [batch.draws_of(*variable) for variable in variables]
    if sum(map(len, supports)) == len({draw for support in supports for draw in support}):
        return rows
    batch.require_room(*zip(*variables, strict=True))
    probes = [[x - averaged(batch, x) for x in _signatures(batch, *v)[:2]] for v in variables[:_MAX_INDEPENDENT]]
    groups = (group for size in range(2, len(probes) + 1) for group in combinations(probes, size))
    products = (p for group in groups for p in (product(*group) if len(group) == 2 else zip(*group, strict=True)))
    return rows + [Row(averaged(batch, reduce(operator.mul, factors)), "==") for factors in products]


def _law(batch: Batch, node: Term, bound: Bound, floor: float) -> list[Row] | None:
    op, first = node.op, node.args[0]
    if op == "iid":
        terms = _terms(batch, first)
        alike = [call("same_law", terms[0], term) for term in terms[1:2] if term.sort.kind != "function"]
        return [row for part in (call("independent", first), *alike) for row in rows_of(batch, part, bound, floor)]
    if op == "independent":
        return _independence(batch, node, bound)
    if first.sort.kind in ("sequence", "function"):
        return [] if op == "known" else None
    x, rank = observed(batch, first, bound)
    if op == "known":
        return [Row(x - conditioned(batch, x, rank, node.args[1:], bound), "==", rank)]
    if op == "same_law":
        pairs = zip(_signatures(batch, x, rank), _signatures(batch, *observed(batch, node.args[1], bound)), strict=True)
        return [Row(averaged(batch, a) - averaged(batch, b), "==") for a, b in pairs]
    draws, mean = batch.draws_of(x), averaged(batch, x)
    is_normal = bool(draws) and all(batch.layout.sources[draw.source].kind == "normal" for draw in draws)
    variance, stated = averaged(batch, (x - mean) ** 2), batch.value(node.args[-1], bound)
    if op == "normal":
        rows = [Row(mean - batch.value(node.args[1], bound), "=="), Row((variance - stated) / (1 + abs(stated)), "==")]
        return [*rows, Row(stated if is_normal else -1, ">")]
    if not is_normal and not batch.layout.choose("Hoeffding", [True], [True], [True] * 5 + [False]):
        return None
    if not is_normal and not is_fixed(x):
        variance = (lowest_along(batch, x, [*draws]) + lowest_along(batch, -x, [*draws])) ** 2 / 4
    return [Row((stated**2 - variance) / (floor + stated**2 + variance), ">=")]


class Described(NamedTuple):
    condition: Term
    variable: Term
    bound: Bound


@evaluates("set")
def _described(batch: Batch, node: Term, bound: Bound) -> Value:
    condition, z = node.args
    if condition.op == "<=" and z.name not in condition.args[1].free and not z.sort.whole:
        size, radius = condition.args[0], batch.array(batch.value(condition.args[1], bound))
        if (
            size.op in ("norm", "abs", "frobenius", "pnorm")
            and size.args[0] is z
            and all(map(is_infinite, size.args[1:]))
        ):
            return ConvexSet(batch.xp, "cube" if size.op == "pnorm" else "ball", rank_of(z), zero(batch, z), radius)
    return Described(condition, z, bound)


def _membership(batch: Batch, node: Term, bound: Bound, floor: float) -> list[Row]:
    (x, members), rank = batch.values(node, bound), rank_of(node.args[0])
    if isinstance(members, Described):
        return rows_of(batch, members.condition, {**members.bound, members.variable.name: x}, floor)
    if isinstance(members, ConvexSet):
        x = batch.array(x) if is_fixed(x) else x
        return [
            Row(x - members.projection(x), "==", rank) if members.kind == "hyperplane" else Row(members.room(x), ">=")
        ]
    if not node.args[0].sort.is_linear:
        return [Row(1 if any(x is member for member in members.members) else -1, ">=")]
    if len(members.members) == 1:
        return [Row(x - members.members[0], "==", rank)]
    return [Row(least(batch, [_size(batch, x - member, rank) for member in members.members]), "==")]


@evaluates("card")
def _count(batch: Batch, node: Term, bound: Bound) -> int:
    return len(_distinct(batch, batch.value(node.args[0], bound), rank_of_members(node.args[0])))


def rank_of_members(members: Term) -> int | None:
    return len(members.sort.inner.size) if members.sort.inner.is_linear else None


def _distinct(batch: Batch, members: Value, rank: int | None) -> list[Value]:
    if not isinstance(members, Listed):
        raise UnsupportedError("the set is not finite")
    for a, b in combinations(members.members, 2) if rank is not None else ():
        if not is_fixed(gap := _size(batch, a - b, rank or 0) - _FLOOR):
            batch.needs.append(gap)
    return members.members


def _in_the_tail(batch: Batch) -> list[int]:
    """An index at which a tail is near its limit, and yet apart from it in floats."""
    layout = batch.layout
    if not layout.decay or layout.recurrences:
        return []
    return [layout.horizon + (_FAR_GEOMETRIC if layout.decay == "geometric" else _FAR_HARMONIC)]


def _integers(batch: Batch, variable: Term, condition: Term, bound: Bound) -> list[int]:
    lows, highs = [], []
    for fact in (fact for fact in conjuncts(condition) if fact.op in ("<=", "<", ">=", ">")):
        small, large = fact.args if "<" in fact.op else fact.args[::-1]
        for own, other, found in ((large, small, lows), (small, large, highs)):
            if own is variable and variable.name not in other.free and is_fixed(end := batch.value(other, bound)):
                found.append(end)
    first, last = batch.layout.window if batch.layout.is_unbounded else (0, max([3, *batch.layout.counts]))
    low = max(lows, default=min([first, *highs]))
    high = min(highs, default=max(last, low + 2))
    if not high - low < MAX_TERMS:
        raise UnsupportedError("the range is too long")
    return [*range(math.ceil(low), math.floor(high) + 1), *([] if highs else _in_the_tail(batch))]


def enumerated(batch: Batch, binder: Term, bound: Bound) -> list[tuple[Bound, Value]] | None:
    """Each value of the variable that may meet the condition, with the condition's margin. None for a continuum."""
    _, variable, condition = binder.args
    facts, values = conjuncts(condition), None
    for fact in (fact for fact in facts if fact.op == "in" and fact.args[0] is variable):
        if isinstance(members := batch.value(fact.args[1], bound), Listed):
            is_counted = binder.op in ("SumOver", "ProductOver")
            values = _distinct(batch, members, rank_of_members(fact.args[1])) if is_counted else members.members
            values = [*values, *_in_the_tail(batch)] if members.goes_on else values
            condition = _without(facts, fact)
    if values is None and variable.sort.whole:
        values = _integers(batch, variable, condition, bound)
    if values is None:
        return None
    ways = [(inner, batch.value(condition, inner)) for x in values if (inner := {**bound, variable.name: x})]
    return [(inner, margin) for inner, margin in ways if not is_fixed(margin) or margin > 0]


@cache
def _without(facts: tuple[Term, ...], fact: Term) -> Term:
    return conjunction(*(other for other in facts if other is not fact))


@cache
def _cloud(count: int, place: int, sizes: tuple[int, ...]) -> tuple[Array, Array, Array]:
    """Points on many scales, fractions from 0 to 1, and small steps."""
    rng = np.random.default_rng(place)
    scales = rng.choice([0.3, 1, 1, 1, 3, 3, 10, 300], size=(count, *[1] * len(sizes)))
    points = rng.normal(size=(count, *sizes)) * scales
    points[:3] = np.array([0, 300, -300]).reshape(3, *[1] * len(sizes)) * points[3] / (1e-9 + abs(points[3]).max())
    fractions = rng.random(count)
    fractions[:2] = 0, 1
    steps = np.repeat(rng.normal(size=(count // 2, *sizes)), 2, axis=0) * np.resize([1, -1], count).reshape(
        scales.shape
    )
    return points, fractions, steps * np.repeat(np.resize([_NEAR, 0.3, _NEAR, 0], count // 2), 2).reshape(scales.shape)


def probed(batch: Batch, binder: Term, bound: Bound, place: int, anchors: list[Value]) -> tuple[Bound, Value]:
    """The variable at many points along one axis: some beside the model's own points, and most within the range."""
    (_, variable, condition), xp, key, rank = binder.args, batch.xp, ("probe", batch.depth), rank_of(binder.args[1])
    if not variable.sort.is_linear:
        raise UnsupportedError(f"there are no probes for {variable.sort}")
    count, sizes = _PROBES * batch.probes, tuple(map(int, batch.layout.sized(variable.sort).size))
    x, fraction, steps = (batch.along(key, values) for values in _cloud(count, place, sizes))
    batch.is_probed = True
    kin = [s for s in batch.layout.traits.symbols.values() if s.sort == variable.sort and s.name not in bound and rank]
    anchors = anchors or [batch.value(s, {}) for s in kin or _arguments(batch, variable)]
    turn = batch.along(key, (np.arange(count) // 4 + place) % (2 * max(len(anchors), 1)) - (np.arange(count) < 4) * 99)
    for number, anchor in enumerate(anchors):
        x = xp.where(widened(turn == 2 * number + 1, rank), anchor + steps, x)
    low = high = None
    for fact in conjuncts(condition):
        if fact.op == "in" and isinstance(members := batch.value(fact.args[1], bound), ConvexSet):
            x = members.projection(x)
        elif fact.op in ("<=", "<", ">=", ">"):
            small, large = fact.args if "<" in fact.op else fact.args[::-1]
            low = (
                batch.value(small, bound) if large is variable and not rank and variable.name not in small.free else low
            )
            high = (
                batch.value(large, bound)
                if small is variable and not rank and variable.name not in large.free
                else high
            )
            if small.op == "norm" and small.args[0] is variable and variable.name not in large.free:
                x = ConvexSet(xp, "ball", 1, 0 * x, batch.array(batch.value(large, bound))).projection(x)
    if low is not None and high is not None:
        x = xp.where((low < x) & (x < high) & (turn % 2 == 1), x, low + (high - low) * fraction)
    elif low is not None or high is not None:
        x = low + abs(x - low) if low is not None else high - abs(x - high)
    inner = {**bound, variable.name: x}
    return inner, batch.value(condition, inner)


def _arguments(batch: Batch, variable: Term) -> list[Term]:
    """The real symbols at which functions are taken."""
    traits = batch.layout.traits
    found = (node.args[1] for node in traits.nodes if node.op in ("apply", "grad"))
    return [x for x in dict.fromkeys(found) if x.sort == variable.sort and traits.symbols.get(x.name) is x]


def _where(batch: Batch, condition: Value, rows: list[Row]) -> list[Row]:
    if is_fixed(condition):
        return rows if condition > 0 else []
    arrays = [Row(batch.array(value) if is_fixed(value) else value, op, rank) for value, op, rank in rows]
    return [Row(batch.xp.where(widened(condition > 0, n), x, float(op != "==")), op, n) for x, op, n in arrays]


def _universal(batch: Batch, node: Term, bound: Bound, floor: float, place: int = 0) -> Iterator[Row]:
    """Quantifiers in a row share one axis of probes."""
    if node.op != "forall":
        batch.depth += bool(place)
        rows = rows_of(batch, node, bound, floor)
        batch.depth -= bool(place)
        yield from rows
        return
    ways = enumerated(batch, node, bound)
    for inner, condition in [probed(batch, node, bound, place, [])] if ways is None else ways:
        rows = list(_universal(batch, node.args[0], inner, floor, place + (ways is None)))
        yield from _where(batch, condition, rows)


def picked(batch: Batch, binder: Term, bound: Bound, key: object = None) -> Bound:
    return {**bound, binder.args[1].name: batch.member(batch.layout.pick(binder.args[1], (binder, key)))}


def rows_of(batch: Batch, node: Term, bound: Bound, floor: float = 1.0) -> list[Row]:
    """Conditions that together say that the statement is true. They keep the axes of its outcomes and probes."""
    op, rows = node.op, None
    if op in RELATIONS:
        return _relation(batch, node, bound, floor)
    if op in ("and", "surely"):
        return [row for part in node.args for row in rows_of(batch, part, bound, floor)]
    if op == "forall":
        return list(_universal(batch, node, bound, floor))
    if op == "exists" and enumerated(batch, node, bound) is None and not node.sort.random and not bound:
        inner = picked(batch, node, bound)
        return rows_of(batch, node.args[2], inner, floor) + rows_of(batch, node.args[0], inner, floor)
    if op == "in":
        return _membership(batch, node, bound, floor)
    if op == "convex_set":
        members = batch.value(node.args[0], bound)
        return [Row(-1 if isinstance(members, Listed) and len(members.members) > 1 else 1, ">=")]
    if op in _SHAPES:
        rows = _extremes(batch, node, bound, floor)
    elif op in _LAWS:
        rows = _law(batch, node, bound, floor)
    elif op not in _PROPERTIES:
        return [Row(batch.value(node, bound) - TOLERANCE, ">=")]
    if rows is None and (other := meaning(node)):
        return rows_of(batch, other, bound, floor)
    if rows is None:
        raise UnsupportedError(f"{node} has no floats")
    return rows


_SHAPES = ("convex", "concave", "strongly_convex", "lipschitz", "smooth", "increasing", "decreasing")
_LAWS = ("independent", "iid", "known", "same_law", "normal", "subgaussian")
_PROPERTIES = (*_SHAPES, *_LAWS, "subgradient", "symmetric", "rademacher", "bernoulli", "convex_set", "in")


@evaluates(*RELATIONS, *_PROPERTIES, "and", "surely", "forall")
def _margin(batch: Batch, node: Term, bound: Bound) -> Value:
    if node.op in RELATIONS and node.args[0].sort.whole and node.args[1].sort.whole:
        left, right = batch.values(node, bound)
        if is_fixed(left) and is_fixed(right) and not math.isnan(left + right):
            return 1.0 if _COMPARISONS[node.op](left, right) else -1.0
    margin = margin_of(batch, rows_of(batch, node, bound, _FLOOR))
    if node.op in RELATIONS:
        return margin
    return lowest_along(batch, margin, [("probe", batch.depth), *([] if node.sort.random else batch.draws_of(margin))])


_COMPARISONS: dict[str, Callable[[float, float], bool]] = dict(
    zip(RELATIONS, (operator.le, operator.lt, operator.ge, operator.gt, operator.eq, operator.ne), strict=True)
)


@evaluates("true", "not", "or", "implies", "exists")
def _connective(batch: Batch, node: Term, bound: Bound) -> Value:
    if node.op == "exists":
        return -batch.value(_dual(node), bound)
    margins = batch.values(node, bound)
    if node.op in ("true", "not"):
        return -margins[0] if margins else 1.0
    return -least(batch, [margins[0], -margins[1]] if node.op == "implies" else [-margin for margin in margins])


@cache
def _dual(node: Term) -> Term:
    return call("forall", call("not", node.args[0]), *node.args[1:])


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
    if node.op in ("Sup", "Inf") and batch.layout.decay and node.free.isdisjoint(bound) and _goes_on(batch, node):
        far = batch.array(batch.value(node.args[0], {node.args[1].name: _FAR}))
        batch.limits[node] = xp.where(way * (far - best) > _NEAR, far, np.nan)
        best = xp.where(way * (far - best) > _NEAR, far, best)
    if node.op in ("Sup", "Inf") and (not values or not all(is_fixed(margin) for _, margin in parts)):
        batch.needs.append(xp.where(xp.isinf(batch.array(best)), -1, batch.array(1)))
    return best + 0 * best


def _goes_on(batch: Batch, node: Term) -> bool:
    _, variable, condition = node.args
    if condition.op == "in":
        return batch.value(condition.args[1], {}).goes_on
    return (
        variable.sort.whole and is_unbounded(variable, condition) and batch.fixed(condition, {variable.name: _FAR}) > 0
    )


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
        way * batch.value(body, inner) + 0 * batch.along(key, np.zeros(_PROBES * batch.probes)),
        -1e12,
    )
    batch.depth -= 1
    if best is None:
        return -way * lowest_along(batch, -heights, [key])
    batch.needs.append((way * best - heights) / (1 + abs(best) + abs(heights)))
    return best
