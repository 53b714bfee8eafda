"""Eigenvalues and functions of symmetric matrices: by formula where there is a short one, and enclosed otherwise."""

from fractions import Fraction
from functools import cmp_to_key
from typing import Any

import flint

from ....numerics.certified.arb import ball, fraction
from ....numerics.certified.interval import Interval
from ....theory.terms.term import ZERO, Term, num
from ..goal import require
from .cases import Cases
from .folding import minus, over, plus, root, square, times
from .tensors import Matrix, each, entries, identity, product, scaled, transposed

_FLINT: Any = flint
_HALF = num(Fraction(1, 2))


def _pair(centre: Term, radius_squared: Term) -> list[Term]:
    return [plus(centre, root(radius_squared)), minus(centre, root(radius_squared))]


def characteristic_factors(values: list[Fraction], size: int) -> list[tuple[Any, int]]:
    """Of the characteristic polynomial, with their multiplicities."""
    exact = _FLINT.fmpq_mat(size, size, [_FLINT.fmpq(x.numerator, x.denominator) for x in values])
    return exact.charpoly().numer().factor()[1]


def _enclosed_roots(factor: Any) -> list[Interval]:
    """A symmetric matrix has only real eigenvalues."""
    return [Interval.of(z.real) for z, _ in factor.complex_roots()]


def _roots(cases: Cases, factor: Any) -> list[Term]:
    *lower, leading = (int(c) for c in factor.coeffs())
    monic = [Fraction(c, leading) for c in lower]
    if len(monic) == 1:
        return [num(-monic[0])]
    if len(monic) == 2:
        return _pair(num(-monic[1] / 2), num(monic[1] ** 2 / 4 - monic[0]))
    return [cases.within((*monic, place), bounds) for place, bounds in enumerate(_enclosed_roots(factor))]


def _perturbed(cases: Cases, a: Matrix) -> list[Term]:
    """By Weyl's inequality, from a rational matrix that is near. The k-th of sorted ends bounds the k-th eigenvalue."""
    size = len(a)
    bounds = [cases.enclosure(a[min(i, j)][max(i, j)]) for i in range(size) for j in range(size)]
    require(all(x.is_bounded for x in bounds), "eigenvalues of more than two rows need fixed entries")
    error = sum(fraction(x.hi) - fraction(x.lo) for x in bounds)
    factors = characteristic_factors([fraction(x.lo) for x in bounds], size)
    roots = [x for factor, count in factors for x in _enclosed_roots(factor) for _ in range(count)]
    lows, highs = sorted(fraction(x.lo) for x in roots), sorted(fraction(x.hi) for x in roots)
    ends = [Interval.between(ball(low - error), ball(high + error)) for low, high in zip(lows, highs, strict=True)]
    return [cases.within((a, place), bounds) for place, bounds in enumerate(ends)][::-1]


def eigenvalues(cases: Cases, a: Matrix) -> list[Term]:
    """Of a symmetric matrix, from the largest down."""
    size, values = len(a), [entry.value for entry in entries(a)]
    cases.spend(size**3)
    if all(a[i][j] is ZERO for i in range(size) for j in range(i)):
        found = [a[i][i] for i in range(size)]
    elif all(value is not None for value in values):
        factors = characteristic_factors([value or Fraction(0) for value in values], size)
        found = [x for factor, count in factors for x in _roots(cases, factor) for _ in range(count)]
    elif size == 2:
        spread = plus(square(times(_HALF, minus(a[0][0], a[1][1]))), square(a[0][1]))
        return _pair(times(_HALF, plus(a[0][0], a[1][1])), spread)
    else:
        return _perturbed(cases, a)
    return sorted(found, key=cmp_to_key(lambda x, y: 0 if x is y else -1 if cases.holds(x, ">=", y) else 1))


def singular_values(cases: Cases, a: Matrix) -> list[Term]:
    wide = a if len(a) <= len(a[0]) else transposed(a)
    return [cases.apply("sqrt", x) for x in eigenvalues(cases, product(cases, wide, transposed(wide)))]


def function_of(cases: Cases, op: str, a: Matrix) -> Matrix:
    """The polynomial in the matrix that agrees with the function at each eigenvalue, in Newton's form."""
    size, nodes = len(a), list[Term]()
    if all(a[i][j] is ZERO for i in range(size) for j in range(i)):
        return tuple(tuple(cases.apply(op, a[i][i]) if i == j else ZERO for j in range(size)) for i in range(size))
    for value in eigenvalues(cases, a):
        if not nodes or cases.holds(value, "!=", nodes[-1]):
            nodes.append(value)
    differences = [cases.apply(op, node) for node in nodes]
    result, basis = identity(size, differences[0]), identity(size)
    for order in range(1, len(nodes)):
        steps = zip(differences, differences[1:], nodes, nodes[order:], strict=False)
        differences = [over(minus(high, low), minus(right, left)) for low, high, left, right in steps]
        basis = product(cases, basis, each(minus, a, identity(size, nodes[order - 1])))
        result = each(plus, result, scaled(differences[0], basis))
    return tuple(tuple(result[min(i, j)][max(i, j)] for j in range(size)) for i in range(size))
