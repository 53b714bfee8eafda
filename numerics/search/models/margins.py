"""Statements in floats: each as conditions that a descent can follow, and as one margin."""

import math
import operator
from collections.abc import Callable, Iterator
from functools import cache, reduce
from itertools import repeat
from typing import NamedTuple

from ....theory.terms.sorted_operations import AGGREGATES, RELATIONS
from ....theory.terms.term import Term, call, is_infinite, signed_terms, subterms
from .bound_variables import FAR, enumerated, has_limit, picked, probed
from .families import ConvexSet, Listed, UnsupportedError, widened
from .float_conditions import FLOOR, TOLERANCE, Row, least, lowest_along, margin_of, size_of
from .float_operations import asymmetry, rank_of, spectrum, zero
from .layout_values import Batch, Bound, Value, evaluates, is_fixed, meaning
from .property_rows import law_rows, shape_rows

_HANDICAP, _SHARE_OF_TERMS = 0.3, 0.05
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
    scale = floor + sum(size_of(batch, part, rank) for side in parts for part in side)
    gap = right - left if "<" in op else left - right
    if floor == FLOOR and node in batch.layout.ratios:
        # A descent is then not drawn to where the sides are equal because both vanish, or because their terms cancel.
        gap, scale = gap + _HANDICAP * floor, floor + abs(left) + abs(right) + _SHARE_OF_TERMS * scale
    gap = gap / widened(scale, rank)
    if op in ("==", "!="):
        return [Row(gap, "==", rank) if op == "==" else Row(size_of(batch, gap, rank), ">")]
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
    return [Row(least(batch, [size_of(batch, x - member, rank) for member in members.members]), "==")]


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
    is_order = node.args[0].op in ("<=", "<", ">=", ">") and not node.args[0].sort.random
    if (
        is_order
        and not any(part.op in ("Sum", "Product", *AGGREGATES) for part in subterms(node.args[0]))
        and has_limit(batch, node, bound)
    ):
        # In the limit a strict inequality need only be weak, and need not be defined.
        for value, _, rank in rows_of(batch, node.args[0], {**bound, node.args[1].name: FAR}, floor):
            yield Row(batch.xp.nan_to_num(batch.array(value), nan=1.0), ">=", rank)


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
    if op == "continuous":  # Most families are, and the kernel refuses the others.
        return [Row(1, ">=")]
    if op == "convex_set":
        members = batch.value(node.args[0], bound)
        return [Row(-1 if isinstance(members, Listed) and len(members.members) > 1 else 1, ">=")]
    if op in _SHAPES:
        rows = shape_rows(batch, node, bound, floor)
    elif op in _LAWS:
        rows = law_rows(batch, node, bound, floor)
    elif op not in _PROPERTIES:
        return [Row(batch.value(node, bound) - TOLERANCE, ">=")]
    if rows is None and (other := meaning(node)):
        return rows_of(batch, other, bound, floor)
    if rows is None:
        raise UnsupportedError(f"{node} has no floats")
    return rows


_SHAPES = ("convex", "concave", "strongly_convex", "lipschitz", "smooth", "increasing", "decreasing")
_LAWS = ("independent", "iid", "known", "same_law", "normal", "subgaussian")
_PROPERTIES = (
    *_SHAPES,
    *_LAWS,
    "continuous",
    "subgradient",
    "symmetric",
    "rademacher",
    "bernoulli",
    "convex_set",
    "in",
)


@evaluates(*RELATIONS, *_PROPERTIES, "and", "surely", "forall")
def _margin(batch: Batch, node: Term, bound: Bound) -> Value:
    if node.op in RELATIONS and node.args[0].sort.whole and node.args[1].sort.whole:
        left, right = batch.values(node, bound)
        if is_fixed(left) and is_fixed(right) and not math.isnan(left + right):
            return 1.0 if _COMPARISONS[node.op](left, right) else -1.0
    margin = margin_of(batch, rows_of(batch, node, bound, FLOOR))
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
