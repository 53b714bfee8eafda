"""Weights with which some inequalities add up to another, where the coefficients are formulas in parameters.

Least squares with signs, at one value of the parameters, says which inequalities are needed. Their weights are then
solved for exactly, and must keep their signs at every other sample.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....numerics.certified.array import Array
from ....theory.terms.relation import FALSE, Relation
from ....theory.terms.term import ZERO, Term, add
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for
from ..toolkit.samples import Point, points_of, values

_TOLERANCE = 1e-9
_POINTS_TRIED = 4
CONSTANT = frozenset[object]()  # The key of the part that holds only parameters.


@dataclass(frozen=True)
class Row:
    """The sum of each key times its coefficient is not negative, or is zero."""

    coefficients: Mapping[Hashable, Term]
    is_equation: bool = False


@dataclass(frozen=True)
class Weights:
    """The target is the sum of the weighted rows, and `rest`."""

    of_rows: dict[int, Term]
    rest: Term


def nonnegative_least_squares(a: Array, b: Array) -> tuple[Array, float]:
    """Lawson and Hanson's method, whose solutions use independent columns. Earlier columns are slightly preferred."""
    count = a.shape[1]
    x, is_active, preference = np.zeros(count), np.zeros(count, bool), np.linspace(1, 0.5, count)
    for _ in range(3 * count):
        slope = np.where(is_active, -1, a.T @ (b - a @ x))
        if slope.max() < _TOLERANCE**1.4:
            break
        is_active[np.argmax(slope * preference)] = True
        while is_active.any():
            z = np.zeros(count)
            z[is_active] = np.linalg.lstsq(a[:, is_active], b, rcond=None)[0]
            if not (is_blocked := is_active & (z <= 0)).any():
                x = z
                break
            x += np.min(x[is_blocked] / (x - z + 1e-300)[is_blocked]) * (z - x)
            is_active &= x > 1e-14
    return x, float(np.linalg.norm(b - a @ x))


def usable(target: Row, rows: Sequence[Row]) -> list[int]:
    """Without the rows that have a key which nothing could cancel."""
    kept = list(range(len(rows)))
    while True:
        counts: dict[Hashable, int] = dict.fromkeys((CONSTANT, *target.coefficients), 2)
        for key in (key for i in kept for key in rows[i].coefficients):
            counts[key] = counts.get(key, 0) + 1
        fewer = [i for i in kept if all(counts[key] > 1 for key in rows[i].coefficients)]
        if len(fewer) == len(kept):
            return kept
        kept = fewer


class Parameters:
    """The values that the parameters may take."""

    def __init__(self, given: tuple[Relation, ...], integers: frozenset[str], terms: Sequence[Term]) -> None:
        self.context = context_for(given, integers)
        mention = add(ZERO, *dict.fromkeys(term for term in terms if term.free))
        self.points = points_of(Goal(given, Relation(mention, "==", mention) if mention.free else FALSE, integers))

    def at(self, term: Term, point: Point) -> float:
        return float(term.value) if term.value is not None else float(next(values(term, [point])))

    def breaking(self, term: Term) -> Point | None:
        """A sample at which the term is negative."""
        return next((point for point, x in zip(self.points, values(term, self.points), strict=False) if x < 0), None)

    def typical(self) -> list[Point]:
        """The samples nearest to size 1 come first, as floats can tell most there."""
        return sorted(self.points, key=lambda point: sum(abs(np.log(abs(float(x)) + 1e-9)) for x in point.values()))


def _support(
    target: Row, rows: Sequence[Row], keys: list[Hashable], parameters: Parameters, point: Point
) -> list[int] | None:
    place = {key: i for i, key in enumerate(keys)}
    matrix = np.zeros((len(keys), len(rows) + 2))
    for j, row in enumerate((*rows, target)):
        for key, coefficient in row.coefficients.items():
            matrix[place[key], j] = parameters.at(coefficient, point)
    if not np.isfinite(matrix).all():
        return None
    matrix[place[CONSTANT], -1] = 0 if target.is_equation else 1
    matrix /= np.maximum(abs(matrix).max(axis=1, keepdims=True), 1e-300)
    matrix /= np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
    origins = [-1, *range(len(rows)), *(j for j, row in enumerate(rows) if row.is_equation)]
    signs = np.where(np.arange(len(origins)) <= len(rows), 1, -1)
    x, residual = nonnegative_least_squares(matrix[:, origins] * signs, matrix[:, len(rows)])
    return (
        [j for j, weight in zip(origins[1:], x[1:], strict=True) if weight > _TOLERANCE]
        if residual < _TOLERANCE
        else None
    )


def _solved(target: Row, rows: Mapping[int, Row], parameters: Parameters, point: Point) -> Weights | None:
    """By elimination, with the pivots that are not zero at the point. The constant part is matched only if need be."""
    simplified, columns = parameters.context.normal.simplified, list(rows)
    keys = [
        *dict.fromkeys(key for row in (target, *rows.values()) for key in row.coefficients if key != CONSTANT),
        CONSTANT,
    ]
    table = [[row.coefficients.get(key, ZERO) for row in (*rows.values(), target)] for key in keys]
    pivots: dict[int, list[Term]] = {}
    for line in table:
        for j, pivot in pivots.items():
            if (factor := line[j]) is not ZERO:
                line[:] = [a if b is ZERO else simplified(a - factor * b) for a, b in zip(line, pivot, strict=True)]
        options = [j for j in range(len(columns)) if line[j] is not ZERO and abs(parameters.at(line[j], point)) > 1e-13]
        if not options:
            if line is not table[-1] and simplified(line[-1]) is not ZERO:
                return None
            continue
        j = min(options, key=lambda j: line[j].size)
        pivot = [a if a is ZERO else simplified(a / line[j]) for a in line]
        for other in pivots.values():
            if (factor := other[j]) is not ZERO:
                other[:] = [a if b is ZERO else simplified(a - factor * b) for a, b in zip(other, pivot, strict=True)]
        pivots[j] = pivot
    weights = {columns[j]: pivot[-1] for j, pivot in pivots.items() if pivot[-1] is not ZERO}
    spent = (weight * rows[i].coefficients.get(CONSTANT, ZERO) for i, weight in weights.items())
    return Weights(weights, simplified(target.coefficients.get(CONSTANT, ZERO) - add(*spent)))


def find_weights(
    target: Row, rows: Sequence[Row], given: tuple[Relation, ...], integers: frozenset[str]
) -> Weights | None:
    """`given` and `integers` are about the parameters. The signs of the weights and the rest are left to be proved."""
    allowed = [i for i, row in enumerate(rows) if row.is_equation or not target.is_equation]
    kept = [allowed[i] for i in usable(target, [rows[i] for i in allowed])]
    keys = list(dict.fromkeys((CONSTANT, *(key for i in kept for key in rows[i].coefficients))))
    if not target.coefficients.keys() <= set(keys):
        return None
    terms = [term for row in (target, *(rows[i] for i in kept)) for term in row.coefficients.values()]
    parameters = Parameters(given, integers, terms)
    queue, tried = parameters.typical()[:_POINTS_TRIED], set()
    for attempt in range(_POINTS_TRIED):
        if attempt >= len(queue):
            break
        support = _support(target, [rows[i] for i in kept], keys, parameters, queue[attempt])
        if support is None:
            if attempt:
                break
            continue
        if frozenset(support) in tried:
            continue
        tried.add(frozenset(support))
        if found := _solved(target, {kept[j]: rows[kept[j]] for j in support}, parameters, queue[attempt]):
            signed = [found.rest, *(weight for i, weight in found.of_rows.items() if not rows[i].is_equation)]
            broken = next(
                filter(None, map(parameters.breaking, signed + ([-found.rest] if target.is_equation else []))), None
            )
            if broken is None:
                return found
            queue.insert(attempt + 1, broken)
    return None
