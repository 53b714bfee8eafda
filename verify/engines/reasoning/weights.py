"""Weights with which some inequalities add up to another, where the coefficients are formulas in parameters.

Least squares with signs, at one value of the parameters, says which inequalities are needed. Their weights are then
solved for exactly, and must keep their signs at every other sample.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....numerics.certified.array import Array
from ....theory.terms.relation import Relation
from ....theory.terms.term import ONE, Term
from ..toolkit.samples import Point
from .parameter_field import Family, Field, Parameters, Ratio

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
        if slope.max(initial=0) < _TOLERANCE**1.4:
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


def usable(target: Row, rows: Sequence[Row], spare: Iterable[Hashable] = ()) -> list[int]:
    """Without the rows that have a key which nothing could cancel. The `spare` keys need no cancelling."""
    kept = list(range(len(rows)))
    while True:
        counts: dict[Hashable, int] = dict.fromkeys((CONSTANT, *target.coefficients, *spare), 2)
        for key in (key for i in kept for key in rows[i].coefficients):
            counts[key] = counts.get(key, 0) + 1
        fewer = [i for i in kept if all(counts[key] > 1 for key in rows[i].coefficients)]
        if len(fewer) == len(kept):
            return kept
        kept = fewer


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


def equations(target: Row, columns: Mapping[Hashable, Row], field: Field) -> Family | None:
    """The weights for the columns with which they add up to the target."""
    lines: dict[Hashable, dict[Hashable, Ratio]] = {}
    for unknown, row in (*columns.items(), (None, target)):
        for key, coefficient in row.coefficients.items():
            lines.setdefault(key, {})[unknown] = -field(coefficient) if unknown is None else field(coefficient)
    return Family(field, tuple(columns), {}).with_zero(*sorted(lines.values(), key=len))


def coefficients_of(*rows: Row) -> list[Term]:
    return [term for row in rows for term in row.coefficients.values()]


def _solved(target: Row, rows: Mapping[int, Row], parameters: Parameters) -> Weights | None:
    """The rest is 0 if the keys leave a choice."""
    field = Field(parameters, coefficients_of(target, *rows.values()))
    family = equations(target, {**rows, CONSTANT: Row({CONSTANT: ONE})}, field)
    for unknown in (CONSTANT, *rows):
        family = family and (family.with_zero(family[unknown]) or family)
    if family is None:
        return None
    weights = {i: field.term(family[i].get(None, field.zero)) for i in rows if family[i]}
    return Weights(weights, field.term(family[CONSTANT].get(None, field.zero)))


def find_weights(
    target: Row, rows: Sequence[Row], given: tuple[Relation, ...], integers: frozenset[str]
) -> Weights | None:
    """`given` and `integers` are about the parameters. The signs of the weights and the rest are left to be proved."""
    allowed = [i for i, row in enumerate(rows) if row.is_equation or not target.is_equation]
    kept = [allowed[i] for i in usable(target, [rows[i] for i in allowed])]
    keys = list(dict.fromkeys((CONSTANT, *(key for i in kept for key in rows[i].coefficients))))
    if not target.coefficients.keys() <= set(keys):
        return None
    parameters = Parameters(given, integers, coefficients_of(target, *(rows[i] for i in kept)))
    queue, tried = parameters.typical[:_POINTS_TRIED], set()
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
        if found := _solved(target, {kept[j]: rows[kept[j]] for j in support}, parameters):
            signed = [found.rest, *(weight for i, weight in found.of_rows.items() if not rows[i].is_equation)]
            broken = next(
                filter(None, map(parameters.breaking, signed + ([-found.rest] if target.is_equation else []))), None
            )
            if broken is None:
                return found
            queue.insert(attempt + 1, broken[0])
    return None
