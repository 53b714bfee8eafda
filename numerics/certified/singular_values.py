"""The leading singular values of a matrix of balls: a float64 start, subspace iteration, and an exact count."""

from itertools import pairwise

import numpy as np

from .arb import INFINITY, Ball, acb_mat, arb, arb_mat, current_precision, fmpz_mat, fmpz_poly, precision
from .array import Array
from .interval import Interval
from .interval_functions import sqrt

_SPARE_COLUMNS = 16
_MAX_COLUMNS = 128
_MAX_ITERATIONS = 12
_NOTHING = Interval.of(0)
_FLOAT_NOISE, _AMPLE_SHARE, _LEAST_SHARE = 1e-14, 1e-3, 0.5
_SPARE_BITS, _STEP_GROWTH = 8, 16


class Leading(list[Interval]):
    """The largest singular values, and last the root of the sum of the squares of all the others."""

    def moved(self, distance: Ball) -> "Leading":
        """For anything within that Hilbert-Schmidt distance, by Mirsky's theorem."""
        return Leading((value + Interval.between(-distance, distance)).clamped(arb(0), INFINITY) for value in self)

    def moved_squares(self, distance: Ball) -> "Leading":
        """For any B with B B^T within that distance of A A^T in the trace norm, by Lidskii's theorem."""
        return Leading(_root(value**2 + Interval.between(-distance, distance)) for value in self)


def leading_singular_values(matrix: Array, count: int, tolerance: float) -> Leading:
    """Aims to enclose their squares within `tolerance`, which the current precision must be able to resolve."""
    balls = arb_mat(matrix.tolist())
    a, basis = balls.mid(), _start(matrix.astype(float), count)
    transposed, total = a.transpose(), _squared_norm(a)
    squares, width = [], INFINITY
    for _ in range(_MAX_ITERATIONS):
        basis = _orthonormal(basis)
        image = transposed * basis
        compressed, moved = image.transpose() * image, a * image
        outside, residual = (total - compressed.trace()).upper(), _norm_bound(moved - basis * compressed)
        squares = [_widened(value, outside, residual) for value in _eigenvalues(compressed, count)]
        squares += [Interval(arb(0), max(outside, arb(0)))] * (count - len(squares))
        width, previous = max((square.hi - square.lo).upper() for square in squares), width
        if width < tolerance or 2 * width > previous:
            break
        basis = moved + basis * arb(tolerance / 16)  # The shift keeps the columns independent at any rank.
    return Leading(map(_root, [*squares, Interval.of(total) - sum(squares, _NOTHING)])).moved(_norm_bound(balls - a))


def _root(square: Interval) -> Interval:
    return sqrt(square.clamped(arb(0), INFINITY))


def _squared_norm(matrix: arb_mat) -> Ball:
    return sum((entry * entry for entry in matrix.entries()), arb(0))


def _norm_bound(matrix: arb_mat) -> Ball:
    return _squared_norm(matrix).upper().sqrt().upper()


def _start(matrix: Array, count: int) -> arb_mat:
    """Enough left singular vectors that what they leave out is well below the last value wanted."""
    vectors, values, _ = np.linalg.svd(matrix, full_matrices=False)
    tails = np.sqrt(np.cumsum(values[::-1] ** 2)[::-1])
    last, noise = values[:count][-1], values[0] * _FLOAT_NOISE
    ample, least = (int((tails > max(last * share, noise)).sum()) for share in (_AMPLE_SHARE, _LEAST_SHARE))
    columns = max(count + 4, min(ample + 2, count + _SPARE_COLUMNS), min(least, _MAX_COLUMNS))
    return arb_mat(vectors[:, :columns].tolist())


def _orthonormal(columns: arb_mat) -> arb_mat:
    """Balls around exactly orthonormal columns that span nearly the same space."""
    size, columns = columns.ncols(), columns.mid()
    with precision(3 * current_precision()):
        gram = np.array((columns.transpose() * columns).mid().tolist())
        for k in range(size):  # Cholesky, leaving the upper factor.
            gram[k, k:] = [(entry / abs(gram[k, k]).sqrt()).mid() for entry in gram[k, k:]]
            gram[k + 1 :, k + 1 :] -= np.outer(gram[k, k + 1 :], gram[k, k + 1 :])
            gram[k + 1 :, k] = arb(0)
        identity = arb_mat(np.eye(size).tolist())
        nearly = columns * arb_mat(gram.tolist()).solve(identity, algorithm="approx").mid()
    nearly = (nearly * arb(1)).mid()
    # No entry is farther from the polar factor's than the singular values are from 1.
    distance = _norm_bound(nearly.transpose() * nearly - identity)
    return nearly + arb_mat(nearly.nrows(), size, [arb(0, distance)] * (nearly.nrows() * size))


def _eigenvalues(symmetric: arb_mat, count: int) -> list[Interval]:
    """The largest first. Descartes' rule counts the roots of a real-rooted polynomial exactly, clusters included."""
    size, largest = symmetric.nrows(), max(entry.abs_upper() for entry in symmetric.entries())
    if largest.is_zero():
        return [_NOTHING] * min(size, count)
    unit = largest * arb(2) ** (_SPARE_BITS - current_precision())
    rounded = fmpz_mat([[_nearest(symmetric[min(i, j), max(i, j)] / unit) for j in range(size)] for i in range(size)])
    error = _norm_bound(symmetric - arb_mat(rounded) * unit)
    polynomial = rounded.charpoly()

    def above(x: int) -> int:
        signs = [c > 0 for c in polynomial(fmpz_poly([x, 1])).coeffs() if c]
        return sum(a != b for a, b in pairwise(signs))

    guesses = sorted((_nearest(z.real) for z in acb_mat(rounded).eig(algorithm="approx")), reverse=True)
    values = []
    for k, guess in enumerate(guesses[:count]):
        step = _STEP_GROWTH
        while above(guess - step) <= k or above(guess + step) > k:
            step *= _STEP_GROWTH
        values.append(Interval.between(unit * (guess - step) - error, unit * (guess + step) + error))
    return values


def _nearest(x: Ball) -> int:
    mantissa, exponent = map(int, x.mid().man_exp())
    return mantissa << exponent if exponent >= 0 else mantissa >> -exponent


def _widened(ritz: Interval, outside: Ball, residual: Ball) -> Interval:
    """From an eigenvalue of the compression of A A^T to the same one of A A^T.

    The other diagonal block has trace `outside`, and the block between them has norm at most `residual`. The
    first bound is Weyl's, on A^T A; the second is from the Schur complement.
    """
    gap = ritz.lo - outside
    rise = min(outside, (residual**2 / gap).upper()) if gap > 0 else outside
    return Interval.between(ritz.lo, ritz.hi + rise)
