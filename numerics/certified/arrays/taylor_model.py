"""Taylor models in several variables, on many boxes at once. Each box is scaled to the cube [-1, 1]^d.

The arithmetic is in float64, and rests on IEEE 754 alone: every rounding error is added to the remainder.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from ..array import Array
from .interval_arrays import EPSILON, Intervals

# Far more than the relative error of any sum of magnitudes that is computed here, and than any underflow.
_SLACK, _TINY = 2.0**-36, 1e-290
_SWEEPS = 8


def rounded_up(bound: Array) -> Array:
    """NaN becomes infinity."""
    return np.fmin(bound * (1 + _SLACK) + _TINY, np.inf)


class Basis:
    """The monomials up to some order, by rising degree: 1, then the variables in turn, and so on."""

    def __init__(self, dimension: int, order: int) -> None:
        self.dimension, self.order = dimension, order
        self._factors = [f for n in range(order + 1) for f in combinations_with_replacement(range(dimension), n)]
        self._index = {factors: row for row, factors in enumerate(self._factors)}
        self.exponents = np.array([[factors.count(i) for factors in self._factors] for i in range(dimension)])
        self.degrees = self.exponents.sum(axis=0)
        self.by_degree = (self.degrees == np.arange(order + 1)[:, None]).astype(float)
        self.pairs = np.array([[self._index[min(i, j), max(i, j)] for j in range(dimension)] for i in range(dimension)])
        self.squares = np.diag(self.pairs)
        self.is_even = (self.exponents % 2 == 0).all(axis=0)[:, None]
        self._products: dict[tuple[int, int], tuple[Array, Array, Array, float]] = {}
        # For each variable, the matrix that sets it to 1.
        self.at_one = [
            self._gathering([tuple(j for j in factors if j != i) for factors in self._factors], len(self._factors))
            for i in range(dimension)
        ]

    def _gathering(self, monomials: list[tuple[int, ...]], rows: int) -> Array:
        matrix = np.zeros((rows, len(monomials)))
        matrix[[self._index[factors] for factors in monomials], range(len(monomials))] = 1
        return matrix

    def product(self, rows_a: int, rows_b: int) -> tuple[Array, Array, Array, float]:
        """The pairs of monomials whose product is kept, the matrix that sums them, and the most terms in one sum."""
        if (rows_a, rows_b) not in self._products:
            left, right = np.nonzero(self.degrees[:rows_a, None] + self.degrees[:rows_b] <= self.order)
            products = [tuple(sorted(self._factors[i] + self._factors[j])) for i, j in zip(left, right, strict=True)]
            matrix = self._gathering(products, comb(self.dimension + max(map(len, products)), self.dimension))
            self._products[rows_a, rows_b] = left, right, matrix, matrix.sum(axis=1).max()
        return self._products[rows_a, rows_b]


basis_for = cache(Basis)


@dataclass(frozen=True)
class Model:
    """Wherever it is defined, the term lies within `remainder` of the polynomial, and inside `span`.

    `coefficients` has a column for each box, and a row for each monomial up to some degree. Columns broadcast.
    """

    basis: Basis
    coefficients: Array
    remainder: Array
    span: Intervals

    @staticmethod
    def constant(basis: Basis, span: Intervals) -> "Model":
        return Model(basis, np.reshape(span.middle, (1, -1)), span.radius, span)

    @staticmethod
    def variable(basis: Basis, i: int, span: Intervals) -> "Model":
        coefficients = np.zeros((1 + basis.dimension, len(span.lo)))
        coefficients[0], coefficients[1 + i] = span.middle, span.radius
        return Model(basis, coefficients, 0.0, span)

    def padded(self, rows: int, columns: int) -> Array:
        table = np.zeros((rows, columns))
        table[: len(self.coefficients)] = self.coefficients
        return table

    def where(self, keep: Array, other: "Model") -> "Model":
        """This model on some boxes, and the other on the rest."""
        shape = np.max([self.coefficients.shape, other.coefficients.shape], axis=0)
        span = Intervals(np.where(keep, self.span.lo, other.span.lo), np.where(keep, self.span.hi, other.span.hi))
        coefficients = np.where(keep, self.padded(*shape), other.padded(*shape))
        return Model(self.basis, coefficients, np.where(keep, self.remainder, other.remainder), span)

    def within(self, span: Intervals) -> "Model":
        """With the knowledge that the term also lies in `span`."""
        return Model(self.basis, self.coefficients, self.remainder, self.span.clamped(span.lo, span.hi))

    def __neg__(self) -> "Model":
        return Model(self.basis, -self.coefficients, self.remainder, -self.span)

    def __add__(self, other: "Model") -> "Model":
        short, long = sorted((self.coefficients, other.coefficients), key=len)
        total = long + np.zeros(short.shape[1])
        total[: len(short)] += short
        rounding = EPSILON * abs(total[: len(short)]).sum(axis=0)
        return Model(self.basis, total, rounded_up(self.remainder + other.remainder + rounding), self.span + other.span)

    def __sub__(self, other: "Model") -> "Model":
        return self + -other

    def __mul__(self, other: "Model") -> "Model":
        a, b, basis = self.coefficients, other.coefficients, self.basis
        if len(a) == 1 or len(b) == 1:
            product, terms, dropped = a * b, 1, 0.0
            size_a, size_b = abs(a).sum(axis=0), abs(b).sum(axis=0)
        else:
            left, right, gathering, terms = basis.product(len(a), len(b))
            product = gathering @ (a[left] * b[right])
            sizes_a, sizes_b = (basis.by_degree[:, : len(c)] @ abs(c) for c in (a, b))
            tails_b = np.cumsum(sizes_b[::-1], axis=0)  # Row i has the degrees from order - i upward.
            size_a, size_b, dropped = sizes_a.sum(axis=0), tails_b[-1], (sizes_a[1:] * tails_b[:-1]).sum(axis=0)
        carried = self.remainder * (size_b + other.remainder) + other.remainder * size_a
        remainder = rounded_up(dropped + carried + terms * EPSILON * size_a * size_b)
        return Model(basis, product, remainder, self.span**2 if self is other else self.span * other.span)

    def least(self) -> Array:
        """A lower bound on each box. A variable in which the polynomial is monotone is set to its worse end."""
        basis = self.basis
        c = self.padded(len(basis.degrees), self.coefficients.shape[1])
        error = rounded_up(self.remainder + _SLACK * abs(c).sum(axis=0))
        higher = basis.exponents * (basis.degrees > 1)
        for _ in range(min(basis.dimension, 3)):
            # Setting one variable leaves the polynomial monotone in the others, so one test serves them all.
            slopes = c[1 : 1 + basis.dimension]
            monotone, ends = abs(slopes) > rounded_up(higher @ abs(c)), np.where(slopes > 0, -1.0, 1.0)
            for i in np.flatnonzero(monotone.any(axis=1)):
                turned = np.where(basis.exponents[i, :, None] % 2 == 1, c * ends[i], c)
                c = np.where(monotone[i], basis.at_one[i] @ turned, c)
        parts = np.where(basis.is_even, np.minimum(c, 0), -abs(c))
        slopes, curvatures = abs(c[1 : 1 + basis.dimension]), c[basis.squares]
        at_vertex = slopes < 2 * curvatures
        parts[0], parts[basis.squares] = c[0], 0
        parts[1 : 1 + basis.dimension] = np.where(at_vertex, -slopes * (slopes / curvatures) / 4, curvatures - slopes)
        return np.fmax(Intervals.rounded(parts.sum(axis=0) - error, 0.0).lo, self.span.lo)

    def tightened(self) -> "Model":
        return self.within(Intervals(self.least(), -(-self).least()))

    def is_positive(self) -> Array:
        """On which boxes the term certainly is."""
        positive = self.least() > 0
        hopeful = ~positive & (self.coefficients[0] > self.remainder)
        if self.basis.dimension > 1 and hopeful.any():
            positive |= self._less_squares().least() > 0
        return positive

    def _less_squares(self) -> "Model":
        """A model that is nowhere above this one. Any squares would do; these take out the convex quadratic part."""
        basis, size = self.basis, self.basis.dimension
        c = np.nan_to_num(self.padded(len(basis.degrees), self.coefficients.shape[1]).clip(-1e100, 1e100))
        quadratic = c[basis.pairs] * (1 + np.eye(size))[..., None] / 2
        lowest = np.zeros((size, c.shape[1]))
        for i in list(range(size)) * _SWEEPS:  # Coordinate descent, within the cube.
            slope = c[1 + i] + 2 * (quadratic[i] * lowest).sum(axis=0)
            lowest[i] = np.clip(np.nan_to_num(lowest[i] - slope / (2 * np.maximum(quadratic[i, i], 0))), -1, 1)
        values, vectors = np.linalg.eigh(quadratic.T)
        rest, reals = self, Intervals(-np.inf, np.inf)
        for direction in (vectors * np.sqrt(np.maximum(values, 0))[:, None]).T:
            linear = Model(basis, np.vstack([-(direction * lowest).sum(axis=0), direction]), 0.0, reals)
            rest = rest - linear * linear
        return rest
