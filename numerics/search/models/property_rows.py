"""Conditions for the properties of functions and of random variables."""

import math
import operator
from functools import reduce
from itertools import combinations, product

import numpy as np

from ....theory.terms.term import Term, applied_to, call, num
from .averages import averaged, conditioned, observed, revealed
from .families import widened
from .float_conditions import Row, lowest_along, size_of
from .float_operations import singular_values, spectrum
from .layout_values import Batch, Bound, Value, is_fixed
from .ridge_functions import FunctionFloats

_MAX_INDEPENDENT = 6


def shape_rows(batch: Batch, node: Term, bound: Bound, floor: float) -> list[Row] | None:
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
        sizes = size_of(batch, slopes, 1) if op == "lipschitz" else slopes[..., 0]
    else:
        sizes = spectrum(batch, batch.stacked(output.extreme_hessians(), -3))
        sizes = sizes.reshape((*sizes.shape[:-2], -1))
    limit = widened(limit, 1)
    batch.room += (1 + len(output.ridges)) * output.family.size * math.prod(sizes.shape)
    batch.nodes += 5 * (1 + len(output.ridges)) ** 2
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


def law_rows(batch: Batch, node: Term, bound: Bound, floor: float) -> list[Row] | None:
    op, first = node.op, node.args[0]
    if op == "iid":
        terms = _terms(batch, first)
        alike = [call("same_law", terms[0], term) for term in terms[1:2] if term.sort.kind != "function"]
        return [
            row for part in (call("independent", first), *alike) for row in law_rows(batch, part, bound, floor) or ()
        ]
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
