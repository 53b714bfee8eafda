"""Vectors and matrices of scalar terms: a vector is a tuple of them, and a matrix a tuple of rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ....theory.terms.term import ONE, ZERO, Term
from .cases import Cases, NoValueError
from .folding import minus, over, plus, root, square, times, total

Tensor = Any  # A term, a vector or a matrix.
Vector = tuple[Term, ...]
Matrix = tuple[Vector, ...]


def each(function: Callable[..., Term], *tensors: Tensor) -> Tensor:
    if isinstance(tensors[0], Term):
        return function(*tensors)
    return tuple(each(function, *parts) for parts in zip(*tensors, strict=True))


def entries(tensor: Tensor) -> list[Term]:
    return [tensor] if isinstance(tensor, Term) else [entry for part in tensor for entry in entries(part)]


def shaped(sizes: Sequence[int], flat: Iterable[Term]) -> Tensor:
    rest = iter(flat)
    return tuple(shaped(sizes[1:], rest) for _ in range(sizes[0])) if sizes else next(rest)


def scaled(factor: Term, tensor: Tensor) -> Tensor:
    return each(lambda entry: times(factor, entry), tensor)


def inner(a: Tensor, b: Tensor) -> Term:
    return total(map(times, entries(a), entries(b)))


def length(tensor: Tensor) -> Term:
    return root(total(map(square, entries(tensor))))


def transposed(a: Matrix) -> Matrix:
    return tuple(zip(*a, strict=True))


def diagonal(x: Sequence[Term]) -> Matrix:
    return tuple(tuple(entry if i == j else ZERO for j in range(len(x))) for i, entry in enumerate(x))


def identity(size: int, factor: Term = ONE) -> Matrix:
    return diagonal([factor] * size)


def product(cases: Cases, a: Tensor, b: Tensor) -> Tensor:
    if isinstance(a, Term) or isinstance(b, Term):
        return scaled(a, b) if isinstance(a, Term) else scaled(b, a)
    cases.spend(len(a) * len(entries(b)))
    if isinstance(b[0], Term):
        return tuple(inner(row, b) for row in a)
    return tuple(tuple(inner(row, column) for column in transposed(b)) for row in a)


def are_equal(cases: Cases, a: Tensor, b: Tensor) -> bool:
    return all(cases.holds(x, "==", y) for x, y in zip(entries(a), entries(b), strict=True))


def is_symmetric(cases: Cases, a: Matrix) -> bool:
    return all(cases.holds(a[i][j], "==", a[j][i]) for i in range(len(a)) for j in range(i))


def _cleared(row: Sequence[Term], pivot_row: Sequence[Term], column: int) -> Vector:
    ratio = over(row[column], pivot_row[column])
    return tuple(ZERO if j == column else minus(x, times(ratio, pivot_row[j])) for j, x in enumerate(row))


def is_positive(cases: Cases, a: Matrix, strictly: bool = False) -> bool:
    """For a symmetric matrix, by Schur complements. A zero on the diagonal needs a row of zeros."""
    first, rest = a[0], a[1:]
    cases.spend(len(a) ** 2)
    if not cases.holds(first[0], ">" if strictly else ">=", ZERO):
        return False
    if any(entry is not ZERO for entry in first[1:]):
        if cases.holds(first[0], ">", ZERO):
            rest = tuple(_cleared(row, first, 0) for row in rest)
        elif not all(cases.holds(entry, "==", ZERO) for entry in first[1:]):
            return False
    return not rest or is_positive(cases, tuple(row[1:] for row in rest), strictly)


def _eliminated(cases: Cases, a: Matrix, columns: int) -> tuple[list[Vector], int]:
    """Gauss-Jordan elimination in the first columns: the rows, and the rank."""
    rows, found = list(a), 0
    for column in range(columns):
        cases.spend(len(a) * len(a[0]))
        place = next((i for i in range(found, len(rows)) if cases.holds(rows[i][column], "!=", ZERO)), None)
        if place is not None:
            rows[found], rows[place] = rows[place], rows[found]
            rows = [row if i == found else _cleared(row, rows[found], column) for i, row in enumerate(rows)]
            found += 1
    return rows, found


def rank(cases: Cases, a: Matrix) -> int:
    return _eliminated(cases, a, len(a[0]))[1]


def inverse(cases: Cases, a: Matrix) -> Matrix:
    size = len(a)
    rows, found = _eliminated(cases, tuple(row + unit for row, unit in zip(a, identity(size), strict=True)), size)
    if found < size:
        raise NoValueError
    return tuple(tuple(over(entry, row[i]) for entry in row[size:]) for i, row in enumerate(rows))


def determinant(cases: Cases, a: Matrix) -> Term:
    if len(flat := entries(a)) <= 4:
        return flat[0] if len(a) == 1 else plus(times(flat[0], flat[3]), -times(flat[1], flat[2]))
    cases.spend(len(a) ** 2)
    place = next((i for i, row in enumerate(a) if cases.holds(row[0], "!=", ZERO)), None)
    if place is None:
        return ZERO
    minor = determinant(cases, tuple(_cleared(row, a[place], 0)[1:] for i, row in enumerate(a) if i != place))
    return times(-a[place][0] if place % 2 else a[place][0], minor)
