"""The transformed kernel R of a mixture as a small matrix, in orthonormal bases of its modes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import factorial
from typing import Any

import mpmath
import numpy as np

from .....theory.papers.encdec.repaired_bounds import time_scale
from ....certified.arb import Ball, acb, acb_mat, arb, arb_mat, ball, precision
from ....certified.interval import Interval
from ....certified.singular_values import leading_singular_values
from ..model import Model, channel_widths
from .mixture import Mixture, Mode, monomial

# The Gram matrix of a dozen monomials loses 60 bits.
_BITS, _DIGITS = 256, 50
Complex = Callable[[Fraction, Fraction], Any]


def _inner_product(a: Mode, b: Mode, alpha: int, number: Complex) -> Any:
    """Of the two transforms on [0, 1], in the arithmetic of `number`. A product of waves is two waves."""
    power, rate = a.power + b.power, a.rate + b.rate - Fraction(1, alpha + 1)
    turn = number(Fraction(0), Fraction(-1))
    waves = (
        turn ** (a.odd + sign * b.odd) / number(rate, -a.frequency - sign * b.frequency) ** (power + 1)
        for sign in (1, -1)
    )
    return sum(waves).real * factorial(power) / (2 * (alpha + 1))


def _cholesky(gram: list[list[Any]], root: Callable[[Any], Any]) -> Any:
    """Row i holds the coordinates of function i."""
    size = len(gram)
    rows = np.zeros((size, size), dtype=object)
    for i in range(size):
        for j in range(i + 1):
            rest = gram[i][j] - sum(rows[i, :j] * rows[j, :j])
            rows[i, j] = root(rest) if i == j else rest / rows[j, j]
    return rows


def _matrices(mixtures: Sequence[Mixture], degree: int, number: Complex, root: Callable[[Any], Any]) -> list[Any]:
    """In common bases, whose first `degree` members span u, ..., u^degree."""
    alpha, sides = mixtures[0].alpha, []
    for side in (1, 2):
        found = [product[side] for mixture in mixtures for product in mixture.products]
        modes: list[Any] = list(dict.fromkeys([*(monomial(k + 1, alpha) for k in range(degree)), *found]))
        gram = [[_inner_product(a, b, alpha, number) for b in modes[: i + 1]] for i, a in enumerate(modes)]
        sides.append(dict(zip(modes, _cholesky(gram, root), strict=True)))
    return [
        sum(np.outer(sides[0][f], sides[1][g]) * number(weight, Fraction(0)).real for weight, f, g in mixture.products)
        for mixture in mixtures
    ]


@dataclass(frozen=True, eq=False)
class Kernel:
    """Entries are balls."""

    matrix: Any

    def singular_value(self, k: int) -> Interval:
        """From k = 1."""
        largest = max(float(abs(entry)) for entry in self.matrix.flat) or 1
        with precision(_BITS):
            return leading_singular_values(self.matrix, k, (largest * 1e-20) ** 2)[k - 1]

    def distance(self, other: "Kernel") -> Interval:
        with precision(_BITS):
            return Interval.of(_energy(self.matrix - other.matrix).nonnegative_part().sqrt())

    def projection(self, degree: int) -> "Kernel":
        """On the polynomials of that degree which vanish on the axes, if `kernels` was given at least that degree."""
        kept = np.full_like(self.matrix, arb(0))
        kept[:degree, :degree] = self.matrix[:degree, :degree]
        return Kernel(kept)

    def truncation_error(self, rank: int) -> Interval | None:
        """The left side of (73), from enclosed eigenfunctions; None where eigenvalues cannot be told apart."""
        with precision(_BITS):
            matrix = arb_mat(self.matrix.tolist())
            try:
                values, vectors = acb_mat(matrix.transpose() * matrix).eig(right=True)
            except ValueError:
                return None
            rest = self.matrix
            for index in sorted(range(len(values)), key=lambda i: -values[i].real.mid())[:rank]:
                mode = np.array(vectors.tolist())[:, index]
                # A complex multiple of a real vector gives the same projection by this formula.
                projection = np.outer(mode, mode) / sum(entry * entry for entry in mode)
                rest = rest - self.matrix @ np.vectorize(lambda entry: entry.real)(projection)
            return Interval.of(_energy(rest))


def _energy(matrix: Any) -> Ball:
    return sum((entry * entry for entry in matrix.flat), arb(0))


def kernels(*mixtures: Mixture, degree: int = 0) -> list[Kernel]:
    """For mixtures with one alpha."""
    with precision(_BITS):
        matrices = _matrices(mixtures, degree, lambda real, imaginary: acb(ball(real), ball(imaginary)), arb.sqrt)
        return [Kernel(matrix + arb(0)) for matrix in matrices]


def projected_model(channels: Sequence[Mixture], encoder_width: int, decoder_width: int) -> Model:
    """The model of full rank, from closed forms. Gram-Schmidt turns the monomials into the triangular form's q_n."""
    widths = channel_widths(len(channels), encoder_width)
    found = kernels(*channels, degree=max(*widths, decoder_width))
    blocks = [kernel.matrix[:decoder_width, :width].astype(float) for kernel, width in zip(found, widths, strict=True)]
    return Model(time_scale(channels[0].alpha, channels[0].beta), widths, np.eye(decoder_width), np.hstack(blocks))


def reference_singular_values(mixture: Mixture) -> list[float]:
    """By mpmath, uncertified."""

    def number(*parts: Fraction) -> Any:
        return mpmath.mpc(*(mpmath.mpf(part.numerator) / part.denominator for part in parts))

    with mpmath.workdps(_DIGITS):
        (matrix,) = _matrices([mixture], 0, number, mpmath.sqrt)
        values: Any = mpmath.svd_r(mpmath.matrix(matrix.tolist()), compute_uv=False)
        return sorted(map(float, values), reverse=True)
