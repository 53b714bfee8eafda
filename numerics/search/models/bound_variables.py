"""The values that a bound variable takes in floats: all of them, many probes, or one that the model picks."""

import math
from functools import cache
from itertools import combinations

import numpy as np

from ....theory.terms.propositions import conjunction, conjuncts
from ....theory.terms.symbol_roles import is_unbounded
from ....theory.terms.term import Term
from ...certified.array import Array
from .averages import MAX_TERMS
from .families import ConvexSet, Listed, UnsupportedError, widened
from .float_conditions import FLOOR, size_of
from .float_operations import rank_of
from .layout_values import Batch, Bound, Value, evaluates, is_fixed

PROBES, NEAR, _MAX_PROBED = 32, 1e-4, 4
FAR = 10**14  # An index at which a sequence is at its limit.


@evaluates("card")
def _count(batch: Batch, node: Term, bound: Bound) -> int:
    return len(_distinct(batch, batch.value(node.args[0], bound), rank_of_members(node.args[0])))


def rank_of_members(members: Term) -> int | None:
    return len(members.sort.inner.size) if members.sort.inner.is_linear else None


def _distinct(batch: Batch, members: Value, rank: int | None) -> list[Value]:
    if not isinstance(members, Listed):
        raise UnsupportedError("the set is not finite")
    for a, b in combinations(members.members, 2) if rank is not None else ():
        if not is_fixed(gap := size_of(batch, a - b, rank or 0) - FLOOR):
            batch.needs.append(gap)
    return members.members


def _integers(batch: Batch, variable: Term, condition: Term, bound: Bound) -> range:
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
    return range(math.ceil(low), math.floor(high) + 1)


def enumerated(batch: Batch, binder: Term, bound: Bound) -> list[tuple[Bound, Value]] | None:
    """Each value of the variable that may meet the condition, with the condition's margin. None for a continuum."""
    _, variable, condition = binder.args
    facts, values = conjuncts(condition), None
    for fact in (fact for fact in facts if fact.op == "in" and fact.args[0] is variable):
        if isinstance(members := batch.value(fact.args[1], bound), Listed):
            is_counted = binder.op in ("SumOver", "ProductOver")
            values = _distinct(batch, members, rank_of_members(fact.args[1])) if is_counted else members.members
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
    return points, fractions, steps * np.repeat(np.resize([NEAR, 0.3, NEAR, 0], count // 2), 2).reshape(scales.shape)


def probed(batch: Batch, binder: Term, bound: Bound, place: int, anchors: list[Value]) -> tuple[Bound, Value]:
    """The variable at many points along one axis: some beside the model's own points, and most within the range."""
    (_, variable, condition), xp, key, rank = binder.args, batch.xp, ("probe", batch.depth), rank_of(binder.args[1])
    if not variable.sort.is_linear:
        raise UnsupportedError(f"there are no probes for {variable.sort}")
    count, sizes = PROBES * batch.probes, tuple(map(int, batch.layout.sized(variable.sort).size))
    if math.prod(sizes) > _MAX_PROBED:
        raise UnsupportedError(f"a quantifier runs over at most {_MAX_PROBED} numbers at once")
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
        elif fact.op == "==" and fact.args[0].op == "norm" and fact.args[0].args[0] is variable:
            x = x * widened(batch.value(fact.args[1], bound) / size_of(batch, x, 1), 1)
            x = xp.nan_to_num(x)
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


def picked(batch: Batch, binder: Term, bound: Bound, key: object = None) -> Bound:
    return {**bound, binder.args[1].name: batch.member(batch.layout.pick(binder.args[1], (binder, key)))}


def has_limit(batch: Batch, binder: Term, bound: Bound) -> bool:
    """Whether the variable runs on for ever, along tails that tend to limits."""
    (_, variable, condition), layout = binder.args, batch.layout
    if not layout.decay or layout.recurrences:
        return False
    if condition.op == "in":
        return isinstance(members := batch.value(condition.args[1], bound), Listed) and members.goes_on
    is_endless = variable.sort.whole and is_unbounded(variable, condition)
    return is_endless and is_fixed(far := batch.value(condition, {**bound, variable.name: FAR})) and far > 0
