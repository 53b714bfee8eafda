"""The exponential, the spectral abscissa and the spectral radius of a square matrix that need not be symmetric.

Each has a formula if the matrix is triangular or has two rows. Otherwise its entries must be fixed, and it is enclosed.
"""

from collections import Counter
from fractions import Fraction
from math import factorial

from ....numerics.certified.arb import arb_mat
from ....numerics.certified.interval import Interval
from ....theory.terms.term import ONE, ZERO, Term, num
from ..goal import require
from .cases import Cases
from .folding import folded, minus, over, plus, root, square, times
from .spectra import characteristic_factors, function_of
from .tensors import Matrix, each, entries, identity, product, scaled, shaped, transposed

_HALF = num(Fraction(1, 2))


def _diagonal_if_triangular(a: Matrix) -> list[Term] | None:
    is_triangular = any(all(x is ZERO for i, row in enumerate(b) for x in row[:i]) for b in (a, transposed(a)))
    return [row[i] for i, row in enumerate(a)] if is_triangular else None


def _centre_and_spread(a: Matrix) -> tuple[Term, Term]:
    """Of two rows: the eigenvalues are the centre, plus and minus the root of the spread."""
    centre = times(_HALF, plus(a[0][0], a[1][1]))
    return centre, plus(square(minus(a[0][0], centre)), times(a[0][1], a[1][0]))


def _interpolated(cases: Cases, a: Matrix, values: list[Term]) -> Matrix:
    """Newton's form of Hermite's polynomial for exp, at all of the eigenvalues with their multiplicities."""
    counts = Counter[Term]()
    for value in values:
        counts[next((known for known in counts if cases.holds(value, "==", known)), value)] += 1
    nodes, size = list(counts.elements()), len(a)
    differences = [folded("exp", node) for node in nodes]
    result, basis = identity(size, differences[0]), identity(size)
    for order in range(1, size):
        differences = [
            over(folded("exp", left), num(factorial(order)))
            if left is right
            else over(minus(high, low), minus(right, left))
            for low, high, left, right in zip(differences, differences[1:], nodes, nodes[order:], strict=False)
        ]
        basis = product(cases, basis, each(minus, a, identity(size, nodes[order - 1])))
        result = each(plus, result, scaled(differences[0], basis))
    return result


def _of_two_rows(cases: Cases, a: Matrix) -> Matrix:
    """Less its centre, the matrix squares to the spread times Id. So the series splits into an even and an odd part."""
    centre, spread = _centre_and_spread(a)
    if cases.holds(spread, "==", ZERO):
        even = odd = ONE
    else:
        is_real = cases.holds(spread, ">", ZERO)
        angle = root(spread if is_real else -spread)
        even, odd = (
            folded("cosh" if is_real else "cos", angle),
            over(folded("sinh" if is_real else "sin", angle), angle),
        )
    centred = each(minus, a, identity(2, centre))
    return scaled(folded("exp", centre), each(plus, identity(2, even), scaled(odd, centred)))


def exponential(cases: Cases, a: Matrix) -> Matrix:
    size = len(a)
    cases.spend(size**3)
    if a == transposed(a):
        return function_of(cases, "exp", a)
    if values := _diagonal_if_triangular(a):
        return _interpolated(cases, a, values)
    if size == 2:
        return _of_two_rows(cases, a)
    bounds = [cases.enclosure(entry) for entry in entries(a)]
    require(all(x.is_bounded for x in bounds), "the exponential of more than two rows needs fixed entries")
    image = arb_mat(size, size, [x.ball for x in bounds]).exp().entries()
    return shaped((size, size), (cases.within(("expm", a, place), Interval.of(x)) for place, x in enumerate(image)))


def _of_a_pair(op: str, centre: Term, spread: Term) -> Term:
    if op == "abscissa":
        return plus(centre, root(folded("max", spread, ZERO)))
    real, imaginary = folded("max", spread, ZERO), folded("max", -spread, ZERO)
    return root(plus(square(plus(folded("abs", centre), root(real))), imaginary))


def outermost(op: str, cases: Cases, a: Matrix) -> Term:
    """The largest real part of an eigenvalue for `abscissa`, and the largest modulus for `spectral_radius`."""

    def of_real(value: Term) -> Term:
        return value if op == "abscissa" else folded("abs", value)

    cases.spend(len(a) ** 3)
    if values := _diagonal_if_triangular(a):
        return folded("max", *map(of_real, values))
    if len(a) == 2:
        return _of_a_pair(op, *_centre_and_spread(a))
    exact = [entry.value for entry in entries(a) if entry.value is not None]
    require(len(exact) == len(a) ** 2, "eigenvalues of more than two rows need rational entries")
    found: list[Term] = []
    for factor, _ in characteristic_factors(exact, len(a)):
        *lower, leading = (int(c) for c in factor.coeffs())
        monic = [Fraction(c, leading) for c in lower]
        if len(monic) == 1:
            found.append(of_real(num(-monic[0])))
        elif len(monic) == 2:
            found.append(_of_a_pair(op, num(-monic[1] / 2), num(monic[1] ** 2 / 4 - monic[0])))
        else:
            parts = (z.real if op == "abscissa" else abs(z) for z, _ in factor.complex_roots())
            found += (cases.within((op, *monic, place), Interval.of(x)) for place, x in enumerate(parts))
    return folded("max", *found)
